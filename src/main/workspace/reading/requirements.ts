import type { Problem, Requirement } from '../../../shared/model/workspace'
import { disagrees } from '../../../shared/model/wording'
import { compareIds, idsIn, isEvidence, isRecord, isRequirement, isTest, openingIds } from '../ids'
import { type Doc, flatten, perDoc, sourceAt, textOf } from '../markdown/document'
import { plain } from '../markdown/inline'
import { problem } from '../markdown/load'
import { allTables, type Row, type Table } from '../markdown/tables'
import { ABOUT_REQUIREMENTS, readDefinitions } from './definitions'
import { readStatus, weakest } from './status'

export interface RequirementRow extends Row {
  /** More than one where a row stands for a range or list. */
  ids: string[]
  criterion: string
  table: RequirementTable
}

export interface RequirementTable {
  table: Table
  /** Column numbers, of which -1 is a column that the table lacks. */
  columns: { id: number; criterion: number; evidence: number; status: number }
  /** Every column that gives a status, as where software and hardware have one each. */
  statusColumns: number[]
  rows: RequirementRow[]
}

function idsOf(cell: string): { ids: string[]; rest: string } {
  const text = plain(cell)
  const { ids, rest } = openingIds(text.replace(/^req-/i, 'REQ-').replaceAll('\u2011', '-'))
  if (/^\d+(\.\d+)*$/.test(text)) return { ids: [text], rest: '' }
  const [first = ''] = ids
  const alike = ids.filter((id) => id.replace(/\d.*/, '') === first.replace(/\d.*/, ''))
  return { ids: isTest(first) || isRecord(first) ? [] : alike, rest }
}

