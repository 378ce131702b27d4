import path from 'node:path'
import type { TripView } from '../../shared/model/bench'
import { calibrationFaults, describeInstrument } from '../../shared/model/calibration'
import {
  type Attempt,
  countIn,
  isJudged,
  judgedNothing,
  NOTHING_JUDGED,
  numberIn,
  type Run,
  type Word,
  wordFor,
  wordForAttempt,
} from '../../shared/model/run'
import { countOf, groupBy, limitTextOf, quantityOf } from '../../shared/points'
import { prefixFor } from '../../shared/prefixed'
import { convert } from '../../shared/quantity'
import { REPORTED, wordForTest, worstFirst } from '../../shared/reported'
import { formatUncertainty } from '../../shared/uncertainty'
import { idsIn, isRequirement, isTest } from '../workspace/ids'
import { listSome } from '../../shared/words'
import { short } from '../ledger/rows'
import { allSteps, wordForStep } from '../procedure/run-state'
import type { Inline, Rich } from '../workspace/edit'
import { filesOf } from './artifacts'

const MAX_TITLE_CHARS = 60
const MAX_TITLE_IDS = 6
const MAX_REPORTED_ROWS = 50

export type Fields = [label: string, value: Rich][]

export function listed(items: Inline[], separator: string = ', '): Inline[] {
  return items.flatMap((item, index) => (index ? [separator, item] : [item]))
}

export const fileLinks = (files: string[]): Inline[] =>
  listed(files.map((link) => ({ link, label: path.posix.basename(link) })))

function kindOf(run: Run): string {
  if (run.simulated) return run.rehearsal ? 'simulation (rehearsal)' : 'simulation'
  const attempts = allSteps(run).flatMap((step) => step.attempts)
  const measured = attempts.some(
    ({ measurements, log }) =>
      log.length > 0 || measurements.some(({ origin }) => origin === 'device' || origin === 'command'),
  )
  // A run that a kill ended has not noted its devices.
  const automatic = allSteps(run).some(({ step, attempts }) => attempts.length > 0 && step.blocks.length > 0)
  return measured || run.devices.length > 0 || (automatic && run.ending?.cause === 'crash')
    ? 'measurement'
    : 'human report'
}

