// The layout of a file that has no known signature: a header, perhaps a row of units, and the values below them.
import { BenchError } from '../../../shared/errors'
import type { TableOptions } from '../../../shared/model/table'
import { earlierHeader } from './false-header'
import { columnsOf, isComment, isData, isHeader, kindOf, type Layout } from './layout'
import type { Row } from './rows'
import { isSummary } from './summary-rows'
import { unitCell } from './units'

/** Fewer rows of values than this, above a longer stretch, are an instrument's settings. */
const SURE_ROWS = 3

const filled = (row: Row | undefined): number => row?.cells.filter(Boolean).length ?? 0

/** The columns that hold values, going by the last rows that have any. */
export function valuedColumns(rows: Row[]): number[] {
  const kinds = rows.filter(({ cells }) => !isComment(cells)).map(({ cells }) => cells.map(kindOf))
  const valued = kinds.filter((row) => row.some(Boolean))
  const counts: number[] = []
  for (const row of valued.slice(Math.floor(valued.length / 3)))
    row.forEach((kind, index) => (counts[index] = (counts[index] ?? 0) + Number(kind !== null)))
  const most = Math.max(0, ...counts)
  return counts.flatMap((count, index) => (count && count * 2 >= most ? [index] : []))
}

/** Where the values begin: at the first stretch of them that is long enough, or else at the last under a header. */
function startOf(rows: Row[], valued: number[], assumes: boolean): number {
  const stretches: { start: number; length: number; above: string[] }[] = []
  let open = false
  let above: string[] = []
  for (const [index, { cells }] of rows.entries()) {
    if (isComment(cells)) continue
    if (!isData(cells, valued)) {
      // Only another header ends a stretch: a remark among the values does not.
      if (isHeader(cells, valued) && stretches.at(-1)?.above.join() !== cells.join() && !isSummary(cells)) open = false
      if (!open) above = cells
      continue
    }
    if (!open) stretches.push({ start: index, length: 0, above })
    open = true
    const current = stretches.at(-1)
    if (current) current.length++
  }
  const main =
    stretches.find(({ length }) => length >= SURE_ROWS) ??
    stretches.findLast((each) => isHeader(each.above, valued)) ??
    stretches[0]
  // Rows under the same first heading are no settings, but a short table, which must be asked about.
  const twin = assumes || !main?.above[0] ? undefined : stretches.find((each) => each.above[0] === main.above[0])
  return (twin ?? main)?.start ?? -1
}

function isUnitsRow({ cells }: Row): boolean {
  const stated = cells.filter(Boolean)
  const count = stated.filter((cell) => unitCell(cell) !== null).length
  return count > 0 && count * 2 >= stated.length
}

function headerIn(rows: Row[], line: number): Row {
  const header = rows.find((row) => row.line === line)
  if (header) return header
  throw new BenchError('input', `Line ${line} is blank, or not among its first lines.`, 'Give the line of its header.')
}

export function generalLayout(rows: Row[], options: TableOptions, assumes: boolean): Layout {
  const valued = valuedColumns(rows)
  const usual = startOf(rows, valued, assumes)
  const chosen = options.header
    ? headerIn(rows, Number(options.header))
    : earlierHeader(rows, Math.max(0, usual), valued, assumes)
  const under = rows.find(({ line }) => chosen && line > chosen.line)
  const ownsUnits = under && isUnitsRow(under) && !under.cells.some((cell) => /\d/.test(cell))
  const start = chosen ? rows.indexOf(chosen) + (ownsUnits ? 2 : 1) : usual
  const first = rows[start]
  if (!first) {
    const next = 'Give a CSV with a column of numbers, and commas, semicolons or tabs between its cells.'
    throw new BenchError('input', rows.length ? 'It has no rows of numbers.' : 'It is empty.', next)
  }
  const heads = ({ cells }: Row): boolean => isHeader(cells, valued)
  const above = rows.slice(0, start).filter((row) => !isComment(row.cells) || (valued.length > 1 && heads(row)))
  const [last, before] = [above.at(-1), above.at(-2)]
  const hasUnits = chosen
    ? ownsUnits
    : last && isUnitsRow(last) && filled(before) >= Math.max(filled(last), valued.length - 1)
  const units = hasUnits ? last : undefined
  const header = chosen ?? (hasUnits ? before : (above.findLast(heads) ?? (filled(last) > 1 ? last : undefined)))
  const headers = [header ?? [], units ?? []].flat()
  const widthOf = (some: Row[]): number => Math.max(...some.map(({ cells }) => cells.length))
  const widest = widthOf([
    ...headers,
    ...rows.slice(start).filter(({ cells }) => !isComment(cells) && isData(cells, valued)),
  ])
  const columns = columnsOf(header?.cells ?? [], units?.cells, widest)
  // A first row with one bad cell is still a row.
  const below = headers.at(-1)?.line ?? first.line
  const early = above.find(
    ({ line, cells }) => line > below && cells.length === first.cells.length && cells.some(kindOf),
  )
  return { start: (early ?? first).line, headers, columns, width: header ? widthOf(headers) : widest }
}
