// Streams a table's rows into samples. It holds one batch at a time.
import { BenchError, toFailure } from '../../../shared/errors'
import type { Channel, SeriesInfo, Statistics } from '../../../shared/model/capture'
import { requireTableSize, type TableOptions, type TableReading } from '../../../shared/model/table'
import type { Frames } from '../../instruments/frames'
import { addSamples, CELL, statisticsOf } from '../summary'
import { axisOf } from './axis'
import { Body } from './body'
import type { Bytes } from './bytes'
import { layoutOf, readHead } from './head'
import type { Axis } from './moments'
import { Notes } from './notes'
import { plainNumber } from './numbers'
import { type Lessons, question, ReadAgain } from './questions'
import { type Batch, wordsOf } from './rows'
import type { Sheet } from './sheet'
import { type Source, sourcesOf } from './sources'
import { survey, type Surveyed } from './survey'
import { type LastRow, totalsLine } from './totals'

/** Totals are looked for among this many rows at the end. */
const LAST_ROWS = 8

/** Where a channel's samples are in the frames: in `column`, on the rows where the column `key.column` has `key.value`. */
export interface Placed extends Channel {
  column: number
  key?: { column: number; value: number }
}

export interface Outcome extends Pick<SeriesInfo, 'axis' | 'rejected'> {
  reading: TableReading
  channels: Placed[]
  /** Turns a frame's time into the chart's. */
  place(at: number): number
  /** Whether a silence may be a gap. */
  isLog: boolean
}

/** Takes the frames in the order of the file. Their arrays are used again. */
export interface Sink {
  add(frames: Frames): Promise<void>
}

export interface How extends Partial<Pick<Sheet, 'assumes' | 'signal'>> {
  /** Is called for each attempt to read the file. */
  sink?(): Sink
}

/** The rows that have a place on the axis, as frames, and their statistics. */
class Tally {
  readonly notes = new Notes()
  rows = 0
  rejected = 0
  least = Infinity
  most = -Infinity
  falls = false
  lastRows: LastRow[] = []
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
    this.summarise(columns, count, lines)
    return { count, time, columns }
  }

  channels(): (Placed & { statistics: Statistics | null })[] {
    return this.sources.flatMap((source, column) =>
      source.channels().map((channel, value) => ({
        ...channel,
        column,
        key: source.isLabelled ? { column: this.keyColumn(source), value } : undefined,
        statistics: statisticsOf(this.cell(column, value)),
      })),
    )
  }

  private keyColumn(source: Source): number {
    return this.sources.length + this.labelled.indexOf(source)
  }

  private cell(column: number, channel: number): Float64Array {
    return ((this.cells[column] as Float64Array[])[channel] ??= new Float64Array(CELL))
  }

  private summarise(columns: Float64Array[], count: number, lines: number[]): void {
    for (const [column, source] of this.sources.entries()) {
      const values = columns[column] as Float64Array
      const keys = source.isLabelled ? columns[this.keyColumn(source)] : undefined
      if (!keys) addSamples(this.cell(column, 0), 0, values, 0, count)
      else
        for (let row = 0; row < count; row++)
          addSamples(this.cell(column, keys[row] as number), 0, values, row, row + 1)
    }
    for (let row = Math.max(0, count - LAST_ROWS); row < count; row++)
      this.lastRows.push({ line: lines[row] as number, values: this.sources.map((_, at) => columns[at]?.[row] ?? NaN) })
    this.lastRows = this.lastRows.slice(-LAST_ROWS)
  }
}

/** A column that the first rows left empty, or filled with words, may turn out to hold numbers. */
function watcher(columns: Surveyed[]): (batch: Batch) => void {
  const allowed = columns.map(({ counts }) => counts.text)
  return ({ rows }) => {
    for (const [at, { index }] of columns.entries()) {
      for (const cells of rows) {
        const cell = cells[index]
        if (!cell || Number.isNaN(plainNumber(cell, cell.includes(',') ? 'comma' : 'point'))) continue
        if ((allowed[at] = (allowed[at] as number) - 1) < 0) throw new ReadAgain({ surveyAll: true })
      }
    }
  }
}

