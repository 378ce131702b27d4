import { BenchError } from '../../../shared/errors'
import { badLine, type Notes } from './notes'
import { isMissing, isOverload } from './numbers'
import { paced } from './pace'
import { kindOf, type Row } from './rows'
import { splitHeading, unitCell } from './units'

export interface Column {
  index: number
  name: string
  unit: string
}

/** The table within a file: its columns, and its rows without what stands above, between and below them. */
export interface Layout {
  columns: Column[]
  body: Row[]
}

/** The header is looked for in this many rows. */
const HEAD_ROWS = 1000
/** Fewer rows of values than this, above a longer stretch, are an instrument's settings. */
const SURE_ROWS = 3
const COMMENT = /^(#(?!N\/A)|\/\/|%|!)\s*/
const SUMMARY = /^((grand |sub)?totals?|sum|average|avg|mean|median|min(imum)?|max(imum)?|std ?dev):?$/i

const isBlank = ({ cells }: Row): boolean => cells.every((cell) => /^([-=_]{3,})?$/.test(cell))
const isComment = ({ cells: [first = ''] }: Row): boolean => COMMENT.test(first) && !/^#\d*$/.test(first)
const filled = (row: Row | undefined): number => row?.cells.filter(Boolean).length ?? 0
const textOf = ({ cells }: Row): string => cells.join(' ').trim()

/** The columns that hold values, going by the last rows that have any. */
function valuedColumns(rows: Row[]): number[] {
  const kinds = rows.filter((row) => !isComment(row)).map(({ cells }) => cells.map(kindOf))
  const valued = kinds.filter((row) => row.some(Boolean))
  const late = valued.slice(Math.floor(valued.length / 3))
  const counts: number[] = []
  for (const row of late) row.forEach((kind, index) => (counts[index] = (counts[index] ?? 0) + Number(kind !== null)))
  const most = Math.max(0, ...counts)
  return counts.flatMap((count, index) => (count && count * 2 >= most ? [index] : []))
}

/** Where the values begin: at the first stretch of them that is long enough, or else at the last under a header. */
function startOf(rows: Row[], valued: number[], isHeader: (row: Row | undefined) => boolean): number {
  const isData = ({ cells }: Row): boolean => {
    const lead = valued.map((index) => cells[index] ?? '').find((cell) => !isMissing(cell))
    return lead !== undefined && (isOverload(lead) || kindOf(lead) !== null)
  }
  const stretches: { start: number; length: number; above: Row | undefined }[] = []
  let [open, above]: [boolean, Row | undefined] = [false, undefined]
  for (const [index, row] of rows.entries()) {
    if (isComment(row)) continue
    if (!isData(row)) {
      // Only another header ends a stretch: a remark among the values does not.
      const last = stretches.at(-1)?.above
      if (isHeader(row) && !(last && textOf(last) === textOf(row)) && !SUMMARY.test(row.cells[0] ?? '')) open = false
      if (!open) above = row
      continue
    }
    if (!open) stretches.push({ start: index, length: 0, above })
    open = true
    const current = stretches.at(-1)
    if (current) current.length++
  }
  const sure = stretches.find(({ length }) => length >= SURE_ROWS)
  return (sure ?? stretches.findLast((each) => isHeader(each.above)) ?? stretches[0])?.start ?? -1
}

function columnsOf(width: number, header: Row | undefined, units: Row | undefined): Column[] {
  const taken = new Set<string>()
  return Array.from({ length: width }, (_, index) => {
    const cell = (header?.cells[index] ?? '').replace(/\s+/g, ' ')
    const { name, unit } = splitHeading(index === 0 && cell.length > 1 ? cell.replace(/^(#|\/\/)\s*/, '') : cell)
    const given = units?.cells[index] ?? ''
    const base = name || `column ${index + 1}`
    const column = { index, name: base, unit: (unitCell(given) ?? given) || unit }
    for (let count = 2; taken.has(column.name); count++) column.name = `${base} ${count}`
    taken.add(column.name)
    return column
  })
}

export async function layOut(all: Row[], notes: Notes): Promise<Layout> {
  const rows: Row[] = []
  await paced(all, (row, index) => {
    if (!isBlank(row)) rows.push(row)
    else if (index < all.length - 1) notes.line('Blank rows skipped', row.line)
  })
  const head = rows.slice(0, HEAD_ROWS)
  const valued = valuedColumns(head)
  const isHeader = (row: Row | undefined): boolean => {
    const named = valued.filter((index) => row?.cells[index] && !kindOf(row.cells[index]))
    return named.length * 2 > valued.length || (named.length > 0 && row?.cells[0] === '')
  }
  const start = startOf(head, valued, isHeader)
  if (start < 0) {
    const next = 'Give a CSV with a column of numbers, and commas, semicolons or tabs between its cells.'
    throw new BenchError('input', rows.length ? 'It has no rows of numbers.' : 'It is empty.', next)
  }

  const above = head.slice(0, start)
  const plain = above.filter((row) => !isComment(row) || (valued.length > 1 && isHeader(row)))
  const [last, before] = [plain.at(-1), plain.at(-2)]
  const stated = last?.cells.filter(Boolean) ?? []
  const unitCount = stated.filter((cell) => unitCell(cell) !== null).length
  const hasUnits =
    unitCount > 0 && unitCount * 2 >= stated.length && filled(before) >= Math.max(stated.length, valued.length - 1)
  const units = hasUnits ? last : undefined
  const header = hasUnits ? before : (plain.findLast(isHeader) ?? (filled(last) > 1 ? last : undefined))
  for (const row of above)
    if (row !== header && row !== units) notes.line('Rows above the table skipped', row.line, textOf(row))

  const body: Row[] = []
  const repeats = [header, units].map((row) => row?.cells.join('\0'))
  const widths = head.slice(start).flatMap((row) => (isComment(row) ? [] : row.cells.length))
  const width = header ? Math.max(header.cells.length, units?.cells.length ?? 0) : Math.max(...widths)
  let widest = width
  await paced(rows.slice(start), (row) => {
    const { cells, line } = row
    if (isComment(row)) return notes.line('Comment rows skipped', line, textOf(row))
    if (SUMMARY.test(cells[0] ?? '')) return notes.line('Summary rows skipped', line, textOf(row))
    if (repeats.includes(cells.join('\0'))) return notes.line('Repeated headers skipped', line)
    // A remark beside a row is harmless. A number there means that the cells have slipped.
    if (cells.length > width && cells.slice(width).some(kindOf)) {
      const next = 'Name every column. Where numbers have commas in them, put semicolons between the cells.'
      throw badLine(line, `it has ${cells.length} cells, but the table has ${width} columns.`, next)
    }
    widest = Math.max(widest, cells.length)
    body.push(row)
  })
  return { columns: columnsOf(widest, header, units), body }
}
