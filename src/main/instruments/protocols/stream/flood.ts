import type { Clock } from '../../../system/clock'
import { startThread } from '../../../system/worker'
import type { Frames } from '../../frames'
import type { StreamChannel } from './format'
import { isDone, newSlots, offer, SLOT_BYTES, SLOTS, type Slots, takeBack } from './slots'

/** A chunk this long has been waiting for the reading thread. Anything slower is parsed where it is read. */
const FLOOD_BYTES = 8192
const POLL_MS = 1
/** How long a chunk waits for the parsing thread, which is also the most that this delays a trip or a limit. */
const PATIENCE_MS = 4

/** `inner` has the frames of its inner lines, if those have been parsed. */
export interface Chunk {
  bytes: Buffer
  arrivedMs: number
  inner?: Omit<Frames, 'time'> | null
}

/**
 * Has a flood of text parsed on a thread of its own. Each chunk is kept until it is handed on, in order, with or without
 * that thread's work. So a thread that is slow, dead or missing costs time only, and at most `SLOTS` chunks ever wait.
 */
export class Flood {
  private readonly waiting: (Chunk & { slot: number | null })[] = []
  /** Undefined until it is first wanted, and null if there is none. */
  private thread?: { slots: Slots; end(): void } | null
  private cancelPoll: (() => void) | null = null
  private handing = false

  /** `failed` is told if `handOn` throws. */
  constructor(
    private readonly channels: StreamChannel[],
    private readonly lineEnd: number,
    private readonly clock: Clock,
    private readonly handOn: (chunk: Chunk) => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  /** The chunk is handed on now if it is short and none is waiting, and otherwise within `PATIENCE_MS`. */
  push({ bytes, arrivedMs }: Chunk): void {
    this.handOnWhile(() => this.waiting.length >= SLOTS)
    const fits = bytes.length <= SLOT_BYTES && (bytes.length >= FLOOD_BYTES || this.waiting.length > 0)
    const slots = fits ? this.slots() : null
    const slot = slots ? offer(slots, bytes) : null
    this.waiting.push({ bytes, arrivedMs, slot })
    this.poll()
  }

  /** Hands on every chunk now. */
  drain(): void {
    this.handOnWhile(() => true)
  }

  /** Hands on what came before the link ended, and ends the thread. */
  close(): void {
    this.thread?.end()
    this.thread = null
    this.cancelPoll?.()
    this.drain()
  }

  private slots(): Slots | null {
    if (this.thread === undefined) {
      const slots = newSlots(this.channels, this.lineEnd)
      // Once it has gone, nothing waits for it.
      const end = startThread('parser', slots, () => (this.thread = null))
      this.thread = end && { slots, end }
    }
    return this.thread?.slots ?? null
  }

  private poll(): void {
    const dueMs = this.clock.nowMs() - PATIENCE_MS + POLL_MS
    this.handOnWhile(({ arrivedMs }) => arrivedMs <= dueMs)
    if (this.waiting.length === 0) return
    this.cancelPoll ??= this.clock.after(POLL_MS, () => {
      this.cancelPoll = null
      this.poll()
    })
  }

  /** Hands on the oldest chunk for as long as it is ready, or is `due`. */
  private handOnWhile(due: (chunk: Chunk) => boolean): void {
    // What a chunk sets off, such as a trip, may come back here while its frames are still in use.
    if (this.handing) return
    this.handing = true
    try {
      for (let chunk; (chunk = this.waiting[0]);) {
        const slots = this.thread?.slots
        if (slots && chunk.slot !== null) {
          if (!isDone(slots, chunk.slot) && !due(chunk)) return
          chunk.inner = takeBack(slots, chunk.slot)
        }
        this.waiting.shift()
        this.handOn(chunk)
      }
    } catch (error) {
      // Frames have been lost, so none that follow may be taken for the whole.
      this.waiting.length = 0
      this.failed(error)
    } finally {
      this.handing = false
    }
  }
}
