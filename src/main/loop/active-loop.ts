import { describeFailure, toFailure } from '../../shared/errors'
import type { SkippedCodeCheck } from '../../shared/model/code-checks'
import type { CodeCheckResult, Iteration, LoopRun, TranscriptLine } from '../../shared/model/loop'
import { abortable, sleep } from '../system/time'
import type { Agent } from './agents'
import { atLimit, noCost, requireRun } from './budget'
import type { LoopConfig } from './config'
import { LoopExit } from './ending'
import { runCodeChecks } from './code-checks'
import type { LoopHost, ProjectSnapshot } from './host'
import { type Jobs, paceOf, PACES } from './pace'
import { Repo } from './repo'
import type { LoopStore } from './store'
import { Transcript } from './transcript'
import type { Sandbox } from './sandbox'

export const TICK_MS = 100
const SHOW_EVERY_TICKS = 20
/** A crash loses no more of the time that was spent. */
const SAVE_EVERY_TICKS = 100
const UNTIMED_STATUSES: LoopRun['status'][] = ['paused', 'waiting', 'prompting']

export interface ActiveLoopParts {
  host: LoopHost
  store: LoopStore
  /** The configuration as it was when the loop started. */
  config: LoopConfig
  sandbox: Sandbox
  agent: Agent
  run: LoopRun
  /** Whether the folder holds work that an earlier run left uncommitted. */
  resumesWork: boolean
}

/** One run of the loop: its budget, its clock, and the bookkeeping that every pattern shares. */
export class ActiveLoop {
  readonly host: LoopHost
  readonly store: LoopStore
  readonly config: LoopConfig
  readonly sandbox: Sandbox
  readonly agent: Agent
  readonly run: LoopRun
  readonly resumesWork: boolean
  /** The workspace's own checkout. */
  readonly repo: Repo
  readonly transcripts = new Map<number, Transcript>()
  /** The code checks' last results in the workspace. Null until they have been run. */
  codeChecks: CodeCheckResult[] | null = null
  /** The same, but kept when the files change. */
  lastCodeChecks: CodeCheckResult[] | null = null
  /** What a pattern adds to every agent's briefing. */
  extraBriefing = ''
  /** What a pattern has to tell the operator before the first iteration's work. */
  readonly notices: string[] = []
  private readonly abort = new AbortController()
  private readonly clock: NodeJS.Timeout
  private wake: (() => void) | null = null
  private paused: Promise<void> | null = null
  private readonly jobs: Jobs = { parallel: 0, held: 0, limited: 0 }
  /** Why the last agent that met a rate limit waits. */
  private limitReason = ''

  constructor({ host, store, config, sandbox, agent, run, resumesWork }: ActiveLoopParts) {
    this.host = host
    this.store = store
    this.config = config
    this.sandbox = sandbox
    this.agent = agent
    this.run = run
    this.resumesWork = resumesWork
    this.repo = new Repo(sandbox)
    let [lastMs, ticks] = [performance.now(), 0]
    this.clock = setInterval(() => {
      const [passedMs, { budget }] = [performance.now() - lastMs, run]
      lastMs += passedMs
      if (UNTIMED_STATUSES.includes(run.status)) return
      budget.elapsedMs += Math.round(passedMs)
      if (budget.elapsedMs >= budget.maxTimeMs) this.halt(atLimit('The time limit is reached.', 'max_time'))
      if (++ticks % SHOW_EVERY_TICKS === 0) host.changed()
      if (ticks % SAVE_EVERY_TICKS === 0) this.saveSoon()
    }, TICK_MS)
  }

  /** Aborts on Stop and at the time limit. Its reason says how the loop ends. */
  get signal(): AbortSignal {
    return this.abort.signal
  }

  get root(): string {
    return this.sandbox.root
  }

  halt(reason: LoopExit | Error): void {
    if (this.signal.aborted) return
    this.setStatus('stopping')
    this.abort.abort(reason)
  }

  /** `running` stands for whichever pace the work has. */
  setStatus(status: LoopRun['status'], reason = ''): void {
    if (this.signal.aborted) return
    const shown = status === 'running' ? paceOf(this.jobs, this.paused !== null) : status
    Object.assign(this.run, { status: shown, reason: shown === 'limited' ? this.limitReason : reason })
    this.host.changed()
  }

  setPaused(paused: boolean): void {
    if (paused) this.paused ??= new Promise((resolve) => (this.wake = resolve))
    else {
      this.wake?.()
      this.paused = null
    }
    this.showPace()
  }

  private showPace(): void {
    if (PACES.some((pace) => pace === this.run.status)) this.setStatus('running')
  }

  private async counted<T>(kind: keyof Jobs, job: () => Promise<T>): Promise<T> {
    this.jobs[kind] += 1
    this.showPace()
    try {
      return await job()
    } finally {
      this.jobs[kind] -= 1
      this.showPace()
    }
  }

