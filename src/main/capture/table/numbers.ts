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

const POWERS = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))
const [SPACE, PLUS, MINUS, ZERO, LOWER_E] = [32, 43, 45, 48, 101]

/**
 * A number such as -1.25e-3, times ten to the `power`, or NaN for any other cell. `mark` is the code of its decimal mark.
 * Nearly every cell of a long file is read here, at several times the speed of `Number`. The result is the same: digits
 * below 2^53 and powers up to 10^22 are exact, so there is one rounding (Clinger, 1990).
 */
export function plainNumber(cell: string, mark: number, power: number): number {
  let at = 0
  let end = cell.length
  while (end > 0 && cell.charCodeAt(end - 1) <= SPACE) end--
  while (at < end && cell.charCodeAt(at) === SPACE) at++
  if (at === end) return NaN
  const sign = cell.charCodeAt(at)
  if (sign === MINUS || sign === PLUS) at++
  const start = at
  let digits = 0
  let markAt = -1
  for (; at < end; at++) {
    const code = cell.charCodeAt(at)
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO)
    else if (code === mark && markAt < 0) markAt = at
    else break
  }
  const stop = at
  if (stop - start === (markAt < 0 ? 0 : 1)) return NaN
  if (at < end) {
    if ((cell.charCodeAt(at++) | SPACE) !== LOWER_E || at === end) return NaN
    const way = cell.charCodeAt(at)
    if ((way === MINUS || way === PLUS) && ++at === end) return NaN
    let exponent = 0
    for (; at < end; at++) {
      const digit = cell.charCodeAt(at) - ZERO
      if (digit < 0 || digit > 9) return NaN
      exponent = exponent * 10 + digit
    }
    power += way === MINUS ? -exponent : exponent
  }
  const shift = markAt < 0 ? power : power - (stop - markAt - 1)
  let size: number
  if (digits > Number.MAX_SAFE_INTEGER || shift < -22 || shift > 22)
    size = Number(`${cell.slice(start, stop).replace(',', '.')}e${power}`)
  else size = shift < 0 ? digits / (POWERS[-shift] as number) : digits * (POWERS[shift] as number)
  return sign === MINUS ? 0 - size : size
}

export const MARK_CODES = { point: 46, comma: 44, none: -1 }
