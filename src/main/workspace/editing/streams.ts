import type { WorkStream } from '../../../shared/model/workspace'
import { outlineNoteIn, SPEC_FILE, streamsIn } from '../reading/streams'
import type { Draft } from './draft'
import { editing } from './file'

export function withStreamsDone(draft: Draft, states: WorkStream['state'][]): Draft {
  return streamsIn(draft.doc)
    .flatMap(({ stream, mark }) => (states.includes(stream.state) ? [mark] : []))
    .sort((a, b) => b.from.line - a.from.line)
    .reduce((next, { from, to, text }) => next.replace(from, to, text.replaceAll('\n', draft.eol)), draft)
}

/** Marks each work stream that is in one of these states as done. */
export function closeStreams(root: string, states: WorkStream['state'][]): Promise<void> {
  return editing(root, (edit) => edit(SPEC_FILE, (draft) => withStreamsDone(draft, states)))
}

export function withoutOutlineNote(draft: Draft): Draft {
  const note = outlineNoteIn(draft.doc)
  if (!note) return draft
  const end = draft.doc.lines[note.end]?.trim() === '' ? note.end + 1 : note.end
  return draft.replace({ line: note.start, column: 0 }, { line: end, column: 0 }, '')
}

export function dropOutlineNote(root: string): Promise<void> {
  return editing(root, (edit) => edit(SPEC_FILE, withoutOutlineNote))
}
