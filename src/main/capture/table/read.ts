// Streams a table's rows into samples. It holds one batch at a time.
import { BenchError, toFailure } from '../../../shared/errors'
import type { SeriesInfo } from '../../../shared/model/capture'
import { NOTHING_TO_CHART, requireTableSize, type TableOptions, type TableReading } from '../../../shared/model/table'
import type { Frames } from '../../instruments/frames'
import { axisOf } from './axis'
import { Body } from './body'
import type { Bytes } from './bytes'
import { CutOff } from './cut-off'
import { checkMarkers } from './extremes'
import { layoutOf, readHead } from './head'
import { RowLabels } from './labels'
import type { Axis } from './moments'
import { plainNumber } from './numbers'
import { checkOrder } from './order'
import { OwnTimes } from './own-times'
import { type Lessons, question, ReadAgain } from './questions'
import type { Batch } from './rows'
import type { Sheet } from './sheet'
import { type Source, sourcesOf } from './sources'
import { survey, type Surveyed } from './survey'
import { type Placed, Tally } from './tally'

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
function checkTotals(sheet: Sheet, tally: Tally, hasWords: boolean): void {
  const { options, lessons, assumes } = sheet
  if (options.totals === 'keep' || lessons.totalsLine) return
  const line = tally.totalsLine(hasWords ? 2 : 3)
  if (line === undefined) return
  if (options.totals === 'skip') throw new ReadAgain({ totalsLine: line })
  if (assumes) return tally.notes.say(`Line ${line} may be a total. It is charted as a reading.`)
  const answers = { skip: 'totals from there on', keep: 'readings' }
  throw question(line, 'it could be a reading, or the total of the rows above it.', 'totals', answers)
}

/** Null where each row is known to be a reading: by its time, its format, or the channel that it names. */
function labelsOf({ head }: Sheet, axis: Axis, sources: Source[], left: Surveyed[]): RowLabels | null {
  if (!axis.axis || head.known || sources.some(({ labels }) => labels.name)) return null
  const numbers = sources.map(({ values }) => values.column.index)
  return new RowLabels(
    left.map(({ index }) => index),
    numbers,
  )
}

async function attempt(sheet: Sheet, sink: Sink | undefined): Promise<Outcome> {
  const { head, layout } = sheet
  const surveyed = await survey(sheet)
  const axis = axisOf(sheet, surveyed)
  const rest = surveyed.columns.filter((column) => !axis.used.includes(column))
  const ownTimes = new OwnTimes(sheet, surveyed, axis)
  const sources = sourcesOf(
    sheet,
    surveyed,
    rest.filter((column) => !ownTimes.apart.includes(column)),
  )
  const used = sources.flatMap(({ values, labels }) => [values.column, ...Object.values(labels)])
  const left = rest.filter((column) => !used.includes(column))
  const watch = watcher(surveyed.complete ? [] : left.filter(({ kind }) => kind === 'text'))
  const [body, tally, cutOff] = [new Body(sheet), new Tally(axis, sources), new CutOff()]
  const rowLabels = labelsOf(sheet, axis, sources, left)
  for await (const batch of body.batches()) {
    watch(batch)
    cutOff.add(batch)
    ownTimes.add(batch)
    rowLabels?.add(batch)
    const frames = tally.add(batch)
    await sink?.add(frames)
  }
  ownTimes.check((tally.most - tally.least) / Math.max(1, tally.rows - 1))
  await cutOff.check(sheet, Math.max(...sources.map(({ values }) => values.column.index + 1)), tally.notes)
  checkOrder(sheet, tally.orders, tally.notes)
  checkMarkers(
    sheet,
    sources.flatMap((source) => source.doubtedMarkers()),
    tally.notes,
  )
  if (axis.axis && !head.known && sources.every(({ isLabelled }) => !isLabelled))
    checkTotals(sheet, tally, left.length > 0)
  const doubts = rowLabels?.check(sheet, body.skipped.others ? null : body.skipped.bound) ?? []

  const x = axis.axis ?? { name: 'time', unit: 's' }
  const notes = [
    ...(layout.notes ?? []),
    ...[body, axis, tally, ...sources.map(({ values }) => values)].flatMap((part) => part.notes.list()),
    ...doubts,
    ...(tally.falls ? [`The rows were put in order of ${x.name}.`] : []),
    ...(left.length ? [`Columns not charted: ${left.length} (${left.map(({ name }) => name).join(', ')}).`] : []),
    ...ownTimes.notes.list(),
  ]
  const channels = tally.channels()
  if (!channels.some(({ statistics }) => statistics))
    throw new BenchError('input', NOTHING_TO_CHART, notes.join(' ') || 'Give it one.')
  const { startedAt, place } = axis.finish(tally.least)
  return {
    reading: {
      format: head.known?.format ?? null,
      rows: tally.rows,
      startedAt,
      x: { ...x, from: place(tally.least), to: place(tally.most) },
      columns: channels.map(({ name, unit, statistics, leftOut }) => ({
        name,
        unit,
        statistics,
        ...(leftOut && { leftOut }),
      })),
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
    const head = await readHead(bytes, given, how.assumes)
    const layout = layoutOf(head, given, how.assumes)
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
