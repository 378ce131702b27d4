// A Benchgate in memory whose devices are resources of labgrid's places.
import { takePlace, withPlace, watchedPlace, choiceOf } from '../../src/main/app/places/with-place'
import { Bench } from '../../src/main/bench/bench'
import { Places } from '../../src/main/bench/places/places'
import { keyOf } from '../../src/main/bench/places/store'
import { linkOf } from '../../src/main/bench/wiring'
import { parseSetup } from '../../src/main/instruments/setup'
import { planCourse } from '../../src/main/procedure/course'
import { BenchError, orThrow } from '../../src/shared/errors'
import type { Client, Lab } from './places-lab'
import { MAX_V, OVEN, procedure, PROFILES, TRIP } from './project'
import { Disk, type Folder, Process } from './station'

const NEVER = new Promise<never>(() => {})
const STAYS = new AbortController().signal
const BUSY = new BenchError('busy', 'The bench is in use.', '')
const POWER = ['psu', 'aux'].flatMap((name) => [`{ set: ${name}.voltage, to: 5 V }`, `{ set: ${name}.output, to: on }`])
const RAILS = ['psu', 'aux'].map((name) => `{ measure: ${name}.rail, expect: 5 V ± 2 % }`)
const TESTS = {
  rail: [POWER, RAILS],
  soak: [[...POWER, '{ wait: 1500 ms }', ...RAILS]],
  // No serial port closes to tell of a kick.
  lan: [[...POWER.slice(0, 2), '{ wait: 600 ms }', RAILS[0], RAILS[0]]],
}

export interface LabLayout {
  /** The one place that bench.yaml names. Without it, it takes any by their tag. */
  only?: string
  leavesOn: boolean
  trip: boolean
  test: keyof typeof TESTS
}

const projects = new Map()

function projectOf({ only, leavesOn, trip, test }: LabLayout) {
  const supply = (name: string) =>
    `profile: ./supply.yaml, labgrid: ${name}, params: { channel: 1 }, limits: { voltage: 0 V to ${MAX_V} V }`
  const text = `version: 1
labgrid: { coordinator: lab, ${only ? `place: ${only}` : 'tags: { board: dcdc }'} }
devices:
  psu: { ${supply('psu')}${leavesOn ? ', finish: [{ set: voltage, to: 3 V }]' : ''} }
  aux: { ${supply('aux')} }
  oven: { profile: ./oven.yaml, labgrid: oven }
${trip ? `trips: [{ watch: oven.temperature, expect: at most ${TRIP.maxC} °C, every: ${TRIP.everyMs} ms, max_gap: ${TRIP.gapMs} ms }]` : ''}
`
  const key = text + test
  const profiles = [
    { reference: './supply.yaml', text: PROFILES.named },
    { reference: './oven.yaml', text: OVEN },
  ]
  if (!projects.has(key)) {
    const setup = parseSetup({ bench: { file: 'bench.yaml', text }, profiles })
    const procedures = { validation: procedure('validation', TESTS[test], 'psu') }
    projects.set(key, { procedures, setup, failure: null, candidate: { hash: key, terms: key } })
  }
  return projects.get(key)
}

export class LabDisk extends Disk {
  readonly locks = new Map()
  /** Whether a write of a lock's record never ends. */
  hangs = false
  readonly held: (() => void)[] = []
}

export class LabProcess extends Process implements Client {
  readonly user: string
  readonly told: Client['told'] = new Map()
  toldAsOf = 0
  readonly sessions: Client['sessions'] = new Set()
  readonly places: Places
  /** The benches of a validation on several places. */
  readonly beside = new Map<string, Bench>()
  /** The places that have been lost, and whose endings are under way. */
  readonly ending: string[] = []
  /** As much of the core as it takes to get a place. */
  private readonly core

  constructor(
    private readonly lab: Lab,
    disk: LabDisk,
    folder: Folder,
  ) {
    super({ clock: lab.clock, ports: {} } as never, disk, folder)
    const { log, pid, path } = this
    const { outputs, broker } = this.bench
    const ports = { log, outputs, clock: broker.clock }
    this.user = `station/${path}`
    this.places = new Places({
      ...ports,
      user: this.user,
      owner: { workspace: path, store: path, pid },
      dial: (_address, _user, events) => lab.dial(this, events),
      store: this.lockStore(disk),
      isOpen: async ({ store }) => disk.owners.get(store).alive,
      vacate: (place) => this.bench.vacate(place),
      lost: async (place, detail) => {
        this.ending.push(place)
        await this.bench.placeLost(place, detail)
        this.ending.splice(this.ending.indexOf(place), 1)
      },
    })
    const { places } = this
    const bench = (this.bench = new Bench({ ...ports, places, wiring: this.wireLab() as never }))
    const wiring = { findSimulators: async () => {} }
    this.core = { bench, places, wiring, ledger: log, leaving: () => STAYS, refresh: () => bench.refresh() }
  }

