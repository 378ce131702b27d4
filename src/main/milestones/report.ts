import { type VerdictEntry, type Role, ROLE_NAMES } from '../../shared/model/milestone'
import { codeSpans } from '../workspace/markdown/inline'
import { fold } from '../system/paths'
import { type Citation, citationsIn, pathOf } from './citations'
import { DUTIES, roleNamed } from './roles'
import { bare, type Field, keyOf, narrow, type Row, Sheet } from './sheet'

type Result = VerdictEntry['items'][number]['result']

export interface Claim {
  line: number
  text: string
  evidence: string
  citations: Citation[]
}

export interface Item extends Claim {
  /** Null for any other word. */
  result: Result | null
}

export interface Report {
  sheet: Sheet
  status: Field
  claims: Claim[]
  items: Item[]
  files: { line: number; path: string }[]
  commands: { line: number; command: string; ran: boolean }[]
}

const TITLES = {
  findings: ['发现', '调研结果'],
  sources: ['来源', '资料来源'],
  users: ['用户'],
  requirements: ['需求'],
  non_goals: ['非目标'],
  code_map: ['代码地图'],
  conventions: ['约定'],
  boundaries: ['边界', '模块边界'],
  interfaces: ['接口'],
  data_flow: ['数据流'],
  risks: ['风险'],
  trade_offs: ['tradeoffs', '权衡', '取舍'],
  design: ['how it follows the design', '设计'],
  changed_files: ['files changed', '变更文件', '修改的文件', '修改文件'],
  commands: ['commands and results', 'commands run', '命令', '命令与结果', '命令和结果'],
  claims: ['claims and evidence', '声明', '声明与证据', '结论与证据'],
  procedure: ['test procedure', '步骤', '测试步骤', '测试流程'],
  items: ['检查项', '测试项'],
  not_claimed: ['must not claim', '未声称', '不作声明'],
}

const WORDS: Record<Result, string[]> = {
  pass: ['pass', 'passed', '通过'],
  fail: ['fail', 'failed', '失败', '未通过', '不通过'],
  not_run: ['not_run', '未运行', '未执行', '未测试'],
}

function resultOf(text: string): Result | null {
  const key = keyOf(text.replace(/[\p{Extended_Pictographic}\uFE0F✓✗.。]/gu, ''))
  return (Object.keys(WORDS) as Result[]).find((result) => WORDS[result].includes(key)) ?? null
}

/** Splits at the first match in the narrowed text, and keeps the words as they were written. */
function cut(text: string, at: RegExp): [string, string] {
  const match = at.exec(narrow(text))
  return match ? [text.slice(0, match.index), text.slice(match.index + match[0].length)] : [text, '']
}

const EVIDENCE = /[*\s]{0,4}(evidence|证据)\**\s*:\**|\|/i

function claimOf({ line, text, cells }: Row): Claim {
  const [claim, evidence] = cells ? [cells[0] ?? '', cells.slice(1).join(' ')] : cut(text, EVIDENCE)
  // A sentence with no label for its evidence may still cite some.
  return { line, text: bare(claim), evidence, citations: citationsIn(cells || evidence ? evidence : text) }
}

/** An item in a list is cut at its punctuation, so that its result can be found as in a table. */
const PAUSE = /((?:[:|,;。()—]|\.\s|\s[-–]\s)+)/

function itemOf({ line, text, cells }: Row): Item {
  const pieces = cells ?? narrow(text).split(PAUSE)
  const results = pieces.map((piece, index) => (index > 0 ? resultOf(piece) : null))
  const at = results.findIndex(Boolean)
  const name = pieces.slice(0, Math.max(cells ? at : at - 1, 1)).join(cells ? ': ' : '')
  const evidence = cells ? cells.slice(at + 1).join(' ') : text.slice(pieces.slice(0, at + 2).join('').length)
  // A pass that comes with another result, or with a reservation, does not count as a pass.
  const others = [
    ...results,
    ...narrow(evidence)
      .split(PAUSE)
      .map(resultOf)
      .filter((each) => each === 'not_run'),
  ]
  const reserved = /not\\?_run/i.test(text) || /^(but|except|partial(ly)?|partly)\b|^(但|部分)/i.test(bare(evidence))
  const hedged = results[at] === 'pass' && (reserved || others.includes('fail') || others.includes('not_run'))
  return {
    line,
    text: bare(name),
    result: hedged ? null : (results[at] ?? null),
    evidence,
    citations: citationsIn(evidence),
  }
}

