import { toFailure } from '../../../shared/errors'
import { within } from '../../../shared/limit'
import type { SeriesInfo } from '../../../shared/model/capture'
import type { Poll, WatchedChannel, WatchView } from '../../../shared/model/monitor'
import type { Recorder } from '../../capture/recorder'
import type { Series } from '../../capture/series'
import { drawFrom, type Source } from '../../bench/sources'
import { isUsable } from '../../capture/summary'
import type { Authority, Broker } from '../../bench/broker'
import type { Frames, FrameSink } from '../../instruments/frames'
import type { Device } from '../../instruments/model'

/** A channel with the limit that the operator gave it. */
export type Guard = Omit<WatchedChannel, 'latest' | 'stale'>

export interface WatchTerms {
  device: Device
  source: Source
  poll: Poll | null
  authority: Authority
  /** Its name among the live series. */
  name: string
  guards: Guard[]
  history: Recorder
  /** When the history began, in seconds on `performance.now()`. */
  startS: number
  trip(detail: string): void
  ended(detail: string): void
}

/** One device's live channels: their history, and their limits, which every raw sample is held to. */
export class Watch implements FrameSink, Series {
  /** Where the frames also go while they are being recorded. */
  tap: FrameSink | null = null
  ended: string | null = null
  private trouble: string | null = null
  private readonly until = new AbortController()
  private drawn: Promise<void> = Promise.resolve()

  constructor(readonly terms: WatchTerms) {}

  start(broker: Broker): void {
    const { source, authority } = this.terms
    const { signal } = authority
    signal.addEventListener('abort', () => void this.end(toFailure(signal.reason).message), {
      signal: this.until.signal,
    })
    const trouble = (cause: string | null): void => void (this.trouble = cause)
    this.drawn = drawFrom(source, { broker, authority, sink: this, until: this.until.signal, trouble }).catch(
      (error: unknown) => void this.end(toFailure(error).message),
    )
  }

  /** Settles once a reading that was under way has come back. */
  async end(detail: string): Promise<void> {
    if (this.ended !== null) return
    ;[this.ended, this.trouble] = [detail, null]
    this.until.abort(detail)
    this.terms.ended(detail)
    await Promise.all([this.terms.history.writer.close(), this.drawn])
  }

  frames(frames: Frames): void {
    if (this.ended !== null) return
    this.terms.history.frames(frames)
    this.tap?.frames(frames)
    const [trip] = this.terms.guards.flatMap((guard, index) => this.judge(guard, frames, index) ?? [])
    if (trip) this.terms.trip(trip)
  }

  rejected(count: number): void {
    if (this.ended !== null) return
    this.terms.history.rejected(count)
    this.tap?.rejected(count)
  }

  info(): SeriesInfo {
    const channels = this.terms.guards.map(({ name, unit, limit }) => ({ name, unit, limit }))
    return { ...this.terms.history.writer.info(), channels }
  }

  async view(from: number, to: number, columns: number): ReturnType<Series['view']> {
    return { ...(await this.terms.history.writer.view(from, to, columns)), info: this.info() }
  }

  describe(): WatchView {
    const { device, name, poll, guards, history, startS } = this.terms
    const { tallies } = history
    const channels = guards.map((guard, index): WatchedChannel => {
      const latest = tallies[index]?.latest
      const ageS = performance.now() / 1000 - startS - (latest?.at ?? 0)
      return {
        ...guard,
        latest: latest ? { value: latest.value, at: new Date(Date.now() - 1000 * ageS).toISOString() } : null,
        stale: this.ended !== null || ageS > history.writer.header.gapS,
      }
    })
    return { device: device.name, source: name, poll, channels, trouble: this.trouble, ended: this.ended }
  }

  /** Gives the reason for a trip, if there is one. A missing reading breaks no limit, and an overload breaks any. */
  private judge(guard: Guard, { count, columns }: Frames, index: number): string | null {
    const { name, unit, limit, trips, breach } = guard
    if (!limit || (breach && !trips)) return null
    const values = columns[index] as Float64Array
    for (let row = 0; row < count; row++) {
      const sample = values[row] as number
      if (Number.isNaN(sample) || (isUsable(sample) && within(limit, sample))) continue
      const value = isUsable(sample) ? sample : null
      guard.breach = { limit: limit.text, value, at: new Date().toISOString(), tripped: trips }
      const read = value === null ? 'an overload' : `${value} ${unit}`.trim()
      return trips ? `${this.terms.device.name}.${name} read ${read}, and tripped its limit of ${limit.text}.` : null
    }
    return null
  }
}