  override get project() {
    return projectOf(this.folder.layout as never)
  }

  override async open() {
    await this.places.refresh()
    await super.open()
  }

  override kill() {
    super.kill()
    for (const socket of this.lab.sockets) if (socket.link?.owner === this) socket.link = null
    for (const session of this.lab.sessions) if (session.client === this) session.end()
  }

  /** `begin` is given the place and the ticket, in its turn. It throws its refusal. */
  atOnePlace(name: string | undefined, byHand: boolean, begin: (place: string, ticket) => unknown) {
    const { bench } = this
    const { ticket } = bench
    const admit = byHand
      ? () => orThrow(bench.obstacle() && !this.isByHand ? BUSY : this.admitHand())
      : () => orThrow(bench.obstacle() ?? this.plan(bench, name).permit)
    const want = { name, waits: !byHand, caller: Symbol(), ticket, admit }
    return withPlace(this.core, want, (place) => this.request(async () => begin(place ?? undefined, ticket)))
  }

  /** As the command for several places does it. `begin` gives the run's end. */
  atSeveralPlaces(names: string[], ticket, begin: (place: string, ticket, bench: Bench) => Promise<unknown>) {
    const { bench: whole, core } = this
    whole.requireFree()
    const choice = choiceOf(this.plan(whole).permit.approval)
    if (watchedPlace(core)) throw BUSY
    const idle = orThrow(whole.admit({ purpose: 'rehearsal', candidate: null }))
    const turn = whole.begin(idle, ticket, { caller: Symbol(), obstacle: () => BUSY })
    const opened = names.map((name) => ({ name, ...whole.openAt(name, {}) }))
    const each = opened.map(async ({ name, bench }) => {
      const { ticket } = bench
      this.beside.set(name, bench)
      const admit = () => this.plan(bench, name).permit
      const use = await takePlace(core, { choice, name, waits: true, signal: ticket, admit })
      const begun = await this.request(async () => ({ ended: begin(name, ticket, bench) })).finally(use.done)
      await begun['ended']
    })
    return Promise.allSettled(each).then(async (results) => {
      await Promise.all(opened.map(({ close }) => close()))
      this.beside.clear()
      await turn.end({ cause: 'completed', detail: 'Each place has ended.' }, 'abort')
      turn.release()
      for (const { reason } of results as never[]) if (reason && !(reason instanceof BenchError)) throw reason
    })
  }

  private get isByHand() {
    return this.bench.turn?.access.permit.purpose === 'hand'
  }

  private admitHand() {
    return this.bench.admit({ purpose: 'hand', candidate: this.project.candidate })
  }

  private plan(bench: Bench, place?: string) {
    return planCourse(bench, this.log.state, this.project, { procedure: 'validation', attended: false, place })
  }

  private lockStore(disk: LabDisk) {
    const change = async (make: () => void) => {
      if (disk.hangs) await new Promise<void>((resolve) => disk.held.push(resolve))
      return this.alive ? make() : NEVER
    }
    return {
      read: async () => [...disk.locks.values()].map((text) => JSON.parse(text)),
      remove: (lock) => change(() => disk.locks.delete(keyOf(lock))),
      write: (lock) =>
        change(() => {
          if (disk.full) throw new BenchError('ledger', 'The disk is full.', '')
          disk.locks.set(keyOf(lock), JSON.stringify(lock))
        }),
    }
  }

  private wireLab() {
    const { lab } = this
    const open = async ({ port }) => {
      const connect = async (events) => {
        const socket = lab.sockets.find((each) => each.port === port)
        if (!this.alive) return NEVER
        if (!socket || socket.link) throw new BenchError('device', `Port ${port} takes no connection.`, '')
        const link = (socket.link = { ...events, owner: this, opened: ++lab.order })
        return {
          write: async (bytes) => void (socket.link === link && socket.unit.receive(bytes.toString().trim(), this)),
          close: async () => void (socket.link === link && (socket.link = null)),
        }
      }
      return { address: `lab:${port}`, connect }
    }
    const claim = async ({ connection }, _unit, isSafeList) => ({
      ...(await this.places.locate(connection, isSafeList, open as never)),
      simulated: false,
      release: async () => {},
    })
    return { linkOf, isSimulated: () => false, claim }
  }
}
