import { stat } from 'node:fs/promises'
import type { SigningKey } from '../station/key'
import { append, ifPresent, move, openFile, readText, sha256, writeAtomic } from '../system/files'
import { resolveInside, writableInside } from '../system/paths'
import { sealHead } from './chain'
import { type Entries, toLines } from './entries'
import type { Entry } from './events'

export const MIRROR_FOLDER = 'records/ledger'

export const headFileOf = (ledgerFile: string): string => ledgerFile.replace(/\.jsonl$/, '.head.json')
export const mirrorPath = (fingerprint: string): string => `${MIRROR_FOLDER}/${fingerprint.slice(0, 12)}.jsonl`

/** The name for a mirror whose station has another one in the workspace, from another folder. */
export const secondMirrorPath = (fingerprint: string, hash: string): string =>
  mirrorPath(fingerprint).replace(/\.jsonl$/, `-${hash.slice(0, 8)}.jsonl`)

const FIRST_ENTRY_BYTES = 2 ** 15

/** Where the ledger that begins with the entry `first` is mirrored. It leaves another ledger's file alone. */
export async function mirrorOf(checkout: string, fingerprint: string, first: string): Promise<string> {
  const [usual, second] = [mirrorPath(fingerprint), secondMirrorPath(fingerprint, first)]
  if (await resolveInside(checkout, second)) return second
  const file = await resolveInside(checkout, usual)
  if (!file) return usual
  const handle = await openFile(file)
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(FIRST_ENTRY_BYTES), 0, FIRST_ENTRY_BYTES)
    .finally(() => handle.close())
  const [line = ''] = buffer.toString('utf8', 0, bytesRead).split('\n', 1)
  return bytesRead === 0 || line.includes(`"hash":"${first}"`) ? usual : second
}

/** Changes when a file is written or replaced. */
export async function stampOf(file: string | null): Promise<string> {
  const found = file === null ? null : await ifPresent(stat(file))
  return found ? `${found.size} ${found.mtimeMs} ${found.ctimeMs} ${found.ino}` : ''
}

/** The copy of the ledger that travels with the workspace. No approval is ever taken from it. */
export class Mirror {
  private copied: { entries: number; name: string; stamp: string } | null = null

  constructor(
    private readonly checkout: string,
    private readonly key: SigningKey,
  ) {}

  async update(entries: Entries, count: number, head: string): Promise<void> {
    const { copied } = this
    this.copied = null
    const untouched = copied && (await stampOf(await resolveInside(this.checkout, copied.name))) === copied.stamp
    const relative = untouched
      ? copied.name
      : await mirrorOf(this.checkout, this.key.public.fingerprint, (entries.first as Entry).hash)
    const file = await writableInside(this.checkout, relative)
    const headFile = await writableInside(this.checkout, headFileOf(relative))
    const lacking = untouched
      ? toLines(await entries.slice(copied.entries, count))
      : (await ifPresent(stat(headFile))) && (await entries.lackedBy(file, count))
    if (lacking === null) await this.rewrite(file, headFile, entries, count)
    else await append(file, lacking)
    await writeAtomic(headFile, head)
    this.copied = { entries: count, name: relative, stamp: await stampOf(file) }
  }

  /** A file that holds anything but the start of this ledger (a conflict, or an edit) is kept beside it. */
  private async rewrite(file: string, headFile: string, entries: Entries, count: number): Promise<void> {
    const text = new TextDecoder().decode(await entries.upTo(count)).replaceAll('\r\n', '\n')
    const found = (await readText(file))?.replaceAll('\r\n', '\n')
    if (found !== undefined && !text.startsWith(found)) {
      const aside = file.replace(/\.jsonl$/, `-${sha256(found).slice(0, 8)}.jsonl`)
      await move(file, aside)
      await ifPresent(move(headFile, headFileOf(aside)))
    }
    // Only the first entry may stand without a head, so in this order the mirror verifies wherever a kill comes.
    const { first } = entries
    if (first && !(await ifPresent(stat(headFile)))) {
      await writeAtomic(file, toLines([first]))
      await writeAtomic(headFile, sealHead(first, this.key))
    }
    await writeAtomic(file, text)
  }
}
