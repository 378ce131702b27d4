import { type Failure, describeFailure, toFailure } from '../../shared/errors'
import { sleep } from '../system/time'
import { setHumanRequest, setPhase } from '../workspace/edit'
import { giveUpOwnership, takeOwnership } from './continuity'
import { Halt, type LoopEnding } from './ending'
import { handOff, resume } from './handoff'
import type { Standing } from './host'
import { commitRecords, isDirectionPath, isOwnPath, isRecordPath } from './own-files'
import { MAKERS } from './patterns'
import type { Advance, Pass, Stages } from './patterns/pattern'
import { phaseOf } from './phases'
import { atGate } from './review-gate'
import type { Session } from './session'
import { Worktree } from './worktree'

const POLL_MS = 250

type Seen = Record<'deeds' | 'results', string>

/** What only the operator does. */
const deedsIn = ({ project, gate }: Standing): string =>
  JSON.stringify([gate.grant?.id, project.signOff.signed, project.humanInputs.length])

/** What an agent's work at the bench changes too. */
const resultsIn = ({ project, gate, bench }: Standing): string =>
  JSON.stringify([gate.grant?.status, project.requirements.map(({ status }) => status), bench.state])

/** `seen` is what the loop has already acted on, so whatever has come since ends the wait at once. */
async function awaitOperator(session: Session, reason: string, seen: Seen): Promise<void> {
  const { store, host, signal } = session
  const hasActed = (now: Standing): boolean => deedsIn(now) !== seen.deeds || resultsIn(now) !== seen.results
  await commitRecords(session, 'Wait for the operator')
  session.setStatus('waiting', reason)
  await store.save()
  // An agent that changed the code under a run of the operator's would void its result.
  while (host.isBusy() || !hasActed(host.peek())) await sleep(POLL_MS, signal)
  session.setStatus('running')
}

/** Asks the gate, never in the middle of an approval or a sign-off, and gives STATE.md the phase that holds. */
function consult(session: Session, directed: boolean): Promise<{ ending: LoopEnding | null; standing: Standing }> {
  const { root, run, store, host } = session
  return host.change(async (read) => {
    const standing = session.notice(read)
    const { ending, phase } = atGate(standing, run.hardware, store.state.confirmed, directed)
    if (!phase || phase === phaseOf(standing)) return { ending, standing }
    await setPhase(root, phase)
    return { ending, standing: await session.read() }
  })
}

async function drive(
  session: Session,
  pattern: Advance & Stages,
  wait: boolean,
  begin: () => Promise<void>,
): Promise<LoopEnding> {
  const seen: Seen = { deeds: '', results: '' }
  const pass: Pass = async (piece, directed = session.run.pattern === 'milestone') => {
    session.signal.throwIfAborted()
    const { ending, standing } = await consult(session, directed)
    Object.assign(seen, { deeds: deedsIn(standing), results: resultsIn(standing) })
    if (ending) return ending
    await begin()
    const reached = await piece(standing)
    seen.results = resultsIn(session.host.peek())
    return reached
  }
  await Worktree.sweep(session)
  await resume(session)
  if (pattern.lead) return pattern.lead(pass)
  for (;;) {
    const ending = await pass(pattern)
    if (ending && (ending.outcome !== 'awaiting_review' || !wait)) return ending
    if (ending) await awaitOperator(session, ending.reason, seen)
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

  let stages: Stages = {}
  const start = async (): Promise<LoopEnding> => {
    const pattern = MAKERS[run.pattern](session)
    await pattern.prepare?.()
    stages = pattern
    return drive(session, pattern, wait, begin)
  }

  let ending = await start().catch(fail)
  try {
    if (ending.outcome === 'blocked' || ending.outcome === 'stalled') await handOff(session, ending)
    if (owns) await giveUpOwnership(session, ending.outcome)
    const left = await commitRecords(session, `End the loop as ${ending.outcome}`, isOwnPath)
    if (store.state.leftover === 'all') store.state.leftover = left
    ending = { ...ending, reason: `${ending.reason} ${(await stages.finish?.()) ?? ''}`.trim() }
    await session.read()
  } catch (error) {
    if (ending.outcome !== 'failed') ending = fail(error)
  }
  await session.close().catch(() => {})
  Object.assign(run, { status: 'ended', outcome: ending.outcome, reason: ending.reason, failure })
  await session.save().catch(() => {})
}
