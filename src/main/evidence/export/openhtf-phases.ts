// Steps and readings as OpenHTF's phases and measurements.
import { createHash } from 'node:crypto'
import path from 'node:path'
import { type Band, parseBand, within } from '../../../shared/limit'
import { type Attempt, type Measurement, numberIn, type Run, wordForAttempt } from '../../../shared/model/run'
import { groupBy, quantityOf } from '../../../shared/points'
import { channelsOf } from '../../../shared/record-content'
import { REPORTED } from '../../../shared/reported'
import { formatUncertainty } from '../../../shared/uncertainty'
import { allSteps, stepVerdict, wasPerformed, worst } from '../../procedure/run-state'
import { plain } from '../../workspace/markdown/inline'
import { bandOf } from '../digest'
import { type HtfUnit, unitOf } from './openhtf-units'
import { type Pictures, picturesOf } from './pictures'
import type { OtherRecord } from './records'

const MAX_NAME_CHARS = 60
const PHASE_OUTCOMES = { PASS: 'PASS', FAIL: 'FAIL', INCONCLUSIVE: 'ERROR', recorded: 'PASS' } as const
/** OpenHTF passes a measurement that has no validator. */
const READING_OUTCOMES = { ...PHASE_OUTCOMES, INCONCLUSIVE: 'UNSET' } as const

interface HtfMeasurement {
  name: string
  outcome: 'PASS' | 'FAIL' | 'UNSET'
  measured_value?: unknown
  validators?: string[]
  units?: HtfUnit
  dimensions?: (HtfUnit & { description: string })[]
  docstring?: string
}

export interface Phase {
  name: string
  docstring: string
  source: string
  from: string
  to: string
  outcome: 'PASS' | 'FAIL' | 'SKIP' | 'ERROR'
  result: 'CONTINUE' | 'FAIL_AND_CONTINUE' | 'REPEAT' | 'SKIP' | 'STOP'
  marginal: boolean
  measurements: HtfMeasurement[]
  attachments: Record<string, { mimetype: string; sha1: string; data: string }>
}

/** As OpenHTF prints its `in_range`. */
function rangeOf({ min, max }: Band, warn: Band | null = null): string {
  if (min === max) return `x == ${min}`
  const marginal = (bound: number | null, inner: number | null = null): string | null =>
    bound === null || inner === null ? null : `Marginal:${inner}`
  return [min, marginal(min, warn?.min), 'x', marginal(max, warn?.max), max]
    .filter((part) => part !== null)
    .join(' <= ')
}

function validatorsOf(reading: Measurement): string[] {
  const { limit, warn, unit, point, limitFormula, guardBand } = reading
  if (!limit) return []
  if (point && limitFormula) return [limitFormula]
  const band = bandOf(reading)
  if (!band) return [`'x' is equal to '${limit.text}'`]
  const guard = guardBand === undefined ? [] : [`'x' is inside its limit by its guard band`]
  return [rangeOf(band, bandOf({ limit: warn, unit })), ...guard]
}

/** A reading, or the readings of one quantity in a loop, which become rows of coordinates and a value. */
function measurementOf(group: Measurement[], { sweeps }: Attempt): HtfMeasurement {
  const verdict = worst(group.map((each) => each.verdict))
  const shown = group.find((each) => each.verdict === verdict) as Measurement
  const { name, value, unit, point, reason, uncertainty, reported, origin } = shown
  const validators = validatorsOf(shown)
  const axes = point && sweeps[point.sweep]?.axes
  const rows = group.filter((each) => each.value !== null).map((each) => [...(each.point?.at ?? []), each.value])
  const docstring = [
    reason,
    !point && uncertainty !== undefined && `Uncertainty: ${formatUncertainty(uncertainty, unit)}.`,
    reported && `It was ${REPORTED}.`,
    origin === 'operator' && 'The operator typed it.',
  ]
    .filter(Boolean)
    .join(' ')
  return {
    name,
    outcome: READING_OUTCOMES[verdict],
    ...(rows.length > 0 && { measured_value: axes ? rows : value }),
    ...(validators.length > 0 && { validators }),
    ...(unit && { units: unitOf(unit) }),
    ...(axes && { dimensions: axes.map((axis) => ({ ...unitOf(axis.unit), description: axis.name })) }),
    ...(docstring && { docstring }),
  }
}

