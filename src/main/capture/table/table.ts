import { setImmediate } from 'node:timers/promises'
import { BenchError } from '../../../shared/errors'
import type { SeriesInfo, SeriesView, Trace } from '../../../shared/model/capture'
import { requireTableSize, type TableOptions, type TableReading } from '../../../shared/model/table'
import type { Series } from '../series'
import { isUsable, Summary } from '../summary'
import { tracesOf } from '../view'
import { type Axis, readAxis } from './axis'
import { type Sheet, typeColumns } from './columns'
import { layOut } from './layout'
import { Notes } from './notes'
import { paced } from './pace'
import { readRows } from './rows'
import { readSignals, type Signal } from './signals'

/** In a log taken at a steady rate, a silence of this many periods is a gap. */
const GAP_PERIODS = 5
const STEADY_SHARE = 0.75

/** A CSV file, read. */
export class Table implements Series {
  constructor(
    private readonly about: SeriesInfo,
    private readonly signals: Signal[],
  ) {}

  info(): SeriesInfo {
    return this.about
  }

  async view(from: number, to: number, columns: number): Promise<SeriesView> {
    const { gapS } = this.about
    const traces: Trace[] = []
    for (const { at, values } of this.signals) {
      const tail = { count: at.length, time: at, columns: [values] }
      traces.push(
        ...(await tracesOf({ summary: new Summary(1, gapS), gapS, read: async () => [], tail }, from, to, columns)),
      )
      await setImmediate()
    }
    return { info: this.about, traces }
  }

  async describe(): Promise<TableReading> {
    const { channels, frames, startedAt, from, to, axis = { name: 'time', unit: 's' }, notes = [] } = this.about
    const { traces } = await this.view(from, to, 1)
    const columns = channels.map(({ name, unit }, at) => ({ name, unit, statistics: traces[at]?.statistics ?? null }))
    return { rows: frames, startedAt, x: { ...axis, from, to }, columns, notes }
  }
}

/** The rows that have a place on the axis, in its order. */
async function orderRows({ body, notes }: Sheet, { at, axis }: Axis): Promise<number[]> {
  const order: number[] = []
  const name = axis?.name ?? 'time'
  let [rises, falls, last] = [false, false, NaN]
  await paced(body, ({ line, cells }, row) => {
    const here = at[row] as number
    if (Number.isNaN(here)) return notes.line(`Rows with no ${name} skipped`, line, cells.join(' ').trim())
    ;[rises, falls, last] = [rises || here > last, falls || here < last, here]
    order.push(row)
  })
  if (!falls) return order
  notes.say(`The rows were put in order of ${name}.`)
  return rises ? order.sort((a, b) => (at[a] as number) - (at[b] as number)) : order.reverse()
}

/** Readings taken now and then have no gaps to show. */
function gapsOf(signals: Signal[], { axis }: Axis): Pick<SeriesInfo, 'gaps' | 'gapS'> {
  const at = signals[0]?.at ?? new Float64Array()
  const steps = at
    .subarray(1)
    .map((each, index) => each - (at[index] as number))
    .filter((step) => step > 0)
  const sample = steps.slice(0, 1000).sort()
  const period = sample[sample.length >> 1] ?? 0
  const steady = sample.filter((step) => step > period / 2 && step < period * 2).length >= sample.length * STEADY_SHARE
  const shared = signals.every((signal) => signal.at === at)
  const gapS = period && steady && shared && !axis ? period * GAP_PERIODS : Number.MAX_VALUE
  return { gapS, gaps: steps.filter((step) => step > gapS).length }
}

async function read(bytes: Uint8Array, options: TableOptions): Promise<Table> {
  const notes = new Notes()
  const { rows, delimiter } = await readRows(bytes, options)
  const layout = await layOut(rows, notes)
  const sheet = { columns: await typeColumns(layout), body: layout.body, delimiter, options, notes }
  const axis = await readAxis(sheet)
  const order = await orderRows(sheet, axis)
  const signals = await readSignals(sheet, axis, order)
  if (!signals.some(({ values }) => values.some(isUsable)))
    throw new BenchError('input', 'It has no column of numbers to chart.', notes.list().join(' ') || 'Give it one.')
  const info = {
    channels: signals.map(({ name, unit, limit }) => ({ name, unit, limit })),
    startedAt: axis.startedAt,
    ...(axis.axis && { axis: axis.axis }),
    from: axis.at[order[0] ?? 0] ?? 0,
    to: axis.at[order.at(-1) ?? 0] ?? 0,
    frames: order.length,
    rejected: layout.body.length - order.length,
    ...gapsOf(signals, axis),
    notes: notes.list(),
  }
  return new Table(info, signals)
}

/** Reads a CSV file as people and instruments save one, or says what is ambiguous in it. */
export async function readTable(name: string, bytes: Uint8Array, options: TableOptions = {}): Promise<Table> {
  requireTableSize(name, bytes.length)
  try {
    return await read(bytes, options)
  } catch (error) {
    throw error instanceof BenchError ? new BenchError(error.code, `${name}: ${error.message}`, error.next) : error
  }
}
