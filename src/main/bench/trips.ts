import { setMaxListeners } from 'node:events'
import { toFailure } from '../../shared/errors'
import type { TripView } from '../../shared/model/bench'
import { permitProtection } from '../gate/admission'
import type { Approval } from '../gate/approval'
import { scopeRefusal } from '../gate/send'
import { breachOf, gapOf } from '../gate/trips'
import type { FrameSink } from '../instruments/frames'
import { OVERLOAD } from '../instruments/reply'
import { pinnedSetup } from '../instruments/setup'
import { describeTrip, requestsOfTrips, type Trip } from '../instruments/trips'
import { timestamp } from '../system/clock'
import type { Access } from './access'
import type { Broker } from './broker'
import { drawFrom, type Source } from './sources'

export interface TripPorts {
  broker: Broker
  /** `isBreach` tells a reading outside the limit from a lack of readings. */
  fired(trip: Trip, detail: string, isBreach: boolean): void
  changed(): void
}

export const idleTripView = (trip: Trip): TripView => ({
  ...describeTrip(trip),
  status: 'idle',
  readings: 0,
  latest: null,
  min: null,
  max: null,
  fired: null,
})

export const canWatch = (approval: Approval): boolean =>
  requestsOfTrips(pinnedSetup(approval).trips).every((request) => !scopeRefusal(approval, request))

interface Watcher {
  trip: Trip
  /** Settles after the first try at a reading. */
  tried: Promise<void>
  judge(value: number): void
  readOnce(): Promise<void>
}

/** Watches an approval's trips, from when something is first driven until it is stopped. */
export class TripWatch {
  readonly views: TripView[]
  /** Settles when each trip has had its first reading, or has failed to. */
  readonly ready: Promise<unknown>
  readonly links: Set<string>
  private readonly aborter = new AbortController()
  private readonly access: Access
  private readonly watchers: Watcher[]
  /** Whether something has been driven since `readAgain`. */
  isDue = false

  constructor(
    readonly approval: Approval,
    real: ReadonlySet<string>,
    private readonly ports: TripPorts,
  ) {
    const { trips } = pinnedSetup(approval)
    setMaxListeners(0, this.aborter.signal)
    this.access = { permit: permitProtection(approval, 'trip'), signal: this.aborter.signal, real }
    this.links = new Set(trips.map(({ device }) => ports.broker.linkOf(this.access, device)))
    const watched = trips.map((trip) => ({ trip, view: { ...idleTripView(trip), status: 'watching' } as TripView }))
    this.views = watched.map(({ view }) => view)
    this.watchers = watched.map(({ trip, view }) => this.watch(trip, view))
    this.ready = Promise.all(this.watchers.map(({ tried }) => tried))
  }

  get stopped(): boolean {
    return this.aborter.signal.aborted
  }

  stop(): void {
    this.isDue = false
    this.aborter.abort('The trips are no longer watched.')
    for (const view of this.views) if (view.status === 'watching') view.status = 'idle'
  }

  /** Work that is over within one period would otherwise be judged only by the reading from before it. */
  async readAgain(): Promise<void> {
    this.isDue = false
    await Promise.all(this.watchers.map((watcher) => watcher.readOnce()))
  }

  /** Holds a reading that a step has taken to each trip on the same quantity. */
  observe(name: string, value: number): void {
    for (const watcher of this.watchers) if (watcher.trip.name === name) watcher.judge(value)
  }

  private watch(trip: Trip, view: TripView): Watcher {
    let tried = (): void => {}
    const first = new Promise<void>((resolve) => (tried = resolve))
    const { broker } = this.ports
    const { clock } = broker
    const { signal } = this.aborter
    const { device, operation, everyMs } = trip
    let lastMs = clock.nowMs()
    let trouble: string | null = null
    const fire = (detail: string, isBreach: boolean = false): void => {
      if (signal.aborted) return
      Object.assign(view, { status: 'fired', fired: { detail, at: timestamp(clock) } })
      this.ports.fired(trip, detail, isBreach)
    }

    // The gap has a timer of its own, so that neither a slow reply nor a busy link can put it off.
    const checkGap = (): void => {
      const silentMs = clock.nowMs() - lastMs
      const gap = gapOf(trip, silentMs)
      if (gap) fire(trouble ? `${gap} ${trouble}` : gap)
      else cancelGap = clock.after(trip.maxGapMs - silentMs, checkGap)
    }
    let cancelGap = clock.after(trip.maxGapMs, checkGap)
    signal.addEventListener('abort', () => (cancelGap(), tried()), { once: true })

    const judge = (sample: number): void => {
      if (signal.aborted) return
      const value = Math.abs(sample) < OVERLOAD ? sample : null
      view.readings += 1
      if (value !== null)
        [view.min, view.max] = [Math.min(view.min ?? value, value), Math.max(view.max ?? value, value)]
      const breach = breachOf(trip, value)
      if (breach) fire(breach, true)
    }
    const column =
      everyMs === null ? (device.profile?.stream?.channels.findIndex(({ name }) => name === operation.name) ?? 0) : 0
    const sink: FrameSink = {
      rejected: () => {},
      frames: ({ count, columns }) => {
        let latest: number | null = null
        for (const sample of columns[column]?.subarray(0, count) ?? []) {
          if (Number.isNaN(sample) || signal.aborted) continue
          if (Math.abs(sample) < OVERLOAD) latest = sample
          judge(sample)
        }
        if (latest === null) return
        lastMs = clock.nowMs()
        view.latest = { value: latest, at: timestamp(clock) }
        this.ports.changed()
        tried()
      },
    }
    const troubled = (cause: string | null): void => {
      trouble = cause
      // The sensor may be powered by the very output that is about to come on. It has `max_gap` to appear.
      if (cause) tried()
      else if (everyMs === null) clock.after(operation.timeoutMs, tried, true)
    }
    const source: Source = everyMs === null ? { kind: 'stream', device } : { kind: 'poll', targets: [trip], everyMs }
    const draw = (until: AbortSignal, onRound: (cause: string | null) => void): Promise<void> =>
      drawFrom(source, { broker, access: this.access, sink, until, trouble: onRound, verifyEach: true }).catch(
        (error: unknown) => fire(`${trip.name} cannot be watched, and tripped. ${toFailure(error).message}`),
      )
    const readOnce = async (): Promise<void> => {
      const once = new AbortController()
      if (everyMs !== null) await draw(once.signal, () => once.abort())
    }
    void draw(signal, troubled)
    return { trip, tried: first, judge, readOnce }
  }
}
