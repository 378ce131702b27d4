import { BenchError } from '../../../shared/errors'
import type { Band } from '../../../shared/limit'
import type { MonitorView } from '../../../shared/model/monitor'
import { Recorder } from '../../capture/recorder'
import { channelsOf, usualGapS } from '../../bench/sources'
import type { Device } from '../../instruments/model'
import type { Core } from '../core/core'
import { Recording } from './recording'
import { type LiveLimit, Watch, type WatchTerms } from './watch'

/** For each device: about three million frames of four channels. */
const HISTORY_BYTES = 128 * 2 ** 20
const READOUT_MS = 250

/** What the Live view watches. It works under the control panel's hold on the bench, and ends when that does. */
export class Monitor {
  private readonly watches = new Map<string, Watch>()
  private recording: Recording | null = null
  private begun = 0
  private ticker: NodeJS.Timeout | null = null

  constructor(private readonly core: Core) {}

  private get running(): Watch[] {
    return [...this.watches.values()].filter(({ ended }) => ended === null)
  }

  /** A recording gives way to nothing. */
  obstacle(): BenchError | null {
    if (this.recording?.view.status !== 'recording') return null
    return new BenchError('busy', 'A recording is under way.', 'End it in the Live view first.')
  }

  view(): MonitorView {
    const watches = [...this.watches.values()].map((watch) => watch.describe())
    return { watches, recording: this.recording && { ...this.recording.view } }
  }

  find(device: string): Watch {
    const watch = this.watches.get(device)
    if (watch) return watch
    throw new BenchError('input', `${device} is not being watched.`, 'Watch it first.')
  }

  async watch(terms: Pick<WatchTerms, 'device' | 'source' | 'poll' | 'access'>): Promise<void> {
    const { core } = this
    const { device, source, access } = terms
    const { CaptureWriter } = await import('../../capture/writer')
    this.requireNoRecording()
    const before = this.watches.get(device.name)
    await before?.end('It was watched anew.')
    access.signal.throwIfAborted()

    const channels = channelsOf(source)
    const limits = channels.map(
      (channel) =>
        before?.terms.limits.find(({ name, unit }) => name === channel.name && unit === channel.unit) ?? {
          ...channel,
          trips: false,
          breach: null,
        },
    )
    const header = { startedAt: new Date().toISOString(), gapS: usualGapS(source), channels }
    const startS = performance.now() / 1000
    const watch = new Watch({
      ...terms,
      limits,
      startS,
      name: `live:${device.name}:${++this.begun}`,
      history: new Recorder(CaptureWriter.inMemory(header, HISTORY_BYTES), startS),
      trip: (detail) => void core.halt({ cause: 'failed', detail }, 'all'),
      ended: (detail) => {
        this.recording?.end(detail)
        this.changed()
      },
    })
    if (before) core.series.live.delete(before.terms.name)
    core.series.live.set(watch.terms.name, watch)
    this.watches.set(device.name, watch)
    watch.start(core.bench.broker)
    this.changed()
  }

  setLimit(device: string, channel: LiveLimit, limit: Band | null, trips: boolean): void {
    const watch = this.find(device)
    Object.assign(channel, { limit, trips: limit !== null && trips })
    this.recording?.setLimit(watch, watch.terms.limits.indexOf(channel), limit)
  }

  async remove(device: string): Promise<void> {
    const { bench, series } = this.core
    this.requireNoRecording()
    const watch = this.find(device)
    const wasRunning = watch.ended === null
    await watch.end('It was removed.')
    this.watches.delete(device)
    series.live.delete(watch.terms.name)
    const { access } = watch.terms
    const isUsed = (other: Device): boolean =>
      bench.outputs.isArmed(other) || this.running.some(({ terms }) => terms.device === other)
    if (wasRunning && !access.signal.aborted && !bench.broker.onLink(access, watch.terms.device).some(isUsed)) {
      await bench.closeLinks(bench.broker.linkOf(access, watch.terms.device))
    }
    this.changed()
  }

  async record(operator: string | null): Promise<void> {
    this.requireNoRecording()
    await this.recording?.saved
    const [first, ...others] = this.running
    if (!first) throw new BenchError('input', 'Nothing is being watched.', 'Watch a device first.')
    this.recording = await Recording.begin(this.core, [first, ...others], operator)
    const overtaken = [first, ...others].find(({ ended }) => ended !== null)
    if (overtaken) this.recording.end(overtaken.ended)
    this.changed()
  }

  async finish(): Promise<void> {
    this.recording?.end(null)
    await this.recording?.saved
  }

  private requireNoRecording(): void {
    const obstacle = this.obstacle()
    if (obstacle) throw obstacle
  }

  private changed(): void {
    const { publisher } = this.core
    if (this.ticker) clearInterval(this.ticker)
    const tick = (): void => publisher.changed('monitor', 'panel')
    this.ticker = this.running.length ? setInterval(tick, READOUT_MS).unref() : null
    tick()
  }
}
