import type { Doc, Heading } from '../markdown/document'
import type { Field } from '../markdown/fields'
import { frontBlocks, phaseFields } from './phase'

/** Where a report is looked for. A new one goes in the first place. */
export const REPORT_FILES = ['outputs/REPORT.md', 'REPORT.md'] as const

export const RESULT_TITLE = 'Validation result'
/** The section that the loop writes when it cannot go on. */
export const HANDOFF_TITLE = 'Handoff from the loop'

export function resultSection(doc: Doc): Heading | undefined {
  return doc.headings.find(({ title }) => title.toLowerCase() === RESULT_TITLE.toLowerCase())
}

/** The sections that Benchgate writes, in which no procedure is looked for. */
export function ownSections(doc: Doc): Heading[] {
  return doc.headings.filter((heading) => heading === resultSection(doc) || heading.title === HANDOFF_TITLE)
}

/** The report's own `Status:` and `Phase:` lines, which Benchgate rewrites. */
export function statusLines(doc: Doc): Field[] {
  return phaseFields(doc, frontBlocks(doc))
}
