import type { PanelView } from '../../../shared/model/live'
import type { Measurement } from '../../../shared/model/run'
import type { Core } from '../core/core'
import { Panel } from './panel'
import type { History } from './terminal'

/** What the Live view keeps for as long as the workspace is open. */
export class PanelState {
  readonly readings = new Map<string, Measurement>()
  readonly histories = new Map<string, History>()
  plugs = 0
  /** Ends the watch for units, once one has begun. */
  unwatch: (() => void) | null = null

  /** A reading from before a device was driven no longer says how it stands. */
  forget(device: string): void {
    for (const [key, reading] of this.readings) if (reading.device === device) this.readings.delete(key)
  }
}

export function panelView({ activity, bench, panel, project }: Core): PanelView {
  const held = activity instanceof Panel ? activity : null
  const names = held ? (project.setup?.devices ?? []).map(({ name }) => name) : []
  const open = names.filter((name) => bench.broker.isOpen(name))
  return {
    status: held ? (bench.armed ? 'driving' : 'reading') : 'idle',
    open,
    listening: open.filter((name) => held?.listensTo(name)),
    readings: Object.fromEntries(panel.readings),
    traffic: Object.fromEntries([...panel.histories].map(([name, history]) => [name, history.view()])),
    plugs: panel.plugs,
  }
}
