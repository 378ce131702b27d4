import { readdir } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { BenchError, toFailure } from '../../shared/errors'
import { type LoopResults, type LoopRun, type PastRun, type PastRunRow, startOf } from '../../shared/model/loop'
import { readStored, VERSION_1, writeStored } from '../station/stored'
import { ifPresent } from '../system/files'

const PAGE = 20

const schema = z.object({
  version: VERSION_1,
  run: z.custom<LoopRun>((run) => Array.isArray((run as LoopRun | undefined)?.iterations)),
  request: z.custom<PastRun['request']>(),
  settings: z.record(z.string(), z.string()),
})

/** A file's name is the run's start and its id, so the names sort by age. */
const nameOf = (run: LoopRun): string => `${startOf(run).replace(/\D/g, '')}_${run.id}.json`
const idOf = (name: string): string | undefined => /^\d+_(.+)\.json$/.exec(name)?.[1]

/** The runs of the loop that a later one has replaced. Each is a file in the station, read only when it is asked for. */
export class PastRuns {
  private readonly folder: string

  constructor(loopFolder: string) {
    this.folder = path.join(loopFolder, 'past')
  }

  keep(past: PastRun): Promise<void> {
    return writeStored(path.join(this.folder, nameOf(past.run)), { version: 1, ...past })
  }

  /** Newest first. A crash just after a run was kept leaves it the current one, which is not listed. */
  async page(skip: number, current: string | undefined): Promise<LoopResults['loop.runs']> {
    const names = (await this.names()).filter((name) => idOf(name) !== current)
    const rows: PastRunRow[] = []
    for (const name of names.slice(skip, skip + PAGE)) rows.push(await this.rowOf(name))
    return { rows, total: names.length }
  }

  async get(id: string): Promise<PastRun> {
    return this.read((await this.names()).find((name) => idOf(name) === id))
  }

  private async names(): Promise<string[]> {
    return ((await ifPresent(readdir(this.folder))) ?? []).filter(idOf).sort().reverse()
  }

  private async read(name: string | undefined): Promise<PastRun> {
    const stored = name && (await readStored(path.join(this.folder, name), schema))
    if (!stored) throw new BenchError('input', 'This computer has no such run of the loop.', 'Pick one from the list.')
    const { run, request, settings } = stored
    return { run, request, settings }
  }

  private async rowOf(name: string): Promise<PastRunRow> {
    try {
      const { run } = await this.read(name)
      const { id, pattern, agent, status, outcome, budget, iterations } = run
      const spent = { iterations: iterations.length, cost: budget.cost }
      return { id, pattern, agent, status, outcome, startedAt: startOf(run), ...spent }
    } catch (error) {
      return { id: idOf(name) ?? name, failure: toFailure(error) }
    }
  }
}
