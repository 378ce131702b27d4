import type { Verification } from '../../../shared/model/gate'
import type { ProjectState } from '../../../shared/model/project'
import type { Run } from '../../../shared/model/run'
import type { WorkspaceRecord } from '../../../shared/model/workspace'
import type { Series } from '../../capture/series'
import type { Entry } from '../../ledger/events'

/** All that an export is made from. */
export interface Dossier {
  project: ProjectState
  evidence: WorkspaceRecord[]
  candidate: string | null
  entries: Entry[]
  verification: Verification
  /** Newest first. Only those that are as they were signed. */
  runs: Run[]
  /** Why each of the others is left out. */
  unreadable: string[]
  at: string
  /** Opens a capture or a table of the workspace. */
  open(source: string): Promise<Series>
}
