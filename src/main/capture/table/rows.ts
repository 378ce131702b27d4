import { Readable } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import Papa from 'papaparse'
import { BenchError } from '../../../shared/errors'
import { MAX_TABLE_COLUMNS, type TableOptions } from '../../../shared/model/table'
import { badLine, quote } from './notes'
import { readNumber } from './numbers'
import { readMoment } from './times'

/** A row's cells, trimmed, and without the empty ones at its end. */
export interface Row {
  line: number
  cells: string[]
}

const DELIMITERS = [',', ';', '\t', '|']
/** Digits, signs and brackets as East Asian keyboards type them. A wide comma or quote stays text. */
const FULL_WIDTH = /[％（）＋－-：［］]/g
const SLICE_CHARS = 2 ** 16
const SAMPLE_ROWS = 200

export const kindOf = (cell: string): 'number' | 'time' | null =>
  readNumber(cell) ? 'number' : readMoment(cell) ? 'time' : null

function tidied(written: string[]): string[] {
  // A spreadsheet keeps a cell as text by writing ="1" or '1.
  const cells = written.map((cell) => cell.trim().replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2'))
  while (cells.at(-1) === '') cells.pop()
  return cells
}

function decode(bytes: Uint8Array, { encoding = 'utf-8' }: TableOptions): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes)
  } catch {
    const next =
      'Save it as "CSV UTF-8", or import it with its encoding: `--encoding windows-1252` for a plain Windows CSV, `--encoding utf-16le` for "Unicode Text".'
    throw new BenchError('input', `It is not ${encoding.toUpperCase()} text.`, next)
  }
}

/** The delimiter that leaves the most of the text as values. Papa's guess goes by widths, which decimal commas fool. */
function delimiterOf(text: string, { decimal }: TableOptions): string {
  const sample = text.slice(0, SLICE_CHARS)
  const tried = DELIMITERS.map((delimiter) => {
    const rows = Papa.parse<string[]>(sample, { delimiter, newline: '\n', preview: SAMPLE_ROWS }).data.map(tidied)
    const score = rows.flat().reduce((sum, cell) => sum + (kindOf(cell) ? cell.length + 1 : 0), 0)
    const first = rows.findIndex((cells) => cells.some(kindOf))
    const heading = rows.slice(0, Math.max(first, 0)).findLast((cells) => cells.length)
    return { delimiter, score, fits: heading?.length === rows[first]?.length, headed: heading !== undefined, first }
  })
  const [best, next] = tried.toSorted((a, b) => b.score - a.score || Number(b.fits) - Number(a.fits))
  const line = sample.split('\n')[best?.first ?? 0] ?? ''
  if (best?.delimiter !== ',' || best.headed || best.score !== next?.score || !/^[^,"]*\d,\d[^,"]*$/.test(line))
    return best?.delimiter ?? ','
  if (decimal) return decimal === 'comma' ? ';' : ','
  const fix = 'Add a header row, or import it with `--decimal comma` for one number or `--decimal point` for two.'
  throw badLine(best.first + 1, `${quote(line)} could be one number or two.`, fix)
}

async function* slices(text: string): AsyncGenerator<string> {
  for (let at = 0; at < text.length; at += SLICE_CHARS) yield await setImmediate(text.slice(at, at + SLICE_CHARS))
}

export async function readRows(bytes: Uint8Array, options: TableOptions): Promise<{ rows: Row[]; delimiter: string }> {
  const whole = decode(bytes, options)
    .replace(FULL_WIDTH, (char) => char.normalize('NFKC'))
    .replace(/\r+\n?/g, '\n')
  if (whole.includes('\0'))
    throw new BenchError('input', 'It holds zero bytes, so it is not plain text.', 'Save it as "CSV UTF-8".')
  const [hint = '', stated] = /^"?sep=(.)"?[,;\t]*\n/i.exec(whole) ?? []
  const text = whole.slice(hint.length)
  const delimiter = stated ?? delimiterOf(text, options)
  const rows: Row[] = []
  let line = hint ? 2 : 1
  const input = Readable.from(slices(text))
  await new Promise<unknown>((resolve, reject) =>
    Papa.parse<string[]>(input, {
      delimiter,
      newline: '\n',
      complete: resolve,
      error: reject,
      step: ({ data, errors }) => {
        const cells = tidied(data)
        const breaks = data.reduce((sum, cell) => sum + (cell.includes('\n') ? cell.split('\n').length - 1 : 0), 0)
        if (errors.length && breaks) throw badLine(line, 'a quotation mark is not closed.', 'Close it, or remove it.')
        if (cells.length > MAX_TABLE_COLUMNS)
          throw badLine(line, `it has over ${MAX_TABLE_COLUMNS} columns.`, 'Put each sample in a row of its own.')
        rows.push({ line, cells })
        line += 1 + breaks
      },
    }),
  ).finally(() => input.destroy())
  return { rows, delimiter }
}
