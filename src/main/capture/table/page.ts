import { BenchError } from '../../../shared/errors'
import type { PageQuery, TableOptions, TablePage } from '../../../shared/model/table'
import type { Bytes } from './bytes'
import { type Head, layoutOf, readHead } from './head'
import { type Batch, batchesOf } from './rows'
import { partStamps } from './stamps'
import { rangeOf, textOf, type TextOptions } from './text'

const PAGE_CHARS = 100_000
const CELL_CHARS = 2000

/** A file that cannot be read as a table can still be looked at. */
async function unlessRefused<T>(read: () => T | Promise<T>): Promise<T | null> {
  try {
    return await read()
  } catch (error) {
    if (error instanceof BenchError) return null
    throw error
  }
}

/** Each line as a row of one cell. */
async function* linesOf(bytes: Bytes, options: TextOptions): AsyncGenerator<Batch> {
  let line = rangeOf(options).first
  for await (const text of textOf(bytes, options)) {
    const rows = text.split('\n').map((each) => [each])
    yield { rows, lines: rows.map(() => line++) }
  }
}

/** Some rows of a file, decoded and split as its reader does. With no `line`, they begin at the table's header. */
export async function readPage(
  bytes: Bytes,
  given: TableOptions,
  { line, count, whole }: PageQuery,
): Promise<TablePage> {
  const options = { ...given, lossy: true }
  const head: Head | null = await unlessRefused(() => readHead(bytes, options))
  const layout = head && (await unlessRefused(() => layoutOf(head, given)))
  const first = line ?? layout?.headers[0]?.line ?? layout?.start ?? rangeOf(options).first
  const headers = layout?.headers.map((row) => row.line) ?? []
  const page: TablePage = { rows: [], headers, next: null }
  let chars = 0
  const rest = { ...options, lines: `${first}-` }
  for await (const { rows, lines } of whole || !head ? linesOf(bytes, rest) : batchesOf(bytes, head.delimiter, rest)) {
    if (head?.stamps && !whole) partStamps({ rows, lines }, head.stamps)
    for (const [at, written] of rows.entries()) {
      if (page.rows.length === count || chars > PAGE_CHARS) return { ...page, next: lines[at] as number }
      const cells = written.map((cell) => (cell.length > CELL_CHARS ? `${cell.slice(0, CELL_CHARS)}…` : cell.trimEnd()))
      chars += cells.join().length
      page.rows.push({ line: lines[at] as number, cells })
    }
  }
  return page
}
