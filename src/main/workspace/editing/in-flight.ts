import type { Field } from '../markdown/fields'
import { oneLine } from '../markdown/inline'
import { entries, saysNone } from '../reading/continuity'
import { addEntry } from './checkpoint'
import type { Draft } from './draft'
import { editing } from './file'
import { STATE_FILE } from './phase'
import { cell } from './rich'

/** What `setInFlight` did, as plain JSON. It names text rather than places, so it outlasts other edits. */
export interface InFlightUndo {
  version: 1
  /** Benchgate's words in the entry, and the words that they took the place of. */
  ours: string
  replaced: string
  /** What then stood after ours in the entry. */
  following: string
  /** All that was inserted, where there was no entry to write in. */
  added: string | null
  createdFile: boolean
}

const LABEL = '- **In-flight action:** '

function restOfEntry(draft: Draft, entry: Field, offset: number): string {
  return oneLine(draft.text.slice(offset, Math.max(offset, draft.offset(entry.to))))
}

/** What a draft gained over an earlier one by a single insertion. */
function insertion(before: Draft, after: Draft): string {
  let at = 0
  while (at < before.text.length && before.text[at] === after.text[at]) at++
  return after.text.slice(at, at + after.text.length - before.text.length)
}

/** `keep` is given the undo before the file changes, so that a kill cannot leave an entry that nobody can take back. */
export function setInFlight(
  root: string,
  text: string,
  keep?: (undo: InFlightUndo) => Promise<void>,
): Promise<InFlightUndo> {
  return editing(root, async (edit) => {
    let undo: InFlightUndo = { version: 1, ours: '', replaced: '', following: '', added: null, createdFile: false }
    const withEntry = (draft: Draft, exists: boolean): Draft => {
      const words = `Benchgate: ${cell(draft.file, text)}`.trim()
      const all = entries(draft.doc, 'inFlight')
      const entry = all.find(({ value }) => !saysNone(value)) ?? all[0]
      undo = { version: 1, ours: words, replaced: '', following: '', added: null, createdFile: !exists }
      if (!entry) {
        const next = addEntry(draft, LABEL + words)
        undo.added = insertion(draft, next)
        return next
      }
      const from = draft.offset(entry.from)

      const gap = /\s/.test(draft.text.charAt(from - 1)) ? '' : ' '
      const none = /^([*_`]*)none\b\.?\1|^[—–-](?= |$)/i.exec(entry.value)?.[0].replace(/\.$/, '') ?? ''
      undo.replaced = saysNone(entry.value) ? none : ''
      undo.ours = gap + words + (entry.value && !undo.replaced ? '; also: ' : '')
      undo.following = restOfEntry(draft, entry, from + undo.replaced.length)
      return draft.splice(from, from + undo.replaced.length, undo.ours)
    }
    await edit(STATE_FILE, async (draft, exists) => {
      const next = withEntry(draft, exists)
      await keep?.(undo)
      return next
    })
    return undo
  })
}

/** The draft without the entry or section that was added; undefined once that holds someone else's words too. */
function withoutAdded(draft: Draft, added: string, createdFile: boolean): Draft | null | undefined {
  const at = draft.text.lastIndexOf(added)
  const rest = draft.text.slice(at + added.length)
  if (at < 0 || (createdFile && rest) || (/^## Loop/m.test(added) && !/^\s*(#{1,2} |$)/.test(rest))) return undefined
  const next = draft.splice(at, at + added.length, '')
  return createdFile && next.text === '' ? null : next
}

function takeBack(draft: Draft, { ours, replaced, following, added, createdFile }: InFlightUndo): Draft | null {
  for (const entry of entries(draft.doc, 'inFlight')) {
    const at = draft.text.indexOf(ours, draft.offset(entry.from) - 1)
    if (at < 0 || at > draft.offset(entry.to)) continue
    const end = at + ours.length
    const now = restOfEntry(draft, entry, end)
    if (now && now !== following) {
      // Someone has added to the entry, and "none" before their words would hide them.
      const joint = /^[\s;,.]*(also: )?/.exec(draft.text.slice(end))?.[0] ?? ''
      return draft.splice(at, end + joint.length, ours.startsWith(' ') ? ' ' : '')
    }
    const removed = added ? withoutAdded(draft, added, createdFile) : undefined
    return removed === undefined ? draft.splice(at, end, added ? 'none' : replaced) : removed
  }
  return draft
}

function toNone(draft: Draft, { from, to }: Field): Draft {
  return draft.replace(from, to, /\s/.test(draft.text.charAt(draft.offset(from) - 1)) ? 'none' : ' none')
}

/** With an undo, removes Benchgate's own words and nothing else. Without one, makes the entry "none". */
export function clearInFlight(root: string, undo?: InFlightUndo): Promise<void> {
  return editing(root, (edit) =>
    edit(STATE_FILE, (draft) => {
      if (undo) return takeBack(draft, undo)
      const active = entries(draft.doc, 'inFlight').filter(({ value }) => !saysNone(value))
      return active.sort((a, b) => b.from.line - a.from.line).reduce(toNone, draft)
    }),
  )
}
