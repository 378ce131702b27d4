// What must be put before the operator who signs a candidate off?
import type { Finding, JudgedRequirement } from '../../shared/model/project'
import { groupBy } from '../../shared/points'
import { listSome } from '../../shared/words'
import type { RunResult } from './results'
import { inLots } from './unit'

const NAMED = 5

export interface SignOffRecord {
  operator: string
  candidate: string
  at: string
  accepted: string[]
  /** Absent where release 0.1.0 signed it, which asked for none. */
  setAside?: unknown[]
  /** How many runs had ended before it. */
  after: number
}

export interface FindingFacts {
  runs: RunResult[]
  candidate: string | null
  requirements: JudgedRequirement[]
  /** The keys of the validation's steps, in order. */
  steps: string[]
  /** The product variants that it names. */
  variants?: string[]
  setAside: ReadonlyMap<string, NonNullable<Finding['setAside']>>
  last: SignOffRecord | null
}

function fallsShort({ run, steps }: RunResult): boolean {
  if (steps.some(({ failedFirst }) => failedFirst)) return true
  // A shutdown is often left unfinished, since the safe lists have done its work.
  return run.procedure === 'validation' ? run.verdict !== 'PASS' : run.verdict === 'FAIL'
}

function makesUpFor(later: RunResult, { run, steps }: RunResult): boolean {
  const isSameUnit = later.run.serial === run.serial && (run.serial !== null || later.run.place === run.place)
  const isSame = isSameUnit && later.run.procedure === run.procedure && later.run.variant === run.variant
  const passes = (key: string): boolean => later.steps.some((step) => step.key === key && !step.notApplicable)
  return isSame && later.run.verdict === 'PASS' && steps.every(({ key, verdict }) => verdict === 'PASS' || passes(key))
}

function describeRun({ run, steps, ending, detail }: RunResult, keys: string[]): string {
  const blamed =
    steps.find(({ verdict }) => verdict === 'FAIL') ??
    steps.find(({ verdict, failedFirst }) => verdict !== 'PASS' || failedFirst)
  const number = keys.indexOf(blamed?.key ?? '') + 1
  const where = number && run.evidence.length ? ` in step ${number}` : ''
  const what = {
    PASS: `failed${where}, and passed on a retry`,
    FAIL: `failed${where}`,
    INCONCLUSIVE: ending === 'completed' || ending === 'failed' ? `was INCONCLUSIVE${where}` : 'was not finished',
  }[run.verdict ?? 'INCONCLUSIVE']
  const variant = run.variant ? `, as variant ${run.variant},` : ''
  const at = run.place && run.place !== run.serial ? ` at ${run.place}` : ''
  return `${run.serial === null ? `A ${run.procedure}` : `Unit ${run.serial}`}${at}${variant} ${what}.${detail ? ` ${detail}` : ''}`
}

/** Gives those of the steps with these numbers that none of the runs tried. Runs that came out alike are looked at once. */
function untriedAmong(keys: string[]): (runs: RunResult[], numbers: string[]) => string[] {
  const known = new Map<RunResult['steps'], string[]>()
  const leftBy = ({ steps }: RunResult): string[] => {
    if (!known.has(steps))
      known.set(
        steps,
        keys.flatMap((key, index) => (steps.some((step) => step.key === key) ? [] : String(index + 1))),
      )
    return known.get(steps) ?? []
  }
  return (runs, numbers) =>
    runs.reduce((left, run) => {
      const own = left.length ? leftBy(run) : left
      return own.length ? left.filter((number) => own.includes(number)) : own
    }, numbers)
}

/** The last failure of each unit that has not passed since, in the lots of the runs that count but not among those runs. */
function failedEarlierInLot(runs: RunResult[], counts: (run: RunResult) => boolean): RunResult[] {
  const failsUncounted = (each: RunResult): boolean =>
    each.run.verdict === 'FAIL' && !each.run.simulated && !counts(each)
  if (!runs.some(failsUncounted)) return []
  const placed = inLots(runs.map(({ run }) => run))
  const lotOf = new Map(runs.map((each, at) => [each, placed[at]?.lot]))
  const lots = new Set(runs.filter(counts).flatMap((each) => lotOf.get(each) ?? []))
  const ofLots = runs.filter(
    (each) => lots.has(lotOf.get(each) ?? '') && each.run.serial !== null && !each.run.simulated,
  )
  return [...groupBy(ofLots, (each) => `${lotOf.get(each)}\0${each.run.serial}`).values()].flatMap((own) => {
    const at = own.findLastIndex(({ run }) => run.verdict === 'FAIL')
    const failure = own[at]
    if (!failure || counts(failure)) return []
    const failed = failure.steps.flatMap(({ key, verdict }) => (verdict === 'FAIL' ? key : []))
    const clears = ({ run, steps }: RunResult): boolean =>
      run.procedure === 'validation' &&
      run.verdict === 'PASS' &&
      !steps.some(({ key, notApplicable }) => notApplicable && failed.includes(key))
    return own.slice(at + 1).some(clears) ? [] : failure
  })
}

