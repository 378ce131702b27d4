import type { Scope } from '../../../shared/model/export'
import type { Verification } from '../../../shared/model/gate'
import type { ProjectState } from '../../../shared/model/project'
import type { Run } from '../../../shared/model/run'
import type { Series } from '../../capture/series'
import type { Entry } from '../../ledger/events'
import type { Analysis } from '../lots/lot'
import type { Selection } from './scope'

/** All that an export is made from. */
export interface Dossier extends Omit<Selection, 'runs'> {
  scope: Scope
  project: ProjectState
  candidate: string | null
  /** Of the whole history, whatever the scope. */
  entries: Entry[]
  verification: Verification
  /** The scope's runs, newest first. Only those that are as they were signed. */
  runs: Run[]
  /** Why each of the others is left out. */
  unreadable: string[]
  /** The paths of the files that are not as they were signed. */
  altered: Set<string>
  /** Null unless the scope is a lot. */
  lot: Analysis | null
  at: string
  /** The fingerprint of the key that signed a record. */
  stationOf(record: string): string
  /** Opens a capture or a table of the workspace. */
  open(source: string): Promise<Series>
}

/** A file of an export. Its name counts from the export's folder. */
export interface ExportFile {
  name: string
  text: string
}

export const faultsOf = ({ verification, unreadable }: Dossier): string[] => [
  ...verification.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`),
  ...unreadable,
]
