import type { Continuity, Sourced } from '../../../shared/model/workspace'
import {
  type Block,
  type Doc,
  flatten,
  type Heading,
  perDoc,
  sourceAt,
  textOf,
  withSubsections,
} from '../markdown/document'
import { between, endBefore, type Field, fieldsIn } from '../markdown/fields'
import { oneLine, plain } from '../markdown/inline'
import { allTables } from '../markdown/tables'

const LABELS = {
  owner: /^(session |current )?owner\b/i,
  inFlight: /^(current |pending )?((action|operation)s? )?in[- ]?flight\b/i,
  attempts: /^(attempts?\b|current gap)/i,
  statesSeen: /^states seen\b/i,
  effortLimit: /^effort\b/i,
  configuration: /^loop configuration$/i,
  priority: /^current priority$/i,
  next: /^next action$/i,
  lastApplied: /^last[- ]applied\b/i,
  request: /^human (action|input|decision)s? (required|needed|requested)/i,
  ruledOut: /^(ruled[- ]out|do not retry)/i,
  other: /^((current )?(phase|status)|(last )?checkpoint|next (action|step)s?|blockers?)$/i,
}
type Entry = keyof typeof LABELS

const isEntry = (label: string): boolean => Object.values(LABELS).some((pattern) => pattern.test(label))

function extend(doc: Doc, field: Field, end: number): Field {
  const to = endBefore(doc, end)
  return { ...field, to, value: oneLine(between(doc, field.from, to)) }
}

/** An entry takes in the list that is nested under it, or that follows its bare label. */
function withDetails(doc: Doc, field: Field, blocks: Block[]): Field {
  const at = blocks.findIndex(({ type, end }) => type === 'paragraph' && end === field.to.line + 1)
  const [parent, next] = [blocks[at - 1], blocks[at + 1]]
  if (next?.type !== 'list' || field.to.column < (doc.visible[field.to.line]?.trimEnd().length ?? 0)) return field
  const nested = parent?.type === 'item' && parent.children.includes(next)
  return (nested || !field.value) && !fieldsIn(doc, [next], isEntry).length ? extend(doc, field, next.end) : field
}

/** The checkpoint's entries, written as labelled lines, as rows of a table or as headings. */
export const entriesIn = perDoc((doc): Field[] => {
  const blocks = flatten(doc.blocks)
  const lines = fieldsIn(doc, doc.blocks, isEntry).map((field) =>
    LABELS.inFlight.test(field.label) ? withDetails(doc, field, blocks) : field,
  )
  const rows = allTables(doc, doc.blocks)
    .flatMap((table) => (table.head.length === 2 ? table.rows : []))
    .flatMap(({ line, cells: [name, cell] }): Field[] => {
      if (!name || !cell) return []
      const raw = doc.visible[line]?.slice(cell.from, cell.to) ?? ''
      const to = { line, column: cell.from + raw.trimEnd().length }
      const from = { line, column: to.column - raw.trim().length }
      return [{ label: plain(name.text), value: cell.text, from, to }]
    })
  const sections = doc.headings.flatMap(({ title, body }): Field[] => {
    const first = flatten(body).find(({ type }) => type === 'paragraph')
    if (!first || !LABELS.inFlight.test(title) || fieldsIn(doc, [first], isEntry).length) return []
    const column = /^\s*([-*+]\s+)?/.exec(doc.visible[first.start] ?? '')?.[0].length ?? 0
    const from = { line: first.start, column }
    return [extend(doc, { label: title, value: '', from, to: from }, first.end)]
  })
  return [...lines, ...rows.filter(({ label }) => isEntry(label)), ...sections]
})

export function entries(doc: Doc, entry: Entry): Field[] {
  return entriesIn(doc).filter(({ label }) => LABELS[entry].test(label))
}

export function headingOf(doc: Doc, entry: Entry): Heading | undefined {
  return doc.headings.find(({ title }) => LABELS[entry].test(title))
}

export function saysNone(value: string): boolean {
  return /^[^\p{L}\p{N}]*((none|无)(?![\p{L}\p{N}])|$)/iu.test(plain(value))
}

function sourced(doc: Doc, field: Field | undefined): Sourced<string> | null {
  return field?.value ? { value: field.value, source: sourceAt(doc, field.from.line) } : null
}

function ruledOut(doc: Doc): Sourced<string>[] {
  const labelled = entries(doc, 'ruledOut')
  const blocks = flatten(doc.blocks)
  const lists = labelled.flatMap(({ to }) => {
    const next = blocks.find(({ start }) => start > to.line)
    return next?.type === 'list' || next?.type === 'table' ? [next] : []
  })
  const sections = doc.headings.filter(({ title }) => LABELS.ruledOut.test(title)).flatMap(({ body }) => body)
  const all = [...new Set([...sections, ...lists])]
  const at = (line: number, value: string): Sourced<string> => ({ value, source: sourceAt(doc, line) })
  const rows = allTables(doc, all).flatMap((table) => table.rows)
  const items = all.flatMap((block) => (block.type === 'list' ? block.children : []))
  return [
    ...labelled.map(({ from, value }) => at(from.line, value)),
    ...rows.map(({ line, cells }) => at(line, cells.flatMap(({ text }) => text || []).join(' — '))),
    ...items.map((item) => at(item.start, oneLine(textOf(doc, item)).replace(/^\S+ /, ''))),
  ].filter(({ value }) => !saysNone(value))
}

export function readContinuity(doc: Doc): Continuity {
  const first = (entry: Entry): Sourced<string> | null => sourced(doc, entries(doc, entry)[0])
  const active = entries(doc, 'inFlight').find(({ value }) => !saysNone(value))
  return {
    owner: first('owner'),
    inFlight: sourced(doc, active),
    attempts: first('attempts'),
    statesSeen: first('statesSeen'),
    effortLimit: first('effortLimit'),
    ruledOut: ruledOut(doc),
  }
}

/** The id on the `Last applied human input` line; null when there is no such line, or it names none. */
export function readLastApplied(doc: Doc): Sourced<string> | null {
  const [field] = entries(doc, 'lastApplied')
  if (!field || saysNone(field.value)) return null
  const id = /\bH\d{3,}(?:\s?(?:[-–/,]|\.\.|through|to)\s?H\d{3,})*/.exec(plain(field.value))?.[0].match(/H\d+$/)?.[0]
  return id ? { value: id, source: sourceAt(doc, field.from.line) } : null
}

export function readHumanRequest(doc: Doc): Sourced<string> | null {
  const heading = headingOf(doc, 'request')
  let request = sourced(doc, entries(doc, 'request')[0])
  if (heading) {
    const last = withSubsections(doc, heading).at(-1) ?? heading
    const value = textOf(doc, { start: heading.block.end, end: (last.body.at(-1) ?? last.block).end }).trim()
    request = { value, source: sourceAt(doc, heading.block.start) }
  }
  const nothing = /^(nothing|no (human )?action)( is)?( required| needed)?( now| yet)?(\.|$)/i
  return request && !saysNone(request.value) && !nothing.test(plain(request.value)) ? request : null
}
