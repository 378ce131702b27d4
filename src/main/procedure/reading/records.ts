// Tells records from instructions by their shape: outcomes that are filled in, and fields that are left blank.
import type { Ruling } from '../../../shared/model/procedure'
import type { Row, Table } from '../../workspace/markdown/tables'
import { readStatus } from '../../workspace/reading/status'
import { isInstruction } from './wording'

/** Why a passage may be no step, and how it is taken until the operator says otherwise. */
export type Doubt = Pick<Ruling, 'reason' | 'isStep' | 'unclear'>

export const passedOver = (reason: Doubt['reason'], unclear = false): Doubt => ({ reason, isStep: false, unclear })
export const keptInDoubt = (reason: Doubt['reason']): Doubt => ({ reason, isStep: true, unclear: true })

const OUTCOME = /^(current |last |actual )?(status|results?|verdict|outcome|done|evidence|pass ?\/ ?fail)\b/i
const OBSERVED = /^(measured|observed|observation|actual|got|date)\b/i
const CITES = /\bE\d{3}|\d{4}-\d\d-\d\d/
const DIRECTS = /procedure|action|\bstep|instruction|expected|how|^do\b/i
const SENDS = /command|query|send/i

/** Whether a cell is no more than the place where a step's outcome is noted. */
export const isBareOutcome = (column: string, text: string): boolean =>
  OUTCOME.test(column) && /^\W*($|(PASS|FAIL|UNTESTED|BLOCKED|E\d{3})\b)/.test(text)

const BLANK = /^(?:[\s_.…*`]|<[^<>]*>|\[[^[\]]*\]|\{[^{}]*\}|YYYY-MM-DD|TBD|PASS\s*(?:[/|]|or)\s*FAIL.*)*$/i
const RECORD_FIELD = /^(date|timestamp|operator|results?|verdict|claim|method|outcome)\b/i

/** Whether lines are mostly a record's fields, as in `Date:` or `Result: <PASS or FAIL>`, and are not filled in. */
export function isForm(lines: string[]): boolean {
  const fields = lines.flatMap((line) => {
    const [, name, value = ''] = /^[\s>*_+-]*(\p{Lu}[^:*]{0,40})\**:\**(.{0,200})$/u.exec(line) ?? []
    return name ? [{ name, value }] : []
  })
  const blanks = fields.filter(({ value }) => BLANK.test(value)).length
  const isOfRecord = fields.some(({ name }) => RECORD_FIELD.test(name))
  return isOfRecord && blanks >= 2 && fields.length * 2 >= lines.filter((line) => line.trim()).length
}

export function doubtOfTable({ head, rows }: Table): Doubt | null {
  const most = (holds: (text: string, column: string) => boolean): boolean =>
    rows.filter(({ cells }: Row) => cells.some(({ text }, at) => holds(text, head[at] ?? ''))).length * 2 >= rows.length
  const has = (column: RegExp): boolean => head.some((name) => column.test(name))
  const judged = most(
    (text, column) => (OUTCOME.test(column) && readStatus(text) !== null) || /^\W*(PASS|FAIL|E\d{3})\b/.test(text),
  )
  if (judged && !has(DIRECTS) && !has(SENDS)) return passedOver('results')
  if (head.length === 2 && !has(DIRECTS) && isForm(rows.map(({ cells }) => cells.map(({ text }) => text).join(': '))))
    return passedOver('template', true)

  const hasFigure = (text: string): boolean => /\d/.test(text) && !BLANK.test(text)
  const observed = most(
    (text, column) => (OBSERVED.test(column) && hasFigure(text)) || (OUTCOME.test(column) && CITES.test(text)),
  )
  const ended = most(
    (text, column) =>
      OUTCOME.test(column) && !BLANK.test(text) && /^(PASS|FAIL|OK\b|[✅❌])/u.test(readStatus(text) ?? text),
  )
  if (!observed && !ended) {
    // Figures under "Result" are what was found, or what to expect.
    const figures = most((text, column) => /^results?$/i.test(column) && hasFigure(text))
    return figures && !has(DIRECTS) && !has(SENDS) ? keptInDoubt('results') : null
  }
  // Steps whose outcomes were noted beside them are steps still.
  const instructs = most((text, column) => !OUTCOME.test(column) && isInstruction(text))
  return instructs || (has(DIRECTS) && !observed) ? keptInDoubt('results') : passedOver('results', true)
}
