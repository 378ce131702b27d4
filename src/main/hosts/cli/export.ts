import { copyFile, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { BenchError } from '../../../shared/errors'
import { type ExportFormat, type Scope, USUAL_FORMATS } from '../../../shared/model/export'
import { HeldError, onceFree } from '../../system/held'
import { type Context, EXIT, type ExitCode } from './context'

export interface ExportOptions {
  format?: ExportFormat
  out?: string
  run?: string
  unit?: string
  lot?: string
  all?: boolean
}

const BY_EXTENSION = new Map<string, ExportFormat>([
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.csv', 'csv'],
  ['.xml', 'junit'],
])

function scopeOf(options: ExportOptions): Scope {
  const named = (['run', 'unit', 'lot'] as const).flatMap((of): Scope[] => {
    const name = options[of]
    return name === undefined ? [] : [{ of, name }]
  })
  const [scope = { of: 'counted' }, other] = [...named, ...(options.all ? [{ of: 'all' } as const] : [])]
  if (other) throw new BenchError('input', `--${scope.of} and --${other.of} cannot be combined.`, 'Give one of them.')
  return scope
}

async function copy(file: string, target: string): Promise<void> {
  try {
    await mkdir(path.dirname(target), { recursive: true })
    if (target !== file) await onceFree('open', target, () => copyFile(file, target))
  } catch (error) {
    if (error instanceof HeldError) throw new BenchError('input', error.message, error.next)
    const cause = (error as NodeJS.ErrnoException).code
    throw new BenchError(
      'input',
      `${target} cannot be written (${cause}).`,
      'Give --out a place that you may write to.',
    )
  }
}

/** `out` is a file if it has the extension of a format, and otherwise a folder. */
export async function exportFiles(context: Context, options: ExportOptions): Promise<ExitCode> {
  const { format, out } = options
  const extension = path.extname(out ?? '').toLowerCase()
  const isOwn = (format === 'openhtf' && extension === '.json') || (format === 'units' && extension === '.csv')
  const named = isOwn ? format : BY_EXTENSION.get(extension)
  const { files: written, verified } = await context.call('read', 'evidence.export', {
    format: format ?? named ?? [...USUAL_FORMATS, ...(options.lot === undefined ? [] : (['units'] as const))],
    scope: scopeOf(options),
    forCopy: Boolean(out),
  })
  if (named && written.length !== 1) {
    const message = `This export is ${written.length} files, and ${out} names one.`
    throw new BenchError('input', message, 'Give --out a folder, or pick one run with --run.')
  }
  const files: string[] = []
  for (const { file } of written) {
    const target = out ? path.resolve(out, named ? '' : path.basename(file)) : file
    await copy(file, target)
    files.push(target)
  }
  const warning = verified ? [] : ['The evidence is not as it was signed. See `benchgate verify`.']
  context.terminal.result({ files, verified }, [...(files.length ? files : ['There is no run to export.']), ...warning])
  return verified ? EXIT.good : EXIT.notPassed
}
