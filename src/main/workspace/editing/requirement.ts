import { BenchError } from '../../../shared/errors'
import type { RequirementStatus } from '../../../shared/model/workspace'
import { idsIn, isEvidence, isTest } from '../ids'
import { loadDoc } from '../markdown/load'
import { cellsOf } from '../markdown/tables'
import { readRequirements, type RequirementRow, requirementTables, rowsById } from '../reading/requirements'
import { readStatus } from '../reading/status'
import type { Draft } from './draft'
import { editing } from './file'
import { STATE_FILE, STATE_TITLE } from './phase'
import { cell, type Rich, tableLines, tableRow } from './rich'

const HEAD = ['ID / source', 'Short criterion', 'Validation method / test ID', 'Status', 'Current evidence']

const escapePipes = (markdown: string): string => markdown.replaceAll('|', '\\|')

/** Gives a requirement a row of its own: a copy of the one that it shares, or a new one. */
function addRow(draft: Draft, id: string, criterion: string): Draft {
  const [shared] = rowsById(draft.doc).get(id) ?? []
  const table = shared?.table ?? requirementTables(draft.doc)[0]
  if (!table) {
    const lines = [
      ...tableLines(draft.file, { head: HEAD, rows: [] }),
      tableRow([id, escapePipes(criterion), '', '', '']),
    ]
    const section = draft.doc.headings.find(({ title }) => /^requirements?( status)?$/i.test(title))
    return section
      ? draft.insertBlock(section.block.end - 1, lines)
      : draft.append(STATE_TITLE, ['## Requirements status', '', ...lines])
  }
  const { columns } = table
  const cells = table.table.head.map((_, index) => shared?.cells[index]?.text ?? '')
  cells[columns.id] = columns.criterion < 0 && shared ? `${id} ${shared.criterion}`.trim() : id
  if (columns.criterion >= 0) cells[columns.criterion] = criterion
  const after = shared?.line ?? (table.table.blocks.at(-1)?.end ?? 0) - 1
  const indent = /^[\s>]*/.exec(draft.doc.lines[after] ?? '')?.[0] ?? ''
  return draft.insertAfter(after, [indent + tableRow(cells.map(escapePipes))])
}

function newCells(row: RequirementRow, status: RequirementStatus, evidence: string): Map<number, string> {
  const { columns, statusColumns } = row.table
  const testsIn = (index: number): string =>
    idsIn(row.cells[index]?.text ?? '', (id) => isTest(id) && !idsIn(evidence, isTest).includes(id)).join(', ')
  const joined = (...parts: string[]): string => parts.filter(Boolean).join('; ')
  const cells = new Map(statusColumns.map((index) => [index, joined(status, testsIn(index))]))
  if (columns.evidence >= 0) return cells.set(columns.evidence, joined(testsIn(columns.evidence), evidence))
  // Evidence that shares the status cell must not change how it reads, so its words may have to give way to its ids.
  const whole = joined(status, testsIn(columns.status), evidence)
  const ids = idsIn(`${row.cells[columns.status]?.text} ${evidence}`, isTest).concat(idsIn(evidence, isEvidence))
  return cells.set(columns.status, readStatus(whole) === status ? whole : joined(status, ids.join(', ')))
}

function rewrite(draft: Draft, row: RequirementRow, cells: Map<number, string>): Draft {
  const width = row.table.table.head.length
  let line = draft.doc.lines[row.line] ?? ''
  let bounds = row.cells
  if (bounds.length < width) {
    line = line.trimEnd().replace(/(?<!(?<!\\)\|)$/, ' |') + ' |'.repeat(width - bounds.length)
    bounds = [...bounds, ...cellsOf(line).slice(bounds.length - width)]
  }
  for (const [index, text] of [...cells].sort(([a], [b]) => b - a)) {
    const { from, to, text: old } = bounds[index] ?? { from: 0, to: 0, text: '' }
    if (escapePipes(old) !== text) line = `${line.slice(0, from)} ${text} ${line.slice(to)}`
  }
  return draft.replace({ line: row.line, column: 0 }, draft.endOf(row.line), line)
}

export function setRequirement(
  root: string,
  id: string,
  change: { status: RequirementStatus; evidence: Rich },
): Promise<void> {
  return editing(root, (edit) =>
    edit(STATE_FILE, async (draft) => {
      const project = await loadDoc(root, 'PROJECT.md', [])
      const before = readRequirements(draft.doc, project, []).find((requirement) => requirement.id === id)
      const rowsIn = ({ doc }: Draft): RequirementRow[] => rowsById(doc).get(id) ?? []
      let next = rowsIn(draft)[0]?.ids.length === 1 ? draft : addRow(draft, id, before?.criterion ?? '')
      const evidence = cell(draft.file, change.evidence)
      for (const row of rowsIn(next)) next = rewrite(next, row, newCells(row, change.status, evidence))
      const after = readRequirements(next.doc, project, []).find((requirement) => requirement.id === id)
      if (after?.status === change.status && rowsIn(next).length) return next
      const message = `${id} cannot be given a row in ${draft.file} that reads as ${change.status}.`
      throw new BenchError(
        'input',
        message,
        'Check its id, and that its row has one cell for each column.',
        before?.source,
      )
    }),
  )
}
