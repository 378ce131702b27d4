import { stripVTControlCharacters } from 'node:util'
import { BenchError } from '../../shared/errors'
import { type Block, type Doc, flatten, parseDoc, textOf } from '../workspace/markdown/document'
import { oneLine } from '../workspace/markdown/inline'
import { cellsOf } from '../workspace/markdown/tables'

/** A table's row, a list's item, or a paragraph in a part that has neither. */
export interface Row {
  /** Counted from 1. */
  line: number
  text: string
  /** Null unless it is a table's. */
  cells: string[] | null
}

export interface Part {
  marker: string
  /** The lines that it spans, from its heading, counted from 0, without `end`. */
  start: number
  end: number
  text: string
  rows: Row[]
}

export interface Field {
  value: string
  line: number
}

/** The titles that stand for each marker where a heading has none. */
export type Titles = Record<string, string[]>

/** These bound the time that a hostile text can cost the process that also serves Stop. */
const MAX_LINES = 5000
const MAX_LINE_CHARS = 5000
const MAX_TITLE_CHARS = 200

const FENCE = /^\s*(`{3,}|~{3,})/
const ITEM = /^\s*([-*+] +|\d+[.)] +|[•·]\s*|\d+[、）．]\s*)(\[[ xX]\] +)?/
const RULER = /^[\s|｜:-]+$/

/** Converts full-width letters and punctuation to ASCII, and keeps each character's position. */
export const narrow = (text: string): string =>
  text
    .replace(/[！-～\u3000]/g, (char) => char.normalize('NFKC'))
    .replaceAll('【', '[')
    .replaceAll('】', ']')

/** A label or a value without its emphasis and escapes. */
export const bare = (text: string): string => oneLine(narrow(text).replace(/[*`\\]|^\s*_{1,3}|_{1,3}\s*$/g, ''))

/** A name, however its words are joined and cased. */
export const keyOf = (text: string): string =>
  bare(text)
    .toLowerCase()
    .replace(/[\s_-]+/g, '_')

const isHeading = (line: string): boolean => /^\s*#/.test(line)

interface Opening {
  /** Null for a heading that is not one of ours. */
  marker: string | null
  level: number
  /** What follows a label on its line. */
  rest: string
}

