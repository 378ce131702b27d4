import os from 'node:os'
import type { Bridge } from '../../../shared/api'
import { type Failure, toFailure } from '../../../shared/errors'
import type { WatchingAddress } from '../../../shared/model/remote'
import { readWatching, type Watching, WATCHING_PORT } from '../../station/watching'
import { coalesced } from '../../system/time'
import type { Installation } from '../host'

const SYNC_MS = 1000

export interface AddressOptions {
  home: string
  installation: Installation
  /** Serves it even while it is switched off in the station. */
  always?: boolean
  synced?(): Promise<void> | void
}

/** A user with no account, as in some containers, has no name. */
function loginHere(): string {
  try {
    return `${os.userInfo().username}@${os.hostname()}`
  } catch {
    return os.hostname()
  }
}

const urlOf = ({ port, secret }: Watching): string => `http://127.0.0.1:${port}/#${secret}`

/**
 * Serves the watching address as the station has it set, and follows what any process changes there. One process has
 * the port at a time, and another takes it when that one ends.
 */
export class AddressKeeper {
  view: WatchingAddress = { on: false, port: WATCHING_PORT, login: loginHere(), url: null, failure: null }
  private served: { url: string; close(): Promise<void> } | null = null
  private closed = false
  private readonly timer = setInterval(() => void this.sync(), SYNC_MS).unref()

  constructor(
    private readonly source: Bridge,
    private readonly options: AddressOptions,
  ) {}

  /** Never fails. */
  readonly sync = coalesced(async (): Promise<void> => {
    const { home, installation, always } = this.options
    let failure: Failure | null = null
    const stored = await readWatching(home).catch((error: unknown) => {
      failure = { ...toFailure(error), next: 'Make a new secret.' }
      return null
    })
    const wanted = stored && (stored.on || always) && !this.closed ? stored : null
    const url = wanted && urlOf(wanted)
    try {
      if (this.served && this.served.url !== url) {
        await this.served.close()
        this.served = null
      }
      if (wanted && !this.served) {
        const { serveWatchers } = await import('./server')
        this.served = { url: urlOf(wanted), close: await serveWatchers(this.source, installation, wanted) }
      }
    } catch (error) {
      failure = toFailure(error)
    }
    this.view = { ...this.view, on: wanted !== null, port: stored?.port ?? WATCHING_PORT, url, failure }
    await this.options.synced?.()
  })

  async close(): Promise<void> {
    this.closed = true
    clearInterval(this.timer)
    await this.sync()
  }
}
