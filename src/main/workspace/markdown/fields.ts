import { type Block, type Doc, flatten } from './document'
import { blankCode, oneLine } from './inline'

export interface Position {
  line: number
  column: number
}

/** `Label: value`, bold or not, in a list or not, with the lines that it wraps onto. */
export interface Field {
  label: string
  /** Markdown, on one line. */
  value: string
  /** Where its value starts and ends. */
  from: Position
  to: Position
}

/** The labels that also start a field in the middle of a line, after the end of a sentence. */
export const KNOWN_LABELS = [
  String.raw`date|timestamp|kind(?: \/ scope)?|scope|requirements?(?: \/ test)?|claim|method|configuration|result`,
  String.raw`artifacts(?: \/ references)?|limitations|bearing|decision|basis|consequence|reconsider if|supersedes`,
  String.raw`type|source|human input|interpretation(?: \/ change)?|affected|(?:current )?phase|status|checkpoint`,
  String.raw`(?:session )?owner|in[- ]flight(?: action| operation)?|attempts(?: on current gap)?|current gap`,
  String.raw`effort limit|last applied(?: human)? input|human action required`,
].join('|')

const CLOSE = String.raw`[*_]{0,2}(?::(?:\*\*|__|[*_](?=\s))?(?:\s+|$)|：(?:(?:\*\*|__)(?=\s|$))?\s*)`
const OPENING = new RegExp(
  String.raw`^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?[*_]{0,2}(\p{L}[\p{L}\p{N} /&()'-]{0,48}?)${CLOSE}`,
  'u',
)
const MIDWAY = new RegExp(String.raw`(?<=[.;|·]\*{0,2} {1,3})[*_]{0,2}(${KNOWN_LABELS})${CLOSE}`, 'gi')

function labelsOn(line: string): { label: string; at: number; column: number }[] {
  if (!/[:：]/.test(line)) return []
  const opening = OPENING.exec(line)
  const after = opening?.[0].length ?? 0
  const midway = /:(?!\d)/.test(line.slice(after))
    ? [...blankCode(line).matchAll(MIDWAY)].filter(({ index }) => index >= after)
    : []
  return [...(opening ? [opening] : []), ...midway].map((match) => {
    const afterColon = match.index + match[0].trimEnd().length
    const column = afterColon + (/^\s*/.exec(line.slice(afterColon))?.[0].length ?? 0)
    return { label: (match[1] ?? '').trim(), at: match.index, column }
  })
}

export function between(doc: Doc, from: Position, to: Position): string {
  if (from.line === to.line) return doc.visible[from.line]?.slice(from.column, to.column) ?? ''
  return doc.visible
    .slice(from.line, to.line + 1)
    .map((text, index) => text.slice(index ? 0 : from.column, from.line + index === to.line ? to.column : undefined))
    .join('\n')
}

/** The end of the last words before a line. */
export function endBefore(doc: Doc, end: number): Position {
  let line = end - 1
  while (line > 0 && !doc.visible[line]?.trim()) line--
  return { line, column: doc.visible[line]?.trimEnd().length ?? 0 }
}

/** The fields in the paragraphs among blocks. A label that `accept` turns down stays part of the value before it. */
export function fieldsIn(doc: Doc, blocks: Block[], accept: (label: string) => boolean = () => true): Field[] {
  const fields: Field[] = []
  for (const block of flatten(blocks)) {
    if (block.type !== 'paragraph') continue
    let open: Field | null = null
    for (let line = block.start; line < block.end; line++) {
      const text = doc.visible[line] ?? ''
      for (const { label, at, column } of labelsOn(text)) {
        if (!accept(label)) continue
        if (open && at > 0) open.to = { line, column: Math.max(text.slice(0, at).trimEnd().length, 0) }
        fields.push((open = { label, value: '', from: { line, column }, to: { line, column } }))
      }
      if (open) open.to = { line, column: text.trimEnd().length }
    }
  }
  for (const field of fields) field.value = oneLine(between(doc, field.from, field.to))
  return fields
}
