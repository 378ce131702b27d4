import type { Heading } from '../markdown/document'
import type { Draft } from './draft'
import { editing } from './file'
import { inline } from './rich'
import { REPORT_TITLE, reportFile, withBody, withoutSection } from './section'
import { HANDOFF_TITLE } from '../reading/report'

const sectionOf = ({ doc }: Draft): Heading | undefined => doc.headings.find(({ title }) => title === HANDOFF_TITLE)

/** Writes the report's handoff as labelled lines. Null takes it out again. */
export function writeHandoff(root: string, lines: [label: string, text: string][] | null): Promise<void> {
  return editing(root, async (edit) =>
    edit(await reportFile(root), (draft) => {
      const section = sectionOf(draft)
      if (!lines) return section ? withoutSection(draft, section) : draft
      const body = lines.map(([label, text]) => `- **${label}:** ${inline(draft.file, text)}`)
      return withBody(draft, section, [REPORT_TITLE, HANDOFF_TITLE], ['', ...body])
    }),
  )
}
