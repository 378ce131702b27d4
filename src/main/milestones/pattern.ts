import { BenchError, toFailure } from '../../shared/errors'
import { describeReason, failedItems, isMilestonePaper, paperName, ROLE_NAMES } from '../../shared/model/milestone'
import { markInputApplied, setPhase } from '../workspace/edit'
import { inFlight } from '../loop/continuity'
import type { LoopEnding } from '../loop/ending'
import type { ProjectSnapshot } from '../loop/host'
import { Work } from '../loop/iteration'
import type { Advance } from '../loop/patterns/pattern'
import { phaseOf } from '../loop/phases'
import type { ActiveLoop } from '../loop/active-loop'
import { blockedBy, type TurnOutcome } from '../loop/turn'
import { benchFacts, needsBench, realRuns } from './bench-evidence'
import { StoredMilestone, readPaper } from './stored-milestone'
import { summaryOf } from './progress'
import { parseReport, type Report } from './report'
import { assign, commitWork, judge, type MilestoneContext, openOrSeal, foldersOf } from './steps'

const FAULT_LIMIT = 2

function endingOf({ name, progress, stored: { history } }: StoredMilestone): LoopEnding | null {
  const summary = `Milestone ${name}: ${summaryOf(progress, history)}`
  if (progress.state === 'complete') return { outcome: 'completed', reason: summary }
  if (progress.state !== 'escalated') return null
  const last = history.at(-1)
  const request = {
    known: summary,
    blocker:
      (last?.kind === 'gate' && last.reasons.map(describeReason).join(' ')) || 'The work does not meet the contract.',
    action: `Answer on the board in the Loop view, or with "benchgate milestone answer ${name}".`,
    result: 'Whether a role tries again, and with what guidance.',
    next: 'Run the milestone again. It goes on from your answer.',
  }
  return { outcome: 'blocked', reason: `${summary} ${request.action}`, request }
}

/** The Evaluator is not started on hardware items that it would have no way to run. */
async function awaitBench(
  { root, run }: ActiveLoop,
  { contract, turn }: StoredMilestone,
  snapshot: ProjectSnapshot,
): Promise<LoopEnding | null> {
  const facts = benchFacts(snapshot)
  const ids = contract.criteria.filter(({ text }) => needsBench(text, facts)).map(({ id }) => id)
  if (turn.role !== 'evaluator' || ids.length === 0 || realRuns(facts).length > 0) return null
  const { grant: approval } = snapshot.gate
  const live = approval?.status === 'live'
  const phase = live ? 'HARDWARE_VALIDATION' : 'AWAITING_HUMAN_REVIEW'
  if (run.hardware && phaseOf(snapshot) !== phase) await setPhase(root, phase)
  if (live && approval.agents) return null
  const action = live
    ? 'Run the validation, or approve again and allow agents.'
    : 'Review the candidate and approve it. Then run the validation, unless you allow agents to.'
  return { outcome: 'awaiting_review', reason: `Only a real run on the bench can pass ${ids.join(', ')}. ${action}` }
}

/** An agent that could not write its report to the file may have given it as its last message. Null when there is none. */
async function collect(
  root: string,
  milestone: StoredMilestone,
  said: TurnOutcome,
): Promise<{ text: string; report: Report | BenchError } | null> {
  const { name, turn } = milestone
  const file = milestone.pathOf(paperName(turn, 'report'))
  let text = ''
  try {
    const written = await readPaper(root, file)
    if (written === null && said.fault) return null
    text = written ?? said.text
    return { text, report: parseReport(file, text, { name, role: turn.role }) }
  } catch (error) {
    return said.fault ? null : { text, report: BenchError.from(toFailure(error)) }
  }
}

/** The roles in turn, one iteration for each report. */
export function milestonePattern(loop: ActiveLoop): Advance {
  const { host, store, repo, config, root, run } = loop
  const context: MilestoneContext = { host, store, repo, codeChecks: config.codeChecks }
  let faults = 0

  async function mendOthers(work: Work, name: string): Promise<string[]> {
    const names = work.changes.filter(({ path }) => isMilestonePaper(path)).map(({ path }) => path.split('/')[1] ?? '')
    const others = [...new Set(names)].filter((other) => other !== name)
    const sealed = (await Promise.all(others.map((other) => StoredMilestone.open(foldersOf(context), other)))).filter(
      (each) => each !== null,
    )
    for (const other of sealed) await other.file()
    return sealed.map((other) => `The papers of the milestone ${other.name} were changed. The edit was undone.`)
  }

  async function play(work: Work, milestone: StoredMilestone, prompt: string): Promise<LoopEnding | null> {
    const { iteration } = work
    const { name, turn } = milestone
    const input = host.peek().project.pendingInputs.at(-1)
    const due = paperName(turn, 'report')
    await milestone.putBack([due])
    milestone.stored.unsettled = true
    await milestone.save()
    const assignment = { role: turn.role, activity: `The ${ROLE_NAMES[turn.role]} is at work`, prompt: `${prompt}\n` }
    const env = { BENCHGATE_MILESTONE: name, BENCHGATE_REPORT: milestone.pathOf(due) }
    const said = await inFlight(loop, `iteration ${iteration.number}, ${iteration.title}`, () =>
      work.turn({ ...assignment, env }, []),
    )
    const breaches = [
      ...iteration.reasons.filter((reason) => !said.fault || !reason.endsWith(said.fault)),
      ...(await mendOthers(work, name)),
    ]
    const blocked = blockedBy(said, await loop.read())
    const delivered = blocked ? null : await collect(root, milestone, said)
    faults = delivered ? 0 : faults + 1
    if (!delivered) {
      if (!blocked) iteration.status = 'failed'
      if (!blocked && faults >= FAULT_LIMIT)
        throw new BenchError('internal', `The agent failed twice: ${said.fault}`, 'Try it by hand.')
      return blocked
    }

    const commit = async (paths: string[]): Promise<string | null> => {
      if (turn.role !== 'implementer') return commitWork(context, milestone, paths)
      return (await work.commit()) ? null : (iteration.reasons.at(-1) ?? 'The commit was refused.')
    }
    const { judged, changed } = await judge(context, milestone, {
      ...delivered,
      by: run.agent,
      breaches,
      runCodeChecks: () => work.runCodeChecks(),
      commit,
    })
    const failed = judged.status
      ? failedItems(judged).map((item) => `${item} fails, so the work goes back to the Implementer.`)
      : []
    iteration.reasons = [...judged.reasons.map(describeReason), ...failed]
    if (judged.status)
      Object.assign(iteration, { status: 'committed', commit: iteration.commit ?? (await repo.head()) })
    else iteration.status = changed.length ? 'kept' : 'unchanged'
    if (judged.status && input && turn.role === 'implementer') await markInputApplied(root, input.id)
    return endingOf(milestone)
  }

  return async (snapshot) => {
    const milestone = await openOrSeal(context, config.milestone ?? '')
    const waiting = await awaitBench(loop, milestone, snapshot)
    if (waiting) return waiting
    // An agent's edit of loop.yaml is undone, so the code checks that the loop started with were set by a person.
    milestone.stored.gates = JSON.stringify(config.codeChecks)
    const { text } = await assign(context, milestone)
    try {
      return await Work.during(loop, `${milestone.name}: ${ROLE_NAMES[milestone.turn.role]}`, repo, (work) =>
        play(work, milestone, text),
      )
    } finally {
      if (milestone.stored.unsettled) await milestone.file()
    }
  }
}
