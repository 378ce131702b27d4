import type { LoopEnding } from '../ending'
import type { Standing } from '../host'
import type { Session } from '../session'

/** Does the next piece of a pattern's work. Null goes on; the course checks the phase and the gate before each piece. */
export type Advance = (standing: Standing) => Promise<LoopEnding | null>

/** Makes a pattern for one run. What it needs after a crash or a limit it keeps in `session.store.state.patterns`. */
export type PatternMaker = (session: Session) => Advance
