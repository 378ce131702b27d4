import { readdir } from 'node:fs/promises'
import path from 'node:path'
import type { Problem, WorkspaceReading, WorkspaceRecord } from '../../../shared/model/workspace'
import { ifPresent } from '../../system/files'
import { rememberSame } from '../../system/memo'
import { compareIds, idsIn, isRecord, isRequirement, isTest, openingIds } from '../ids'
import { type Block, type Doc, perDoc, proseBlocks, sourceAt, textOf } from '../markdown/document'
import { fieldsIn } from '../markdown/fields'
import { keptPerDoc } from '../markdown/full-files'
import { blankCode } from '../markdown/inline'
import { isMarkdown, linksIn } from '../markdown/links'
import { loadByStamp, loadDoc, unreadable } from '../markdown/load'
import { allTables } from '../markdown/tables'
import { fold, resolveInside } from '../../system/paths'

/** A heading that defines records, with what stands under it. */
export interface Entry {
  ids: string[]
  title: string
  level: number
  blocks: Block[]
}

/**
 * The Markdown files under records/. Hidden files and the ledger's mirror are not records.
 * `everyByte` reads again even a full file that shows no sign of a change.
 */
export async function loadRecordDocs(
  root: string,
  unread: Problem[],
  everyByte = false,
  folder = 'records',
): Promise<Doc[]> {
  const docs: Doc[] = []
  try {
    const real = await resolveInside(root, folder)
    const found = (real && (await ifPresent(readdir(real, { withFileTypes: true })))) || []
    for (const entry of found.sort((a, b) => compareIds(a.name, b.name))) {
      const file = `${folder}/${entry.name}`
      if (entry.name.startsWith('.') || fold(file) === 'records/ledger') continue
      const plain = !everyByte && real && entry.isFile() && path.join(real, entry.name)
      const doc =
        isMarkdown(file) && (await (plain ? loadByStamp(root, file, plain, unread) : loadDoc(root, file, unread)))
      if (doc) docs.push(doc)
      else if (entry.isDirectory()) docs.push(...(await loadRecordDocs(root, unread, everyByte, file)))
    }
  } catch (error) {
    unread.push(unreadable(folder, error))
  }
  return [...new Map(docs.map((doc) => [doc.file, doc])).values()]
}

/** A records file as its entries, and the blocks that belong to none. */
export const layoutOf = perDoc((doc): { entries: Entry[]; loose: Block[] } => {
  const entries: Entry[] = []
  const loose = [...doc.preamble]
  let open: Entry | null = null
  for (const { title, level, block, body } of doc.headings) {
    const opening = openingIds(title.replace(/^[^\p{L}\p{N}]+/u, ''))
    const ids = isRecord(opening.ids[0] ?? '') ? opening.ids.filter(isRecord) : []
    if (open && level <= open.level) open = null
    if (ids.some((id) => !open?.ids.includes(id))) {
      entries.push((open = { ids, title: opening.rest.replace(/^[\s:.\]—–-]+/, ''), level, blocks: [] }))
    }
    const into = open?.blocks ?? loose
    for (const each of [block, ...body]) into.push(each)
  }
  return { entries, loose }
})

/** What a status needs of each entry. */
export const headingsIn = keptPerDoc('headings', (doc) =>
  layoutOf(doc).entries.map(({ ids, title, blocks }) => ({ ids, title, start: blocks[0]?.start ?? 0 })),
)

function proseOf(doc: Doc, blocks: Block[]): string {
  return proseBlocks(blocks)
    .map((block) => textOf(doc, block))
    .join('\n\n')
}

function spanOf({ blocks }: Entry): { start: number; end: number } {
  const start = blocks[0]?.start ?? 0
  // A separator or comment that someone adds after a record does not change it.
  return { start, end: blocks.findLast(({ type }) => type !== 'rule' && type !== 'comment')?.end ?? start }
}

type Details = Pick<WorkspaceRecord, 'fields' | 'files' | 'mentions'>

/** Its mentions are all the ids in an entry's text, of which only the workspace knows which are requirements. */
const detailsIn = keptPerDoc('details', (doc): Details[] => {
  const links = linksIn(doc)
  let nextLink = 0
  const detailsOf = (entry: Entry): Details => {
    const { start, end } = spanOf(entry)
    const files = new Set<string>()
    for (let link = links[nextLink]; link && link.line < end; link = links[++nextLink]) {
      if (link.line >= start && link.file !== doc.file && !/^(\.\.\/|\/|[a-z]:)/i.test(link.file)) files.add(link.file)
    }
    const fields = new Map<string, string>()
    for (const { label, value } of fieldsIn(doc, entry.blocks)) {
      fields.set(label, fields.has(label) ? `${fields.get(label)}\n${value}` : value)
    }
    const mentions = idsIn(proseOf(doc, entry.blocks), () => true)
    return { fields: Object.fromEntries(fields), files: [...files], mentions }
  }
  return layoutOf(doc).entries.map(detailsOf)
})

