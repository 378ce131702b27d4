import { alarmOf } from '../../shared/model/bench'
import { setPhase, writeHandoff } from '../workspace/edit'
import type { LoopEnding } from './ending'
import { failing, namesOf } from './code-checks'
import { writeOutlook } from './outlook'
import { phaseOf } from './phases'
import type { ActiveLoop } from './active-loop'

/** By starting the loop, the operator states that the blocker has been removed. */
export async function resume(loop: Pick<ActiveLoop, 'root' | 'store' | 'read'>): Promise<void> {
  const { root, store } = loop
  if (phaseOf(await loop.read()) === 'BLOCKED') await setPhase(root, store.state.resumePhase ?? 'SOFTWARE_DEVELOPMENT')
  store.state.resumePhase = null
  await writeHandoff(root, null)
}

export async function handOff(loop: ActiveLoop, { outcome, reason, request }: LoopEnding): Promise<void> {
  const { root, store, run } = loop
  const snapshot = await loop.read()
  const phase = phaseOf(snapshot)
  if (phase !== 'BLOCKED') store.state.resumePhase = phase
  const open = snapshot.project.requirements.filter(({ status }) => status !== 'PASS')
  await writeOutlook(root, snapshot, { outcome, reason, request })
  await setPhase(root, 'BLOCKED')
  await writeHandoff(root, [
    [
      'Where it stands',
      `${alarmOf(snapshot.bench) ?? ''} The loop ended as ${outcome} after iteration ${run.iterations.length}. ${request?.known ?? ''}`.trim(),
    ],
    ['Open requirements', open.map(({ id, status }) => `${id} ${status}`).join(', ') || 'None.'],
    ['Failing code checks', namesOf(failing(loop.codeChecks ?? [])) || 'None.'],
    ['In the way', request?.blocker ?? reason],
    [
      'What would resume it',
      `${request ? `${request.action} Report back: ${request.result}` : 'What STATE.md asks under "Human action required".'}`,
    ],
    ['Then', `Start the loop again. It resumes in ${store.state.resumePhase ?? 'SOFTWARE_DEVELOPMENT'}.`],
  ])
}
