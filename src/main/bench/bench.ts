import { BenchError } from '../../shared/errors'
import type { BenchState, DeviceState, TripView } from '../../shared/model/bench'
import type { Ending } from '../../shared/model/run'
import { admit, type Application, type Permit, permitEnding } from '../gate/admission'
import { lapseOf } from '../gate/approval'
import { atPlace } from '../gate/places'
import { PURPOSES } from '../gate/purposes'
import type { Scope } from '../gate/safety'
import { extentOf, type Request } from '../gate/send'
import { takesNextUnit } from '../gate/unit'
import { labelOf } from '../instruments/connection'
import type { Device } from '../instruments/model'
import { pinnedSetup } from '../instruments/setup'
import type { Log } from '../ledger/state'
import type { Clock } from '../system/clock'
import { abortable, atMost } from '../system/time'
import type { Access } from './access'
import { Broker } from './broker'
import { type Guardian, needsGuardian } from './guardian'
import { holderOf, type Input, type State, transition } from './machine'
import { BenchOutputs } from './outputs/bench-outputs'
import { findDeviceOf, approvalOf, labelOfOutput } from './outputs/output'
import type { Outputs } from './outputs/outputs'
import type { Places, Use } from './places/places'
import { Securing } from './securing'
import { canWatch } from './trips'
import { type Holder, Turn } from './turn'
import { Watching, type WatchingPorts } from './watching'
import { isLinkAt, realDevices, wiredAs, type Wiring } from './wiring'

/** The safe lists have gone out by the time that their outcome is saved, and a sick disk must not hold up an exit. */
const DISK_WAIT_MS = 3000
/** A shutdown's step towards safety waits no longer than this for the disk. */
const URGENT_WAIT_MS = 10
/** A coordinator that is slower than this holds up no record. The release is tried again later. */
const RELEASE_WAIT_MS = 10_000
const EXPIRY_POLL_MS = 200

export interface BenchPorts extends WatchingPorts {
  clock: Clock
  wiring: Wiring
  guardian?: Pick<Guardian, 'engage' | 'dismiss'> | null
  places?: Pick<Places, 'keep' | 'settle'>
}

/** Aborts at the first ending after a request was made. What was asked for before one never goes out after it. */
export type Ticket = AbortSignal

/** Knows who has the bench and which outputs may be live, and brings them back. */
export class Bench {
  readonly broker: Broker
  readonly outputs: Outputs
  /** Those of `outputs` that this bench answers for. */
  readonly covered: BenchOutputs
  readonly wiring: Wiring
  readonly log: Log
  readonly securing: Securing
  private readonly watching: Watching
  private tickets = new AbortController()
  /** The benches of the labgrid places that are at work side by side. */
  private readonly beside = new Map<string, Bench>()
  /** The calls of `stop` that are under way. */
  private readonly stops = new Set<Promise<void>>()
  /** The holder's labgrid place. */
  private use: Use | undefined
  private machine: State<Turn> = { phase: 'free' }
  private finishing: AbortController | null = null
  private cancelExpiry?: () => void
  private closed = false

  /** With a `place`, it sees only that labgrid place's outputs. */
  constructor(
    private readonly ports: BenchPorts,
    private readonly place: string | null = null,
  ) {
    this.outputs = ports.outputs
    this.wiring = ports.wiring
    this.log = ports.log
    this.covered = new BenchOutputs(ports, place, (name) => this.beside.has(name))
    this.broker = new Broker({
      ...ports,
      arm: (access, device, request) => this.arm(access, device, request),
      beforeDriving: (access, request) => this.watching.beforeDriving(access, request),
      mayBeOn: ({ permit }, device) => this.outputs.mayBeOn(wiredAs(this.wiring, permit.approval, device)),
      seenOn: ({ permit }, device) => this.covered.seenOn(permit.approval, device),
      swapped: (link) => this.covered.swapped(link),
      observed: (name, value) => this.watching.watch?.observe(name, value),
      identified: (device, identity) => this.outputs.identified(device, identity),
      alarm: (ending) => void this.alarm(ending, 'all'),
      lost: (link, cause) => {
        const lost = this.covered.armed.find((each) => each.link === link && findDeviceOf(each)?.safe !== 'none')
        this.securing.boardGone(link)
        if (!lost || this.securing.has(lost)) return
        const detail = `${labelOfOutput(lost)} was lost while it was being driven: ${cause}. Check its cable and its power.`
        void this.alarm({ cause: 'failed', detail }, 'abort')
      },
    })
    this.securing = new Securing(this.broker, this.outputs, (output, condition) =>
      this.covered.settle(output, condition),
    )
    this.watching = new Watching(ports, this.broker, (ending) => this.alarm(ending, 'all'))
  }

