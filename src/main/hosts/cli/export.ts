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

const JOINED =
  '! That copy is now part of the project, so no approval, PASS or sign-off holds. Move it out of the project, or into outputs/export, and they hold again.'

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
  if (extension === '.pdf') {
    const next = 'Export it as .html and print that, or use Save as PDF in the window.'
    throw new BenchError('input', 'The command makes no PDF.', next)
  }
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
  const candidate = async (): Promise<string | null> =>
    (await context.call('read', 'workspace.state', {})).gate.candidate
  const mayJoin = out !== undefined && !path.relative(context.folder, path.resolve(out)).startsWith('..')
  const before = mayJoin ? await candidate() : null
  const files: string[] = []
  for (const { file } of written) {
    const target = out ? path.resolve(out, named ? '' : path.basename(file)) : file
    await copy(file, target)
    files.push(target)
  }
  const changedCandidate = before !== null && before !== (await candidate())
  const warning = [
    ...(changedCandidate ? [JOINED] : []),
    ...(verified ? [] : ['The evidence is not as it was signed. See `benchgate verify`.']),
  ]
  context.terminal.result({ files, verified, changedCandidate }, [
    ...(files.length ? files : ['There is no run to export.']),
    ...warning,
  ])
  return verified ? EXIT.good : EXIT.notPassed
}
