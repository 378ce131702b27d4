import PQueue from 'p-queue'
import type { WorkspaceState } from '../../../shared/api'
import { BenchError, orThrow, toFailure } from '../../../shared/errors'
import type { PlaceRuns } from '../../../shared/model/places'
import type { Ending, Run } from '../../../shared/model/run'
import { Bench, type BenchPorts } from '../../bench/bench'
import { Guardian } from '../../bench/guardian'
import type { Lease } from '../../bench/lease/lease'
import type { Outputs } from '../../bench/outputs/outputs'
import { readOutputs, stationPlaces } from '../../bench/station-bench'
import type { Places } from '../../bench/places/places'
import type { Caller } from '../../bench/turn'
import { StationWiring } from '../../bench/wiring'
import { HistoryFollower } from '../../evidence/follow-history'
import { isTroubled, type Scope } from '../../gate/safety'
import { withAddedChecks } from '../../instruments/setup-files'
import type { EventOf } from '../../ledger/events'
import { Ledger } from '../../ledger/ledger'
import { LoopController } from '../../loop/controller'
import type { LoopHost } from '../../loop/host'
import { LoopStore } from '../../loop/store'
import { Journal } from '../../procedure/journal'
import { Journals } from '../../procedure/journals'
import { SimulatedBench } from '../../simulators/bench'
import type { Site, Station } from '../../station/station'
import { inhibitSleep, type StayAwake } from '../../system/awake'
import { SYSTEM_CLOCK } from '../../system/clock'
import { atMost, coalesced } from '../../system/time'
import { hasAlarm } from '../../workspace/editing/request'
import { amendmentDue, loadProject, type Project } from './project'
import { Publisher } from './publisher'
import { rateLimit } from './rate'
import { SeriesLibrary } from './series'

const MAX_AGENT_CALLS_A_SECOND = 200
const FRESH_MS = 20
/** After the safe lists, an exit waits this long for the records. What is left is recovered from the journal. */
const RECORDS_WAIT_MS = 20_000
const REFUSAL_WAIT_MS = 2000

export type { Caller }

export interface CoreOptions {
  station: Station
  site: Site
  resources: string
  /** Whether another process owns the workspace. This core then only reads. */
  ownedElsewhere: boolean
  /** For a command that only shows: `problems` lacks the checks of links, ids and phases, and stored hashes serve. */
  unchecked?: boolean
  /** The guardian's script. Without it there is no guardian. */
  guardian?: string
  stayAwake?: StayAwake
}

/** What the core needs of the features that are built on it. */
export interface Features {
  view<T extends keyof WorkspaceState>(core: Core, topic: T): WorkspaceState[T]
  loopHost(core: Core): LoopHost
  /** The bench has become UNCONFIRMED or UNKNOWN, or is so no longer. */
  alarmChanged(core: Core): Promise<void>
  recordTrip(core: Core, ...fired: Parameters<NonNullable<BenchPorts['tripped']>>): Promise<void>
}

/** One open workspace: what its features share. */
export class Core {
  readonly station: Station
  readonly site: Site
  readonly resources: string
  readonly bench: Bench
  readonly wiring: StationWiring
  readonly places: Places
  readonly journals: Journals
  readonly guardian: Guardian | null
  readonly series: SeriesLibrary
  readonly loop: LoopController
  readonly publisher: Publisher
  readonly simulators = new SimulatedBench()
  /** The run under way, or the last one. */
  run: Run | null = null
  /** The lease under way, or the last one. */
  lease: Lease | null = null
  /** The validation on several labgrid places that is under way, or was the last run. */
  sideBySide: { view: PlaceRuns; runs: Run[] } | null = null
  /** Is called at each change of a bench. */
  readonly benchChanged: () => void
  /** Counts the calls of all agents together. */
  readonly countAgentCall = rateLimit(MAX_AGENT_CALLS_A_SECOND)
  /** The approval under which an agent last reached the bench. */
  agentApproval: string | null = null
  private readonly closing = new AbortController()
  private readonly ownedElsewhere: boolean
  private readonly changes = new PQueue({ concurrency: 1 })
  private readonly records = new Set<Promise<unknown>>()
  private readonly callers = new Map<Caller, AbortController>()
  private letSleep: (() => void) | null = null
  /** Whether STATE.md says, or is about to say, that the bench is not safe. Null unless this process is its owner. */
  private troubled: boolean | null = null
  private calls = 0
  private readonly openedMs = performance.now()

