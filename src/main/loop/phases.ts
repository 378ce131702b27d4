import type { Phase } from '../../shared/model/workspace'
import type { ProjectSnapshot } from './host'

export interface PhaseFacts {
  hardware: boolean
  /** Whether the candidate has a live approval. */
  approved: boolean
  signedOff: boolean
  /** Whether STATE.md says what it needs of a person. */
  asksHuman: boolean
}

/**
 * `claim`: the agent wrote the phase that follows completion. That counts as a claim, which still has to be checked.
 */
export type PhaseVerdict = { kind: 'stands' } | { kind: 'claim' } | { kind: 'unearned'; why: string }

const DEVELOPING: (Phase | null)[] = [null, 'NOT_STARTED', 'SOFTWARE_DEVELOPMENT', 'HARDWARE_READY']

export const isDeveloping = (phase: Phase | null): boolean => DEVELOPING.includes(phase)

export const phaseOf = ({ project }: ProjectSnapshot): Phase | null => project.phase?.value ?? null

/** Whether a change of phase during an agent's turn is allowed. */
export function judgePhase(before: Phase | null, after: Phase | null, facts: PhaseFacts): PhaseVerdict {
  const unless = (earned: boolean, why: string): PhaseVerdict =>
    earned ? { kind: 'stands' } : { kind: 'unearned', why }
  const softwareOnly = unless(false, 'the project is software-only')
  if (after === before) return { kind: 'stands' }
  switch (after) {
    case null:
    case 'NOT_STARTED':
      return unless(false, 'the work has begun')
    case 'BLOCKED':
      return unless(facts.asksHuman, '"Human action required" does not say what is needed')
    case 'SOFTWARE_DEVELOPMENT':
      return unless(isDeveloping(before), 'the candidate has been through review')
    case 'HARDWARE_READY':
      return facts.hardware ? unless(isDeveloping(before), 'the candidate has been through review') : softwareOnly
    case 'AWAITING_HUMAN_REVIEW':
      return facts.hardware ? { kind: 'claim' } : softwareOnly
    case 'HARDWARE_VALIDATION':
      return facts.hardware ? unless(facts.approved, 'no operator has approved this candidate') : softwareOnly
    case 'VALIDATED':
      return facts.hardware ? unless(facts.signedOff, 'no operator has signed it off') : { kind: 'claim' }
  }
}

const ON_HARDWARE: (Phase | null)[] = ['HARDWARE_READY', 'AWAITING_HUMAN_REVIEW', 'HARDWARE_VALIDATION']

/** `stated` comes from loop.yaml. It decides only if the devices and the phase do not. */
export function hasHardware(snapshot: ProjectSnapshot, stated: boolean | null): boolean {
  const { project, gate, bench } = snapshot
  const unreadable = project.problems.some(({ rule }) => rule === 'bench')
  if (bench.devices.length || unreadable || ON_HARDWARE.includes(phaseOf(snapshot))) return true
  return stated ?? (gate.grant !== null || Boolean(project.procedures.shutdown?.steps.length))
}
