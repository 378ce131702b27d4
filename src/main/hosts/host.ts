import path from 'node:path'
import type { Bridge, Preferences } from '../../shared/api'
import type { BenchView } from '../../shared/model/bench'
import type { Paper } from '../../shared/model/export'
import type { StayAwake } from '../system/awake'

/** Where the installed program keeps its files. */
export interface Installation {
  /** The folder that holds package.json, out/ and resources/. */
  root: string
  version: string
}

export const guardianOf = ({ root }: Installation): string => path.join(root, 'out', 'main', 'guardian.js')
export const workerIn = (root: string): string => path.join(root, 'out', 'main', 'worker.js')

/** Where the web host serves a report to print. A random name follows. */
export const PRINT_PATH = '/print/'

export interface StoredPreferences extends Preferences {
  recent: string[]
}

export interface PreferenceStore {
  read(): Promise<StoredPreferences>
  write(preferences: StoredPreferences): Promise<void>
}

export interface BackendOptions {
  installation: Installation
  /** By default the preferences are kept in the station. */
  preferences?: PreferenceStore
  /** Shows the system's folder dialog. */
  pickFolder?: () => Promise<string | null>
  /** Asks where to save an exported report as a PDF, and gives the place. Without it, the browser prints. */
  savePdf?: (report: string, paper: Paper) => Promise<string | null>
  /** By default the system's own program does it. */
  stayAwake?: StayAwake
  /** What to open at launch. By default the workspace that was open last. */
  start?: { folder: string } | 'demo'
}

/** The console behind a window or a browser tab: the whole API, over one workspace at a time. */
export interface ConsoleBackend extends Bridge {
  /** The operator's last window has gone: ends what was started from it, and stays open. */
  abandon(): Promise<void>
  /** The file of the report that `desk.print` last offered, if this is its address. */
  reportAt(url: string): string | null
  /** Makes the bench safe and lets go of the workspace. Gives the bench as it was left. */
  close(cause: 'closed' | 'signal' | 'error'): Promise<BenchView | null>
}
