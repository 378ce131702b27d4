import type { Circuit } from './circuit'
import type { Noise } from './noise'

/** A line to send back, or nothing. */
export type Response = string | void

/** Acts on one line. It is given the next only when it has settled. */
export type Instrument = (line: string) => Response | Promise<Response>

export type Model = (circuit: Circuit, noise: Noise) => Instrument
