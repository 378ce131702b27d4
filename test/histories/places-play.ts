// Plays one history of labgrid's places, and throws at the first rule that it breaks.
import { rescue } from '../../src/main/bench/rescue'
import { atMost } from '../../src/main/system/time'
import { BenchError } from '../../src/shared/errors'
import { TestClock } from './clock'
import { Lab, OTHER, PLACES, SLOW_MS } from './places-lab'
import { PlaceRules } from './places-rules'
import { LabDisk, LabProcess, type Wanted } from './places-station'
import { TRIP } from './project'
import type { Folder } from './station'

const CLOSED = { cause: 'closed', detail: 'Closed.' } as const
const VALIDATION = { procedure: 'validation', attended: false }
const TERMS = { operator: 'O', classes: ['read', 'write', 'actuate'] }
/** After these, no run need pass. What names a place otherwise disturbs only that place. */
const DISTURB_ALL = ['coordinator', 'disk', 'other workspace', 'approve']
const DISTURB_ONE = ['kick', 'habit', 'swap', 'heat']

class History {
  readonly clock = new TestClock()
  readonly lab = new Lab(this.clock)
  readonly rules = new PlaceRules(this.lab)
  private readonly disturbed = new Set<string>()
  private readonly disk = new LabDisk()
  private readonly folders: Folder[]
  private readonly processes = new Map<Folder, LabProcess>()
  private folder: Folder

  constructor(layout) {
    this.folders = ['first', 'second'].map((path) => ({ path, layout, code: 0 }))
    this.folder = this.folders[0]
  }

  private get process(): LabProcess {
    const running = this.processes.get(this.folder)
    if (running?.alive) return running
    const process = new LabProcess(this.lab, this.disk, this.folder)
    this.processes.set(this.folder, process)
    this.track(process, process.open())
    return process
  }

  private get alive() {
    return [...this.processes.values()].filter(({ alive }) => alive)
  }

  /** A refusal or a fault of the bench is an answer. Anything else is a bug. */
  private track(process: LabProcess, work: Promise<unknown>) {
    process.pending += 1
    work
      .catch((error) => error instanceof BenchError || (this.rules.breach ??= error))
      .finally(() => (process.pending -= 1))
  }

  /** The rules know what is being asked for, until it has begun or been refused. */
  private asking<T>(process: LabProcess, work: Wanted, ask: () => Promise<T>) {
    const want = { process, work }
    this.rules.wants.add(want)
    return ask().finally(() => this.rules.wants.delete(want))
  }

  private atOnePlace(process: LabProcess, place: string | undefined, work: Wanted, begin) {
    return this.asking(process, work, () => process.atOnePlace(place, work, begin))
  }

  private begin(process: LabProcess, place: string, wanted: Wanted, state: string) {
    const work = this.rules.begin(process, place, wanted)
    work.disturbed = this.disturbed.has(place)
    if (state.startsWith('UN') && wanted !== 'shutdown')
      this.rules.fail('Start', `Work began on a bench that was ${state}`)
    return work
  }

  private startRun(process: LabProcess, start, ticket, bench = process.bench) {
    const { rules } = this
    const { state } = bench
    let work
    const begun = () => (work = this.begin(process, start.place, start.procedure, state))
    return process
      .startRun(start, false, false, ticket, begun, () => {}, bench)
      .then((run) => {
        rules.work.delete(work)
        rules.judgeRun(run, work)
      })
  }

  private interrupt(process: LabProcess) {
    for (const work of this.rules.work) work.stopped ||= work.process === process
  }

  private kill(process: LabProcess) {
    process.kill()
    // A release that is still on its way takes the place from the next process, which has the same name.
    for (const place of this.lab.isIdle ? [] : PLACES) this.disturbed.add(place)
    for (const work of this.rules.work) if (work.process === process) this.rules.work.delete(work)
    for (const want of this.rules.wants) if (want.process === process) this.rules.wants.delete(want)
  }

