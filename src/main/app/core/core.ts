import PQueue from 'p-queue'
import { BenchError, toFailure } from '../../../shared/errors'
import type { Ending, Run } from '../../../shared/model/run'
import { Bench, type Reach } from '../../bench/bench'
import { Guardian } from '../../bench/guardian'
import { holdDevice } from '../../bench/hold'
import type { Lease } from '../../bench/lease/lease'
import { DeviceStates } from '../../bench/states'
import type { Device } from '../../instruments/model'
import { lapseOf } from '../../gate/decide'
import { Ledger } from '../../ledger/ledger'
import { LoopController } from '../../loop/controller'
import { LoopStore } from '../../loop/store'
import { Journal, type Journalled } from '../../procedure/journal'
import { SimulatedBench } from '../../simulators/bench'
import { isSimulatedUnit } from '../../station/endpoints'
import type { Site, Station } from '../../station/station'
import { inhibitSleep, type StayAwake } from '../../system/awake'
import { atMost, coalesced } from '../../system/time'
import { loopHost } from '../agent/loop-host'
import { Monitor } from '../live/monitor'
import { PanelState } from '../live/panel-state'
import { loadProject, type Project } from './project'
import { Publisher } from './publisher'
import { rateLimit } from './rate'
import { SeriesLibrary } from './series'
import { viewOf } from '../status/views'

const EXPIRY_POLL_MS = 200
const MAX_AGENT_CALLS_A_SECOND = 200
const FRESH_MS = 20
/** After the safe lists, an exit waits this long for the records. What is left is recovered from the journal. */
const RECORDS_WAIT_MS = 20_000

/** Whoever makes a call: a window, or a command's connection. What it begins ends when it goes. */
export type Caller = symbol

/** Something under way on the bench. There is one at a time. */
export interface Activity {
  caller: Caller
  /** Cuts it short, and settles when its own ending has brought the bench back. */
  interrupt(ending: Ending, reach: Reach): Promise<void>
  /** Settles when it has been recorded. */
  done: Promise<void>
  /** Why nothing else may begin, if it is not a run. Null when it would give way. */
  obstacle?(): BenchError | null
  giveWay?(): void
}

export interface CoreOptions {
  station: Station
  site: Site
  resources: string
  /** Whether another process owns the workspace. This core then only reads. */
  ownedElsewhere: boolean
  /** Leaves the checks of links, ids and phases out of `problems`, for a command that shows none. */
  unchecked?: boolean
  /** The guardian's script. Without it there is no guardian. */
  guardian?: string
  stayAwake?: StayAwake
}

/** One open workspace: what its features share. */
export class Core {
  readonly station: Station
  readonly site: Site
  readonly resources: string
  readonly bench: Bench
  readonly guardian: Guardian | null
  readonly series: SeriesLibrary
  readonly loop: LoopController
  readonly simulators = new SimulatedBench()
  readonly panel = new PanelState()
  readonly monitor: Monitor = new Monitor(this)
  readonly publisher = new Publisher((topic) => viewOf(this, topic))
  /** The run under way, or the last one. */
  run: Run | null = null
  /** The lease under way, or the last one. */
  lease: Lease | null = null
  /** The run that the last owner died in, until it has been recorded. */
  interrupted: Journalled | null = null
  /** Counts the calls of all agents together. */
  readonly countAgentCall = rateLimit(MAX_AGENT_CALLS_A_SECOND)
  /** The grant under which an agent last reached the bench. */
  agentGrant: string | null = null
  /** Counts the endings asked for, so that a start which one of them overtook goes no further. */
  halts = 0
  private readonly changes = new PQueue({ concurrency: 1 })
  private expiryTimer: NodeJS.Timeout | null = null
  /** The connections that reached a simulator when they were last looked at, as JSON. */
  private readonly served = new Set<string>()
  private underWay: Activity | null = null
  private readonly stayAwake: StayAwake
  private letSleep: (() => void) | null = null
  private closed = false
  private calls = 0
  private readonly openedMs = performance.now()

  private constructor(
    { station, site, resources, guardian, stayAwake = inhibitSleep }: CoreOptions,
    readonly ledger: Ledger,
    states: DeviceStates,
    loopStore: LoopStore,
    public project: Project,
  ) {
    this.station = station
    this.site = site
    this.resources = resources
    this.series = new SeriesLibrary(site.root)
    this.loop = new LoopController(loopHost(this), loopStore)
    this.stayAwake = stayAwake
    this.guardian = guardian ? new Guardian(guardian, station.home, site) : null
    this.bench = new Bench({
      log: ledger,
      states,
      guardian: this.guardian,
      simulate: ({ connection }) =>
        connection.kind === 'simulator' ? this.simulators.connect(connection.model) : null,
      isSimulated: (device) => this.isSimulated(device),
      hold: async (address, device) => {
        await this.requireAsBegun(device)
        return holdDevice(station, site, address)
      },
      changed: () => {
        this.publisher.changed('bench')
        this.mindSleep()
      },
    })
    ledger.onChange = () => this.publisher.changed('gate', 'panel')
  }

  static async open(options: CoreOptions): Promise<Core> {
    const { station, site, resources, ownedElsewhere } = options
    const ledger = await Ledger.open(site, station.key)
    const states = await DeviceStates.open(site, ownedElsewhere)
    const loopStore = await LoopStore.open(site)
    const core = new Core(
      options,
      ledger,
      states,
      loopStore,
      await loadProject(site, resources, ledger.state, options.unchecked),
    )
    await core.findSimulators(core.project.setup?.devices ?? [])
    core.interrupted = ownedElsewhere ? null : await Journal.recover(site)
    return core
  }

