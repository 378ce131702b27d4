// A clock that restarts or is set back gives two stretches the same times. Sorting would shuffle them together.
import type { Notes } from './notes'
import { choicesOf, partsAt, questionOf } from './questions'
import type { Sheet } from './sheet'

/** Follows one channel's times. They may only fall, or rise with here and there two neighbours swapped. */
export class Order {
  private peak = -Infinity
  /** A row behind the peak is only swapped with it if it is after this. */
  private floor = Infinity
  private last = NaN
  private behindLine = 0
  private riseLine = 0
  private jumpLine = 0

  /** The line at which the times turn round, or 0. */
  get turnLine(): number {
    return this.riseLine && this.jumpLine && Math.max(this.riseLine, this.jumpLine)
  }

  add(at: number, line: number): void {
    if (this.riseLine === 0 && at > this.last) this.riseLine = line
    this.last = at
    if (at >= this.peak) {
      this.floor = this.peak === -Infinity ? Infinity : this.peak
      this.peak = at
      this.behindLine = 0
      return
    }
    this.behindLine ||= line
    if (at <= this.floor) this.jumpLine ||= this.behindLine
    this.floor = Infinity
  }
}

export function checkOrder({ options, assumes }: Sheet, orders: Order[], notes: Notes): void {
  const line = Math.min(...orders.flatMap(({ turnLine }) => turnLine || []))
  if (line === Infinity) return
  if (assumes || options.rollover === 'none')
    return notes.say(`Line ${line} is out of order. Times are taken as written.`)
  throw questionOf(line, 'its time is out of order. The clock may have restarted, or been set back.', [
    ...choicesOf('x', { row: 'the order of the file' }),
    ...partsAt(options, line, 'rows'),
    ...choicesOf('rollover', { none: 'rows out of order' }),
  ])
}
