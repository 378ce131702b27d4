import path from 'node:path'
import { KNOWN_LABELS } from '../markdown/fields'

/** Plain text, a link to a path from the root (which may have an `#anchor`), or code. */
export type Inline = string | { link: string; label: string } | { code: string }
export type Rich = Inline | Inline[]

export interface RichTable {
  head: string[]
  rows: Rich[][]
}

const MARKUP = new RegExp(
  [
    String.raw`\\(?=[!-/:-@[-\x60{-~]|\s*$)`,
    String.raw`[\x60[]|\](?=[([])`,
    String.raw`(?<! )\*|\*(?! )`,
    String.raw`(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])`,
    String.raw`<(?=[a-z/!?]|[^\s<>]*@)`,
    String.raw`&(?=#?\w+;)`,
    String.raw`(?<=https?|ftp):(?=//)|(?<=\bwww)\.`,
    String.raw`(?<=[.;|·]\*{0,2} +[*_]{0,2}(?:${KNOWN_LABELS})[*_]{0,2}):`,
  ].join('|'),
  'giu',
)

/** Text on one line, with control characters shown as their pictures (␛). */
function flat(text: string): string {
  return text
    .replace(/[\t\n\r\u0085\u2028\u2029]+/g, ' ')
    .replace(/\p{Cc}/gu, (control) => (control < ' ' ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : '␡'))
    .replace(/[\p{Cs}\uFFFD\u202A-\u202E\u2066-\u2069]/gu, '␦')
}

function escape(text: string): string {
  // The piece before may have ended a sentence, after which a label would start a field.
  const escaped = `. ${flat(text).replace(/^ +/, '')}`.replace(MARKUP, '\\$&').slice(2)
  return (/^\s/.test(text) ? ' ' : '') + escaped.replace(/^\*/, '\\*').replace(/~(?=.*~)|(?<=~.*)~/g, '\\~')
}

function code(text: string): string {
  const inside = flat(text)
  if (!inside.trim()) return inside
  const ticks = '`'.repeat((inside.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1)
  return /^[` ]|[` ]$/.test(inside) ? `${ticks} ${inside} ${ticks}` : ticks + inside + ticks
}

function link(file: string, target: string, label: string): string {
  const [, to = '', anchor = ''] = /^(.*?)(#[\p{L}\p{N}_-]*)?$/su.exec(target.replaceAll('\\', '/')) ?? []
  const relative = to && path.posix.relative(path.posix.join('/', path.posix.dirname(file)), path.posix.join('/', to))
  const href = flat(relative).replace(/[^\p{L}\p{N}/._~-]/gu, (mark) =>
    Buffer.from(mark).toString('hex').toUpperCase().replace(/../g, '%$&'),
  )
  return `[${escape(label).replace(/\](?![([])/g, '\\]')}](${href}${anchor})`
}

/** Markdown for the middle of a line in `file`, which reads as the given text and nothing more. */
export function inline(file: string, rich: Rich): string {
  const parts: Inline[] = []
  for (const part of [rich].flat()) {
    const last = parts.at(-1)
    if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part
    else parts.push(part)
  }
  return parts
    .reduce<string>((text, part) => {
      if (typeof part === 'string') return text + escape(part)
      if ('code' in part) return text + (/[`\\]$/.test(text) ? ' ' : '') + code(part.code)
      return text.replace(/!$/, '\\!') + link(file, part.link, part.label)
    }, '')
    .trim()
}

export function cell(file: string, rich: Rich): string {
  return inline(file, rich).replaceAll('|', '\\|')
}

/** Markdown for the start of a line. */
export function paragraph(file: string, rich: Rich): string {
  return inline(file, rich)
    .replace(/^[#>+=|~-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2')
}

export function tableRow(cells: string[]): string {
  return `| ${cells.join(' | ')} |`
}

export function tableLines(file: string, { head, rows }: RichTable): string[] {
  const width = rows.reduce((most, row) => Math.max(most, row.length), head.length)
  if (!width) return []
  const line = (row: Rich[]): string => tableRow(Array.from({ length: width }, (_, at) => cell(file, row[at] ?? '')))
  return [line(head), tableRow(Array<string>(width).fill('---')), ...rows.map(line)]
}

/** Someone else's text, fenced so that none of it reads as part of the document. */
export function quoted(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3))
  return `${fence}\n${text}\n${fence}`
}

/** Text in which each of Benchgate's commands, in backticks, is code, so that it can be copied as it stands. */
export const withCode = (text: string): Inline[] =>
  text.split(/`(benchgate [\w -]+)`/).map((part, at) => (at % 2 ? { code: part } : part))
