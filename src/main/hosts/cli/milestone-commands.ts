import { type Command, Option } from 'commander'
import { ROLES } from '../../../shared/model/milestone'
import type { Context, ExitCode } from './context'
import { loop, type LoopOptions } from './loop'
import { accept, answer, assignment, create, draft, list, status, submit } from './milestone'

const LOOP_FLAGS = /^--(agent(-command)?|model|max-(runs|cost|time)|(idle|gate)-time|wait|commit-first)$/
const DRAFT_FLAGS = /^--(agent(-command)?|model|max-cost)$/

/** It borrows flags from `loop`, which has to be defined first. */
export function defineMilestone(
  program: Command,
  contextOf: (folder: string) => Context,
  done: (code: ExitCode) => void,
): void {
  const milestone = program
    .command('milestone')
    .description('take a contract through Architect, Implementer and Test Evaluator')
  const add = (usage: string, summary: string): Command =>
    milestone
      .command(usage, { isDefault: usage === 'list' })
      .description(summary)
      .argument('[dir]', 'the workspace', '.')
      .option('--json', 'print JSON alone')
  const named =
    <Options>(handler: (context: Context, name: string, options: Options) => Promise<ExitCode>) =>
    async (name: string, folder: string, options: Options): Promise<void> =>
      done(await handler(contextOf(folder), name, options))
  const loopOptions = program.commands.find((command) => command.name() === 'loop')?.options ?? []
  const borrow = (command: Command, flags: RegExp): void => {
    for (const option of loopOptions.filter(({ long = '' }) => flags.test(long))) command.addOption(option)
  }

  add('list', 'list the milestones').action(async (folder: string) => done(await list(contextOf(folder))))
  add('new <name>', 'write a contract')
    .option('--from <file>', 'a contract that is filled in, or - for standard input')
    .action(named(create))
  const drafting = add('draft <name>', 'have a coding agent draft the contract, for you to accept')
    .requiredOption('--goal <text>', 'what the milestone should achieve')
    .action(named(draft))
  borrow(drafting, DRAFT_FLAGS)
  add('accept <name>', "read an agent's draft and accept it, on a terminal").action(named(accept))
  add('status <name>', 'show its roles, verdicts and reasons').action(named(status))
  const run = add('run <name>', 'have a coding agent take each role in turn').action(
    named((context, name, options: LoopOptions) =>
      loop(context, Object.assign(options, { pattern: 'milestone', milestone: name })),
    ),
  )
  borrow(run, LOOP_FLAGS)
  add('assignment <name>', "print the current role's assignment, for any assistant or person").action(named(assignment))
  add('submit <name> <file>', 'put a report before the Orchestrator; - is standard input')
    .option('--by <name>', 'who wrote it')
    .option('--dry-run', 'judge it, and record nothing')
    .action(async (name: string, file: string, folder: string, options: { by?: string; dryRun?: boolean }) =>
      done(await submit(contextOf(folder), name, file, options)),
    )
  add('answer <name>', 'answer an escalation, on a terminal; by default the role tries again')
    .option('--note <text>', 'your guidance, which the next assignments carry')
    .addOption(new Option('--role <name>', 'go back to this role').choices(ROLES))
    .addOption(
      new Option('--accept', "let the rejected report through, unless it is the Evaluator's").conflicts('abandon'),
    )
    .option('--abandon', 'close the milestone unfinished')
    .option('--amend', 'seal CONTRACT.md as you have edited it')
    .option('--keep-changes', 'do not hold what has changed in the folder against the role')
    .option('--operator <name>', 'who answers')
    .action(named(answer))
}
