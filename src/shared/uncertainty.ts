// How far a reading may lie from the true value, written as a data sheet gives it: "0.05 % + 2 mV".
import Big from 'big.js'
import { BenchError } from './errors'
import type { Limit } from './limit'
import { convert, type Quantity, readQuantity, valueIn } from './quantity'

/** The sum of a share of the reading and of fixed parts. `text` is as it was written, with no ± before it. */
export interface Uncertainty {
  share: number
  fixed: Quantity[]
  text: string
}

const FORMS = 'Write it like 5 mV, 0.05 % + 2 mV, or 0.0035 % of reading + 0.0005 % of 10 V.'
const SHARES: Record<string, string> = { '%': '0.01', ppm: '1e-6' }
const OF_READING = /^(?:the )?(?:reading|rdg|value|setting|output)$/i

function parseTerm(term: string, unit: string): { share: Big } | { fixed: Quantity } {
  const fault = (cause: string, next: string = FORMS): BenchError =>
    new BenchError('input', `In an uncertainty, "${term}" ${cause}.`, next)
  const [amountText = '', of] = term.split(/\s*\b(?:of\s+|(?=reading$|rdg$))/i)
  const amount = readQuantity(amountText)
  if (/\d,\d/.test(term)) throw fault('has a comma', 'Write the decimal mark as a dot.')
  if (!amount || amount.value < 0) throw fault('is not a positive amount')
  if (/^(digits?|dgts?|counts?)$/i.test(amount.unit)) {
    throw fault('depends on the range', 'Write what it comes to on the range that you use, such as 2 mV.')
  }
  const size = SHARES[amount.unit]
  const inUnit = (fixed: Quantity): { fixed: Quantity } => ({
    fixed: unit ? { value: valueIn(fixed, unit), unit } : fixed,
  })
  if (amount.unit === unit && size && of === undefined) {
    throw fault('could be points or a share of the reading', `Write "${amount.value} points" or "${term} of reading".`)
  }
  if (!size && of !== undefined) throw fault('is no share of anything')
  if (!size) return inUnit(/^points?$/.test(amount.unit) && unit in SHARES ? { value: amount.value, unit } : amount)
  const share = new Big(amount.value).times(size)
  if (of === undefined || OF_READING.test(of)) return { share }
  const whole = readQuantity(of.replace(/\s+range$/i, ''))
  if (!whole) throw fault('does not say how large the range is', `Write it like ${amountText} of 10 V.`)
  return inUnit({ value: share.times(whole.value).abs().toNumber(), unit: whole.unit })
}

/** `unit` is that of the readings, where it is known. */
export function parseUncertainty(written: string, unit: string): Uncertainty {
  const text = written
    .replace(/\s+/g, ' ')
    .replace(/^ ?(±|\+\/?-)/, '')
    .trim()
    .replace(/^\((.*)\)$/, '$1')
    .trim()
  const terms = text.split(/(?<!\de)\+/i).map((term) => parseTerm(term.trim(), unit))
  const share = terms.reduce((sum, term) => ('share' in term ? sum.plus(term.share) : sum), new Big(0))
  return { share: share.toNumber(), fixed: terms.flatMap((term) => ('fixed' in term ? term.fixed : [])), text }
}

/** In the reading's unit. Null where a fixed part is in a unit of another kind. */
export function uncertaintyOf({ share, fixed }: Uncertainty, { value, unit }: Quantity): number | null {
  let sum = new Big(value).abs().times(share)
  for (const part of fixed) {
    const amount = convert(part, unit)
    if (amount === null) return null
    sum = sum.plus(amount)
  }
  return sum.toNumber()
}

/** With two digits, and never rounded down (JCGM 100, 7.2.6): "± 0.0037 V". */
export function formatUncertainty(uncertainty: number, unit: string): string {
  return `± ${new Big(uncertainty).prec(2, Big.roundUp).toNumber()} ${unit}`.trim()
}

/** The distance to the nearer bound, in the reading's unit. It is negative outside. */
export function distanceOf({ value, unit, limit }: { value: unknown; unit: string; limit: Limit | null }): Big | null {
  if (typeof value !== 'number' || limit?.kind !== 'band') return null
  const inUnit = (bound: number | null): number | null =>
    bound === null ? null : convert({ value: bound, unit: limit.unit }, unit)
  const [min, max] = [inUnit(limit.min), inUnit(limit.max)]
  const [low, high] = [min === null ? null : new Big(value).minus(min), max === null ? null : new Big(max).minus(value)]
  return low && high ? (low.lt(high) ? low : high) : (low ?? high)
}
