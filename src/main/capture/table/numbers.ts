import type { TableOptions } from '../../../shared/model/table'
import { normaliseUnit, tidy } from '../../../shared/quantity'
import { shortDecimal } from './short-decimal'
import { isUnit } from './units'

export type Decimal = NonNullable<TableOptions['decimal']>

/** A cell as it reads with each decimal mark. It is NaN with a mark that it cannot have been written with. */
export type Written = Record<Decimal, number> & { unit: string }

const [COMMA, POINT] = [44, 46]
const CELL = /^([+\-−–]?)\s?([.,]?\d(?:[\d.,]|[\s'’](?=\d{3}))*)([eE][+\-−]?\d+)?\s*(\D{0,12})$/
const FORMS = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?$/,
}

export const isMissing = (text: string): boolean => /^([-–—?]*|nan|#?n\/?a|null|none|#[a-z/0]+[!?]|#{3,})$/i.test(text)
export const isOverload = (text: string): boolean =>
  /^[+-]?(inf(inity)?|∞|[O0]\.?L\.?|ovld|ovl|over ?(load|flow|range)?)(\s\D{1,4})?$/i.test(text)

/** A reading such as >500 or <0.1. */
export const isBounded = (text: string): boolean => /^[<>≤≥]=?\s*[+-]?[.,]?\d/.test(text)

/** Of a cell that gave no usable value: whether it was a reading all the same. A number there is one such as 9.9E37. */
export const isOutOfRange = (text: string): boolean => isBounded(text) || isOverload(text) || readNumber(text) !== null

export function readNumber(text: string): Written | null {
  // Spreadsheets can show a negative number in brackets, or with its sign last.
  const [, sign, digits, exponent = '', unit] = CELL.exec(text.replace(/^\((.+)\)$|^(.*\d)-$/, '-$1$2')) ?? []
  if (!digits || (unit && !isUnit(unit))) return null
  const read = (form: RegExp): number => {
    const [, whole, fraction = ''] = form.exec(digits) ?? []
    const grouped = /\D/.test(whole ?? '')
    if (whole === undefined || (grouped && exponent)) return NaN
    const size = Number(`${grouped ? whole.replace(/\D/g, '') : whole}.${fraction}${exponent.replace('−', '-')}`)
    return sign && sign !== '+' ? 0 - size : size
  }
  const [point, comma] = [read(FORMS.point), read(FORMS.comma)]
  return Number.isNaN(point) && Number.isNaN(comma) ? null : { point, comma, unit: unit ? normaliseUnit(unit) : '' }
}

/** The decimal mark that a cell proves. */
export function markOf({ point, comma }: Written): Decimal | null {
  return Number.isNaN(comma) ? 'point' : Number.isNaN(point) ? 'comma' : null
}

/**
 * A number such as -1.25e-3, times ten to the `power`, or NaN for any other cell. With no `mark`, it must be whole.
 * Nearly every cell of a long file is read here, in a small part of the time that `readNumber` takes.
 */
export function plainNumber(cell: string, mark: Decimal | undefined, power: number = 0): number {
  const short = shortDecimal(cell, mark === 'point' ? POINT : mark === 'comma' ? COMMA : NaN, power)
  if (!Number.isNaN(short)) return short
  if (mark !== 'point' && cell.includes('.')) return NaN
  const text = mark === 'comma' ? cell.replace(',', '.') : cell
  const value = Number(text)
  // `Number` also takes an empty cell, and 0x1F.
  if (Number.isInteger(value) && /^\s*(0[box]|$)/i.test(text)) return NaN
  // Adding 0 turns -0 into 0. Moving the decimal point in the text leaves none of the noise that multiplying does.
  return power === 0 ? value + 0 : Number(`${text.trim()}e${power}`) || tidy(value * 10 ** power) + 0
}

/** Whether a cell has a digit first, after any spaces and a sign. It is asked of every row. */
export function beginsWithDigit(cell: string = ''): boolean {
  for (let at = 0; at < cell.length; at++) {
    const code = cell.charCodeAt(at)
    if (code >= 48 && code <= 57) return true
    if (code !== 32 && code !== 43 && code !== 45) return false
  }
  return false
}