/** A row names its files first. What follows them is a description. */
function filesOf({ line, text, cells }: Row): Report['files'] {
  const first = (cells?.[0] ?? text).replace(
    /^\**(added|new|changed|modified|removed|deleted|新增|修改|删除)[*:：\s]+/i,
    '',
  )
  const spans = /^\**(`[^`]+`[*,，、\s]*(and )?)+/.exec(first)?.[0]
  const link = /^\[([^\]]+)\]\(/.exec(first)?.[1]
  const names = spans
    ? codeSpans(spans)
    : [link ?? cut(first, /:(?![\\/])|\s[-–]\s|—|\s?\((?=[^/]*$)(?![^)]*\)\S*\.\w)/)[0]]
  return names.map((name) => ({ line, path: pathOf(name.replace(/[*`]|\\(?=_)/g, '')) }))
}

function commandOf({ line, text, cells }: Row): Report['commands'][number] {
  const span = /`[^`]+`/.exec(text)
  const [command = '', ...rest] =
    cells ?? (span ? [span[0], text.slice(span.index + span[0].length)] : cut(text, /:\s|:(?=\P{ASCII})|→|->|—|\|/u))
  const result = bare(rest.join(' ')).replace(/^[^\p{L}\p{N}✓✔✅❌]+/u, '')
  return { line, command: bare(command), ran: result !== '' && resultOf(result.split(PAUSE)[0] ?? '') !== 'not_run' }
}

/** Throws if the text is not this role's report on this milestone. Missing parts are left to the Orchestrator. */
export function parseReport(file: string, text: string, expected: { name: string; role: Role }): Report {
  // Another role's title, such as "Design", is only a heading here.
  const markers = [...DUTIES[expected.role].parts, 'claims', 'items', 'not_claimed']
  const titles = Object.fromEntries(Object.entries(TITLES).filter(([marker]) => markers.includes(marker)))
  const sheet = new Sheet(file, text, titles)
  sheet.requireVersion('milestone_report')
  const assignment = sheet.field('milestone_assignment')
  if (assignment)
    throw sheet.error(assignment.line, 'This is an assignment, and not a report.', 'Submit only the report.')
  const [status, ...repeats] = sheet.values('role_completion_status')
  if (!status)
    throw sheet.error(
      1,
      'The report has no line "role_completion_status: 1", or 0.',
      'Use the form at the end of the assignment.',
    )
  const other = repeats.find(({ value }) => value !== status.value)
  if (other)
    throw sheet.error(
      other.line,
      `role_completion_status is "${other.value}" here, and "${status.value}" on line ${status.line}.`,
      'Keep one.',
    )
  const [milestone, role] = [sheet.field('milestone', '里程碑'), sheet.field('role', '角色')]
  if (milestone && fold(milestone.value) !== fold(expected.name))
    throw sheet.error(
      milestone.line,
      `This report is for the milestone "${milestone.value}", and not ${expected.name}.`,
      'Submit it there, or correct the line.',
    )
  if (role && roleNamed(role.value) !== expected.role)
    throw sheet.error(
      role.line,
      `This report is from "${role.value}", and it is the ${ROLE_NAMES[expected.role]}'s turn.`,
      `Submit the report whose role is ${expected.role}.`,
    )
  const rows = (marker: string): Row[] =>
    (sheet.part(marker)?.rows ?? []).filter(({ text }) => !/^(none|n\/a|无)[.。]?$/i.test(bare(text)))
  return {
    sheet,
    status,
    claims: rows('claims').map(claimOf),
    items: rows('items').map(itemOf),
    files: rows('changed_files').flatMap(filesOf),
    commands: rows('commands').map(commandOf),
  }
}