/** A total with no known label looks like a reading, unless each reading has a time. */
function checkTotals(sheet: Sheet, tally: Tally, isLabelled: boolean): void {
  const { options, lessons, assumes } = sheet
  if (options.totals === 'keep' || lessons.totalsLine) return
  const statistics = tally.channels().map((channel) => channel.statistics)
  const line = totalsLine(tally.lastRows, statistics, isLabelled ? 2 : 3)
  if (line === undefined) return
  if (options.totals === 'skip') throw new ReadAgain({ totalsLine: line })
  if (assumes) return tally.notes.say(`Line ${line} may be a total. It is charted as a reading.`)
  const answers = { skip: 'totals from there on', keep: 'readings' }
  throw question(line, 'it could be a reading, or the total of the rows above it.', 'totals', answers)
}

async function attempt(sheet: Sheet, sink: Sink | undefined): Promise<Outcome> {
  const { head, layout } = sheet
  const surveyed = await survey(sheet)
  const axis = axisOf(sheet, surveyed)
  const rest = surveyed.columns.filter((column) => !axis.used.includes(column))
  const sources = sourcesOf(sheet, surveyed, rest)
  const used = sources.flatMap(({ values, labels }) => [values.column, ...Object.values(labels)])
  const left = rest.filter((column) => !used.includes(column))
  const watch = watcher(surveyed.complete ? [] : left.filter(({ kind }) => kind === 'text'))
  const [body, tally] = [new Body(sheet), new Tally(axis, sources)]
  for await (const batch of body.batches()) {
    watch(batch)
    const frames = tally.add(batch)
    await sink?.add(frames)
  }
  if (axis.axis && !head.known && sources.every(({ isLabelled }) => !isLabelled))
    checkTotals(sheet, tally, left.length > 0)

  const x = axis.axis ?? { name: 'time', unit: 's' }
  const notes = [
    ...(layout.notes ?? []),
    ...[body, axis, tally, ...sources.map(({ values }) => values)].flatMap((part) => part.notes.list()),
    ...(tally.falls ? [`The rows were put in order of ${x.name}.`] : []),
    ...(left.length ? [`Columns not charted: ${left.length} (${left.map(({ name }) => name).join(', ')}).`] : []),
  ]
  const channels = tally.channels()
  if (!channels.some(({ statistics }) => statistics))
    throw new BenchError('input', 'It has no column of numbers to chart.', notes.join(' ') || 'Give it one.')
  const { startedAt, place } = axis.finish(tally.least)
  return {
    reading: {
      format: head.known?.format ?? null,
      rows: tally.rows,
      startedAt,
      x: { ...x, from: place(tally.least), to: place(tally.most) },
      columns: channels.map(({ name, unit, statistics }) => ({ name, unit, statistics })),
      notes,
    },
    channels,
    axis: axis.axis,
    rejected: tally.rejected,
    place,
    isLog: !axis.axis && !layout.onChange && sources.every(({ labels }) => !labels.name),
  }
}

/** Reads a file as people and instruments save one, or says what is ambiguous in it. */
export async function readSamples(name: string, bytes: Bytes, given: TableOptions, how: How = {}): Promise<Outcome> {
  requireTableSize(name, bytes.size)
  try {
    const head = await readHead(bytes, given)
    const layout = layoutOf(head)
    const sheet = { bytes, head, layout, options: { ...layout.implies, ...given }, assumes: false, ...how }
    for (let lessons: Lessons = {}; ;) {
      try {
        return await attempt({ ...sheet, lessons }, how.sink?.())
      } catch (error) {
        if (!(error instanceof ReadAgain)) throw error
        lessons = { ...lessons, ...error.lessons }
      }
    }
  } catch (error) {
    throw error instanceof BenchError
      ? BenchError.from({ ...toFailure(error), message: `${name}: ${error.message}` })
      : error
  }
}
