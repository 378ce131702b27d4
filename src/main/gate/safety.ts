// Is the bench safe?
import { BENCH_STATES, type BenchState, isTroubled } from '../../shared/model/bench'

/** How an output stands, and how that is known. */
export interface Condition {
  state: BenchState
  detail: string
  /** SAFE on the operator's word alone. */
  stated: boolean
  /** LIVE on purpose, after its finish list. */
  leftRunning: boolean
}

const condition = (state: BenchState, detail: string): Condition => ({
  state,
  detail,
  stated: false,
  leftRunning: false,
})

export const ARMED = condition('LIVE', 'Being driven.')
export const LEFT_RUNNING = { ...condition('LIVE', 'Left running by its finish list.'), leftRunning: true }

export const unconfirmed = (name: string, cause: string): Condition =>
  condition('UNCONFIRMED', `Switch ${name} off by hand, or cut its power. ${cause}`)

export const unknown = (name: string): Condition =>
  condition('UNKNOWN', `Benchgate ended while ${name} was being driven. It may still be on.`)

export const statedSafe = (operator: string): Condition => ({
  ...condition('SAFE', `Stated by ${operator}, not read back.`),
  stated: true,
})

export { isTroubled }

export const isArmed = ({ state, leftRunning }: Condition): boolean => state === 'LIVE' && !leftRunning

export function worstState(states: BenchState[]): BenchState {
  return BENCH_STATES.findLast((state) => states.includes(state)) ?? 'IDLE'
}

/** What came of a safe list. */
export interface ListOutcome {
  /** All that went wrong, a link that was not in step included. */
  faults: string[]
  /** Whether it switches something that it cannot read back. */
  switchesBlind: boolean
  /** What read back as expected: a reading with a limit, a switch, a setting of zero, or another setting. */
  readBack: ('reading' | 'switch' | 'zero' | 'setting')[]
}

/** What was read back as off is so no longer. It is not Benchgate's doing, so nothing is owed to it. */
export const FOUND_ON = condition('IDLE', 'It was last read as on. Benchgate did not switch it on.')

/** The readback was of a unit that is no longer there. Benchgate has not driven the one that is. */
export const FOUND_ANOTHER = condition('IDLE', 'Another unit is connected now. Its output has not been read.')

export function judgeSafeList(name: string, outcome: ListOutcome | 'none' | 'manual'): Condition {
  if (outcome === 'none') return condition('IDLE', 'Nothing to undo.')
  if (outcome === 'manual') return unconfirmed(name, 'It has no safe list.')
  const [fault] = outcome.faults
  if (fault !== undefined) return unconfirmed(name, fault)
  // A current limit that reads back says nothing of an output that cannot. A level of zero leaves it nothing to give.
  const shownOff = outcome.readBack.some((what) => what !== 'setting' || !outcome.switchesBlind)
  if (shownOff) return condition('SAFE', 'Read back.')
  return unconfirmed(name, 'Its safe list was sent, but reads nothing back that shows it to be off.')
}

/**
 * Which outputs an ending reaches.
 * `finish`: those that this workspace armed, by their finish lists where they have one.
 * `abort`: the same, by their safe lists.
 * `all`: also those left running on this bench, and each on the station that is not known to be safe.
 */
export type Scope = 'finish' | 'abort' | 'all'

/** `here` is whether this process armed it. `onThisBench` is false for another project's, such as a chiller left on. */
export function isReached(scope: Scope, output: Condition, here: boolean, onThisBench: boolean): boolean {
  if (isArmed(output)) return here
  return scope === 'all' && (isTroubled(output.state) || (output.leftRunning && onThisBench))
}

/** What the operator's finding after a crash makes of an output. Their statement overrides a readback. */
export function reconciled(
  output: Condition & { name: string; interrupted: boolean },
  operator: string,
  safe: boolean,
): Condition {
  if (safe) return isTroubled(output.state) ? statedSafe(operator) : output
  const doubted = isTroubled(output.state) || (output.interrupted && output.state === 'SAFE')
  return doubted ? unconfirmed(output.name, `${operator} did not find it safe.`) : output
}
