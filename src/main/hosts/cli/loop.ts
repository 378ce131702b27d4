import { call } from '../../../shared/call'
import { alarmOf, type BenchView } from '../../../shared/model/bench'
import { describeCost } from '../../../shared/cost'
import { describeWeakening, WEAKENED_TITLE } from '../../../shared/model/code-checks'
import { type LoopRun, type LoopSettings, SETTING_NAMES } from '../../../shared/model/loop'
import { describePull } from '../../../shared/model/pulls'
import { coalesced } from '../../system/time'
import type { Attachment } from '../attach'
import { onProcessEnd } from '../process-end'
import { converse } from './claw'
import { isTroubled } from '../../gate/safety'
import { type Context, EXIT, type ExitCode } from './context'
import { indent, type Terminal } from './terminal'
import { tellWeakened } from './weakened'

const TOLD_CHARS = 500

export type LoopOptions = Record<string, string | undefined> & {
  wait?: boolean
  commitFirst?: boolean
  softwareOnly?: boolean
}

/** Commander gives `--max-runs` as `maxRuns`. */
export function settingsOf(options: LoopOptions): LoopSettings {
  const given = SETTING_NAMES.map((name) => [
    name,
    options[name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())],
  ])
  return Object.fromEntries(given.filter(([, value]) => value !== undefined)) as LoopSettings
}

/** Prints a loop's progress as it comes. */
class Teller {
  /** How much of each iteration's transcript has been told; -1 once it all has, with its result. */
  private readonly told = new Map<number, number>()
  /** What it was last said to be doing between iterations. */
  private between = ''
  private warnings: string[] = []
  /** What was last told of each branch. */
  private readonly pulls = new Map<string, string>()

  constructor(
    private readonly workspace: Attachment,
    private readonly terminal: Terminal,
  ) {}

  /** Bad news does not wait for the agent's turn to end. */
  warn(bench: BenchView): void {
    const tripped = bench.trips.map(({ fired }) => fired && `TRIPPED at ${fired.at}: ${fired.detail}`)
    const warnings = [alarmOf(bench), ...tripped].filter((each) => each !== null)
    for (const warning of warnings) if (!this.warnings.includes(warning)) this.terminal.say(`! ${warning}`)
    this.warnings = warnings
  }

  async tell({ iterations, status, reason, pattern, pulls = [], claw }: LoopRun): Promise<void> {
    const { terminal, told } = this
    for (const {
      number,
      title,
      status,
      lines,
      reasons,
      gates: codeChecks,
      skippedGates: skippedCodeChecks = [],
      weakened = [],
      cost,
    } of iterations) {
      const from = told.get(number)
      if (from === -1) continue
      if (from === undefined) terminal.say(`Iteration ${number}: ${title}`)
      const fresh =
        lines > (from ?? 0) ? await call(this.workspace, 'loop.transcript', { iteration: number, from: from ?? 0 }) : []
      const margin = ['sequential', 'continuous'].includes(claw?.inner ?? pattern) ? '  ' : `  ${number}| `
      terminal.say(
        ...fresh.filter(({ kind }) => kind !== 'prompt').map(({ text }) => indent(text.slice(0, TOLD_CHARS), margin)),
      )
      told.set(number, status === 'running' ? (from ?? 0) + fresh.length : -1)
      if (status === 'running') continue
      const results = codeChecks.map(({ name, passed }) => `${name} ${passed ? 'passed' : 'FAILED'}`)
      results.push(...skippedCodeChecks.map(({ name }) => `${name} not run`))
      terminal.say(
        `  Iteration ${number}: ${[status, ...results].join(', ')}. Cost: ${describeCost(cost)}.`,
        ...reasons.map((each) => indent(each, '  ! ')),
        ...weakened.map((each) => `  ! ${WEAKENED_TITLE}. ${describeWeakening(each)}`),
      )
    }
    for (const pull of pulls.filter(({ detail }) => detail)) {
      const line = `${describePull(pull)} ${pull.detail} ${pull.url ?? ''}`.trim()
      if (this.pulls.get(pull.branch) !== line) terminal.say(line)
      this.pulls.set(pull.branch, line)
    }
    // The code checks that come before the first iteration can take minutes.
    const between = status === 'waiting' ? `Waiting: ${reason}` : status === 'running' ? reason : ''
    if (between && between !== this.between) terminal.say(between)
    this.between = between
  }
}

