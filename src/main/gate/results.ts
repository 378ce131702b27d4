// What do the runs show?
import { compareIds } from '../../shared/counting-order'
import type { Witness } from '../../shared/model/project'
import type { Ending, RunSummary, Verdict } from '../../shared/model/run'

export interface Part {
  verdict: Verdict
  /** Null where nothing was judged or confirmed. Release 0.1.0 did not keep it. */
  by?: Witness | null
}

export interface StepResult extends Part {
  key: string
  /** Whether it took a reading or was confirmed, rather than only setting and waiting. */
  checked: boolean
  /** Where readings name their own requirement: the result for each id, and under '' for the rest. */
  parts?: Record<string, Part>
  /** The ids among them that a command named, and the step's text does not show. */
  reported?: string[]
  /** It passed on a retry, after an attempt that failed. */
  failedFirst?: boolean
  notApplicable?: boolean
}

/** An ended run, as the ledger has it. */
export interface RunResult {
  run: RunSummary
  ending: Ending['cause']
  steps: StepResult[]
  /** The hash of each requirement's criterion when the run began. */
  criteria: Record<string, string>
  /** Why it did not pass. */
  detail?: string
  /** The hash of the report's own words when it ended. */
  report?: string
  /** The fingerprint of the key that signed it, if that is another station's. */
  station?: string
  /** The other units that it stands for, newest first. Only `withoutAlike` sets it. */
  twins?: string[]
}

/** How a step bears on a requirement. */
export interface Bearing {
  key: string
  /** Which of its `parts` count. */
  parts: string[]
  /** Those of them that its command has named in some run. A run in which it names one no more cannot pass. */
  reported?: string[]
  /** What its text says that it is judged by, for a result that does not tell. */
  by: Witness | null
}

/** The last that was found of one step on one unit. */
export interface Word extends Required<Part> {
  checked: boolean
  notApplicable: boolean
  of: RunResult
}

export const worstVerdict = (verdicts: Verdict[]): Verdict =>
  verdicts.includes('FAIL') ? 'FAIL' : verdicts.includes('INCONCLUSIVE') ? 'INCONCLUSIVE' : 'PASS'

/** Release 0.1.0 did not keep who judged a step, so its runs are not known to have judged nothing. */
export const passedUnjudged = ({ run, steps }: Pick<RunResult, 'run' | 'steps'>): boolean =>
  run.procedure === 'validation' && run.verdict === 'PASS' && steps.every(({ by }) => by === null)

export function together(witnesses: (Witness | null | undefined)[]): Witness | null {
  const [first = null, ...others] = new Set(witnesses.filter((each) => each !== null && each !== undefined))
  return others.length ? 'both' : first
}

function wordOf(result: StepResult, { parts, reported = [], by }: Bearing, of: RunResult): Word {
  const isOnlyReported = parts.length > 0 && parts.every((name) => reported.includes(name))
  const whole = isOnlyReported ? [] : [result]
  const found = result.parts && parts.length ? parts.flatMap((name) => result.parts?.[name] ?? []) : whole
  const isMissing = !result.notApplicable && reported.some((name) => !result.parts?.[name])
  const own: Part[] = isMissing ? [...found, { verdict: 'INCONCLUSIVE', by: null }] : found
  return {
    verdict: worstVerdict(own.map(({ verdict }) => verdict)),
    by: together(own.map((part) => (part.by === undefined && result.checked ? by : part.by))),
    checked: result.checked,
    notApplicable: result.notApplicable ?? false,
    of,
  }
}

/** Only a pass clears a failure, and only one that is known to be of the same unit. */
function replaces(word: Word, earlier: Word | undefined): boolean {
  if (!earlier) return true
  if (word.notApplicable && word.verdict !== 'FAIL') return earlier.verdict === 'INCONCLUSIVE'
  if (earlier.verdict !== 'FAIL') return true
  // An unnamed failure must not take a named one's place either, since an unnamed pass would then clear both.
  return word.verdict !== 'INCONCLUSIVE' && (word.of.run.serial !== null || earlier.of.run.serial === null)
}

/**
 * In a lot, a board that failed before it could give its serial number is one more unit, and not each of the others.
 * What is at one labgrid place is not what is at another.
 */
export const unitOf = ({ id, serial, lot, place }: RunSummary): string | null =>
  serial ?? (lot ? `unnamed in run ${id}` : (place ?? null))

export type Units = Map<string | null, Map<string, Word>>

/**
 * The last word on each step for each unit, with the unit that was tested last at the end. The order is that of `runs`,
 * which is the ledger's and no clock's. A run that names no unit is taken for a run of each.
 */
