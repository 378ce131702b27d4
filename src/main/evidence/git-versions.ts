// What git still has of a workspace's files. Nothing here writes the index or runs a program of the repository's.
import { chmod, copyFile, mkdir, rm } from 'node:fs/promises'
import path from 'node:path'
import type { HashedFile } from '../ledger/events'
import type { SignedRecord } from '../ledger/history'
import { type Git, hostGit, splitNul } from '../system/git'
import { writableInside } from '../system/paths'
import { parseDoc } from '../workspace/markdown/document'
import { byId, findSigned, writtenIn } from './locate'
import { isAsSigned } from './signed-file'

const CHANGE = /:\d+ \d+ \w+ (\w+) \w+$/

export class GitVersions {
  private readonly git: Git
  /** The blobs that each path has had, the newest first. */
  private known: Promise<Map<string, Set<string>>> | null = null

  /** `folders` are the files and folders that may be asked about. */
  constructor(
    private readonly root: string,
    private readonly folders: string[],
  ) {
    this.git = hostGit(root, { GIT_LITERAL_PATHSPECS: '1' })
  }

  static of(root: string, records: Iterable<SignedRecord>): GitVersions {
    const paths = [...records].flatMap(({ entry }) => [entry.file, ...entry.artifacts.map((file) => file.path)])
    const tops = paths.map((name) => name.split('/')[0] as string).filter((top) => top && top !== '..')
    return new GitVersions(root, [...new Set(['records', ...tops])])
  }

  /** On every branch, in every stash, in what was last fetched, and in what the reflog remembers. */
  versions(): Promise<Map<string, Set<string>>> {
    const list = async (): Promise<Map<string, Set<string>>> => {
      const everywhere = [
        '--all',
        '--reflog',
        '--ignore-missing',
        'MERGE_HEAD',
        'FETCH_HEAD',
        '--full-history',
        '-m',
        '--root',
      ]
      const asChanges = ['--raw', '-z', '--no-abbrev', '--no-renames', '--relative', '--format=', '--no-show-signature']
      const fields = splitNul(await this.git.ask(['log', ...everywhere, ...asChanges, '--', ...this.folders]))
      const found = new Map<string, Set<string>>()
      for (const [at, field] of fields.entries()) {
        const [blob, name] = [CHANGE.exec(field)?.[1], fields[at + 1]]
        if (blob && name && /[^0]/.test(blob)) found.set(name, (found.get(name) ?? new Set<string>()).add(blob))
      }
      return found
    }
    return (this.known ??= list())
  }

  async text(blob: string): Promise<string> {
    const text = await this.git.ask(['cat-file', 'blob', blob])
    return text === null ? '' : `${text.replace(/^\uFEFF/, '')}\n`
  }

  /** Finds the text that was signed for each of these records, where its entry does not have it. */
  async recall(records: SignedRecord[]): Promise<void> {
    let wanted = records.filter(({ entry }) => entry.text === undefined)
    for (const file of new Set(wanted.map(({ entry }) => entry.file))) {
      for (const blob of (await this.versions()).get(file) ?? []) {
        if (wanted.length === 0) return
        const written = byId(writtenIn(parseDoc(file, await this.text(blob))))
        for (const record of wanted) record.entry = { ...record.entry, text: findSigned(record, written)[0]?.original }
        wanted = wanted.filter(({ entry }) => entry.text === undefined)
      }
    }
  }

  async has(name: string): Promise<boolean> {
    return (await this.versions()).has(name)
  }

  /** Puts a missing file back, if git has it as it was signed. */
  async restore({ path: name, sha256 }: HashedFile): Promise<boolean> {
    for (const blob of (await this.versions()).get(name) ?? []) {
      const [top, unpacked] = await Promise.all([
        this.git.ask(['rev-parse', '--show-toplevel']),
        this.git.ask(['unpack-file', blob]),
      ])
      if (!top || !unpacked) continue
      const source = path.resolve(top, unpacked)
      try {
        if (!(await isAsSigned(source, sha256, name))) continue
        const target = await writableInside(this.root, name)
        await mkdir(path.dirname(target), { recursive: true })
        await copyFile(source, target)
        await chmod(target, 0o644)
        return true
      } finally {
        await rm(source, { force: true })
      }
    }
    return false
  }
}
