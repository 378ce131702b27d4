import { besideLimit } from '../../../shared/beside-limit'
import path from 'node:path'
import { toFailure } from '../../../shared/errors'
import type { Band } from '../../../shared/limit'
import { calibrationFaults } from '../../../shared/model/calibration'
import type { CaptureRef, Channel, Trace } from '../../../shared/model/capture'
import {
  type Attempt,
  countIn,
  judgedNothing,
  NOTHING_JUDGED,
  numberIn,
  type Run,
  type StepRun,
  wordForAttempt,
} from '../../../shared/model/run'
import { layOut, quantitiesOf } from '../../../shared/points'
import { prefixFor } from '../../../shared/prefixed'
import { REPORTED } from '../../../shared/reported'
import { wordForStep } from '../../procedure/run-state'
import { titled } from '../csv'
import { OUTCOMES, readingRows, tripRows } from '../run-record'
import { chart, PLOT_WIDTH } from './chart'
import type { Dossier } from './dossier'
import { code, type Content, facts, markup, phrase, prose, status, table, when } from './html'
import { type Pictures, picturesOf } from './pictures'

/** The samples of more passes than this make no readable chart. Each channel has its chart by point. */
const MAX_CHARTED_PASSES = 20

/** A chart for each quantity that a sweep or a repeat reads. */
function sweepCharts(attempt: Attempt): Content[] {
  return [...quantitiesOf(attempt).values()].map((readings) => {
    const [first] = readings
    const sweep = attempt.sweeps[first?.point?.sweep ?? -1]
    if (!first || !sweep) return null
    const { axis, keys, lines } = layOut(sweep, readings)
    const drawn = lines.map(({ label, x, readings: own }) => ({
      label,
      x,
      y: own.map(({ value }) => (typeof value === 'number' ? value : null)),
      failed: own.map(({ verdict }) => verdict === 'FAIL'),
    }))
    const { limit, limitFormula } = first
    const title = [titled(first), limitFormula && `limit ${limitFormula}`, first.reported && REPORTED]
      .filter(Boolean)
      .join(', ')
    return chart(title, titled(axis), drawn, limit?.kind === 'band' && !limitFormula ? limit : null, {
      log: axis.log,
      keys,
    })
  })
}

/** A stretch of a channel, in seconds, under a limit of its own. */
export interface Span {
  channel: string
  span: [from: number, to: number]
  limit: Band | null
}

export async function captureCharts(
  { open, altered }: Dossier,
  source: string,
  { trace, spans = [] }: { trace?: string; spans?: Span[] },
): Promise<Content> {
  if (altered.has(source)) return markup`<p class="alert">${source} is not as it was signed, so it is not charted.</p>`
  try {
    const series = await open(source)
    const { from, to, channels, frames, rejected, gaps, axis } = series.info()
    const { traces } = await series.view(from, to, PLOT_WIDTH)
    const { prefix, factor } = prefixFor(axis ? 1 : Math.min(1, Math.max(Math.abs(from), Math.abs(to))))
    const xTitle = titled(axis ?? { name: trace ? 'time from the trigger' : 'time', unit: `${prefix}s` })
    const draw = (channel: Channel, drawn: Trace | undefined): Content => {
      const line = { label: '', x: drawn?.time.map((at) => at / factor) ?? [], y: drawn?.value ?? [] }
      return chart(titled(channel), xTitle, [line], channel.limit)
    }
    const charts: Content[] = []
    for (const [index, channel] of channels.entries()) {
      const own = spans.filter((each) => each.channel === channel.name)
      if (own.length === 0) charts.push(draw(channel, traces[index]))
      for (const { span, limit } of own)
        charts.push(draw({ ...channel, limit }, (await series.view(...span, PLOT_WIDTH)).traces[index]))
    }
    const counts = trace
      ? `Trace of ${trace}. Points: ${frames}.`
      : `Frames: ${frames}. Rejected: ${rejected}. Gaps: ${gaps}.`
    return markup`<p class="quiet lead">${code(path.posix.basename(source))} ${counts}</p><div class="charts">${charts}</div>`
  } catch (error) {
    return markup`<p class="alert">${source} cannot be charted. ${toFailure(error).message}</p>`
  }
}

async function photo(pictures: Pictures, file: string): Promise<Content> {
  const found = await pictures.read(file)
  if (typeof found === 'string') return markup`<p class="quiet">${code(file)} is not shown: ${found}.</p>`
  const name = path.posix.basename(file)
  return markup`<figure><img alt="${name}" src="data:${found.type};base64,${found.bytes.toString('base64')}"><figcaption>${name}</figcaption></figure>`
}

function capturesOf(dossier: Dossier, captures: CaptureRef[]): Promise<Content[]> {
  const traces = captures.filter(({ trace }) => trace)
  const uncharted = new Set(traces.slice(MAX_CHARTED_PASSES))
  const shown = captures
    .filter((capture) => !uncharted.has(capture))
    .map(({ source, passes = 1, trace }) =>
      passes > MAX_CHARTED_PASSES
        ? markup`<p class="quiet">${code(path.posix.basename(source))} holds the samples of ${passes} passes.</p>`
        : captureCharts(dossier, source, { trace }),
    )
  const more = uncharted.size > 0 && markup`<p class="quiet">Further traces in the run's folder: ${uncharted.size}.</p>`
  return Promise.all([...shown, more])
}

