import type { Measurement } from '../../../shared/model/run'
import { watchUnits } from '../../instruments/discovery'
import type { Core } from '../core/core'
import { Monitor } from './monitor'
import type { History } from './terminal'

/** What the Live view keeps for as long as the workspace is open. */
export class Live {
  private static readonly byCore = new WeakMap<Core, Live>()
  readonly monitor: Monitor
  readonly readings = new Map<string, Measurement>()
  readonly histories = new Map<string, History>()
  /** Changes when something is plugged in or pulled out. */
  plugs = 0
  private watchesPlugs = false

  private constructor(private readonly core: Core) {
    this.monitor = new Monitor(core)
  }

  static of(core: Core): Live {
    const live = Live.byCore.get(core) ?? new Live(core)
    Live.byCore.set(core, live)
    return live
  }

  /** A reading from before a device was driven no longer says how it stands. */
  forget(device: string): void {
    for (const [key, reading] of this.readings) if (reading.device === device) this.readings.delete(key)
  }

  watchPlugs(): void {
    const { publisher, closed } = this.core
    if (this.watchesPlugs || closed.aborted) return
    this.watchesPlugs = true
    const unwatch = watchUnits(() => {
      this.plugs += 1
      publisher.changed('panel')
    })
    closed.addEventListener('abort', unwatch)
  }
}
