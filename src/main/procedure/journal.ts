import path from 'node:path'
import type { Run } from '../../shared/model/run'
import type { Site } from '../station/station'
import { append, readText, remove, writeAtomic } from '../system/files'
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

const fileOf = (site: Site): string => path.join(site.store, 'journal.jsonl')

function begin(site: Site, start: Journalled): Promise<void> {
  return writeAtomic(fileOf(site), `${JSON.stringify({ type: 'start', version: 1, start })}\n`)
}

/** The run under way, written to the station as it happens, so that a crash loses no reading. */
export class Journal {
  private pending = ''
  private readonly file: string
  private readonly begun: Promise<void>

  constructor(site: Site, start: Journalled) {
    this.file = fileOf(site)
    this.begun = begin(site, start)
    this.begun.catch(() => {})
  }

  /** The run that was under way when its owner died, as far as it had come. */
  static async recover(site: Site): Promise<Journalled | null> {
    const text = await readText(fileOf(site))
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

  static discard(site: Site): Promise<void> {
    return remove(fileOf(site))
  }

  add(line: Exclude<Line, { type: 'start' }>): void {
    this.pending += `${JSON.stringify(line)}\n`
  }

  /** Settles when all that was added is in the file. */
  readonly flush = coalesced(async (): Promise<void> => {
    await this.begun
    const text = this.pending
    this.pending = ''
    if (text) await append(this.file, text)
  })
}
