// The two ways in which a guardian is killed. In both, a run has switched the supply on and then waits.
import { kill } from '../src/main/system/process-tree'
import { guardiansOf, isRunning } from '../test/guardian/processes'
import { type Act, until } from './kill'

/** The last write before the wait. */
export const HELD = 'VOLT 4'
export const OWNER_KILLED = 'The owner is killed.'
export const GUARDIAN_GONE = 'The guardian has gone.'

function killAll(pids: number[]): boolean {
  const running = pids.filter(isRunning)
  for (const pid of running) kill(pid)
  return running.length > 0
}

/** The guardian is killed while its owner works. Once it has been replaced the owner is killed too, to try the new one. */
export async function besideOwner(act: Act): Promise<void> {
  const { root, bench } = act.stage
  let first: number[] = []
  act.aim(() => killAll((first = guardiansOf(root))))
  await until(() => bench.received.includes(HELD))
  act.show(OWNER_KILLED)
  await until(() => guardiansOf(root, 'guard').some((pid) => !first.includes(pid)))
  act.signal('SIGKILL')
}

/** The owner is killed, and then the guardian while it takes over. */
export async function inTakeover(act: Act): Promise<void> {
  const { root, bench } = act.stage
  await until(() => bench.received.includes(HELD))
  const guardian = await until(() => guardiansOf(root, 'guard')[0])
  act.aim(() => killAll([guardian]))
  act.signal('SIGKILL')
  act.show(OWNER_KILLED)
  await until(() => !isRunning(guardian))
  act.show(GUARDIAN_GONE)
}
