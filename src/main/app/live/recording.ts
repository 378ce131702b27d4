import path from 'node:path'
import { toFailure } from '../../../shared/errors'
import type { Band } from '../../../shared/limit'
import type { RecordingView } from '../../../shared/model/monitor'
import { Recorder } from '../../capture/recorder'
import type { CaptureWriter } from '../../capture/writer'
import { runFolder } from '../../evidence/artifacts'
import { instrumentFacts } from '../../instruments/calibration'
import { writableInside } from '../../system/paths'
import { unreserved } from '../../system/windows'
import type { Core } from '../core/core'
import { LimitLog } from './recording-limits'
import { notePending, type Pending, writeRecord } from './recording-record'
import type { Watch } from './watch'
import { newRunId } from '../../evidence/run-id'

/** The watched devices on their way to disk, a file each, and then into one E record. */
export class Recording {
  readonly view: RecordingView
  /** Settles when it has ended and been recorded. It never fails. */
  saved: Promise<void> = Promise.resolve()

  private readonly logs = new Map<Watch, LimitLog>()
  private noted: Promise<void> = Promise.resolve()

  private constructor(
    private readonly core: Core,
    private pending: Pending,
    private readonly watches: Watch[],
    private readonly writers: CaptureWriter[],
    startS: number,
  ) {
    this.view = { status: 'recording', startedAt: pending.startedAt, unasked: null, evidence: null, failure: null }
    for (const [index, watch] of watches.entries()) {
      const writer = writers[index] as CaptureWriter
      const log = new LimitLog(new Recorder(writer, startS), startS, () => void this.note())
      this.logs.set(watch, log)
      watch.tap = log
      void writer.failed.then(({ message }) => this.end(message))
    }
    const limits = [...this.logs.values()].map(({ channels }) => channels)
    this.pending = { ...pending, sources: pending.sources.map((each, index) => ({ ...each, limits: limits[index] })) }
  }

  static async begin(core: Core, watches: [Watch, ...Watch[]], operator: string | null): Promise<Recording> {
    const { CaptureWriter } = await import('../../capture/writer')
    const id = newRunId(new Date())
    const { approval } = watches[0].terms.access.permit
    const sources = watches.map(({ terms: { device, poll } }) => ({
      device: device.name,
      identity: core.bench.broker.identityOf(device),
      instrument: instrumentFacts(device, core.bench.broker.identityOf(device), Date.now()),
      every: poll?.every ?? null,
      file: `${runFolder(id)}/${unreserved(device.name)}.arrows`,
    }))
    const folder = path.dirname(await writableInside(core.site.root, `${runFolder(id)}/recording`))
    const pending: Pending = {
      version: 1,
      id,
      operator,
      sources,
      grant: approval.id,
      candidate: approval.candidate,
      simulated: watches.some(({ terms }) => core.bench.wiring.isSimulated(terms.device)),
      startedAt: new Date().toISOString(),
      ended: null,
    }
    await notePending(core.site, pending)

    const [startedAt, startS] = [new Date().toISOString(), performance.now() / 1000]
    const writers = watches.map((watch) => {
      const { channels, gapS } = watch.info()
      const file = path.join(folder, `${unreserved(watch.terms.device.name)}.arrows`)
      return CaptureWriter.toFile(file, { startedAt, gapS, channels })
    })
    return new Recording(core, { ...pending, startedAt }, watches, writers, startS)
  }

  setLimit(watch: Watch, channel: number, limit: Band | null): void {
    if (this.view.status === 'recording') this.logs.get(watch)?.setLimit(channel, limit)
  }

  /** Keeps the station's note up to date, so that a kill loses no change of a limit and no breach. */
  private note(): Promise<void> {
    // On a full disk the last note stands, and a record that is made from it says that the recording was cut short.
    this.noted = this.noted.then(() => notePending(this.core.site, this.pending)).catch(() => {})
    return this.noted
  }

  /** With no cause, the operator ended it. */
  end(cause: string | null): void {
    if (this.view.status !== 'recording') return
    for (const watch of this.watches) watch.tap = null
    this.view.status = 'saving'
    this.view.unasked = this.watches.some(({ terms }) => terms.access.signal.aborted) ? null : cause
    this.core.publisher.changed('monitor')
    this.saved = this.save(new Date().toISOString(), cause)
    this.core.track(this.saved)
  }

  private async save(at: string, cause: string | null): Promise<void> {
    const { core, view, writers } = this
    try {
      await Promise.all(writers.map((writer) => writer.close()))
      const failures = writers.flatMap(({ failure }) => failure?.message ?? [])
      view.unasked ??= failures[0] ?? null
      const causes = [...new Set([cause, ...failures])].filter(Boolean).join(' ')
      this.pending = { ...this.pending, ended: { at, cause: causes || null } }
      await this.note()
      view.evidence = await writeRecord(core, this.pending)
    } catch (error) {
      view.failure = toFailure(error)
    }
    await core.refresh()
    view.status = 'ended'
    core.publisher.changed('monitor')
  }
}
