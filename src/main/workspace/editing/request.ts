// STATE.md's "Human action required".
import { headingOf } from '../reading/continuity'
import { lastLineOf } from './checkpoint'
import type { Draft } from './draft'
import { editing } from './file'
import { STATE_FILE, STATE_TITLE } from './phase'
import { inline, withCode } from './rich'
import { withBody } from './section'

/** The five parts of a request to the human. */
export interface HumanRequest {
  known: string
  blocker: string
  action: string
  result: string
  next: string
}

const PARTS = { known: 'Known', blocker: 'Boundary', action: 'Action', result: 'Result to return', next: 'Next' }
/** A request that ends in this is Benchgate's, which withdraws it once it has been met. */
const SIGNATURE = "Asked by Benchgate's loop."
const REQUEST_TITLES: [string, string] = [STATE_TITLE, 'Human action required']

export function requestLines(file: string, request: HumanRequest): string[] {
  return Object.entries(PARTS).map(
    ([part, label]) => `- **${label}:** ${inline(file, withCode(request[part as keyof HumanRequest].trim()))}`,
  )
}

const ALARM = '**Not safe:**'

/** The lines of a request, less Benchgate's own request. */
function withoutOwn(lines: string[]): string[] {
  const end = lines.indexOf(SIGNATURE)
  if (end < 0) return lines
  const known = lines.slice(0, end).findLastIndex((line) => line.startsWith(`- **${PARTS.known}:**`))
  const start = Math.max(0, known)
  return lines.toSpliced(start, end + 1 - start)
}

const withoutAlarm = (lines: string[]): string[] => lines.filter((line) => !line.startsWith(ALARM))

/** Whether the section's text has the bad news of the bench. */
export const hasAlarm = (text: string | undefined): boolean =>
  (text ?? '').split('\n').some((line) => line.startsWith(ALARM))

/** What others than Benchgate ask in the section's text, or null. */
export const askedByOthers = (text: string | undefined): string | null =>
  withoutAlarm(withoutOwn((text ?? '').split('\n')))
    .join('\n')
    .trim() || null

/** `edit` is given the section's lines, and gives its new paragraphs, or null to leave it. */
function editRequest(root: string, edit: (present: string[], file: string) => string[][] | null): Promise<void> {
  return editing(root, (change) =>
    change(STATE_FILE, (draft: Draft) => {
      const { doc } = draft
      const section = headingOf(doc, 'request')
      const parts = edit(section ? doc.lines.slice(section.block.end, lastLineOf(doc, section) + 1) : [], draft.file)
      if (!parts) return draft
      const texts = parts.map((lines) => lines.join('\n').trim()).filter((text) => !/^(\W*none\b[^\n]*)?$/i.test(text))
      const body = (texts.length ? texts : ['None.']).flatMap((text) => ['', ...text.split('\n')])
      return withBody(draft, section, REQUEST_TITLES, body)
    }),
  )
}

/** Null withdraws Benchgate's own request. Anyone else's words in that section stay, above Benchgate's. */
export function setHumanRequest(root: string, request: HumanRequest | null): Promise<void> {
  return editRequest(root, (present, file) => {
    if (!request && !present.includes(SIGNATURE)) return null
    return [withoutOwn(present), request ? [...requestLines(file, request), '', SIGNATURE] : []]
  })
}

/** Puts the bad news of the bench before all else in the section. Null takes it out. */
export function setAlarm(root: string, alarm: string | null): Promise<void> {
  return editRequest(root, (present, file) => {
    const others = withoutAlarm(present)
    if (!alarm && others.length === present.length) return null
    return [alarm ? [`${ALARM} ${inline(file, withCode(alarm))}`] : [], others]
  })
}

/** Empties the section, whoever wrote it. The caller has kept its words. */
export function closeHumanRequest(root: string): Promise<void> {
  return editing(root, (edit) =>
    edit(STATE_FILE, (draft) => {
      const section = headingOf(draft.doc, 'request')
      if (!section) return draft
      const last = draft.endOf(lastLineOf(draft.doc, section))
      return draft.replace(draft.endOf(section.block.end - 1), last, ['', '', 'None.'].join(draft.eol))
    }),
  )
}
