import { type Heading, withSubsections } from '../markdown/document'
import { endBefore } from '../markdown/fields'
import { resolveInside } from '../../system/paths'
import { REPORT_FILES } from '../reading/report'
import type { Draft } from './draft'

export const REPORT_TITLE = 'Engineering report'

/** Gives a section a new body, which begins with a blank line. A missing section is added at the file's end. */
export function withBody(
  draft: Draft,
  section: Heading | undefined,
  titles: [file: string, section: string],
  body: string[],
): Draft {
  if (!section) return draft.append(titles[0], [`## ${titles[1]}`, ...body])
  const from = draft.endOf(section.block.end - 1)
  const last = section.body.at(-1)
  const to = last ? draft.endOf(last.type === 'list' ? endBefore(draft.doc, last.end).line : last.end - 1) : from
  return draft.replace(from, to, body.map((line) => draft.eol + line).join(''))
}

export function withoutSection(draft: Draft, section: Heading): Draft {
  const { doc } = draft
  const next = doc.headings[doc.headings.indexOf(section) + withSubsections(doc, section).length]
  const from = draft.offset({ line: section.block.start, column: 0 })
  if (next) return draft.splice(from, draft.offset({ line: next.block.start, column: 0 }), '')
  return draft.splice(draft.text.slice(0, from).trimEnd().length, draft.text.length, draft.eol)
}

/** The report that there is, or else where a new one goes. */
export async function reportFile(root: string): Promise<string> {
  const [usual, other] = REPORT_FILES
  return !(await resolveInside(root, usual)) && (await resolveInside(root, other)) ? other : usual
}
