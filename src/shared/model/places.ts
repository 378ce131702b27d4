// labgrid's places: the benches that a team shares.
import { z } from 'zod'
import type { Failure } from '../errors'
import type { BenchState, BenchView } from './bench'
import { line } from './line'
import type { Verdict } from './run'

export const MAX_PLACES_AT_ONCE = 64

/** Which places bench.yaml means: the one that it names, or any that has all of its tags. */
export interface PlaceChoice {
  /** `host:port` */
  coordinator: string
  place: string | null
  tags: Record<string, string>
}

export const describeTags = (tags: Record<string, string>): string =>
  Object.entries(tags)
    .map(([key, value]) => `${key}=${value}`)
    .join(' ')

export const describeChoice = ({ place, tags }: Omit<PlaceChoice, 'coordinator'>): string =>
  place ? `the place ${place}` : `any place tagged ${describeTags(tags)}`

/** A device's name in the ledger and in messages, since the same name at another place is another unit. */
export const labelAt = (name: string, place: string | null | undefined): string => (place ? `${name}@${place}` : name)

export function splitLabel(label: string): { name: string; place: string | null } {
  const [name = '', ...place] = label.split('@')
  return { name, place: place.join('@') || null }
}

/** A place that this station has, or is waiting for. */
export interface PlaceState {
  name: string
  /** `kept`: its work is over, and it could not be released. `lost`: it was taken away. */
  state: 'waiting' | 'held' | 'kept' | 'lost'
  /** The same as a sentence, with the reason. */
  detail: string
}

export interface ListedPlace {
  name: string
  comment: string
  tags: Record<string, string>
  /** `host/user` */
  holder: string | null
  /** Whether that is this workspace. */
  ours: boolean
  reserved: boolean
  /** Whether it fits bench.yaml's choice. */
  chosen: boolean
  resources: { name: string; cls: string; available: boolean }[]
}

/** Something that bench.yaml names, and that a place lacks. */
export interface Misfit {
  message: string
  next: string
  /** Whether no place that bench.yaml chooses would do. */
  everywhere: boolean
}

export interface PlaceListing {
  /** Null where none is named. */
  coordinator: string | null
  places: ListedPlace[]
  misfits: Misfit[]
}

export function describeHolder({ holder, ours, reserved }: ListedPlace): string {
  if (ours) return 'held by this workspace'
  return holder ? `held by ${holder}` : reserved ? 'reserved' : 'free'
}

/** One place's part in a validation of several. */
export interface PlaceRun {
  place: string
  /** `not run`: it never began, and `failure` says why. */
  status: 'waiting' | 'running' | 'ending' | 'ended' | 'not run'
  run: string | null
  serial: string | null
  /** What it is doing, or why it did not pass. */
  detail: string
  /** The unit's, which is INCONCLUSIVE where the run passed but judged nothing, or left steps out. */
  verdict: Verdict | null
  marginal: boolean
  simulated: boolean
  bench: BenchState
  failure: Failure | null
}

/** A validation on several places at once. */
export interface PlaceRuns {
  id: string
  lot: string
  ended: boolean
  runs: PlaceRun[]
}

export const PLACE_CALLS = {
  /** With no coordinator given, bench.yaml's. */
  'places.list': z.strictObject({ coordinator: line.optional() }),
  'places.run': z.strictObject({
    /** By name, or so many of those that bench.yaml chooses, the free ones first. */
    places: z.union([
      z.array(z.strictObject({ name: line, serial: line.optional() })).min(1),
      z.int().positive(),
      z.literal('all'),
    ]),
    lot: line.optional(),
    variant: line.optional(),
    sections: z.array(z.string().min(1)).min(1).optional(),
    operator: line.optional(),
    confirmUnsafe: z.boolean().optional(),
  }),
  /** Stop, for one of those places alone. At any other time it is the plain Stop. */
  'places.stop': z.strictObject({ place: line }),
}

export interface PlaceResults {
  'places.list': PlaceListing
  'places.run': PlaceRuns
  'places.stop': Pick<BenchView, 'state' | 'devices'>
}
