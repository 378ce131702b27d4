import { sampleAt } from '../fields'
import { frameAt } from '../template'
import { Batch, type FrameParser } from './batch'
import type { BinaryLayout } from './format'

/** Reads fixed binary frames. After noise it moves on a byte at a time until one fits again. */
export class PackedParser implements FrameParser {
  private readonly batch: Batch
  private held: Buffer = Buffer.alloc(0)
  /** Bytes passed over since the last frame. Each frame's worth counts as one rejected. */
  private skipped = 0

  constructor(private readonly layout: BinaryLayout) {
    this.batch = new Batch(layout.fields.length)
  }

  joinMidway(): void {
    this.skipped = 1
  }

  push(chunk: Buffer): Batch {
    const { batch } = this
    const { template, fields } = this.layout
    const size = template.bytes.length
    const bytes = this.held.length ? Buffer.concat([this.held, chunk]) : chunk
    batch.reset(Math.ceil(bytes.length / size))
    let at = 0
    while (at + size <= bytes.length) {
      const frame = frameAt(template, bytes, at)
      if (frame) {
        for (const [channel, field] of fields.entries()) {
          ;(batch.columns[channel] as Float64Array)[batch.count] = sampleAt(field.type, frame, field.at)
        }
        batch.count += 1
        this.skipped = 0
      } else if (this.skipped++ % size === 0) batch.rejected += 1
      at += frame ? size : 1
    }
    this.held = Buffer.from(bytes.subarray(at))
    return batch
  }
}
