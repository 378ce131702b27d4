import type { Chain } from '../ledger/chain'
import { distinctExcerpts, type Excerpt, excerptOf } from '../ledger/excerpt'
import { History } from '../ledger/history'
import { ledgerFileOf, readLedgerFile } from '../ledger/ledger'
import {
  beyond,
  type Copy,
  listKept,
  listMirrors,
  type MirrorContent,
  type MirrorFile,
  readMirror,
} from '../ledger/mirror-files'
import type { Site } from '../station/station'

export interface Ledgers {
  own: Chain
  mirrors: (MirrorFile & MirrorContent)[]
  /** The station's copies of other ledgers, where they hold more than the mirrors. */
  kept: Copy[]
  history: History
}

/** Reads every ledger of a workspace from the disk. `fingerprint` is that of the station's key. */
export async function readLedgers(fingerprint: string, site: Site, everySignature: boolean): Promise<Ledgers> {
  const mirrors: Ledgers['mirrors'] = []
  // The mirrors come first, since they never run ahead of the station's ledger.
  for (const mirror of await listMirrors(site))
    mirrors.push({ ...mirror, ...(await readMirror(mirror, everySignature)) })
  const own = await readLedgerFile(ledgerFileOf(site), everySignature)
  const mirrored = mirrors.flatMap(({ copies }) => copies).flatMap(excerptOf)
  const kept: Copy[] = []
  for (const file of beyond(await listKept(site), mirrored))
    kept.push(...(await readMirror(file, everySignature)).copies)
  const empty: Excerpt = { ledger: '', key: fingerprint, sound: true, used: false, entries: [] }
  const excerpt = excerptOf(own).find(({ key }) => key === fingerprint) ?? empty
  const others = distinctExcerpts(excerpt, [...mirrored, ...kept.flatMap(excerptOf)])
  return { own, mirrors, kept, history: new History(excerpt, others) }
}