  readonly acts = {
    approve: ({ only, leases = true }) => {
      const { process, folder } = this
      const approved = () =>
        this.rules.approvals.set(process.path, { only, leases, trip: folder.layout.trip, over: false })
      const approve = () => {
        process.bench.requireFree()
        folder.layout = { ...folder.layout, only } as never
        return process.approve({ ...TERMS, leases }, approved)
      }
      this.track(process, process.request(approve))
    },
    revoke: () => {
      const { process } = this
      const approval = this.rules.approvals.get(process.path)
      const isSigned = !this.disk.full && !process.log.failure && !process.log.state.newest?.lapsed
      if (approval && approval.over !== true) approval.over = isSigned || process
      this.rules.judgeStop(process)
      this.track(process, process.revoke())
    },
    run: ({ place }) => {
      const { process } = this
      const begin = (at, ticket) => this.track(process, this.startRun(process, { ...VALIDATION, place: at }, ticket))
      this.track(process, this.atOnePlace(process, place, 'validation', begin))
    },
    /** The operator's own takes over from the work that is under way. They confirm nothing that it asks. */
    'shut down': ({ place, attended }) => {
      const { process } = this
      const { bench } = process
      const begin = (at, ticket) =>
        this.track(process, this.startRun(process, { procedure: 'shutdown', attended, place: at }, ticket))
      const start = async () => {
        const name = process.placeOfShutdown(place)
        const { turn } = bench
        if (turn && attended && turn.access.permit.purpose !== 'shutdown') {
          this.interrupt(process)
          await Promise.all([bench.stop({ cause: 'stop', detail: 'To the shutdown.' }, 'abort'), turn.released])
        }
        return this.atOnePlace(process, name, 'shutdown', begin)
      }
      this.track(process, start())
    },
    lease: (event) => {
      const { process, rules } = this
      const begin = (at, ticket) => {
        const { state } = process.bench
        let work
        const held = process.holdLease(event, at, ticket, () => (work = this.begin(process, at, event, state)))
        const ended = held.then((results) => (rules.work.delete(work), rules.judgeLease(results, work)))
        this.track(process, ended)
      }
      this.track(process, this.atOnePlace(process, event.place, event, begin))
    },
    'run at several': ({ count }) => {
      const { process } = this
      const { ticket } = process.bench
      const begin = (place, own, bench) => this.startRun(process, { ...VALIDATION, place }, own, bench)
      const ask = async () => process.atSeveralPlaces(PLACES.slice(0, count), ticket, begin)
      const start = async () => this.track(process, this.asking(process, 'validation', ask))
      this.track(process, process.request(start))
    },
    switch: ({ place, device }) => {
      const { process, rules } = this
      const command = { kind: 'set', operation: 'output', value: 'on' }
      const begun = (at) => {
        const work = rules.begin(process, at, 'hand')
        void process.bench.turn.released.then(() => rules.work.delete(work))
      }
      const begin = (at, ticket) => process.byHand(device, command, false, ticket, () => begun(at), at)
      this.track(process, this.atOnePlace(process, place, 'hand', begin))
    },
    release: () => {
      const { process } = this
      const { bench, notebook } = process
      if (notebook && notebook === bench.turn)
        return this.track(process, bench.stop({ cause: 'completed', detail: 'Released.' }, 'finish'))
      this.interrupt(process)
      this.track(process, bench.stop(CLOSED, 'abort'))
    },
    stop: () => {
      const { process } = this
      this.rules.judgeStop(process)
      this.track(process, process.stop())
    },
    'stop one': ({ place }) => {
      const { process } = this
      const bench = process.beside.get(place)
      if (!bench) return
      this.rules.judgeStop(process, place)
      this.track(process, bench.stop({ cause: 'stop', detail: 'Stop.' }, 'all'))
    },
    /** The operator answers for the units that they are told of, rightly or not. */
    reconcile: ({ whole, switchesOff }) => {
      const { process, lab } = this
      const { bench } = process
      const state = async () => {
        bench.requireFree()
        for (const { identity, name, setup } of bench.outputs.all.filter(({ state }) => state.startsWith('UN'))) {
          // A unit that is silent is leased all the same, with no identity.
          const units = lab.places[setup.place].sockets[name].units.filter(
            (unit) => (identity ?? unit.identity) === unit.identity,
          )
          for (const {
            channels: [channel],
          } of units)
            Object.assign(channel, { on: channel.on && !switchesOff, by: 'hand' })
        }
        const { devices } = process.project.setup
        const names = bench.describe(devices).map(({ name }) => name)
        this.track(process, whole ? bench.reconcile('O', true) : bench.confirm('O', devices, names))
      }
      this.track(process, process.request(state))
    },
    'other workspace': () => {
      this.folder = this.folders.find((each) => each !== this.folder)
      if (!this.rules.approvals.has(this.folder.path)) this.acts.approve({ only: undefined })
    },
    close: async () => {
      const { process, clock } = this
      await clock.advance(0)
      this.interrupt(process)
      await clock.run(process.bench.close(CLOSED).then(() => process.places.close()))
      this.kill(process)
    },
    kill: async ({ guardian }) => {
      const { clock, rules, lab } = this
      this.kill(this.process)
      if (!guardian) return
      const rescuer = new LabProcess(lab, this.disk, this.folder)
      const { bench, places, log, user } = rescuer
      const mode = lab.mode
      await clock.run(bench.refresh().then(() => rescue(bench, log, 'died')))
      await clock.run(atMost(20_000, places.settle(), clock))
      const isClear = (place) =>
        bench.outputs.all.every(({ setup, state }) => setup.place !== place || /SAFE|IDLE/.test(state))
      const left = PLACES.find((place) => lab.places[place].holder === user && isClear(place))
      if (left && mode === 'up' && !this.disk.full && !this.disk.hangs && !this.wasUnrecorded)
        rules.fail('Place', `The guardian left ${left} locked`)
      rescuer.kill()
    },
    'other takes': ({ place }) => this.lab.takeAsOther(this.lab.places[place]),
    'other releases': ({ place }) => {
      const { lab } = this
      lab.serve(() => lab.places[place].holder === OTHER && lab.release(lab.places[place]))
    },
    kick: ({ place, takes, pauseMs }) => {
      const { lab } = this
      const found = lab.places[place]
      const holder = this.alive.find(({ user }) => user === found.holder)
      if (holder && lab.mode !== 'frozen') this.rules.judgeLoss(holder, place)
      const isUnwanted = takes === 'no' && pauseMs >= 2000 && lab.tickets.size === 0 && lab.isIdle
      if (holder && isUnwanted && !this.wasCoordinatorSick) this.rules.judgeRegain(holder, found)
      lab.kick(found)
      if (takes !== 'no') this.clock.after(takes === 'later' ? 300 : 0, () => lab.takeAsOther(found))
    },
    coordinator: ({ mode }) => {
      this.wasCoordinatorSick ||= mode !== 'up'
      this.lab.setMode(mode)
    },
    habit: ({ place, device, habit }) => this.lab.places[place].sockets[device].unit.setHabit(habit),
    swap: ({ place, device }) => this.lab.plug(this.lab.places[place].sockets[device], this.lab.newSupply(place)),
    heat: ({ place, celsius }) => {
      const { rules } = this
      const { unit } = this.lab.places[place].sockets.oven
      let isHot = celsius > TRIP.maxC && this.folder.layout.trip
      this.cooled[place]?.()
      this.cooled[place] = () => (isHot = false)
      unit.celsius = celsius
      for (const process of isHot ? this.alive : [])
        rules.seen.placeTrips += rules.expectOff(
          'Trip',
          'its oven was hot',
          process,
          place,
          TRIP.gapMs + 300,
          () => isHot,
        )
    },
    disk: ({ state }) => {
      Object.assign(this.disk, { full: state === 'full', hangs: state === 'hangs' })
      this.wasUnrecorded ||= state !== 'sound'
      if (state !== 'hangs') for (const go of this.disk.held.splice(0)) go()
    },
  }

