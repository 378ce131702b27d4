import { BenchError } from '../../../shared/errors'
import { MAX_ROW_CHARS, type TableOptions } from '../../../shared/model/table'
import { type Bytes, partsOf } from './bytes'
import { question } from './questions'

/** Small enough that a piece's cells die young, which costs the garbage collector least. */
const PIECE_BYTES = 2 ** 15
const ENCODING_WORDS = { 'utf-8': 'UTF-8', 'windows-1252': 'a plain Windows CSV', 'utf-16le': '"Unicode Text"' }

export interface TextOptions extends Pick<TableOptions, 'encoding' | 'lines'> {
  /** Shows what cannot be decoded as �, for a file that is only looked at. */
  lossy?: boolean
}

export function rangeOf({ lines = '1-' }: TextOptions): { first: number; last: number } {
  const [first, last] = lines.split('-')
  return { first: Number(first), last: Number(last || Infinity) }
}

async function* decoded(bytes: Bytes, { encoding = 'utf-8', lossy }: TextOptions): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: !lossy })
  const decode = (piece?: Uint8Array): string => {
    try {
      return decoder.decode(piece, { stream: piece !== undefined })
    } catch {
      const others = Object.fromEntries(Object.entries(ENCODING_WORDS).filter(([name]) => name !== encoding))
      throw question(null, `It is not ${encoding.toUpperCase()} text.`, 'encoding', others)
    }
  }
  for await (const part of partsOf(bytes))
    for (let at = 0; at < part.length; at += PIECE_BYTES) yield decode(part.subarray(at, at + PIECE_BYTES))
  yield decode()
}

/** It scans all of every file, in half the time that a pattern would take. */
function hasLoneCr(text: string): boolean {
  for (let at = text.indexOf('\r'); at >= 0; at = text.indexOf('\r', at + 2)) if (text[at + 1] !== '\n') return true
  return false
}

async function* wholeLines(bytes: Bytes, options: TextOptions): AsyncGenerator<string> {
  // The CR of a CRLF stays, as white space at the end of its line.
  const withLf = (text: string): string => (hasLoneCr(text) ? text.replace(/\r+\n?/g, '\n') : text)
  let held = ''
  for await (const piece of decoded(bytes, options)) {
    if (!options.lossy && piece.includes('\0')) {
      const next = 'Save it as "CSV UTF-8". If it is "Unicode Text", import it with `--encoding utf-16le`.'
      throw new BenchError('input', 'It holds zero bytes, so it is not plain text.', next)
    }
    // An LF may follow in the next piece.
    let end = piece.length
    while (piece[end - 1] === '\r') end--
    const text = end ? withLf(held + piece.slice(0, end)) : held
    const cut = text.lastIndexOf('\n')
    held = text.slice(cut + 1) + piece.slice(end)
    if (cut >= 0) yield text.slice(0, cut)
    if (held.length > MAX_ROW_CHARS)
      throw new BenchError('input', 'It has a line of over 1 MB.', 'Put each sample in a row of its own.')
  }
  if (held) yield held.replace(/\r+$/, '')
}

/** A file's text in pieces of whole lines, each without its last LF. */
export async function* textOf(bytes: Bytes, options: TextOptions): AsyncGenerator<string> {
  if (!options.lines) return yield* wholeLines(bytes, options)
  const { first, last } = rangeOf(options)
  let line = 1
  for await (const text of wholeLines(bytes, options)) {
    const lines = text.split('\n')
    const wanted = lines.slice(Math.max(0, first - line), last - line + 1)
    if (wanted.length) yield wanted.join('\n')
    line += lines.length
    if (line > last) return
  }
}
