import { setTimeout as delay } from 'node:timers/promises'
import { handOff } from '../../app/notify/hand-off'
import { benchNotSafe, guardianTookOver } from '../../app/notify/news'
import type { GuardianOptions } from '../../bench/guardian-protocol'
import { rescue } from '../../bench/rescue'
import { endingBench } from '../../bench/station-bench'
import { Ledger } from '../../ledger/ledger'
import { ownerFile, Station } from '../../station/station'
import { claim } from '../../system/claim'
import { killMarked, type ProcessMark } from '../../system/process-mark'
import { kill } from '../../system/process-tree'
import { atMost } from '../../system/time'
import { BRIEF } from '../owner'

/** How long a killed owner may take to let go, or a brief one to finish. */
const CLAIM_WAIT_MS = 30_000
const RECORDS_WAIT_MS = 20_000

/** Null when another owner has the workspace: the bench is then in its hands. */
async function takeWorkspace({ site, owner }: GuardianOptions): Promise<{ release(): Promise<void> } | null> {
  for (const deadline = performance.now() + CLAIM_WAIT_MS; performance.now() < deadline; await delay(20)) {
    // A full disk gives no claim, to a new owner either.
    const taken = await claim(ownerFile(site), site.root + BRIEF).catch(() => ({ release: async () => {} }))
    if ('release' in taken) return taken
    if (taken.holder.pid !== owner && !taken.holder.label.endsWith(BRIEF)) break
  }
  return null
}

/** The ledger is read only once the safe lists have run. */
async function secure(options: GuardianOptions, cause: 'died' | 'froze'): Promise<void> {
  const { bench, log, places } = await endingBench(options)
  // Otherwise the bench was disarmed in time, or somebody has been here since.
  if (bench.outputs.all.some(({ guardian }) => guardian?.address === options.address)) {
    await rescue(bench, log, cause)
    await handOff(options, bench.state, [guardianTookOver(cause), benchNotSafe(bench.outputs.all)])
  }
  await atMost(RECORDS_WAIT_MS, places.settle())
  if (log.events.length === 0) return
  const ledger = await Ledger.open(options.site, (await Station.open(options.home)).key)
  for (const event of log.events) void ledger.note(event)
  await atMost(RECORDS_WAIT_MS, ledger.close())
}

/** Ends the owner and its leases, takes the workspace, runs the safe lists, and releases the labgrid places that are safe. */
export async function takeOver(
  options: GuardianOptions,
  cause: 'died' | 'froze',
  leases: ProcessMark[],
): Promise<void> {
  // The leases go first, while their children can still be traced to them.
  await Promise.all(leases.map(killMarked))
  // Only the owner holds the other end of the line, so while that is open its pid is still its own.
  if (cause === 'froze' && !process.stdin.readableEnded) kill(options.owner)
  const taken = await takeWorkspace(options)
  if (taken) await secure(options, cause).finally(taken.release)
}
