import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, renameSync, unlinkSync } from 'node:fs'
import { mkdir, open, stat } from 'node:fs/promises'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import PQueue from 'p-queue'
import { BenchError } from '../../../shared/errors'
import { hasCode, ifPresent, remove } from '../../system/files'
import { onceFree } from '../../system/held'
import { readMarkdown } from '../markdown/load'
import { fromRoot, writableInside } from '../../system/paths'
import { Draft } from './draft'

const ATTEMPTS = 20
const RETRY_MS = 25
const queue = new PQueue({ concurrency: 1 })

/** Well-formed UTF-8 sequences (The Unicode Standard, table 3-7), or else one stray byte. */
const SEQUENCE =
  /((?:[\xC2-\xDF]|\xE0[\xA0-\xBF]|[\xE1-\xEC\xEE\xEF][\x80-\xBF]|\xED[\x80-\x9F]|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF])[\x80-\xBF])|[\x80-\xFF]/g

/** Bytes that are not UTF-8 travel through an edit as lone surrogates, and come out as they went in. */
function decode(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(SEQUENCE, (found, valid?: string) =>
      valid ? Buffer.from(valid, 'latin1').toString() : String.fromCharCode(0xdc00 + found.charCodeAt(0)),
    )
}

function encode(text: string): Buffer {
  const parts = text.split(/([\uDC80-\uDCFF])/u)
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))))
}

/**
 * Replaces a file unless it has changed since it was read. The slow part, the flush, comes before the comparison,
 * which is why this is not `writeAtomic`. The staged file is hidden Markdown: no record, and no part of a candidate.
 */
async function swap(real: string, before: Buffer | null, after: Buffer | null): Promise<boolean> {
  const staged = path.join(path.dirname(real), `.benchgate-${randomUUID()}.md`)
  await mkdir(path.dirname(real), { recursive: true })
  try {
    if (after) {
      const mode = (await ifPresent(stat(real)))?.mode
      const handle = await open(staged, 'wx')
      try {
        await handle.writeFile(after)
        if (mode !== undefined) await handle.chmod(mode).catch(() => undefined)
        await handle.sync()
      } finally {
        await handle.close()
      }
    }
    return await onceFree('replace', real, () => {
      if (before ? !readFileSync(real).equals(before) : existsSync(real)) return false
      if (after) renameSync(staged, real)
      else unlinkSync(real)
      return true
    })
  } catch (error) {
    // An editor may be replacing it. On a Windows share, Linux and macOS meet held files too.
    if (hasCode(error, 'ENOENT', 'EBUSY', 'EPERM')) return false
    throw error
  } finally {
    await remove(staged)
  }
}

/** A change returns null to remove the file. It is made again if someone else saves the file meanwhile. */
type Change = (draft: Draft, exists: boolean) => Draft | null | Promise<Draft | null>

export type Edit = (relative: string, change: Change) => Promise<void>

async function edit(root: string, relative: string, change: Change): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const real = await writableInside(root, relative)
    const file = await fromRoot(root, real)
    const before = await readMarkdown(real, file)
    const draft = new Draft(file, before ? decode(before) : '')
    const changed = await change(draft, before !== null)
    if (changed?.text === draft.text || (await swap(real, before, changed && encode(changed.text)))) return
    await sleep(RETRY_MS)
  }
  throw new BenchError('busy', `${relative} keeps changing, or is locked.`, 'Close what is writing it and try again.')
}

/** Runs a piece of work that edits files, after all that was asked for before it. */
export function editing<T>(root: string, work: (edit: Edit) => Promise<T>): Promise<T> {
  return queue.add(() => work((relative, change) => edit(root, relative, change)))
}
