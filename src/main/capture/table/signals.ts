import { BenchError } from '../../../shared/errors'
import { type Band, parseBand } from '../../../shared/limit'
import type { Channel } from '../../../shared/model/capture'
import { MAX_TABLE_COLUMNS } from '../../../shared/model/table'
import type { Axis } from './axis'
import { readValues, type Sheet, type Typed } from './columns'
import { paced } from './pace'

/** A channel with its samples, in the order of the axis. */
export interface Signal extends Channel {
  at: Float64Array
  values: Float64Array
}

const pick = (from: Float64Array, rows: number[]): Float64Array => {
  const picked = new Float64Array(rows.length)
  rows.forEach((row, index) => (picked[index] = from[row] as number))
  return picked
}

function bandOf(texts: Set<string>, unit: string): Band | null {
  const [text, other] = texts
  try {
    return text && other === undefined ? parseBand(text, unit) : null
  } catch {
    // A limit in words has no band to draw.
    return null
  }
}

/** A table with one reading a row, as a run's readings.csv is, has a channel for each name. */
async function byName(sheet: Sheet, axis: Axis, order: number[]): Promise<{ signals: Signal[]; used: Typed[] } | null> {
  const find = (pattern: RegExp): Typed | undefined => sheet.columns.find(({ name }) => pattern.test(name))
  const name = find(/^(name|channel|sensor|signal|parameter|quantity|measurement)$/i)
  const [value, unit, limit] = [find(/^(value|reading)$/i), find(/^units?$/i), find(/^limit$/i)]
  if (name?.kind !== 'text' || !value || value.kind === 'time') return null
  const read = await readValues(sheet, value)
  const groups = new Map<string, { name: string; unit: string; rows: number[]; limits: Set<string> }>()
  await paced(order, (row) => {
    const cell = (column: Typed | undefined): string => sheet.body[row]?.cells[column?.index ?? -1] ?? ''
    const key = `${cell(name)}\0${cell(unit)}`
    const group = groups.get(key) ?? {
      name: cell(name) || value.name,
      unit: cell(unit) || read.unit,
      rows: [],
      limits: new Set(),
    }
    groups.set(key, group)
    group.rows.push(row)
    group.limits.add(cell(limit))
  })
  if (groups.size > MAX_TABLE_COLUMNS)
    throw new BenchError('input', `It names over ${MAX_TABLE_COLUMNS} channels.`, 'Split it into smaller files.')
  const signals = [...groups.values()].map(({ rows, limits, ...channel }) => ({
    ...channel,
    limit: bandOf(limits, channel.unit),
    at: pick(axis.at, rows),
    values: pick(read.values, rows),
  }))
  return { signals, used: [name, value, unit, limit].flatMap((column) => column ?? []) }
}

/** `order` lists the rows to chart. */
export async function readSignals(sheet: Sheet, axis: Axis, order: number[]): Promise<Signal[]> {
  const rest = sheet.columns.filter((column) => !axis.used.includes(column))
  const named = await byName(sheet, axis, order)
  const { signals, used } = named ?? { signals: [], used: rest.filter(({ kind }) => kind === 'number') }
  const at = pick(axis.at, order)
  for (const column of named ? [] : used) {
    const { values, unit } = await readValues(sheet, column)
    signals.push({ name: column.name, unit, limit: null, at, values: pick(values, order) })
  }
  const left = rest.filter((column) => !used.includes(column)).map(({ name }) => name)
  if (left.length) sheet.notes.say(`Columns not charted: ${left.length} (${left.join(', ')}).`)
  return signals
}
