import type { TableOptions } from '../../../shared/model/table'
import { normaliseUnit } from '../../../shared/quantity'
import { isUnit } from './units'

export type Decimal = NonNullable<TableOptions['decimal']>

/** A cell as it reads with each decimal mark. It is NaN with a mark that it cannot have been written with. */
export type Written = Record<Decimal, number> & { unit: string }

const CELL = /^([+\-−–]?)\s?([.,]?\d(?:[\d.,]|[\s'’](?=\d{3}))*)([eE][+\-−]?\d+)?\s*(\D{0,12})$/
const FORMS = {
  point: /^(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?$/,
  comma: /^(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?$/,
}

export const isMissing = (text: string): boolean => /^([-–—?]*|nan|#?n\/?a|null|none)$/i.test(text)
export const isOverload = (text: string): boolean =>
  /^[+-]?(inf(inity)?|∞|[O0]\.?L\.?|ovld|ovl|over ?(load|flow|range)?)(\s\D{1,4})?$/i.test(text)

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

const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))
const SPACE = 32
const PLUS = 43
const MINUS = 45
const ZERO = 48
const LOWER_E = 101

/**
 * A number such as -1.25e-3, times ten to the `power`, or NaN for any other cell. `mark` is the code of its decimal mark.
 * Nearly every cell of a long file is read here, in under half the time of `Number`. The result is the same: digits
 * below 2^53 and powers up to 10^22 are exact, so there is one rounding (Clinger, 1990).
 */
export function plainNumber(cell: string, mark: number, power: number): number {
  const { length } = cell
  let at = 0
  // `code` is the character before `at`, or -1 past the end. Each is fetched once, since that is most of the cost.
  let code = SPACE
  while (code === SPACE) code = at < length ? cell.charCodeAt(at++) : -1
  const sign = code
  if (sign === MINUS || sign === PLUS) code = at < length ? cell.charCodeAt(at++) : -1
  let digits = 0
  let count = 0
  let whole = -1
  for (; ; code = at < length ? cell.charCodeAt(at++) : -1) {
    if (code >= ZERO && code <= ZERO + 9) {
      digits = digits * 10 + (code - ZERO)
      count++
    } else if (code === mark && whole < 0) whole = count
    else break
  }
  if (count === 0) return NaN
  if ((code | SPACE) === LOWER_E) {
    code = at < length ? cell.charCodeAt(at++) : -1
    const way = code
    if (way === MINUS || way === PLUS) code = at < length ? cell.charCodeAt(at++) : -1
    if (code < ZERO || code > ZERO + 9) return NaN
    let exponent = 0
    for (; code >= ZERO && code <= ZERO + 9; code = at < length ? cell.charCodeAt(at++) : -1)
      exponent = exponent * 10 + (code - ZERO)
    power += way === MINUS ? 0 - exponent : exponent
  }
  while (code >= 0 && code <= SPACE) code = at < length ? cell.charCodeAt(at++) : -1
  if (code >= 0) return NaN
  const shift = whole < 0 ? power : power - (count - whole)
  let size: number
  if (digits > Number.MAX_SAFE_INTEGER || shift < -22 || shift > 22)
    size = Number(`${cell.replace(/[eE].*|\D/g, '')}e${shift}`)
  else size = shift < 0 ? digits / (POWERS[-shift] as number) : digits * (POWERS[shift] as number)
  return sign === MINUS ? 0 - size : size
}

/** No character has the code of `none`. */
export const MARK_CODES = { point: 46, comma: 44, none: -2 }
