import { readFile, stat } from 'node:fs/promises'
import type { Params, Results } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { SeriesView } from '../../../shared/model/capture'
import { isTable, requireTableSize } from '../../../shared/model/table'
import type { Series } from '../../capture/series'
import { resolveInside } from '../../system/paths'
import { optionsOf } from './import-options'

const FILES_KEPT_OPEN = 8

/** All that a workspace can chart: its files, and the signals that are being taken now. */
export class SeriesLibrary {
  /** By source. Whoever adds one removes it. */
  readonly live = new Map<string, Series>()
  private readonly opened = new Map<string, Promise<Series>>()

  constructor(private readonly root: string) {}

  /** Loading Arrow holds up the process, so a console does it now: not at the first chart, or with a device armed. */
  prepare(): void {
    import('../../capture/writer').catch(() => {})
  }

  async view({ source, from, to, columns }: Params<'series.view'>): Promise<SeriesView> {
    const series = await this.open(source)
    const info = series.info()
    return series.view(from ?? info.from, to ?? info.to, columns)
  }

  async open(source: string): Promise<Series> {
    const live = this.live.get(source)
    if (live) return live
    const file = await this.find(source)
    const { size, mtimeMs } = await stat(file)
    const key = `${size} ${mtimeMs} ${file}`
    const series = this.opened.get(key) ?? (isTable(file) ? readCsv(source, file, size) : read(file))
    this.opened.delete(key)
    this.opened.set(key, series)
    for (const old of [...this.opened.keys()].slice(0, -FILES_KEPT_OPEN)) this.opened.delete(old)
    return series
  }

  async writeCsv({ source }: Params<'series.csv'>): Promise<Results['series.csv']> {
    if (this.live.has(source)) throw new BenchError('busy', 'That capture is still being taken.', 'Let it end first.')
    const { csvFileOf, openCapture, writeCsv } = await import('../../capture/files')
    const file = await this.find(source)
    await writeCsv(file, await openCapture(file))
    return { path: csvFileOf(source) }
  }

  private async find(source: string): Promise<string> {
    const file = await resolveInside(this.root, source)
    if (file && (await stat(file)).isFile()) return file
    throw new BenchError('input', `There is no file ${source}.`, 'Restore it, or pick another.')
  }
}

async function readCsv(source: string, file: string, size: number): Promise<Series> {
  requireTableSize(source, size)
  return (await import('../../capture/table/table')).readTable(source, await readFile(file), await optionsOf(file))
}

/** Arrow takes 0.2 s to load, which no other command should pay. */
async function read(file: string): Promise<Series> {
  return (await import('../../capture/files')).openCapture(file)
}
