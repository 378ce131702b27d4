// Which unit is under test, and by whose limits?
import { BenchError } from '../../shared/errors'
import type { RunSummary } from '../../shared/model/run'
import type { Permit } from './admission'
import { refusal } from './approval'
import { type Condition, isTroubled, unconfirmed } from './safety'

/**
 * Whether some work may find another board as the unit under test. It is then held to the first that answers. A
 * shutdown or a rollback belongs to the board before it.
 */
export const takesNextUnit = ({ purpose, status }: Permit): boolean =>
  status === 'live' && ['run', 'hand', 'agent', 'lease'].includes(purpose)

/**
 * How the unit under test stands after its safe list. Boards may all give one identity, so a readback clears only the
 * board that is being driven, and only if it has not been seen to go.
 */
export function afterSafeList(name: string, before: Condition, wasGone: boolean, found: Condition): Condition {
  if (found.state !== 'SAFE' || !(wasGone || isTroubled(before.state))) return found
  return unconfirmed(name, 'The board that is connected reads back as off, but it may not be the one that was left on.')
}

/** What a board with a blank memory gives: nothing, or only zeros or Fs. */
const isBlank = (serial: string): boolean => /^(?:0x)?(?:[0\s:-]*|[f\s:-]*)$/i.test(serial)

/** What firmware says when it does not know the query, or has no number. */
const NO_NUMBER = /\b(?:error|unknown|invalid|undefined|null|none|not set)\b|^(?:err\b.*|n\/a|.*\?)$/i

/** `known` is the run's serial number: as it was given, or as the board said earlier. `others` are those of the runs beside it. */
export function serialRefusal(
  device: string,
  known: string | null,
  said: string,
  others: string[] = [],
): BenchError | null {
  const quoted = JSON.stringify(said.slice(0, 80))
  if (isBlank(said) || (said !== known && NO_NUMBER.test(said)) || said.length > 200 || /\p{Cc}/u.test(said)) {
    return refusal(`${device} gives ${quoted} as its serial number, which names no unit.`, 'Give the board its number.')
  }
  if (others.includes(said)) {
    return refusal(
      `${device} says that it is unit ${quoted}, as does the board at another place.`,
      'Give each its own.',
    )
  }
  if (known === null || known === said) return null
  const message = `${device} says that it is unit ${quoted}, but this run is of unit ${JSON.stringify(known)}.`
  return refusal(message, 'Check the label and the board, and start again.')
}

export function variantRefusal(variants: string[], variant: string | undefined): BenchError | null {
  if (variant === undefined ? variants.length === 0 : variants.includes(variant)) return null
  const message =
    variant === undefined
      ? 'The limits differ by product variant, and this run names none.'
      : `The validation has no variant "${variant}".`
  return new BenchError('input', message, variants.length ? `Name one of ${variants.join(', ')}.` : 'Leave it out.')
}

export interface UnitStart {
  serial?: string
  lot?: string
  variant?: string
  /** Whether it leaves out some of the validation's steps. */
  partial: boolean
  /** Whether a board will be asked for its serial number. */
  readsSerial: boolean
}

/** Why a real validation cannot be counted to its unit and lot. `earlier` are the runs so far, oldest first. */
export function unitRefusal(start: UnitStart, earlier: { run: RunSummary }[]): BenchError | null {
  const { serial, lot, variant, partial, readsSerial } = start
  if (lot !== undefined && serial === undefined && !readsSerial) {
    return new BenchError('input', 'A unit of a lot needs its serial number.', 'Scan it, or type it.')
  }
  // Caps Lock must not make two lots or two units of one.
  for (const [what, key, given] of [['lot', 'lot', lot] as const, ['unit', 'serial', serial] as const]) {
    if (given === undefined || earlier.some(({ run }) => run[key] === given)) continue
    const lower = given.toLowerCase()
    const twin = lot === undefined ? null : earlier.find(({ run }) => run[key]?.toLowerCase() === lower)?.run[key]
    if (twin) return new BenchError('input', `There is a ${what} "${twin}" already.`, 'Write it so. Is Caps Lock on?')
  }
  const last = earlier.findLast(({ run }) => !run.simulated && run.procedure === 'validation' && run.serial === serial)
  if (!partial || !last?.run.variant || !variant || last.run.variant === variant) return null
  const message = `Unit ${serial} was last tested as variant ${last.run.variant}.`
  return new BenchError('input', message, `To test it as ${variant}, run all the steps.`)
}

/** The runs, in the ledger's order. A retest that names no lot is given the one that its unit was last in. */
export function inLots(runs: RunSummary[]): RunSummary[] {
  const lots = new Map<string, string>()
  return runs.map((run) => {
    if (run.procedure !== 'validation' || run.serial === null) return run
    const unit = `${run.simulated} ${run.serial}`
    const lot = run.lot ?? lots.get(unit)
    if (lot !== undefined) lots.set(unit, lot)
    return lot === run.lot ? run : { ...run, lot }
  })
}
