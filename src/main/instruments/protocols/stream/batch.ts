import type { Frames } from '../../frames'

/** The frames of one chunk, as a parser fills them in. It is reused from chunk to chunk. */
export class Batch implements Frames {
  count = 0
  rejected = 0
  time = new Float64Array(0)
  columns: Float64Array[]

  constructor(channels: number) {
    this.columns = Array.from({ length: channels }, () => this.time)
  }

  reset(mostFrames: number): void {
    this.count = 0
    this.rejected = 0
    if (this.time.length >= mostFrames) return
    this.time = new Float64Array(mostFrames)
    this.columns = this.columns.map(() => new Float64Array(mostFrames))
  }

  append({ count, columns }: Omit<Frames, 'time'>): void {
    for (const [channel, column] of columns.entries()) this.columns[channel]?.set(column, this.count)
    this.count += count
  }
}

export interface FrameParser {
  /** Gives the frames that a chunk completes. They last until the next call. `inner` is what its inner lines hold, if known. */
  push(bytes: Buffer, inner?: Omit<Frames, 'time'> | null): Batch
  /** The first bytes may be the end of a frame whose start was missed. */
  joinMidway(): void
}
