import type { Ledger } from '../ledger/ledger'
import { sha256 } from '../system/files'
import { appendRecord, type Rich } from '../workspace/edit'
import { numberOf } from '../workspace/ids'
import { hashFiles } from './artifacts'
import type { Fields } from './run-record'

/** Appends an E record, and signs it and its files into the ledger. One that a kill left unsigned is not written twice. */
export async function recordEvidence(
  root: string,
  ledger: Ledger,
  { fields, table }: { fields: Fields; table?: { head: string[]; rows: Rich[][] } },
  files: string[],
): Promise<string> {
  const artifacts = await hashFiles(root, files)
  const after = [...ledger.state.evidence.keys()].reduce((most, id) => Math.max(most, numberOf(id)), 0)
  const { id, file, text } = await appendRecord({ ...ledger.site, root }, 'E', fields, {
    table: table?.rows.length ? table : undefined,
    once: true,
    after,
  })
  const lines = text.split('\n').length
  await ledger.append({ type: 'evidence', record: id, file, lines, sha256: sha256(text), text, artifacts })
  return id
}
