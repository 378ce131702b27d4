import Activity from '@lucide/svelte/icons/activity'
import ChartColumn from '@lucide/svelte/icons/chart-column'
import FileCheck from '@lucide/svelte/icons/file-check'
import LayoutDashboard from '@lucide/svelte/icons/layout-dashboard'
import ListChecks from '@lucide/svelte/icons/list-checks'
import Repeat from '@lucide/svelte/icons/repeat'
import ScrollText from '@lucide/svelte/icons/scroll-text'
import Stamp from '@lucide/svelte/icons/stamp'
import type { Component } from 'svelte'
import type { WorkspaceState } from '../../shared/api'
import Evidence from './evidence/Evidence.svelte'
import Ledger from './ledger/Ledger.svelte'
import Live from './live/Live.svelte'
import Loop from './loop/Loop.svelte'
import Lots from './lots/Lots.svelte'
import Overview from './overview/Overview.svelte'
import Procedure from './procedure/Procedure.svelte'
import Review from './review/Review.svelte'

/** The console's views, in the order of the rail. Each is given the workspace's state. */
export const VIEWS: { name: string; icon: typeof Stamp; component: Component<WorkspaceState> }[] = [
  { name: 'Overview', icon: LayoutDashboard, component: Overview },
  { name: 'Review', icon: Stamp, component: Review },
  { name: 'Procedure', icon: ListChecks, component: Procedure },
  { name: 'Lots', icon: ChartColumn, component: Lots },
  { name: 'Live', icon: Activity, component: Live },
  { name: 'Evidence', icon: FileCheck, component: Evidence },
  { name: 'Loop', icon: Repeat, component: Loop },
  { name: 'Ledger', icon: ScrollText, component: Ledger },
]