  get activity(): Activity | null {
    return this.underWay
  }

  set activity(activity: Activity | null) {
    this.underWay = activity
    this.mindSleep()
  }

  private mindSleep(): void {
    if (this.underWay || this.bench.armed) return void (this.letSleep ??= this.stayAwake())
    this.letSleep?.()
    this.letSleep = null
  }

  /** Reads the workspace again. */
  readonly refresh = coalesced(async (): Promise<Project> => {
    try {
      this.project = await loadProject(this.site, this.resources, this.ledger.state)
      await this.findSimulators(this.project.setup?.devices ?? [])
    } catch (error) {
      this.project = { ...this.project, candidate: null, failure: BenchError.from(toFailure(error)) }
    }
    this.publisher.changed('project', 'gate', 'bench')
    return this.project
  })

  /** The workspace as it is now. The reading made on opening serves the first call. */
  async current(): Promise<Project> {
    return this.calls++ === 0 && performance.now() - this.openedMs < FRESH_MS ? this.project : this.refresh()
  }

  /** Runs a change to the workspace or the gate, on a fresh reading, and never beside another. */
  change<T>(job: (project: Project) => Promise<T>): Promise<T> {
    return this.changes.add(async () => {
      if (this.closed) throw new BenchError('busy', 'The workspace is being closed.', 'Open it again.')
      return job(await this.refresh())
    })
  }

  /** Why nothing new may begin on the bench. */
  obstacle(): BenchError | null {
    if (this.activity?.obstacle) return this.activity.obstacle()
    return this.activity && new BenchError('busy', 'A run is under way.', 'Let it finish, or press Stop.')
  }

  /** As of the last reading of the workspace, or the device's last open. */
  isSimulated({ connection }: Device): boolean {
    return connection.kind === 'simulator' || this.served.has(JSON.stringify(connection))
  }

  private async findSimulators(devices: Device[]): Promise<void> {
    for (const { connection } of devices) {
      const served = await isSimulatedUnit(this.station, connection)
      this.served[served ? 'add' : 'delete'](JSON.stringify(connection))
    }
  }

  /** A run that began as a real one must not go on against a simulator that has since taken a device's place. */
  private async requireAsBegun(device: Device): Promise<void> {
    await this.findSimulators([device])
    if (!this.isSimulated(device) || !this.run || this.run.simulated || this.run.status === 'ended') return
    throw new BenchError('device', `${device.name} became a simulator after the run began.`, 'Start the run again.')
  }

  requireIdle(): void {
    const obstacle = this.obstacle()
    if (obstacle) throw obstacle
    this.activity?.giveWay?.()
  }

  /** Ends what is under way, and runs the safe lists. It waits for nothing before the first byte. */
  async halt(ending: Ending, reach: Reach): Promise<void> {
    this.halts += 1
    const { activity } = this
    await (activity ? activity.interrupt(ending, reach) : this.bench.secure(reach))
    await atMost(RECORDS_WAIT_MS, Promise.all([activity?.done ?? this.ledger.publish(), this.monitor.saved]))
    this.publisher.changed('project')
  }

  /** The operator's Stop: it ends the loop too, and an agent cannot power the bench again by itself. */
  async stop(ending: Ending): Promise<void> {
    const { store } = this.loop
    store.state.stoppedGrant = this.agentGrant ?? store.state.stoppedGrant
    await Promise.all([
      this.halt(ending, 'all'),
      this.loop.stop(ending.detail),
      this.agentGrant && store.save().catch(() => {}),
    ])
  }

  /** Ends what a caller began, also if it is still starting. */
  async leave(caller: Caller, ending: Ending): Promise<void> {
    const looping = this.loop.caller === caller && this.loop.stop(ending.detail)
    if (this.activity?.caller !== caller) await this.changes.onIdle()
    if (this.activity?.caller === caller) await this.halt(ending, 'abort')
    await looping
  }

  /** An expiry is recorded when it is first seen, which makes it final. */
  watchExpiry(): void {
    const look = (): void => {
      const record = this.ledger.state.newest
      if (!record || record.lapsed || lapseOf(record, Date.now()) !== 'expired') return
      void this.ledger.note({ type: 'expiry', grant: record.grant.id })
      // A shutdown or a rehearsal needs no grant, and goes on.
      const { run } = this
      const needsGrant = !run || run.status === 'ended' || (run.procedure !== 'shutdown' && !run.rehearsal)
      if (needsGrant) void this.halt({ cause: 'expired', detail: 'The approval expired.' }, 'abort')
    }
    look()
    this.expiryTimer = setInterval(look, EXPIRY_POLL_MS).unref()
  }

  async close(ending: Ending): Promise<void> {
    this.closed = true
    this.panel.unwatch?.()
    if (this.expiryTimer) clearInterval(this.expiryTimer)
    await Promise.all([this.halt(ending, 'abort'), atMost(RECORDS_WAIT_MS, this.loop.stop(ending.detail))])
    await atMost(
      RECORDS_WAIT_MS,
      this.changes.onIdle().then(() => this.ledger.close()),
    )
    this.publisher.flush()
  }
}
