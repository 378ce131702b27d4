import type { JudgedRequirement } from '../../shared/model/project'
import type { RunSummary } from '../../shared/model/run'
import type { ProjectSnapshot } from '../loop/host'
import type { Citation } from './citations'
import { narrow } from './sheet'

export interface BenchFacts {
  candidate: string | null
  /** The runs in the signed ledger, newest first. */
  runs: RunSummary[]
  requirements: Pick<JudgedRequirement, 'id' | 'status' | 'basis' | 'steps'>[]
}

export function benchFacts({ project, gate }: ProjectSnapshot): BenchFacts {
  return { candidate: gate.candidate, runs: gate.failure ? [] : project.runs, requirements: project.requirements }
}

/** The requirements that a text names, and that are shown by steps on the bench. */
function requirementsIn(text: string, { requirements }: BenchFacts): BenchFacts['requirements'] {
  const words = new Set(
    narrow(text)
      .toUpperCase()
      .match(/[A-Z]+(-[A-Z]+)*-?\d+/g),
  )
  return requirements.filter(({ id, steps }) => steps.length > 0 && words.has(id.toUpperCase()))
}

export function needsBench(text: string, facts: BenchFacts): boolean {
  return /[[(](hardware|硬件)\\?[\])]/i.test(narrow(text)) || requirementsIn(text, facts).length > 0
}

/** The real validation runs on the current candidate that came to a result, newest first. */
export function realRuns({ runs, candidate }: BenchFacts): RunSummary[] {
  return runs.filter(
    (run) =>
      run.procedure === 'validation' &&
      !run.simulated &&
      run.candidate === candidate &&
      (run.verdict === 'PASS' || run.verdict === 'FAIL'),
  )
}

/** Why the cited evidence cannot pass a hardware item. Null when it can. */
export function benchObstacle(text: string, citations: Citation[], facts: BenchFacts): string | null {
  const ids = citations.filter(({ kind }) => kind === 'record').map(({ name }) => name)
  const cited = facts.runs.filter(({ evidence }) => evidence.some((id) => ids.includes(id)))
  const [first] = cited
  if (!first) return 'it cites no E record of a run in the signed ledger'
  const real = realRuns(facts)
  const at = real.findIndex((run) => cited.includes(run) && run.verdict === 'PASS')
  if (at < 0) {
    const record = first.evidence.join(', ')
    if (first.simulated) return `${record} is a simulation`
    if (first.candidate !== facts.candidate) return `${record} is from another candidate`
    return first.procedure === 'validation' ? `${record} is ${first.verdict}` : `${record} is a ${first.procedure} run`
  }
  const failed = real.slice(0, at).find(({ verdict }) => verdict === 'FAIL')
  if (failed) return `a later run on this candidate failed (${failed.evidence.join(', ')})`
  const open = requirementsIn(text, facts).find(({ status, basis }) => status !== 'PASS' || basis !== 'verified')
  return open ? `no run on this candidate has passed all the steps of ${open.id}` : null
}
