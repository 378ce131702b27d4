import { BenchError, toFailure } from '../../../../shared/errors'
import { tidy } from '../../../../shared/quantity'
import { sleep } from '../../../system/time'
import type { Frames, FrameSink } from '../../frames'
import type { Operation, Profile } from '../../model'
import { Inbox } from '../inbox'
import { Lines } from '../lines'
import type { Wire } from '../protocol'
import type { Batch, FrameParser } from './batch'
import { type Chunk, Flood } from './flood'
import type { StreamFormat } from './format'
import { PackedParser } from './packed'
import { TextParser } from './text'

/** Bytes that come this soon after the port opens were on their way already. A USB adapter holds them up to 16 ms. */
const JOIN_MS = 25
/** The frames of a chunk are spread over the time since the last chunk, but no further back than this. */
const MAX_SPREAD_S = 0.05
const MAX_BACKLOG_VALUES = 2 ** 22

/** What stands for the query of a channel. Nothing is sent for it. */
export const channelQuery = (name: string): string => `(the next ${name} in the stream)`

/** Frames that go to a sink until `stop` is called. `lost` fails when the device does. */
export interface Flow {
  lost: Promise<never>
  /** Gives the sink the frames that have been read and are still being parsed. `stop` does not wait for them. */
  flush(): void
  stop(): void
}

/** A device that sends frames unasked. Lines that are no frames answer its commands, as in the `lines` protocol. */
export class Stream extends Lines {
  readonly streams = true
  private readonly parser: FrameParser
  private readonly flood: Flood
  private readonly sinks = new Map<FrameSink, (error: BenchError) => void>()
  private failure: BenchError | null = null
  private openedMs = this.clock.nowMs()
  private arrivedS: number | null = null
  private asking = false
  /** What has come since the last command, for a capture that the command started. Null once that is too much. */
  private backlog: { batches: Frames[]; rejected: number; values: number } | null = {
    batches: [],
    rejected: 0,
    values: 0,
  }

  constructor(
    profile: Profile,
    private readonly format: StreamFormat,
    wire: Wire,
  ) {
    super(profile, wire)
    const other = (line: string): boolean => {
      super.receive(Buffer.from(line + profile.replyTerminator))
      return this.asking
    }
    const end = Buffer.from(profile.replyTerminator).at(-1) ?? 0
    this.parser = format.binary ? new PackedParser(format.binary) : new TextParser(format.channels, end, other)
    const failed = (error: unknown): void => this.fail(BenchError.from(toFailure(error)))
    this.flood = new Flood(format.channels, end, this.clock, (chunk) => this.take(chunk), failed)
  }

  opened(): void {
    this.openedMs = this.clock.nowMs()
  }

  override receive(bytes: Buffer): void {
    const chunk = { bytes, arrivedMs: this.clock.nowMs() }
    if (!this.format.binary && this.sinks.size && !this.asking) return this.flood.push(chunk)
    this.flood.drain()
    this.take(chunk)
  }

  override fail(error: BenchError): void {
    this.flood.close()
    super.fail(error)
    this.failure = error
    for (const lose of this.sinks.values()) lose(error)
  }

  override identify(signal: AbortSignal): Promise<string | null> {
    return this.whileAsking(() => super.identify(signal))
  }

  override verify(signal: AbortSignal, brief?: boolean): Promise<void> {
    return this.whileAsking(() => super.verify(signal, brief))
  }

  override send(operation: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void> {
    this.flood.drain()
    if (wire.length) this.backlog = { batches: [], rejected: 0, values: 0 }
    return this.whileAsking(() => super.send(operation, wire, signal, careful))
  }

  /** A channel is read from the next frame to arrive, never from an earlier one. */
  override async query(operation: Operation, wire: string, signal: AbortSignal): Promise<string> {
    const channel = this.format.channels.findIndex(({ name }) => channelQuery(name) === wire)
    if (channel < 0) return this.whileAsking(() => super.query(operation, wire, signal))
    const values = new Inbox<number>(this.clock)
    const flow = this.flowTo(
      { frames: ({ columns, count }) => values.put(columns[channel]?.[count - 1] ?? NaN), rejected: () => {} },
      false,
    )
    flow.lost.catch((error: Error) => values.fail(error))
    const value = await values.next(this.clock.nowMs() + operation.timeoutMs, signal).finally(flow.stop)
    if (value !== null) return String(value)
    throw new BenchError(
      'reply',
      `No frame came within ${operation.timeoutMs} ms, so the value is stale.`,
      'Check the device.',
    )
  }

  flowTo(sink: FrameSink, withBacklog: boolean): Flow {
    this.flood.drain()
    if (withBacklog && this.backlog) deliver(sink, this.backlog.batches, this.backlog.rejected)
    const lost = new Promise<never>((_, reject) => (this.failure ? reject(this.failure) : this.sinks.set(sink, reject)))
    lost.catch(() => {})
    return { lost, flush: () => this.flood.drain(), stop: () => void this.sinks.delete(sink) }
  }

  private async whileAsking<T>(ask: () => Promise<T>): Promise<T> {
    // A stream that a command starts at once must not be taken for one that was joined midway.
    while (this.arrivedS === null && this.clock.nowMs() - this.openedMs < JOIN_MS) await sleep(1, null, this.clock)
    this.flood.drain()
    this.asking = true
    return ask().finally(() => (this.asking = false))
  }

  private take({ bytes, arrivedMs, inner }: Chunk): void {
    if (this.arrivedS === null && arrivedMs - this.openedMs < JOIN_MS) this.parser.joinMidway()
    if (this.format.binary && this.asking) super.receive(bytes)
    const batch = this.parser.push(bytes, inner)
    this.stamp(batch, arrivedMs / 1000)
    this.rescale(batch)
    for (const sink of this.sinks.keys()) deliver(sink, [batch], batch.rejected)
    if (this.sinks.size) this.backlog = null
    else this.keep(batch)
  }

  private stamp({ count, time }: Batch, nowS: number): void {
    const stepS = Math.min(nowS - (this.arrivedS ?? this.openedMs / 1000), MAX_SPREAD_S) / count
    for (let row = 0; row < count; row++) time[row] = nowS - (count - 1 - row) * stepS
    this.arrivedS = nowS
  }

  private rescale({ count, columns }: Batch): void {
    for (const [index, { scale, offset }] of this.format.channels.entries()) {
      if (scale === 1 && offset === 0) continue
      const column = columns[index] as Float64Array
      for (let row = 0; row < count; row++) column[row] = tidy((column[row] as number) * scale + offset)
    }
  }

  private keep({ count, rejected, time, columns }: Batch): void {
    const { backlog } = this
    if (!backlog) return
    backlog.rejected += rejected
    if (count === 0) return
    // A batch costs about as much as a hundred values.
    backlog.values += count * columns.length + 100
    if (backlog.values > MAX_BACKLOG_VALUES) this.backlog = null
    else
      backlog.batches.push({
        count,
        time: time.slice(0, count),
        columns: columns.map((column) => column.slice(0, count)),
      })
  }
}

function deliver(sink: FrameSink, batches: Frames[], rejected: number): void {
  if (rejected) sink.rejected(rejected)
  for (const batch of batches) if (batch.count) sink.frames(batch)
}
