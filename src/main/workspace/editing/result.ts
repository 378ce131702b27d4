import { endBefore } from '../markdown/fields'
import { resolveInside } from '../paths'
import { phaseStatements } from '../reading/phase'
import { REPORT_FILES, RESULT_TITLE, resultSection, statusLines } from '../reading/report'
import type { Draft } from './draft'
import { editing } from './file'
import { relabel, restate } from './phase'
import { paragraph, type Rich, type RichTable, tableLines } from './rich'

function markValidated(draft: Draft): Draft {
  const statements = phaseStatements(draft.doc)
  return statusLines(draft.doc).reduceRight((next, field) => {
    const stated = statements.filter(({ line }) => line === field.from.line)
    return stated.length ? restate(next, stated, 'VALIDATED') : relabel(next, field, 'VALIDATED')
  }, draft)
}

function withResult(draft: Draft, body: string[]): Draft {
  const section = resultSection(draft.doc)
  if (!section) return draft.append('Engineering report', [`## ${RESULT_TITLE}`, ...body])
  const from = draft.endOf(section.block.end - 1)
  const last = section.body.at(-1)
  const to = last ? draft.endOf(last.type === 'list' ? endBefore(draft.doc, last.end).line : last.end - 1) : from
  return draft.replace(from, to, body.map((line) => draft.eol + line).join(''))
}

/** Writes or replaces the report's "Validation result" section, and makes its status line say VALIDATED. */
export function writeResult(root: string, paragraphs: Rich[], table: RichTable): Promise<void> {
  return editing(root, async (edit) => {
    const [usual, other] = REPORT_FILES
    const file = !(await resolveInside(root, usual)) && (await resolveInside(root, other)) ? other : usual
    await edit(file, (draft) => {
      const blocks = [...paragraphs.map((rich) => [paragraph(draft.file, rich)]), tableLines(draft.file, table)]
      const body = blocks.flatMap((lines) => (lines[0] ? ['', ...lines] : []))
      return withResult(markValidated(draft), body)
    })
  })
}
