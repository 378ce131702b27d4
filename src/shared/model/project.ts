import type { Weakening } from './gate'
import type { PlaceChoice } from './places'
import type { Procedures, Ruling, Section } from './procedure'
import type { ListedRun } from './run'
import type { Problem, Requirement, RequirementStatus, WorkspaceSummary } from './workspace'

/**
 * How far the ledger stands behind a status.
 * `verified`: a real run on this candidate. `carried`: an older PASS that the operator carried forward.
 * `claimed`: a PASS with only the Markdown behind it. `stale`: a PASS on another candidate or criterion.
 * `stated`: any other status, as the Markdown gives it.
 */
export type Basis = 'verified' | 'carried' | 'claimed' | 'stale' | 'stated'

/** What a verdict rests on: instruments and commands, the operator's word and typed readings, or some of each. */
export type Witness = 'measured' | 'stated' | 'both'

export interface Judgement {
  /** The one that holds, whatever the Markdown says. */
  status: RequirementStatus
  basis: Basis
  /** Null unless a run backs the status. */
  by: Witness | null
  /** The E records of its last result. */
  backing: string[]
  /** Why the status is what it is, when that is not plain. */
  note: string | null
  /** Whether its last result, on any candidate, is FAIL. */
  lastFailed: boolean
  /** Whether it would pass if the units that failed were set aside. */
  passesOnOtherUnits: boolean
  /** Whether that would leave it with no unit that has passed it. */
  passesOnlyOnFailedUnits: boolean
  /** The E record of a simulation in which all its steps passed, on this candidate. */
  passedInSimulation: string | null
}

export interface JudgedRequirement extends Requirement, Judgement {
  stated: RequirementStatus
  /** The keys of the steps that bear on it. */
  steps: string[]
  /** Those of them that the operator linked. */
  linkedSteps: string[]
}

const WITNESSES = {
  measured: 'measured',
  stated: 'stated by the operator',
  both: 'in part stated by the operator',
}

/** The words that go with a status, wherever it shows. */
export function describeBasis({ basis, by }: Pick<Judgement, 'basis' | 'by'>): string {
  if (basis === 'verified') return by ? WITNESSES[by] : ''
  if (basis === 'carried') return `carried forward${by ? `, ${WITNESSES[by]}` : ''}`
  return basis === 'stated' ? '' : basis
}

/** Bad news about a candidate. A sign-off needs a reason to set each aside. */
export interface Finding {
  /** That of its run, if it has one. */
  id: string
  text: string
  evidence: string[]
  /** Whether a later run of the same unit passed where this one did not. */
  passedSince: boolean
  setAside: { operator: string; reason: string } | null
}

export interface SignOffState {
  /** Why the operator cannot sign off yet. Empty when they can. */
  obstacles: string[]
  /** The project's own code checks that failed when they were last run. Each is an obstacle. */
  failingGates: string[]
  /** The PASS requirements that signing off would accept on the Markdown's word. */
  claimed: string[]
  findings: Finding[]
  /** The sign-off on this candidate, if there is one and it stands. */
  signed: { operator: string; at: string } | null
  /** Whether VALIDATED has been earned: by that sign-off, or by the loop in a project with no hardware. */
  validated: boolean
}

/** What a sign-off would write. */
export interface SignOffPreview {
  rows: { id: string; criterion: string; basis: string; readings: string[]; evidence: string[] }[]
  limitations: string[]
  /** How agents may have weakened the project's own code checks. */
  weakened: Weakening[]
  /** Failures that a changed test has let off, results that no device backs, and trips that fired. */
  cautions: string[]
  /** What is wrong with the calibration of the instruments: when the cited runs were made, and now. */
  calibration: string[]
  report: { file: string; text: string; olderThanRun: boolean }
  /** The project's request to the operator, which signing off closes. */
  request: string | null
}

/** The last validation, where it ended before its last step. */
export interface Resumable {
  run: string
  serial: string | null
  lot?: string
  variant?: string
  /** The key of the first step that it did not pass. */
  step: string
}

export interface ProjectState extends Omit<WorkspaceSummary, 'requirements'> {
  root: string
  /** False when the phase is VALIDATED, and that has not been earned. */
  phaseHolds: boolean
  requirements: JudgedRequirement[]
  procedures: Procedures
  /** The shutdown and the rollback that will run: those of the last approval, where it has them. */
  endings: Omit<Procedures, 'validation'>
  rulings: Ruling[]
  /** Every section that a procedure can be pointed at. */
  sections: Section[]
  /** What `check` reports, what was not understood included, but for the `omittedProblems`. */
  problems: Problem[]
  /** Newest first. The topic has only the newest, and the candidate's last validations. `evidence.runs` gives all. */
  runs: ListedRun[]
  runCount: number
  /** The product variants that the validation names. */
  variants: string[]
  /** Whether a board is asked for its serial number. */
  readsSerial: boolean
  /** The labgrid places that bench.yaml allows. */
  labgrid: PlaceChoice | null
  signOff: SignOffState
  resumable: Resumable | null
}
