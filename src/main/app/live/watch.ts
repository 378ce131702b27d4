import { toFailure } from '../../../shared/errors'
import { type Band, within } from '../../../shared/limit'
import type { SeriesInfo } from '../../../shared/model/capture'
import type { Poll, WatchedChannel, WatchView } from '../../../shared/model/monitor'
import type { Recorder } from '../../capture/recorder'
import type { Series } from '../../capture/series'
import { drawFrom, type Source } from '../../bench/sources'
import { isUsable } from '../../capture/summary'
import type { Access } from '../../bench/access'
import type { Broker } from '../../bench/broker'
import { breachOf } from '../../gate/trips'
import type { Frames, FrameSink } from '../../instruments/frames'
import type { Device } from '../../instruments/model'

/** A channel with the limit that the operator gave it. */
export type LiveLimit = Omit<WatchedChannel, 'latest' | 'stale'>

export interface WatchTerms {
  device: Device
  source: Source
  poll: Poll | null
  access: Access
  /** Its name among the live series. */
  name: string
  limits: LiveLimit[]
  history: Recorder
  /** When the history began, in seconds on `performance.now()`. */
  startS: number
  trip(detail: string): void
  ended(detail: string): void
}

/** A channel's first sample outside a limit. A missing reading breaks no limit. An overload breaks any, and has no value. */
export function firstOutside(
  limit: Band,
  { count, time, columns }: Frames,
  channel: number,
): { value: number | null; timeS: number } | null {
  const values = columns[channel] as Float64Array
  for (let row = 0; row < count; row++) {
    const sample = values[row] as number
    if (Number.isNaN(sample) || (isUsable(sample) && within(limit, sample))) continue
    return { value: isUsable(sample) ? sample : null, timeS: time[row] as number }
  }
  return null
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
    const { source, access } = this.terms
    const { signal } = access
    signal.addEventListener('abort', () => void this.end(toFailure(signal.reason).message), {
      signal: this.until.signal,
    })
    const trouble = (cause: string | null): void => void (this.trouble = cause)
    this.drawn = drawFrom(source, { broker, access, sink: this, until: this.until.signal, trouble }).catch(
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
    const [trip] = this.terms.limits.flatMap((channel, index) => this.judge(channel, frames, index) ?? [])
    if (trip) this.terms.trip(trip)
  }

  rejected(count: number): void {
    if (this.ended !== null) return
    this.terms.history.rejected(count)
    this.tap?.rejected(count)
  }

  info(): SeriesInfo {
    const channels = this.terms.limits.map(({ name, unit, limit }) => ({ name, unit, limit }))
    return { ...this.terms.history.writer.info(), channels }
  }

  async view(from: number, to: number, columns: number): ReturnType<Series['view']> {
    return { ...(await this.terms.history.writer.view(from, to, columns)), info: this.info() }
  }

  describe(): WatchView {
    const { device, name, poll, limits, history, startS } = this.terms
    const { tallies } = history
    const channels = limits.map((channel, index): WatchedChannel => {
      const latest = tallies[index]?.latest
      const ageS = performance.now() / 1000 - startS - (latest?.at ?? 0)
      return {
        ...channel,
        latest: latest ? { value: latest.value, at: new Date(Date.now() - 1000 * ageS).toISOString() } : null,
        stale: this.ended !== null || ageS > history.writer.header.gapS,
      }
    })
    return { device: device.name, source: name, poll, channels, trouble: this.trouble, ended: this.ended }
  }

  /** Gives the reason for a trip, if there is one. */
  private judge(channel: LiveLimit, frames: Frames, index: number): string | null {
    const { name, limit, trips, breach } = channel
    const outside = limit && (trips || !breach) && firstOutside(limit, frames, index)
    if (!outside) return null
    const { value } = outside
    channel.breach = { limit: limit.text, value, at: new Date().toISOString(), tripped: trips }
    return trips ? breachOf({ name: `${this.terms.device.name}.${name}`, band: limit }, value) : null
  }
}
