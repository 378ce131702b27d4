import { z } from 'zod'
import type { Band } from '../../../shared/limit'
import type { Recorder } from '../../capture/recorder'
import { storedBand } from '../../capture/stored-band'
import type { Frames, FrameSink } from '../../instruments/frames'
import { firstOutside } from './watch'

/** A stretch of a recording in which a channel had one limit. Times are in seconds from the recording's start. */
export const limitSpan = z.object({
  limit: storedBand.nullable(),
  /** When the operator set it. */
  atS: z.number(),
  /** How many frames came before it, and the time of the last of those. */
  before: z.object({ frames: z.number(), lastS: z.number() }),
  /** The first sample outside it. A null is an overload, which breaks any limit. */
  breach: z.object({ value: z.number().nullable(), atS: z.number() }).nullable(),
})
export type LimitSpan = z.infer<typeof limitSpan>

export const fromTheStart = (limit: Band | null): LimitSpan => ({
  limit,
  atS: 0,
  before: { frames: 0, lastS: 0 },
  breach: null,
})

/** Passes a device's frames to its file, and notes each change of a limit and the first breach of each. */
export class LimitLog implements FrameSink {
  /** Each channel's spans are in order of time. */
  readonly channels: { name: string; spans: LimitSpan[] }[]

  constructor(
    private readonly recorder: Recorder,
    private readonly startS: number,
    private readonly changed: () => void,
  ) {
    this.channels = recorder.writer.header.channels.map(({ name, limit }) => ({ name, spans: [fromTheStart(limit)] }))
  }

  setLimit(channel: number, limit: Band | null): void {
    const spans = this.channels[channel]?.spans ?? []
    if (spans.at(-1)?.limit?.text === limit?.text) return
    const { frames, to } = this.recorder.writer.info()
    spans.push({ limit, atS: performance.now() / 1000 - this.startS, before: { frames, lastS: to }, breach: null })
    this.changed()
  }

  frames(frames: Frames): void {
    this.recorder.frames(frames)
    for (const [channel, { spans }] of this.channels.entries()) {
      const span = spans.at(-1)
      const outside = span?.limit && !span.breach && firstOutside(span.limit, frames, channel)
      if (!outside) continue
      span.breach = { value: outside.value, atS: Math.max(0, outside.timeS - this.startS) }
      this.changed()
    }
  }

  rejected(count: number): void {
    this.recorder.rejected(count)
  }
}
