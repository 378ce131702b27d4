import path from 'node:path'
import type { Params, Results } from '../../../shared/api'
import { isTable } from '../../../shared/model/table'
import { summaryFileOf } from '../../capture/summary-file'
import { isAsSigned } from '../../evidence/signed-file'
import type { HashedFile } from '../../ledger/events'
import { settledStampOf } from '../../system/stamps'
import { resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import { IMPORT_FILE } from '../core/import-options'

type Altered = Results['evidence.altered']

/** Windows and macOS open a file under any case of its name. */
const keyOf = (file: string): string => path.posix.normalize(file).toLowerCase()

/** A chart is also drawn from a capture's summary, and by an import's options. */
function shownWith(file: string): string[] {
  if (isTable(file)) return [file, path.posix.join(path.posix.dirname(file), IMPORT_FILE)]
  return /\.arrows$/i.test(file) ? [file, summaryFileOf(file)] : [file]
}

const checks = new Map<string, Promise<boolean>>()

/** A view asks about a file more than once, and a day's capture takes many seconds to hash. */
function check(file: string, sha256: string): Promise<boolean> {
  const stamp = settledStampOf(file)
  if (!stamp) return isAsSigned(file, sha256)
  const key = `${sha256} ${stamp} ${file}`
  const checked = checks.get(key) ?? isAsSigned(file, sha256).finally(() => checks.delete(key))
  checks.set(key, checked)
  return checked
}

const worker = inWorker({
  async findAltered(root: string, signed: (HashedFile & { record: string })[]): Promise<Altered> {
    const altered: Altered = []
    for (const { path: name, sha256, record } of signed) {
      const file = await resolveInside(root, name)
      if (!file || !(await check(file, sha256))) altered.push({ file: name, record, missing: !file })
    }
    return altered
  },
})

/** Those of the files, and of the files that they are shown with, that are no longer as a record signed them. */
export function findAltered({ site, ledger }: Core, { files }: Params<'evidence.altered'>): Promise<Altered> {
  const wanted = new Set(files.flatMap(shownWith).map(keyOf))
  const signed = new Map<string, HashedFile & { record: string }>()
  for (const [record, { artifacts }] of ledger.state.evidence)
    for (const file of artifacts) if (wanted.has(file.path.toLowerCase())) signed.set(file.path, { ...file, record })
  return worker.findAltered(site.root, [...signed.values()])
}
