import { stringify } from 'csv-stringify/sync'
import type { Limit } from '../../shared/limit'
import type { Attempt, Measurement, Run } from '../../shared/model/run'
import { allSteps, worst } from '../procedure/run-state'

export type Cell = string | number | null

/** Text never opens as a formula, and the byte order mark makes Excel read µ and ± rightly. */
export function toCsv(rows: Cell[][]): string {
  const number = (value: number): { value: string; escape_formulas: false } => ({
    value: String(value),
    escape_formulas: false,
  })
  return stringify(rows, { bom: true, escape_formulas: true, cast: { number } })
}

const bounds = (limit: Limit | null): Cell[] => (limit?.kind === 'band' ? [limit.min, limit.max] : [null, null])
export const titled = ({ name, unit }: { name: string; unit: string }): string => (unit ? `${name} (${unit})` : name)

const READING_COLUMNS =
  'time step attempt name value unit min max limit verdict marginal origin point raw serial simulated'.split(' ')

function readingRows(run: Run): Cell[][] {
  return allSteps(run).flatMap(({ attempts }, step) =>
    attempts.flatMap(({ measurements, sweeps }, attempt) =>
      measurements.map(({ at, name, value, unit, limit, verdict, marginal, origin, point, raw }): Cell[] => {
        const axes = point && sweeps[point.sweep]?.axes.map((axis, depth) => `${axis.name}=${point.at[depth]}`)
        const judged = [...bounds(limit), limit?.text ?? null, verdict, String(marginal), origin]
        const context = [axes?.join(' ') ?? null, raw, run.serial, String(run.simulated)]
        return [at, step + 1, attempt + 1, name, value, unit, ...judged, ...context]
      }),
    ),
  )
}

/** Every reading of a run, a row each. */
export function readingsCsv(run: Run): string {
  return toCsv([READING_COLUMNS, ...readingRows(run)])
}

export function runsCsv(runs: Run[]): string {
  const rows = runs.flatMap((run) =>
    readingRows(run).map((row) => [...row, run.id, run.procedure, run.evidence.join(' '), run.candidate]),
  )
  return toCsv([[...READING_COLUMNS, 'run', 'procedure', 'record', 'candidate'], ...rows])
}

/** A table for each innermost sweep: a row a point, with the readings of the sweeps around it repeated. */
export function sweepCsvs({ sweeps, measurements }: Attempt): string[] {
  const points = new Map<string, Measurement[]>()
  for (const measurement of measurements) {
    const key = `${measurement.point?.sweep}:${measurement.point?.index.join()}`
    if (measurement.point) points.set(key, [...(points.get(key) ?? []), measurement])
  }
  const inherited = (sweep: number | null, index: number[]): Measurement[] =>
    sweep === null
      ? []
      : [
          ...inherited(sweeps[sweep]?.parent ?? null, index.slice(0, -1)),
          ...(points.get(`${sweep}:${index.join()}`) ?? []),
        ]

  return sweeps.flatMap(({ axes }, sweep) => {
    if (sweeps.some(({ parent }) => parent === sweep)) return []
    const rows = [...points.values()].flatMap(([first]) => {
      if (first?.point?.sweep !== sweep) return []
      const taken = inherited(sweep, first.point.index)
      const cells = new Map<string, Cell>()
      for (const measurement of taken) {
        let column = titled(measurement)
        for (let count = 2; cells.has(column); count++) column = `${titled(measurement)} ${count}`
        cells.set(column, measurement.value)
      }
      return [{ at: first.point.at, cells, verdict: worst(taken.map(({ verdict }) => verdict)) }]
    })
    const columns = [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))]
    const body = rows.map(({ at, cells, verdict }) => [
      ...at,
      ...columns.map((name) => cells.get(name) ?? null),
      verdict,
    ])
    return rows.length ? [toCsv([[...axes.map(titled), ...columns, 'verdict'], ...body])] : []
  })
}
