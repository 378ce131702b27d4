import type { Band } from '../limit'
import { labelAt, type PlaceState } from './places'

/** From the least to the most worrying. */
export const BENCH_STATES = ['IDLE', 'SAFE', 'LIVE', 'UNCONFIRMED', 'UNKNOWN'] as const
export type BenchState = (typeof BENCH_STATES)[number]

/** Whether something may be on that nobody is looking after. */
export const isTroubled = (state: BenchState | null): boolean => state === 'UNCONFIRMED' || state === 'UNKNOWN'

export interface DeviceState {
  name: string
  state: BenchState
  /** How that is known, or what the operator must do: "Read back", "Switch psu off by hand: …". */
  detail: string
  /** SAFE on the operator's word alone. */
  stated: boolean
  simulated: boolean
  since: string | null
}

/** What was under way when the last owner of the workspace died. */
export interface Interruption {
  run: string | null
  /** The step in progress, and the last things sent. */
  inFlight: string[]
  /** The key of that step. */
  step: string | null
  /** What the guardian sent and read back. Empty if there was none. */
  guardian: string[]
}

export interface SimulatorFault {
  name: string
  description: string
  active: boolean
}

/** A trip, as bench.yaml gives it. */
export interface TripTerms {
  /** `device.operation` */
  watch: string
  limit: Band
  /** Null for the channel of a stream, whose every frame is judged. */
  everyMs: number | null
  maxGapMs: number
  /** Whether it reads back a setting, rather than a measurement. */
  isSetting?: boolean
}

const seconds = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`)

export function describeTripPace({ everyMs, maxGapMs, isSetting }: TripTerms): string {
  const pace = everyMs === null ? 'Every frame is judged' : `Read every ${seconds(everyMs)}`
  return `${pace}. It also trips after ${seconds(maxGapMs)} with no good reading.${isSetting ? ' This is the SETTING, and not what is measured.' : ''}`
}

export const describeTripTerms = (trip: TripTerms): string =>
  `${trip.watch}: ${trip.limit.text}. ${describeTripPace(trip)}`

/** A trip, and what has been seen since its watch last began. */
export interface TripView extends TripTerms {
  status: 'idle' | 'watching' | 'fired'
  readings: number
  latest: { value: number; at: string } | null
  min: number | null
  max: number | null
  fired: { detail: string; at: string } | null
}

/** How often a trip has fired under the newest approval, and why it last did. */
export interface TripFired {
  count: number
  at: string
  detail: string
}

export const describeTripsFired = (trips: TripFired[]): string[] =>
  trips.map(
    ({ count, at, detail }) =>
      `A trip fired under this approval ${count > 1 ? `${count} times, last ` : ''}at ${at}: ${detail}`,
  )

export interface BenchView {
  /** The worst of the devices' states. */
  state: BenchState
  /** The bench's own, and then each other output on this station that is not known to be off. */
  devices: DeviceState[]
  trips: TripView[]
  /** The labgrid places that this station has, or is waiting for. */
  places: PlaceState[]
  /** Whether any device of the bench is simulated. */
  simulated: boolean
  /** The faults that can be switched on. Empty with no simulator. */
  faults: SimulatorFault[]
  /** Set until the operator has reconciled. */
  interruption: Interruption | null
}

/** A device's row. Where bench.yaml leaves a choice of labgrid places, that of the given one, or of the one that is held. */
export function rowOf({ devices, places }: BenchView, name: string, place?: string): DeviceState | undefined {
  const label = labelAt(name, place ?? places.find(({ state }) => state === 'held')?.name)
  return devices.find((row) => row.name === name || row.name === label)
}

/** What a person must do now, and the command that clears it. Null while nothing may be on unwatched. */
export function alarmOf({ state, devices }: Pick<BenchView, 'state' | 'devices'>): string | null {
  if (!isTroubled(state)) return null
  const troubled = devices.filter((device) => isTroubled(device.state))
  const byHand = troubled.map(({ name, state, detail }) =>
    state === 'UNKNOWN' ? `Switch ${name} off by hand, or cut its power. ${detail}` : detail,
  )
  return `The bench is ${state}. ${byHand.join(' ')} Then run \`benchgate reconcile\`, or confirm it in the console.`
}
