import type { Bridge, Params, WorkspaceState } from '../../../shared/api'
import { toReply } from '../../../shared/call'
import type { Core } from '../core/core'
import { RECORD_HANDLERS } from '../evidence/records'
import { benchView } from '../status/views'
import { viewOf } from './open'

export function stateOf(core: Core): WorkspaceState {
  return {
    project: viewOf(core, 'project'),
    gate: viewOf(core, 'gate'),
    bench: benchView(core),
    panel: viewOf(core, 'panel'),
    monitor: viewOf(core, 'monitor'),
    loop: core.loop.view,
    places: viewOf(core, 'places'),
    run: viewOf(core, 'run'),
    lease: viewOf(core, 'lease'),
  }
}

/**
 * For a command that reads a workspace in its own process. The two calls that `status` makes are answered here, so
 * that it need not load every handler and make every schema. `open` gives the bridge for all the others.
 */
export function readingBridge(core: Core, open: () => Bridge): Bridge {
  let opened: Bridge | undefined
  let calls = 0
  const whole = (): Bridge => (opened ??= open())
  return {
    invoke: (method, params) => {
      // The reading that was made on opening serves the first call.
      if (calls++ === 0 && method === 'workspace.state') return toReply(() => stateOf(core))
      if (method !== 'workspace.listing') return whole().invoke(method, params)
      return toReply(() => RECORD_HANDLERS[method]({ core }, params as Params<typeof method>))
    },
    subscribe: (listener) => whole().subscribe(listener),
  }
}
