import { randomBytes } from 'node:crypto'
import type { Params } from '../../shared/api'
import { BenchError, toFailure } from '../../shared/errors'
import type { Diff } from '../../shared/model/gate'
import type { AgentRequest, LoopPlan, LoopRun, LoopView, TranscriptLine } from '../../shared/model/loop'
import { findAgent } from './agents'
import { noCost } from './budget'
import { termsOf } from './completion'
import { type LoopConfig, parseConfig, readLoopFile } from './config'
import { land } from './continuity'
import { follow } from './course'
import { Halt } from './ending'
import { commandText } from './gates'
import { Guard } from './guard'
import type { LoopHost } from './host'
import { clearGitLocks } from './linux-git-locks'
import { pickMilestone } from '../milestones/board'
import { placesOf } from '../milestones/steps'
import { isDirectionPath } from './own-files'
import { hasHardware } from './phases'
import { Repo } from './repo'
import { Session } from './session'
import type { LoopStore } from './store'
import { readTranscript } from './transcript'
import { factsOf } from './turn'
import { Workshop } from './workshop'

const DIRTY_NAMED = 5

type Start = Params<'loop.start'>

/** A run that a crash cut short goes on, with what it had spent. */
function runOf(
  config: LoopConfig,
  last: LoopRun | null,
  facts: Pick<LoopRun, 'agent' | 'hardware' | 'confined'>,
): LoopRun {
  const { pattern, maxRuns, maxCost, maxTimeMs } = config
  const resumed = last?.status === 'interrupted' && last.pattern === pattern ? last : null
  const id = `${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`
  return {
    ...{ id, pattern, baseline: [], iterations: [] },
    ...resumed,
    ...{ ...facts, status: 'running', outcome: null, reason: '', failure: null },
    budget: { runs: 0, cost: noCost(), elapsedMs: 0, ...resumed?.budget, maxRuns, maxCost, maxTimeMs },
  }
}

/** A workspace's loop: it starts one run at a time, and answers for it. */
export class Loop {
  private current: { session: Session; done: Promise<void> } | null = null
  private starting: AbortController | null = null
  private aside: Promise<unknown> | null = null
  /** Whoever started the run under way. It ends when they go. */
  caller: symbol | null = null

  constructor(
    readonly host: LoopHost,
    readonly store: LoopStore,
  ) {}

  get view(): LoopView {
    const { run, request } = this.store.state
    return { run, request }
  }

  get session(): Session | null {
    return this.current?.session ?? null
  }

  /** Whether VALIDATED may stand with no sign-off. In a project that the loop has had no part in, it is its author's word. */
  vouchesFor(candidate: string | null): boolean {
    const { run, confirmed, hardware } = this.store.state
    return confirmed === null ? run === null : !hardware && confirmed === candidate
  }

  async setRequest(request: AgentRequest | null): Promise<void> {
    if (!request && !this.store.state.request) return
    this.store.state.request = request
    this.host.changed()
    await this.store.save()
  }

  /** For the owner of a workspace: undoes what a turn that a crash cut short should not have done. Nothing is run. */
  async recover(): Promise<void> {
    const { host, store } = this
    const { run } = store.state
    if (!run || run.status === 'ended') return
    if (run.confined) await clearGitLocks(host.site.root)
    const cut = run.iterations.filter(({ status }) => status === 'running')
    for (const guard of await Guard.abandoned(store.folder)) {
      const { undone, inputs } = await guard.enforce(factsOf(host.peek(), run.hardware))
      store.state.unwitnessed.push(...inputs)
      cut.at(-1)?.reasons.push(...undone)
    }
    for (const iteration of cut) {
      Object.assign(iteration, { status: 'interrupted', activity: null })
      iteration.reasons.push('Benchgate ended in the middle of this iteration. What it had done is in the folder.')
      iteration.cost.basis = run.budget.cost.basis = 'unknown'
    }
    await land(host.site.root, store)
    Object.assign(run, { status: 'interrupted', reason: 'Benchgate ended while the loop ran. Start resumes it.' })
    await store.save()
    await host.read()
  }

  /** Gives a job a workshop for as long as it takes. */
  async inWorkshop<T>(job: (workshop: Workshop) => Promise<T>): Promise<T> {
    const workshop = await this.openWorkshop()
    return job(workshop).finally(() => workshop.close())
  }

