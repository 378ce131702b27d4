import { stringify } from 'csv-stringify/sync'
import type { Limit } from '../../shared/limit'
import { type Attempt, isJudged, type Measurement, numberIn, type Run, wordFor } from '../../shared/model/run'
import { groupBy } from '../../shared/points'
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

// Each column keeps its place from release to release, so a new one goes at the very end.
const FIRST = 'time step attempt name value unit min max limit verdict marginal origin point raw serial simulated'
const LAST = [
  'judged requirement reported lot variant uncertainty guard_band',
  'device identity calibrated calibration_due certificate calibration_overdue',
].join(' ')
const RUN_COLUMNS = `${FIRST} ${LAST}`.split(' ')
export const EXPORT_COLUMNS = `${FIRST} run procedure record candidate ${LAST} samples least greatest mean found`.split(
  ' ',
)

export type Row = Record<string, Cell | undefined>

export const tableCsv = (columns: string[], rows: Row[]): string =>
  toCsv([columns, ...rows.map((row) => columns.map((column) => row[column] ?? null))])

/** A row for each reading. */
export function rowsOf(run: Run): Row[] {
  const { id, serial, simulated, procedure, candidate, lot, variant } = run
  const record = run.evidence.join(' ')
  return allSteps(run).flatMap(({ attempts }, step) =>
    attempts.flatMap(({ measurements, sweeps }, attempt) =>
      measurements.map((measurement): Row => {
        const { at, name, value, unit, limit, marginal, origin, point, raw, device } = measurement
        const axes = point && sweeps[point.sweep]?.axes.map((axis, depth) => `${axis.name}=${point.at[depth]}`)
        const { identity, calibration } = run.devices.find((each) => each.name === device) ?? {}
        const [min, max] = bounds(limit)
        return {
          time: at,
          step: numberIn(run, step),
          attempt: attempt + 1,
          name,
          value,
          unit,
          min,
          max,
          limit: limit?.text,
          verdict: wordFor(measurement),
          marginal: String(marginal),
          origin,
          point: axes?.join(' '),
          raw,
          serial,
          simulated: String(simulated),
          run: id,
          procedure,
          record,
          candidate,
          judged: String(isJudged(measurement)),
          requirement: measurement.requirement,
          reported: measurement.reported,
          lot,
          variant,
          uncertainty: measurement.uncertainty,
          guard_band: measurement.guardBand,
          device,
          identity,
          calibrated: calibration?.date,
          calibration_due: calibration?.due,
          certificate: calibration?.certificate,
          calibration_overdue: calibration && String(calibration.overdue),
        }
      }),
    ),
  )
}

/** Every reading of a run. */
export const readingsCsv = (run: Run): string => tableCsv(RUN_COLUMNS, rowsOf(run))

function wordForAll(readings: Measurement[]): string {
  const verdict = worst(readings.map((reading) => reading.verdict))
  return verdict === 'PASS' && !readings.some(isJudged) ? 'recorded' : verdict
}

/** A table for each innermost loop that reads anything: a row a point, with the readings of the loops around it repeated. */
export function sweepCsvs({ sweeps, measurements }: Attempt): string[] {
  const points = groupBy(
    measurements.filter(({ point }) => point),
    ({ point }) => `${point?.sweep}:${point?.index.join()}`,
  )
  const reading = new Set(measurements.map(({ point }) => point?.sweep))
  const readsInside = (sweep: number): boolean =>
    sweeps.some(({ parent }, inner) => parent === sweep && (reading.has(inner) || readsInside(inner)))
  const inherited = (sweep: number | null, index: number[]): Measurement[] =>
    sweep === null
      ? []
      : [
          ...inherited(sweeps[sweep]?.parent ?? null, index.slice(0, -1)),
          ...(points.get(`${sweep}:${index.join()}`) ?? []),
        ]

  return sweeps.flatMap(({ axes }, sweep) => {
    if (readsInside(sweep)) return []
    const rows = [...points.values()].flatMap(([first]) => {
      if (first?.point?.sweep !== sweep) return []
      const taken = inherited(sweep, first.point.index)
      const cells = new Map<string, Cell>()
      for (const measurement of taken) {
        let column = titled(measurement)
        for (let count = 2; cells.has(column); count++) column = `${titled(measurement)} ${count}`
        cells.set(column, measurement.value)
      }
      return [{ at: first.point.at, cells, verdict: wordForAll(taken) }]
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
