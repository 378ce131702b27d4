import Big from 'big.js'
import { type Band, bandIn, unitBeside, within } from '../../shared/limit'
import type { SeriesView, Statistics, Trace } from '../../shared/model/capture'
import { convert } from '../../shared/quantity'

export interface SourceRef {
  source: string
  label?: string
}

/** A source's data. Its times are `offsetS` behind the axis. */
export interface Placed extends SourceRef {
  view: SeriesView
  offsetS: number
}

export interface Point {
  x: number
  y: number | null
}

export interface Line {
  label: string
  colour: number
  /** Its own source's, in the lane's unit. */
  limit: Band | null
  points: Point[]
  statistics: Statistics | null
}

/** One of the stacked charts. */
export interface Lane {
  name: string
  unit: string
  /** Null also where its lines have different limits. */
  limit: Band | null
  lines: Line[]
}

const COLOURS = 4
const DIGITS = 5

export const figure = (value: number): string => String(Number(value.toPrecision(DIGITS)))

/** A figure that is shortened, unless that would carry it across a bound. */
export function figureBeside(value: number, limit: Band | null): string {
  const sides = (of: number): string => `${of < (limit?.min ?? -Infinity)} ${of > (limit?.max ?? Infinity)}`
  return sides(Number(figure(value))) === sides(value) ? figure(value) : String(value)
}

/** A value in the unit that its limit was written in, with that unit. */
export function amountBeside(value: number, unit: string, limit: Band | null): [figure: string, unit: string] {
  const shown = unitBeside(limit, unit)
  return [figureBeside(convert({ value, unit }, shown) ?? value, limit && bandIn(limit, unit, shown)), shown]
}

function lineOf(
  { time, value, statistics }: Trace,
  offsetS: number,
  scale: number,
): Pick<Line, 'points' | 'statistics'> {
  const points = time.map((at, index) => {
    const y = value[index] ?? null
    return { x: at + offsetS, y: y === null ? null : y * scale }
  })
  if (!statistics) return { points, statistics }
  const { count, min, max, mean, sd } = statistics
  // A sample that equals its bound must still do so in the lane's unit.
  const exactly = (value: number): number => (scale === 1 ? value : new Big(value).times(scale).toNumber())
  return { points, statistics: { count, min: exactly(min), max: exactly(max), mean: mean * scale, sd: sd * scale } }
}

export const breaks = (limit: Band | null, statistics: Statistics | null): boolean =>
  limit !== null && statistics !== null && !(within(limit, statistics.min) && within(limit, statistics.max))

/** A lane for each channel. Overlaid sources share one where the name is the same and the units convert. */
export function lanesOf(sources: Placed[], overlaid: boolean): Lane[] {
  const lanes: Lane[] = []
  for (const [index, { source, label = source, view, offsetS }] of sources.entries()) {
    for (const [channel, { name, unit, limit }] of view.info.channels.entries()) {
      const scaleTo = (lane: Lane): number | null =>
        lane.unit === unit ? 1 : lane.unit && unit ? convert({ value: 1, unit }, lane.unit) : null
      const shared = overlaid ? lanes.find((lane) => lane.name === name && scaleTo(lane) !== null) : undefined
      const shown = unitBeside(limit, unit)
      const lane = shared ?? { name, unit: shown, limit: limit && bandIn(limit, unit, shown), lines: [] }
      if (!shared) lanes.push(lane)
      const own = limit && bandIn(limit, unit, lane.unit)
      if (own?.min !== lane.limit?.min || own?.max !== lane.limit?.max) lane.limit = null
      lane.lines.push({
        limit: own,
        label: sources.length > 1 ? label : '',
        colour: (overlaid && sources.length > 1 ? index : lanes.length - 1) % COLOURS,
        ...lineOf(view.traces[channel] as Trace, offsetS, scaleTo(lane) ?? 1),
      })
    }
  }
  return lanes
}

function pooled(a: Statistics | null, b: Statistics | null): Statistics | null {
  if (!a || !b) return a ?? b
  const count = a.count + b.count
  const shift = b.mean - a.mean
  const squares = a.sd ** 2 * (a.count - 1) + b.sd ** 2 * (b.count - 1) + (shift ** 2 * a.count * b.count) / count
  const [min, max] = [Math.min(a.min, b.min), Math.max(a.max, b.max)]
  return { count, min, max, mean: a.mean + (shift * b.count) / count, sd: Math.sqrt(squares / (count - 1)) }
}

/** For captures that follow one another: a channel that keeps its unit and limit stays one line, with gaps between. */
export function joined(lanes: Lane[]): Lane[] {
  const byChannel = new Map<string, Lane>()
  for (const lane of lanes) {
    const key = JSON.stringify([lane.lines[0]?.label, lane.name, lane.unit, lane.limit?.text])
    const [before, next] = [byChannel.get(key)?.lines[0], lane.lines[0] as Line]
    const gap = before?.points.slice(-1).map(({ x }) => ({ x, y: null })) ?? []
    const line = {
      label: next.label,
      limit: next.limit,
      colour: before?.colour ?? byChannel.size % COLOURS,
      points: [...(before?.points ?? []), ...gap, ...next.points],
      statistics: pooled(before?.statistics ?? null, next.statistics),
    }
    byChannel.set(key, { ...lane, lines: [line] })
  }
  return [...byChannel.values()]
}

/** The drawn sample nearest to a time. In a gap, there is none further off than `reachS`. */
export function valueAt({ points }: Line, at: number, reachS: number): number | null {
  const next = points.findIndex(({ x }) => x >= at)
  const around = next < 0 ? [points.at(-1), undefined] : [points[next - 1], points[next]]
  const samples = around.filter((point): point is Point => typeof point?.y === 'number')
  const [nearest] = samples.toSorted((a, b) => Math.abs(a.x - at) - Math.abs(b.x - at))
  return nearest && (samples.length === 2 || Math.abs(nearest.x - at) <= reachS) ? nearest.y : null
}
