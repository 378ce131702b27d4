import { convert } from '../../../shared/quantity'
import { columnsOf, type Layout } from './layout'
import { beginsWithDigit } from './numbers'
import { tidyCell } from './rows'
import { isUnit, meterUnit, unitCell } from './units'

/** Follows the rows that give a table's columns other units part of the way down. */
export class UnitRows {
  /** By column, the units that now differ from the header's. */
  readonly changed = new Map<number, string>()

  constructor(
    private readonly layout: Layout,
    private readonly valued: number[],
  ) {}

  /** By column, the units that a row of units states. Null for any other row. */
  statedBy(cells: string[]): string[] | null {
    if (this.layout.unitsIn) return this.layout.unitsIn(cells)
    if (cells.some((cell) => beginsWithDigit(cell))) return null
    const units = cells.map((cell) => unitCell(cell) ?? meterUnit(cell))
    const fits = (unit: string, index: number): boolean =>
      !unit || isUnit(unit) || (index === 0 && /^(units?|einheit):?$/i.test(unit))
    if (!units.every(fits)) return null
    const isMeasured = (at: number): boolean =>
      this.valued.includes(at) || this.layout.columns.some(({ index, unit }) => index === at && unit)
    const stated = units.map((unit, index) => (isMeasured(index) && isUnit(unit) ? unit : ''))
    return stated.some(Boolean) ? stated : null
  }

  /** False if a column's values cannot be converted from its new unit. */
  adopt(units: string[]): boolean {
    let converts = true
    for (const { index, unit: own } of this.layout.columns) {
      const unit = units[index]
      if (!unit) continue
      this.changed.delete(index)
      if (unit === own) continue
      if (convert({ value: 1, unit }, own) === null) converts = false
      else this.changed.set(index, unit)
    }
    return converts
  }

  /** A repeated header brings back the units that it states. */
  restore(header: string[]): void {
    const isUnitsRow = header === this.layout.headers[1]?.cells
    for (const { index, unit } of columnsOf(header))
      if (unit || (isUnitsRow && header[index])) this.changed.delete(index)
  }

  /** Writes the new units after a row's numbers, which are then converted like any cell that has a unit. */
  mark(cells: string[]): void {
    for (const [index, unit] of this.changed) {
      const cell = tidyCell(cells[index])
      if (/\d[.)-]?$/.test(cell)) cells[index] = cell.replace(/^\((.+)\)$|^(.*\d)-$/, '-$1$2') + ` ${unit}`
    }
  }
}
