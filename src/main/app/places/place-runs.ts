// One validation on several labgrid places at once. Each has a bench of its own, and all end in one lot.
import type { Params, Results } from '../../../shared/api'
import { BenchError, type Failure, orThrow, toFailure } from '../../../shared/errors'
import { MAX_PLACES_AT_ONCE, type PlaceChoice, type PlaceRun, type PlaceRuns } from '../../../shared/model/places'
import { countIn, numberIn, type Run } from '../../../shared/model/run'
import { unitResultOf } from '../../../shared/model/unit-result'
import type { Bench } from '../../bench/bench'
import { isFree, placesFor } from '../../bench/places/queue'
import type { Caller, Holder, Turn } from '../../bench/turn'
import { newRunId } from '../../evidence/run-id'
import { shortfallOf } from '../../evidence/step-results'
import type { Approval } from '../../gate/approval'
import { placeRefusal, placesRefusal } from '../../gate/places'
import type { Place } from '../../instruments/labgrid/coordinator'
import type { Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import { serialReading } from '../../instruments/under-test'
import { planCourse, type Start } from '../../procedure/course'
import { realPace } from '../../procedure/pace'
import { coalesced } from '../../system/time'
import type { Core } from '../core/core'
import { recordInterrupted } from '../runs/recovery'
import { launch, RunHolder } from '../runs/runs'
import { recordTrip } from '../runs/trip-record'
import { choiceOf, leftRunningAt, noLabgrid, takePlace, watchedPlace } from './with-place'

type Request = Params<'places.run'>

interface Entry {
  start: Start & { place: string }
  bench: Bench
  devices: Device[]
  run: Run | null
  failure: Failure | null
}

function detailOf({ run, failure }: Entry): string {
  if (!run) return failure ? `${failure.message} ${failure.next}`.trim() : 'Acquiring the place.'
  if (run.status === 'ended') {
    const endedEarly = run.ending?.cause === 'completed' ? null : run.ending?.detail
    return run.recordError ?? (run.verdict === 'PASS' ? '' : (endedEarly ?? shortfallOf(run) ?? ''))
  }
  if (run.status === 'ending') return 'Making it safe, and writing the record.'
  if (run.current === null || run.current >= run.steps.length)
    return run.current === null ? 'Starting.' : 'Shutting down.'
  return `Step ${numberIn(run, run.current)} of ${countIn(run)}: ${run.steps[run.current]?.step.prose.split('\n')[0] ?? ''}`
}

export class SideBySide implements Holder {
  private readonly id = newRunId(new Date())
  private readonly entries: Entry[] = []
  /** The starts of the places that have been acquired, and wait for a fresh reading of the workspace. */
  private readonly ready: (() => Promise<void>)[] = []
  private ended = false

  constructor(
    private readonly core: Core,
    readonly caller: Caller,
    private readonly lot: string,
  ) {}

  static of({ bench }: Core): SideBySide | null {
    const holder = bench.turn?.holder
    return holder instanceof SideBySide ? holder : null
  }

  obstacle(): BenchError {
    return new BenchError('busy', 'A validation is under way on several places.', 'Let it finish, or press Stop.')
  }

  get view(): PlaceRuns {
    return { id: this.id, lot: this.lot, ended: this.ended, runs: this.entries.map((entry) => this.describe(entry)) }
  }

  get runs(): Run[] {
    return this.entries.flatMap(({ run }) => run ?? [])
  }

  async stop(place: string): Promise<Results['places.stop']> {
    const entry = this.entries.find(({ start }) => start.place === place)
    if (!entry) {
      const names = this.entries.map(({ start }) => start.place).join(', ')
      throw new BenchError('input', `Nothing was stopped: ${place} is not among ${names}.`, 'Name one, or stop all.')
    }
    const { turn } = entry.bench
    await entry.bench.stop({ cause: 'stop', detail: `The operator pressed Stop for ${place}.` }, 'all')
    await turn?.released
    return { state: entry.bench.state, devices: entry.bench.describe(entry.devices) }
  }

  /** Never fails. `turn` holds the workspace's own bench, whose Stop reaches each place. */
  async perform(turn: Turn, choice: PlaceChoice, starts: Entry['start'][]): Promise<void> {
    const { core } = this
    const opened = starts.map((start) => {
      const { bench, close } = core.bench.openAt(start.place, {
        changed: () => core.benchChanged(),
        tripped: (...fired) => entry.run?.endedAt === null || core.track(recordTrip(core, ...fired)),
      })
      const entry: Entry = { start, bench, devices: [], run: null, failure: null }
      this.entries.push(entry)
      return { entry, close }
    })
    await Promise.all(
      opened.map(async ({ entry }) => {
        await this.performAt(entry, choice).catch((error: unknown) => (entry.failure = toFailure(error)))
        core.publisher.changed('places')
      }),
    )
    // A place that was stopped after its run may still be running its lists.
    await Promise.all(opened.map(({ close }) => close()))
    await turn.end({ cause: 'completed', detail: 'Each place has ended.' }, 'abort')
    turn.release()
    this.ended = true
    core.publisher.changed('project', 'places')
    core.publisher.flush()
  }

  private async performAt(entry: Entry, choice: PlaceChoice): Promise<void> {
    const { core } = this
    const { bench, start } = entry
    const { ticket } = bench
    const plan = (): ReturnType<typeof planCourse> => planCourse(bench, core.ledger.state, core.project, start)
    const admit = (): ReturnType<typeof plan>['permit'] => plan().permit
    const use = await takePlace(core, { choice, name: start.place, waits: true, signal: ticket, admit })
    const begin = async (): Promise<void> => {
      const course = await core.cleared(`The validation run at ${start.place}`, plan)
      const holder = new RunHolder(this.caller)
      const turn = bench.begin(course.permit, ticket, holder)
      const otherUnits = (): string[] => this.entries.flatMap((each) => (each !== entry && each.run?.serial) || [])
      const stage = { bench, turn, realTurn: turn, pace: realPace(bench.broker.clock), beside: { otherUnits } }
      entry.devices = course.devices
      entry.run = launch(core, start, course, stage, holder)
    }
    this.ready.push(() => begin().catch((error: unknown) => void (entry.failure = toFailure(error))))
    await this.beginReady().finally(use.done)
    await bench.turn?.released
  }

  /** The places that are acquired during one reading share the next. */
  private readonly beginReady = coalesced((): Promise<void> => {
    const starts = this.ready.splice(0)
    return this.core.change(async () => {
      for (const start of starts) await start()
    })
  })

  private describe(entry: Entry): PlaceRun {
    const { start, bench, run, failure } = entry
    const wait = this.core.places.states.find(({ name, state }) => name === start.place && state === 'waiting')
    const { verdict, doubt, marginal } = unitResultOf(run)
    return {
      place: start.place,
      status: run?.status ?? (failure ? 'not run' : 'waiting'),
      run: run?.id ?? null,
      serial: run ? run.serial : (start.serial ?? null),
      detail: (!run && !failure && wait?.detail) || detailOf(entry) || (doubt ?? ''),
      verdict,
      marginal,
      simulated: run?.simulated ?? false,
      bench: bench.state,
      failure,
    }
  }
}

function pick(
  choice: PlaceChoice,
  wanted: Request['places'],
  all: Place[],
  user: string,
): { place: Place; serial?: string }[] {
  if (Array.isArray(wanted))
    return wanted.map(({ name, serial }) => ({ place: placesFor(choice, name, all)[0], serial }))
  const chosen = placesFor(choice, choice.place, all)
  const count = wanted === 'all' ? chosen.length : wanted
  if (count > chosen.length) {
    const names = chosen.map(({ name }) => name).join(', ')
    throw new BenchError('input', `bench.yaml allows only these places: ${names}.`, `Ask for at most ${chosen.length}.`)
  }
  const isReady = (place: Place): number => Number(isFree(place) || place.holder === user)
  const picked = chosen.toSorted((a, b) => isReady(b) - isReady(a)).slice(0, count)
  return chosen.filter((place) => picked.includes(place)).map((place) => ({ place }))
}

/** A place that always has the same board gives that board its name. One whose boards are changed cannot. */
function unitAt(approval: Approval, place: string): string | undefined {
  const { devices } = pinnedSetup(approval)
  return devices.some(({ underTest }) => underTest) || serialReading(devices) ? undefined : place
}

const newLot = (): string => `places-${newRunId(new Date())}`

export async function runAtPlaces(core: Core, request: Request, caller: Caller): Promise<PlaceRuns> {
  const { bench, ledger } = core
  const { ticket } = bench
  const { places: wanted, lot = newLot(), ...given } = request
  const common: Start = { ...given, lot, procedure: 'validation', attended: false }
  const listed = choiceOf(ledger.state.newest?.approval)
  const all = listed ? await core.places.list(listed.coordinator, ticket) : []
  return core.change(async (project) => {
    bench.requireFree()
    const admit = (start: Start): Promise<ReturnType<typeof planCourse>> =>
      core.cleared('A validation on several places', () => planCourse(bench, ledger.state, project, start))
    // What would refuse every place is said once, and before any is acquired.
    const { permit } = await admit({ ...common, lot: undefined })
    const choice = choiceOf(permit.approval)
    if (!choice || choice.coordinator !== listed?.coordinator) throw noLabgrid()
    const watched = watchedPlace(core)
    if (watched) throw leftRunningAt(watched)
    const picked = pick(choice, wanted, all, core.places.user)
    if (picked.length > MAX_PLACES_AT_ONCE) {
      throw new BenchError('input', `That is more than ${MAX_PLACES_AT_ONCE} places.`, 'Run fewer at once.')
    }
    const starts = picked.map(({ place: { name }, serial = unitAt(permit.approval, name) }) => ({
      ...common,
      place: name,
      serial,
    }))
    const local = pinnedSetup(permit.approval).devices.filter(({ connection }) => connection.kind !== 'labgrid')
    await core.cleared(
      'A validation on several places',
      () =>
        picked.map(({ place }) => placeRefusal(permit, choice, place)).find(Boolean) ??
        placesRefusal(
          ledger.state.newest,
          starts,
          local.map(({ name }) => name),
        ),
    )
    for (const start of starts) await admit(start)
    await recordInterrupted(core)

    const idle = orThrow(bench.admit({ purpose: 'rehearsal', candidate: null }))
    const runs = new SideBySide(core, caller, lot)
    void runs.perform(bench.begin(idle, ticket, runs), choice, starts)
    core.sideBySide = runs
    core.run = null
    core.publisher.changed('places', 'project', 'run')
    return runs.view
  })
}
