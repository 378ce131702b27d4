import type { Outcome } from '../../shared/model/loop'
import type { HumanRequest } from '../workspace/edit'

export interface LoopEnding {
  outcome: Outcome
  reason: string
  /** What a person has to do before the work can go on. */
  request?: HumanRequest
  signOffDue?: boolean
}

/** Thrown to end the loop from within a step. */
export class LoopExit extends Error {
  constructor(readonly ending: LoopEnding) {
    super(ending.reason)
  }
}
