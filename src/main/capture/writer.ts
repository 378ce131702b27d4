import { BenchError, toFailure } from '../../shared/errors'
import { Encoder, END_OF_STREAM, type Header } from './arrow'
import type { Frames } from '../instruments/frames'
import { MemoryPages, type Pages } from './levels'
import { FileShelf, MemoryShelf, type Shelf } from './shelf'
import { Snapshot } from './snapshot'
import { StoredSeries } from './stored'
import { ShelvedPages, SummaryFile } from './summary-file'

/** Small batches keep a write short, and so the moment in which a kill can tear one. */
const BATCH_ROWS = 8192
const FLUSH_MS = 400
/** How far the disk may fall behind before the capture ends, rather than drop frames or grow without bound. */
const MAX_WAITING_BYTES = 256 * 2 ** 20

/** Appends frames to an Arrow stream, and can be charted as it grows. */
export class CaptureWriter extends StoredSeries {
  /** Settles if nothing more can be written. What was written until then stays readable. */
  readonly failed: Promise<BenchError>
  failure: BenchError | null = null
  private fail: (error: BenchError) => void = () => {}
  /** Oldest first. */
  private readonly waiting: Frames[] = []
  private readonly spare: Frames[] = []
  private filling: Frames | null = null
  private written: Promise<void>
  private offset: number
  private readonly timer = setInterval(() => this.flush(), FLUSH_MS).unref()

  private constructor(
    header: Header,
    private readonly encoder: Encoder,
    protected override readonly shelf: Shelf,
    private readonly pages: Pages,
    private readonly file: SummaryFile | null,
  ) {
    super(header, Buffer.concat(encoder.begin()), shelf, pages)
    this.failed = new Promise((resolve) => (this.fail = (error) => resolve((this.failure ??= error))))
    this.offset = this.schema.length
    this.written = shelf.append([this.schema]).catch((error: unknown) => this.giveUp(toFailure(error).message))
  }

  static toFile(file: string, header: Header): CaptureWriter {
    const summary = new SummaryFile(file)
    const pages = new ShelvedPages(summary, header.channels.length)
    return new CaptureWriter(header, new Encoder(header), new FileShelf(file), pages, summary)
  }

  static onShelf(header: Header, shelf: Shelf): CaptureWriter {
    return new CaptureWriter(header, new Encoder(header), shelf, new MemoryPages(), null)
  }

  /** For a live signal. Past the limit, the oldest frames are forgotten. */
  static inMemory(header: Header, limitBytes: number = Infinity): CaptureWriter {
    return CaptureWriter.onShelf(header, new MemoryShelf(limitBytes))
  }

  /** Copies the frames. Their times must never fall. */
  append({ count, time, columns }: Frames): void {
    for (let from = 0; from < count && !this.failure;) {
      const batch = (this.filling ??= this.newBatch())
      const to = Math.min(count, from + BATCH_ROWS - batch.count)
      batch.time.set(time.subarray(from, to), batch.count)
      for (const [index, column] of batch.columns.entries())
        column.set((columns[index] as Float64Array).subarray(from, to), batch.count)
      batch.count += to - from
      this.counts.frames += to - from
      from = to
      if (batch.count === BATCH_ROWS) this.flush()
    }
  }

  /** Settles when the full batches are stored, for a source that is faster than the disk. */
  drained(): Promise<void> {
    return this.written
  }

  /** Never fails: `failure` says whether all was kept. */
  async close(): Promise<void> {
    clearInterval(this.timer)
    this.flush()
    await this.written
    this.spare.length = 0
    try {
      if (!this.failure) await this.shelf.append([END_OF_STREAM])
      await this.shelf.close()
    } catch (error) {
      this.giveUp(toFailure(error).message)
    }
    // A summary that is missing is made again from the stream.
    await this.file?.finish(this.summary, this.counts).catch(() => {})
  }

  protected override tail(): Frames | null {
    const count = this.waiting.reduce((sum, batch) => sum + batch.count, 0)
    if (count === 0) return null
    const join = (pick: (batch: Frames) => Float64Array): Float64Array => {
      const joined = new Float64Array(count)
      this.waiting.reduce((at, batch) => (joined.set(pick(batch).subarray(0, batch.count), at), at + batch.count), 0)
      return joined
    }
    const columns = this.header.channels.map((_, index) => join((batch) => batch.columns[index] as Float64Array))
    return { count, time: join((batch) => batch.time), columns }
  }

  private newBatch(): Frames {
    const column = (): Float64Array => new Float64Array(BATCH_ROWS)
    const batch = this.spare.pop() ?? { count: 0, time: column(), columns: this.header.channels.map(column) }
    batch.count = 0
    const waitingBytes = this.waiting.push(batch) * batch.time.byteLength * (batch.columns.length + 1)
    if (this.file && waitingBytes > MAX_WAITING_BYTES) this.giveUp('the disk cannot keep up')
    return batch
  }

  private flush(): void {
    const batch = this.filling
    this.filling = null
    if (batch) this.written = this.written.then(() => this.store(batch))
  }

  private async store(batch: Frames): Promise<void> {
    try {
      if (this.failure) throw this.failure
      const parts = this.encoder.encode(batch)
      await this.shelf.append(parts)
      const start = this.offset
      this.offset += parts.reduce((sum, { length }) => sum + length, 0)
      this.summary.add(batch.time, batch.columns, batch.count, start, this.offset)
    } catch (error) {
      this.counts.frames -= batch.count
      this.giveUp(toFailure(error).message)
    }
    this.waiting.shift()
    this.spare.push(batch)
    if (!this.failure) await this.tidySummary().catch((error: unknown) => this.giveUp(toFailure(error).message))
  }

  /** Saves its full pages, and forgets the blocks whose frames the shelf has forgotten. */
  private async tidySummary(): Promise<void> {
    const { summary, shelf, pages } = this
    await summary.save()
    if (shelf.oldest === 0 || !(pages instanceof MemoryPages)) return
    summary.first = await new Snapshot(summary).firstAfter(shelf.oldest)
    pages.forgetBefore(summary.first.block)
  }

  private giveUp(cause: string): void {
    this.fail(
      new BenchError('internal', `The capture cannot be written: ${cause}.`, 'What was written until then is kept.'),
    )
  }
}