  /** The same for a job that must not run beside the loop. Stop aborts its signal. */
  async alone<T>(
    caller: symbol,
    env: NodeJS.ProcessEnv | undefined,
    job: (workshop: Workshop, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const signal = await this.reserve(caller)
    const done = this.openWorkshop(env).then((workshop) => job(workshop, signal).finally(() => workshop.close()))
    this.aside = done.catch(() => {})
    return done.finally(() => (this.starting = null))
  }

  private async reserve(caller: symbol): Promise<AbortSignal> {
    if (this.session?.run.status === 'ended') await this.current?.done
    if (this.current) throw new BenchError('busy', 'The loop is running.', 'Let it end, or stop it.')
    if (this.starting)
      throw new BenchError('busy', 'The loop is starting, or a report is being judged.', 'Try again when that is over.')
    this.caller = caller
    return (this.starting = new AbortController()).signal
  }

  private openWorkshop(env: NodeJS.ProcessEnv = process.env): Promise<Workshop> {
    const { site, stationHome, tools } = this.host
    return Workshop.open({ root: site.root, stationHome, tools, env })
  }

  private strangers(dirty: string[]): string[] {
    const { leftover } = this.store.state
    return leftover === 'all' ? [] : dirty.filter((path) => !isDirectionPath(path) && !leftover.includes(path))
  }

  /** It runs nothing from the workspace, so it does not ask git what has changed. */
  async plan(confined: boolean): Promise<LoopPlan> {
    const standing = this.host.peek()
    const of = ({ settings, gates, hardware }: LoopConfig): LoopPlan => ({
      ...{ settings, confined, failure: null },
      gates: gates.map((gate) => ({ name: gate.name, command: commandText(gate) })),
      hardware: this.store.state.hardware || hasHardware(standing, hardware),
    })
    try {
      return of(parseConfig(await readLoopFile(this.host.site.root), {}, process.env))
    } catch (error) {
      return { ...of(parseConfig('')), failure: toFailure(error) }
    }
  }

  async start(start: Start, caller: symbol): Promise<{ id: string }> {
    const signal = await this.reserve(caller)
    const workshop = await this.openWorkshop(start.env).catch(
      (error: unknown) => ((this.starting = null), Promise.reject(error)),
    )
    try {
      const session = await this.prepare(workshop, start)
      if (signal.aborted) session.halt(signal.reason as Halt)
      const done = follow(session, start.wait ?? false).finally(() => (this.current = null))
      this.current = { session, done }
      return { id: session.run.id }
    } catch (error) {
      await workshop.close()
      throw error
    } finally {
      this.starting = null
    }
  }

  /** All that can refuse a start. Nothing is written until none of it has. */
  private async prepare(
    workshop: Workshop,
    { settings, env = process.env as Record<string, string>, commitFirst, softwareOnly }: Start,
  ): Promise<Session> {
    const { host, store } = this
    await this.recover()
    const config = parseConfig(await readLoopFile(workshop.root), settings, env)
    const standing = await host.read()
    const { objective, requirements } = standing.project
    if (!objective && requirements.length === 0 && config.pattern !== 'milestone') {
      throw new BenchError(
        'input',
        'The project has no objective.',
        standing.project.phase
          ? 'Write it in PROJECT.md.'
          : 'Set it up first, in the console or with `benchgate init`.',
      )
    }
    if (!workshop.gitFolder) {
      throw new BenchError(
        'input',
        'The folder is not a git repository, or git is not installed.',
        'Run `benchgate init --existing`.',
      )
    }
    if (config.pattern === 'milestone') config.milestone = await pickMilestone(placesOf(this), config.milestone)
    const agent = await findAgent(config.agent, workshop)
    const present = hasHardware(standing, softwareOnly ? false : config.hardware)
    if (softwareOnly && present) {
      throw new BenchError(
        'input',
        'bench.yaml or the phase says that the project has hardware.',
        'Correct that first.',
      )
    }
    const repo = new Repo(workshop)
    const dirty = await repo.dirty()
    const strangers = this.strangers(dirty)
    if (strangers.length) {
      const more = strangers.length > DIRTY_NAMED ? ` and ${strangers.length - DIRTY_NAMED} more` : ''
      const message = `The working tree has uncommitted changes: ${strangers.slice(0, DIRTY_NAMED).join(', ')}${more}.`
      if (!commitFirst)
        throw new BenchError(
          'input',
          message,
          'Commit or stash them, or have the loop commit them first (--commit-first).',
        )
      const refusal = await repo.commit('Save the work that was there before the loop', strangers)
      if (refusal) throw new BenchError('input', `${message} git refused them: ${refusal}`, 'Commit or stash them.')
    }
    const hardware = present || (store.state.hardware && !softwareOnly)
    if (!hardware && store.state.terms !== termsOf(standing, config.gates.map(commandText)))
      store.state.confirmed = null
    const run = runOf(config, store.state.run, { agent: agent.label, hardware, confined: workshop.confined })
    Object.assign(store.state, { hardware, run, stoppedGrant: null, request: null })
    await store.save()
    const resumesWork = dirty.some((path) => !isDirectionPath(path) && !strangers.includes(path))
    host.changed()
    return new Session({ host, store, config, workshop, agent, run, resumesWork })
  }

  /** Settles when the loop's processes have gone and its records are written. */
  async stop(reason: string): Promise<void> {
    const halt = new Halt({ outcome: 'stopped', reason })
    this.starting?.abort(halt)
    this.current?.session.halt(halt)
    await Promise.all([this.current?.done, this.aside])
  }

  async transcript({ iteration, from }: Params<'loop.transcript'>): Promise<TranscriptLine[]> {
    const { folder, state } = this.store
    const lines =
      this.session?.transcripts.get(iteration)?.lines ??
      (state.run ? await readTranscript(folder, state.run.id, iteration) : [])
    return lines.slice(from)
  }

  async diff({ iteration, path }: Params<'loop.diff'>): Promise<Diff> {
    const { before, after } = this.store.state.run?.iterations[iteration - 1]?.trees ?? {}
    if (!before || !after) throw new BenchError('input', `Iteration ${iteration} has changed nothing.`, 'Pick another.')
    return this.inWorkshop((workshop) => new Repo(workshop).diff(before, after, path))
  }
}
