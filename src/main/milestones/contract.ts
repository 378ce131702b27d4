import { CORE_ROLES, type Role, ROLES } from '../../shared/model/milestone'
import { codeSpans } from '../workspace/markdown/inline'
import { roleNamed } from './roles'
import { bare, narrow, type Row, Sheet } from './sheet'

export const CONTRACT_FILE = 'CONTRACT.md'

/** Something that the Evaluator has to give a result for. */
export interface Criterion {
  id: string
  text: string
}

export interface Contract {
  goal: string
  roles: Role[]
  /** The globs that limit what the Implementer may change. With none, the scope is not enforced. */
  paths: string[]
  /** What done means, and then the evidence required. */
  criteria: Criterion[]
  forbidden: string[]
}

const TITLES = {
  roles: ['角色'],
  goal: ['objective', '目标'],
  scope: ['范围'],
  paths: ['路径'],
  done: ['what done means', 'done means', 'definition of done', '完成标准', '完成定义'],
  evidence: ['evidence required', 'required evidence', '所需证据', '证据要求'],
  must_not_claim: ['不得声称', '禁止声称'],
}

/** The id that a text begins with, as `DONE-1`. */
export function criterionId(text: string): string | null {
  const [, kind, number] = /^\W*(DONE|EVIDENCE)[-_ ‐-–]?(\d+)(?!\d)/i.exec(bare(text)) ?? []
  return kind ? `${kind.toUpperCase()}-${Number(number)}` : null
}

function criteriaOf(sheet: Sheet, kind: string, rows: Row[]): Criterion[] {
  const seen = new Set<string>()
  return rows.map(({ text, line }, at) => {
    const id = criterionId(text) ?? `${kind}-${at + 1}`
    if (seen.has(id) || !id.startsWith(kind))
      throw sheet.error(
        line,
        `${id} is used twice, or is in the wrong part.`,
        `Number these items ${kind}-1, ${kind}-2 and so on.`,
      )
    seen.add(id)
    const words = criterionId(text) ? text.replace(/^[^0-9０-９]*[0-9０-９]+[*`\s:：.、]*/, '') : text
    if (!words) throw sheet.error(line, `${id} says nothing.`, 'Write it, or remove it.')
    return { id, text: words }
  })
}

/** The forbidden phrases of an item: its quoted parts or, if it has none, its whole text split at `|`. */
function phrasesOf({ text, cells }: Row): string[] {
  const quoted = [...narrow(text).matchAll(/["“「『`]([^"”」』`]+)["”」』`]/g)].map((match) => match[1] ?? '')
  const phrases = quoted.length ? quoted : (cells ?? narrow(text).split('|'))
  return phrases.map((phrase) => bare(phrase).replace(/[.。;,]$/, '')).filter((phrase) => /[\p{L}\p{N}]/u.test(phrase))
}

function rolesOf(sheet: Sheet): Role[] {
  const field = sheet.values('roles', '角色').find(({ value, line }) => value && sheet.lines[line - 1]?.match(/[:：]/))
  const rows = field ? [{ text: field.value, line: field.line }] : (sheet.part('roles')?.rows ?? [])
  const named = rows.flatMap(({ text, line }) =>
    bare(text)
      .split(/[,、;[\]]| and /)
      .filter((word) => word.trim())
      .map((word) => {
        const role = roleNamed(word)
        if (!role) throw sheet.error(line, `"${word.trim()}" is not a role.`, `Use ${ROLES.join(', ')}.`)
        return role
      }),
  )
  return ROLES.filter((role) => CORE_ROLES.includes(role) || named.includes(role))
}

export function parseContract(file: string, text: string): Contract {
  const sheet = new Sheet(file, text, TITLES)
  sheet.requireVersion('milestone_contract')
  const filled = (marker: string): { text: string; rows: Row[] } => {
    const part = sheet.part(marker)
    if (!part) throw sheet.error(1, `The contract has no [${marker}] part.`, `Add a heading that ends in [${marker}].`)
    if (!part.rows.length) throw sheet.error(part.line, `The [${marker}] part is empty.`, 'Fill it in.')
    return part
  }
  const goal = filled('goal').text
  filled('scope')
  const criteria = [
    ...criteriaOf(sheet, 'DONE', filled('done').rows),
    ...criteriaOf(sheet, 'EVIDENCE', filled('evidence').rows),
  ]
  const forbidden = filled('must_not_claim').rows.flatMap((row) => {
    const phrases = phrasesOf(row)
    if (
      phrases.length === 1 &&
      /^(do not|don't|must not|never) (claim|say)|^(不得|不要|禁止|不能)(声称|宣称)/i.test(phrases[0] ?? '')
    )
      throw sheet.error(
        row.line,
        'This is an instruction, and reports are searched for phrases.',
        'Put the forbidden words in quotation marks.',
      )
    return phrases.filter((phrase) => !/^(none|nothing|无)$/i.test(phrase))
  })
  const paths = (sheet.part('paths')?.rows ?? []).flatMap(({ text }) =>
    text.includes('`') ? codeSpans(text) : text.split(/[,，、]\s*(?![^{]*\})/),
  )
  return { goal, roles: rolesOf(sheet), paths, criteria, forbidden }
}
