import path from 'node:path'
import { BenchError } from '../../../shared/errors'
import { describeIssue } from '../../../shared/issues'
import { LEFT_OUT, leftOutWords, tableOptions, type TableOptions, type TableReading } from '../../../shared/model/table'
import { formatQuantity } from '../../../shared/quantity'
import { previewOffer } from '../../app/evidence/offered'
import { type Context, EXIT, type ExitCode, loginName } from './context'

export interface ImportOptions extends TableOptions {
  requirement?: string
  note?: string
  operator?: string
  dryRun?: boolean
}

function linesOf({ format, rows, x, startedAt, columns, notes }: TableReading): string[] {
  const span = `${x.name} ${x.from} to ${formatQuantity({ value: x.to, unit: x.unit })}`
  const short = (value: number): number => Number(value.toPrecision(6))
  return [
    ...(format ? [`Format: ${format}`] : []),
    `Rows: ${rows}, over ${span}${startedAt ? `, from ${startedAt}` : ''}`,
    ...columns.map(({ name, unit, statistics: found, leftOut }) => {
      const figures =
        found &&
        `count ${found.count}, min ${found.min}, mean ${short(found.mean)}, max ${found.max}, sd ${short(found.sd)}`
      const omitted = leftOut ? `. ${LEFT_OUT}: ${leftOutWords(leftOut)}` : ''
      return `  ${name}${unit ? ` (${unit})` : ''}: ${figures ?? 'no usable value'}${omitted}`
    }),
    ...notes,
  ]
}

function optionsIn(given: ImportOptions): TableOptions {
  const set = Object.entries(given).filter(([key, value]) => value && key in tableOptions.shape)
  const parsed = tableOptions.safeParse(Object.fromEntries(set))
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  throw new BenchError('input', describeIssue(`--${String(issue?.path[0])}`, issue), 'Correct it.')
}

export async function importFile(context: Context, file: string, given: ImportOptions): Promise<ExitCode> {
  const { requirement, note, operator = loginName(), dryRun } = given
  const offer = { name: path.basename(file), file: path.resolve(file), options: optionsIn(given) }
  if (dryRun) {
    const reading = await previewOffer(offer)
    context.terminal.result(reading, [...linesOf(reading), 'Nothing was written.'])
    return EXIT.good
  }
  const params = { ...offer, requirement, note, operator }
  const result = await context.call('brief', 'evidence.import', params)
  const recorded = `Recorded as ${result.evidence}, human-reported, in ${result.path}. It changes no requirement.`
  context.terminal.result(result, [...linesOf(result), recorded])
  return EXIT.good
}
