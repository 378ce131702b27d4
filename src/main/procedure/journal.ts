import { readdir } from 'node:fs/promises'
import path from 'node:path'
import type { Run } from '../../shared/model/run'
import type { Site } from '../station/station'
import { append, ifPresent, readText, remove, sha256, writeAtomic } from '../system/files'
import { coalesced } from '../system/time'
import type { InFlightUndo } from '../workspace/edit'
import { advance, type RunEvent } from './run-state'

/** What is needed to write a run's record, besides the run. */
export interface Journalled {
  run: Run
  /** The hash of each requirement's criterion when the run began. */
  criteria: Record<string, string>
  /** The keys of the steps that bear on each requirement. */
  bearing: Record<string, string[]>
  inFlight: InFlightUndo | null
}

type Line = { type: 'start'; version: 1; start: Journalled } | { type: 'in-flight'; undo: InFlightUndo } | RunEvent

/** Each labgrid place has a journal of its own, since several may be at work at once. */
const fileOf = (site: Site, { place }: Run): string =>
  path.join(site.store, place ? `journal-${sha256(place).slice(0, 16)}.jsonl` : 'journal.jsonl')
const JOURNAL = /^journal(-\w+)?\.jsonl$/

function begin(site: Site, start: Journalled): Promise<void> {
  return writeAtomic(fileOf(site, start.run), `${JSON.stringify({ type: 'start', version: 1, start })}\n`)
}

/** The run under way, written to the station as it happens, so that a crash loses no reading. */
export class Journal {
  private pending = ''
  private readonly file: string
  private readonly begun: Promise<void>

  constructor(site: Site, start: Journalled) {
    this.file = fileOf(site, start.run)
    this.begun = begin(site, start)
    this.begun.catch(() => {})
  }

  /** The runs that were under way when their owner died, as far as they had come. */
  static async recover({ store }: Site): Promise<Journalled[]> {
    const names = ((await ifPresent(readdir(store))) ?? []).filter((name) => JOURNAL.test(name))
    const found = await Promise.all(names.map((name) => Journal.read(path.join(store, name))))
    return found.filter((each) => each !== null)
  }

  private static async read(file: string): Promise<Journalled | null> {
    const text = await readText(file)
    const lines = text?.split('\n').slice(0, -1) ?? []
    let found: Journalled | null = null
    for (const written of lines) {
      let line: Line
      try {
        line = JSON.parse(written) as Line
      } catch {
        // A power cut can leave the end of the file as noise.
        break
      }
      if (line.type === 'start') found = line.start
      else if (found && line.type === 'in-flight') found.inFlight = line.undo
      else if (found && line.type !== 'in-flight') advance(found.run, line)
    }
    return found
  }

  /** Puts the run as it ended in the place of its events. */
  static conclude(site: Site, ended: Journalled): Promise<void> {
    return begin(site, ended)
  }

  static discard(site: Site, run: Run): Promise<void> {
    return remove(fileOf(site, run))
  }

  add(line: Exclude<Line, { type: 'start' }>): void {
    // No record shows the activity, and each action would wait for it to be written.
    if (line.type !== 'activity') this.pending += `${JSON.stringify(line)}\n`
  }

  /** Settles when all that was added is in the file. */
  readonly flush = coalesced(async (): Promise<void> => {
    await this.begun
    // What comes at once goes into the same write, as a sweep's next point does after a reading.
    if (this.pending) await new Promise(setImmediate)
    const text = this.pending
    this.pending = ''
    if (text) await append(this.file, text)
  })
}
