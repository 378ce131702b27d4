import type { Photo } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Run } from '../../../shared/model/run'
import type { Access } from '../../bench/access'
import type { Bench } from '../../bench/bench'
import { commandText, type LeaseHooks, type LeaseOutcome, type LeaseTerms } from '../../bench/lease/lease'
import type { Turn } from '../../bench/turn'
import { saveArtifact } from '../../evidence/artifacts'
import { recordRun } from '../../evidence/write-back'
import { instrumentFacts } from '../../instruments/calibration'
import { pinnedSetup } from '../../instruments/setup'
import type { Device } from '../../instruments/model'
import type { Course } from '../../procedure/course'
import { Journal, type Journalled } from '../../procedure/journal'
import type { Pace } from '../../procedure/pace'
import { Pause } from '../../procedure/pause'
import { capturesIn, devicesOf } from '../../procedure/plan'
import { Prompts } from '../../procedure/prompts'
import { saveSettings } from '../../procedure/restore'
import { advance, isReported, type RunEvent, runVerdict } from '../../procedure/run-state'
import { Runner } from '../../procedure/runner'
import { atMost } from '../../system/time'
import { reconcileStatuses } from '../approval/approval'
import type { Core } from '../core/core'
import { stepsOf } from '../core/project'
import { Lender } from '../leases/lender'
import { benchView } from '../status/views'
import { RunCaptures } from './captures'

/** How long a shutdown lets its own paperwork run before it starts without it. */
const SHUTDOWN_LEAD_MS = 100

/** Where a run is performed. For a rehearsal that is a bench of simulators, and it has a turn on the real one too. */
export interface Stage {
  bench: Bench
  turn: Turn
  realTurn: Turn
  pace: Pace
  /** Set where other labgrid places are at work too. `otherUnits` gives their serial numbers, as far as known. */
  beside?: { otherUnits(): string[] }
}

/** Writes an ended run into the workspace. */
export function closeRun(core: Core, journalled: Journalled): Promise<void> {
  const record = (): Promise<void> =>
    recordRun(core.site.root, core.ledger, journalled, stepsOf(core.project.procedures))
  if (journalled.run.rehearsal) return record()
  return core.journals.close(journalled, async (moreFollow) => {
    await record()
    if (!moreFollow) await reconcileStatuses(core)
  })
}

/** A run from its start to its record. */
export class ActiveRun {
  readonly prompts = new Prompts((prompt) => this.emit({ type: 'prompt', prompt }))
  readonly pause = new Pause((pause) => this.emit({ type: 'pause', pause }))
  private readonly run: Run
  private readonly journal: Journal | null
  private readonly identities = new Map<string, string>()
  private readonly captures: RunCaptures
  private readonly lender: Lender
  private readonly saved = new Set<Device>()
  private readonly lent = new Set<Device>()
  private readonly beganMs: number
  private photos = 0

  constructor(
    private readonly core: Core,
    private readonly stage: Stage,
    private readonly course: Course,
    private readonly journalled: Journalled,
    private readonly attended: boolean,
  ) {
    const { run } = journalled
    this.run = run
    this.beganMs = stage.bench.broker.clock.nowMs()
    this.journal = run.rehearsal ? null : new Journal(core.site, journalled)
    if (this.journal) core.journals.underWay.add(journalled)
    const setting = run.rehearsal ? 'rehearsal' : stage.beside ? 'beside others' : 'alone'
    this.lender = new Lender(core, { id: run.id, run: run.id, attended, bench: stage.bench, setting })
    this.captures = new RunCaptures(core, run.id, (event) => this.take(event))
  }

  /** Never fails. */
  async perform(): Promise<void> {
    const { core, run, course, stage } = this
    const opened = this.open()
    const { ending, logs, trips } = await new Runner(run, course, stage.bench, stage.turn, {
      ready: course.permit.purpose === 'shutdown' ? atMost(SHUTDOWN_LEAD_MS, opened) : opened,
      prompts: this.attended ? this.prompts : null,
      pause: this.pause,
      pace: stage.pace,
      requirements: core.project.workspace.reading.requirements,
      emit: (event) => this.emit(event),
      checkpoint: async () => this.journal?.flush(),
      savePhoto: (photo) => this.savePhoto(photo),
      openCapture: (header) => this.captures.open(header),
      keepTrace: (channel, point, trace) => this.captures.keepTrace(channel, point, trace),
      openLog: (device) => this.captures.openLog(device),
      keepImage: (image) => this.captures.keepImage(image),
      isSimulated: (device) => run.rehearsal || core.bench.wiring.isSimulated(device),
      rehearsal: run.rehearsal,
      otherUnits: stage.beside?.otherUnits,
      lend: (access, terms, hooks) => this.lend(access, terms, hooks),
      beforeDriving: (access, device) => this.saveOnce(access, device),
      confirmed: (of) => void core.ledger.note({ type: 'confirmation', operator: run.operator, of }),
    }).perform()
    await Promise.all([stage.realTurn.end(ending, 'abort'), this.lender.settled, this.captures.closeAll()])

    const { approval } = course.permit
    const watched = trips.length ? pinnedSetup(approval).trips.map(({ device }) => device) : []
    const used = [...devicesOf([...course.steps, ...course.shutdown]), ...this.lent, ...watched].map(({ name }) => name)
    run.devices = stage.bench
      .describe(course.devices)
      .filter(({ name, state }) => used.includes(name) || logs.has(name) || (state !== 'IDLE' && state !== 'SAFE'))
      .map((state) => {
        const [device, identity] = [
          course.devices.find(({ name }) => name === state.name),
          this.identities.get(state.name) ?? null,
        ]
        // A simulator has no calibration.
        const facts = device && !state.simulated && !run.rehearsal && instrumentFacts(device, identity, Date.now())
        return { ...state, identity, ...facts, log: logs.get(state.name) ?? [] }
      })
    run.trips = structuredClone(trips)
    run.bench = stage.beside ? stage.bench.state : benchView(core).state
    await this.record(opened)
  }

