// Reading the copies of ledgers: the mirrors in a workspace, and those that the station keeps of what it has seen.
import { readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import { toFailure } from '../../shared/errors'
import type { Site } from '../station/station'
import { isConflicted, sideOf, splitConflicts } from '../system/conflicts'
import { ifPresent, readText, remove, writeAtomic } from '../system/files'
import { resolveInside } from '../system/paths'
import { type Chain, readChain } from './chain'
import { toLines } from './entries'
import type { Entry } from './events'
import { type Excerpt, holds } from './excerpt'
import { headFileOf, MIRROR_FOLDER } from './mirror'

export interface MirrorFile {
  checkout: string
  /** Its path from the checkout. */
  name: string
  /** The real paths of the entries and of the head. Null for one that is not there. */
  file: string | null
  headFile: string | null
}

/** A ledger as one file holds it, with the text of the head that vouches for it. */
export type Copy = Chain & { head: string | null }

export interface MirrorContent {
  /** More than one where a git merge has put two ledgers into one file. */
  copies: Copy[]
  fault: Chain['fault']
  conflicted: boolean
}

async function plainFile(checkout: string, name: string): Promise<string | null> {
  // A link that leads out of the workspace is no mirror.
  const file = await resolveInside(checkout, name).catch(() => null)
  return file && (await stat(file)).isFile() ? file : null
}

/** The mirrors of the main checkout, and of the worktree if the workspace is one. */
export async function listMirrors({ root, identity }: Site): Promise<MirrorFile[]> {
  const found: MirrorFile[] = []
  for (const checkout of new Set([identity, root])) {
    const folder = await resolveInside(checkout, MIRROR_FOLDER)
    const listed = (folder && (await ifPresent(readdir(folder)))) || []
    const names = listed.map((name) => `${MIRROR_FOLDER}/${name.replace(/\.head\.json$/, '.jsonl')}`)
    for (const name of new Set(names.filter((each) => each.endsWith('.jsonl')).sort())) {
      const [file, headFile] = await Promise.all([plainFile(checkout, name), plainFile(checkout, headFileOf(name))])
      found.push({ checkout, name, file, headFile })
    }
  }
  return found
}

/** The heads that a head file holds: one, or one for each side of a merge. */
export function headsIn(text: string | null): string[] {
  const sides = text === null ? [] : ([0, 1] as const).map((side) => sideOf(splitConflicts(text), side).join('\n'))
  return [...new Set(sides.flatMap((side) => side.match(/\{[^{}]*\}/g) ?? []))].map((head) => `${head}\n`)
}

/** The sound ledgers that can be put together from a file's lines, in whatever order a merge has left them. */
function untangle(text: string, heads: string[], everySignature: boolean): Copy[] {
  const byHash = new Map<string, { line: string; prev: string }>()
  for (const line of text.split(/\r?\n/)) {
    const [prev, hash] = [/"prev":"(\w{64})"/.exec(line)?.[1], /"hash":"(\w{64})","sig":"[^"]*"\}$/.exec(line)?.[1]]
    if (prev && hash) byHash.set(hash, { line, prev })
  }
  const followed = new Set([...byHash.values()].map(({ prev }) => prev))
  return [...byHash].flatMap(([hash, last]) => {
    if (followed.has(hash)) return []
    const lines = new Set<string>()
    for (let at: typeof last | undefined = last; at && !lines.has(at.line); at = byHash.get(at.prev)) lines.add(at.line)
    const whole = `${[...lines].reverse().join('\n')}\n`
    const seqOf = (head: string): number => Number(/"seq":\s*(\d+)/.exec(head)?.[1])
    const tried = [...heads.toSorted((a, b) => seqOf(b) - seqOf(a)), null]
    const copies = tried.map((head) => ({ ...readChain(whole, head, everySignature), head }))
    return copies.find(({ fault }) => !fault) ?? (copies[0] as Copy)
  })
}

export function parseMirror(text: string, head: string | null, everySignature: boolean): MirrorContent {
  const chain = { ...readChain(text, head, everySignature), head }
  if (!chain.fault) return { copies: [chain], fault: null, conflicted: false }
  const heads = headsIn(head)
  const conflicted = heads.length > 1 || isConflicted(splitConflicts(text))
  return { copies: conflicted ? untangle(text, heads, everySignature) : [chain], fault: chain.fault, conflicted }
}

export async function readMirror(
  { file, headFile }: Pick<MirrorFile, 'file' | 'headFile'>,
  everySignature: boolean,
): Promise<MirrorContent> {
  const failed = (message: string): MirrorContent => ({ copies: [], fault: { line: 1, message }, conflicted: false })
  if (!file) return failed('This ledger is missing, though its signed head is there.')
  try {
    // The head is read first, since it never runs ahead of the entries.
    const head = headFile && (await readText(headFile))
    return parseMirror((await readText(file)) ?? '', head, everySignature)
  } catch (error) {
    return failed(`This ledger cannot be read: ${toFailure(error).message}`)
  }
}

/** A copy in the station is named by the hash of the last entry that was seen. */
export interface KeptFile {
  tip: string
  file: string
  headFile: string
}

function keptFile({ store }: Site, tip: string): KeptFile {
  const file = path.join(store, 'seen', `${tip}.jsonl`)
  return { tip, file, headFile: headFileOf(file) }
}

export async function listKept(site: Site): Promise<KeptFile[]> {
  const names = (await ifPresent(readdir(path.join(site.store, 'seen')))) ?? []
  return names.flatMap((name) => /^(\w{64})\.jsonl$/.exec(name)?.[1] ?? []).map((tip) => keptFile(site, tip))
}

/** The station's copies that hold more than these mirrors do, as after a checkout of an older branch. */
export const beyond = (kept: KeptFile[], mirrored: Excerpt[]): KeptFile[] =>
  kept.filter(({ tip }) => !mirrored.some((excerpt) => excerpt.sound && holds(excerpt, tip)))

export async function writeCopy(
  file: string,
  { entries, head }: { entries: Entry[]; head: string | null },
): Promise<void> {
  await writeAtomic(file, toLines(entries))
  if (head !== null) await writeAtomic(headFileOf(file), head)
}

/** Keeps another ledger in the station, so that no checkout or deletion takes away a FAIL that has been seen. */
export async function keepCopy(site: Site, mirror: MirrorFile, tip: string): Promise<void> {
  const copy = (await readMirror(mirror, false)).copies.find((each) => !each.fault && holds(each, tip))
  if (!copy) return
  const { file, headFile } = keptFile(site, tip)
  const older = (await listKept(site)).filter((kept) => kept.tip !== tip && holds(copy, kept.tip))
  // A copy is listed by its entries, so with the head first it is whole as soon as it is listed.
  if (copy.head !== null) await writeAtomic(headFile, copy.head)
  await writeAtomic(file, toLines(copy.entries))
  for (const kept of older) await Promise.all([remove(kept.file), remove(kept.headFile)])
}
