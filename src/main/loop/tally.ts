import type { Continuity } from '../../shared/model/workspace'
import type { Checkpoint } from '../workspace/editing/checkpoint'
import { cell } from '../workspace/editing/rich'
import { plain } from '../workspace/markdown/inline'

export const DIGEST_CHARS = 8
const STATES_KEPT = 10

/** The attempts at one gap. It is kept in STATE.md alone, so it holds after a restart and in a clone. */
export interface Tally {
  gap: string
  count: number
  /** How many of the last attempts in a row made no progress. */
  fruitless: number
  /** Digests of the last states that the project was in, at any gap. Returning to one is not progress. */
  states: string[]
}

const ENTRY = /^(\d{1,6}) on ["“](.*)["”](?:, (\d{1,6}) in a row with no progress)?\.?$/
const DIGEST = new RegExp(`\\b[\\da-f]{${DIGEST_CHARS}}\\b`, 'g')

/** An entry that is about another gap, or in a person's own words, counts nothing. */
export function readTally({ attempts, statesSeen }: Continuity, gap: string): Tally {
  const [, count = '0', about, fruitless = '0'] = ENTRY.exec(plain(attempts?.value ?? '')) ?? []
  const states = [...(statesSeen?.value.match(DIGEST) ?? [])]
  if (about?.trim() !== plain(cell('', gap))) return { gap, count: 0, fruitless: 0, states }
  return { gap, count: Number(count), fruitless: Number(fruitless), states }
}

export function checkpointOf({ gap, count, fruitless, states }: Tally): Checkpoint {
  return {
    attempts: `${count} on "${gap}"${fruitless ? `, ${fruitless} in a row with no progress` : ''}`,
    statesSeen: states.join(' '),
  }
}

/** A state that has not been seen follows progress, steering, an approval or a person's own work. */
export function withAttempt({ gap, count, fruitless, states }: Tally, state: string): Tally {
  return {
    gap,
    count: count + 1,
    fruitless: states.includes(state) ? fruitless : 0,
    states: [...states.filter((each) => each !== state), state].slice(-STATES_KEPT),
  }
}
