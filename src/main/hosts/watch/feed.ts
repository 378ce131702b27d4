import type { Bridge, WorkspaceState } from '../../../shared/api'
import { call } from '../../../shared/call'
import { BenchError } from '../../../shared/errors'
import type { WatchState } from '../../../shared/model/remote'
import type { Run } from '../../../shared/model/run'
import { coalesced, sleep } from '../../system/time'
import { watchState } from './state'

/** However many watch, the workspace is asked no more often than this. */
const SPACING_MS = 200

/** Keeps a workspace's state for all watchers, with one subscription that none of them can change. */
export class Feed {
  readonly close: () => void
  private topics: Partial<WorkspaceState> = {}
  private isWhole = false
  private lastRun: { id: string; run: Run | null } | null = null
  private askedMs = -Infinity

  constructor(private readonly source: Bridge) {
    this.close = source.subscribe((update) => {
      if (update.topic !== 'desk') this.topics = { ...this.topics, [update.topic]: update.value }
    })
    // With no workspace open yet, the first watcher's call tries again, and is told why it fails.
    this.read().catch(() => {})
  }

  /** Settles only once the workspace's owner has answered, so one that hangs is never shown as current. */
  readonly read = coalesced(async (): Promise<WatchState> => {
    await sleep(Math.max(0, this.askedMs + SPACING_MS - performance.now()), null)
    this.askedMs = performance.now()
    const reply = await this.source.invoke('workspace.ping', {})
    // An owner of an older release does not know the call, and has answered all the same.
    if (!reply.ok && !reply.error.message.includes('workspace.ping')) throw BenchError.from(reply.error)
    if (!this.isWhole) {
      const snapshot = await call(this.source, 'workspace.state', {})
      this.topics = { ...snapshot, ...this.topics }
      this.isWhole = true
    }
    await this.findLastRun()
    const state = this.topics as WorkspaceState
    const last = this.lastRun?.id === this.lastIdOf(state) ? this.lastRun?.run : null
    return watchState({ ...state, run: state.run ?? last ?? null }, Date.now())
  })

  /** After a crash the newest run has no record yet, and the one before must not pass for it. */
  private lastIdOf({ run, bench, project }: WorkspaceState): string | undefined {
    return run || bench.interruption || project.continuity.inFlight ? undefined : project.runs[0]?.id
  }

  /** A run that a command began leaves the topics when that command exits. Its record has it. */
  private async findLastRun(): Promise<void> {
    const id = this.lastIdOf(this.topics as WorkspaceState)
    if (!id || id === this.lastRun?.id) return
    // A record that is missing or altered is no result to show.
    this.lastRun = { id, run: await call(this.source, 'run.read', { id }).catch(() => null) }
  }
}
