// Finding the signed records in the Markdown.
import type { Source } from '../../shared/errors'
import type { Form, SignedRecord } from '../ledger/history'
import { type Doc, perDoc, sourceAt } from '../workspace/markdown/document'
import { isSequel, layoutOf } from '../workspace/reading/records'
import { signedTextOf, unnumbered } from './record-text'

/** A record as the Markdown has it. Unlike a workspace's reading, a list of these keeps two that share an id. */
export interface Written {
  ids: string[]
  title: string
  source: Source
  /** Its lines in the file, counted from 0, without `end`. */
  start: number
  end: number
  readonly text: string
}

export const writtenIn = perDoc((doc: Doc): Written[] =>
  layoutOf(doc).entries.map(({ ids, title, blocks }) => {
    const [start, end] = [blocks[0]?.start ?? 0, blocks.at(-1)?.end ?? 0]
    return {
      ids,
      title,
      source: sourceAt(doc, start),
      start,
      end,
      get text() {
        return doc.lines.slice(start, end).join('\n').trimEnd()
      },
    }
  }),
)

export function byId<T extends { ids: string[] }>(records: T[]): Map<string, T[]> {
  const found = new Map<string, T[]>()
  for (const record of records) for (const id of record.ids) found.set(id, [...(found.get(id) ?? []), record])
  return found
}

/** Whether a record claims its id. An addendum, an index or a heading that several records share does not. */
export const claimsId = ({ ids, title }: Pick<Written, 'ids' | 'title'>): boolean =>
  ids.length === 1 && !isSequel(title)

export interface Found<T> {
  at: T
  form: Form
  /** The text that was signed. */
  original: string
}

/** Each place where a signed record stands unchanged, under an id that was signed for it. The newest id comes first. */
export function findSigned<T extends { text: string }>(
  { entry, forms }: Pick<SignedRecord, 'entry' | 'forms'>,
  written: Map<string, T[]>,
): Found<T>[] {
  const found = new Map<T, Found<T>>()
  for (const form of forms.toReversed()) {
    for (const at of written.get(form.id) ?? []) {
      const original = found.has(at) ? null : signedTextOf(at.text, entry, form)
      if (original !== null) found.set(at, { at, form, original })
    }
  }
  return [...found.values()]
}

/** Whether a text under a signed record's id is an edit of that record, rather than another record. */
export function isEditOf(text: string, { entry }: SignedRecord): boolean {
  if (entry.text === undefined) return true
  const found = unnumbered(text)
  const kept = entry.text
    .split('\n')
    .slice(1)
    .map(unnumbered)
    .filter(Boolean)
    .map((line) => found.includes(line))
  // The first line has the time, which tells one record from all others.
  return kept[0] === true || kept.filter(Boolean).length * 2 > kept.length
}