async function attemptOf(dossier: Dossier, pictures: Pictures, attempt: Attempt, label: string): Promise<Content> {
  const { outcome, reason, notes, log, leases, captures } = attempt
  const readings = readingRows({ measurements: attempt.measurements.map(besideLimit) }).map(
    ([name, value, limit, verdict = '']) => [name, value, limit, status(verdict)],
  )
  const lines = [
    ...log,
    ...leases.map(
      ({ command, confined, gated }) => `Ran ${command}${gated ? ', gated' : ''}${confined ? '' : ', unconfined'}`,
    ),
  ]
  return markup`<p class="quiet${readings.length > 0 && ' lead'}">${label}${when(attempt.startedAt)}, ${OUTCOMES[outcome ?? 'interrupted']}. ${reason} ${lines.join('; ')}</p>
${notes.map((note) => markup`<p>Note: ${note}</p>`)}
${readings.length > 0 && table(['Reading', 'Value', 'Limit', 'Verdict'], readings, 'readings')}
${captures.some(({ trace }) => !trace) && markup`<p class="quiet">A captured channel's value is its sample nearest to its limit, or its mean if it has none.</p>`}
<div class="charts">${sweepCharts(attempt)}${await Promise.all(picturesOf(attempt).map((file) => photo(pictures, file)))}</div>
${await capturesOf(dossier, captures)}`
}

async function stepOf(
  dossier: Dossier,
  pictures: Pictures,
  run: Run,
  stepRun: StepRun,
  place: string,
): Promise<Content> {
  const { step, attempts, requirements } = stepRun
  const words = attempts.map(wordForAttempt)
  const verdict = attempts.length ? status(wordForStep(stepRun), run.simulated ? 'in simulation' : '') : 'Not reached'
  const label = (index: number): string => (attempts.length > 1 ? `Attempt ${index + 1}, ${words[index]}: ` : '')
  return markup`<div class="step"><div class="${attempts.length > 0 && 'lead'}"><h4>${place}: ${verdict} <span class="quiet">${requirements.join(', ')}</span></h4>
${step.hazards.map((hazard) => markup`<p class="hazard">${phrase(hazard)}</p>`)}${prose(step.prose)}</div>
${await Promise.all(attempts.map((attempt, index) => attemptOf(dossier, pictures, attempt, label(index))))}</div>`
}

export const markedVerdict = ({ verdict, simulated }: Run): Content =>
  status(verdict ?? 'INCONCLUSIVE', simulated ? 'in simulation' : '')

/** What a reader must know beside a run's verdict, a sentence each. */
export function caveatsOf(run: Run): string[] {
  const steps = [...run.steps, ...run.shutdown]
  const left = countIn(run) - run.steps.filter(({ setUp }) => !setUp).length
  const isMarginal = steps.some(({ attempts }) => attempts.at(-1)?.measurements.some(({ marginal }) => marginal))
  const caveats = [
    run.rehearsal && 'A rehearsal.',
    judgedNothing(run) && NOTHING_JUDGED,
    run.unearned,
    isMarginal && 'A reading was marginal.',
    steps.some(({ attempts }) => attempts.length > 1) && 'A step was tried again.',
    left > 0 && `Steps left out: ${left}.`,
    Boolean(run.startedDespite?.length) && `Started while ${run.startedDespite?.join(', ')}.`,
    (run.bench === 'UNCONFIRMED' || run.bench === 'UNKNOWN') && `The bench was left ${run.bench}.`,
    ...calibrationFaults(run.devices),
  ]
  return caveats.filter((caveat) => typeof caveat === 'string')
}

/** A run as it was performed. */
export async function performed(dossier: Dossier, pictures: Pictures, run: Run): Promise<Content> {
  const { procedure, evidence, ending, devices } = run
  const steps = [
    ...run.steps.map((step, index) => stepOf(dossier, pictures, run, step, `Step ${numberIn(run, index)}`)),
    ...run.shutdown.map((step, index) => stepOf(dossier, pictures, run, step, `Shutdown ${index + 1}`)),
  ]
  const trips = tripRows(run.trips ?? []).map((row) => [...row.slice(0, -1), status(row.at(-1) ?? '')])
  return markup`<h3>${evidence.join(', ')}: ${procedure}${run.serial && ` of ${run.serial}`}, ${markedVerdict(run)}</h3>
${facts([
  ['Began', `${when(run.startedAt)}${run.operator ? `, by ${run.operator}` : ''}`],
  [
    'Unit under test',
    [run.serial, run.lot && `lot ${run.lot}`, run.variant && `variant ${run.variant}`].filter(Boolean).join(', '),
  ],
  ['Candidate', code(run.candidate)],
  ['Approval', run.grant],
  ['Ending', ending?.cause === 'completed' ? null : (ending?.detail ?? null)],
  ['Note', caveatsOf(run).join(' ')],
  ...devices.map(({ name, identity, state, detail }): [string, Content] => [
    name,
    markup`${identity && code(identity)} ${status(state)}. ${detail}`,
  ]),
])}${await Promise.all(steps)}${trips.length > 0 && table(['Trip', 'Seen', 'Limit', 'Result'], trips, 'readings')}`
}
