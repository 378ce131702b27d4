// The cells of a channel that lie beyond its readings: a logger's marker for "no reading", an overload, or ">500".
import type { LeftOut } from '../../../shared/model/table'
import { tidy } from '../../../shared/quantity'
import { type Notes, quote } from './notes'
import { isOutOfRange } from './numbers'
import { question, ReadAgain } from './questions'
import { tidyCell } from './rows'
import type { Sheet } from './sheet'
import type { Scale } from './values'

const NINES = [999, 9999, 99_999, 999_999].flatMap((whole) =>
  ['', '.9', '.99', '.999'].map((end) => Number(whole + end)),
)
const MARKERS = new Set([...NINES.flatMap((each) => [each, -each]), -99.9, -99.99, -999.25, -6999, -7999])
const CELLS_KEPT = 3

/** It is asked of every row of a rising column, so the quick test comes first. */
const isMarker = (value: number): boolean => (Math.abs(value) | 0) % 100 === 99 && MARKERS.has(value)

/** A number that may be a marker: as it is written, and its `value` in the channel's unit. */
export interface Marker {
  channel: string
  written: number
  value: number
  line: number
}

export class Extremes {
  readonly leftOut: LeftOut = { count: 0, cells: [] }
  /** The span of the values that are no markers. Only one outside it needs `add`. */
  low = Infinity
  high = -Infinity
  private readonly markers = new Map<number, Marker>()
  private readonly skipped: number[]

  constructor(
    private readonly channel: string,
    { lessons }: Sheet,
    private readonly notes: Notes,
  ) {
    this.skipped = (lessons.markers ?? []).filter((each) => each.channel === channel).map(({ written }) => written)
  }

  /** Gives the value back, or NaN for a marker that is to be left out. */
  add(value: number, { power, factor }: Scale, cell: string, line: number): number {
    if (Number.isNaN(value)) {
      if (cell && isOutOfRange(tidyCell(cell))) this.leaveOut(cell)
      return value
    }
    const written = power === 0 && factor === 1 ? value : tidy(value / factor / 10 ** power)
    if (!isMarker(written)) {
      if (value < this.low) this.low = value
      if (value > this.high) this.high = value
    } else if (this.skipped.includes(written)) {
      this.notes.line(`Markers for no reading left out of ${this.channel}`, line, tidyCell(cell))
      return NaN
    } else if (!this.markers.has(written)) this.markers.set(written, { channel: this.channel, written, value, line })
    return value
  }

  /** Those that lie far from all other values. A dead sensor's channel has no others. */
  doubted(): Marker[] {
    const { low, high } = this
    return [...this.markers.values()].filter(({ value }) => {
      if (value < 0 && low >= 0) return true
      const distance = Math.max(low - value, value - high)
      return low <= high && distance > Math.max(2 * (high - low), Math.abs(value) / 2)
    })
  }

  private leaveOut(cell: string): void {
    const { cells } = this.leftOut
    this.leftOut.count++
    if (cells.length < CELLS_KEPT && !cells.includes(tidyCell(cell))) cells.push(tidyCell(cell))
  }
}

export function checkMarkers({ options, lessons, assumes }: Sheet, doubted: Marker[], notes: Notes): void {
  const [first, ...more] = doubted.toSorted((a, b) => a.line - b.line)
  if (!first) return
  if (options.markers === 'skip') throw new ReadAgain({ markers: [...(lessons.markers ?? []), ...doubted] })
  if (options.markers === 'keep' || assumes) {
    for (const { channel, written, line } of doubted)
      notes.line(`Numbers like a marker for no reading, taken as readings of ${channel}`, line, String(written))
    return
  }
  const named = ({ written, channel }: Marker): string => `${quote(String(written))} in ${channel}`
  const others = more.length ? ` So could ${more.map(named).join(', ')}.` : ''
  throw question(first.line, `${named(first)} could be a reading, or a marker for none.${others}`, 'markers', {
    skip: 'no reading',
    keep: 'a reading',
  })
}
