import { readdir } from 'node:fs/promises'
import type { Problem, WorkspaceRecord } from '../../../shared/model/workspace'
import { ifPresent } from '../../system/files'
import { compareIds, idsIn, isRecord, isRequirement, isTest, openingIds } from '../ids'
import { type Block, type Doc, perDoc, proseBlocks, sourceAt, textOf } from '../markdown/document'
import { fieldsIn } from '../markdown/fields'
import { blankCode } from '../markdown/inline'
import { isMarkdown, linksIn } from '../markdown/links'
import { loadDoc, unreadable } from '../markdown/load'
import { allTables } from '../markdown/tables'
import { fold, resolveInside } from '../../system/paths'

/** A heading that defines records, with what stands under it. */
export interface Entry {
  ids: string[]
  title: string
  level: number
  blocks: Block[]
}

/** The Markdown files under records/. Hidden files and the ledger's mirror are not records. */
export async function loadRecordDocs(root: string, unread: Problem[], folder = 'records'): Promise<Doc[]> {
  const docs: Doc[] = []
  try {
    const real = await resolveInside(root, folder)
    const found = (real && (await ifPresent(readdir(real, { withFileTypes: true })))) || []
    for (const entry of found.sort((a, b) => compareIds(a.name, b.name))) {
      const file = `${folder}/${entry.name}`
      if (entry.name.startsWith('.') || fold(file) === 'records/ledger') continue
      const doc = isMarkdown(file) && (await loadDoc(root, file, unread))
      if (doc) docs.push(doc)
      else if (entry.isDirectory()) docs.push(...(await loadRecordDocs(root, unread, file)))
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
const detailsIn = perDoc((doc): Map<Entry, Details> => {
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
  return new Map(layoutOf(doc).entries.map((entry) => [entry, detailsOf(entry)]))
})

/** Its details are worked out when first asked for: they are half the cost of a record, and a status needs none. */
function recordOf(doc: Doc, entry: Entry, id: string, known: (id: string) => boolean): WorkspaceRecord {
  const { start, end } = spanOf(entry)
  const details = (): Details => detailsIn(doc).get(entry) as Details
  return {
    id,
    title: entry.title,
    text: doc.lines.slice(start, end).join('\n').trimEnd(),
    source: sourceAt(doc, start),
    get fields() {
      return details().fields
    },
    get files() {
      return details().files
    },
    get mentions() {
      return details().mentions.filter((other) => other !== id && known(other))
    },
  }
}

/** Whether a title says that its record adds to an earlier one with the same id. */
export const isSequel = (title: string): boolean => /addend|amend|continu|correct|follow|updat|revis/i.test(title)

export function readRecords(docs: Doc[], requirementIds: ReadonlySet<string>, unread: Problem[]): WorkspaceRecord[] {
  const known = (id: string): boolean => isRecord(id) || isTest(id) || isRequirement(id) || requirementIds.has(id)
  const byId = new Map<string, WorkspaceRecord>()
  // A heading of its own outranks one that it shares, such as an index's "E001–E040".
  const all = docs
    .flatMap((doc) => layoutOf(doc).entries.flatMap((entry) => entry.ids.map((id) => ({ doc, entry, id }))))
    .sort((a, b) => a.entry.ids.length - b.entry.ids.length)
  for (const { doc, entry, id } of all) {
    const [first, record] = [byId.get(id), recordOf(doc, entry, id, known)]
    if (!first) byId.set(id, record)
    else if (entry.ids.length === 1) {
      const sequel = isSequel(record.title)
      const message = `${id} is already defined at ${first.source.file}:${first.source.line}. Give this record a new id.`
      unread.push({ ...record.source, severity: sequel ? 'warning' : 'error', rule: 'duplicate-id', message })
    }
  }
  return [...byId.values()].sort((a, b) => compareIds(a.id, b.id))
}

/** The ids that only an index or a note of archived records may still hold. */
export const archivedIds = perDoc((doc): string[] => {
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
