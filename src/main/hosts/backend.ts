import { randomUUID } from 'node:crypto'
import path from 'node:path'
import PQueue from 'p-queue'
import untildify from 'untildify'
import {
  DESK_CALLS,
  type DeskMethod,
  type DeskState,
  type Params,
  type Reply,
  type Results,
  type Update,
} from '../../shared/api'
import { call } from '../../shared/call'
import { BenchError, type Failure, toFailure } from '../../shared/errors'
import type { BenchView } from '../../shared/model/bench'
import { isLooping } from '../../shared/model/loop'
import { dispatch, type Handlers } from '../app/core/dispatch'
import { attach, type Attachment, type Leaving } from './attach'
import { SETUP_HANDLERS } from './setup-api'
import { copyDemo, listFolders } from './folders'
import {
  type ConsoleBackend,
  type BackendOptions,
  guardianOf,
  type PreferenceStore,
  PRINT_PATH,
  type StoredPreferences,
} from './host'
import { stationPreferences } from './preferences'
import { Remote, REMOTE_HANDLERS } from './remote'

const RECENT_KEPT = 8
const NO_WORKSPACE: Failure = { code: 'input', message: 'No workspace is open.', next: 'Open a folder, or the demo.' }

const HANDLERS: Handlers<DeskMethod, Backend> = {
  'desk.state': (backend) => backend.state,
  'desk.open': (backend, { path: folder }) => backend.open(untildify(folder)),
  'desk.demo': (backend) => backend.open(null),
  'desk.forget': (backend, { path: folder }) =>
    backend.prefer({ recent: backend.state.recent.filter((each) => each !== folder) }),
  'desk.pick': ({ options }) => options.pickFolder?.() ?? null,
  'desk.folders': (_, { path: folder }) => listFolders(folder),
  'desk.prefer': (backend, change) => backend.prefer(change),
  'desk.print': (backend, params) => backend.print(params),
  ...SETUP_HANDLERS,
  ...REMOTE_HANDLERS,
}

class Backend implements ConsoleBackend {
  failure: Failure | null = null
  refining = new AbortController()
  readonly remote: Remote
  private attached: { workspace: Attachment; unsubscribe(): void } | null = null
  private readonly listeners = new Set<(update: Update) => void>()
  private readonly switching = new PQueue({ concurrency: 1 })
  private closed = false
  private offered: { url: string; file: string } | null = null

  constructor(
    readonly options: BackendOptions,
    private readonly store: PreferenceStore,
    private preferences: StoredPreferences,
  ) {
    this.remote = new Remote(this, options.installation, () => this.emit({ topic: 'desk', value: this.state }))
  }

  get resources(): string {
    return path.join(this.options.installation.root, 'resources')
  }

  get state(): DeskState {
    const { theme, operator, recent } = this.preferences
    const { pickFolder, installation } = this.options
    const workspace = this.attached?.workspace.root ?? null
    return {
      theme,
      operator,
      recent,
      workspace,
      failure: this.failure,
      nativeDialog: Boolean(pickFolder),
      remote: this.remote.state,
      version: installation.version,
    }
  }

  async invoke(method: string, params: unknown): Promise<Reply> {
    if (Object.hasOwn(DESK_CALLS, method)) return dispatch(HANDLERS, this, method, params)
    if (method === 'bench.stop') this.refining.abort()
    if (!this.attached) await this.switching.onIdle()
    return this.attached?.workspace.invoke(method, params) ?? { ok: false, error: NO_WORKSPACE }
  }

