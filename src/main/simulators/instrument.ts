import type { Circuit } from './circuit'
import type { Noise } from './noise'

/** A line to send back, or nothing. */
export type Response = string | void

/** Acts on one line. It is given the next only when it has settled. */
export interface Instrument {
  (line: string): Response | Promise<Response>
  /** Whether its commands end in silence, and its replies in nothing. */
  unterminated?: boolean
  /** The line that it sends unasked, and how often. */
  stream?: { everyMs: number; line(): string }
}

export type Model = (circuit: Circuit, noise: Noise) => Instrument
