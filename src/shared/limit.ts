import Big from 'big.js'
import { BenchError } from './errors'
import {
  convert,
  formatQuantity,
  NUMBER,
  parseQuantity,
  type Quantity,
  readQuantity,
  valueIn,
  withDecimalDots,
} from './quantity'

/** Inclusive bounds, of which null is open. `text` is the limit as it was written. */
export interface Band {
  kind: 'band'
  min: number | null
  max: number | null
  unit: string
  text: string
}

/** A band, or the exact text that a reply must be. */
export type Limit = Band | { kind: 'text'; text: string }

const FORMS = 'Write it like 3.3 V ± 2 %, 3 V to 3.6 V, at most 10 mA or at least 3 V.'
const ONE_SIDED = /^(?:(at most|<=|≤)|at least|>=|≥)\s*(.+)$/i
const TOLERANCE = /^(.+?)\s*(?:±|\+\/-|\+-)\s*(.+)$/
const RANGE = new RegExp(String.raw`^(${NUMBER}.*?)(?:\s+to\s+|\s*–\s*|\s*\.\.\s*)(.+)$`, 'i')

function band(text: string, min: number | null, max: number | null, unit: string): Band {
  if (min !== null && max !== null && min > max) {
    throw new BenchError('input', `The limit "${text}" has its lower bound above its upper one.`, FORMS)
  }
  return { kind: 'band', min, max, unit, text }
}

function around(text: string, centre: Quantity, tolerance: Quantity): Band {
  const relative = tolerance.unit === '%'
  if (relative && centre.unit === '%') {
    const message = `In "${text}" the tolerance could be points or a share of the value.`
    throw new BenchError('input', message, 'Write both bounds, like 88 % to 92 %.')
  }
  const unit = centre.unit || (relative ? '' : tolerance.unit)
  const middle = new Big(centre.value)
  const width = relative ? middle.abs().times(tolerance.value).times('0.01') : new Big(valueIn(tolerance, unit))
  return band(text, middle.minus(width).toNumber(), middle.plus(width).toNumber(), unit)
}

export function parseLimit(written: string): Limit {
  const text = written.trim().replace(/\s+/g, ' ')
  const [, most, bound] = ONE_SIDED.exec(text) ?? []
  if (bound) {
    const { value, unit } = parseQuantity(bound)
    return most ? band(text, null, value, unit) : band(text, value, null, unit)
  }
  const [, centre, tolerance] = TOLERANCE.exec(text) ?? []
  if (centre && tolerance) return around(text, parseQuantity(centre), parseQuantity(tolerance))
  const [, from, to] = RANGE.exec(text) ?? []
  if (from && to) {
    const [low, high] = [parseQuantity(from), parseQuantity(to)]
    const unit = high.unit || low.unit
    return band(text, valueIn(low, unit), high.value, unit)
  }
  const exact = readQuantity(text.replace(/^exactly /i, ''))
  if (exact) return band(text, exact.value, exact.value, exact.unit)
  if (text === '' || /^([<>±]|at (most|least)$)/i.test(text)) {
    throw new BenchError('input', `"${text}" is not a limit.`, FORMS)
  }
  return { kind: 'text', text }
}

/** Reads a limit on a number, with its bounds in the given unit. With no unit given, it keeps its own. */
export function parseBand(text: string, unit = ''): Band {
  const limit = parseLimit(text)
  if (limit.kind === 'text') {
    const next = /\d,\d/.test(text) ? 'Write the decimal mark as a dot.' : FORMS
    throw new BenchError('input', `"${text}" is not a limit on a number.`, next)
  }
  if (!unit) return limit
  const bound = (value: number | null): number | null =>
    value === null ? null : valueIn({ value, unit: limit.unit }, unit)
  return { ...limit, min: bound(limit.min), max: bound(limit.max), unit }
}

/** Whether a limit is one value with no word beside it. In a file, that allows exactly this value. */
export const isBare = (text: string): boolean => readQuantity(text) !== null

