import { stat } from 'node:fs/promises'
import path from 'node:path'
import type { Bridge, Reply, Update } from '../../../shared/api'
import { call } from '../../../shared/call'
import { toFailure } from '../../../shared/errors'
import { isLooping } from '../../../shared/model/loop'
import type { BenchFolders } from '../../bench/station-bench'
import { ledgerFileOf } from '../../ledger/ledger'
import { ownerFile } from '../../station/station'
import { holderOf } from '../../system/claim'
import { ifPresent } from '../../system/files'
import { coalesced } from '../../system/time'
import { attach, type Attachment } from '../attach'

/** Another workspace's owner can die with an output LIVE, and no file then changes. */
const LIVE_AGAIN_MS = 5000

/**
 * A workspace as whichever process owns it has it, or as it is stored while none does. It never owns the workspace, so
 * it can come and go without ending anything.
 */
export class Follower implements Bridge {
  /** Settles when each Stop so far is done. The process must not exit before. */
  stopped: Promise<unknown> = Promise.resolve()
  private readonly listeners = new Set<(update: Update) => void>()
  private current: { workspace: Attachment; stamp: string; unsubscribe(): void } | null = null
  private isLive = false

  constructor(private readonly folders: BenchFolders) {}

  async invoke(method: string, params: unknown): Promise<Reply> {
    try {
      if (method !== 'bench.stop') return await (await this.follow()).invoke(method, params)
      const stopping = this.stop()
      this.stopped = Promise.allSettled([this.stopped, stopping])
      return await stopping
    } catch (error) {
      return { ok: false, error: toFailure(error) }
    }
  }

  subscribe(listener: (update: Update) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  /** As `benchgate stop` does it: through the owner, or with none by running the safe lists here. */
  private async stop(): Promise<Reply> {
    const halting = await this.attach('halt')
    return halting.invoke('bench.stop', {}).finally(() => halting.close('closed'))
  }

  private attach(use: 'read' | 'halt'): Promise<Attachment> {
    const { home, site, resources } = this.folders
    return attach(site.root, { home, resources, use, unchecked: true })
  }

  /** Changes when what was read may no longer hold. An owner sends its own changes. */
  private async stamp(): Promise<string> {
    const { home, site } = this.folders
    const owner = await holderOf(ownerFile(site))
    if (owner?.label === site.root) return owner.address
    const folders = [path.join(home, 'outputs'), path.join(site.store, 'outputs'), path.join(site.store, 'loop')]
    const found = await Promise.all([ledgerFileOf(site), ...folders].map((each) => ifPresent(stat(each))))
    const period = this.isLive ? Math.floor(performance.now() / LIVE_AGAIN_MS) : null
    return JSON.stringify([owner?.address, period, found.map((each) => [each?.mtimeMs, each?.size])])
  }

  private readonly follow = coalesced(async (): Promise<Attachment> => {
    const stamp = await this.stamp()
    if (this.current?.stamp === stamp) return this.current.workspace
    this.current?.unsubscribe()
    void this.current?.workspace.close('closed')
    this.current = null
    const workspace = await this.attach('read')
    const state = await call(workspace, 'workspace.state', {}).catch(async (error: unknown) => {
      await workspace.close('closed')
      throw error
    })
    const { run } = state.loop
    // A loop that was killed is stored as running, until the next owner finds it.
    if (run && isLooping(run) && !(await holderOf(ownerFile(this.folders.site)))) {
      state.loop = { ...state.loop, run: { ...run, status: 'interrupted' } }
    }
    const emit = (update: Update): void => this.listeners.forEach((listener) => listener(update))
    this.current = { workspace, stamp, unsubscribe: workspace.subscribe(emit) }
    this.isLive = state.bench.devices.some((device) => device.state === 'LIVE')
    for (const [topic, value] of Object.entries(state)) emit({ topic, value } as Update)
    return workspace
  })
}
