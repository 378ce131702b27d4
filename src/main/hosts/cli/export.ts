import { copyFile, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { EXPORT_FORMATS } from '../../../shared/api'
import { call } from '../../../shared/call'
import { type Context, EXIT, type ExitCode } from './context'

type Format = (typeof EXPORT_FORMATS)[number]

export interface ExportOptions {
  format?: Format
  out?: string
}

const BY_EXTENSION = new Map<string, Format>([
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.csv', 'csv'],
  ['.xml', 'junit'],
])

/** `out` is a file if it has the extension of a format, and otherwise a folder. */
export function exportFiles(context: Context, { format, out }: ExportOptions): Promise<ExitCode> {
  const named = BY_EXTENSION.get(path.extname(out ?? '').toLowerCase())
  const only = format ?? named
  return context.attached('read', async (workspace) => {
    const files: string[] = []
    let verified = true
    for (const each of only ? [only] : EXPORT_FORMATS) {
      const written = await call(workspace, 'evidence.export', { format: each })
      const file = path.join(workspace.root, written.path)
      const target = out ? path.resolve(out, named ? '' : path.basename(file)) : file
      await mkdir(path.dirname(target), { recursive: true })
      if (target !== file) await copyFile(file, target)
      files.push(target)
      verified &&= written.verified
    }
    const warning = verified ? [] : ['The evidence is not as it was signed. See `benchgate verify`.']
    context.terminal.result({ files, verified }, [...files, ...warning])
    return verified ? EXIT.good : EXIT.notPassed
  })
}
