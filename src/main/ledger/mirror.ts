import { appendFile, stat } from 'node:fs/promises'
import type { SigningKey } from '../station/key'
import { ifPresent, move, readText, sha256, writeAtomic } from '../system/files'
import { writableInside } from '../system/paths'
import { sealHead } from './chain'
import type { Entry } from './events'

export const MIRROR_FOLDER = 'records/ledger'

export const toLines = (entries: Entry[]): string => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')
export const headFileOf = (ledgerFile: string): string => ledgerFile.replace(/\.jsonl$/, '.head.json')
export const mirrorPath = (fingerprint: string): string => `${MIRROR_FOLDER}/${fingerprint.slice(0, 12)}.jsonl`

/** The copy of the ledger that travels with the workspace. Nothing is ever granted from it. */
export class Mirror {
  private copied: { entries: number; bytes: number } | null = null

  constructor(
    private readonly checkout: string,
    private readonly key: SigningKey,
  ) {}

  async update(entries: Entry[], count: number, head: string): Promise<void> {
    const relative = mirrorPath(this.key.public.fingerprint)
    const file = await writableInside(this.checkout, relative)
    const headFile = await writableInside(this.checkout, headFileOf(relative))
    const { copied } = this
    this.copied = null
    if (copied && (await ifPresent(stat(file)))?.size === copied.bytes) {
      await appendFile(file, toLines(entries.slice(copied.entries, count)))
    } else {
      await this.rewrite(file, headFile, entries.slice(0, count))
    }
    await writeAtomic(headFile, head)
    this.copied = { entries: count, bytes: (await stat(file)).size }
  }

  /** A file that holds anything but the start of this ledger (a clone's history, or an edit) is kept beside it. */
  private async rewrite(file: string, headFile: string, entries: Entry[]): Promise<void> {
    const text = toLines(entries)
    const found = (await readText(file))?.replaceAll('\r\n', '\n')
    if (found !== undefined && !text.startsWith(found)) {
      const aside = file.replace(/\.jsonl$/, `-${sha256(found).slice(0, 8)}.jsonl`)
      await move(file, aside)
      await ifPresent(move(headFile, headFileOf(aside)))
    }
    // Only the first entry may stand without a head, so in this order the mirror verifies wherever a kill comes.
    const [first] = entries
    if (first && !(await ifPresent(stat(headFile)))) {
      await writeAtomic(file, toLines([first]))
      await writeAtomic(headFile, sealHead(first, this.key))
    }
    await writeAtomic(file, text)
  }
}
