import { PROCEDURE_KINDS } from '../../shared/model/procedure'
import type { CodeCheckResult } from '../../shared/model/loop'
import type { JudgedRequirement, ProjectState } from '../../shared/model/project'
import { failing } from './code-checks'
import type { ProjectSnapshot } from './host'
import { isDeveloping, phaseOf } from './phases'
import { describeStreams, HOW_TO_WRITE, isSpecDue, streamGap, WRITE_SPEC, WRITE_SPEC_ONLY } from './streams'
import { readTally } from './tally'

const PROBLEMS_SHOWN = 10

export function problemsOf({ problems }: ProjectState): string[] {
  return problems
    .filter(({ severity, rule }) => severity === 'error' && rule !== 'unapplied-input' && rule !== 'stale-pass')
    .slice(0, PROBLEMS_SHOWN)
    .map(({ file, line, message }) => `${file}:${line}: ${message}`)
}

/** The requirements that still need a bench run. If one has steps to run, an agent's claim of PASS does not count. */
export function openOnBench({ requirements }: ProjectState): JudgedRequirement[] {
  return requirements.filter(
    ({ status, basis, steps }) => status !== 'PASS' || (basis === 'claimed' && steps.length > 0),
  )
}

function missingProcedures({ procedures }: ProjectState): string[] {
  return PROCEDURE_KINDS.filter((kind) => !procedures[kind]?.steps.length)
}

/** The most important thing that is left to do, in one line. */
export function pickGap(snapshot: ProjectSnapshot, hardware: boolean, codeChecks: CodeCheckResult[]): string {
  const { project } = snapshot
  const [input] = project.pendingInputs
  const [codeCheck] = failing(codeChecks)
  const [problem] = problemsOf(project)
  const having = (status: string): string[] =>
    project.requirements.filter((each) => each.status === status).map(({ id }) => id)
  const [failed, untested] = [having('FAIL'), hardware ? openOnBench(project).map(({ id }) => id) : having('UNTESTED')]
  const missing = hardware ? missingProcedures(project) : []
  const stream = streamGap(snapshot, hardware)
  if (input) return `Apply the human input ${input.id}`
  if (isSpecDue(snapshot)) return WRITE_SPEC
  if (codeCheck) return `Make this code check pass: ${codeCheck.name}`
  if (failed.length) return `Find why ${failed[0]} fails, and fix it`
  // The line number is left out. It changes as STATE.md grows, and a stall is detected by comparing this text.
  if (problem) return `Fix ${problem.replace(/:\d+: /, ': ')}`
  if (project.requirements.length === 0) return 'State the requirements'
  if (stream) return stream
  if (hardware && isDeveloping(phaseOf(snapshot))) {
    return `Finish the work that needs no hardware${missing.length ? `, and write the procedures (${missing.join(', ')})` : ''}`
  }
  if (untested.length) return `${hardware ? 'Validate' : 'Implement and test'} ${untested[0]}`
  return 'Finish the remaining work streams'
}

/** A gap as an agent's task, with the work that follows it. `task` is the gap, if the loop did not pick it. */
export function describeGap(snapshot: ProjectSnapshot, hardware: boolean, gap: string, task?: string): string {
  const { count, fruitless } = readTally(snapshot.project.continuity, gap)
  return [
    gap,
    ...(fruitless
      ? [`Earlier attempts at this: ${count}. The last ${fruitless} made no progress. Do not repeat them.`]
      : []),
    ...(task === WRITE_SPEC_ONLY ? [HOW_TO_WRITE] : task ? [] : describeStreams(snapshot, hardware, gap)),
  ].join('\n\n')
}

/** Why a claim of completion cannot count. A hardware project's requirements are passed later, on the bench. */
export function obstaclesOf({ project }: ProjectSnapshot, hardware: boolean, codeChecks: CodeCheckResult[]): string[] {
  const open = hardware ? [] : project.requirements.filter(({ status }) => status !== 'PASS')
  return [
    ...failing(codeChecks).map(({ name }) => `The code check "${name}" fails.`),
    ...project.pendingInputs.map(({ id }) => `${id} has not been applied.`),
    ...(project.requirements.length ? [] : ['STATE.md states no requirements.']),
    ...open.map(({ id, status }) => `${id} is ${status} in STATE.md.`),
    ...(hardware ? missingProcedures(project).map((kind) => `outputs/REPORT.md has no ${kind} procedure.`) : []),
    ...(hardware ? problemsOf(project) : []),
  ]
}
