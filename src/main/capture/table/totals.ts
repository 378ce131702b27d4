import type { Statistics } from '../../../shared/model/capture'
import { isUsable } from '../summary'

/** A spreadsheet rounds the values that it shows, and adds up those that it holds. */
const TOLERANCE = 0.002

export interface LastRow {
  line: number
  values: number[]
}

/** The line of a row, among the last of a table, that has only sums and means of the rows above it, and a sum. */
export function totalsLine(rows: LastRow[], columns: (Statistics | null)[], fewestAbove: number): number | undefined {
  const isNear = (value: number, other: number): boolean => Math.abs(value - other) <= Math.abs(other) * TOLERANCE
  return rows.find(({ values }, row) => {
    const kinds = values.flatMap((value, column) => {
      const all = columns[column]
      if (!all || !isUsable(value)) return []
      const rest = rows
        .slice(row)
        .map((each) => each.values[column] as number)
        .filter(isUsable)
      const count = all.count - rest.length
      const sum = all.mean * all.count - rest.reduce((total, each) => total + each, 0)
      // Among bits, a 1 is often the sum of those before it.
      const standsOut = value === (sum > 0 ? all.max : all.min) && value !== 0 && !(value === 1 && all.min === 0)
      if (count >= fewestAbove && standsOut && isNear(value, sum)) return 'sum'
      return isNear(value, sum / count) ? 'mean' : 'reading'
    })
    return kinds.includes('sum') && !kinds.includes('reading')
  })?.line
}