/** A limit from a file or a flag, in words that mean the same when they are typed. */
export const spelledOut = (text: string): string => (isBare(text) ? `exactly ${text.trim()}` : text)

/** Reads a limit that an operator typed for `name`. Its text is one that a file can hold. */
export function parseTypedBand(typed: string, unit: string, name: string): Band {
  const text = withDecimalDots(typed.trim())
    .replace(/^(up to|max(imum)?\.?)\s*/i, 'at most ')
    .replace(/^min(imum)?\.?\s*/i, 'at least ')
    .replace(/^([\d.]+ ?[^\d\s.eE+/-]*) ?- ?(?=[\d.])/, '$1 to ')
  const bare = readQuantity(text)
  if (!bare) return parseBand(text, unit)
  const value = formatQuantity({ value: bare.value, unit: bare.unit || unit })
  const message = `"${typed.trim()}" does not say which values of ${name} are allowed.`
  throw new BenchError('input', message, `Write "at most ${value}", "at least ${value}" or "exactly ${value}".`)
}

/** A limit with one bound takes its other from the wider limit that it narrows. */
export function closedBy(wider: Band | undefined, narrower: Band): Band {
  const [min, max] = [narrower.min ?? wider?.min ?? null, narrower.max ?? wider?.max ?? null]
  if (min === null || max === null || min > max || (min === narrower.min && max === narrower.max)) return narrower
  const { unit } = narrower
  const closed = band([min, max].map((value) => formatQuantity({ value, unit })).join(' to '), min, max, unit)
  return wider && contains(wider, closed) ? closed : narrower
}

export function within({ min, max }: Band, value: number): boolean {
  return Number.isFinite(value) && (min === null || value >= min) && (max === null || value <= max)
}

export function contains(outer: Band, inner: Band): boolean {
  return (inner.min ?? -Infinity) >= (outer.min ?? -Infinity) && (inner.max ?? Infinity) <= (outer.max ?? Infinity)
}

export interface Judgement {
  verdict: 'PASS' | 'FAIL' | 'INCONCLUSIVE'
  marginal: boolean
  reason: string | null
}

/** Whether a reading meets a limit; null when the two cannot be compared. */
function meets(limit: Limit, reading: Quantity | string): boolean | null {
  if (limit.kind === 'text') return typeof reading === 'string' ? reading === limit.text : null
  if (typeof reading === 'string' || (limit.unit === '') !== (reading.unit === '')) return null
  const value = convert(reading, limit.unit)
  return value === null ? null : within(limit, value)
}

export function judge(reading: Quantity | string, limit: Limit | null, warn: Limit | null = null): Judgement {
  const unsure = (reason: string): Judgement => ({ verdict: 'INCONCLUSIVE', marginal: false, reason })
  if (typeof reading !== 'string' && !Number.isFinite(reading.value)) return unsure('Not a finite number.')
  if (limit) {
    const met = meets(limit, reading)
    if (met === null) return unsure(`Cannot be compared with ${limit.text}: the units differ.`)
    if (!met) return { verdict: 'FAIL', marginal: false, reason: `Expected ${limit.text}.` }
  }
  const marginal = warn !== null && !meets(warn, reading)
  return { verdict: 'PASS', marginal, reason: marginal ? `Marginal: outside ${warn.text}.` : null }
}

/** The unit to show a reading in beside its limit: the one that the limit was written in, as in "at most 10 mA". */
export function unitBeside(limit: Limit | null, unit: string): string {
  const written = unit && limit?.kind === 'band' ? parseLimit(limit.text) : null
  const wanted = written?.kind === 'band' ? written.unit : ''
  return wanted && convert({ value: 1, unit }, wanted) !== null ? wanted : unit
}

/** A band whose bounds are in `unit`, with them in another that it converts to. */
export function bandIn(limit: Band, unit: string, target: string): Band {
  const bound = (value: number | null): number | null => (value === null ? null : convert({ value, unit }, target))
  return { ...limit, min: bound(limit.min), max: bound(limit.max), unit: target }
}
