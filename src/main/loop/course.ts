import { type Failure, describeFailure, toFailure } from '../../shared/errors'
import { sleep } from '../system/time'
import { setHumanRequest, setPhase } from '../workspace/edit'
import { giveUpOwnership, takeOwnership } from './continuity'
import { Halt, type LoopEnding } from './ending'
import { handOff, resume } from './handoff'
import type { Standing } from './host'
import { commitRecords, isDirectionPath, isOwnPath, isRecordPath } from './own-files'
import { MAKERS } from './patterns'
import type { Advance, Stages } from './patterns/pattern'
import { phaseOf } from './phases'
import { atGate } from './review-gate'
import type { Session } from './session'
import { Worktree } from './worktree'

const POLL_MS = 250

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
  const { store, host, signal, run } = session
  // A sign-off may have come between the gate's verdict and this reading.
  const hasActed = (now: Standing): boolean =>
    operatorsPart(now) !== before || atGate(now, run.hardware, store.state.confirmed).ending?.outcome === 'validated'
  await commitRecords(session, 'Wait for the operator')
  session.setStatus('waiting', reason)
  await store.save()
  // An agent that changed the code under a run of the operator's would void its result.
  while (host.isBusy() || !hasActed(host.peek())) await sleep(POLL_MS, signal)
  session.setStatus('running')
}

async function drive(
  session: Session,
  pattern: Advance & Stages,
  wait: boolean,
  begin: () => Promise<void>,
): Promise<LoopEnding> {
  const { root, run, store } = session
  const pass = async (piece: Advance): Promise<LoopEnding | null> => {
    session.signal.throwIfAborted()
    let standing = await session.read()
    const verdict = atGate(standing, run.hardware, store.state.confirmed, run.pattern === 'milestone')
    if (verdict.phase && verdict.phase !== phaseOf(standing)) {
      await setPhase(root, verdict.phase)
      standing = await session.read()
    }
    if (verdict.ending) return verdict.ending
    await begin()
    return piece(standing)
  }
  await Worktree.sweep(session)
  await resume(session)
  if (pattern.lead) return pattern.lead(pass)
  for (;;) {
    const ending = await pass(pattern)
    if (ending && (ending.outcome !== 'awaiting_review' || !wait)) return ending
    if (ending) await awaitOperator(session, ending.reason)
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
