// Remembers, from the first iteration until the project is VALIDATED, each file as it was before an agent weakened it.
import { rm } from 'node:fs/promises'
import path from 'node:path'
import PQueue from 'p-queue'
import { z } from 'zod'
import type { Weakening } from '../../../shared/model/gate'
import { describeWeakening } from '../../../shared/model/code-checks'
import { readStored, VERSION_1, writeStored } from '../../station/stored'
import { splitNul } from '../../system/git'
import { ALLOW_COMMENT } from '../../system/secrets'
import type { CodeCheck } from '../config'
import { isRecordPath } from '../own-files'
import type { Repo } from '../repo'
import { type Earlier, findWeakenings, readerOf } from './findings'
import { isSettingsFile, mayHoldTests, NOT_COUNTED } from './judge'
import { codeCheckScripts } from './scripts'
import { LOST } from './tests'

const schema = z.object({
  version: VERSION_1,
  /** The code checks that the files were judged by. */
  gates: z.array(z.custom<CodeCheck>()).default([]),
  /** Oldest first. */
  earlier: z.array(z.custom<Earlier>()).default([]),
  /** Of the files that bear on the code checks, those that agents have changed, and those that they have made. */
  changed: z.array(z.string()).default([]),
  made: z.array(z.string()).default([]),
  /** The lost tests that a loop has stopped for. Starting it again accepts them. */
  told: z.array(z.string()).default([]),
  /** The tree that the iteration in the workspace began with, until it has ended. */
  open: z.string().nullable().default(null),
})
type Stored = z.infer<typeof schema>

/** Iterations in worktrees run at the same time. */
const turns = new PQueue({ concurrency: 1 })

export class CodeCheckWatch {
  private readonly file: string

  /** `folder` is the loop's own, in the station. */
  constructor(folder: string) {
    this.file = path.join(folder, 'gate-watch.json')
  }

  private async read(): Promise<Stored> {
    return (await readStored(this.file, schema)) ?? schema.parse({ version: 1 })
  }

  private change<T>(job: (stored: Stored) => Promise<T>): Promise<T> {
    return turns.add(async () => {
      const stored = await this.read()
      const was = JSON.stringify(stored)
      const result = await job(stored)
      if (JSON.stringify(stored) !== was) await writeStored(this.file, stored)
      return result
    })
  }

  /** Notes the tree that an iteration in the workspace begins with, or null at its end. */
  mark(tree: string | null): Promise<unknown> {
    return this.change(async (stored) => (stored.open = tree))
  }

  /** Looks at what an iteration had changed when a crash cut it short. */
  async catchUp(repo: Repo, codeChecks: CodeCheck[]): Promise<void> {
    const { open } = await this.read()
    if (!open) return
    // git prunes a tree that no commit holds after some weeks.
    if ((await repo.ask(['cat-file', '-t', open])) !== null) await this.see(repo, codeChecks, open, await repo.tree())
    await this.mark(null)
  }

  /** Judges an agent's changes between two trees, of which `after` is the checkout as it is now. */
  async see(repo: Repo, codeChecks: CodeCheck[], before: string, after: string): Promise<Weakening[]> {
    const changes = (await repo.changes(before, after)).filter((change) => !isRecordPath(change.path))
    if (changes.length === 0) return []
    const search = ['-r', '-z', '--relative', '--name-only', `-G${ALLOW_COMMENT}|${NOT_COUNTED}`]
    const named = new Set([
      ...(await codeCheckScripts(codeChecks, readerOf(repo.cwd))).map(({ file }) => file),
      ...splitNul(await repo.ask(['diff-tree', ...search, before, after])),
    ])
    const watched = changes.filter(({ path }) => named.has(path) || isSettingsFile(path) || mayHoldTests(path))
    if (watched.length === 0) return []
    return this.change(async (stored) => {
      const earlier: Earlier[] = []
      for (const { path: file, kind } of watched) {
        if (kind === 'added' && !stored.changed.includes(file)) stored.made.push(file)
        if (!stored.changed.includes(file)) stored.changed.push(file)
        const text = kind === 'added' ? '' : await repo.textIn(before, file)
        if (text !== null) earlier.push({ file, text, own: stored.made.includes(file) })
      }
      const found = await findWeakenings(
        repo.cwd,
        codeChecks,
        earlier,
        watched.map(({ path }) => path),
      )
      const isKnown = ({ file, text }: Earlier): boolean =>
        stored.earlier.some((each) => each.file === file && each.text === text)
      stored.earlier.push(...earlier.filter((each, at) => found[at] && !isKnown(each)))
      stored.gates = codeChecks
      return found.filter((each) => each !== null)
    })
  }

  /** How the code checks in a checkout stand weakened now, with one finding for each file. It runs nothing. */
  async findings(cwd: string): Promise<Weakening[]> {
    const { gates: codeChecks, earlier, changed } = await this.read()
    const found = earlier.length ? await findWeakenings(cwd, codeChecks, earlier, changed) : []
    return found
      .filter((each) => each !== null)
      .filter((each, at, all) => all.findIndex(({ path }) => path === each.path) === at)
  }

  /** The tests of a person's that are gone or no longer run, which the operator has not yet been stopped for. */
  async untoldLosses(cwd: string): Promise<string[]> {
    const found = await this.findings(cwd)
    return this.change(async ({ made, told }) => {
      const losses = found.filter(({ path, what }) => !made.includes(path) && LOST.test(what)).map(describeWeakening)
      const untold = losses.filter((text) => !told.includes(text))
      told.push(...untold)
      return untold
    })
  }

  /** The work is VALIDATED, and its record has the findings. Later work begins afresh. */
  forget(): Promise<void> {
    return turns.add(() => rm(this.file, { force: true }))
  }
}