/** Its text and details are worked out when first asked for. A status needs none, and so parses no full file. */
function recordOf(doc: Doc, at: number, id: string, known: (id: string) => boolean): WorkspaceRecord {
  const { title = '', start = 0 } = headingsIn(doc)[at] ?? {}
  const record = { id, title, source: sourceAt(doc, start) } as WorkspaceRecord
  return Object.defineProperties(Object.defineProperty(record, PLACE, { value: { doc, at, known } }), ON_DEMAND)
}

const PLACE = Symbol('place')
type Place = { doc: Doc; at: number; known(id: string): boolean; mentions?: string[] }

/** All records share these getters, which makes ten thousand of them many times faster than their own would. */
const onDemand = (get: (place: Place, id: string) => unknown): PropertyDescriptor => ({
  enumerable: true,
  get(this: WorkspaceRecord & { [PLACE]: Place }) {
    return get(this[PLACE], this.id)
  },
})

const ON_DEMAND = {
  text: onDemand(({ doc, at }) => {
    const { start, end } = spanOf(layoutOf(doc).entries[at] as Entry)
    return doc.lines.slice(start, end).join('\n').trimEnd()
  }),
  fields: onDemand(({ doc, at }) => detailsIn(doc)[at]?.fields),
  files: onDemand(({ doc, at }) => detailsIn(doc)[at]?.files),
  mentions: onDemand(
    (place, id) =>
      (place.mentions ??= detailsIn(place.doc)[place.at]?.mentions.filter(
        (other) => other !== id && place.known(other),
      )),
  ),
}

/** Whether a title says that its record adds to an earlier one with the same id. */
export const isSequel = (title: string): boolean => /addend|amend|continu|correct|follow|updat|revis/i.test(title)

/** Each file's records, under the requirements' ids with which they were made. */
const madeIn = perDoc(() =>
  rememberSame((doc: Doc, requirements: string) => {
    const requirementIds = new Set(requirements.split(' '))
    const known = (id: string): boolean => isRecord(id) || isTest(id) || isRequirement(id) || requirementIds.has(id)
    return headingsIn(doc).flatMap(({ ids }, at) =>
      ids.map((id) => ({ record: recordOf(doc, at, id, known), sharing: ids.length })),
    )
  }),
)

export interface Records extends Pick<WorkspaceReading, 'evidence' | 'decisions' | 'humanInputs'> {
  byId: ReadonlyMap<string, WorkspaceRecord>
  duplicates: Problem[]
}

const gatherRecords = rememberSame((requirements: string, ...docs: Doc[]): Records => {
  const byId = new Map<string, WorkspaceRecord>()
  const duplicates: Problem[] = []
  // A heading of its own outranks one that it shares, such as an index's "E001–E040".
  const all = docs.flatMap((doc) => madeIn(doc)(doc, requirements)).sort((a, b) => a.sharing - b.sharing)
  for (const { record, sharing } of all) {
    const { id, title, source } = record
    const first = byId.get(id)
    if (!first) byId.set(id, record)
    else if (sharing === 1) {
      const message = `${id} is already defined at ${first.source.file}:${first.source.line}. Give this record a new id.`
      duplicates.push({ ...source, severity: isSequel(title) ? 'warning' : 'error', rule: 'duplicate-id', message })
    }
  }
  const records = [...byId.values()].sort((a, b) => compareIds(a.id, b.id))
  const ofKind = (kind: string): WorkspaceRecord[] => records.filter(({ id }) => id.startsWith(kind))
  return { evidence: ofKind('E'), decisions: ofKind('D'), humanInputs: ofKind('H'), byId, duplicates }
})

export const readRecords = (docs: Doc[], requirementIds: string[]): Records =>
  gatherRecords(requirementIds.join(' '), ...docs)

/** The ids that only an index or a note of archived records may still hold. */
export const archivedIds = keptPerDoc('archived', (doc): string[] => {
  const { entries, loose } = layoutOf(doc)
  const indexes = entries.filter(({ title }) => /archiv|index/i.test(title)).flatMap(({ blocks }) => blocks)
  const tables = allTables(doc, doc.blocks).filter(
    ({ head, blocks: [first] }) =>
      /^(ids?|records?|evidence|decisions?)\b/i.test(head[0] ?? '') ||
      (first && (loose.includes(first) || indexes.includes(first))),
  )
  const cells = tables.flatMap(({ rows }) => rows.map((row) => row.cells[0]?.text ?? ''))
  const notes = proseBlocks([...loose, ...indexes])
    .map((block) => blankCode(textOf(doc, block)))
    .filter((text) => /archiv|moved|zip/i.test(text))
  return idsIn([...cells, ...notes].join('\n\n'), isRecord)
})