  get ticket(): Ticket {
    return this.tickets.signal
  }

  get state(): BenchState {
    return this.covered.state
  }

  get armed(): boolean {
    return this.covered.armed.length > 0
  }

  /** Whether anybody has the bench, or something on it is armed or being watched. */
  get inUse(): boolean {
    return this.turn !== null || this.armed || this.watching.active !== null
  }

  get turn(): Turn | null {
    return holderOf(this.machine)
  }

  /** The trips as they are being watched, or were last. Empty before the first watch. */
  get trips(): TripView[] {
    return this.watching.views
  }

  /** The trips that fired before an agent went on with its work. */
  get unseenTrips(): TripView[] {
    return this.watching.unseen
  }

  describe(devices: Device[]): DeviceState[] {
    return this.covered.describe(devices)
  }

  /** Why nothing new may begin. */
  obstacle(): BenchError | null {
    const { machine } = this
    if (machine.phase === 'free') return null
    const own = machine.holder?.holder.obstacle(this.armed) ?? null
    return (
      own ?? (machine.phase === 'held' ? null : new BenchError('busy', 'The bench is being made safe.', 'Try again.'))
    )
  }

  /** Throws the obstacle. A holder that is only looking gives way. */
  requireFree(): void {
    const obstacle = this.obstacle()
    if (obstacle) throw obstacle
    const { turn } = this
    if (!turn) return
    turn.interrupt({ cause: 'stop', detail: 'Something else took the bench.' }, false)
    turn.secured(this.trips)
    turn.release()
    this.watchLeftRunning()
    const { use } = this
    void this.closeLinks().then(use?.done)
  }

  /** What the gate says to some work, with the bench and the ledger as they are now. */
  admit(application: Application): Permit | BenchError {
    const { log, clock } = this.ports
    return admit(application, {
      record: log.state.newest,
      ledgerFailure: log.failure,
      bench: this.state,
      crashed: this.outputs.crashed,
      nowMs: clock.dateMs(),
    })
  }

  /** Gives the bench to a holder. */
  begin(permit: Permit, ticket: Ticket, holder: Holder): Turn {
    if (ticket.aborted)
      throw new BenchError('stopped', 'Stop came before this began.', 'Try again if it is still wanted.')
    this.requireFree()
    this.use = this.keepPlace(permit)
    const turn: Turn = new Turn(holder, permit, realDevices(this.wiring, permit.approval), {
      end: (ending, scope) => void this.end(ending, scope),
      release: () => this.take({ type: 'release', holder: turn }),
    })
    this.watching.begin(permit)
    this.take({ type: 'begin', holder: turn })
    const devices = pinnedSetup(permit.approval).devices.flatMap((each) => (each.underTest ? labelOf(each) : []))
    if (devices.length && takesNextUnit(permit))
      void this.log.note({ type: 'next-unit', grant: permit.approval.id, devices })
    return turn
  }

  /** Ends what is under way, and runs the lists. It waits for nothing before the first byte, and never fails. */
  stop(ending: Ending, scope: Scope): Promise<void> {
    const { tickets } = this
    this.tickets = new AbortController()
    const ended = [...[...this.beside.values()].map((bench) => bench.stop(ending, scope)), this.end(ending, scope)]
    tickets.abort(new BenchError('stopped', ending.detail, 'Try again if it is still wanted.'))
    const stopped: Promise<void> = Promise.all(ended).then(() => void this.stops.delete(stopped))
    this.stops.add(stopped)
    return stopped
  }

