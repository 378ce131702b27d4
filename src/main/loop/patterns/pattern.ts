import type { LoopEnding } from '../ending'
import type { ProjectSnapshot } from '../host'
import type { ActiveLoop } from '../active-loop'

/** Does the next piece of work. Returns null to continue. `runLoop` checks the phase and the approval before each piece. */
export type Advance = (snapshot: ProjectSnapshot) => Promise<LoopEnding | null>

/**
 * Runs a piece if the loop may go on, and otherwise returns why it ends. `directed`: a person asked for this
 * work.
 */
export type Pass = (piece: Advance, directed?: boolean) => Promise<LoopEnding | null>

/** A pattern's optional hooks. */
export interface Stages {
  /** Throws to refuse the run, before anything is written. */
  prepare?(): Promise<void>
  /** Chooses each piece itself, and when to end. */
  lead?(pass: Pass): Promise<LoopEnding>
  /** Runs after the last commit. Its text is added to the reason for the ending. */
  finish?(): Promise<string | null>
}

/** Makes a pattern for one run. What it needs after a crash or a limit it keeps in `loop.store.state.patterns`. */
export type PatternMaker = (loop: ActiveLoop) => Advance & Stages
