// Keeps in STATE.md what comes next and who has to do it, so that the repository alone says where the project stands.
import { alarmOf } from '../../shared/model/bench'
import { setAlarm, setCheckpoint, setHumanRequest } from '../workspace/edit'
import { plain } from '../workspace/markdown/inline'
import type { LoopEnding } from './ending'
import type { ProjectSnapshot } from './host'

/** A later start knows less of this review than the turn that asked for it, so that turn's words are kept. */
function isAskedAlready({ project }: ProjectSnapshot, { request }: LoopEnding): boolean {
  const asked = project.humanRequest?.value ?? ''
  return (
    request !== undefined && [request.known, request.action].every((part) => plain(asked).includes(plain(part).trim()))
  )
}

export async function writeOutlook(root: string, snapshot: ProjectSnapshot, ending: LoopEnding): Promise<void> {
  const { outcome, reason, request } = ending
  const alarm = alarmOf(snapshot.bench)
  const isDone = outcome === 'validated' || outcome === 'completed'
  const again = outcome === 'stopped' || outcome === 'exited' ? ' Start the loop again to go on.' : ''
  if ((request || isDone) && !isAskedAlready(snapshot, ending)) await setHumanRequest(root, request ?? null)
  await setAlarm(root, alarm)
  await setCheckpoint(root, {
    ...((alarm ?? request ?? isDone) && { priority: alarm ? 'Make the bench safe.' : (request?.blocker ?? 'none') }),
    next: alarm ?? request?.action ?? (isDone ? `none. ${reason}` : `${reason}${again}`),
  })
}
