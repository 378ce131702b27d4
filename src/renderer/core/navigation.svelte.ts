import type { ProcedureKind } from '../../shared/model/procedure'

/** A workspace file to show, at a line or at a heading's slug. */
export interface FileTarget {
  file: string
  line?: number
  anchor?: string
}

type EvidenceItem =
  { record: string } | { run: string } | { requirement: string } | { trend: string } | { compare: string }

/** Where the operator is in the console. */
class Navigation {
  view = $state('Overview')
  procedure = $state<ProcedureKind>('validation')
  /** The ended run whose result was put away, so that Procedure shows the steps again. */
  dismissedRun = $state<string | null>(null)
  /** What Evidence shows. An empty `trend` or `compare` leaves the choice to it. */
  evidence = $state.raw<EvidenceItem | null>(null)
  /** The device that Live shows. */
  device = $state<string | null>(null)
  source = $state.raw<FileTarget | null>(null)
  reconciling = $state(false)
  /** The set-up that is open, with its folder if that is known. */
  setup = $state.raw<{ folder?: string } | null>(null)
  /** The function that closes each open dialog, the topmost last. */
  dialogs = $state.raw<(() => void)[]>([])

  go(view: string): void {
    this.dialogs.forEach((close) => close())
    this.view = view
    this.evidence = null
  }

  showEvidence(item: EvidenceItem): void {
    this.go('Evidence')
    this.evidence = item
  }

  showProcedure(kind: ProcedureKind, endedRun: string | null): void {
    this.go('Procedure')
    this.procedure = kind
    this.dismissedRun = endedRun
  }
}

export const nav = new Navigation()