/**
 * Each failed or unfinished run of the candidate, and of a candidate that a PASS was carried from; each unit of their
 * lots that stands failed; and what no run covers.
 */
export function findingsOf({
  runs,
  candidate,
  requirements,
  steps,
  variants = [],
  setAside,
  last,
}: FindingFacts): Finding[] {
  const carried = requirements.flatMap(({ basis, backing }) => (basis === 'carried' ? backing : []))
  const origins = carried.length ? runs.filter(({ run }) => run.evidence.some((id) => carried.includes(id))) : []
  const candidates = new Set([candidate, ...origins.map(({ run }) => run.candidate)])
  const counts = ({ run }: RunResult): boolean => !run.simulated && candidates.has(run.candidate)
  const real = runs.filter(counts)

  const untried = untriedAmong(steps)
  const all = steps.map((_, index) => String(index + 1))
  // In a large lot, few units have anything to answer for.
  const wanting = new Set(
    real.filter((each) => fallsShort(each) || untried([each], all).length).map(({ run }) => run.serial),
  )
  const units = groupBy(
    real.filter(({ run }) => run.serial === null || wanting.has(run.serial)),
    ({ run }) => run.serial,
  )
  const passedSince = (each: RunResult, within?: Set<RunResult>): boolean => {
    const own = units.get(each.run.serial) ?? []
    for (let at = own.length - 1; at >= 0; at--) {
      const later = own[at] as RunResult
      if ((within?.has(later) ?? true) && makesUpFor(later, each)) return true
      if (later === each) break
    }
    return false
  }
  // A sign-off by release 0.1.0 stands, except over a failure that no later pass had made up for.
  const older = last && !last.setAside && last.candidate === candidate ? last : null
  const excuse = older && { operator: older.operator, reason: 'Signed off by an earlier release, which did not ask.' }
  const before = new Set(runs.slice(0, older?.after ?? 0))

  const findings = real.filter(fallsShort).map((each): Finding => {
    const { id, verdict, evidence } = each.run
    const since = passedSince(each)
    const isExcused = before.has(each) && (verdict !== 'FAIL' || passedSince(each, before))
    const text = `${describeRun(each, steps)}${since && verdict !== 'PASS' ? ' A later run passed.' : ''}`
    return { id, text, evidence, passedSince: since, setAside: setAside.get(id) ?? (isExcused ? excuse : null) }
  })
  const add = (id: string, text: string, evidence: string[], otherwise: Finding['setAside']): void => {
    findings.push({ id, text, evidence, passedSince: false, setAside: setAside.get(id) ?? otherwise })
  }
  for (const each of failedEarlierInLot(runs, counts)) {
    const text = `${describeRun(each, steps)} That was in this lot, on an earlier candidate.`
    add(each.run.id, text, each.run.evidence, null)
  }
  for (const { id, basis, lastFailed, backing } of requirements) {
    if (basis === 'claimed' && lastFailed)
      add(`${candidate} ${id}`, `${id} is claimed as PASS, but its last measured result is FAIL.`, backing, null)
  }
  const passed = (of: RunResult[]): boolean =>
    of.some(({ run }) => run.verdict === 'PASS' && run.procedure === 'validation')
  const never = untried(real, all)
  if (never.length && passed(real)) {
    add(
      `${candidate} steps`,
      `These steps of the validation were never carried out: ${listSome(never, NAMED)}.`,
      [],
      excuse,
    )
  }
  for (const variant of passed(real) ? variants : []) {
    if (passed(real.filter(({ run }) => run.variant === variant))) continue
    add(`${candidate} variant ${variant}`, `No unit of the variant ${variant} has passed.`, [], null)
  }
  const owed = untried(units.get(null) ?? [], all).filter((number) => !never.includes(number))
  for (const [serial, own] of units) {
    const left = untried(own, owed)
    if (serial === null || left.length === 0 || !passed(own)) continue
    const evidence = own.flatMap(({ run }) => run.evidence)
    add(
      `${candidate} unit ${serial}`,
      `Unit ${serial} has not had these steps: ${listSome(left, NAMED)}.`,
      evidence,
      excuse,
    )
  }
  return findings
}