  private readonly cooled: Record<string, () => void> = {}
  /** A place that is acquired for a safe list while the disk is sick has no record, so a kill leaves it locked. */
  private wasUnrecorded = false
  private wasCoordinatorSick = false

  async play(event) {
    const places = DISTURB_ALL.includes(event.is) ? PLACES : DISTURB_ONE.includes(event.is) ? [event.place] : []
    for (const place of places) this.disturbed.add(place)
    for (const work of this.rules.work) work.disturbed ||= places.includes(work.place)
    await this.acts[event.is](event)
    await this.clock.advance(event.pauseMs)
    await this.check()
  }

  private async check() {
    // The workspace that the operator is not at goes on with what it last read.
    for (const { bench } of this.alive.filter(({ folder }) => folder === this.folder)) {
      await bench.refresh()
      this.rules.judgeState(bench.state)
    }
    for (const process of this.alive) this.rules.judgeCommands(process)
    if (this.rules.breach) throw this.rules.breach
  }

  private async settle() {
    const isBusy = () => this.alive.some(({ pending, bench }) => pending > 0 || bench.obstacle())
    await this.clock.advance(120_000, () => !isBusy())
    if (isBusy()) this.rules.fail('Ending', 'Something has not ended after two minutes')
    await this.check()
  }

  /** With the lab sound again, Stop and the operator's word must leave nothing behind. */
  async finish() {
    const { lab, clock } = this
    this.acts.disk({ state: 'sound' })
    lab.setMode('up')
    await clock.advance(this.disturbed.size ? SLOW_MS : 0)
    const used = this.folders.filter((folder) => this.processes.has(folder))
    for (const act of ['stop', 'reconcile', 'stop']) {
      for (this.folder of used) this.acts[act]({ whole: true, switchesOff: true })
      await this.settle()
    }
    // A reservation that a kill has left behind lapses.
    await clock.advance([...lab.tickets].some(({ user }) => user !== OTHER) ? 61_000 : 300)
    if (!this.wasUnrecorded || this.disk.pids === used.length) this.rules.judgeEnd()
    await this.check()
  }
}

/** Gives how often each rule had something to judge. */
export async function playPlaces({ layout, opening, events }, trace?: (line: string) => void) {
  const history = new History(layout)
  const { clock, lab } = history
  for (const hook of trace ? ['onLine', 'onAcquire', 'onReserve', 'onRelease', 'onFreed'] : []) {
    const judge = lab[hook]
    const name = (each) => (each.unit ? `${each.unit.identity} <- ${each.text}` : (each.user ?? each.name ?? each))
    lab[hook] = (...given) => (trace(`${clock.nowMs()} ${hook} ${given.map(name).join(' ')}`), judge(...given))
  }
  history.acts.approve({ only: undefined })
  await clock.advance(1)
  for (const event of [...opening, ...events]) {
    trace?.(`${clock.nowMs()} ${JSON.stringify(event)}`)
    await history.play(event)
  }
  trace?.(`${clock.nowMs()} All is put right.`)
  await history.finish()
  return history.rules.seen
}
