import { EventEmitter } from 'node:events'
import { openNumbers, type RecordKind } from '../../station/record-numbers'
import type { Site } from '../../station/station'
import { fold } from '../../system/paths'
import { numberOf } from '../ids'
import { type Doc, perDoc } from '../markdown/document'
import { isFull } from '../markdown/full-files'
import { entries, readLastApplied } from '../reading/continuity'
import { archivedIds, headingsIn, loadRecordDocs } from '../reading/records'
import type { Draft } from './draft'
import { editing } from './file'
import { addToStatus, STATE_FILE } from './phase'
import { inline, paragraph, type Rich, type RichTable, tableLines } from './rich'

const RECORDS = { stem: 'records/RECORDS', title: 'Engineering records' }
const INPUTS = { stem: 'records/HUMAN_INPUTS', title: 'Human input records' }

export interface Appended {
  id: string
  file: string
  /** As it will be read back. */
  text: string
}

/** Tells of each record that this process appends. */
export const appends = new EventEmitter<{ record: [root: string, record: Appended] }>().setMaxListeners(0)

export const idOf = (kind: string, number: number): string => kind + String(number).padStart(3, '0')

/** Records go on in a new part once a file is full, so that adding one never takes longer, and none ever moves. */
export const partFile = (stem: string, part: number): string =>
  part === 1 ? `${stem}.md` : `${stem}.part-${String(part).padStart(3, '0')}.md`

/** The newest part, and the next one too if that is full. */
function lastParts(docs: Doc[], stem: string): string[] {
  const partOf = ({ file }: Doc): number => Number(/\.part-(\d{3,6})\.md$/i.exec(file)?.[1] ?? 1)
  const last = docs.findLast((doc) => fold(doc.file) === fold(partFile(stem, partOf(doc))))
  const part = last ? partOf(last) : 1
  return (last && isFull(last) ? [part, part + 1] : [part]).map((each) => partFile(stem, each))
}

const highestIn = perDoc((doc): Record<string, number> => {
  const highest: Record<string, number> = {}
  for (const id of [...headingsIn(doc).flatMap(({ ids }) => ids), ...archivedIds(doc)])
    highest[id.charAt(0)] = Math.max(highest[id.charAt(0)] ?? 0, numberOf(id))
  return highest
})

export function markApplied(draft: Draft, id: string, latestBefore: number): Draft {
  const applied = readLastApplied(draft.doc)?.value
  if (numberOf(applied ?? '') < latestBefore) return draft
  const [field] = entries(draft.doc, 'lastApplied')
  if (!field) return addToStatus(draft, `Last applied human input: ${id}`, 'last')
  const [from, to] = [draft.offset(field.from), draft.offset(field.to)]
  const value = draft.text.slice(from, Math.max(from, to))
  const gap = /\s/.test(draft.text.charAt(from - 1)) ? '' : ' '
  const old = applied ? String.raw`\[${applied}\]\([^()]*\)|${applied}` : String.raw`none(?: yet)?|n/a|^[—–-]`
  const found = new RegExp(old, 'i').exec(value)
  if (found) return draft.splice(from + found.index, from + found.index + found[0].length, id)
  return draft.splice(from, from, gap + id + (value ? '; was ' : ''))
}

function findSame({ text: whole }: Draft, { id, file, text }: Appended): Appended | null {
  const [written, body] = [whole.replaceAll('\r\n', '\n'), text.slice(`## ${id}`.length)]
  const at = written.lastIndexOf(`${body}\n`)
  const found = at < 0 ? undefined : /\n## ([EDH]\d+)$/.exec(written.slice(Math.max(0, at - 20), at))?.[1]
  return found ? { id: found, file, text: `## ${found}${body}` } : null
}

/** Advances the last applied human input to this one, unless it is further on already. */
export function markInputApplied(root: string, id: string): Promise<void> {
  const isBehind = ({ doc }: Draft): boolean => numberOf(readLastApplied(doc)?.value ?? '') < numberOf(id)
  return editing(root, (edit) => edit(STATE_FILE, (draft) => (isBehind(draft) ? markApplied(draft, id, 0) : draft)))
}

interface Options {
  table?: RichTable
  /** An H record counts as applied, unless it is pending. */
  pending?: boolean
  /** A record that says exactly the same is taken for this one. */
  once?: boolean
  /** A number that the new one must exceed, though no record here has it. */
  after?: number
}

/** Appends a record under an id that the station has never given in this project, whatever git has done since. */
export async function appendNumbered(
  site: Site,
  kind: RecordKind,
  fields: [label: string, value: Rich][],
  options: Options = {},
): Promise<Appended> {
  const { given, keep } = await openNumbers(site)
  const after = Math.max(given[kind], options.after ?? 0)
  const record = await appendRecord(site.root, kind, fields, { ...options, after })
  // The record is written, and must not be written again for a full disk. The Markdown and the ledger hold its id too.
  await keep({ [kind]: numberOf(record.id) }).catch(() => {})
  return record
}

/** Appends a record under the next id that is free in the workspace. */
export function appendRecord(
  root: string,
  kind: RecordKind,
  fields: [label: string, value: Rich][],
  { table, pending = false, once = false, after = 0 }: Options = {},
): Promise<Appended> {
  const { stem, title } = kind === 'H' ? INPUTS : RECORDS
  return editing(root, async (edit) => {
    const files = lastParts(await loadRecordDocs(root, []), stem)
    let record = { id: '', file: '', text: '' }
    let latest = 0
    let placed = false
    const add = async (draft: Draft, hasRoom: boolean): Promise<Draft> => {
      latest = Math.max(0, ...(await loadRecordDocs(root, [])).map((doc) => highestIn(doc)[kind] ?? 0))
      const id = idOf(kind, Math.max(latest, after) + 1)
      const lines = fields.map(([label, value]) =>
        `${paragraph(draft.file, label)}: ${inline(draft.file, value)}`.trim(),
      )
      const blocks = [[`## ${id}`], lines, table ? tableLines(draft.file, table) : []].filter((block) => block.length)
      record = { id, file: draft.file, text: blocks.map((block) => block.join('\n')).join('\n\n') }
      const same = once && findSame(draft, record)
      if (same) record = same
      placed = Boolean(same)
      return same || !hasRoom ? draft : draft.append(title, record.text.split('\n'))
    }
    // The same record may be the one that filled the last part.
    for (const file of files) if (!placed) await edit(file, (draft) => add(draft, file === files.at(-1)))
    appends.emit('record', root, record)
    const mark = (draft: Draft): Draft => {
      if (!pending) return markApplied(draft, record.id, latest)
      // With no such line, nothing would show that this input is new.
      return entries(draft.doc, 'lastApplied').length
        ? draft
        : markApplied(draft, latest ? idOf(kind, latest) : 'none', 0)
    }
    if (kind === 'H') await edit(STATE_FILE, mark)
    return record
  })
}
