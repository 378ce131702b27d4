import type { LoopEnding } from '../ending'
import type { ProjectSnapshot } from '../host'
import type { ActiveLoop } from '../active-loop'

/** Does the next piece of a pattern's work. Null goes on; runLoop checks the phase and the gate before each piece. */
export type Advance = (snapshot: ProjectSnapshot) => Promise<LoopEnding | null>

/** Does a piece, or gives the gate's ending in its place. `directed`: a person has set this work. */
export type Pass = (piece: Advance, directed?: boolean) => Promise<LoopEnding | null>

/** What a pattern may do around its pieces. */
export interface Stages {
  /** Throws to refuse the run, before anything is written. */
  prepare?(): Promise<void>
  /** Chooses each piece itself, and when to end. */
  lead?(pass: Pass): Promise<LoopEnding>
  /** Comes after the run's last commit. What it gives is added to the reason. */
  finish?(): Promise<string | null>
}

/** Makes a pattern for one run. What it needs after a crash or a limit it keeps in `loop.store.state.patterns`. */
export type PatternMaker = (loop: ActiveLoop) => Advance & Stages
