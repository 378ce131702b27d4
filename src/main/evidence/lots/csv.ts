// A lot as a table, with a row for each unit.
import { BenchError } from '../../../shared/errors'
import { type Cell, titled, toCsv } from '../csv'
import type { Analysis } from './lot'
import { measuredIn, valueOf } from './measurements'

const COLUMNS = 'lot serial variant verdict first_pass runs cause time run evidence simulated'.split(' ')

/** A column for each measurement holds the unit's last reading, in the instrument's own unit. */
export function unitsCsv(analysis: Analysis | null): string {
  if (!analysis) throw new BenchError('input', 'The table of units is for one lot.', 'Name it with --lot.')
  const { lot, tested } = analysis
  const measured = measuredIn(tested, 'last')
  const rows = tested.map(({ unit }): Cell[] => [
    lot.name,
    unit.serial,
    unit.variant,
    unit.verdict,
    String(unit.firstPass),
    unit.runs,
    unit.cause,
    unit.at,
    unit.run,
    unit.evidence.join(' '),
    String(lot.simulated),
    ...measured.map(({ taken }) => valueOf(taken.get(unit))),
  ])
  return toCsv([[...COLUMNS, ...measured.map((each) => `step ${each.step}: ${titled(each)}`)], ...rows])
}
