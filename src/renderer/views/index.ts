import Activity from '@lucide/svelte/icons/activity'
import ChartColumn from '@lucide/svelte/icons/chart-column'
import FileCheck from '@lucide/svelte/icons/file-check'
import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard'
import ListChecks from '@lucide/svelte/icons/list-checks'
import Network from '@lucide/svelte/icons/network'
import Repeat from '@lucide/svelte/icons/repeat'
import ScrollText from '@lucide/svelte/icons/scroll-text'
import Stamp from '@lucide/svelte/icons/stamp'
import type { Component } from 'svelte'
import type { WorkspaceState } from '../../shared/api'
import { app } from '../core/state.svelte'
import Evidence from './evidence/Evidence.svelte'
import Ledger from './ledger/Ledger.svelte'
import Live from './live/Live.svelte'
import Loop from './loop/Loop.svelte'
import Lots from './lots/Lots.svelte'
import Overview from './overview/Overview.svelte'
import Places from './places/Places.svelte'
import Procedure from './procedure/Procedure.svelte'
import Review from './review/Review.svelte'

interface View {
  name: string
  icon: typeof Stamp
  component: Component<WorkspaceState>
  /** For a view that most projects have no use for. */
  isOffered?(): boolean
}

/** The console's views, in the order of the rail. Each is given the workspace's state. */
export const VIEWS: View[] = [
  { name: 'Overview', icon: LayoutDashboard, component: Overview },
  { name: 'Review', icon: Stamp, component: Review },
  { name: 'Procedure', icon: ListChecks, component: Procedure },
  { name: 'Lots', icon: ChartColumn, component: Lots },
  { name: 'Places', icon: Network, component: Places, isOffered: () => Boolean(app.project?.labgrid ?? app.places) },
  { name: 'Live', icon: Activity, component: Live },
  { name: 'Evidence', icon: FileCheck, component: Evidence },
  { name: 'Loop', icon: Repeat, component: Loop },
  { name: 'Ledger', icon: ScrollText, component: Ledger },
]
