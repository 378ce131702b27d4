import { toFailure } from '../../../shared/errors'
import type { Ending, Run } from '../../../shared/model/run'
import { Bench, type Reach } from '../../bench/bench'
import { commandText, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import { DeviceStates } from '../../bench/states'
import type { Authority } from '../../bench/broker'
import type { Device } from '../../instruments/model'
import { saveArtifact } from '../../evidence/artifacts'
import { recordRun } from '../../evidence/write-back'
import { scratchLog } from '../../ledger/state'
import type { Photo } from '../../procedure/attempt'
import { Journal, type Journalled } from '../../procedure/journal'
import { capturesIn, devicesOf } from '../../procedure/plan'
import { Prompts, type Response } from '../../procedure/prompts'
import { saveSettings } from '../../procedure/restore'
import { advance, type RunEvent, runVerdict } from '../../procedure/run-state'
import { Runner } from '../../procedure/runner'
import { SimulatedBench } from '../../simulators/bench'
import { standIn } from '../../simulators/stand-in'
import { atMost } from '../../system/time'
import { clearInFlight, setInFlight } from '../../workspace/edit'
import { reconcileStatuses } from '../approval/approval'
import type { Activity, Caller, Core } from '../core/core'
import { Lender } from '../leases/lender'
import { RunCaptures } from './captures'
import type { Cleared } from '../../procedure/course'
import { benchView } from '../status/views'

/** How long a shutdown lets its own paperwork run before it starts without it. */
const SHUTDOWN_LEAD_MS = 100

/** A bench of simulators, which shares nothing with the real one. */
function rehearsalBench({ grant }: Cleared): Bench {
  const log = scratchLog()
  const simulators = new SimulatedBench()
  void log.append({ type: 'grant', grant })
  return new Bench({
    log,
    states: DeviceStates.inMemory(),
    isSimulated: ({ connection, profile }) => connection.kind === 'simulator' || profile !== null,
    simulate: ({ connection, profile }) => {
      const model = connection.kind === 'simulator' ? connection.model : profile?.simulator
      return model ? simulators.connect(model) : profile && standIn(profile)
    },
    hold: () => Promise.reject(new Error('A rehearsal opens no device.')),
    changed: () => {},
  })
}

/** Writes an ended run into the workspace. The in-flight entry is cleared last. */
export async function closeRun(core: Core, journalled: Journalled): Promise<void> {
  const { site, ledger } = core
  // If the record is cut short, the next owner finishes the same one.
  if (!journalled.run.rehearsal) await Journal.conclude(site, journalled).catch(() => {})
  await recordRun(site.root, ledger, journalled)
  if (journalled.run.rehearsal) return
  await reconcileStatuses(core)
  if (journalled.inFlight) await clearInFlight(site.root, journalled.inFlight)
  await Journal.discard(site)
}

/** A run from its start to its record. */
export class ActiveRun implements Activity {
  readonly done: Promise<void>
  private readonly run: Run
  private readonly bench: Bench
  private readonly journal: Journal | null
  private readonly prompts = new Prompts((prompt) => this.emit({ type: 'prompt', prompt }))
  private readonly runner: Runner
  private readonly opened: Promise<void>
  private readonly secured: Promise<void>
  private readonly identities = new Map<string, string>()
  private readonly captures: RunCaptures
  private readonly lender: Lender
  private readonly saved = new Set<Device>()
  private reach: Reach | null = null
  private photos = 0

  constructor(
    private readonly core: Core,
    readonly caller: Caller,
    private readonly cleared: Cleared,
    private readonly journalled: Journalled,
    attended: boolean,
  ) {
    const { run } = journalled
    this.run = run
    this.bench = run.rehearsal ? rehearsalBench(cleared) : core.bench
    this.journal = run.rehearsal ? null : new Journal(core.site, journalled)
    this.lender = new Lender(core, run.id, run.id, attended, core.project.candidate)
    this.captures = new RunCaptures(core, run.id)
    const context = {
      broker: this.bench.broker,
      prompts: attended ? this.prompts : null,
      values: new Map<string, number>(),
      emit: (event: RunEvent): void => this.emit(event),
      checkpoint: async (): Promise<void> => this.journal?.flush(),
      savePhoto: (photo: Photo): Promise<string> => this.savePhoto(photo),
      openCapture: this.captures.open.bind(this.captures),
      trail: { afterCommand: false },
      devices: cleared.devices,
      isSimulated: (device: Device): boolean => run.rehearsal || core.isSimulated(device),
      lend: run.rehearsal ? null : this.lend.bind(this),
      beforeDriving: this.saveOnce.bind(this),
    }
    this.runner = new Runner(run, context, cleared)
    this.opened = this.open()
    this.secured = this.walk().then((ending) => this.secure(ending))
    this.done = this.secured.then(() => this.record())
  }

  answer(prompt: string, answer: Response): void {
    this.prompts.answer(prompt, answer)
  }

  async interrupt(ending: Ending, reach: Reach): Promise<void> {
    const itsOwn = this.run.status === 'running' && !this.run.rehearsal
    this.reach = this.reach === 'all' ? 'all' : reach
    this.runner.interrupt(ending)
    await Promise.all([this.secured, itsOwn || this.core.bench.secure(reach)])
  }

  private emit(event: RunEvent): void {
    // What an interrupted step still reports comes after the ending, and is not part of the run.
    if (this.run.status === 'running') this.take(event)
  }

  private take(event: RunEvent): void {
    advance(this.run, event)
    this.journal?.add(event)
    if (this.journal && (event.type === 'measurement' || event.type === 'outcome'))
      this.core.publisher.after(this.journal.flush())
    for (const { name } of this.cleared.devices) {
      const identity = this.bench.broker.identityOf(name)
      if (identity && this.bench.broker.isOpen(name)) this.identities.set(name, identity)
    }
    this.core.publisher.changed('run')
  }

  private lend(authority: Authority, terms: LeaseTerms): Promise<LeaseOutcome> {
    // What a stopped command left comes in after the ending, and is evidence all the same.
    return this.lender.lend(authority, terms, ({ confined, files, notes }) => {
      this.take({ type: 'lease', command: commandText(terms.command) ?? '', confined })
      for (const path of files) this.take({ type: 'artifact', path })
      for (const text of notes) this.take({ type: 'note', text })
    })
  }

  private async saveOnce(authority: Authority, device: Device): Promise<void> {
    if (
      this.run.procedure !== 'validation' ||
      this.run.rehearsal ||
      this.core.isSimulated(device) ||
      authority.purpose !== 'work' ||
      this.saved.has(device)
    )
      return
    this.saved.add(device)
    await saveSettings(this.bench.broker, this.core.ledger, authority, device)
  }

  private savePhoto({ type, base64 }: Photo): Promise<string> {
    const name = `photo-${++this.photos}.${type.replace('image/', '').replace('jpeg', 'jpg')}`
    return saveArtifact(this.core.site.root, this.run.id, name, Buffer.from(base64, 'base64'))
  }

  /** Says in the station and in STATE.md what is about to happen, before it does. */
  private async open(): Promise<void> {
    const { ledger, site } = this.core
    const { id, procedure, grant, rehearsal } = this.run
    await this.journal?.flush()
    // Arrow takes 0.2 s to load, which must not fall between a stream's start and its capture.
    if (capturesIn(this.cleared.steps)) await import('../../capture/writer')
    await ledger.append({
      type: 'run-start',
      run: id,
      procedure,
      grant,
      spendsUse: procedure === 'validation' && !rehearsal,
    })
    const { journal } = this
    if (!journal) return
    const text = `Benchgate ${procedure} run ${id}. Done when its record is written. If it stays here, check the bench and run benchgate reconcile.`
    await setInFlight(site.root, text, (undo) => {
      this.journalled.inFlight = undo
      journal.add({ type: 'in-flight', undo })
      return journal.flush()
    })
  }

  private walk(): Promise<Ending> {
    const { steps, shutdown, purpose } = this.cleared
    const ready = purpose === 'shutdown' ? atMost(SHUTDOWN_LEAD_MS, this.opened) : this.opened
    const needsShutdown = (): boolean => this.run.procedure === 'validation' || this.bench.armed
    return this.runner.walk({ ready, steps, shutdown, needsShutdown })
  }

  private async secure(ending: Ending): Promise<void> {
    const { run, cleared } = this
    this.emit({ type: 'ending', ending })
    // A shutdown is asked for to leave nothing on, whoever switched it on.
    const usual = run.procedure === 'shutdown' ? 'all' : ending.cause === 'completed' ? 'finish' : 'abort'
    const logs = await this.bench.secure(usual === 'all' ? usual : (this.reach ?? usual))
    await Promise.all([this.lender.settled, this.captures.closeAll()])
    const used = devicesOf([...cleared.steps, ...cleared.shutdown]).map(({ name }) => name)
    run.devices = this.bench
      .describe(cleared.devices)
      .filter(({ name }) => used.includes(name) || logs.has(name))
      .map((state) => ({
        ...state,
        identity: this.identities.get(state.name) ?? null,
        log: logs.get(state.name) ?? [],
      }))
    run.bench = benchView(this.core).state
  }

  private async record(): Promise<void> {
    const { core, run } = this
    run.endedAt = new Date().toISOString()
    run.verdict = runVerdict(run)
    try {
      await Promise.allSettled([this.opened, this.journal?.flush()])
      await closeRun(core, this.journalled)
    } catch (error) {
      run.recordError = toFailure(error).message
      // A pass that left no record is no pass.
      if (run.verdict === 'PASS' && run.evidence.length === 0) run.verdict = 'INCONCLUSIVE'
      if (this.journal) core.interrupted = this.journalled
    }
    await core.refresh()
    core.activity = null
    run.status = 'ended'
    core.publisher.changed('project', 'run')
    core.publisher.flush()
  }
}
