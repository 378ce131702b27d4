// The first rows of a file say how its cells are parted, and which reader it is for.
import { MAX_TABLE_COLUMNS, type TableOptions } from '../../../shared/model/table'
import type { Bytes } from './bytes'
import { FORMATS } from './formats'
import { generalLayout } from './general'
import { isBlank, kindOf, type Layout, namedApart } from './layout'
import { badLine, quote } from './notes'
import { question } from './questions'
import { type Row, split, tidyRow } from './rows'
import { isStamped, partStamps, type Stamps, stampsOf, unreadStamps } from './stamps'
import { rangeOf, textOf, type TextOptions } from './text'

const DELIMITERS = [',', ';', '\t', '|']
const HEAD_LINES = 1200
const HEAD_CHARS = 2 ** 19
const SCORED_ROWS = 200

export interface Head {
  delimiter: string
  /** With the blank ones. */
  rows: Row[]
  /** Where a terminal program has put the time before each line. */
  stamps?: Stamps
  /** The name of the file's format, and what its reader found. */
  known?: { format: string; layout: Layout }
}

const notBlank = (rows: Row[]): Row[] => rows.filter(({ cells }) => !isBlank(cells))

/** The delimiter that leaves the most of the text as values. Papa's guess goes by widths, which decimal commas fool. */
function likeliest(heads: Head[], { decimal }: TableOptions): Head {
  const tried = heads.map((head) => {
    const rows = notBlank(head.rows).slice(0, SCORED_ROWS)
    const score = rows
      .flatMap(({ cells }) => cells)
      .reduce((sum, cell) => sum + (kindOf(cell) ? cell.length + 1 : 0), 0)
    const at = rows.findIndex(({ cells }) => cells.some(kindOf))
    return { head, score, fits: rows[at - 1]?.cells.length === rows[at]?.cells.length, headed: at > 0, first: rows[at] }
  })
  const [best, next] = tried.toSorted((a, b) => b.score - a.score || Number(b.fits) - Number(a.fits))
  const { head, headed, score, first } = best as (typeof tried)[number]
  const text = first?.cells.join() ?? ''
  if (head.delimiter !== ',' || headed || score !== next?.score || !/^[^,]*\d,\d[^,]*$/.test(text)) return head
  if (decimal) return decimal === 'comma' ? next.head : head
  const answers = { comma: 'one number', point: 'two numbers' }
  throw question(first?.line ?? 1, `${quote(text)} could be one number or two.`, 'decimal', answers)
}

export async function readHead(
  bytes: Bytes,
  options: TableOptions & TextOptions,
  assumes: boolean = false,
): Promise<Head> {
  const lines: string[] = []
  let chars = 0
  for await (const text of textOf(bytes, options)) {
    lines.push(...text.split('\n', HEAD_LINES - lines.length))
    chars += text.length
    if (lines.length >= HEAD_LINES || chars >= HEAD_CHARS) break
  }
  const stated = /^"?sep=(.)"?[,;\t]*\r?$/i.exec(lines[0] ?? '')?.[1]
  const text = lines.slice(stated ? 1 : 0).join('\n')
  const heads: Head[] = []
  const stamped = isStamped(lines)
  for (const delimiter of stated ? [stated] : DELIMITERS) {
    const batch = split(text, delimiter, rangeOf(options).first + (stated ? 1 : 0))
    const stamps = stamped ? stampsOf(batch) : undefined
    if (stamps) partStamps(batch, stamps)
    else if (stamped && !assumes) continue
    const rows = batch.rows.map((cells, at) => ({ line: batch.lines[at] as number, cells: tidyRow(cells) }))
    const filled = notBlank(rows)
    for (const { name, read } of FORMATS) {
      const layout = read(filled)
      if (layout) return { delimiter, rows, stamps, known: { format: name, layout } }
    }
    heads.push({ delimiter, rows, stamps })
  }
  if (heads.length === 0) throw unreadStamps(lines, rangeOf(options).first)
  return likeliest(heads, options)
}

export function layoutOf({ rows, known }: Head, options: TableOptions, assumes: boolean = false): Layout {
  const wide = rows.find(({ cells }) => cells.length > MAX_TABLE_COLUMNS)
  if (wide)
    throw badLine(wide.line, `it has over ${MAX_TABLE_COLUMNS} columns.`, 'Put each sample in a row of its own.')
  const layout = known?.layout ?? generalLayout(notBlank(rows), options, assumes)
  return { ...layout, columns: namedApart(layout.columns) }
}