  /** A bench for one labgrid place, with a holder, trips and a Stop of its own. This one's Stop reaches it too. */
  openAt(place: string, ports: Pick<BenchPorts, 'changed' | 'tripped'>): { bench: Bench; close(): Promise<void> } {
    const bench = new Bench({ ...this.ports, ...ports }, place)
    this.beside.set(place, bench)
    bench.watchExpiry()
    const close = async (): Promise<void> => {
      bench.closed = true
      bench.cancelExpiry?.()
      bench.watching.watch?.stop()
      do await Promise.all([...bench.stops, bench.closeLinks()])
      while (bench.stops.size)
      this.beside.delete(place)
    }
    return { bench, close }
  }

  /** Ends the work at a labgrid place that has been taken away. */
  async placeLost(place: string, detail: string): Promise<void> {
    const bench = this.beside.get(place) ?? this
    const { turn } = bench
    const isAtWork = turn?.access.permit.approval.setup.place === place
    // The exporter's port may have closed first, and the work ended for that.
    if (isAtWork && turn.ending?.cause === 'failed')
      turn.ending = { cause: 'failed', detail: `${detail} ${turn.ending.detail}` }
    const running = bench.covered.due('all').filter(({ setup, leftRunning }) => setup.place === place && leftRunning)
    if (isAtWork || (running.length && !turn)) return bench.alarm({ cause: 'failed', detail }, 'all')
    // Any work that has the bench is at another place, and goes on.
    bench.watching.stopAt(place)
    await Promise.all([bench.securing.run(running, null, null), ...bench.securing.underWay(place)])
    await this.vacate(place)
    await atMost(DISK_WAIT_MS, this.outputs.save(), this.ports.clock)
  }

  /** Lets go of all at a labgrid place. Its trips may still be watched for an output that another workspace has stopped. */
  async vacate(place: string): Promise<void> {
    this.watching.stopAt(place)
    await Promise.all([this.beside.get(place)?.vacate(place), this.broker.close((link) => !isLinkAt(link, place))])
  }

  /** Marks the links of devices as out of reach until the function that it gives is called. */
  lend(access: Access, devices: Device[]): () => void {
    return this.securing.lend(devices.map((device) => this.broker.linkOf(access, device)))
  }

  /** The operator's word comes after any safe list that is under way, and may free a labgrid place. */
  async confirm(operator: string, devices: Device[], names: string[]): Promise<void> {
    await Promise.all(this.securing.underWay())
    await this.refresh()
    this.covered.confirm(operator, devices, names)
    await this.outputs.save()
    await this.releasePlaces()
  }

  async reconcile(operator: string, safe: boolean): Promise<void> {
    await Promise.all(this.securing.underWay())
    this.covered.reconcile(operator, safe)
    await this.outputs.save()
    await this.releasePlaces()
    this.ports.changed?.()
  }

  /** Takes in what other workspaces have done to the station's outputs. */
  async refresh(): Promise<void> {
    if (await this.outputs.refresh()) this.ports.changed?.()
  }

  /** Ends the work that needs an approval as soon as it expires. */
  watchExpiry(): void {
    const { log, clock } = this.ports
    const record = log.state.newest
    if (record && !record.lapsed && lapseOf(record, clock.dateMs()))
      void log.note({ type: 'expiry', grant: record.approval.id })
    const permit = this.machine.phase === 'held' ? this.machine.holder.access.permit : null
    const needsApproval = permit && permit.purpose !== 'rehearsal' && record?.lapsed === 'expired'
    if (needsApproval && extentOf(permit, record, clock.dateMs()) === 'nothing') {
      void this.stop({ cause: 'expired', detail: 'The approval expired.' }, 'abort')
    }
    this.cancelExpiry = clock.after(EXPIRY_POLL_MS, () => this.watchExpiry(), true)
  }

  /** Watches the trips for as long as a finish list has left one of this workspace's outputs running. */
  watchLeftRunning(): void {
    const running = this.outputs.all.find(
      (output) =>
        output.leftRunning && !this.securing.has(output) && this.outputs.isOwn(output) && this.covered.covers(output),
    )
    const newest = this.ports.log.state.newest?.approval
    // An approval that only reads may leave the watched devices out. The one that switched it on does not.
    if (running && newest && !this.closed)
      this.watching.start(canWatch(newest) ? atPlace(newest, running.setup.place) : approvalOf(running))
    else if (!this.armed) this.watching.watch?.stop()
  }