function titleOf(prose: string): string {
  const words = prose
    .replace(/```[\s\S]*?(```|$)|[*`]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
  if (words.length <= MAX_TITLE_CHARS) return words
  // Half an id would read as another one, so the cut falls between words, and the ids behind it follow.
  const cut = [...words].slice(0, MAX_TITLE_CHARS + 1).join('')
  const kept = cut.replace(/\s*[!-~]*$/, '').replace(/ \([^)]*$/, '')
  const ids = idsIn(words.slice(kept.length), (id) => isRequirement(id) || isTest(id))
  return `${kept}…${ids.length ? ` (${listSome(ids, MAX_TITLE_IDS)})` : ''}`
}

/** A time under a millisecond gets its prefix, and loses no digit. */
function valueText(value: number | string, unit: string): string {
  if (typeof value !== 'number' || unit !== 's' || Math.abs(value) >= 1e-3) return `${value} ${unit}`.trim()
  const prefixed = `${prefixFor(value).prefix}s`
  return `${convert({ value, unit }, prefixed)} ${prefixed}`
}

/** A reading on its own is a row. A loop's readings of one name share a row, as their span. */
export function readingRows({ measurements }: Pick<Attempt, 'measurements'>): string[][] {
  let alone = 0
  const groups = groupBy(measurements, (each) => (each.point ? quantityOf(each) : `alone ${alone++}`))
  return [...groups.values()].flatMap((group) => {
    const bad = group.find(({ verdict }) => verdict === 'FAIL') ?? group.find(({ verdict }) => verdict !== 'PASS')
    const shown = bad ?? group.find(({ marginal }) => marginal) ?? group[0]
    if (!shown) return []
    const { name, unit, point, spread, origin, limit, limitFormula, requirement, marginal, reported, reason } = shown
    const label = requirement ? `${name} (${requirement})` : name
    if (reported && !point && (reported === 'test' || shown.value === null)) {
      const said = [shown.value, reason?.replace(/\s+/g, ' ')].filter(Boolean).join(': ')
      return [[label, `${said} (${REPORTED})`, reported === 'test' ? '' : limitTextOf(shown), wordForTest(shown)]]
    }
    const numbers = group.flatMap(({ value }) => (typeof value === 'number' ? [value] : [])).sort((a, b) => a - b)
    const value = point && numbers.length > 1 ? `${numbers[0]} to ${numbers.at(-1)}` : shown.value
    const uncertainty = group.reduce((most, each) => Math.max(most, each.uncertainty ?? -1), -1)
    const known = uncertainty < 0 ? '' : ` ${formatUncertainty(uncertainty, unit)}`
    const reading = value === null ? 'no value' : valueText(value, unit) + known
    const { failed, missing } = countOf(group)
    const short = failed ? `${failed} failed` : `${missing} inconclusive`
    const remark = point
      ? `${group.length} points${bad && point.label ? `; ${short}, first at ${point.label}` : ''}`
      : spread
        ? `mean of ${spread.count}, standard deviation ${spread.stdev}`
        : origin === 'operator' && 'human-reported'
    const remarks = [remark, reported && REPORTED].filter(Boolean).join('; ')
    const worked = limitFormula && limit && !point ? ` (${limit.text})` : ''
    return [
      [
        label,
        remarks ? `${reading} (${remarks})` : reading,
        limitTextOf(shown) + worked + (shown.guardBand === undefined ? '' : ', with a guard band'),
        wordFor(shown) + (marginal ? ', marginal' : ''),
      ],
    ]
  })
}

/** The same for a record, which a large suite must not swamp. What fell short is kept first. `file` has them all. */
export function recordRows({ measurements }: Pick<Attempt, 'measurements'>, file: string): string[][] {
  const alone = measurements.filter(({ reported, point }) => reported && !point)
  const left = new Set(worstFirst(alone).slice(MAX_REPORTED_ROWS))
  const rows = readingRows({ measurements: measurements.filter((each) => !left.has(each)) })
  if (left.size === 0) return rows
  const { failed, missing } = countOf([...left])
  return [...rows, [`${left.size} more, in ${file}`, `${failed} failed, ${missing} inconclusive (${REPORTED})`, '', '']]
}

export const OUTCOMES = {
  ran: 'done',
  confirmed: 'confirmed by the operator',
  failed: 'failed, says the operator',
  skipped: 'skipped',
  'not-applicable': 'not applicable',
  unattended: 'not confirmed',
  interrupted: 'interrupted',
}

/** For each trip: its reading, the span that was seen, its limit, and what became of it. */
export function tripRows(trips: TripView[]): string[][] {
  return trips.map(({ watch, limit, readings, min, max, fired }) => {
    const span = min === null ? 'no value' : `${min === max ? min : `${min} to ${max}`} ${limit.unit}`.trim()
    return [watch, `${span} (readings: ${readings})`, limit.text, fired ? 'TRIPPED' : readings ? 'held' : 'not read']
  })
}

function tableOf(run: Run): { head: string[]; rows: string[][] } {
  const rows = allSteps(run).flatMap(({ step, attempts }, index) =>
    attempts.flatMap((attempt, number) => {
      const place = index < run.steps.length ? `${numberIn(run, index)}` : `Shutdown ${index - run.steps.length + 1}`
      const label = attempts.length > 1 ? `${place}, attempt ${number + 1}` : place
      const { outcome, reason, notes } = attempt
      const said = [OUTCOMES[outcome ?? 'interrupted'], outcome === 'ran' ? null : reason, ...notes].filter(Boolean)
      const own = [label, titleOf(step.prose), said.join('; '), '', wordForAttempt(attempt)]
      const ran = attempt.leases.map(({ command, confined, gated }) => [
        label,
        command,
        `${gated ? 'gated, ' : ''}${confined ? 'confined' : 'unconfined'}`,
        '',
        '',
      ])
      const taken = attempt.captures.map(({ source, frames, rejected, gaps, trace }) => [
        label,
        path.posix.basename(source),
        trace ? `trace of ${trace}; points: ${frames}` : `frames: ${frames}; rejected: ${rejected}; gaps: ${gaps}`,
        '',
        '',
      ])
      return [own, ...ran, ...taken, ...recordRows(attempt, 'readings.csv').map((row) => [label, ...row])]
    }),
  )
  return {
    head: ['Step', 'What', 'Value', 'Limit', 'Verdict'],
    rows: [...rows, ...tripRows(run.trips ?? []).map((row) => ['Trip', ...row])],
  }
}

export function leaseCaveat({ confined, gated }: { confined: boolean; gated?: boolean }): string {
  if (!gated)
    return `Limits do not bind a leased command. It ran ${confined ? 'confined by bubblewrap' : 'unconfined'}.`
  return confined
    ? 'A gated command ran, with no way to a device but through the limits.'
    : 'A gated command ran unconfined: the limits bound only what it sent through Benchgate.'
}

export const REPORTED_CAVEAT = `What is ${REPORTED} is the command's own word. Benchgate judged it, and did not measure it.`

/** The steps whose commands reported a pass, though none of them read a device. A driver's mock may have been left in. */
export function unbackedIn(run: Run): string[] {
  return run.steps.flatMap(({ attempts }, index) => {
    const { leases = [], measurements = [] } = attempts.at(-1) ?? {}
    const passed = measurements.some((each) => each.reported && each.verdict === 'PASS' && isJudged(each))
    const isUnbacked = passed && leases.length > 0 && leases.every(({ readNothing }) => readNothing)
    return isUnbacked
      ? `The command of step ${numberIn(run, index)} reported a pass, but read nothing from a device.`
      : []
  })
}

function limitationsOf(run: Run): string {
  const unreached = run.steps.filter(({ attempts }) => attempts.length === 0).length
  const redone = run.steps.flatMap(({ setUp, number }) => (setUp ? (number ?? []) : []))
  const left = countIn(run) - run.steps.length + redone.length
  const retried = allSteps(run).filter(({ attempts }) => attempts.length > 1).length
  const leases = allSteps(run).flatMap(({ attempts }) => attempts.flatMap((attempt) => attempt.leases))
  const remarks = [
    run.simulated && 'No hardware was involved, so this establishes no requirement.',
    judgedNothing(run) && NOTHING_JUDGED,
    ...calibrationFaults(run.devices),
    allSteps(run).some(({ attempts }) =>
      attempts.some(({ measurements }) => measurements.some((each) => each.reported)),
    ) && REPORTED_CAVEAT,
    ...unbackedIn(run),
    ...new Set(leases.map(leaseCaveat)),
    Boolean(run.startedDespite?.length) && `The operator confirmed the start while ${run.startedDespite?.join(', ')}.`,
    left > 0 && `Steps of the procedure that this run left out: ${left}.`,
    redone.length > 0 && `The bench was set up again from step ${redone.join(' and ')}.`,
    unreached > 0 && `Steps not reached: ${unreached}.`,
    retried > 0 && `Steps tried more than once: ${retried}.`,
    ...run.devices.map(
      ({ name, state, detail }) => state !== 'SAFE' && state !== 'IDLE' && `${name} is ${state}. ${detail}`,
    ),
  ]
  return remarks.filter(Boolean).join(' ') || 'None noted.'
}

/** The E record of a run. */
export function describeRun(run: Run): { fields: Fields; table: { head: string[]; rows: string[][] } } {
  const requirements = [...new Set(allSteps(run).flatMap((step) => (step.attempts.length ? step.requirements : [])))]
  const having = (word: Word): number => run.steps.filter((step) => wordForStep(step) === word).length
  const [recorded, optional] = [having('recorded'), having('not applicable')]
  const counts = [
    `${having('PASS')} of ${run.steps.length} steps passed`,
    recorded > 0 && `${recorded} only recorded readings`,
    optional > 0 && `${optional} did not apply`,
  ]
  const configuration = [
    `candidate ${run.candidate}`,
    `grant ${run.grant ?? 'none'}`,
    run.serial && `unit under test ${run.serial}`,
    run.lot && `lot ${run.lot}`,
    run.variant && `variant ${run.variant}`,
    run.place && `labgrid place ${run.place}`,
    ...run.devices.map((device) => `device ${describeInstrument(device)}`),
  ]
  const by = run.operator ? `by ${run.operator}` : 'with no operator named'
  const ending = run.ending && run.ending.cause !== 'completed' ? ` Ended early: ${run.ending.detail}` : ''
  const files = [...new Set(run.steps.map(({ step }) => step.source.file))].map((code) => ({ code }))
  const fields: Fields = [
    ['Date', run.startedAt],
    ['Kind / scope', kindOf(run)],
    ['Requirements / test', requirements.sort().join(', ') || 'none'],
    ['Claim', `Whether candidate ${short(run.candidate)} meets its ${run.procedure} procedure.`],
    [
      'Method',
      [`Benchgate run ${run.id} ${by}${run.retryOf ? `, after ${run.retryOf}` : ''}, from `, ...listed(files)],
    ],
    ['Configuration', configuration.filter(Boolean).join('; ')],
    [
      'Result',
      `${run.verdict}${run.simulated ? ' in simulation' : ''}. ${counts.filter(Boolean).join(', ')}.${ending} Bench: ${run.bench}.`,
    ],
    ['Artifacts / references', fileLinks(filesOf(run))],
    ['Limitations', limitationsOf(run)],
  ]
  return { fields, table: tableOf(run) }
}
