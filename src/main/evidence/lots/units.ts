// How each unit of a lot stands, and why it fell short.
import type { Cause, LotUnit, Yield } from '../../../shared/model/lot'
import type { Ending, RunSummary, Verdict } from '../../../shared/model/run'
import { groupBy } from '../../../shared/points'
import { bandOf, type Digest, type DigestAttempt, type DigestReading, type DigestStep, numberOf } from '../digest'

/** A validation. It has no digest if its record was never written, or is no longer as it was signed. */
export interface LotRun {
  run: RunSummary
  digest: Digest | null
}

/** A unit, with its runs in the ledger's order. */
export interface Tested {
  unit: LotUnit
  runs: LotRun[]
  /** All that it fell short by, in any run. */
  shortfalls: Shortfall[]
}

type Shortfall = Pick<Cause, 'cause' | 'step'> & { key: string }

const ENDINGS: Partial<Record<Ending['cause'], string>> = {
  failed: 'Ended by a fault of the bench, or a trip',
  refused: 'Refused at the gate',
  revoked: 'The approval was revoked',
  expired: 'The approval expired',
  error: 'Benchgate met an error',
  crash: 'Benchgate ended in the middle of the run',
}

const OUTCOMES: Partial<Record<NonNullable<DigestAttempt['outcome']>, string>> = {
  failed: 'Failed by the operator',
  skipped: 'Skipped',
  unattended: 'Not confirmed',
}

function describeReading(reading: DigestReading): string {
  const { name, verdict, value } = reading
  if (verdict !== 'FAIL') return `${name} ${value === null ? 'gave no reading' : 'was in doubt'}`
  const [number, band] = [numberOf(reading), bandOf(reading)]
  if (number === null || !band || name === 'exit code') return `${name} failed`
  if (number < (band.min ?? -Infinity)) return `${name} too low`
  return `${name} ${number > (band.max ?? Infinity) ? 'too high' : 'failed'}`
}

const isShort = ({ word }: DigestAttempt): boolean => word === 'FAIL' || word === 'INCONCLUSIVE'
const fellShort = ({ attempts }: DigestStep): boolean => attempts.some(isShort)

function shortfallsIn({ place, words, number, attempts }: DigestStep): Shortfall[] {
  return attempts.filter(isShort).flatMap(({ readings, outcome }) => {
    const causes = readings.filter(({ verdict }) => verdict !== 'PASS').map(describeReading)
    // The safe lists stand in for a shutdown that was left undone.
    const said = outcome && (number !== null || outcome === 'failed') && OUTCOMES[outcome]
    if (said) causes.push(`${said}: ${words.slice(0, 80)}`)
    return causes.map((cause) => ({ cause, step: number, key: `${place}\0${cause}` }))
  })
}

const judgesAnything = ({ steps }: Digest): boolean =>
  steps.some(({ number, attempts }) => {
    const last = number === null ? undefined : attempts.at(-1)
    return last?.outcome === 'confirmed' || Boolean(last?.readings.some(({ judged }) => judged))
  })

const isWholePass = ({ run, digest }: LotRun): boolean =>
  run.verdict === 'PASS' && digest !== null && digest.whole && judgesAnything(digest)

/** Why a run that no step explains does not pass its unit. */
function describeRun({ run, digest }: LotRun): string {
  if (!digest) return run.evidence.length ? 'Its record is missing or changed' : 'Its record was not written'
  const cause = digest.ending?.cause ?? 'crash'
  if (cause !== 'completed') return ENDINGS[cause] ?? 'Stopped before its end'
  return digest.whole ? 'Nothing was judged' : 'Only some of the steps were run'
}

function shortfallsOf(each: LotRun): Shortfall[] {
  const found = each.digest?.steps.filter(fellShort).flatMap(shortfallsIn) ?? []
  if (found.length || isWholePass(each)) return found
  const cause = describeRun(each)
  return [{ cause, step: null, key: cause }]
}