  /** Closes the links that no trip needs, or only the one given. */
  closeLinks(only?: string): Promise<void> {
    const { active } = this.watching
    return this.broker.close((link) => (only ?? link) !== link || Boolean(active?.links.has(link)))
  }

  async close(ending: Ending): Promise<void> {
    this.closed = true
    this.cancelExpiry?.()
    await this.stop(ending, 'abort')
  }

  private take(input: Input<Turn>): void {
    this.machine = transition(this.machine, input)
    this.ports.changed?.()
  }

  private keepPlace(permit: Permit): Use | undefined {
    const { approval } = permit
    const [{ place }, { labgrid }] = [approval.setup, pinnedSetup(approval)]
    return place && labgrid ? this.ports.places?.keep(permit, labgrid.coordinator, place) : undefined
  }

  private async releasePlaces(use?: Use): Promise<void> {
    const { places, clock } = this.ports
    if (places) await atMost(RELEASE_WAIT_MS, Promise.all([use?.done(), places.settle(this.place)]), clock)
  }

  /** An ending that the bench itself asks for. It spoils the work that it cuts short, even in its finish lists. */
  private alarm(ending: Ending, scope: Scope): Promise<void> {
    this.turn?.interrupt(ending, true)
    return this.stop(ending, scope)
  }

  private async end(ending: Ending, scope: Scope): Promise<void> {
    const { clock, guardian } = this.ports
    const { turn, use } = this
    const isNormal = scope === 'finish' && turn !== null && this.machine.phase === 'held'
    this.take({ type: 'end' })
    turn?.interrupt(ending, false)
    if (isNormal) this.finishing = new AbortController()
    else if (scope !== 'finish') {
      this.finishing?.abort(new BenchError('stopped', ending.detail, ''))
      this.watching.watch?.stop()
    }
    const finish =
      // One bench can watch the trips of only one place, so nothing is left running at several.
      isNormal && this.finishing && this.place === null
        ? { ...turn.access, permit: permitEnding(turn.access.permit, 'finish'), signal: this.finishing.signal }
        : null

    if (isNormal && this.watching.watch?.isDue && turn.access.permit.purpose !== 'hand')
      await this.watching.watch.readAgain()
    const own = this.covered.due(scope).filter((output) => this.outputs.isOwn(output))
    const passes = [this.securing.run(own, finish, turn)]
    if (scope === 'all') {
      // Another workspace may have dealt with its outputs, or left more, since they were last read.
      await atMost(DISK_WAIT_MS, this.refresh(), clock)
      passes.push(
        this.securing.run(
          this.covered.due(scope).filter(({ id }) => !own.some((each) => each.id === id)),
          null,
          turn,
        ),
      )
    }
    await Promise.all([...passes, ...this.securing.underWay()])

    if (!this.armed) for (const output of own) this.outputs.change(output, { guardian: null })
    await atMost(DISK_WAIT_MS, this.outputs.save(), clock)
    if (!this.armed) guardian?.dismiss(this)
    const trips = this.trips
    this.watchLeftRunning()
    await this.closeLinks()
    await this.releasePlaces(use)
    this.take({ type: 'secured' })
    if (this.machine.phase === 'recording') this.machine.holder.secured(trips)
  }

  private async arm(access: Access, device: Device, request?: Request): Promise<void> {
    const { log, clock, guardian } = this.ports
    const { permit, signal } = access
    const { approval } = permit
    // An ending has looked at what is armed already, and would miss this.
    signal.throwIfAborted()
    const isNew = !this.outputs.isArmed(device)
    const identity = log.state.approvals.get(approval.id)?.identities.get(labelOf(device)) ?? null
    const post = guardian && needsGuardian(device) ? guardian.engage(this) : null
    const saved = this.outputs.arm({ ...wiredAs(this.wiring, approval, device), approval, identity }, post)
    if (isNew) this.ports.changed?.()
    if (request?.class === 'actuate') this.outputs.switched(device, !request.towardsSafe)
    // Nothing is switched on until a kill could no longer hide it.
    const mayBeUnrecorded =
      !PURPOSES[permit.purpose].waitsForDisk && request && (request.towardsSafe || request.class === 'write')
    await (mayBeUnrecorded ? atMost(URGENT_WAIT_MS, saved, clock) : abortable(saved, signal))
  }
}
