// In a project that the loop works on, the operator's own doings change what comes next too.
import { alarmOf } from '../../../shared/model/bench'
import { commitRecords, isOwnPath } from '../../loop/own-files'
import { writeOutlook } from '../../loop/outlook'
import { isDeveloping, phaseOf } from '../../loop/phases'
import { Repo } from '../../loop/repo'
import { forStart } from '../../loop/requests'
import { loopVerdict } from '../../loop/verdict'
import { setAlarm } from '../../workspace/edit'
import type { Core } from '../core/core'

/** A loop that is running writes the rest itself. Bad news does not wait for its turn to end. */
export async function refreshOutlook(core: Core): Promise<void> {
  const { store, active, host } = core.loop
  const { run, hardware, confirmed } = store.state
  if (!run || !hardware) return
  const snapshot = host.peek()
  const phase = phaseOf(snapshot)
  if (active || run.pattern === 'milestone' || phase === 'BLOCKED' || isDeveloping(phase)) {
    await setAlarm(core.site.root, alarmOf(snapshot.bench))
  } else
    await writeOutlook(core.site.root, snapshot, loopVerdict(snapshot, true, confirmed).ending ?? forStart(snapshot))
  await core.refresh()
}

/** Where the loop makes the commits, it leaves none to the operator. A loop that waits commits these as it ends. */
export async function commitSignOff({ loop }: Core): Promise<void> {
  if (!loop.store.state.run || loop.active) return
  await loop.inSandbox(async (sandbox) => {
    if (sandbox.gitFolder)
      await commitRecords({ repo: new Repo(sandbox), host: loop.host }, 'Sign the project off', isOwnPath)
  })
}
