import path from 'node:path'
import type { CodeCheckResult } from '../../shared/model/loop'
import {
  type AnswerEntry,
  describeReason,
  type Entry,
  failedItems,
  type VerdictEntry,
  paperName,
  ROLE_NAMES,
} from '../../shared/model/milestone'
import { readText } from '../system/files'
import { quoted } from '../workspace/editing/rich'
import { oneLine } from '../workspace/markdown/inline'
import { describeCodeChecks, section } from '../loop/prompts'
import { type BenchFacts, needsBench, realRuns } from './bench-evidence'
import { CONTRACT_FILE } from './contract'
import type { StoredMilestone } from './stored-milestone'
import { comesBefore, summaryOf } from './progress'
import { describeEvidence, DUTIES } from './roles'

/** Puts untrusted text on one line, and escapes anything that Markdown would interpret. */
const inert = (text: string): string => oneLine(text).replace(/[\\`*<|]|\](?=\()/g, '\\$&')

export async function template(
  resources: string,
  name: string,
  values: Record<string, string | number> = {},
): Promise<string> {
  const text = await readText(path.join(resources, 'milestones', 'templates', `${name}.md`))
  if (text === null) throw new Error(`The template ${name}.md is missing from this installation.`)
  const filled = text.replaceAll('\r\n', '\n').replace(/\{\{(\w+)\}\}(\n\n)?/g, (_, key: string, gap: string = '') => {
    const value = String(values[key] ?? '').trimEnd()
    return value && value + gap
  })
  return `${filled.trimEnd()}\n`
}

/** What a role needs from earlier turns: the accepted reports, and why the work was sent back. */
function handover({ stored: { history, papers }, contract, turn }: StoredMilestone): string {
  const paper = (title: string, entry: Entry | undefined, kind: string): string =>
    entry ? section(title, [quoted(papers[paperName(entry, kind)]?.trim() ?? '')]) : ''
  const verdicts = history.filter((entry) => entry.kind === 'gate')
  const standing = contract.roles
    .filter((role) => comesBefore(role, turn.role))
    .map((role) =>
      paper(
        `The ${ROLE_NAMES[role]}'s report`,
        verdicts.findLast((entry) => entry.role === role),
        'report',
      ),
    )
  const last = verdicts.at(-1)
  const rejected = last?.status === 0 && !comesBefore(last.role, turn.role) ? last : undefined
  const checked = verdicts.findLast(({ status, items }) => status === 1 && items.length > 0)
  const notes = history.flatMap((entry) =>
    entry.kind === 'answer' && entry.note ? [`${inert(entry.by)}:\n${quoted(entry.note)}`] : [],
  )
  return [
    ...standing,
    checked && failedItems(checked).length
      ? paper(`The ${ROLE_NAMES[checked.role]} found failures in the work`, checked, 'report')
      : '',
    paper(`This report from the ${ROLE_NAMES[rejected?.role ?? turn.role]} was rejected`, rejected, 'report'),
    paper('Why it was rejected', rejected, 'gate'),
    section('What the person in charge has said', notes),
  ].join('')
}

export async function assignmentText(
  resources: string,
  milestone: StoredMilestone,
  codeChecks: string[],
  bench: BenchFacts,
): Promise<string> {
  const { name, turn, contract, stored } = milestone
  const { role, number } = turn
  const items = contract.criteria.map(({ id }) => `| ${id} | | |`).join('\n')
  const onBench = contract.criteria.filter(({ text }) => needsBench(text, bench)).map(({ id }) => id)
  const runs = realRuns(bench).map(({ evidence, verdict }) => `${evidence.join(', ')} (${verdict})`)
  const hardware = [
    `These pass only on a real validation run of the current candidate, cited by its E record: ${onBench.join(', ')}. A simulation does not count.`,
    `Such runs so far, newest first: ${runs.join(', ') || 'none'}.`,
  ]
  return template(resources, 'assignment', {
    name,
    role,
    number,
    title: ROLE_NAMES[role],
    task: DUTIES[role].task,
    evidence: describeEvidence(role),
    report: milestone.pathOf(paperName(turn, 'report')),
    gates: codeChecks.map((codeCheck) => `\`gate:${codeCheck}\``).join(', ') || 'none',
    contract: quoted(stored.papers[CONTRACT_FILE]?.trim() ?? ''),
    criteria:
      role === 'evaluator'
        ? section(
            'The items',
            contract.criteria.map(({ id, text }) => `- ${id}: ${text}`),
          )
        : '',
    hardware: role === 'evaluator' && onBench.length ? section('Hardware items', hardware) : '',
    handover: handover(milestone),
    form: quoted((await template(resources, role, { name, items })).trim()),
  })
}

/** The stored milestone already holds the entry. */
export function verdictText(
  resources: string,
  milestone: StoredMilestone,
  entry: VerdictEntry,
  changed: string[],
  codeChecks: CodeCheckResult[],
): Promise<string> {
  const { role, number, status, at, by, reasons, items, candidate } = entry
  return template(resources, 'gate', {
    name: milestone.name,
    role,
    number,
    status,
    at,
    by: inert(by),
    title: ROLE_NAMES[role],
    candidate: candidate ?? 'none',
    report: paperName(entry, 'report'),
    next: inert(summaryOf(milestone.progress, milestone.stored.history)),
    reasons: section(
      'Reasons',
      reasons.map((reason) => `- ${inert(describeReason(reason))}`),
    ),
    items: section('Items', status ? items.map(({ name, result }) => `- ${inert(name)}: ${result}`) : []),
    changed: section(
      'Files that changed',
      changed.map((file) => `- ${inert(file)}`),
    ),
    gates: section('Code checks that Benchgate ran', describeCodeChecks(codeChecks)),
  })
}

export function answerText(resources: string, { name }: StoredMilestone, entry: AnswerEntry): Promise<string> {
  const { role, decision, at, by, note, amended, keptChanges } = entry
  const yesNo = (value: boolean): string => (value ? 'yes' : 'no')
  return template(resources, 'answer', {
    name,
    role,
    decision,
    at,
    by: inert(by),
    amended: yesNo(amended),
    kept: yesNo(keptChanges),
    note: section('Note', [note && quoted(note)]),
  })
}
