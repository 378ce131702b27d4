// Memory that the reading thread shares with the one that parses for it. Neither ever waits for the other's work.
import type { Frames } from '../../frames'
import type { StreamChannel } from './format'
import { innerLinesOf, TextParser } from './text'

export const SLOTS = 8
export const SLOT_BYTES = 65_536
/** A value takes at least a digit and what follows it. */
const SLOT_VALUES = SLOT_BYTES / 2

/** A slot that is `WORKING` is the parsing thread's. If the other stops waiting for it, it is `ABANDONED` until it is let go. */
const [FREE, QUEUED, WORKING, ABANDONED, DONE] = [0, 1, 2, 3, 4]
/** Stands for the number of frames, where some line is no frame. */
const IRREGULAR = -1

const shared = (bytes: number): SharedArrayBuffer => new SharedArrayBuffer(bytes)
const forEachSlot = (): Int32Array => new Int32Array(shared(SLOTS * Int32Array.BYTES_PER_ELEMENT))

export interface Slots {
  channels: StreamChannel[]
  /** The byte that ends a line. */
  end: number
  /** Its one element is the slot that will be offered next. */
  offered: Int32Array
  states: Int32Array
  lengths: Int32Array
  counts: Int32Array
  text: Uint8Array
  values: Float64Array
}

export const newSlots = (channels: StreamChannel[], end: number): Slots => ({
  channels,
  end,
  offered: new Int32Array(shared(Int32Array.BYTES_PER_ELEMENT)),
  states: forEachSlot(),
  lengths: forEachSlot(),
  counts: forEachSlot(),
  text: new Uint8Array(shared(SLOTS * SLOT_BYTES)),
  values: new Float64Array(shared(SLOTS * SLOT_VALUES * Float64Array.BYTES_PER_ELEMENT)),
})

const columnsIn = ({ channels, values }: Slots, slot: number, count: number): Float64Array[] =>
  channels.map((_, channel) => values.subarray(slot * SLOT_VALUES + channel * count).subarray(0, count))

/** Hands a chunk to the parsing thread, and gives its slot. Null if the one whose turn it is is still in use. */
export function offer({ offered, states, lengths, text }: Slots, chunk: Buffer): number | null {
  const slot = Atomics.load(offered, 0)
  const isFree = Atomics.load(states, slot) === FREE
  if (isFree) {
    // It goes whole, since a copy into shared memory from an odd offset is made a byte at a time.
    text.set(chunk, slot * SLOT_BYTES)
    lengths[slot] = chunk.length
    Atomics.store(states, slot, QUEUED)
  }
  Atomics.store(offered, 0, (slot + 1) % SLOTS)
  Atomics.notify(offered, 0)
  return isFree ? slot : null
}

export const isDone = ({ states }: Slots, slot: number): boolean => Atomics.load(states, slot) === DONE

/** Takes a slot back, with its inner lines' frames if it is done and every line was one. They last until the next offer. */
export function takeBack(slots: Slots, slot: number): Omit<Frames, 'time'> | null {
  const { states, counts } = slots
  if (Atomics.compareExchange(states, slot, QUEUED, FREE) === QUEUED) return null
  if (Atomics.compareExchange(states, slot, WORKING, ABANDONED) === WORKING) return null
  Atomics.store(states, slot, FREE)
  const count = counts[slot] as number
  return count === IRREGULAR ? null : { count, columns: columnsIn(slots, slot, count) }
}

/** The parsing thread's side. */
export class SlotParser {
  private readonly parser: TextParser

  constructor(private readonly slots: Slots) {
    // A line that is no frame may answer a command, which only the other thread can tell.
    this.parser = new TextParser(slots.channels, slots.end, () => false)
  }

  /** Parses each slot that is waiting, oldest first, and then sleeps until another is offered. */
  serve(): never {
    const { offered } = this.slots
    for (;;) {
      const next = Atomics.load(offered, 0)
      for (let turn = 0; turn < SLOTS; turn++) if (this.claim((next + turn) % SLOTS)) this.parse((next + turn) % SLOTS)
      Atomics.wait(offered, 0, next)
    }
  }

  claim(slot: number): boolean {
    return Atomics.compareExchange(this.slots.states, slot, QUEUED, WORKING) === QUEUED
  }

  parse(slot: number): void {
    const { states, lengths, counts, text, end } = this.slots
    const chunk = Buffer.from(text.buffer, slot * SLOT_BYTES, lengths[slot])
    const { count, rejected, columns } = this.parser.push(innerLinesOf(chunk, end))
    for (const [channel, column] of columnsIn(this.slots, slot, count).entries())
      column.set((columns[channel] as Float64Array).subarray(0, count))
    counts[slot] = rejected ? IRREGULAR : count
    if (Atomics.compareExchange(states, slot, WORKING, DONE) === ABANDONED) Atomics.store(states, slot, FREE)
  }
}
