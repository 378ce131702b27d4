import { stat } from 'node:fs/promises'
import type { Params, Results } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { SeriesView } from '../../../shared/model/capture'
import { isTable, type TableOptions, type TablePage } from '../../../shared/model/table'
import type { Series } from '../../capture/series'
import { summaryFileOf } from '../../capture/summary-file'
import { bytesAt } from '../../capture/table/bytes'
import { stampOf } from '../../ledger/mirror'
import { goAheadOfHashing } from '../../system/content'
import { resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import { optionsOf } from './import-options'

const FILES_KEPT_OPEN = 8

const opened = new Map<string, Promise<Series>>()

async function find(root: string, source: string): Promise<string> {
  const file = await resolveInside(root, source)
  if (file && (await stat(file)).isFile()) return file
  throw new BenchError('input', `There is no file ${source}.`, 'Restore it, or pick another.')
}

/** Opens a saved capture or a CSV file. For jobs only, since it may read the whole of it. */
export async function openSeries(root: string, source: string): Promise<Series> {
  const file = await find(root, source)
  const options = isTable(file) ? await optionsOf(file) : null
  // A capture's summary is read as it is needed, so it too must be the same file as when it was opened.
  const key = JSON.stringify([file, await stampOf(file), options ?? (await stampOf(summaryFileOf(file)))])
  const series = opened.get(key) ?? (options ? readCsv(source, file, options) : read(file))
  // The caller sees the failure. Its cause, such as a full disk, may have passed by the next time.
  series.catch(() => opened.delete(key))
  opened.delete(key)
  opened.set(key, series)
  for (const old of [...opened.keys()].slice(0, -FILES_KEPT_OPEN)) opened.delete(old)
  return series
}

function viewOf(series: Series, { from, to, columns }: Params<'series.view'>): Promise<SeriesView> {
  const info = series.info()
  return series.view(from ?? info.from, to ?? info.to, columns)
}

const worker = inWorker({
  async loadArrow() {
    await import('../../capture/files')
  },
  async viewFile(root: string, params: Params<'series.view'>) {
    // The same capture is being hashed, to see whether it is as it was signed.
    goAheadOfHashing()
    return viewOf(await openSeries(root, params.source), params)
  },
  async pageOfFile(root: string, { path, ...query }: Params<'workspace.rows'>): Promise<TablePage> {
    const { readPage } = await import('../../capture/table/page')
    const file = await find(root, path)
    return readPage(await bytesAt(file), await optionsOf(file), query)
  },
  async writeCaptureCsv(root: string, source: string) {
    const { csvFileOf, openCapture, writeCsv } = await import('../../capture/files')
    const file = await find(root, source)
    await writeCsv(file, await openCapture(file))
    return csvFileOf(source)
  },
})

/** All that a workspace can chart: its files, and the signals that are being taken now. */
export class SeriesLibrary {
  /** By source. Whoever adds one removes it. */
  readonly live = new Map<string, Series>()

  constructor(private readonly root: string) {}

  /** Loading Arrow holds up a thread, so a console does it now: not at the first chart, or with a device armed. */
  prepare(): void {
    // A failure shows again at the first use.
    void Promise.allSettled([import('../../capture/writer'), worker.loadArrow()])
  }

  view(params: Params<'series.view'>): Promise<SeriesView> {
    const live = this.live.get(params.source)
    return live ? viewOf(live, params) : worker.viewFile(this.root, params)
  }

  rows(params: Params<'workspace.rows'>): Promise<TablePage> {
    return worker.pageOfFile(this.root, params)
  }

  async writeCsv({ source }: Params<'series.csv'>): Promise<Results['series.csv']> {
    if (this.live.has(source)) throw new BenchError('busy', 'That capture is still being taken.', 'Let it end first.')
    return { path: await worker.writeCaptureCsv(this.root, source) }
  }
}

async function readCsv(source: string, file: string, options: TableOptions): Promise<Series> {
  return (await import('../../capture/table/table')).openTable(source, await bytesAt(file), options)
}

/** Arrow takes 0.2 s to load, which no other command should pay. */
async function read(file: string): Promise<Series> {
  return (await import('../../capture/files')).openCapture(file)
}
