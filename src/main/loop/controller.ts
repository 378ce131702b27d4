import type { Params } from '../../shared/api'
import { BenchError, toFailure } from '../../shared/errors'
import type { Diff } from '../../shared/model/gate'
import type {
  AgentRequest,
  CodeCheckResult,
  LoopPlan,
  LoopResults,
  LoopRun,
  LoopView,
  TranscriptLine,
} from '../../shared/model/loop'
import { listSome } from '../../shared/words'
import { findAgent } from './agents'
import { termsOf } from './completion'
import { type LoopConfig, parseConfig, readLoopFile } from './config'
import { settleInFlight } from './continuity'
import { listCutChanges, markCut } from './cut-iterations'
import { runLoop } from './run-loop'
import { LoopExit } from './ending'
import { takeBackMarked } from './agent-commits'
import { commandText } from './code-check-command'
import { runCodeChecks } from './code-checks'
import { enforceAbandoned } from './protected-files'
import type { LoopHost } from './host'
import { droppedBy, lastSettings, overridesOf, runOf } from './last-run'
import { clearGitLocks } from './linux-git-locks'
import { withOwnCommand } from './own-command'
import { isDirectionPath } from './own-files'
import { PastRuns } from './past-runs'
import { hasHardware } from './phases'
import { Repo } from './repo'
import { ActiveLoop } from './active-loop'
import type { LoopStore } from './store'
import { readTranscript } from './transcript'
import { factsOf } from './turn'
import { Sandbox } from './sandbox'

const DIRTY_NAMED = 5
const INTERRUPTED = 'Benchgate ended while the loop ran. Its work is kept.'

type Start = Params<'loop.start'>

/** Starts, stops and recovers a workspace's loop, one run at a time. */
export class LoopController {
  private current: { active: ActiveLoop; done: Promise<void> } | null = null
  private starting: AbortController | null = null
  private exclusiveJob: Promise<unknown> | null = null
  private listing: Promise<void> | null = null
  /** The client that started the current run. The run ends when that client disconnects. */
  caller: symbol | null = null

  constructor(
    readonly host: LoopHost,
    readonly store: LoopStore,
  ) {}

  get view(): LoopView {
    const { run, request } = this.store.state
    return { run, request }
  }

  get past(): PastRuns {
    return new PastRuns(this.store.folder)
  }

  get active(): ActiveLoop | null {
    return this.current?.active ?? null
  }

  /** Whether VALIDATED is accepted with no sign-off. */
  vouchesFor(candidate: string | null): boolean {
    const { confirmed, hardware } = this.store.state
    return confirmed !== null && !hardware && confirmed === candidate
  }

  async setRequest(request: AgentRequest | null): Promise<void> {
    if (!request && !this.store.state.request) return
    this.store.state.request = request
    this.host.changed()
    await this.store.save()
  }

  /** After a crash, undoes the forbidden changes of the interrupted turn. It runs none of the workspace's code. */
  async recover(): Promise<void> {
    const { host, store } = this
    const { run } = store.state
    if (!run || run.status === 'ended') return
    if (run.confined) await clearGitLocks(host.site.root)
    const cut = run.iterations.filter(({ status }) => status === 'running')
    for (const { undone, inputs } of await enforceAbandoned(store.folder, factsOf(host.peek(), run.hardware))) {
      store.state.unwitnessed.push(...inputs)
      cut.at(-1)?.reasons.push(...undone)
    }
    for (const iteration of cut) await markCut(store, run, iteration)
    await settleInFlight(host.site.root, store)
    Object.assign(run, { status: 'interrupted', reason: INTERRUPTED })
    run.endedAt ??= new Date().toISOString()
    await store.save()
    await host.read()
  }

  /** After `recover`, lists the changes of the iterations that the crash cut short. It runs git, as they would have. */
  listCutChanges(): Promise<void> {
    const { host, store } = this
    if (store.state.run?.status !== 'interrupted' || Object.keys(store.state.checkouts).length === 0)
      return Promise.resolve()
    return (this.listing ??= this.inSandbox((sandbox) => listCutChanges(store, sandbox))
      // Without a sandbox or a disk, the next start fails and says why.
      .catch(() => {})
      .finally(() => {
        this.listing = null
        host.changed()
      }))
  }

