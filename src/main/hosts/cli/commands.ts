import { Argument, Command, Option } from 'commander'
import { REFERENCE_TOPICS, type ReferenceTopic } from '../../../shared/model/agent'
import { EXPORT_FORMATS } from '../../../shared/model/export'
import { AGENTS, PATTERNS } from '../../../shared/model/loop'
import { PROCEDURE_KINDS } from '../../../shared/model/procedure'
import { PROMPT_NAMES } from '../../../shared/model/setup'
import {
  CLOCKS,
  DATE_ORDERS,
  DECIMALS,
  ENCODINGS,
  MARKERS,
  REMARKS,
  ROLLOVERS,
  TOTALS,
} from '../../../shared/model/table'
import type { Installation } from '../host'
import { approve, type ApproveOptions } from './approve'
import type { ConsoleOptions } from './console'
import { Context, EXIT, type ExitCode } from './context'
import { exportFiles } from './export'
import { importFile, type ImportOptions } from './import'
import type { InitOptions } from './init'
import { defineInquiries } from './inquiry-commands'
import { lease } from './lease'
import { loop } from './loop'
import { lot } from './lot'
import { merge, signRemoval } from './merge'
import { defineMilestone } from './milestone-commands'
import { reconcile, revoke, stop } from './operator'
import { copyProfile, profiles } from './profiles'
import type { WatchOptions, WebhookAction } from './remote'
import { renew } from './renew'
import { signOff } from './sign-off'
import { check, procedures, status, verify } from './reading'
import { run, type RunOptions } from './run'
import { runEach } from './run-each'
import { goOn, pause } from './run-progress'
import { sim, type SimOptions } from './sim'
import { choose, decide, DECISIONS, link } from './steps'
import type { Terminal } from './terminal'
import { isSideBySide, runPlaces } from './run-places'
import { devices } from './devices'

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value]