async function attachmentsOf(attempt: Attempt, pictures: Pictures): Promise<Phase['attachments']> {
  const attachments: Phase['attachments'] = {}
  for (const file of picturesOf(attempt)) {
    const found = await pictures.read(file)
    if (typeof found === 'string') continue
    const sha1 = createHash('sha1').update(found.bytes).digest('hex')
    attachments[path.posix.basename(file)] = { mimetype: found.type, sha1, data: found.bytes.toString('base64') }
  }
  return attachments
}

/** A phase for each attempt. As in OpenHTF, a step that was not reached has none, and a try that was repeated is SKIP. */
export async function phasesOf(run: Run, pictures: Pictures): Promise<Phase[]> {
  const tries = allSteps(run).flatMap((stepRun, index) =>
    stepRun.attempts.map((attempt) => ({ stepRun, index, attempt })),
  )
  const phases: Phase[] = []
  for (const [at, { stepRun, index, attempt }] of tries.entries()) {
    const words = plain(stepRun.step.prose.replace(/```[\s\S]*?(```|$)/g, ''))
    const isRepeated = attempt !== stepRun.attempts.at(-1)
    const isLeftOut =
      wordForAttempt(attempt) === 'not applicable' || (index >= run.steps.length && !wasPerformed(stepRun))
    const verdict = run.unearned ? 'INCONCLUSIVE' : stepVerdict(stepRun)
    const outcome = isRepeated || (isLeftOut && verdict !== 'FAIL') ? 'SKIP' : PHASE_OUTCOMES[verdict]
    const results = { PASS: 'CONTINUE', FAIL: 'FAIL_AND_CONTINUE', SKIP: 'SKIP', ERROR: 'STOP' } as const
    let alone = 0
    const groups = groupBy(attempt.measurements, (each) => (each.point ? quantityOf(each) : `alone ${alone++}`))
    phases.push({
      name: `${numberIn(run, index)}. ${[...words].slice(0, MAX_NAME_CHARS).join('').trim()}`,
      docstring: [words, attempt.reason, ...attempt.notes].filter(Boolean).join('\n'),
      source: stepRun.step.text,
      from: attempt.startedAt,
      to: tries[at + 1]?.attempt.startedAt ?? run.endedAt ?? attempt.startedAt,
      outcome,
      result: isRepeated ? 'REPEAT' : results[outcome],
      marginal: attempt.measurements.some(({ marginal }) => marginal),
      measurements: [...groups.values()].map((group) => measurementOf(group, attempt)),
      attachments: await attachmentsOf(attempt, pictures),
    })
  }
  return phases
}

/** A phase for each row of a recording's table. */
export function phasesOfRecording(record: OtherRecord, from: string, to: string): Phase[] {
  return channelsOf(record).map(({ name, unit, samples, least, greatest, mean, limit, found, span, verdict }) => {
    const band = limit === null ? null : parseBand(limit, unit)
    const figure = (what: string, value: number | null, bounded: boolean): HtfMeasurement => {
      const isOutside = band && value !== null && bounded && !within(band, value)
      const isKnown = value !== null && verdict !== 'INCONCLUSIVE'
      return {
        name: `${name} ${what}`,
        outcome: isOutside ? 'FAIL' : isKnown ? 'PASS' : 'UNSET',
        ...(value !== null && { measured_value: value }),
        ...(band && bounded && { validators: [rangeOf(band)] }),
        ...(unit && what !== 'samples' && { units: unitOf(unit) }),
      }
    }
    const outcome = verdict === 'recorded' ? 'SKIP' : PHASE_OUTCOMES[verdict]
    return {
      name: span ? `${name}, ${span[0]} s to ${span[1]} s` : name,
      docstring: found,
      source: '',
      from,
      to,
      outcome,
      result: 'CONTINUE',
      marginal: false,
      measurements: [
        figure('least', least, true),
        figure('greatest', greatest, true),
        figure('mean', mean, false),
        figure('samples', samples, false),
      ],
      attachments: {},
    }
  })
}