  private constructor(
    { station, site, resources, guardian, ownedElsewhere, stayAwake = inhibitSleep }: CoreOptions,
    private readonly features: Features,
    readonly ledger: Ledger,
    readonly history: HistoryFollower,
    outputs: Outputs,
    loopStore: LoopStore,
    public project: Project,
  ) {
    this.station = station
    this.site = site
    this.resources = resources
    this.ownedElsewhere = ownedElsewhere
    this.publisher = new Publisher((topic) => features.view(this, topic))
    this.series = new SeriesLibrary(site.root)
    this.loop = new LoopController(features.loopHost(this), loopStore)
    this.guardian = guardian ? new Guardian(guardian, { home: station.home, site, resources }) : null
    this.journals = new Journals(site, [])
    const changed = (this.benchChanged = (): void => {
      this.publisher.changed('bench', ...(this.sideBySide ? (['places'] as const) : []))
      this.keepAwake(stayAwake)
      void this.followAlarm()
    })
    const ports = { log: ledger, outputs, guardian: this.guardian, changed }
    this.places = stationPlaces(
      { home: station.home, site, resources },
      {
        ...ports,
        lost: (place, detail) => this.bench.placeLost(place, detail),
        vacate: (place) => this.bench.vacate(place),
      },
    )
    this.wiring = new StationWiring(station.home, site, this.simulators, this.places)
    this.bench = new Bench({
      ...ports,
      clock: SYSTEM_CLOCK,
      wiring: this.wiring,
      places: this.places,
      tripped: (...fired) => this.track(features.recordTrip(this, ...fired)),
    })
    ledger.onChange = () => this.publisher.changed('gate', 'panel')
  }

  static async open(options: CoreOptions, features: Features): Promise<Core> {
    const { station, site, resources, ownedElsewhere } = options
    const ledger = await Ledger.open(site, station.key)
    const { newest } = ledger.state
    if (newest) newest.approval = { ...newest.approval, setup: await withAddedChecks(newest.approval.setup, resources) }
    const outputs = await readOutputs({ home: station.home, site, resources }, !ownedElsewhere)
    const loopStore = await LoopStore.open(site)
    const history = new HistoryFollower(ledger)
    const unread = await history.follow().catch((error: unknown) => BenchError.from(toFailure(error)))
    const project = await loadProject(site, resources, ledger.state, options.unchecked)
    if (unread) Object.assign(project, { candidate: null, failure: unread })
    const core = new Core(options, features, ledger, history, outputs, loopStore, project)
    await core.wiring.findSimulators(project.setup?.devices ?? [])
    await core.places.refresh()
    if (!ownedElsewhere) core.journals.interrupted = await Journal.recover(site)
    return core
  }

  /** Aborts when the workspace begins to close. */
  get closed(): AbortSignal {
    return this.closing.signal
  }

  /** Reads the workspace again, and what other workspaces have done to the station's outputs. */
  readonly refresh = coalesced(async (): Promise<Project> => {
    try {
      await this.history.follow()
      this.project = await loadProject(this.site, this.resources, this.ledger.state)
      await Promise.all([this.wiring.findSimulators(this.project.setup?.devices ?? []), this.bench.refresh()])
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
      if (this.closed.aborted) throw new BenchError('busy', 'The workspace is being closed.', 'Open it again.')
      const project = await this.refresh()
      const { amendment } = this
      if (amendment && !this.ownedElsewhere && !this.ledger.failure) await this.ledger.commit(amendment)
      return job(project)
    })
  }

  /** What a standing approval has yet to take in. It is signed before the next change, and so before any work. */
  get amendment(): EventOf<'amendment'> | null {
    const { newest } = this.ledger.state
    return newest?.lapsed ? null : amendmentDue(newest, newest?.approval, this.project)
  }

