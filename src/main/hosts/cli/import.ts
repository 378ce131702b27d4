import { readFile, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../../shared/errors'
import { requireTableSize, type TableOptions, type TableReading } from '../../../shared/model/table'
import { formatQuantity } from '../../../shared/quantity'
import { describeTable } from '../../app/evidence/import'
import { ifPresent } from '../../system/files'
import { type Context, EXIT, type ExitCode, loginName } from './context'

export interface ImportOptions extends TableOptions {
  requirement?: string
  note?: string
  operator?: string
  dryRun?: boolean
}

function linesOf({ rows, x, startedAt, columns, notes }: TableReading): string[] {
  const span = `${x.name} ${x.from} to ${formatQuantity({ value: x.to, unit: x.unit })}`
  const short = (value: number): number => Number(value.toPrecision(6))
  return [
    `Rows: ${rows}, over ${span}${startedAt ? `, from ${startedAt}` : ''}`,
    ...columns.map(({ name, unit, statistics: found }) => {
      const figures =
        found &&
        `count ${found.count}, min ${found.min}, mean ${short(found.mean)}, max ${found.max}, sd ${short(found.sd)}`
      return `  ${name}${unit ? ` (${unit})` : ''}: ${figures ?? 'no usable value'}`
    }),
    ...notes,
  ]
}

export async function importFile(context: Context, file: string, given: ImportOptions): Promise<ExitCode> {
  const { requirement, note, operator = loginName(), dryRun, decimal, dates, encoding, x } = given
  const name = path.basename(file)
  const entry = await ifPresent(stat(file))
  if (!entry?.isFile()) throw new BenchError('input', `There is no file ${file}.`, 'Name a CSV file.')
  requireTableSize(name, entry.size)
  const bytes = await readFile(file)
  const options = Object.fromEntries(Object.entries({ decimal, dates, encoding, x }).filter(([, value]) => value))
  if (dryRun) {
    const reading = await describeTable(name, bytes, options)
    context.terminal.result(reading, [...linesOf(reading), 'Nothing was written.'])
    return EXIT.good
  }
  const params = { name, base64: bytes.toString('base64'), options, requirement, note, operator }
  const result = await context.call('brief', 'evidence.import', params)
  const recorded = `Recorded as ${result.evidence}, human-reported, in ${result.path}. It changes no requirement.`
  context.terminal.result(result, [...linesOf(result), recorded])
  return EXIT.good
}
