import { mkdir, readdir, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { hasCode, ifPresent } from '../system/files'
import { fold } from '../system/paths'

/** A path in the letter case that exists on disk. It is taken if anything is there, or a file or link blocks it. */
export async function placeOf(root: string, file: string): Promise<{ file: string; taken: boolean }> {
  const wanted = file.split('/')
  const spelt: string[] = []
  for (const name of wanted) {
    const entries = (await ifPresent(readdir(path.join(root, ...spelt), { withFileTypes: true }))) ?? []
    const entry = entries.find((each) => each.name === name) ?? entries.find((each) => fold(each.name) === fold(name))
    if (!entry) return { file: [...spelt, ...wanted.slice(spelt.length)].join('/'), taken: false }
    spelt.push(entry.name)
    if (!entry.isDirectory()) break
  }
  return { file: spelt.join('/'), taken: true }
}

/** What stands where a file would go, in any letter case; null when the place is free. */
export async function occupant(root: string, file: string): Promise<string | null> {
  const place = await placeOf(root, file)
  return place.taken ? place.file : null
}

/** Returns false if something has been created at the path since it was checked. */
export async function writeNew(root: string, file: string, content: string | Buffer): Promise<boolean> {
  const target = path.join(root, file)
  await mkdir(path.dirname(target), { recursive: true })
  try {
    await writeFile(target, content, { flag: 'wx' })
    return true
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false
    throw error
  }
}
