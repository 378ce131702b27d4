import { readdir, rm } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { ENTRY, isMilestonePaper, MAX_PAPER_CHARS, paperName, type Role } from '../../shared/model/milestone'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import { ifPresent, readText, writeAtomic } from '../system/files'
import { readMarkdown } from '../workspace/markdown/load'
import { fold, resolveInside, writableInside } from '../system/paths'
import { type Contract, CONTRACT_FILE, parseContract } from './contract'
import { type Progress, progressOf } from './progress'

const schema = z.object({
  version: VERSION_1,
  name: z.string(),
  history: z.array(ENTRY),
  /** The authoritative text of each file in the milestone's folder. */
  papers: z.record(z.string(), z.string()),
  /** The first entry's number. Papers with lower numbers came with the folder, as in a clone, and are ignored. */
  first: z.int(),
  /** The git trees that the milestone and the current role's turn began with. */
  trees: z.object({ start: z.string(), turn: z.string() }),
  /** The code checks that the current role is held to, as JSON. */
  gates: z.string(),
  /** The files that the code checks have created. They count as no role's changes. */
  products: z.array(z.string()),
  /** The files that a role left changed when a person sent the work back. They count as the Implementer's changes. */
  carried: z.array(z.string()),
  /**
   * Set while an agent works or papers are written. If a crash leaves it set, differences are not taken for a person's
   * edits.
   */
  unsettled: z.boolean(),
})
type Stored = z.infer<typeof schema>

export interface MilestoneFolders {
  root: string
  /** The loop's folder in the station. */
  station: string
}

export const folderOf = (name: string): string => `milestones/${name}`
const storedFile = ({ station }: MilestoneFolders, name: string): string =>
  path.join(station, 'milestones', `${fold(name)}.json`)

/** An editor or git may change a file's spaces and line ends without changing what it says. */
const same = (a: string | null, b: string | null): boolean => a?.replace(/\s+/g, '') === b?.replace(/\s+/g, '')

export async function readPaper(root: string, file: string): Promise<string | null> {
  const real = await resolveInside(root, file)
  const bytes = real && (await readMarkdown(real, file))
  const text = bytes ? new TextDecoder().decode(bytes) : null
  if (text && text.length > MAX_PAPER_CHARS)
    throw new BenchError(
      'input',
      `It is longer than ${MAX_PAPER_CHARS} characters.`,
      'Move logs to files of their own.',
      { file, line: 1 },
    )
  return text
}

async function namesIn(root: string, folder: string): Promise<string[]> {
  const real = await resolveInside(root, folder)
  return (real && (await ifPresent(readdir(real)))) || []
}

/** A milestone as it is stored in the station. The files in the workspace are only copies. */
export class StoredMilestone {
  contract: Contract

  private constructor(
    private readonly folders: MilestoneFolders,
    readonly stored: Stored,
  ) {
    this.contract = parseContract(this.pathOf(CONTRACT_FILE), stored.papers[CONTRACT_FILE] ?? '')
  }

  /** The sealed milestones, and the folders that hold a contract. */
  static async names(folders: MilestoneFolders): Promise<string[]> {
    const files = (await ifPresent(readdir(path.join(folders.station, 'milestones')))) ?? []
    const sealed = files.filter((file) => file.endsWith('.json')).map((file) => file.slice(0, -5))
    const names = new Map(sealed.map((name) => [name, name]))
    for (const name of await namesIn(folders.root, 'milestones').catch(() => []))
      if (await resolveInside(folders.root, `${folderOf(name)}/${CONTRACT_FILE}`).catch(() => null))
        names.set(fold(name), name)
    return [...names.values()].sort()
  }

  static async open(folders: MilestoneFolders, name: string): Promise<StoredMilestone | null> {
    const stored = await readStored(storedFile(folders, name), schema)
    return stored && new StoredMilestone(folders, stored)
  }

  /** Nothing is stored until it is saved. */
  static async seal(
    folders: MilestoneFolders,
    name: string,
    contract: string,
    tree: string,
    codeChecks: string,
  ): Promise<StoredMilestone> {
    const numbers = (await namesIn(folders.root, folderOf(name))).map((file) =>
      Number(/^(\d+)-.*\.(gate|answer)\.md$/.exec(file)?.[1] ?? 0),
    )
    return new StoredMilestone(folders, {
      version: 1,
      name,
      history: [],
      papers: { [CONTRACT_FILE]: contract },
      first: Math.max(0, ...numbers) + 1,
      trees: { start: tree, turn: tree },
      gates: codeChecks,
      products: [],
      carried: [],
      unsettled: false,
    })
  }

  get name(): string {
    return this.stored.name
  }

  get progress(): Progress {
    return progressOf(this.contract.roles, this.stored.history)
  }

  /** The entry that is to be made next. */
  get turn(): { number: number; role: Role } {
    return { number: this.stored.first + this.stored.history.length, role: this.progress.role }
  }

  pathOf(file: string): string {
    return `${folderOf(this.name)}/${file}`
  }

  save(): Promise<void> {
    return writeStored(storedFile(this.folders, this.name), this.stored)
  }

  private async textOf(file: string): Promise<string | null> {
    const real = await resolveInside(this.folders.root, this.pathOf(file)).catch(() => null)
    return real && readText(real).catch(() => '')
  }

  /** A missing contract does not count as an edit. It is restored with the other papers. */
  async isContractEdited(): Promise<boolean> {
    const text = await this.textOf(CONTRACT_FILE)
    return !this.stored.unsettled && text !== null && !same(text, this.stored.papers[CONTRACT_FILE] ?? null)
  }

  /** The papers that differ from the stored ones, or that Benchgate never wrote. The report that is due is exempt. */
  async alteredPapers(): Promise<string[]> {
    const { papers, first } = this.stored
    const due = paperName(this.turn, 'report')
    const present = (await namesIn(this.folders.root, folderOf(this.name))).filter(
      (file) => isMilestonePaper(this.pathOf(file)) && parseInt(file) >= first && file !== due,
    )
    const files = [...new Set([...Object.keys(papers), ...present])]
    const texts = await Promise.all(files.map((file) => this.textOf(file)))
    return files.filter((file, at) => !same(texts[at] ?? null, papers[file] ?? null))
  }

  /** Restores these files from the stored text. A copy of what they held is kept in the station. */
  async putBack(files: string[]): Promise<void> {
    const keep = path.join(this.folders.station, 'undone', new Date().toISOString().replaceAll(':', ''))
    for (const file of files) {
      const [now, text] = [await this.textOf(file), this.stored.papers[file]]
      if (now && !same(now, text ?? null)) await writeAtomic(path.join(keep, this.pathOf(file)), now)
      // The path is not followed, since a link may have been put in the paper's place.
      const real = path.join(await writableInside(this.folders.root, folderOf(this.name)), file)
      await rm(real, { force: true, recursive: true })
      if (text !== undefined) await writeAtomic(real, text)
    }
  }

  /** Saves the milestone with these new papers, and then updates the folder to match. */
  async file(papers: Record<string, string> = {}): Promise<void> {
    Object.assign(this.stored.papers, papers)
    this.stored.unsettled = true
    await this.save()
    await this.putBack(await this.alteredPapers())
    this.stored.unsettled = false
    await this.save()
  }
}
