import { randomUUID } from 'node:crypto'
import { readdir, readFile, rm } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { type Phase, PHASES, type WorkspaceReading, type WorkspaceRecord } from '../../shared/model/workspace'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import { ifPresent, sha256, writeAtomic } from '../system/files'
import { inWorker } from '../system/worker'
import { setPhase } from '../workspace/edit'
import { editing } from '../workspace/editing/file'
import { type Appended, appends } from '../workspace/editing/record'
import { compareIds } from '../workspace/ids'
import { oneLine, plain } from '../workspace/markdown/inline'
import { resolveInside, writableInside } from '../system/paths'
import { readWorkspace, recordsOf } from '../workspace/read'
import { LOOP_FILE } from './config'
import { judgePhase, type PhaseFacts } from './phases'

const DEFINING = ['STATE.md', 'PROJECT.md']

const record = z.object({ id: z.string(), file: z.string(), text: z.string() })
const schema = z.object({
  version: VERSION_1,
  cwd: z.string(),
  phase: z.enum(PHASES).nullable(),
  /** The text of the objective and of each requirement. An agent may only add to it. */
  wanted: z.record(z.string(), z.string()),
  records: z.array(record),
  /** The records that Benchgate itself has appended during the turn. */
  appended: z.array(record),
  /** In base64, by path. Null for a file that was not there. */
  files: z.record(z.string(), z.string().nullable()),
})
type Backup = z.infer<typeof schema>

export interface Findings {
  /** What was undone, and why. */
  undone: string[]
  /** Whether the agent wrote the phase that completion leads to. */
  claimed: boolean
  /** The phase that stood before the agent wrote BLOCKED. */
  blockedFrom: Phase | null
  /** The H records that appeared during the turn. The agent may have written them itself. */
  inputs: string[]
}

export type Facts = Omit<PhaseFacts, 'asksHuman'>

const toAppended = ({ id, source, text }: WorkspaceRecord): Appended => ({ id, file: source.file, text })
const isApproval = ({ id, fields }: WorkspaceRecord): boolean =>
  id.startsWith('H') && /approv|permission/i.test(fields.Type ?? '')

function wantedIn({ objective, requirements }: WorkspaceReading): Backup['wanted'] {
  const stated = requirements.map(({ id, definition, criterion }) => [id, definition || criterion] as const)
  const all = [...(objective ? [['The objective', objective.value] as const] : []), ...stated]
  return Object.fromEntries(all.map(([name, text]) => [name, oneLine(plain(text)).replace(/[.。]$/, '')]))
}

async function contentOf(cwd: string, file: string): Promise<string | null> {
  const real = await resolveInside(cwd, file)
  return (real && (await ifPresent(readFile(real)))?.toString('base64')) ?? null
}

/**
 * Backs up what an agent may not change, and restores it after the turn. The backup is in the station, and survives a
 * crash.
 */
