import { type Doc, flatten, type Heading } from '../markdown/document'
import { endBefore, type Field } from '../markdown/fields'
import { allTables } from '../markdown/tables'
import { entries, headingOf } from '../reading/continuity'
import type { Draft } from './draft'
import { editing } from './file'
import { STATE_FILE, STATE_TITLE } from './phase'
import { cell, inline, tableLines, tableRow, withCode } from './rich'

const LABELS = {
  owner: 'Session owner / last checkpoint',
  attempts: 'Attempts on current gap',
  statesSeen: 'States seen in attempts',
  effortLimit: 'Effort limit',
  configuration: 'Loop configuration',
  priority: 'Current priority',
  next: 'Next action',
}
const RULED_OUT = {
  title: 'Ruled out / do not retry',
  head: ['Approach / hypothesis', 'Why ruled out (evidence)', 'Revisit if'],
}

export type Checkpoint = Partial<Record<keyof typeof LABELS, string>>

const continuityOf = (doc: Doc): Heading | undefined => doc.headings.find(({ title }) => /continuity/i.test(title))
export const lastLineOf = (doc: Doc, { block, body }: Heading): number =>
  endBefore(doc, (body.at(-1) ?? block).end).line

/** Adds a labelled line to Loop continuity, making that section if need be. */
export function addEntry(draft: Draft, line: string): Draft {
  const section = continuityOf(draft.doc)
  if (!section) return draft.append(STATE_TITLE, ['## Loop continuity', '', line])
  const [list] = section.body
  const joins = list?.type === 'list' && draft.doc.lines[list.start]?.startsWith('- ')
  return joins
    ? draft.insertAfter(endBefore(draft.doc, list.end).line, [line])
    : draft.insertBlock(section.block.end - 1, [line])
}

function withEntry(draft: Draft, name: keyof typeof LABELS, text: string): Draft {
  const value = cell(draft.file, withCode(text))
  const section = continuityOf(draft.doc)
  const isInside = ({ from }: Field): boolean =>
    section !== undefined && from.line >= section.block.end && from.line <= lastLineOf(draft.doc, section)
  // People write their own priority and next action elsewhere in the file, and those words stay.
  const field = entries(draft.doc, name).find((each) => (name !== 'priority' && name !== 'next') || isInside(each))
  if (!field) return addEntry(draft, `- **${LABELS[name]}:** ${value}`)
  const from = draft.offset(field.from)
  const gap = /\s/.test(draft.text.charAt(from - 1)) ? '' : ' '
  return draft.splice(from, Math.max(from, draft.offset(field.to)), gap + value)
}

export function setCheckpoint(root: string, checkpoint: Checkpoint): Promise<void> {
  const given = Object.entries(checkpoint) as [keyof typeof LABELS, string][]
  return editing(root, (edit) =>
    edit(STATE_FILE, (draft) => given.reduce((next, [name, text]) => withEntry(next, name, text), draft)),
  )
}

function withRuledOut(draft: Draft, row: string[]): Draft {
  const { doc, file } = draft
  const table = tableLines(file, { head: RULED_OUT.head, rows: [row] })
  const section = headingOf(doc, 'ruledOut')
  if (!section) {
    const [continuity, lines] = [continuityOf(doc), [`### ${RULED_OUT.title}`, '', ...table]]
    return continuity ? draft.insertBlock(lastLineOf(doc, continuity), lines) : draft.append(STATE_TITLE, lines)
  }
  const present = allTables(doc, section.body).at(-1)
  const end = present?.blocks.at(-1)?.end
  if (present && end) {
    const cells = present.head.map((_, at) =>
      at < present.head.length - 1 ? (row[at] ?? '') : row.slice(at).join('; '),
    )
    return draft.insertAfter(end - 1, [tableRow(cells.map((text) => cell(file, text)))])
  }
  const list = flatten(section.body).findLast(({ type }) => type === 'list')
  if (list) return draft.insertAfter(endBefore(doc, list.end).line, [`- ${inline(file, row.join('; '))}`])
  return draft.insertBlock(lastLineOf(doc, section), table)
}

export function addRuledOut(root: string, approach: string, why: string, revisitIf: string): Promise<void> {
  return editing(root, (edit) => edit(STATE_FILE, (draft) => withRuledOut(draft, [approach, why, revisitIf])))
}