  private emit(event: RunEvent): void {
    // What an interrupted step still reports comes after the ending, and is not part of the run.
    if (this.run.status === 'running' || isReported(event)) this.take(event)
  }

  private take(event: RunEvent): void {
    const { broker } = this.stage.bench
    advance(this.run, event)
    this.journal?.add(event)
    if (this.journal && (event.type === 'measurement' || event.type === 'outcome')) {
      this.core.publisher.after(this.journal.flush())
    }
    for (const device of this.course.devices) {
      const identity = broker.identityOf(device, broker.isOpen(device) ? undefined : this.beganMs)
      if (identity) this.identities.set(device.name, identity)
    }
    this.core.publisher.changed(this.stage.beside ? 'places' : 'run')
  }

  private lend(access: Access, terms: LeaseTerms, hooks: LeaseHooks): Promise<LeaseOutcome> {
    for (const device of terms.devices) this.lent.add(device)
    // What a stopped command left comes in after the ending, and is evidence all the same.
    return this.lender.lend(access, terms, hooks, ({ confined, readNothing, files, notes }) => {
      this.take({ type: 'lease', command: commandText(terms.command) ?? '', confined, gated: terms.gated, readNothing })
      for (const path of files) this.take({ type: 'artifact', path })
      for (const text of notes) this.take({ type: 'note', text })
    })
  }

  private async saveOnce(access: Access, device: Device): Promise<void> {
    const { run, core, saved } = this
    const isWork = run.procedure === 'validation' && !run.rehearsal && access.permit.purpose !== 'shutdown'
    if (!isWork || core.bench.wiring.isSimulated(device) || saved.has(device)) return
    saved.add(device)
    await saveSettings(this.stage.bench.broker, core.ledger, access, device)
  }

  private savePhoto({ type, base64 }: Photo): Promise<string> {
    const name = `photo-${++this.photos}.${type.replace('image/', '').replace('jpeg', 'jpg')}`
    return saveArtifact(this.core.site.root, this.run.id, name, Buffer.from(base64, 'base64'))
  }

  /** Says in the station and in STATE.md what is about to happen, before it does. */
  private async open(): Promise<void> {
    const { ledger, journals } = this.core
    const {
      id,
      procedure,
      grant: approvalId,
      rehearsal,
      operator,
      candidate,
      serial,
      lot,
      variant,
      place,
      simulated,
      startedDespite = [],
    } = this.run
    await this.journal?.flush()
    // Arrow takes 0.2 s to load, which must not fall between a stream's start and its capture.
    if (capturesIn(this.course.steps)) await import('../../capture/writer')
    if (startedDespite.length) {
      await ledger.append({ type: 'confirmation', operator, of: `a start while ${startedDespite.join(', ')}` })
    }
    await ledger.append({
      type: 'run-start',
      run: id,
      procedure,
      grant: approvalId,
      spendsUse: procedure === 'validation' && !rehearsal,
      ...(!simulated && {
        tests: { candidate, serial, lot, variant, place, steps: this.run.steps.map(({ step }) => step.key) },
      }),
    })
    if (this.journal) await journals.announce(this.journalled, this.journal)
  }

  private async record(opened: Promise<void>): Promise<void> {
    const { core, run } = this
    run.endedAt = new Date().toISOString()
    run.verdict = runVerdict(run)
    if (run.unearned && run.ending) run.ending = { ...run.ending, detail: `${run.ending.detail} ${run.unearned}` }
    try {
      await Promise.allSettled([opened, this.journal?.flush()])
      await closeRun(core, this.journalled)
    } catch (error) {
      run.recordError = toFailure(error).message
      // A pass that left no record is no pass.
      if (run.verdict === 'PASS' && run.evidence.length === 0) run.verdict = 'INCONCLUSIVE'
      core.journals.postpone(this.journalled)
    }
    await core.refresh()
    this.stage.realTurn.release()
    run.status = 'ended'
    core.publisher.changed('project', 'bench', this.stage.beside ? 'places' : 'run')
    core.publisher.flush()
  }
}
