import { readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { resolveInside } from '../system/paths'

/** What an edit stages, and what `writeAtomic` does. */
const STAGED = /^\.benchgate-[0-9a-f-]{36}\.md$/
const ATOMIC = /\.(jsonl?|csv|png|jpg|webp)\.\d+$/

async function sweep(root: string, relative: string, litter: RegExp): Promise<void> {
  const folder = await resolveInside(root, relative)
  for (const name of folder ? await readdir(folder) : []) {
    if (folder && litter.test(name)) await rm(path.join(folder, name), { force: true })
  }
}

/** Removes the half-made files that a kill left, from the core files' folders and from those that are Benchgate's `own`. */
export async function sweepLitter(root: string, own: string[]): Promise<void> {
  await Promise.allSettled([
    ...['.', 'records', 'outputs'].map((folder) => sweep(root, folder, STAGED)),
    ...own.map((folder) => sweep(root, folder, ATOMIC)),
  ])
}
