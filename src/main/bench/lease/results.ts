import { copyFile, lstat, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { everyFile, matcher } from '../../system/walk'
import { ifPresent } from '../../system/files'

export const MAX_RESULT_FILES = 1000

const RESULTS = ['**/*.csv', '**/*.json']
const OWN = /^(records|outputs\/runs)\//i

/** Finds what a command wrote, by comparing with what was there before it. An older file is not its result. */
export class Results {
  private constructor(
    private readonly root: string,
    private readonly wanted: (file: string) => boolean,
    private readonly before: Map<string, string>,
  ) {}

  /** With no patterns given, any CSV or JSON file in the workspace is a result. */
  static async watch(root: string, patterns: string[] | null): Promise<Results> {
    const matches = matcher(patterns ?? RESULTS)
    const wanted = (file: string): boolean => matches(file) && !OWN.test(file)
    return new Results(root, wanted, await stamps(root, wanted))
  }

  /** Copies the results into a folder of the run, and lists all that the folder then holds. Links are left out. */
  async collect(folder: string): Promise<{ files: string[]; left: number }> {
    const target = path.join(this.root, folder)
    if (!(await ifPresent(lstat(target)))?.isDirectory()) return { files: [], left: 0 }
    const written = [...(await stamps(this.root, this.wanted))].filter(
      ([file, stamp]) => this.before.get(file) !== stamp,
    )
    for (const [file] of written.slice(0, MAX_RESULT_FILES)) {
      const copy = path.join(target, 'workspace', file)
      await mkdir(path.dirname(copy), { recursive: true })
      await copyFile(path.join(this.root, file), copy)
    }
    const files = await filesIn(this.root, folder)
    const left = Math.max(0, written.length - MAX_RESULT_FILES) + Math.max(0, files.length - MAX_RESULT_FILES)
    return { files: files.slice(0, MAX_RESULT_FILES), left }
  }
}

/** The plain files in a lease's folder, by their paths from the workspace's root. */
export async function filesIn(root: string, folder: string): Promise<string[]> {
  const target = path.join(root, folder)
  if (!(await ifPresent(lstat(target)))?.isDirectory()) return []
  return [...(await stamps(target, () => true)).keys()].sort().map((file) => `${folder}/${file}`)
}

async function stamps(root: string, wanted: (file: string) => boolean): Promise<Map<string, string>> {
  const found = new Map<string, string>()
  for (const file of (await everyFile(root)).filter(wanted)) {
    const entry = await ifPresent(lstat(path.join(root, file)))
    if (entry?.isFile()) found.set(file, `${entry.size} ${entry.mtimeMs} ${entry.ino}`)
  }
  return found
}
