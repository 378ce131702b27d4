// May this place be taken, sent to, or given up?
import { BenchError } from '../../shared/errors'
import { describeChoice, type PlaceChoice } from '../../shared/model/places'
import { type Approval, type ApprovalRecord, refusal, type SetupText } from './approval'
import { type Condition, isTroubled } from './safety'
import { Token } from './token'

const placed = new WeakMap<SetupText, Map<string, SetupText>>()

/** An approval as it applies at one place. Its devices are then that place's, with links and identities of their own. */
export function atPlace(approval: Approval, place: string | null | undefined): Approval {
  const { setup } = approval
  if (!place || setup.place === place) return approval
  const known = placed.get(setup) ?? new Map<string, SetupText>()
  const here = known.get(place) ?? { ...setup, place }
  placed.set(setup, known.set(place, here))
  return { ...approval, setup: here }
}

export function isChosen({ place, tags }: PlaceChoice, found: { name: string; tags: Record<string, string> }): boolean {
  return (place ?? found.name) === found.name && Object.entries(tags).every(([key, value]) => found.tags[key] === value)
}

/** Why a place may not be acquired. `choice` is that of the permit's own bench.yaml. */
export function placeRefusal(
  permit: Token,
  choice: PlaceChoice,
  found: Parameters<typeof isChosen>[1],
): BenchError | null {
  if (!Token.termsOf(permit).approval.id) return refusal('A place is acquired only under an approval.')
  if (isChosen(choice, found)) return null
  const message = `The approval covers ${describeChoice(choice)}, and ${found.name} is not that.`
  return refusal(message, 'Pick another place, or change bench.yaml and approve it.')
}

/** For work that began without a place, as a shutdown may. It sends nothing, even where bench.yaml names one. */
export const noPlace = (): BenchError =>
  new BenchError('device', 'No labgrid place was acquired for this.', 'See `benchgate devices`, and start again.')

/** Why a place may not be released: its next user would find something on. */
export function whyKept(outputs: (Condition & { name: string })[]): string | null {
  const reasons = outputs.flatMap(({ name, state, leftRunning }) =>
    state === 'LIVE' || isTroubled(state) ? `${name} is ${leftRunning ? 'left running' : state}` : [],
  )
  return reasons.length ? [...new Set(reasons)].join(', and ') : null
}

export interface PlaceFacts {
  name: string
  holder: string | null
  /** Whether the holder is this workspace. */
  ours: boolean
  /** Whether it is any workspace of this station. They share the state of its outputs. */
  onStation: boolean
  /** Whether our work there has yet to end, as it has when the place is taken away in a run. */
  atWork: boolean
}

/**
 * What must happen before a byte goes to a place. labgrid's locks are only advice, so it is for us to keep to them. A
 * safe list goes to another's place only to end our own work there, since later it could spoil theirs.
 */
export function accessTo(facts: PlaceFacts, isSafeList: boolean): 'open' | 'acquire' | BenchError {
  const { name, holder, ours, onStation, atWork } = facts
  if (ours) return 'open'
  if (!isSafeList) return refusal(`This workspace does not hold the place ${name}.`, 'Start again.')
  if (holder === null) return 'acquire'
  return atWork || onStation
    ? 'open'
    : refusal(`${holder} now holds the place ${name}, so nothing was sent.`, 'Tell them.')
}

/** Why one validation may not run on these places side by side. `local` are the devices that are at no place. */
export function placesRefusal(
  record: ApprovalRecord | null,
  starts: { place: string; serial?: string }[],
  local: string[],
): BenchError | null {
  const input = (message: string, next: string): BenchError => new BenchError('input', message, next)
  if (local.length) {
    return input(`Several places cannot share ${local.join(', ')}.`, 'Make each device a resource of the place.')
  }
  for (const key of ['place', 'serial'] as const) {
    const twice = starts.find((start, at) => start[key] && starts.findIndex((each) => each[key] === start[key]) < at)
    if (twice) return input(`${twice[key]} is given twice.`, 'Give each place once, with a unit of its own.')
  }
  const left = (record?.approval.uses ?? Infinity) - (record?.used ?? 0)
  return left < starts.length
    ? refusal(`The approval has ${left} of its runs left, and this takes ${starts.length}.`)
    : null
}
