// The readings of sweeps and repeats, as tables, charts and progress need them.
import type { Attempt, Counted, Measurement, Sweep } from './model/run'

/** With more values than this, an outer loop gives too many lines for a chart, and becomes its x axis. */
const MAX_LINES = 12

export function groupBy<T, Key = string>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}

/** As in "vin 12 V, iout 0.5 A". */
export function describeSettings(axes: Sweep['axes'], at: (number | string)[]): string {
  return axes.map(({ name, unit }, depth) => `${name} ${at[depth]} ${unit}`.trim()).join(', ')
}

export const limitTextOf = ({ limit, limitFormula }: Measurement): string => limitFormula ?? limit?.text ?? ''

/** The same for the readings that one action takes at each point of its loop. */
export const quantityOf = (reading: Measurement): string =>
  `${reading.point?.sweep} ${reading.name} ${reading.unit} ${limitTextOf(reading)} ${reading.requirement ?? ''}`

/** The readings inside an attempt's loops, by `quantityOf`. */
export function quantitiesOf({ measurements }: Attempt): Map<string, Measurement[]> {
  return groupBy(
    measurements.filter(({ point }) => point),
    quantityOf,
  )
}

export function countOf(readings: Measurement[]): Counted {
  const having = (wanted: string): number => readings.filter(({ verdict }) => verdict === wanted).length
  return { taken: readings.length, failed: having('FAIL'), missing: having('INCONCLUSIVE') }
}

/** How one quantity is drawn. */
export interface Layout {
  axis: Sweep['axes'][number]
  /** The labels of an axis of keys, whose x values are then places in this list. */
  keys: string[] | null
  /** A line for each combination of the other settings. */
  lines: { label: string; x: number[]; readings: Measurement[] }[]
}

/** A quantity is drawn against its innermost number, or against the cycle of a long repeat around it. */
export function layOut({ axes }: Sweep, readings: Measurement[]): Layout {
  const settings = axes.map((_, depth) => [...new Set(readings.map(({ point }) => point?.at[depth] ?? 0))])
  const sizes = settings.map((values) => (typeof values[0] === 'number' ? values.length : 0))
  const longest = Math.max(...sizes)
  const innermost = sizes.findLastIndex(Boolean)
  const depth = innermost < 0 ? axes.length - 1 : longest > MAX_LINES ? sizes.lastIndexOf(longest) : innermost
  const keys = innermost < 0 ? (settings[depth] ?? []).map(String) : null
  const others = <T>(all: T[]): T[] => all.filter((_, at) => at !== depth)
  const xOf = ({ point }: Measurement): number => keys?.indexOf(String(point?.at[depth])) ?? Number(point?.at[depth])
  const lines = groupBy(readings, ({ point }) => describeSettings(others(axes), others(point?.at ?? [])))
  const { name = '', unit = '', log = false } = axes[depth] ?? {}
  return {
    axis: { name, unit, log: log && readings.every((reading) => xOf(reading) > 0) },
    keys,
    lines: [...lines].map(([label, own]) => ({ label, x: own.map(xOf), readings: own })),
  }
}
