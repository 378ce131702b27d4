// Whether a record's text is the one that was signed. A formatter may have laid it out anew, and a merge renumbered it.
import MarkdownIt, { type Token } from 'markdown-it'
import type { EventOf } from '../ledger/events'
import type { Form } from '../ledger/history'
import { sha256 } from '../system/files'
import { cellsOf } from '../workspace/markdown/tables'

const markdown = new MarkdownIt({ html: false })

const ID = String.raw`[EDH]\d{3,5}`
/** A range stays as it is: its ends may move, and what lies between them may not. */
const RANGE = String.raw`\b${ID}\s?(?:\.{2,3}|…|[-–]|to\b|through\b)\s?[EDH]?\d{3,5}\b`
/** An id that is no part of a file's name. */
const MENTION = String.raw`(?<![A-Za-z\d.-]|[A-Za-z\d]_|[a-z.]\/)${ID}(?![A-Za-z\d]|[-._][A-Za-z\d]|\/[a-z\d])`
const ANCHOR = String.raw`(?<=\]\([^()\s]*#|\.md#)[edh]\d{3,5}\b`
const REFERENCE = new RegExp(`(${RANGE})|${MENTION}|(${ANCHOR})`, 'g')

/** Changes the ids of records in a line, in its words and in the anchors of its links. */
export function renumberLine(line: string, ids: Record<string, string>): string {
  return line.replace(REFERENCE, (found, range?: string, anchor?: string) => {
    const id = range ? undefined : ids[found.toUpperCase()]
    return id === undefined ? found : anchor ? id.toLowerCase() : id
  })
}

export function withId(text: string, from: string, to: string): string {
  return text.replace(/^.*/, (heading) =>
    heading.replace(new RegExp(String.raw`(?<![A-Za-z\d])${from}(?![A-Za-z\d])`), to),
  )
}

/** The same under a signed record's heading. Its tables hold readings, which refer to nothing. */
export function renumberSigned(text: string, ids: Record<string, string>): string {
  const lines = text.split('\n')
  return lines.map((line, at) => (at === 0 || /^\s*\|/.test(line) ? line : renumberLine(line, ids))).join('\n')
}

function wordsOf(tokens: Token[]): string {
  const parts = tokens.map((token) => {
    if (token.type === 'text') return token.content
    return token.type.endsWith('break') ? ' ' : `\0${token.type} ${JSON.stringify(token.attrs)} ${token.content}\0`
  })
  return parts.join('').replace(/\s+/g, ' ').trim()
}

/** What a reader is shown, block by block and cell by cell. */
function shown(text: string): string[] {
  // Markdown hides the cells that a row has too many, though a reader of the file sees them.
  const cells = text.split('\n').flatMap((line) => (/^\s*\|/.test(line) ? cellsOf(line).length : []))
  let row = 0
  return markdown.parse(text, {}).flatMap((token) => {
    if (token.nesting < 0) return []
    if (token.type === 'tr_open') return `row of ${cells[row++]}`
    if (token.type === 'tbody_open') row += 1
    return token.children ? wordsOf(token.children) : `\0${token.type} ${token.content}`
  })
}

/** What is written under a record later is no change to it. */
function beginsAs(text: string, signed: string): boolean {
  const [found, wanted] = [shown(text), shown(signed)]
  return wanted.every((block, at) => block === found[at])
}

/** What a text may have been before a formatter padded its tables and escaped its marks. */
function beforeFormatting(text: string): string[] {
  const unpadded = text.replace(/^\|.*$/gm, (line) => {
    const cells = cellsOf(line).map((cell) => cell.text.replaceAll('|', '\\|'))
    return `| ${(cells.every((cell) => /^:?-+:?$/.test(cell)) ? cells.map(() => '---') : cells).join(' | ')} |`
  })
  return [unpadded, unpadded.replace(/(?<= )\\(?=\* )|(?<=[\p{L}\p{N}])\\(?=_[\p{L}\p{N}])/gu, '')]
}

type Signed = Pick<EventOf<'evidence'>, 'record' | 'lines' | 'sha256' | 'text'>

/**
 * The text that was signed, if `text` is that record in the given form, and otherwise null. An entry of the first
 * release has only the hash, so the text is worked out again from what is there.
 */
export function signedTextOf(text: string, signed: Signed, { id, was }: Form): string | null {
  const back = renumberSigned(withId(text, id, signed.record), was)
  const cut = (whole: string): string => whole.split('\n').slice(0, signed.lines).join('\n')
  const isOriginal = (guess: string): boolean => sha256(guess) === signed.sha256
  if (isOriginal(cut(back))) return cut(back)
  const original = [signed.text ?? beforeFormatting(back).map(cut)].flat().find(isOriginal)
  return original !== undefined && (beginsAs(back, original) || beginsAs(cut(back), original)) ? original : null
}

/** A text's words, without its layout. */
export function wordsIn(text: string): string {
  return text
    .replace(/^[\s|:-]+$/gm, '')
    .replace(/^(\s*)[*+] /gm, '$1- ')
    .replace(/[\\*_]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
}

/** The same without the ids of records, so that it is the same before and after a merge. */
export const unnumbered = (text: string): string => wordsIn(text).replace(/(?<![A-Za-z\d])[EDH]\d{3,5}(?!\d)/gi, '#')