function markerIn(title: string, titles: Titles): string | null {
  if (title.length > MAX_TITLE_CHARS) return null
  const marked = [...bare(title).matchAll(/[[(]([^[\]()]+)[\])]/g)].map((match) => keyOf(match[1] ?? ''))
  const key = keyOf(bare(title).replace(/^[\d一二三四五六七八九十]+[.、)]\s*|\(.*\)|[:#\s]+$/g, ''))
  const markers = Object.keys(titles)
  return (
    markers.find((marker) => marked.includes(marker)) ??
    markers.find((marker) => marker === key || titles[marker]?.some((each) => keyOf(each) === key)) ??
    null
  )
}

/** A part opens with a heading, with a bold label, or with a line that is only its title and marker. */
function openingOf(line: string, titles: Titles): Opening | null {
  const text = narrow(line)
  const heading = /^ {0,3}(#{1,6})(.*)/.exec(text)
  if (heading) return { marker: markerIn(heading[2] ?? '', titles), level: heading[1]?.length ?? 1, rest: '' }
  const label =
    /^(?:\d+\. )?\*\*([^*]+)\*\*( *\[[\w -]+\])? *:?/.exec(text) ??
    /^([^-*|>\s][^|:]{0,60})(?::\s*$|(?<=\]):|$)/.exec(text)
  const marker = label && markerIn((label[1] ?? '') + (label[2] ?? ''), titles)
  return marker ? { marker, level: 7, rest: line.slice(label[0].length).trim() } : null
}

/** Blanks a fence that holds the whole document, and gives the line where the document ends. Lines keep their numbers. */
function unwrap(lines: string[], titles: Titles): number {
  const opens = (line: string): boolean => Boolean(openingOf(line, titles)?.marker)
  const first = lines.findIndex(opens)
  const fences = lines.slice(0, Math.max(first, 0)).flatMap((line, at) => (FENCE.test(line) ? [at] : []))
  const [opener] = fences
  if (opener === undefined || fences.length % 2 === 0) return lines.length
  lines[opener] = ''
  const later = lines.flatMap((line, at) => (at > first && FENCE.test(line) ? [at] : []))
  const closer = later.length % 2 ? later.at(-1) : undefined
  if (closer !== undefined) lines[closer] = ''
  return closer ?? lines.length
}

/** A contract or a report: a few `name: value` fields, and parts that are known by their markers in any language. */
export class Sheet {
  /** Its lines, without comments. */
  readonly lines: string[]
  readonly parts: Part[] = []
  /** The lines that are code, or a program's output. */
  readonly fenced = new Set<number>()

  constructor(
    readonly file: string,
    text: string,
    titles: Titles,
  ) {
    const lines = stripVTControlCharacters(text)
      .replace(/[\uFEFF\u200B]/g, '')
      .split(/\r\n?|\n/)
    const garbled = lines.findIndex((line) => line.includes('\0') || line.includes('\uFFFD'))
    if (garbled >= 0) throw this.error(garbled + 1, 'A character here is not UTF-8.', 'Save the file as UTF-8.')
    if (lines.length > MAX_LINES)
      throw this.error(MAX_LINES, `It has more than ${MAX_LINES} lines.`, 'Move logs to files of their own.')
    this.requireShort(lines.map((text, at) => ({ text, line: at + 1 })))
    const end = unwrap(lines, titles)
    const doc = parseDoc(file, `${lines.join('\n')}\n`)
    this.lines = doc.visible
    const last = doc.blocks.at(-1)
    if (last?.closer)
      throw this.error(last.start + 1, `This ${last.type} is never closed.`, `Close it with ${last.closer}.`)
    for (const { type, start, end } of flatten(doc.blocks))
      for (let at = start; type === 'fence' && at < end; at++) this.fenced.add(at)
    this.split(doc, titles, end)
    this.requireShort(this.parts.flatMap(({ rows }) => rows))
  }

  private requireShort(rows: Pick<Row, 'line' | 'text'>[]): void {
    const long = rows.find(({ text }) => text.length > MAX_LINE_CHARS)
    if (long) throw this.error(long.line, `This line or item has more than ${MAX_LINE_CHARS} characters.`, 'Split it.')
  }

  error(line: number, message: string, next: string): BenchError {
    return new BenchError('input', message, next, { file: this.file, line })
  }

  /** Each value that is given for a field. Code fences are searched only if it is found nowhere else. */
  values(...names: string[]): Field[] {
    const found = this.lines.flatMap((text, at) => {
      const [, name = '', value = ''] = /^[-+•|#\s]*([^:=|]+)(?:[:=|]([^|]*))?/.exec(bare(text)) ?? []
      if (!names.includes(keyOf(name))) return []
      const below = (): string => this.lines.slice(at + 1, at + 3).find((each) => each.trim()) ?? ''
      const said = bare(value || (isHeading(text) ? below() : ''))
      return [{ value: said.replace(/^["'“]|["'”]?[.。]?$/g, ''), line: at + 1 }]
    })
    const open = found.filter(({ line }) => !this.fenced.has(line - 1))
    return open.length ? open : found
  }

  /** A field above the first part. Further down, or in a title, the same word is prose. */
  field(...names: string[]): Field | undefined {
    const end = this.parts[0]?.start ?? Infinity
    return this.values(...names).find(
      ({ line, value }) => value && line <= end && !isHeading(this.lines[line - 1] ?? ''),
    )
  }

  requireVersion(name: string): void {
    const version = this.field(name)
    if (version && version.value !== '1')
      throw this.error(
        version.line,
        `${name} is "${version.value}", and this Benchgate reads version 1.`,
        'Correct it, or update Benchgate.',
      )
  }

  /** All the text under a marker, which may have been used more than once. */
  part(marker: string): { line: number; text: string; rows: Row[] } | null {
    const parts = this.parts.filter((part) => part.marker === marker)
    const text = parts.map((part) => part.text).join('\n\n')
    return parts[0] ? { line: parts[0].start + 1, text: text.trim(), rows: parts.flatMap(({ rows }) => rows) } : null
  }

  private split({ visible }: Doc, titles: Titles, end: number): void {
    const openings = visible.slice(0, end).flatMap((line, start) => {
      const opening = this.fenced.has(start) ? null : openingOf(line, titles)
      return opening ? [{ ...opening, start }] : []
    })
    let reached = 0
    openings.forEach(({ marker, level, rest, start }, index) => {
      if (!marker || start < reached) return
      // Within a part, a lesser label such as "**Evidence:**" is its own text, unless it carries a marker.
      const closes = (other: (typeof openings)[number]): boolean =>
        other.level <= level ||
        (other.marker !== null && (other.level < 7 || bare(visible[other.start] ?? '').includes(`[${other.marker}]`)))
      reached = openings.slice(index + 1).find(closes)?.start ?? end
      const body = [rest, ...visible.slice(start + 1, reached)].map((line) =>
        /^[-*\s]*role\W?_completion|^\s*([-=*_])\1{2,}\s*$/i.test(line) ? '' : line,
      )
      const said = body.filter((line) => !RULER.test(line))
      this.parts.push({ marker, start, end: reached, text: said.join('\n').trim(), rows: rowsOf(body, start) })
    })
  }
}

/** Bullets and tables as a Chinese keyboard types them, or as they come when copied from a rendered page. */
function asMarkdown(line: string, at: number, lines: string[]): string {
  const tabbed = (text: string = ''): boolean => /^\S.*\t/.test(text) && !ITEM.test(text)
  if (/^\s*｜/.test(line)) return line.replaceAll('｜', '|')
  if (!tabbed(line)) return line.replace(/^(\s*)([•·]|\d+[、）．])\s*/, '$1- ')
  const isHead = !tabbed(lines[at - 1]) && tabbed(lines[at + 1]) && !/\d/.test(line)
  return isHead ? '' : `| ${line.replaceAll('\t', ' | ')} |`
}

function rowsOf(body: string[], offset: number): Row[] {
  const doc = parseDoc('', body.map(asMarkdown).join('\n'))
  const whole = (block: Block): Row => ({
    line: offset + block.start + 1,
    text: oneLine(textOf(doc, block).replace(ITEM, '')),
    cells: null,
  })
  const textsAt = (at: number): string[] => cellsOf(doc.visible[at] ?? '', 0).map(({ text }) => text)
  // Skip the columns that hold a row's number or the expected value.
  const cellsAt = (at: number, titles: string[]): Row => {
    const isAside = (text: string, column: number): boolean =>
      (column === 0 && /^\d+\.?$/.test(text)) || (column > 0 && /^(expect|预期|期望)/i.test(bare(titles[column] ?? '')))
    const cells = textsAt(at).filter((text, column) => !isAside(text, column))
    return { line: offset + at + 1, text: cells.join(' ').trim(), cells }
  }
  const rows = doc.blocks.flatMap((block) => {
    if (block.type === 'list') return block.children.map(whole)
    const piped = block.type === 'paragraph' && /^\s*\|/.test(doc.visible[block.start] ?? '')
    if (block.type !== 'table' && !piped) return []
    const lines = Array.from({ length: block.end - block.start }, (_, at) => block.start + at)
    const head = RULER.test(doc.visible[block.start + 1] ?? '') && lines.length > 1 ? 2 : 0
    return lines.slice(head).map((at) => cellsAt(at, head ? textsAt(block.start) : []))
  })
  const loose = doc.blocks.some(({ type }) => type === 'table' || type === 'list') || rows.length ? [] : doc.blocks
  const lines = loose
    .filter(({ type }) => type === 'paragraph' || type === 'fence')
    .flatMap(({ start, end }) =>
      doc.visible
        .slice(start, end)
        .map((text, at) => ({ line: offset + start + at + 1, text: oneLine(text), cells: null })),
    )
  return [...rows, ...lines].filter(({ text }) => text !== '' && !FENCE.test(text))
}
