import type { Field } from '../markdown/fields'
import { entries, saysNone } from '../reading/continuity'
import type { Draft } from './draft'
import { editing } from './file'
import { STATE_FILE, STATE_TITLE } from './phase'
import { cell } from './rich'

/** What `setInFlight` did, as plain JSON. It names text rather than places, so it outlasts other edits. */
export interface InFlightUndo {
  version: 1
  /** Benchgate's words in the entry, and the words that they took the place of. */
  ours: string
  replaced: string
  /** What then stood after ours on its line. */
  following: string
  /** All that was inserted, where there was no entry to write in. */
  added: string | null
  createdFile: boolean
}

const LABEL = '- **In-flight action:** '

function restOfLine(draft: Draft, offset: number): string {
  return /^[^\r\n]*/.exec(draft.text.slice(offset))?.[0] ?? ''
}

function addEntry(draft: Draft, ours: string): Draft {
  const section = draft.doc.headings.find(({ title }) => /continuity/i.test(title))
  if (!section) return draft.append(STATE_TITLE, ['## Loop continuity', '', LABEL + ours])
  return draft.insertBlock(section.block.end - 1, [LABEL + ours])
}

/** What a draft gained over an earlier one by a single insertion. */
function insertion(before: Draft, after: Draft): string {
  let at = 0
  while (at < before.text.length && before.text[at] === after.text[at]) at++
  return after.text.slice(at, at + after.text.length - before.text.length)
}

export function setInFlight(root: string, text: string): Promise<InFlightUndo> {
  return editing(root, async (edit) => {
    let undo: InFlightUndo = { version: 1, ours: '', replaced: '', following: '', added: null, createdFile: false }
    await edit(STATE_FILE, (draft, exists) => {
      const words = `Benchgate: ${cell(draft.file, text)}`.trim()
      const all = entries(draft.doc, 'inFlight')
      const entry = all.find(({ value }) => !saysNone(value)) ?? all[0]
      undo = { version: 1, ours: words, replaced: '', following: '', added: null, createdFile: !exists }
      if (!entry) {
        const next = addEntry(draft, words)
        undo.added = insertion(draft, next)
        return next
      }
      const from = draft.offset(entry.from)
      const line = restOfLine(draft, from)
      const gap = /\s/.test(draft.text.charAt(from - 1)) ? '' : ' '
      const none = /^([*_`]*)none\b\.?\1|^[—–-](?= |$)/i.exec(line)?.[0].replace(/\.$/, '') ?? ''
      undo.replaced = saysNone(entry.value) ? none : ''
      undo.ours = gap + words + (entry.value && !undo.replaced ? '; also: ' : '')
      undo.following = line.slice(undo.replaced.length)
      return draft.splice(from, from + undo.replaced.length, undo.ours)
    })
    return undo
  })
}

function takeBack(draft: Draft, undo: InFlightUndo): Draft | null {
  const { ours, replaced, following, added } = undo
  const whole = added ? draft.text.lastIndexOf(added) : -1
  if (added && whole >= 0) {
    const rest = draft.text.slice(whole + added.length)
    const stillAlone = restOfLine(draft, whole + added.indexOf(ours) + ours.length) === ''
    const heldNothingElse = !added.includes('## Loop') || /^\s*(#{1,2} |$)/.test(rest)
    if (stillAlone && heldNothingElse && !(undo.createdFile && rest)) {
      const next = draft.splice(whole, whole + added.length, '')
      return undo.createdFile && next.text === '' ? null : next
    }
  }
  for (const entry of entries(draft.doc, 'inFlight')) {
    const at = draft.text.indexOf(ours, draft.offset(entry.from) - 1)
    if (at < 0 || at > draft.offset(entry.to)) continue
    const end = at + ours.length
    const now = restOfLine(draft, end)
    if (now === following || !now.trim()) return draft.splice(at, end, added ? 'none' : replaced)
    // Someone has added to the entry, and "none" before their words would hide them.
    return draft.splice(at, end + (/^[\s;,.]*(also: )?/.exec(now)?.[0].length ?? 0), ours.startsWith(' ') ? ' ' : '')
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