  subscribe(listener: (update: Update) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  async abandon(): Promise<void> {
    this.refining.abort()
    await this.attached?.workspace.invoke('bench.leave', { cause: 'closed' })
  }

  async close(cause: Leaving): Promise<BenchView | null> {
    this.closed = true
    this.refining.abort()
    const bench = (await this.detach(cause)) ?? (await this.switching.add(() => this.detach(cause)))
    await this.remote.address.close()
    return bench
  }

  async prefer(change: Partial<StoredPreferences>): Promise<null> {
    const given = Object.entries(change).filter(([, value]) => value !== undefined)
    this.preferences = { ...this.preferences, ...Object.fromEntries(given) }
    this.emit({ topic: 'desk', value: this.state })
    await this.store.write(this.preferences)
    return null
  }

  /** The open workspace stays first, since that is the one that the next launch opens. */
  remember(root: string): Promise<null> {
    const open = this.attached ? [this.attached.workspace.root] : []
    return this.prefer({ recent: [...new Set([...open, root, ...this.preferences.recent])].slice(0, RECENT_KEPT) })
  }

  async loopRoot(): Promise<string | null> {
    const workspace = this.attached?.workspace
    if (!workspace) return null
    const { run } = (await call(workspace, 'workspace.state', {})).loop
    return run && isLooping(run) ? workspace.root : null
  }

  async print({ scope, paper }: Params<'desk.print'>): Promise<Results['desk.print']> {
    const { files, verified } = await call(this, 'evidence.export', { format: 'html', scope, forCopy: true })
    const [file, { savePdf }] = [files[0]?.file ?? '', this.options]
    if (savePdf) return { saved: await savePdf(file, paper), url: null, verified }
    this.offered = { url: PRINT_PATH + randomUUID(), file }
    return { saved: null, url: this.offered.url, verified }
  }

  reportAt(url: string): string | null {
    return this.offered?.url === url ? this.offered.file : null
  }

  /** Null opens a new copy of the demo. */
  open(folder: string | null): Promise<DeskState> {
    return this.switching.add(async () => {
      if (this.closed) return this.state
      const { resources } = this
      const { installation, stayAwake } = this.options
      const { run, loop } = this.attached ? await call(this.attached.workspace, 'workspace.state', {}) : {}
      if (loop?.run && isLooping(loop.run))
        throw new BenchError('busy', 'The loop is running.', 'Let it end, or stop it.')
      if (run && run.status !== 'ended')
        throw new BenchError('busy', 'A run is under way.', 'Let it finish, or press Stop.')
      const workspace = await attach(folder ?? (await copyDemo(resources)), {
        resources,
        guardian: guardianOf(installation),
        stayAwake,
        use: 'console',
      })
      if (workspace.root === this.attached?.workspace.root) {
        await workspace.close('closed')
        return this.state
      }
      await this.detach('closed')
      await this.adopt(workspace)
      return this.state
    })
  }

  private async adopt(workspace: Attachment): Promise<void> {
    const { root } = workspace
    const state = await call(workspace, 'workspace.state', {})
    this.attached = { workspace, unsubscribe: workspace.subscribe((update) => this.emit(update)) }
    this.failure = null
    const remembered = this.remember(root)
    for (const [topic, value] of Object.entries(state)) this.emit({ topic, value } as Update)
    // When the owner goes, as `benchgate run` does when it is done, this console takes its place.
    void workspace.lost.then(async () => {
      if (this.attached?.workspace !== workspace) return
      this.attached = null
      await this.openOrExplain(root)
    })
    await remembered
  }

  async openOrExplain(folder: string | null): Promise<void> {
    await this.open(folder).catch((error: unknown) => {
      this.failure = toFailure(error)
      this.emit({ topic: 'desk', value: this.state })
    })
  }

  private async detach(cause: Leaving): Promise<BenchView | null> {
    const { attached } = this
    this.attached = null
    const bench = await attached?.workspace.close(cause)
    attached?.unsubscribe()
    return bench ?? null
  }

  private emit(update: Update): void {
    for (const listener of this.listeners) listener(update)
  }
}

export async function openBackend(options: BackendOptions): Promise<ConsoleBackend> {
  const store = options.preferences ?? stationPreferences()
  const backend = new Backend(options, store, await store.read())
  const folder = options.start === 'demo' ? null : (options.start?.folder ?? backend.state.recent[0])
  if (folder !== undefined) await backend.openOrExplain(folder)
  await backend.remote.address.sync()
  return backend
}
