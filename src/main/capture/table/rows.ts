import Papa from 'papaparse'
import { MAX_ROW_CHARS } from '../../../shared/model/table'
import type { Bytes } from './bytes'
import { badLine } from './notes'
import { rangeOf, textOf, type TextOptions } from './text'

/** A row's cells, tidied, and without the empty ones at its end. */
export interface Row {
  line: number
  cells: string[]
}

/** Rows as they are written. */
export interface Batch {
  rows: string[][]
  /** The line on which each row begins, and then the line after them. */
  lines: number[]
}

/** Digits, signs and brackets as East Asian keyboards type them. A wide comma or quote stays text. */
const FULL_WIDTH = /[％（）＋－-：［］]/g

/** A spreadsheet keeps a cell as text by writing ="1" or '1. */
export const tidyCell = (cell: string = ''): string =>
  cell
    .trim()
    .replace(FULL_WIDTH, (char) => char.normalize('NFKC'))
    .replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2')

export function tidyRow(written: string[]): string[] {
  const cells = written.map((cell) => tidyCell(cell))
  while (cells.at(-1) === '') cells.pop()
  return cells
}

export const wordsOf = (cells: string[]): string => tidyRow(cells).join(' ').trim()

/** Equal for rows with equal cells. */
export const keyOf = (cells: string[]): string => cells.join('\0')

type Parsed = Pick<Papa.ParseResult<string[]>, 'data' | 'errors'>

/**
 * Papa's parser, and all that it refers to, lives until a full garbage collection. So the rows are moved out of its
 * result, and out of the callback's reach: that saves a quarter of a long file's time. Its "fast mode" is the
 * slower one in V8.
 */
function parse(text: string, delimiter: string): Parsed {
  const results: Parsed[] = []
  const chunk = ({ data, errors }: Parsed): number => results.push({ data: data.splice(0), errors })
  const config = { delimiter, newline: '\n', fastMode: false, chunk } as const
  Papa.parse<string[]>(text, config)
  return results.pop() ?? { data: [], errors: [] }
}

/** Splits whole lines into cells. `broken` lists the rows whose quotation marks do not pair. */
export function split(text: string, delimiter: string, line: number): Batch & { broken: number[]; open: boolean } {
  const { data, errors } = parse(text, delimiter)
  const rows = data.length ? data : [['']]
  const quoted = text.includes('"')
  const lines = [line]
  for (const cells of rows) {
    if (quoted) for (const cell of cells) if (cell.includes('\n')) line += cell.split('\n').length - 1
    lines.push(++line)
  }
  const open = errors.some(({ code }) => code === 'MissingQuotes')
  return { rows, lines, broken: errors.map(({ row }) => row ?? 0), open }
}

/** All the rows of a file, a batch at a time. */
export async function* batchesOf(bytes: Bytes, delimiter: string, options: TextOptions): AsyncGenerator<Batch> {
  const unclosed = (at: number): Error => badLine(at, 'a quotation mark is not closed.', 'Close it, or remove it.')
  let line = rangeOf(options).first
  /** A row whose quoted cell goes on in the next piece. */
  let held: string | null = null
  for await (const piece of textOf(bytes, options)) {
    const text: string = held === null ? piece : `${held}\n${piece}`
    const { rows, lines, broken, open } = split(text, delimiter, line)
    held = null
    if (open) {
      rows.pop()
      lines.pop()
      held = text
        .split('\n')
        .slice((lines.at(-1) as number) - line)
        .join('\n')
    }
    const swallowing = broken.find((row) => (lines[row + 1] ?? 0) - (lines[row] ?? 0) > 1)
    if (swallowing !== undefined && !options.lossy) throw unclosed(lines[swallowing] as number)
    line = lines.at(-1) as number
    yield { rows, lines }
    if (held && held.length > MAX_ROW_CHARS) throw unclosed(line)
  }
  if (held?.includes('\n') && !options.lossy) throw unclosed(line)
  if (held) yield split(held, delimiter, line)
}
