import { setHumanRequest, setPhase, writeHandoff } from '../workspace/edit'
import type { LoopEnding } from './ending'
import { failing, namesOf } from './gates'
import { phaseOf } from './phases'
import type { Session } from './session'

/** Starting the loop is the operator's word that the obstacle has gone. */
export async function resume(session: Pick<Session, 'root' | 'store' | 'read'>): Promise<void> {
  const { root, store } = session
  if (phaseOf(await session.read()) === 'BLOCKED')
    await setPhase(root, store.state.resumePhase ?? 'SOFTWARE_DEVELOPMENT')
  store.state.resumePhase = null
  await writeHandoff(root, null)
}

export async function handOff(session: Session, { outcome, reason, request }: LoopEnding): Promise<void> {
  const { root, store, run } = session
  const standing = await session.read()
  const phase = phaseOf(standing)
  if (phase !== 'BLOCKED') store.state.resumePhase = phase
  const open = standing.project.requirements.filter(({ status }) => status !== 'PASS')
  if (request) await setHumanRequest(root, request)
  await setPhase(root, 'BLOCKED')
  await writeHandoff(root, [
    [
      'Where it stands',
      `The loop ended as ${outcome} after iteration ${run.iterations.length}. ${request?.known ?? ''}`,
    ],
    ['Open requirements', open.map(({ id, status }) => `${id} ${status}`).join(', ') || 'None.'],
    ['Failing gates', namesOf(failing(session.gates ?? [])) || 'None.'],
    ['In the way', request?.blocker ?? reason],
    [
      'What would resume it',
      `${request ? `${request.action} Report back: ${request.result}` : 'What STATE.md asks under "Human action required".'}`,
    ],
    ['Then', `Start the loop again. It resumes in ${store.state.resumePhase ?? 'SOFTWARE_DEVELOPMENT'}.`],
  ])
}
