import type { Doc, Heading } from '../markdown/document'
import type { Field } from '../markdown/fields'
import { frontBlocks, phaseFields } from './phase'

/** Where a report is looked for. A new one goes in the first place. */
export const REPORT_FILES = ['outputs/REPORT.md', 'REPORT.md'] as const

export const RESULT_TITLE = 'Validation result'

/** The section of a report that Benchgate writes. */
export function resultSection(doc: Doc): Heading | undefined {
  return doc.headings.find(({ title }) => title.toLowerCase() === RESULT_TITLE.toLowerCase())
}

/** The report's own `Status:` and `Phase:` lines, which Benchgate rewrites. */
export function statusLines(doc: Doc): Field[] {
  return phaseFields(doc, frontBlocks(doc))
}
