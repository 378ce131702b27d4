import type { Channel, Statistics } from '../../../shared/model/capture'
import type { LeftOut } from '../../../shared/model/table'
import type { Frames } from '../../instruments/frames'
import { addSamples, CELL, statisticsOf } from '../summary'
import type { Axis } from './moments'
import { Notes } from './notes'
import { Order } from './order'
import { type Batch, wordsOf } from './rows'
import type { Source } from './sources'
import { type LastRow, totalsLine } from './totals'

/** Totals are looked for among this many rows at the end. */
const LAST_ROWS = 8

/** Where a channel's samples are in the frames: in `column`, on the rows where the column `key.column` has `key.value`. */
export interface Placed extends Channel {
  column: number
  key?: { column: number; value: number }
}

/** The rows that have a place on the axis, as frames, and their statistics. */
export class Tally {
  readonly notes = new Notes()
  rows = 0
  rejected = 0
  least = Infinity
  most = -Infinity
  falls = false
  /** By channel, where a column names them: a file may list one after the other. */
  readonly orders: Order[] = []
  private lastRows: LastRow[] = []
  private readonly axisCell = new Float64Array(CELL)
  private last = NaN
  private readonly labelled: Source[]
  private readonly cells: Float64Array[][]
  private arrays: Float64Array[] = []

  constructor(
    private readonly axis: Axis,
    private readonly sources: Source[],
  ) {
    this.labelled = sources.filter(({ isLabelled }) => isLabelled)
    this.cells = sources.map(() => [])
  }

  add({ rows, lines }: Batch): Frames {
    const { axis, sources, labelled } = this
    if ((this.arrays[0]?.length ?? -1) < rows.length)
      this.arrays = Array.from(
        { length: 1 + sources.length + labelled.length },
        () => new Float64Array(rows.length * 2),
      )
    const [time = new Float64Array(), ...columns] = this.arrays
    let count = 0
    for (let row = 0; row < rows.length; row++) {
      const cells = rows[row] as string[]
      const line = lines[row] as number
      const at = axis.at(cells, line)
      if (Number.isNaN(at)) {
        this.rejected++
        this.notes.line(`Rows with no ${axis.axis?.name ?? 'time'} skipped`, line, wordsOf(cells))
        continue
      }
      if (at < this.last) this.falls = true
      if (at < this.least) this.least = at
      if (at > this.most) this.most = at
      this.last = time[count] = at
      for (let index = 0; index < sources.length; index++)
        (columns[index] as Float64Array)[count] = (sources[index] as Source).read(cells, line)
      for (let index = 0; index < labelled.length; index++)
        (columns[sources.length + index] as Float64Array)[count] = (labelled[index] as Source).channel
      lines[count++] = line
    }
    this.rows += count
    if (axis.mayRestart) this.follow({ count, time, columns }, lines)
    this.summarise({ count, time, columns }, lines)
    return { count, time, columns }
  }

  channels(): (Placed & { statistics: Statistics | null; leftOut?: LeftOut })[] {
    return this.sources.flatMap((source, column) =>
      source.channels().map((channel, value) => ({
        ...channel,
        column,
        key: source.isLabelled ? { column: this.keyColumn(source), value } : undefined,
        statistics: statisticsOf(this.cell(column, value)),
        leftOut: source.leftOut(value),
      })),
    )
  }

  /** For a table with no labelled source. A swept first column must add up too. */
  totalsLine(fewestAbove: number): number | undefined {
    const swept = this.axis.used.length ? statisticsOf(this.axisCell) : null
    return totalsLine(this.lastRows, [swept, ...this.channels().map(({ statistics }) => statistics)], fewestAbove)
  }

  private keyColumn(source: Source): number {
    return this.sources.length + this.labelled.indexOf(source)
  }

  private cell(column: number, channel: number): Float64Array {
    return ((this.cells[column] as Float64Array[])[channel] ??= new Float64Array(CELL))
  }

  private follow({ count, time, columns }: Frames, lines: number[]): void {
    const named = this.labelled.find(({ labels }) => labels.name)
    const keys = named && columns[this.keyColumn(named)]
    for (let row = 0; row < count; row++) {
      const order = (this.orders[keys ? (keys[row] as number) : 0] ??= new Order())
      order.add(time[row] as number, lines[row] as number)
    }
  }

  private summarise({ count, time, columns }: Frames, lines: number[]): void {
    // Totals are not looked for among rows that have times.
    if (this.axis.axis) addSamples(this.axisCell, 0, time, 0, count)
    for (const [column, source] of this.sources.entries()) {
      const values = columns[column] as Float64Array
      const keys = source.isLabelled ? columns[this.keyColumn(source)] : undefined
      if (!keys) addSamples(this.cell(column, 0), 0, values, 0, count)
      else
        for (let row = 0; row < count; row++)
          addSamples(this.cell(column, keys[row] as number), 0, values, row, row + 1)
    }
    for (let row = Math.max(0, count - LAST_ROWS); row < count; row++)
      this.lastRows.push({
        line: lines[row] as number,
        values: [time, ...columns].map((values) => values[row] as number),
      })
    this.lastRows = this.lastRows.slice(-LAST_ROWS)
  }
}
