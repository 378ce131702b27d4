import { type Failure, describeFailure, toFailure } from '../../shared/errors'
import { alarmOf } from '../../shared/model/bench'
import { sleep } from '../system/time'
import { setAlarm, setCheckpoint, setHumanRequest, setPhase } from '../workspace/edit'
import { describeConfiguration, giveUpOwnership, takeOwnership } from './continuity'
import { LoopExit, type LoopEnding } from './ending'
import { handOff, resume } from './handoff'
import type { ProjectSnapshot } from './host'
import { keepWork, saveEdits } from './kept-work'
import { writeOutlook } from './outlook'
import { commitRecords, isDirectionPath, isOwnPath, isRecordPath } from './own-files'
import { MAKERS } from './patterns'
import type { Advance, Pass, Stages } from './patterns/pattern'
import { phaseOf } from './phases'
import { withAlarm } from './requests'
import { loopVerdict } from './verdict'
import { isReportDue, reviseReport } from './revise-report'
import type { ActiveLoop } from './active-loop'
import { Worktree } from './worktree'

const POLL_MS = 250

type Fingerprints = Record<'actions' | 'results', string>

/** Changes only when the operator acts. */
const operatorActionsIn = ({ project, gate }: ProjectSnapshot): string =>
  JSON.stringify([gate.grant?.id, project.signOff.signed, project.records.humanInputs])

/** Changes also when an agent works at the bench. */
const resultsIn = ({ project, gate, bench }: ProjectSnapshot): string =>
  JSON.stringify([gate.grant?.status, project.requirements.map(({ status }) => status), bench.state])

/** `seen` is the state that the loop has already acted on, so any change since then ends the wait at once. */
async function awaitOperator(loop: ActiveLoop, ending: LoopEnding, seen: Fingerprints): Promise<void> {
  const { store, host, signal } = loop
  const { request } = store.state
  const hasActed = (now: ProjectSnapshot): boolean =>
    operatorActionsIn(now) !== seen.actions || resultsIn(now) !== seen.results || store.state.request !== request
  // An operator who has acted already must not be asked for it afterwards.
  await host.change(async (now) => hasActed(now) || writeOutlook(loop.root, now, ending))
  await commitRecords(loop, 'Wait for the operator')
  loop.setStatus('waiting', withAlarm(ending, await loop.read()).reason)
  await store.save()
  // If an agent changed the code during an operator's run, that run's result would be void.
  while (host.isBusy() || !hasActed(host.peek())) await sleep(POLL_MS, signal)
  loop.setStatus('running')
}

/**
 * Decides whether to go on, and corrects the phase in STATE.md. It never runs during an approval or a sign-off.
 */
function checkMayGoOn(
  loop: ActiveLoop,
  directed: boolean,
): Promise<{ ending: LoopEnding | null; snapshot: ProjectSnapshot }> {
  const { root, run, store, host } = loop
  return host.change(async (read) => {
    const snapshot = loop.noteHardware(read)
    const { ending, phase } = loopVerdict(snapshot, run.hardware, store.state.confirmed, directed)
    if (!phase || phase === phaseOf(snapshot)) return { ending, snapshot }
    await setPhase(root, phase)
    return { ending, snapshot: await loop.read() }
  })
}

async function drive(
  loop: ActiveLoop,
  pattern: Advance & Stages,
  wait: boolean,
  begin: () => Promise<void>,
): Promise<LoopEnding> {
  const seen: Fingerprints = { actions: '', results: '' }
  let hasWaited = false
  const pass: Pass = async (piece, directed = loop.run.pattern === 'milestone') => {
    loop.signal.throwIfAborted()
    const { ending, snapshot } = await checkMayGoOn(loop, directed)
    Object.assign(seen, { actions: operatorActionsIn(snapshot), results: resultsIn(snapshot) })
    const revises = ending?.signOffDue && (await isReportDue(loop))
    if (ending && !revises) return ending
    if (hasWaited) await saveEdits(loop)
    hasWaited = false
    await begin()
    if (revises) return reviseReport(loop).then(() => pass(piece, directed))
    const configuration = describeConfiguration(loop)
    const reached = await piece(snapshot)
    if (describeConfiguration(loop) !== configuration)
      await setCheckpoint(loop.root, { configuration: describeConfiguration(loop) })
    seen.results = resultsIn(loop.host.peek())
    return reached
  }
  await Worktree.sweep(loop)
  await loop.store.watch.catchUp(loop.repo, loop.config.codeChecks)
  loop.run.weakened = await loop.store.watch.findings(loop.root)
  await resume(loop)
  if (pattern.lead) return pattern.lead(pass)
  for (;;) {
    const ending = await pass(pattern)
    if (ending && (ending.outcome !== 'awaiting_review' || !wait)) return ending
    if (ending) await awaitOperator(loop, ending, seen)
    hasWaited = ending !== null
  }
}

/** Runs a loop from Start to its outcome, then updates and commits the workspace's records. It never rejects. */
export async function runLoop(loop: ActiveLoop, wait: boolean): Promise<void> {
  const { run, store, root } = loop
  let [owns, failure]: [boolean, Failure | null] = [false, null]
  const fail = (error: unknown): LoopEnding => {
    if (error instanceof LoopExit) return error.ending
    failure = toFailure(error)
    return { outcome: 'failed', reason: describeFailure(failure) }
  }
  const begin = async (): Promise<void> => {
    await setHumanRequest(root, null)
    await setAlarm(root, alarmOf(loop.host.peek().bench))
    if (owns) return
    owns = true
    await commitRecords(loop, "Record the workspace's state", loop.resumesWork ? isRecordPath : isDirectionPath)
    store.state.leftover = 'all'
    await takeOwnership(loop)
  }

  let stages: Stages = {}
  const start = async (): Promise<LoopEnding> => {
    const pattern = MAKERS[run.pattern](loop)
    await pattern.prepare?.()
    stages = pattern
    return drive(loop, pattern, wait, begin)
  }

  let ending = await start().catch(fail)
  try {
    if (ending.outcome === 'blocked' || ending.outcome === 'stalled') await handOff(loop, ending)
    if (owns || ending.request) await writeOutlook(root, await loop.read(), ending)
    if (owns) await giveUpOwnership(loop, ending.outcome)
    const left = await commitRecords(loop, `End the loop as ${ending.outcome}`, isOwnPath)
    if (store.state.leftover === 'all') store.state.leftover = left
    const told = [ending.reason, owns && (await keepWork(loop, left)), await stages.finish?.()]
    ending = { ...ending, reason: told.filter(Boolean).join(' ') }
    await loop.read()
  } catch (error) {
    if (ending.outcome !== 'failed') ending = fail(error)
  }
  // A temporary folder that cannot be removed does not change the outcome.
  await loop.close().catch(() => {})
  const { outcome, reason } = withAlarm(ending, loop.host.peek())
  Object.assign(run, { status: 'ended', outcome, reason, failure })
  // Clients get the outcome from memory. If it cannot be stored, the next owner sees an interrupted run.
  await loop.save().catch(() => {})
}