  /** Asks the gate something, and puts its refusal into the ledger. */
  async cleared<T>(request: string, ask: () => T | BenchError): Promise<T> {
    try {
      return orThrow(ask())
    } catch (error) {
      if (error instanceof BenchError && error.code === 'refused') {
        await atMost(REFUSAL_WAIT_MS, this.ledger.commit({ type: 'refusal', request, reason: error.message }))
      }
      throw error
    }
  }

  /** Has an ending wait for a record that is being written. It must not fail. */
  track(record: Promise<unknown>): void {
    this.records.add(record)
    void record.then(() => this.records.delete(record))
  }

  /** Ends what is under way, runs the lists, and waits for the records. It waits for nothing before the first byte. */
  halt(ending: Ending, scope: Scope): Promise<void> {
    const { turn } = this.bench
    return this.afterRecords(this.bench.stop(ending, scope), turn?.released)
  }

  /** The operator's Stop: it ends the loop too, and an agent cannot power the bench again by itself. */
  async stop(ending: Ending): Promise<void> {
    const { store } = this.loop
    store.state.stoppedGrant = this.agentApproval ?? store.state.stoppedGrant
    await Promise.all([
      this.halt(ending, 'all'),
      this.loop.stop(ending.detail),
      // On a full disk it holds for as long as this process lives.
      this.agentApproval && store.save().catch(() => {}),
    ])
  }

  /** The runs that are under way, or were the last. */
  get runs(): Run[] {
    return this.sideBySide?.runs ?? (this.run ? [this.run] : [])
  }

  /** Aborts when a caller goes away. */
  leaving(caller: Caller): AbortSignal {
    const known = this.callers.get(caller) ?? new AbortController()
    this.callers.set(caller, known)
    return known.signal
  }

  /** Ends what a caller began, also if it is still starting. */
  async leave(caller: Caller, ending: Ending): Promise<void> {
    this.callers.get(caller)?.abort(new BenchError('stopped', ending.detail, ''))
    this.callers.delete(caller)
    const looping = this.loop.caller === caller && this.loop.stop(ending.detail)
    const hasBench = (): boolean => this.bench.turn?.holder.caller === caller
    if (!hasBench()) await this.changes.onIdle()
    if (hasBench()) await this.halt(ending, 'abort')
    await looping
  }

  async close(ending: Ending): Promise<void> {
    const { turn } = this.bench
    const secured = this.bench.close(ending)
    this.closing.abort()
    await Promise.all([
      this.afterRecords(secured, turn?.released),
      atMost(RECORDS_WAIT_MS, this.loop.stop(ending.detail)),
    ])
    await this.places.close()
    await atMost(
      RECORDS_WAIT_MS,
      this.changes.onIdle().then(() => this.ledger.close()),
    )
    this.publisher.flush()
  }

  /** For the owner. From now on, STATE.md says that the bench is not safe for as long as that is so. It never fails. */
  keepAlarm(): Promise<void> {
    this.troubled = hasAlarm(this.project.workspace.reading.humanRequest?.value)
    return this.followAlarm()
  }

  private async followAlarm(): Promise<void> {
    if (this.troubled === null || this.troubled === isTroubled(this.bench.state)) return
    this.troubled = !this.troubled
    if (!this.loop.store.state.run) return
    // The bench's state is kept in the station, and shown, whether or not STATE.md can be written.
    await this.change(() => this.features.alarmChanged(this)).catch(() => {})
  }

  private async afterRecords(secured: Promise<void>, released: Promise<void> | undefined): Promise<void> {
    await secured
    await atMost(
      RECORDS_WAIT_MS,
      Promise.all([released, ...this.records]).then(() => this.ledger.publish()),
    )
    this.publisher.changed('project')
  }

  private keepAwake(stayAwake: StayAwake): void {
    if (this.bench.inUse) this.letSleep ??= stayAwake()
    else {
      this.letSleep?.()
      this.letSleep = null
    }
  }
}
