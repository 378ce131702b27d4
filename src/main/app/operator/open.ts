import type { WorkspaceState } from '../../../shared/api'
import { loopHost } from '../agent/loop-host'
import { Core, type CoreOptions } from '../core/core'
import { Live } from '../live/live'
import { panelView } from '../live/panel-api'
import { refreshOutlook } from '../approval/outlook'
import { runView } from '../runs/run-view'
import { recordTrip } from '../runs/trip-record'
import { benchView, gateView, projectTopic } from '../status/views'

const VIEWS: { [T in keyof WorkspaceState]: (core: Core) => WorkspaceState[T] } = {
  project: projectTopic,
  gate: gateView,
  bench: benchView,
  panel: panelView,
  monitor: (core) => Live.of(core).monitor.view(),
  loop: ({ loop }) => loop.view,
  places: ({ sideBySide }) => sideBySide?.view ?? null,
  run: ({ run }) => runView(run),
  lease: ({ lease }) => lease?.view ?? null,
}

export function viewOf<T extends keyof WorkspaceState>(core: Core, topic: T): WorkspaceState[T] {
  return VIEWS[topic](core)
}

/** Opens a workspace with all its features. */
export const openCore = (options: CoreOptions): Promise<Core> =>
  Core.open(options, { view: viewOf, loopHost, recordTrip, alarmChanged: refreshOutlook })
