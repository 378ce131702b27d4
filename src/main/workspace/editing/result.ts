import type { Phase } from '../../../shared/model/workspace'
import { sha256 } from '../../system/files'
import { loadDoc } from '../markdown/load'
import { phaseStatements } from '../reading/phase'
import { RESULT_TITLE, resultSection, statusLines } from '../reading/report'
import { Draft } from './draft'
import { editing } from './file'
import { relabel, restate } from './phase'
import { paragraph, type Rich, type RichTable, tableLines } from './rich'
import { REPORT_TITLE, reportFile, withBody, withoutSection } from './section'

function withPhase(draft: Draft, phase: Phase): Draft {
  const statements = phaseStatements(draft.doc)
  return statusLines(draft.doc).reduceRight((next, field) => {
    const stated = statements.filter(({ line }) => line === field.from.line)
    return stated.length ? restate(next, stated, phase) : relabel(next, field, phase)
  }, draft)
}

/** A new result goes before the report's first section, so that it is read before what was written earlier. */
function withResult(draft: Draft, paragraphs: Rich[], table: RichTable): Draft {
  const [first = [], ...rest] = paragraphs.map((rich) => [paragraph(draft.file, rich)])
  const body = [first, tableLines(draft.file, table), ...rest].flatMap((lines) => (lines[0] ? ['', ...lines] : []))
  const marked = withPhase(draft, 'VALIDATED')
  const [section, next] = [resultSection(marked.doc), marked.doc.headings.find(({ level }) => level === 2)]
  if (section || !next) return withBody(marked, section, [REPORT_TITLE, RESULT_TITLE], body)
  const at = { line: next.block.start, column: 0 }
  return marked.replace(at, at, [`## ${RESULT_TITLE}`, ...body, '', ''].join(marked.eol))
}

/** Writes or replaces the report's "Validation result" section, and makes its status line say VALIDATED. */
export function writeResult(root: string, paragraphs: Rich[], table: RichTable): Promise<void> {
  return editing(root, async (edit) => edit(await reportFile(root), (draft) => withResult(draft, paragraphs, table)))
}

/** Says above a result that it no longer holds. Its words stay, as what was signed then. */
export function withdrawResult(root: string, why: string): Promise<void> {
  return editing(root, async (edit) =>
    edit(await reportFile(root), (draft) => {
      const first = resultSection(draft.doc)?.body[0]
      if (!first || !draft.doc.lines[first.start]?.startsWith('VALIDATED')) return draft
      const at = { line: first.start, column: 0 }
      const note = paragraph(draft.file, `WITHDRAWN. The sign-off below no longer holds. ${why}`)
      return withPhase(draft.replace(at, at, [note, '', ''].join(draft.eol)), 'HARDWARE_VALIDATION')
    }),
  )
}

async function readReport(root: string): Promise<Draft> {
  const file = await reportFile(root)
  return new Draft(file, (await loadDoc(root, file, []))?.lines.join('\n') ?? '')
}

/** The report as `writeResult` would leave it. */
export async function previewResult(
  root: string,
  paragraphs: Rich[],
  table: RichTable,
): Promise<{ file: string; text: string }> {
  const { file, text } = withResult(await readReport(root), paragraphs, table)
  return { file, text }
}

/** Stands for the report's own words: not its result, its status line or its layout. */
export async function hashReport(root: string): Promise<string> {
  const draft = withPhase(await readReport(root), 'VALIDATED')
  const section = resultSection(draft.doc)
  return sha256((section ? withoutSection(draft, section) : draft).text.replace(/\s+/g, ''))
}