/** The command line. `done` is given the exit code of the command that ran. */
export function defineCommands(
  installation: Installation,
  terminal: Terminal,
  done: (code: ExitCode) => void,
): Command {
  const contextOf = (folder: string = '.'): Context => new Context(installation, folder, terminal)
  const withConsoleOptions = (command: Command): Command =>
    command.option('--demo', 'open a copy of the demo workspace').option('--port <port>', 'the port to serve on')

  const program = withConsoleOptions(new Command('benchgate'))
    .description('Opens the console of a hardware bench.')
    .argument('[dir]', 'the workspace')
    .option('--json', 'print JSON alone')
    .version(installation.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .action(async (folder: string | undefined, options: ConsoleOptions) => {
      done(await (await import('./console')).openCommand(contextOf(folder), folder, options))
    })

  const add = <Options>(
    name: string,
    summary: string,
    handler: (context: Context, options: Options) => Promise<ExitCode>,
  ): Command =>
    program
      .command(name)
      .description(summary)
      .argument('[dir]', 'the workspace', '.')
      .option('--json', 'print JSON alone')
      .action(async (folder: string, options: Options) => done(await handler(contextOf(folder), options)))

  withConsoleOptions(
    add('serve', 'serve the console to a browser on this computer', async (context, options: ConsoleOptions) =>
      (await import('./console')).serveCommand(context, options),
    ),
  ).option('--watch', 'switch the watching address on; it stays on until you switch it off in the console')
  add('watch', 'serve only a page that can watch and press Stop', async (context, options: WatchOptions) =>
    (await import('./remote')).watch(context, options),
  )
    .option('--port <port>', 'its port, which is kept for next time')
    .option('--new-secret', 'lock out whoever has the address as it was')
  program
    .command('webhook')
    .description("show, set, test or remove this computer's webhook; set and remove need a terminal")
    .addArgument(new Argument('[action]').choices(['show', 'set', 'test', 'remove']).default('show'))
    .option('--json', 'print JSON alone')
    .action(async (action: WebhookAction) => done(await (await import('./remote')).webhook(contextOf(), action)))
  add('init', 'set up a project; it overwrites nothing', async (context, options: InitOptions) =>
    (await import('./init')).init(context, options),
  )
    .addOption(
      new Option('--new <description>', 'a new project, and its objective').conflicts(['existing', 'objective']),
    )
    .option('--existing', 'the project that is in the folder')
    .option('--objective <text>', 'what an existing project should achieve')
    .option('--have <text>', 'the devices, code and data that there are')
    .option('--success <text>', 'a requirement; may be repeated', collect)
    .option('--limits <text>', 'what must not be exceeded or done; may be repeated', collect)
    .option('--reference <file>', 'a manual or a schematic; may be repeated', collect)
    .addOption(new Option('--hardware', 'it involves hardware').conflicts('softwareOnly'))
    .option('--software-only', 'it involves none')
    .option('--gate <name=command>', 'a code check, as in "test=npm test"; may be repeated', collect)
    .addOption(new Option('--agent <name>', 'the coding agent').choices(AGENTS))
    .option('--agent-command <text>', 'any other agent, which gets its prompt on standard input')
    .addOption(new Option('--pattern <name>', "the loop's pattern (sequential)").choices(PATTERNS))
    .option('--no-refine', 'run no agent on the generated documents')
    .option('--github', 'add a CI workflow, issue and pull-request templates, and labels')
    .option('--yes', 'ask nothing, even on a terminal')
    .option('--dry-run', 'print the summary, and write nothing')
    .addOption(new Option('--prompt <name>', 'only print this prompt, for any assistant').choices(PROMPT_NAMES))
  add('status', 'show the phase, requirements, approval and bench', status)
  add('procedures', 'show the validation, shutdown and rollback steps', procedures)
  add('choose', 'point a procedure at its sections; with none named, list them', choose)
    .addOption(new Option('--procedure <name>', 'which one').choices(PROCEDURE_KINDS).default('validation'))
    .option('--section <title>', 'a section that holds its steps; may be repeated', collect)
    .addOption(new Option('--auto', 'let Benchgate find them again').conflicts('section'))
  program
    .command('decide')
    .description('say whether some text in a procedure is a step')
    .argument('<place>', 'its file and first line, as in outputs/REPORT.md:42')
    .argument('[dir]', 'the workspace', '.')
    .option('--json', 'print JSON alone')
    .addOption(
      new Option('--as <what>', 'auto leaves it to Benchgate').choices(Object.keys(DECISIONS)).makeOptionMandatory(),
    )
    .action(async (place: string, folder: string, options: Parameters<typeof decide>[2]) =>
      done(await decide(contextOf(folder), place, options)),
    )
  add('link', 'have a step of the validation bear on a requirement', link)
    .requiredOption('--requirement <id>', 'the requirement')
    .requiredOption('--step <number>', 'the step, by its number')
    .option('--remove', 'take the link away')
  add('check', "report problems in the workspace's files", check)
  add('devices', "list what is plugged in, and labgrid's places, without opening anything", devices).option(
    '--coordinator <address>',
    "labgrid's coordinator; by default that of bench.yaml, or LG_COORDINATOR",
  )
  defineInquiries(program, contextOf, done)
  add('doctor', 'check this computer, and name each fix', async (context) => (await import('./doctor')).doctor(context))
  add(
    'approve',
    'show the scope and sign an approval, on a terminal',
    (context, options: ApproveOptions & { renew?: boolean }) => (options.renew ? renew : approve)(context, options),
  )
    .requiredOption('--operator <name>', 'who approves')
    .addOption(
      new Option('--renew', 'show what has changed, and give the last approval again').conflicts(
        'allow gated leases agents standing device section limit expires uses note'.split(' '),
      ),
    )
    .option(
      '--allow <classes>',
      'any of read,write,actuate,raw; without it, what the procedures need, their commands included',
    )
    .option('--gated', "let the project's own commands run through the gate, where the limits bind them")
    .option('--leases', 'let them also hold the devices themselves, where no limit binds them')
    .option('--agents', 'let agents use the approval')
    .option('--standing', 'keep the approval through changes of code')
    .option('--device <name>', 'cover only this device; may be repeated', collect)
    .option('--section <title>', 'cover only this section of the procedure; may be repeated', collect)
    .option('--limit <limit>', 'narrow a limit, as in "psu.voltage=0 V to 5 V"; may be repeated', collect)
    .option('--expires <time>', 'lapse after this long, as in "8 h"')
    .option('--uses <count>', 'lapse after this many validation runs')
    .option('--note <text>', 'words for the record')
  add('revoke', 'withdraw the approval, and make the bench safe', revoke)
    .option('--operator <name>', 'who revokes')
    .option('--reason <text>', 'why')
  add('run', 'run a procedure', (context, options: RunOptions) =>
    (isSideBySide(options) ? runPlaces : options.each ? runEach : run)(context, options),
  )
    .addOption(new Option('--procedure <name>', 'which one').choices(PROCEDURE_KINDS).default('validation'))
    .option('--rehearse', 'use simulators in place of the devices; needs no approval')
    .option('--section <title>', 'run only this section; may be repeated', collect)
    .option('--from <step>', 'begin at this step, by its number')
    .option('--serial <number>', 'the serial number of the unit under test')
    .option('--lot <name>', 'the lot that the unit belongs to')
    .option('--variant <name>', 'the product variant, where the limits differ by variant')
    .addOption(new Option('--each', 'test one unit after another, asking for each serial number').conflicts('serial'))
    .option('--place <name>', 'the labgrid place, or NAME=SERIAL; repeat it to run on several at once', collect)
    .addOption(
      new Option('--places <count>', 'run on so many of the labgrid places at once, or on "all"').conflicts('place'),
    )
    .option('--operator <name>', 'who runs it')
    .option('--unattended', 'ask nothing, even on a terminal')
  add('lot', "show a lot's yield, failures and capability", lot)
    .option('--lot <name>', 'which one; by default the one tested last')
    .option('--list', 'list the lots')
    .option('--first', "use each unit's first reading, not its last")
    .option('--simulated', 'count the simulated runs in place of the real ones')
  add('lease', "hand devices to one of the project's own programs", lease)
    .option('--place <name>', 'the labgrid place, where bench.yaml leaves a choice')
    .requiredOption('--device <name>', 'the device; may be repeated', collect)
    .option('--command <text>', 'run this, and take the devices back when it ends')
    .option('--gated', 'keep the devices, and hold what the program sends to the limits')
    .option('--rehearse', 'gated, against simulators, with no approval')
    .option('--tap', "save a serial device's traffic")
    .option('--operator <name>', 'who holds it')
  program
    .command('import')
    .description("keep a CSV or an instrument's export as human-reported evidence")
    .argument('<file>', 'the CSV file')
    .argument('[dir]', 'the workspace', '.')
    .option('--json', 'print JSON alone')
    .option('--requirement <id>', 'the requirement that it bears on')
    .option('--note <text>', 'words for the record')
    .option('--operator <name>', 'who imports it')
    .option('--dry-run', 'print what was read, and write nothing')
    .addOption(new Option('--decimal <mark>', 'the decimal mark, where 1.234 or 1,234 is unclear').choices(DECIMALS))
    .addOption(new Option('--dates <order>', 'the day, the month or the year first').choices(DATE_ORDERS))
    .addOption(new Option('--clock <form>', 'what a time such as 01:30 or 120059 is').choices(CLOCKS))
    .addOption(new Option('--totals <choice>', 'for rows that may be totals, limits or statistics').choices(TOTALS))
    .addOption(new Option('--markers <choice>', 'for a number such as -9999 that may mean no reading').choices(MARKERS))
    .addOption(new Option('--rollover <choice>', 'what a time that goes back means').choices(ROLLOVERS))
    .addOption(new Option('--remarks <choice>', 'for lines that speak of another unit or scale').choices(REMARKS))
    .option('--unit <column=unit>', 'the unit of bare numbers, as in U=mV, or their column of units')
    .option('--header <line>', 'the line of the header, where two rows could be it')
    .option('--by <column>', 'a channel for each name in this column, or "none"')
    .option('--lines <range>', 'read only these lines, such as 7-20 or 7-')
    .addOption(new Option('--encoding <name>', 'if it is not UTF-8').choices(ENCODINGS))
    .option('--x <column>', 'chart against this column, or "row"')
    .action(async (file: string, folder: string, options: ImportOptions) =>
      done(await importFile(contextOf(folder), file, options)),
    )
  add('loop', 'have a coding agent work on the project, up to the review and on after it', loop)
    .option('--agent <name>', AGENTS.join(', '))
    .option('--agent-command <command>', 'any other agent; it gets the prompt on standard input')
    .option('--model <name>', "the agent's model")
    .option('--pattern <name>', PATTERNS.join(', '))
    .option('--max-runs <count>', 'the most iterations (5)')
    .option('--max-cost <dollars>', 'the most to spend (10.00)')
    .option('--max-time <time>', 'the longest to work, as in "30 min" (2 h)')
    .option('--idle-time <time>', 'the longest that the agent may print nothing (30 min)')
    .option('--gate-time <time>', 'the longest that a code check may take (30 min)')
    .option('--merge-strategy <name>', 'continuous: squash, merge or rebase (squash)')
    .option('--ci-retry-max <count>', 'continuous: the most repairs of one pull request (2)')
    .option('--ci-start-time <time>', 'continuous: how long CI has to show a check (2 min)')
    .option('--inner <pattern>', 'nanoclaw: the pattern that "next" runs (sequential)')
    .option('--claw-session <name>', 'nanoclaw: the name that its history is kept under (default)')
    .option('--spec <file>', 'infinite, ralphinho: what is wanted (PROJECT_SPEC.md)')
    .option('--batch-size <count>', 'infinite, ralphinho: how many agents work at once (3)')
    .option('--count <count>', 'infinite: how many variants to make')
    .option('--max-passes <count>', 'ralphinho: how often a unit is tried (3)')
    .option('--wait', 'wait for the approval and the sign-off, instead of ending there')
    .option('--commit-first', 'commit the changes that are in the folder, instead of refusing to start')
    .option('--software-only', 'say that a project which had hardware has none now; on a terminal')
  defineMilestone(program, contextOf, done)
  add('mcp', "serve an agent's tools on standard input and output", async ({ folder, resources }) => {
    await (await import('../mcp')).serveMcp(folder, resources, installation)
    return EXIT.good
  })
  add('pause', 'hold the run before its next point or step; the trips stay watched', pause)
  add('continue', 'let a paused run go on', goOn)
  add('stop', 'end the run and make the bench safe', stop).option(
    '--place <name>',
    'of a run on several labgrid places, end only this one',
  )
  add('reconcile', 'record what you find after a crash, on a terminal', reconcile)
    .option('--operator <name>', 'who looked')
    .option('--found <text>', 'what was found')
  add('signoff', 'sign the project off as VALIDATED, on a terminal', signOff)
    .requiredOption('--operator <name>', 'who signs')
    .option('--reason <text>', 'why the failed and unfinished runs are set aside, in place of a question for each')
    .option('--gates', "run the project's code checks first")
  add('export', 'write the report as HTML, the readings as CSV and the results as JUnit XML', exportFiles)
    .addOption(new Option('--format <name>', 'only this one, or OpenHTF records').choices(EXPORT_FORMATS))
    .option('--run <id>', 'only this run, by its id or its record, such as E012')
    .option('--unit <serial>', 'only the runs of this unit')
    .option('--lot <name>', 'only the runs of this lot')
    .option('--all', 'everything, with rehearsals and earlier candidates')
    .option('--out <path>', 'a file or a folder to copy it to')
  add('verify', 'check the ledger and the hashes of the evidence', verify)
  add('merge', 'settle the records after a git merge, and bring back those that a checkout lacks', merge).option(
    '--operator <name>',
    'who merges',
  )
  add('removal', 'sign that missing evidence was removed on purpose, on a terminal', signRemoval)
    .requiredOption('--operator <name>', 'who signs')
    .requiredOption('--reason <text>', 'why it was removed')
    .option('--record <id>', 'only what this record lacks; may be repeated', collect)
  program
    .command('reference')
    .description('print every valid key of a topic, and what the manual says of it')
    .addArgument(new Argument('<topic>').choices(REFERENCE_TOPICS))
    .option('--json', 'print JSON alone')
    .action(async (topic: ReferenceTopic) => done(await (await import('./reference')).reference(contextOf(), topic)))
  program
    .command('profiles')
    .description('list the built-in profiles, or those that fit some words')
    .argument('[word...]', 'a maker, a model or a kind, such as rigol, DP832 or load')
    .option('--copy <name>', 'write that one into profiles/ in this folder, to be changed')
    .option('--json', 'print JSON alone')
    .action(async (words: string[], { copy }: { copy?: string }) =>
      done(await (copy ? copyProfile(contextOf(), copy) : profiles(contextOf(), words))),
    )
  program
    .command('sim')
    .description('serve simulated instruments on ptys or on TCP; with no model, list them')
    .argument('[model...]', "a simulator's name, a built-in profile or a profile file")
    .option('--tcp [port]', 'serve on 127.0.0.1, counting up from this port')
    .option('--fault <name>', 'make something go wrong; may be repeated', collect)
    .option('--json', 'print JSON alone')
    .action(async (models: string[], options: SimOptions) => done(await sim(contextOf(), models, options)))
  return program
}
