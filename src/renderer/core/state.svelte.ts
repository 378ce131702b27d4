import type { Bridge, DeskState, Method, Params, Results, Update, WorkspaceState } from '../../shared/api'
import { call } from '../../shared/call'
import { type Failure, toFailure } from '../../shared/errors'
import { isLooping } from '../../shared/model/loop'
import { socketBridge } from './socket'

declare global {
  interface Window {
    benchgate?: Bridge
  }
}

/** The core's state as it last sent it. The page derives from this, and never edits it. */
class AppState {
  /** `up` only once the state has been read afresh, so that nothing older is shown as current. */
  contact = $state<'connecting' | 'up' | 'lost'>('connecting')
  desk = $state.raw<DeskState | null>(null)
  /** Why the state could not be read. */
  failure = $state.raw<Failure | null>(null)
  #topics = $state.raw<Partial<WorkspaceState>>({})
  #bridge!: Bridge

  readonly project = $derived(this.#topics.project)
  readonly gate = $derived(this.#topics.gate)
  readonly bench = $derived(this.#topics.bench)
  readonly monitor = $derived(this.#topics.monitor)
  readonly loop = $derived(this.#topics.loop)
  readonly run = $derived(this.#topics.run ?? null)
  readonly places = $derived(this.#topics.places ?? null)
  readonly panel = $derived(this.#topics.panel)
  readonly lease = $derived(this.#topics.lease ?? null)
  /** Whether the operator has the bench, through the panel or a lease that is held open. */
  readonly held = $derived(
    this.panel?.status === 'driving' || (this.lease?.run === null && this.lease.status !== 'ended'),
  )
  readonly running = $derived(this.run !== null && this.run.status !== 'ended')
  readonly runningAtPlaces = $derived(this.places?.ended === false)
  /** The loop's run, while it is under way. */
  readonly looping = $derived(this.loop?.run && isLooping(this.loop.run) ? this.loop.run : null)
  /** Whether some run has the bench. */
  readonly busy = $derived(this.running || this.runningAtPlaces)

  connect(): void {
    this.#bridge = window.benchgate ?? socketBridge((up) => (up ? void this.refresh() : (this.contact = 'lost')))
    this.#bridge.subscribe((update) => this.#apply(update))
    if (window.benchgate) void this.refresh()
  }

  call<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    // Through JSON, so that both hosts get the same: no reactive proxies, and no undefined fields.
    return call(this.#bridge, method, JSON.parse(JSON.stringify(params)) as Params<M>)
  }

  async refresh(): Promise<void> {
    try {
      this.desk = await this.call('desk.state', {})
      const { workspace } = this.desk
      const before = this.#topics
      const snapshot = workspace ? await this.call('workspace.state', {}) : {}
      if (workspace !== this.desk.workspace) return
      // A topic that arrived during the call is at least as new as the snapshot's.
      const newer = Object.entries(this.#topics).filter(([topic, value]) => value !== Reflect.get(before, topic))
      this.#topics = { ...snapshot, ...Object.fromEntries(newer) }
      this.failure = null
      this.contact = 'up'
    } catch (error) {
      this.#topics = {}
      this.failure = toFailure(error)
    }
  }

  #apply(update: Update): void {
    if (update.topic !== 'desk') {
      this.#topics = { ...this.#topics, [update.topic]: update.value }
      return
    }
    const moved = update.value.workspace !== this.desk?.workspace
    this.desk = update.value
    if (!moved) return
    this.#topics = {}
    void this.refresh()
  }
}

export const app = new AppState()

/** Resolves once a condition on reactive state holds. */
export function until(holds: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const stop = $effect.root(() => {
      $effect(() => {
        if (!holds()) return
        resolve()
        queueMicrotask(() => stop())
      })
    })
  })
}
