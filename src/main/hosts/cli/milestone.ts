import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { call } from '../../../shared/call'
import { describeCost } from '../../../shared/cost'
import { BenchError, describeFailure } from '../../../shared/errors'
import { describeEntry } from '../../../shared/milestone-words'
import {
  describeReason,
  type Entry,
  failedItems,
  MAX_PAPER_CHARS,
  type Milestone,
  type Role,
  ROLE_NAMES,
} from '../../../shared/model/milestone'
import { onProcessEnd } from '../process-end'
import { type Context, EXIT, type ExitCode, loginName } from './context'
import { type LoopOptions, settingsOf } from './loop'
import { indent } from './terminal'

const environment = (): Record<string, string> => ({ ...(process.env as Record<string, string>) })

async function readGiven(given: string): Promise<{ text: string; file: string }> {
  const file = given === '-' ? 'standard input' : given
  const bytes = await (given === '-' ? buffer(process.stdin) : readFile(given)).catch((error: Error) => {
    throw new BenchError(
      'input',
      `${file} cannot be read: ${error.message}.`,
      'Give a Markdown file, or - for standard input.',
    )
  })
  const text = new TextDecoder().decode(bytes)
  if (text.length > MAX_PAPER_CHARS)
    throw new BenchError(
      'input',
      `${file} is longer than ${MAX_PAPER_CHARS} characters.`,
      'Move logs to files of their own.',
    )
  return { text, file }
}

function entryLines(entry: Entry): string[] {
  const details = entry.kind === 'gate' ? entry.reasons.map(describeReason) : [entry.note].filter(Boolean)
  return [
    `${entry.number}. ${ROLE_NAMES[entry.role]}: ${describeEntry(entry)}`,
    ...details.map((detail) => indent(detail, '     ')),
  ]
}

function standingLines({ name, state, summary, failure, edited, proposed }: Milestone): string[] {
  const command = (words: string): string => `\`benchgate milestone ${words} ${name}\``
  const next = {
    draft: proposed
      ? `Next: edit it if need be, then ${command('accept')}.`
      : `Next: ${command('run')}, or ${command('assignment')} for another assistant or a person.`,
    escalated: `Next: ${command('answer')}.`,
  }
  const hint = failure
    ? describeFailure(failure)
    : state === 'escalated'
      ? next.escalated
      : ['draft', 'open'].includes(state) && next.draft
  return [`${name}: ${state}. ${summary}`, edited && 'CONTRACT.md has been edited since it was sealed.', hint].filter(
    (line) => typeof line === 'string',
  )
}

export async function create(context: Context, name: string, { from }: { from?: string }): Promise<ExitCode> {
  const given = from === undefined ? null : await readGiven(from)
  const milestone = await context.call('brief', 'milestone.create', { name, contract: given?.text, file: given?.file })
  const file = `milestones/${name}/CONTRACT.md`
  context.terminal.result({ ...milestone, file }, [
    `Wrote ${file}.${given ? '' : ' Fill it in.'}`,
    ...(given ? standingLines(milestone) : []),
  ])
  return EXIT.good
}

export async function draft(context: Context, name: string, options: LoopOptions): Promise<ExitCode> {
  const { terminal } = context
  const params = { name, goal: options.goal ?? '', settings: settingsOf(options), env: environment() }
  terminal.say('The agent is drafting the contract. It can take some minutes.')
  const { milestone, contract, cost } = await context.attached('run', (workspace) => {
    onProcessEnd(async (cause) => void (await workspace.invoke('bench.leave', { cause })))
    return call(workspace, 'milestone.draft', params)
  })
  const file = `milestones/${name}/CONTRACT.md`
  const lines = ['', indent(contract), `Wrote ${file}. Cost: ${describeCost(cost)}.`, ...standingLines(milestone)]
  terminal.result({ ...milestone, file, cost }, lines)
  return milestone.failure ? EXIT.notPassed : EXIT.good
}

export async function accept(context: Context, name: string): Promise<ExitCode> {
  const { terminal } = context
  terminal.requireOperator('Accepting a contract')
  let milestone = await context.call('read', 'milestone.status', { name })
  if (milestone.failure) throw BenchError.from(milestone.failure)
  if (milestone.proposed) {
    const contract = await context.call('read', 'milestone.paper', { name, file: 'CONTRACT.md' })
    terminal.say(indent(contract.replaceAll('\r', '')))
    if (await terminal.confirm('Accept this contract?'))
      milestone = await context.call('brief', 'milestone.accept', { name, contract })
  }
  terminal.result(milestone, standingLines(milestone))
  return milestone.proposed ? EXIT.notPassed : EXIT.good
}

export async function list(context: Context): Promise<ExitCode> {
  const milestones = await context.call('read', 'milestone.list', {})
  const lines = milestones.map(({ name, state, summary }) => `${name}: ${state}. ${summary}`)
  context.terminal.result(
    { milestones },
    lines.length ? lines : ['There is no milestone. Create one with `benchgate milestone new NAME`.'],
  )
  return EXIT.good
}

export async function status(context: Context, name: string): Promise<ExitCode> {
  const milestone = await context.call('read', 'milestone.status', { name })
  if (milestone.failure) throw BenchError.from(milestone.failure)
  const roles = milestone.roles.map(({ role, state }) => `${ROLE_NAMES[role]} (${state})`)
  const history = milestone.history.flatMap(entryLines).map((line) => `  ${line}`)
  context.terminal.result(milestone, [
    `Goal: ${milestone.goal}`,
    `Roles: ${roles.join(', ')}`,
    ...history,
    ...standingLines(milestone),
  ])
  return EXIT.good
}

export async function assignment(context: Context, name: string): Promise<ExitCode> {
  const assigned = await context.call('brief', 'milestone.assign', { name, env: environment() })
  context.terminal.result(assigned, [assigned.text.replaceAll('\r', '').trimEnd()])
  return EXIT.good
}

export async function submit(
  context: Context,
  name: string,
  given: string,
  options: { by?: string; dryRun?: boolean },
): Promise<ExitCode> {
  const { by = loginName(), dryRun } = options
  const { text: report, file } = await readGiven(given)
  const { gate: judged, milestone } = await context.attached('run', (workspace) => {
    onProcessEnd(async (cause) => void (await workspace.invoke('bench.leave', { cause })))
    return call(workspace, 'milestone.submit', { name, report, file, by, dryRun, env: environment() })
  })
  const lines = [...entryLines(judged), ...(dryRun ? ['Nothing was recorded.'] : standingLines(milestone))]
  context.terminal.result({ role_completion_status: judged.status, gate: judged, milestone }, lines)
  return judged.status === 1 && failedItems(judged).length === 0 ? EXIT.good : EXIT.notPassed
}

export interface AnswerOptions {
  operator?: string
  note?: string
  role?: Role
  accept?: boolean
  abandon?: boolean
  amend?: boolean
  keepChanges?: boolean
}

export async function answer(context: Context, name: string, options: AnswerOptions): Promise<ExitCode> {
  const { operator = loginName(), note = '', role, accept, abandon, amend, keepChanges } = options
  context.terminal.requireOperator('Answering for a milestone')
  const decision = abandon ? 'abandon' : accept ? 'accept' : 'retry'
  const milestone = await context.call('brief', 'milestone.answer', {
    name,
    operator,
    decision,
    note,
    role,
    amend,
    keepChanges,
    env: environment(),
  })
  context.terminal.result(milestone, standingLines(milestone))
  return EXIT.good
}