  /** Runs one of several jobs that work side by side. A pause has taken hold only once each has stopped. */
  alongside<T>(job: () => Promise<T>): Promise<T> {
    return this.counted('parallel', job)
  }

  /** Waits while the loop is paused, and throws if it has been stopped. */
  async waitIfPaused(): Promise<void> {
    while (this.paused) await this.hold(this.paused)
    this.signal.throwIfAborted()
  }

  private hold(pause: Promise<void>): Promise<void> {
    return this.counted('held', () => abortable(pause, this.signal))
  }

  waitForRateLimit(ms: number, reason: string): Promise<void> {
    this.limitReason = reason
    return this.counted('limited', () => sleep(ms, this.signal))
  }

  async read(): Promise<ProjectSnapshot> {
    return this.noteHardware(await this.host.read())
  }

  /** A project that has gained hardware is a hardware project from then on. */
  noteHardware(snapshot: ProjectSnapshot): ProjectSnapshot {
    if (snapshot.bench.devices.length) this.store.state.hardware = this.run.hardware = true
    return snapshot
  }

  async save(): Promise<void> {
    this.host.changed()
    await this.store.save()
  }

  /** For what is only of use after a crash. A disk that fails is reported by the next `save`. */
  private saveSoon(): void {
    this.store.save().catch(() => {})
  }

  /** Starts an iteration in the checkout `cwd`. It uses one run of the budget, unless it only repairs an earlier iteration's work. */
  async begin(title: string, cwd: string, spends = true): Promise<Iteration> {
    await this.waitIfPaused()
    const { run } = this
    if (spends) requireRun(run.budget)
    if (spends) run.budget.runs += 1
    const iteration: Iteration = {
      number: run.iterations.length + 1,
      title,
      startedAt: new Date().toISOString(),
      status: 'running',
      activity: null,
      summary: '',
      reasons: [],
      denials: [],
      gates: [],
      cost: noCost(),
      changes: [],
      trees: null,
      commit: null,
      lines: 0,
    }
    run.iterations.push(iteration)
    this.store.state.checkouts[iteration.number] = cwd === this.root ? null : cwd
    this.transcripts.set(iteration.number, new Transcript(this.store.folder, run.id, iteration))
    for (const text of this.notices.splice(0)) this.say(iteration, { kind: 'error', text })
    await this.save()
    return iteration
  }

  async end(iteration: Iteration, status: Iteration['status']): Promise<void> {
    Object.assign(iteration, { status, activity: null })
    // A transcript that cannot be saved is no reason to end the work.
    await this.transcripts
      .get(iteration.number)
      ?.flush()
      .catch(() => {})
    this.transcripts.delete(iteration.number)
    delete this.store.state.checkouts[iteration.number]
    await this.save()
  }

  /** Ends an iteration whose steps threw. Stop and a limit interrupt it, and anything else is its failure. */
  endOn(iteration: Iteration, error: unknown): Promise<void> {
    if (iteration.status !== 'running') return this.end(iteration, iteration.status)
    const interrupted = error instanceof LoopExit || this.signal.aborted
    if (!interrupted) this.say(iteration, { kind: 'error', text: describeFailure(toFailure(error)) })
    return this.end(iteration, interrupted ? 'interrupted' : 'failed')
  }

  say(iteration: Iteration, line: TranscriptLine): void {
    this.transcripts.get(iteration.number)?.add(line)
    this.host.changed()
  }

  /** Says what the iteration is doing now. */
  note(iteration: Iteration, activity: string): void {
    iteration.activity = activity
    this.say(iteration, { kind: 'note', text: activity })
    this.saveSoon()
  }

  /** Runs the code checks as they were when the loop started. */
  async runCodeChecks(iteration: Iteration | null, cwd: string = this.root): Promise<CodeCheckResult[]> {
    const begins = ({ name }: { name: string }): void =>
      iteration
        ? this.note(iteration, `Running the code check "${name}"`)
        : this.setStatus('running', `Running the code check "${name}".`)
    const skippedCodeChecks: SkippedCodeCheck[] = []
    const job = { cwd, signal: this.signal, store: this.store, begins, skipped: skippedCodeChecks }
    const results = await runCodeChecks(this.sandbox, this.config, job)
    if (iteration) Object.assign(iteration, { gates: results, skippedGates: skippedCodeChecks })
    else this.setStatus('running')
    if (cwd === this.root) this.codeChecks = this.lastCodeChecks = await this.store.noteCodeChecks(results)
    return results
  }

  /** The code checks' last results. The first time, they are run, and kept as the baseline. */
  async baseline(): Promise<CodeCheckResult[]> {
    if (this.codeChecks) return this.codeChecks
    const results = await this.runCodeChecks(null)
    if (this.run.iterations.length === 0) this.run.baseline = results
    return results
  }

  async close(): Promise<void> {
    clearInterval(this.clock)
    this.run.endedAt = new Date().toISOString()
    await this.sandbox.close()
  }
}