/** Only a pass of every step passes a unit. A pass of some changes nothing, and a doubt does not clear a failure. */
function after(verdict: Verdict, each: LotRun): Verdict | null {
  if (isWholePass(each)) return 'PASS'
  if (each.run.verdict === 'FAIL') return 'FAIL'
  const isPartPass = each.run.verdict === 'PASS' && each.digest?.whole === false
  return isPartPass || verdict === 'FAIL' ? null : 'INCONCLUSIVE'
}

/** Notes the steps that a run failed or passed, and says whether it left out, as not applicable, one that has failed. */
function passesOver(failed: Set<string>, { digest }: LotRun): boolean {
  const words = (digest?.steps ?? []).map(({ place, attempts }) => [place, attempts.at(-1)?.word] as const)
  for (const [place, word] of words) {
    if (word === 'FAIL') failed.add(place)
    else if (word === 'PASS') failed.delete(place)
  }
  return words.some(([place, word]) => word === 'not applicable' && failed.has(place))
}

export function judgeUnit(serial: string, runs: LotRun[]): Tested {
  const [first, { run: last }] = [runs[0] as LotRun, runs.at(-1) as LotRun]
  let verdict: Verdict = 'INCONCLUSIVE'
  let deciding: LotRun = first
  const shortfalls: Shortfall[] = []
  const failed = new Set<string>()
  for (const each of runs) {
    const next: Verdict | null = passesOver(failed, each) && each.run.verdict === 'PASS' ? null : after(verdict, each)
    if (next) [verdict, deciding] = [next, each]
    if (next || each === first || each.run.verdict !== 'PASS') shortfalls.push(...shortfallsOf(each))
  }
  const isClean = isWholePass(first) && Boolean(first.digest?.steps.every(({ attempts }) => attempts.length <= 1))
  const causes = verdict === 'PASS' ? [] : [...new Set(shortfallsOf(deciding).map(({ cause }) => cause))]
  const unit = {
    serial,
    variant: deciding.run.variant ?? null,
    verdict,
    firstPass: isClean && verdict === 'PASS',
    runs: runs.length,
    cause: causes.join('; ') || null,
    run: last.id,
    at: last.startedAt,
    evidence: last.evidence,
  }
  return { unit, runs, shortfalls }
}

/** A unit as each variant that it was tested as, in that order. Only the first can have been a first pass. */
export function perVariant(tested: Tested): Tested[] {
  const groups = [...groupBy(tested.runs, ({ run }) => run.variant ?? '').values()]
  if (groups.length === 1) return [tested]
  return groups.map((runs, at) => {
    const own = judgeUnit(tested.unit.serial, runs)
    return { ...own, unit: { ...own.unit, firstPass: own.unit.firstPass && at === 0 } }
  })
}

export function yieldOf(units: LotUnit[]): Yield {
  const count = (wanted: Verdict): number => units.filter(({ verdict }) => verdict === wanted).length
  const [passed, firstPassed] = [count('PASS'), units.filter(({ firstPass }) => firstPass).length]
  const share = (part: number): number | null => (units.length ? part / units.length : null)
  return {
    units: units.length,
    passed,
    failed: count('FAIL'),
    inconclusive: count('INCONCLUSIVE'),
    firstPassed,
    yield: share(passed),
    firstPassYield: share(firstPassed),
  }
}

/** A unit counts once for each cause, however often it was tried. */
export function rankCauses(tested: Tested[]): Cause[] {
  const causes = new Map<string, Cause>()
  for (const { unit, shortfalls } of tested) {
    for (const [key, { cause, step }] of new Map(shortfalls.map((each) => [each.key, each]))) {
      const { units = 0, notPassed = 0 } = causes.get(key) ?? {}
      causes.set(key, { cause, step, units: units + 1, notPassed: notPassed + Number(unit.verdict !== 'PASS') })
    }
  }
  return [...causes.values()].sort((a, b) => b.units - a.units || b.notPassed - a.notPassed)
}