  /** Runs a job with a sandbox that is closed afterwards. */
  async inSandbox<T>(job: (sandbox: Sandbox) => Promise<T>): Promise<T> {
    const sandbox = await this.openSandbox()
    return job(sandbox).finally(() => sandbox.close())
  }

  /** Runs the workspace's code checks with no loop. */
  async runCodeChecks(signal: AbortSignal, names?: string[]): Promise<CodeCheckResult[]> {
    const { root } = this.host.site
    const config = this.active?.config ?? parseConfig(await readLoopFile(root))
    const results = await this.inSandbox((sandbox) =>
      runCodeChecks(sandbox, config, { cwd: root, names, signal, store: this.store }),
    )
    return this.store.noteCodeChecks(results, names)
  }

  /** Like `inSandbox`, for a job that must not run at the same time as the loop. Stop aborts its signal. */
  async runExclusive<T>(
    caller: symbol,
    env: NodeJS.ProcessEnv | undefined,
    job: (sandbox: Sandbox, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const signal = await this.reserve(caller)
    const done = this.openSandbox(env).then((sandbox) => job(sandbox, signal).finally(() => sandbox.close()))
    // The caller gets the failure. `stop` only waits for the job to end.
    this.exclusiveJob = done.catch(() => {})
    return done.finally(() => (this.starting = null))
  }

  private async reserve(caller: symbol): Promise<AbortSignal> {
    if (this.active?.run.status === 'ended') await this.current?.done
    if (this.current) throw new BenchError('busy', 'The loop is running.', 'Let it end, or stop it.')
    if (this.starting)
      throw new BenchError(
        'busy',
        'The loop is starting, or a report is being judged, or a contract drafted.',
        'Try again when that is over.',
      )
    this.caller = caller
    return (this.starting = new AbortController()).signal
  }

  private openSandbox(env: NodeJS.ProcessEnv = process.env): Promise<Sandbox> {
    const { site, stationHome, tools, resources, approvedBench } = this.host
    return Sandbox.open({ root: site.root, stationHome, tools, env: withOwnCommand(env, resources), approvedBench })
  }

  private foreignChanges(dirty: string[]): string[] {
    const { leftover } = this.store.state
    return leftover === 'all' ? [] : dirty.filter((path) => !isDirectionPath(path) && !leftover.includes(path))
  }

  /** It runs nothing from the workspace, so it does not ask git what has changed. */
  async plan(confined: boolean): Promise<LoopPlan> {
    const snapshot = this.host.peek()
    const of = ({ settings, codeChecks, hardware }: LoopConfig): LoopPlan => ({
      settings,
      last: lastSettings(this.store.state),
      confined,
      failure: null,
      gates: codeChecks.map((codeCheck) => ({ name: codeCheck.name, command: commandText(codeCheck) })),
      hardware: this.store.state.hardware || hasHardware(snapshot, hardware),
    })
    try {
      return of(parseConfig(await readLoopFile(this.host.site.root), {}, process.env))
    } catch (error) {
      return { ...of(parseConfig('')), failure: toFailure(error) }
    }
  }

  async start(start: Start, caller: symbol): Promise<LoopResults['loop.start']> {
    const signal = await this.reserve(caller)
    const sandbox = await this.openSandbox(start.env).catch((error: unknown) => {
      this.starting = null
      throw error
    })
    try {
      const { active, dropped } = await this.prepare(sandbox, start)
      if (signal.aborted) active.halt(signal.reason as LoopExit)
      const done = runLoop(active, start.wait ?? false).finally(() => (this.current = null))
      this.current = { active, done }
      return { id: active.run.id, dropped }
    } catch (error) {
      await sandbox.close()
      throw error
    } finally {
      this.starting = null
    }
  }

  /** Makes every check that can refuse a start. Nothing is written until all have passed. */
  private async prepare(
    sandbox: Sandbox,
    { settings = {}, env = process.env as Record<string, string>, commitFirst, softwareOnly }: Start,
  ): Promise<{ active: ActiveLoop; dropped: string[] }> {
    const { host, store } = this
    await this.recover()
    await this.listCutChanges()
    const config = parseConfig(await readLoopFile(sandbox.root), settings, env)
    const snapshot = await host.read()
    const { objective, requirements } = snapshot.project
    if (!objective && requirements.length === 0 && config.pattern !== 'milestone') {
      throw new BenchError(
        'input',
        'The project has no objective.',
        snapshot.project.phase
          ? 'Write it in PROJECT.md.'
          : 'Set it up first, in the console or with `benchgate init`.',
      )
    }
    if (!sandbox.gitFolder) {
      throw new BenchError(
        'input',
        'The folder is not a git repository, or git is not installed.',
        'Run `benchgate init --existing`.',
      )
    }
    if (config.pattern === 'milestone') config.milestone = await host.pickMilestone(config.milestone)
    const agent = await findAgent(config.agent, sandbox)
    const present = hasHardware(snapshot, softwareOnly ? false : config.hardware)
    if (softwareOnly && present) {
      throw new BenchError(
        'input',
        'bench.yaml or the phase says that the project has hardware.',
        'Correct that first.',
      )
    }
    const repo = new Repo(sandbox)
    // Benchgate ended in the middle of a run, perhaps after the agent had committed.
    if (store.state.leftover === 'all') await takeBackMarked(repo)
    const dirty = await repo.dirty()
    const foreignChanges = this.foreignChanges(dirty)
    if (foreignChanges.length) {
      const message = `The working tree has uncommitted changes: ${listSome(foreignChanges, DIRTY_NAMED)}.`
      if (!commitFirst)
        throw new BenchError(
          'input',
          message,
          'Commit or stash them, or have the loop commit them first (--commit-first).',
        )
      const refusal = await repo.commit('Save the work that was there before the loop', foreignChanges)
      if (refusal)
        throw new BenchError('input', `${message} They could not be committed. ${refusal}`, 'Commit or stash them.')
    }
    const hardware = present || (store.state.hardware && !softwareOnly)
    if (!hardware && store.state.terms !== termsOf(snapshot, config.codeChecks.map(commandText)))
      store.state.confirmed = null
    const { run: last, request } = store.state
    const dropped = droppedBy(config, store.state)
    const run = runOf(config, last, { agent: agent.label, hardware, confined: sandbox.confined })
    if (run.id !== last?.id) {
      if (last) await this.past.keep({ run: last, request, settings: lastSettings(store.state) })
      store.state.request = null
    }
    const overrides = overridesOf(config, settings, env)
    Object.assign(store.state, { hardware, run, overrides, checkouts: {}, stoppedGrant: null })
    await store.save()
    const resumesWork = dirty.some((path) => !isDirectionPath(path) && !foreignChanges.includes(path))
    // The copy of work that a person has since dropped or committed is theirs to delete.
    if (!resumesWork) store.state.keptBranch = null
    host.changed()
    return { active: new ActiveLoop({ host, store, config, sandbox, agent, run, resumesWork }), dropped }
  }

  /** Settles when the loop's processes have gone and its records are written. */
  async stop(reason: string): Promise<void> {
    const halt = new LoopExit({ outcome: 'stopped', reason })
    this.starting?.abort(halt)
    this.current?.active.halt(halt)
    await Promise.all([this.current?.done, this.exclusiveJob, this.listing])
  }

  /** With no id, the current run. */
  private async find(id: string | undefined): Promise<LoopRun | null> {
    const { run } = this.store.state
    return id === undefined || id === run?.id ? run : (await this.past.get(id)).run
  }

  async transcript({ run: id, iteration, from }: Params<'loop.transcript'>): Promise<TranscriptLine[]> {
    const run = await this.find(id)
    const live = this.active?.run === run ? this.active.transcripts.get(iteration) : undefined
    return (live?.lines ?? (run ? await readTranscript(this.store.folder, run.id, iteration) : [])).slice(from)
  }

  async diff({ run: id, iteration, path }: Params<'loop.diff'>): Promise<Diff> {
    const { trees, commit } = (await this.find(id))?.iterations[iteration - 1] ?? {}
    const { before, after } = trees ?? {}
    if (!before || !after) throw new BenchError('input', `Iteration ${iteration} has changed nothing.`, 'Pick another.')
    return this.inSandbox(async (sandbox) => {
      const repo = new Repo(sandbox)
      // No branch leads to these trees, so git's garbage collection removes them in time.
      if ((await repo.ask(['diff-tree', '--name-only', before, after])) !== null) return repo.diff(before, after, path)
      const next = commit ? `See its commit with \`git show ${commit.slice(0, 12)}\`.` : 'Its transcript is kept.'
      throw new BenchError('input', 'git no longer has the files as this iteration found and left them.', next)
    })
  }
}
