import type { Phase } from '../../../shared/model/workspace'
import type { Field } from '../markdown/fields'
import { frontBlocks, phaseFields, phaseStatements, readPhase, type Statement, statusSections } from '../reading/phase'
import type { Draft } from './draft'
import { editing } from './file'

export const STATE_FILE = 'STATE.md'
export const STATE_TITLE = 'Engineering state'

export function restate(draft: Draft, statements: Statement[], phase: Phase): Draft {
  return statements
    .toSorted((a, b) => b.line - a.line || b.column - a.column)
    .reduce(
      (next, { line, column, length }) => next.replace({ line, column }, { line, column: column + length }, phase),
      draft,
    )
}

/** Puts a phase on a `Phase:` line that states none, and keeps the words that were there. */
export function relabel(draft: Draft, { from, value }: Field, phase: Phase): Draft {
  const gap = /\s/.test(draft.text.charAt(draft.offset(from) - 1)) ? '' : ' '
  return draft.replace(from, from, gap + phase + (value ? '; was ' : ''))
}

/** Adds a paragraph to the Status section, making that the first section if there is none. */
export function addToStatus(draft: Draft, text: string, where: 'first' | 'last'): Draft {
  const { doc } = draft
  const [status] = statusSections(doc)
  if (status) {
    const last = where === 'last' ? status.body.findLast(({ type }) => type === 'paragraph') : undefined
    return draft.insertBlock((last ?? status.block).end - 1, [text])
  }
  const next = doc.headings.find(({ level }, index) => level > 1 || index > 0)
  if (!next) return draft.append(STATE_TITLE, ['## Status', '', text])
  const at = { line: next.block.start, column: 0 }
  return draft.replace(at, at, ['## Status', '', text, '', ''].join(draft.eol))
}

function withPhase(draft: Draft, phase: Phase): Draft {
  const statements = phaseStatements(draft.doc)
  const front = frontBlocks(draft.doc)
  const [label] = phaseFields(draft.doc, front)
  const inFront = statements.some(({ line }) => front.some(({ start, end }) => start <= line && line < end))
  // Several `Phase:` lines further down are a log, whose past is not rewritten.
  const restated = inFront || statements.length === 1 ? restate(draft, statements, phase) : draft
  const reads = (next: Draft): boolean => readPhase(next.doc, [])?.value === phase
  if (reads(restated)) return restated
  const relabelled = label && relabel(restated, label, phase)
  return relabelled && reads(relabelled) ? relabelled : addToStatus(restated, phase, 'first')
}

export function setPhase(root: string, phase: Phase): Promise<void> {
  return editing(root, (edit) => edit(STATE_FILE, (draft) => withPhase(draft, phase)))
}