function follow(workspace: Attachment, terminal: Terminal, id: string): Promise<LoopRun> {
  const teller = new Teller(workspace, terminal)
  const over = new AbortController()
  let conversation: Promise<void> | undefined
  return new Promise<LoopRun>((resolve, reject) => {
    let latest: LoopRun | null = null
    const catchUp = coalesced(async () => {
      const run = structuredClone(latest)
      if (run?.id !== id) return
      await teller.tell(run)
      if (run.status === 'prompting' && run.claw && !conversation) {
        const caughtUp = (): Promise<LoopRun | null> =>
          look()
            .then(catchUp)
            .then(() => latest)
        conversation = converse(workspace, terminal, run.claw, caughtUp, over.signal).catch(reject)
      }
      if (run.status === 'ended') resolve(run)
    })
    const see = (run: LoopRun | null): void => void ((latest = run), catchUp().catch(reject))
    workspace.subscribe((update) => {
      if (update.topic === 'bench') teller.warn(update.value)
      if (update.topic === 'loop') see(update.value.run)
    })
    const look = (): Promise<void> => call(workspace, 'workspace.state', {}).then(({ loop }) => see(loop.run), reject)
    void look()
      .then(() => workspace.lost)
      .then(look)
  }).finally(() => (over.abort(), conversation))
}

export function loop(context: Context, options: LoopOptions): Promise<ExitCode> {
  const { terminal } = context
  const { wait, commitFirst, softwareOnly } = options
  if (softwareOnly) terminal.requireOperator('Saying that a project has no hardware')
  return context.attached('console', async (workspace) => {
    onProcessEnd(async (cause) => void (await workspace.invoke('bench.leave', { cause })))
    const env = process.env as Record<string, string>
    const { id, dropped = [] } = await call(workspace, 'loop.start', {
      settings: settingsOf(options),
      wait,
      commitFirst,
      softwareOnly,
      env: { ...env },
    })
    terminal.say(...dropped)
    const run = await follow(workspace, terminal, id)
    const {
      outcome,
      reason,
      iterations,
      budget,
      confined,
      failure,
      agent,
      hardware,
      pattern,
      variants,
      units,
      pulls,
      claw,
    } = run
    const { project, bench } = await call(workspace, 'workspace.state', {})
    const facts = { id, pattern, agent, hardware, confined, phase: project.phase?.value ?? null, bench: bench.state }
    terminal.result(
      {
        ...facts,
        cost: budget.cost,
        history: iterations,
        weakened: run.weakened ?? [],
        ...{ variants, units, pulls, claw },
        ...(failure && { error: failure }),
        reason,
        // To a program, leaving the prompt is one more way of stopping.
        outcome: outcome === 'exited' ? 'stopped' : outcome,
        iterations: iterations.length,
      },
      [
        ...(variants ?? []).map(({ status, branch, direction }) => `${status.padEnd(8)} ${branch}  ${direction}`),
        ...(units ?? []).map(({ status, id, title }) => `${status.padEnd(8)} ${id}  ${title}`),
        ...tellWeakened(run.weakened),
        `${outcome}: ${reason}`,
        `Iterations: ${iterations.length}. Cost: ${describeCost(budget.cost)}. The agent ran ${confined ? 'confined' : 'unconfined'}.`,
      ],
    )
    if (failure?.code === 'input') return EXIT.badInput
    // Making variants has no end but its limit.
    const hasVariant = outcome === 'limit' && variants?.some(({ status }) => status === 'passed')
    return (outcome === 'validated' ||
      outcome === 'completed' ||
      outcome === 'exited' ||
      outcome === 'awaiting_review' ||
      hasVariant) &&
      !isTroubled(bench.state)
      ? EXIT.good
      : EXIT.notPassed
  })
}
