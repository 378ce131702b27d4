import { within } from '../../shared/limit'
import type { Channel } from '../../shared/model/capture'
import type { Frames, FrameSink } from '../instruments/frames'
import { addSamples, CELL, COUNT, isUsable, MAX, MEAN, MIN, SQUARES } from './summary'
import type { CaptureWriter } from './writer'

/** What a channel has shown, over every raw sample. */
export interface Tally {
  channel: Channel
  /** Usable samples, and those that were overloads or missing. */
  count: number
  unusable: number
  min: number
  max: number
  mean: number
  /** The sum of the squared deviations from the mean. */
  squares: number
  /** The oldest usable sample. */
  first: number | null
  /** Whether any sample lay outside the channel's limit. */
  exceeded: boolean
  /** The newest usable sample, and its time from the start. */
  latest: { value: number; at: number } | null
}

export interface RecorderEvents {
  /** A channel has left its limit for the first time. */
  exceeded?(channel: Channel): void
  /** `maxFrames` have been taken. */
  full?(): void
}

/** Whole nanoseconds print short. */
const toNanoseconds = (seconds: number): number => Math.round(seconds * 1e9) / 1e9

/** Judges each sample that a source delivers, counts what is missing, and passes the frames to a writer. */
export class Recorder implements FrameSink {
  private readonly cells: Float64Array
  private readonly latest: Tally['latest'][]
  private readonly first: (number | undefined)[] = []
  private readonly exceeded = new Set<Channel>()
  private time = new Float64Array(0)
  private taken = 0
  private lastS: number | null = null
  private firstS: number | null = null
  private expectedS: number | null = null

  /**
   * `startS` is the time on `performance.now()`, in seconds, that the writer's header gives as its start.
   * A `pass` adds to a writer that may hold frames already: it has limits of its own, and begins `fromS` after the start.
   */
  constructor(
    readonly writer: CaptureWriter,
    private readonly startS: number,
    private readonly events: RecorderEvents = {},
    private readonly maxFrames: number = Infinity,
    private readonly pass: { channels: Channel[]; fromS: number } = { channels: writer.header.channels, fromS: 0 },
  ) {
    this.cells = new Float64Array(CELL * writer.header.channels.length)
    this.latest = writer.header.channels.map(() => null)
  }

  /** How long nothing has come for, in seconds. */
  get silenceS(): number {
    return performance.now() / 1000 - this.startS - (this.lastS ?? this.expectedS ?? this.pass.fromS)
  }

  /** How long the first frame took to come, from when it could have. */
  get leadS(): number {
    return (this.firstS ?? 0) - (this.expectedS ?? this.pass.fromS)
  }

  /** The device has been opened, so frames are due. */
  expect(): void {
    this.expectedS ??= performance.now() / 1000 - this.startS
  }

  get tallies(): Tally[] {
    return this.pass.channels.map((channel, index) => {
      const field = (offset: number): number => this.cells[CELL * index + offset] as number
      const [count, latest] = [field(COUNT), this.latest[index] ?? null]
      const exceeded = this.exceeded.has(channel)
      return {
        channel,
        count,
        unusable: this.taken - count,
        min: field(MIN),
        max: field(MAX),
        mean: field(MEAN),
        squares: field(SQUARES),
        first: this.first[index] ?? null,
        exceeded,
        latest,
      }
    })
  }

  rejected(count: number): void {
    if (this.taken < this.maxFrames) this.writer.counts.rejected += count
  }

  frames(frames: Frames): void {
    const count = Math.min(frames.count, this.maxFrames - this.taken)
    if (count <= 0) return
    this.writer.append({ count, time: this.timesOf(frames, count), columns: frames.columns })
    this.taken += count
    for (let index = 0; index < this.pass.channels.length; index++)
      this.judge(index, frames.columns[index] as Float64Array, count)
    if (this.taken === this.maxFrames) this.events.full?.()
  }

  private judge(index: number, values: Float64Array, count: number): void {
    const { cells } = this
    let last = count - 1
    while (last >= 0 && !isUsable(values[last] as number)) last--
    if (last < 0) return
    addSamples(cells, CELL * index, values, 0, count)
    this.first[index] ??= values.find(isUsable)
    this.latest[index] = { value: values[last] as number, at: this.time[last] as number }
    const channel = this.pass.channels[index] as Channel
    const { limit } = channel
    if (!limit || this.exceeded.has(channel)) return
    if (within(limit, cells[CELL * index + MIN] as number) && within(limit, cells[CELL * index + MAX] as number)) return
    this.exceeded.add(channel)
    this.events.exceeded?.(channel)
  }

  private timesOf({ time }: Frames, count: number): Float64Array {
    if (this.time.length < count) this.time = new Float64Array(2 * count)
    const { time: times, startS } = this
    const { counts, header } = this.writer
    let last = this.lastS ?? Math.max(toNanoseconds(this.pass.fromS), toNanoseconds((time[0] as number) - this.startS))
    for (let index = 0; index < count; index++) {
      const at = toNanoseconds((time[index] as number) - startS)
      if (at - last > header.gapS) counts.gaps += 1
      if (at > last) last = at
      times[index] = last
    }
    this.lastS = last
    this.firstS ??= this.time[0] ?? null
    return this.time
  }
}