export function lastWords(runs: RunResult[], bearingOf: (key: string) => Bearing | undefined): Units {
  const unnamed = new Map<string, Word>()
  const units: Units = new Map()
  for (const each of runs) {
    const words = each.steps.flatMap((result) => {
      const bearing = bearingOf(result.key)
      return bearing ? [[result.key, wordOf(result, bearing, each)] as const] : []
    })
    if (words.length === 0) continue
    const serial = unitOf(each.run)
    const own = serial === null ? null : (units.get(serial) ?? new Map(unnamed))
    if (own) {
      units.delete(serial)
      units.set(serial, own)
    }
    for (const unit of own ? [own] : [unnamed, ...units.values()]) {
      for (const [key, word] of words) if (replaces(word, unit.get(key))) unit.set(key, word)
    }
  }
  return units.size ? units : new Map([[null, unnamed]])
}

/** The run in which a step failed on the unit of `run`, on its candidate, if no pass has cleared that. */
export function standingFailure(runs: RunResult[], run: RunSummary, key: string): RunResult | null {
  const alike = runs.filter((each) => each.run.candidate === run.candidate && each.run.simulated === run.simulated)
  const units = lastWords(alike, (each) => (each === key ? { key, parts: [], by: null } : undefined))
  const word = units.get(unitOf(run))?.get(key)
  return word?.verdict === 'FAIL' ? word.of : null
}

/** The units whose every standing failure has been set aside. With no other unit left, there are none. */
export function excusedUnits(runs: RunResult[], isSetAside: (run: string) => boolean): Set<string | null> {
  const units = lastWords(runs, (key) => ({ key, parts: [], by: null }))
  const excused = [...units].filter(([, words]) => {
    const failures = [...words.values()].filter(({ verdict }) => verdict === 'FAIL')
    return failures.length > 0 && failures.every(({ of }) => isSetAside(of.run.id))
  })
  return new Set(excused.length < units.size ? excused.map(([serial]) => serial) : [])
}

export interface Conclusion {
  /** Null while some of its steps have not been tried, or none of them judged anything. */
  verdict: Verdict | null
  /** What the verdict rests on. With no verdict, the readings that were only recorded. */
  words: Word[]
  /** How many units passed, and the serial numbers of those that failed, those that were set aside included. */
  passed: number
  failed: string[]
}

function concludeUnit(unit: Map<string, Word>, steps: number): Pick<Conclusion, 'verdict' | 'words'> {
  const all = [...unit.values()]
  const applying = all.filter(({ notApplicable }) => !notApplicable)
  const verdict = worstVerdict(applying.map((word) => word.verdict))
  if (verdict !== 'PASS') return { verdict, words: applying.filter((word) => word.verdict === verdict) }
  if (all.length < steps) return { verdict: null, words: [] }
  if (applying.some(({ by }) => by)) return { verdict, words: all }
  return { verdict: null, words: all.filter(({ checked, notApplicable }) => checked || notApplicable) }
}

/** One failed unit fails a requirement. Otherwise one unit that has passed all its steps, in any runs, passes it. */
export function conclude(runs: RunResult[], bearings: Bearing[], excused: ReadonlySet<string | null>): Conclusion {
  const units = [...lastWords(runs, (key) => bearings.find((bearing) => bearing.key === key))].map(
    ([serial, words]) => ({ serial, ...concludeUnit(words, bearings.length) }),
  )
  const twins = new Map(runs.flatMap(({ run, twins }) => (twins ? [[run.serial, twins]] : [])))
  const having = (verdict: Verdict): string[] =>
    units.flatMap((unit) => (unit.verdict === verdict ? (unit.serial ?? []) : []))
  const passed = having('PASS').reduce((count, serial) => count + 1 + (twins.get(serial)?.length ?? 0), 0)
  const failed = having('FAIL').flatMap((serial) => [...(twins.get(serial)?.toReversed() ?? []), serial])
  const counted = units.filter(({ serial }) => !excused.has(serial))
  const failures = counted.filter(({ verdict }) => verdict === 'FAIL').flatMap(({ words }) => words)
  const { verdict = null, words = [] } = failures.length
    ? { verdict: 'FAIL' as const, words: failures }
    : (counted.findLast((unit) => unit.verdict === 'PASS') ??
      counted.findLast((unit) => unit.verdict !== null) ??
      counted.at(-1) ??
      {})
  return { verdict, words, passed, failed }
}

export const evidenceOf = (words: Word[]): string[] =>
  [...new Set(words.flatMap(({ of }) => of.run.evidence))].sort(compareIds)
