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
