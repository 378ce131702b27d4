import type { Procedures, Ruling, Section } from './procedure'
import type { RunSummary } from './run'
import type { Problem, Requirement, RequirementStatus, WorkspaceSummary } from './workspace'

/**
 * How far the ledger stands behind a status.
 * `verified`: a real run on this candidate. `carried`: an older PASS that the operator carried forward.
 * `claimed`: a PASS with only the Markdown behind it. `stale`: a PASS on another candidate or criterion.
 * `stated`: any other status, as the Markdown gives it.
 */
export type Basis = 'verified' | 'carried' | 'claimed' | 'stale' | 'stated'

/** A requirement whose `status` is the one that holds, whatever the Markdown says. */
export interface JudgedRequirement extends Requirement {
  stated: RequirementStatus
  basis: Basis
  /** Why the status is what it is, when that is not plain. */
  note: string | null
  /** The E record of a simulation in which all its steps passed, on this candidate. */
  passedInSimulation: string | null
  /** The keys of the steps that bear on it. */
  steps: string[]
  /** Those of them that the operator linked. */
  linkedSteps: string[]
}

export interface SignOffState {
  /** Why the operator cannot sign off yet. Empty when they can. */
  obstacles: string[]
  /** The PASS requirements that signing off would accept on the Markdown's word. */
  claimed: string[]
  /** The sign-off on this candidate, if there is one. */
  signed: { operator: string; at: string } | null
}

export interface ProjectState extends Omit<WorkspaceSummary, 'requirements'> {
  root: string
  /** False when the phase is VALIDATED but a requirement is not PASS, or the loop did not validate this candidate. */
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
  /** Newest first. */
  runs: RunSummary[]
  signOff: SignOffState
}
