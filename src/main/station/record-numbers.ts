import path from 'node:path'
import { z } from 'zod'
import { sha256 } from '../system/files'
import { hostGit, mayBeInRepository } from '../system/git'
import { withLock } from '../system/lock'
import type { Site } from './station'
import { readStored, VERSION_1, writeStored } from './stored'

const schema = z.object({ version: VERSION_1, E: z.int(), D: z.int(), H: z.int() })

export type RecordKind = 'E' | 'D' | 'H'
/** The highest number of each kind of record. */
export type RecordNumbers = Record<RecordKind, number>

const highest = (all: Partial<RecordNumbers>[]): RecordNumbers => {
  const of = (kind: RecordKind): number => Math.max(0, ...all.map((each) => each[kind] ?? 0))
  return { E: of('E'), D: of('D'), H: of('H') }
}

/** One file goes by the folder. The others go by the repository's first commits, which a move or a clone keeps. */
async function filesOf({ root, store }: Site): Promise<string[]> {
  const own = path.join(store, 'record-numbers.json')
  if (!(await mayBeInRepository(root))) return [own]
  const git = hostGit(root)
  const [commits, within] = await Promise.all([
    git.ask(['rev-list', '--max-parents=0', 'HEAD', '--']),
    git.ask(['rev-parse', '--show-prefix']),
  ])
  const shared = (commits ? commits.split('\n') : []).map((commit) =>
    path.join(store, '..', '..', 'record-numbers', `${sha256(`${commit} ${within}`).slice(0, 16)}.json`),
  )
  return [own, ...shared]
}

/** The numbers that this station has given in a project, on any branch and in any clone. */
export async function openNumbers(
  site: Site,
): Promise<{ given: RecordNumbers; keep(numbers: Partial<RecordNumbers>): Promise<void> }> {
  const files = await filesOf(site)
  const read = async (file: string): Promise<Partial<RecordNumbers>> => (await readStored(file, schema)) ?? {}
  const given = highest(await Promise.all(files.map(read)))
  const keep = async (numbers: Partial<RecordNumbers>): Promise<void> => {
    for (const file of files) {
      await withLock(file, async () =>
        writeStored(file, { version: 1, ...highest([await read(file), given, numbers]) }),
      )
    }
  }
  return { given, keep }
}
