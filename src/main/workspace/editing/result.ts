import { phaseStatements } from '../reading/phase'
import { RESULT_TITLE, resultSection, statusLines } from '../reading/report'
import type { Draft } from './draft'
import { editing } from './file'
import { relabel, restate } from './phase'
import { paragraph, type Rich, type RichTable, tableLines } from './rich'
import { REPORT_TITLE, reportFile, withBody } from './section'

function markValidated(draft: Draft): Draft {
  const statements = phaseStatements(draft.doc)
  return statusLines(draft.doc).reduceRight((next, field) => {
    const stated = statements.filter(({ line }) => line === field.from.line)
    return stated.length ? restate(next, stated, 'VALIDATED') : relabel(next, field, 'VALIDATED')
  }, draft)
}

/** Writes or replaces the report's "Validation result" section, and makes its status line say VALIDATED. */
export function writeResult(root: string, paragraphs: Rich[], table: RichTable): Promise<void> {
  return editing(root, async (edit) =>
    edit(await reportFile(root), (draft) => {
      const blocks = [...paragraphs.map((rich) => [paragraph(draft.file, rich)]), tableLines(draft.file, table)]
      const body = blocks.flatMap((lines) => (lines[0] ? ['', ...lines] : []))
      const marked = markValidated(draft)
      return withBody(marked, resultSection(marked.doc), [REPORT_TITLE, RESULT_TITLE], body)
    }),
  )
}