function toRequirementTable(table: Table, title: string): RequirementTable | null {
  const { head } = table
  const find = (pattern: RegExp, ...taken: number[]): number[] =>
    head.flatMap((name, index) => (pattern.test(name) && !taken.includes(index) ? [index] : []))
  const column = (index: number): string[] => table.rows.map(({ cells }) => cells[index]?.text ?? '')
  const id = /^(#|no\.?)$/i.test(head[0] ?? '') && column(1).some((text) => idsOf(text).ids.length) ? 1 : 0
  const past = find(/expected|required|target|previous|earlier|old\b/i)
  const [statusColumns = []] = [
    find(/status|verdict/i, id, ...past),
    find(/result|outcome|\bstate\b/i, id, ...past),
    find(/^/, id, ...past).filter((index) =>
      column(index).some((text) => /^\W*(PASS|FAIL|UNTESTED|BLOCKED)\b/.test(text)),
    ),
  ].filter((found) => found.length)
  const status = statusColumns[0] ?? -1
  const named = column(id).some((text) => idsOf(text).ids.some(isRequirement))
  const about =
    ABOUT_REQUIREMENTS.test(`${title} ${head.join(' ')}`) && !/^(test|blocker|evidence|approach)/i.test(head[id] ?? '')
  if (status < 0 || (!named && !about) || /^(history|earlier|previous|superseded)\b/i.test(title)) return null
  const [evidence = -1] = find(/evidence|record|proof/i, id, ...statusColumns)
  const [criterion = -1] = find(
    /criteri|description|summary|requirement|acceptance|title|name|what/i,
    id,
    evidence,
    ...statusColumns,
  )
  const found: RequirementTable = { table, columns: { id, criterion, evidence, status }, statusColumns, rows: [] }
  found.rows = table.rows.map((row) => {
    const { ids, rest } = idsOf(row.cells[id]?.text ?? '')
    const beside = /^\s*\/|^\s*\([^()]*\)$/.test(rest) ? '' : rest.replace(/^[\s:.—–-]+/, '')
    return { ...row, ids, criterion: row.cells[criterion]?.text || beside, table: found }
  })
  return found
}

export const requirementTables = perDoc((doc): RequirementTable[] =>
  [{ title: '', body: doc.preamble }, ...doc.headings].flatMap(({ title, body }) =>
    allTables(doc, body).flatMap((table) => toRequirementTable(table, title) ?? []),
  ),
)

/** The rows of each requirement. A row of its own overrides one that it shares with others. */
export const rowsById = perDoc((doc): Map<string, RequirementRow[]> => {
  const byId = new Map<string, RequirementRow[]>()
  const rows = requirementTables(doc).flatMap((table) => table.rows)
  for (const row of rows) for (const id of row.ids) byId.set(id, [...(byId.get(id) ?? []), row])
  for (const [id, all] of byId) {
    const own = all.filter(({ ids }) => ids.length === 1)
    if (own.length) byId.set(id, own)
  }
  return byId
})

function statusCells({ cells, table }: RequirementRow): string[] {
  return table.statusColumns.map((index) => cells[index]?.text ?? '')
}

function statusOf(doc: Doc, row: RequirementRow, unread: Problem[]): Requirement['status'] {
  const unknown = (message: string): 'UNTESTED' => {
    unread.push(problem('warning', 'unknown-status', doc, row.line, `${message} It counts as UNTESTED.`))
    return 'UNTESTED'
  }
  if (row.cells.slice(row.table.table.head.length).some(({ text }) => text)) {
    return unknown('This row has more cells than its table has columns.')
  }
  const stated = statusCells(row).filter((text) => !/^([—–-]*|n\/a)$/i.test(text))
  const read = stated.map((text) => readStatus(text) ?? unknown(`"${text}" is not PASS, FAIL, UNTESTED or BLOCKED.`))
  return weakest(read) ?? 'UNTESTED'
}

function reportStrays(doc: Doc, unread: Problem[]): void {
  const rows = requirementTables(doc).flatMap((table) => table.rows)
  for (const row of rows) {
    if (row.ids.length || !statusCells(row).some(readStatus)) continue
    if (/^(~~|\W*TEST-)/.test(row.cells[row.table.columns.id]?.text ?? '')) continue
    const message = 'This row has a status but no requirement id. Start it with one, such as REQ-001.'
    unread.push(problem('error', 'missing-id', doc, row.line, message))
  }
  const read = new Set(rows.map(({ line }) => line))
  for (const block of flatten(doc.blocks)) {
    if (block.type !== 'paragraph') continue
    textOf(doc, block)
      .split('\n')
      .forEach((line, index) => {
        const [, id] = /^(?:\W|<t[rd]>)*(REQ-\d+)\b.*\b(PASS|FAIL|UNTESTED|BLOCKED)\b/.exec(line) ?? []
        // A row of a table that is broken may be the only bad news, even of a requirement that has a row elsewhere.
        const isBadRow = /(\||<td>)\W*(FAIL|UNTESTED|BLOCKED)\b/.test(line) && !read.has(block.start + index)
        if (!isBadRow && (!id || rowsById(doc).has(id))) return
        const message = `The status of ${id ?? 'this row'} is not in a table with a Status column, so it is not read. Give it a row.`
        unread.push(problem('error', 'unread-status', doc, block.start + index, message))
      })
  }
}

export function readRequirements(state: Doc | null, project: Doc | null, unread: Problem[]): Requirement[] {
  const byId = state ? rowsById(state) : new Map<string, RequirementRow[]>()
  const definitions = project && readDefinitions(project, new Set(byId.keys()))
  const requirements: Requirement[] = []
  for (const [id, rows] of byId) {
    const [row, twin] = rows
    if (!state || !row) continue
    if (twin) {
      const message = `${id} already has a row on line ${row.line + 1}. The weaker status counts; keep one row.`
      unread.push(problem('error', 'duplicate-id', state, twin.line, message))
    }
    const text = rows.flatMap(({ cells }) => cells.map((cell) => cell.text)).join(' | ')
    const definition = definitions?.get(id)?.value ?? ''
    if (disagrees({ criterion: row.criterion, definition })) {
      const message = `${id} has other figures here than in PROJECT.md, whose words count. Correct this row, and see that the steps test those.`
      unread.push(problem('warning', 'other-criterion', state, row.line, message))
    }
    requirements.push({
      id,
      criterion: row.criterion || definition,
      definition,
      status: weakest(rows.map((each) => statusOf(state, each, unread))) ?? 'UNTESTED',
      statusText: statusCells(row).join('; '),
      tests: idsIn(text, isTest),
      evidence: idsIn(text.replace(/\]\([^()]*#e(\d{3,})[^()]*\)/gi, '] E$1'), isEvidence),
      source: sourceAt(state, row.line),
    })
  }
  if (state) reportStrays(state, unread)
  for (const [id, { value, source }] of definitions ?? []) {
    if (byId.has(id)) continue
    const tests = idsIn(value, isTest)
    requirements.push({
      id,
      criterion: value,
      definition: value,
      status: 'UNTESTED',
      statusText: '',
      tests,
      evidence: [],
      source,
    })
  }
  return requirements.sort((a, b) => compareIds(a.id, b.id))
}