export class ProtectedFiles {
  private readonly file: string
  private saved: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly folder: string,
    private readonly before: Backup,
    /** Whether it has seen every record that Benchgate appended. After a crash it has not. */
    private readonly watched: boolean,
  ) {
    this.file = path.join(folder, 'guards', `${sha256(before.cwd).slice(0, 16)}.json`)
  }

  /** `steered`: a person's input is being applied, which may change or withdraw a requirement. */
  static async take(folder: string, cwd: string, steered: boolean): Promise<ProtectedFiles> {
    const { reading, docs } = await readWorkspace(cwd)
    const names = [LOOP_FILE, ...DEFINING, ...docs.records.map(({ file }) => file)]
    const files = Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await contentOf(cwd, name)] as const)),
    )
    const wanted = steered ? {} : wantedIn(reading)
    const records = recordsOf(reading).map(toAppended)
    const phase = reading.phase?.value ?? null
    const protectedFiles = new ProtectedFiles(
      folder,
      { version: 1, cwd, phase, wanted, records, appended: [], files },
      true,
    )
    appends.on('record', protectedFiles.onAppend)
    await protectedFiles.save()
    return protectedFiles
  }

  /** The backups of the turns that a crash cut short. */
  static async abandoned(folder: string): Promise<ProtectedFiles[]> {
    const names = (await ifPresent(readdir(path.join(folder, 'guards')))) ?? []
    const files = names.filter((name) => name.endsWith('.json')).map((name) => path.join(folder, 'guards', name))
    const backups = await Promise.all(files.map((file) => readStored(file, schema)))
    return backups.flatMap((backup) => (backup ? [new ProtectedFiles(folder, backup, false)] : []))
  }

  get cwd(): string {
    return this.before.cwd
  }

  private readonly onAppend = (root: string, appended: Appended): void => {
    if (root !== this.before.cwd) return
    this.before.appended.push(appended)
    // The saved copy is needed only after a crash. The backup in memory is complete.
    this.save().catch(() => {})
  }

  private save(): Promise<unknown> {
    // Each save writes the whole backup, so the failure of an earlier one does not matter.
    return (this.saved = this.saved.catch(() => {}).then(() => writeStored(this.file, this.before)))
  }

  async enforce(facts: Facts): Promise<Findings> {
    try {
      const findings = (await ifPresent(readdir(this.before.cwd))) && (await this.inspect(facts))
      appends.off('record', this.onAppend)
      // Wait only so that a late save does not bring the file back.
      await this.saved.catch(() => {})
      await rm(this.file, { force: true })
      return findings ?? { undone: [], claimed: false, blockedFrom: null, inputs: [] }
    } finally {
      appends.off('record', this.onAppend)
    }
  }

  private async inspect(facts: Facts): Promise<Findings> {
    const { cwd, phase, wanted, files } = this.before
    const undone: string[] = []
    if ((await contentOf(cwd, LOOP_FILE)) !== files[LOOP_FILE]) {
      undone.push(`${LOOP_FILE} was changed, and only a person may change it. ${await this.putBack([LOOP_FILE])}`)
    }
    let { reading } = await readWorkspace(cwd)
    undone.push(...(await this.restoreRecords(reading)))
    const now = wantedIn(reading)
    const dropped = Object.entries(wanted).flatMap(([name, words]) => (now[name]?.includes(words) ? [] : [name]))
    const deleted = (
      await Promise.all(DEFINING.map(async (file) => (files[file] && !(await resolveInside(cwd, file)) ? [file] : [])))
    ).flat()
    if (dropped.length || deleted.length) {
      const lost = (deleted.length ? deleted : dropped).join(', ')
      undone.push(
        `${lost} was ${deleted.length ? '' : 'reworded or '}removed, which takes a person's word. ${await this.putBack(deleted.length ? deleted : DEFINING)}`,
      )
      ;({ reading } = await readWorkspace(cwd))
    }

    const after = reading.phase?.value ?? null
    const verdict = judgePhase(phase, after, { ...facts, asksHuman: reading.humanRequest !== null })
    const kept = phase ?? 'SOFTWARE_DEVELOPMENT'
    if (verdict.kind !== 'stands') await setPhase(cwd, kept)
    if (verdict.kind === 'unearned')
      undone.push(`The phase was changed to ${after ?? 'none'}, but ${verdict.why}. It is ${kept} again.`)
    const blocked = verdict.kind === 'stands' && after === 'BLOCKED' && phase !== 'BLOCKED'
    const known = this.knownIds()
    const inputs = reading.humanInputs.filter((each) => !known.has(each.id) && !isApproval(each)).map(({ id }) => id)
    return { undone, claimed: verdict.kind === 'claim', blockedFrom: blocked ? kept : null, inputs }
  }

  private knownIds(): Set<string> {
    return new Set([...this.before.records, ...this.before.appended].map(({ id }) => id))
  }

  /** Restores each file in which a record was changed or lost, and then appends its legitimate new records again. */
  private async restoreRecords(reading: WorkspaceReading): Promise<string[]> {
    const { cwd, records, appended } = this.before
    const now = new Map(recordsOf(reading).map((each) => [each.id, each]))
    const known = this.knownIds()
    const damaged = [...records, ...appended].filter(({ id, text }) => now.get(id)?.text !== text)
    const added = [...now.values()].filter(({ id }) => !known.has(id))
    const forged = this.watched ? added.filter(isApproval) : []
    const files = [...new Set([...damaged, ...forged.map(toAppended)].map(({ file }) => file))]
    if (files.length === 0) return []
    const outcome = await this.putBack(files)
    const legitimate = [...appended, ...added.filter((each) => !forged.includes(each)).map(toAppended)]
    for (const file of files) {
      const texts = new Set(
        legitimate
          .filter((each) => each.file === file)
          .sort((a, b) => compareIds(a.id, b.id))
          .map(({ text }) => text),
      )
      await editing(cwd, (edit) =>
        edit(file, (draft) => [...texts].reduce((next, text) => next.append('Records', text.split('\n')), draft)),
      )
    }
    const ids = (some: { id: string }[]): string => some.map(({ id }) => id).join(', ')
    return [
      ...(damaged.length
        ? [`${ids(damaged)} was rewritten or removed. Records are only ever added to. ${outcome}`]
        : []),
      ...(forged.length ? [`${ids(forged)} records an approval, which only an operator gives. ${outcome}`] : []),
    ]
  }

  /** Keeps a copy of each edit that it undoes, since a person may have made it while the agent worked. */
  private async putBack(names: string[]): Promise<string> {
    const { cwd, files } = this.before
    const keep = path.join(this.folder, 'undone', new Date().toISOString().replaceAll(':', ''))
    for (const name of names) {
      const [now, before] = [await contentOf(cwd, name), files[name] ?? null]
      if (now === before) continue
      if (now !== null) await writeAtomic(path.join(keep, name), Buffer.from(now, 'base64'))
      const real = await writableInside(cwd, name)
      await (before === null ? rm(real, { force: true }) : writeAtomic(real, Buffer.from(before, 'base64')))
    }
    return `The edit was undone, and a copy of it is in ${keep}.`
  }
}

const held = new Map<string, ProtectedFiles>()

/** A backup holds every record, so it stays in the worker, where the records are also appended. */
export const { protectFiles, enforceProtection, enforceAbandoned } = inWorker({
  /** Gives the handle to enforce it by. */
  async protectFiles(folder: string, cwd: string, steered: boolean): Promise<string> {
    const handle = randomUUID()
    held.set(handle, await ProtectedFiles.take(folder, cwd, steered))
    return handle
  },

  async enforceProtection(folder: string, cwd: string, handle: string, facts: Facts): Promise<Findings> {
    // If the worker died during the turn, the backup in the station serves, as it does after a crash.
    const files = held.get(handle) ?? (await ProtectedFiles.abandoned(folder)).find((each) => each.cwd === cwd)
    held.delete(handle)
    if (!files) throw new Error(`The backup of the protected files of ${cwd} is missing.`)
    return files.enforce(facts)
  },

  async enforceAbandoned(folder: string, facts: Facts): Promise<Findings[]> {
    const findings: Findings[] = []
    for (const files of await ProtectedFiles.abandoned(folder)) findings.push(await files.enforce(facts))
    return findings
  },
})
