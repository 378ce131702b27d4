// Does what a command reported pass? Its own opinion of a reading is never asked for.
import { toFailure } from '../../shared/errors'
import { isBare, type Limit, parseBand, parseLimit } from '../../shared/limit'
import type { Measurement } from '../../shared/model/run'
import { normaliseUnit, OVERLOAD, type Quantity, readQuantity, valueIn } from '../../shared/quantity'
import { parseUncertainty, type Uncertainty } from '../../shared/uncertainty'
import { type Subject, toMeasurement } from './reading'

const MAX_TEXT_CHARS = 500
const NO_CHECK = { limit: null, warn: null }
const PASSED: Limit = { kind: 'text', text: 'passed' }

export interface ReportedReading {
  name: string
  /** Null where the command had no finite number. */
  value: number | string | null
  unit: string
  expect: string | null
  warn: string | null
  uncertainty?: string
  requirements: string[]
  /** Where it was read: "results.jsonl, line 3". */
  source: string
}

export interface ReportedTest {
  name: string
  /** `missing`: it was planned, and no outcome came. */
  outcome: 'passed' | 'failed' | 'error' | 'skipped' | 'missing'
  message: string
  requirements: string[]
  source: string
  planned?: boolean
}

const naming = (requirements: string[]): Pick<Measurement, 'requirement'> =>
  requirements.length ? { requirement: requirements.join(', ') } : {}

/** Text is a number where a unit or a limit says so. Against a bare limit it stays text, as "2.10" is not "2.1". */
function valueOf({ value, expect }: ReportedReading, unit: string): Quantity | string | null {
  if (typeof value !== 'string') return value === null ? null : { value, unit }
  const isNumeric = unit !== '' || (expect !== null && parseLimit(expect).kind === 'band' && !isVersion(expect))
  const quantity = isNumeric ? readQuantity(value) : null
  if (!isNumeric) return value.trim()
  return quantity && unit ? { value: valueIn(quantity, unit), unit } : quantity
}

const isVersion = (limit: string): boolean => isBare(limit) && readQuantity(limit)?.unit === ''

/** Gives the reason where it cannot be read. That changes no verdict, as a command may mean something else by the key. */
function statedUncertainty(written: string | undefined, unit: string): { uncertainty?: Uncertainty; unread?: string } {
  try {
    return written === undefined ? {} : { uncertainty: parseUncertainty(written, unit) }
  } catch (error) {
    const { message, next } = toFailure(error)
    return { unread: `Marginal: its uncertainty cannot be read. ${message} ${next}` }
  }
}

export function judgeReading(reading: ReportedReading, atMs: number): Measurement {
  const { name, expect, warn, requirements, source } = reading
  const subject: Subject = { name, unit: normaliseUnit(reading.unit), origin: 'command', check: NO_CHECK, raw: source }
  const judged = (found: Parameters<typeof toMeasurement>[1]): Measurement => ({
    ...toMeasurement({ ...subject, judged: expect !== null }, found, atMs),
    reported: 'reading',
    ...naming(requirements),
  })
  try {
    const value = valueOf(reading, subject.unit)
    const limitOf = (text: string | null): Limit | null => {
      if (text === null) return null
      return typeof value === 'string' ? { kind: 'text', text: text.trim() } : parseBand(text, value?.unit)
    }
    if (value === null) {
      const given =
        reading.value === null ? 'no finite number' : `"${String(reading.value).slice(0, 50)}", which is no number`
      return judged({ missing: `It reported ${given} (${source}).` })
    }
    const { uncertainty, unread } = typeof value === 'string' ? {} : statedUncertainty(reading.uncertainty, value.unit)
    subject.check = { limit: limitOf(expect), warn: limitOf(warn), uncertainty }
    if (typeof value !== 'string' && Math.abs(value.value) >= OVERLOAD)
      return judged({ missing: `It reported ${value.value}, which is how an instrument says overload (${source}).` })
    const measurement = judged(value)
    if (unread && measurement.verdict === 'PASS') return { ...measurement, marginal: true, reason: unread }
    return typeof value === 'string' ? { ...measurement, value: value.slice(0, MAX_TEXT_CHARS) } : measurement
  } catch (error) {
    const { message, next } = toFailure(error)
    return judged({ missing: `It reported ${String(reading.value).slice(0, 50)} (${source}). ${message} ${next}` })
  }
}

/** A skipped test is only recorded, unless a requirement rests on it. */
export function judgeTest(test: ReportedTest, atMs: number): Measurement {
  const { name, outcome, requirements, source, planned } = test
  const message = test.message.trim().slice(0, MAX_TEXT_CHARS)
  const isIdle = outcome === 'skipped' && requirements.length === 0
  const check = isIdle ? NO_CHECK : { limit: PASSED, warn: null }
  const isOpen = outcome === 'missing' || (outcome === 'skipped' && !isIdle)
  const missing = outcome === 'missing' ? 'It did not run to its end.' : `It was skipped. ${message}`.trim()
  const subject: Subject = { name, unit: '', origin: 'command', check, raw: source }
  const measurement = toMeasurement(subject, isOpen ? { missing } : outcome, atMs)
  return {
    ...measurement,
    reason: isOpen ? missing : message || null,
    reported: 'test',
    ...(planned && { planned }),
    ...naming(requirements),
  }
}

/** Something wrong with the results themselves. It names no requirement, so it is a doubt of them all. */
export function resultsFault(missing: string, atMs: number): Measurement {
  const subject: Subject = { name: 'Results', unit: '', origin: 'command', check: NO_CHECK }
  return { ...toMeasurement(subject, { missing }, atMs), reported: 'reading' }
}
