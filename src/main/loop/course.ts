import { type Failure, describeFailure, toFailure } from '../../shared/errors'
import { sleep } from '../system/time'
import { setHumanRequest, setPhase, writeHandoff } from '../workspace/edit'
import { giveUpOwnership, takeOwnership } from './continuity'
import { Halt, type LoopEnding } from './ending'
import { failing, namesOf } from './gates'
import type { Standing } from './host'
import { commitRecords, isDirectionPath, isRecordPath } from './own-files'
import { MAKERS } from './patterns'
import { phaseOf } from './phases'
import { atGate } from './review-gate'
import type { Session } from './session'
import { Worktree } from './worktree'

const POLL_MS = 250

/** Starting the loop is the operator's word that the obstacle has gone. */
async function resume(session: Session): Promise<void> {
  const { root, store } = session
  if (phaseOf(await session.read()) === 'BLOCKED')
    await setPhase(root, store.state.resumePhase ?? 'SOFTWARE_DEVELOPMENT')
  store.state.resumePhase = null
  await writeHandoff(root, null)
}

async function handOff(session: Session, { outcome, reason, request }: LoopEnding): Promise<void> {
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

/** What the operator can do that the loop has to look at again. */
function operatorsPart({ project, gate, bench }: Standing): string {
  const { grant } = gate
  const statuses = project.requirements.map(({ status }) => status)
  return JSON.stringify([
    grant?.id,
    grant?.status,
    project.signOff.signed,
    project.humanInputs.length,
    statuses,
    bench.state,
  ])
}

async function awaitOperator(session: Session, reason: string): Promise<void> {
  const before = operatorsPart(await session.read())
  const { store, host, signal } = session
  await commitRecords(session, 'Wait for the operator')
  session.setStatus('waiting', reason)
  await store.save()
  // An agent that changed the code under a run of the operator's would void its result.
  while (operatorsPart(host.peek()) === before || host.isBusy()) await sleep(POLL_MS, signal)
  session.setStatus('running')
}

async function drive(session: Session, wait: boolean, begin: () => Promise<void>): Promise<LoopEnding> {
  const { root, run, store } = session
  const advance = MAKERS[run.pattern](session)
  await Worktree.sweep(session)
  await resume(session)
  let standing = await session.read()
  for (;;) {
    session.signal.throwIfAborted()
    const verdict = atGate(standing, run.hardware, store.state.confirmed)
    if (verdict.phase && verdict.phase !== phaseOf(standing)) {
      await setPhase(root, verdict.phase)
      standing = await session.read()
    }
    if (!verdict.ending) await begin()
    const ending = verdict.ending ?? (await advance(standing))
    if (ending && (ending.outcome !== 'awaiting_review' || !wait)) return ending
    if (ending) await awaitOperator(session, ending.reason)
    standing = await session.read()
  }
}

/** Takes a loop from Start to its outcome, and leaves the workspace's records true and committed. It never rejects. */
export async function follow(session: Session, wait: boolean): Promise<void> {
  const { run, store, root } = session
  let [owns, failure]: [boolean, Failure | null] = [false, null]
  const fail = (error: unknown): LoopEnding => {
    if (error instanceof Halt) return error.ending
    failure = toFailure(error)
    return { outcome: 'failed', reason: describeFailure(failure) }
  }
  const begin = async (): Promise<void> => {
    await setHumanRequest(root, null)
    if (owns) return
    owns = true
    await commitRecords(session, "Record the workspace's state", session.resumesWork ? isRecordPath : isDirectionPath)
    store.state.leftover = 'all'
    await takeOwnership(session)
  }

  let ending = await drive(session, wait, begin).catch(fail)
  try {
    if (ending.outcome === 'blocked' || ending.outcome === 'stalled') await handOff(session, ending)
    if (owns) await giveUpOwnership(session, ending.outcome)
    const isOwn = (path: string): boolean => isRecordPath(path) || /^(outputs\/)?REPORT\.md$/i.test(path)
    const left = await commitRecords(session, `End the loop as ${ending.outcome}`, isOwn)
    if (store.state.leftover === 'all') store.state.leftover = left
    await session.read()
  } catch (error) {
    if (ending.outcome !== 'failed') ending = fail(error)
  }
  await session.close().catch(() => {})
  Object.assign(run, { status: 'ended', outcome: ending.outcome, reason: ending.reason, failure })
  await session.save().catch(() => {})
}
