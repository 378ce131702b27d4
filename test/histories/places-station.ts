// A Benchgate in memory whose devices are resources of labgrid's places.
import { HeldResults } from '../../src/main/app/leases/held-results'
import { planLease } from '../../src/main/app/leases/plan'
import { choiceOf, placeWanted, takePlace, watchedPlace, withPlace } from '../../src/main/app/places/with-place'
import { Bench } from '../../src/main/bench/bench'
import { Places } from '../../src/main/bench/places/places'
import { keyOf } from '../../src/main/bench/places/store'
import { linkOf, StationWiring } from '../../src/main/bench/wiring'
import { parseSetup } from '../../src/main/instruments/setup'
import { planCourse } from '../../src/main/procedure/course'
import { BenchError, orThrow } from '../../src/shared/errors'
import { type Command, GRACE_MS, lendAt } from './places-command'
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
  gated: [[`{ run: [script], devices: [psu, aux], gated: true, grace: ${GRACE_MS} ms }`]],
  // Benchgate keeps the supply on the serial port.
  leased: [[...POWER.slice(2), `{ run: [script], devices: [psu], grace: ${GRACE_MS} ms }`]],
}
/** Its second step sends more than a safe list does. */
const SHUTDOWN = [
  ['{ set: aux.output, to: off }', '{ wait: 100 ms }', '{ set: psu.output, to: off }'],
  ['{ set: psu.voltage, to: 1 V }'],
]
const RELEASED = { cause: 'completed', detail: 'Released.' } as const

export interface LabLayout {
  /** The one place that bench.yaml names. Without it, it takes any by their tag. */
  only?: string
  leavesOn: boolean
  trip: boolean
  shutdown?: boolean
  test: keyof typeof TESTS
}

/** What a place is wanted for. The last is a lease or a gated command. */
export type Wanted = 'validation' | 'shutdown' | 'hand' | { devices: string[]; gated: boolean }

const projects = new Map()

function projectOf({ only, leavesOn, trip, shutdown, test }: LabLayout) {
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
  const key = text + test + shutdown
  const profiles = [
    { reference: './supply.yaml', text: PROFILES.named },
    { reference: './oven.yaml', text: OVEN },
  ]
  if (!projects.has(key)) {
    const setup = parseSetup({ bench: { file: 'bench.yaml', text }, profiles })
    const procedures = {
      validation: procedure('validation', TESTS[test], 'psu'),
      ...(shutdown && { shutdown: procedure('shutdown', SHUTDOWN, 'psu') }),
    }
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
  readonly sessions: Client['sessions'] = new Set()
  readonly places: Places
  /** The benches of a validation on several places. */
  readonly beside = new Map<string, Bench>()
  /** The places that have been lost, and whose endings are under way. */
  readonly ending: string[] = []
  readonly commands = new Set<Command>()
  /** The turn of the last lease that was held open with no command. */
  notebook = null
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
      dial: (_address, _user, events, signal) => lab.dial(this, events, signal),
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
  atOnePlace(name: string | undefined, work: Wanted, begin: (place: string | undefined, ticket) => unknown) {
    const { bench } = this
    const { ticket } = bench
    const admit = () => {
      if (work === 'hand') return orThrow(bench.obstacle() && !this.isByHand ? BUSY : this.admitHand())
      if (typeof work === 'string') return orThrow(bench.obstacle() ?? this.plan(bench, name, work).permit)
      return orThrow(
        bench.obstacle() ?? planLease(bench, this.project, { devices: work.devices, gated: work.gated }).permit,
      )
    }
    const optional = work === 'shutdown'
    const want = { name, waits: work !== 'hand' && !optional, optional, caller: Symbol(), ticket, admit }
    return withPlace(this.core, want, (place) => this.request(async () => begin(place ?? undefined, ticket)))
  }

  placeOfShutdown(place: string | undefined) {
    return placeWanted(this.core, { procedure: 'shutdown', attended: false, place })
  }

  override lend = (bench: Bench, access, terms, hooks) => lendAt(this, bench, access, terms, hooks)

  /** A lease or a gated command with no run around it. Gives what its command reported, once the bench is back. */
  holdLease({ devices: names, gated, command, graceMs }, place: string, ticket, begun: () => void) {
    const { bench } = this
    bench.requireFree()
    const { permit, devices } = planLease(bench, this.project, { devices: names, gated, place })
    const turn = bench.begin(permit, ticket, { caller: Symbol(), obstacle: () => BUSY })
    if (command === null) this.notebook = turn
    begun()
    const results = new HeldResults()
    const hooks = {
      reported: (measurement) => results.add(measurement),
      failed: () => void turn.end({ cause: 'failed', detail: 'A fault at the gate.' }, 'abort'),
    }
    return this.lend(bench, turn.access, { devices, gated, command, graceMs }, hooks)
      .catch((error) => (error instanceof BenchError ? null : Promise.reject(error)))
      .then(async (outcome) => {
        const endedWell = outcome && !outcome.exitCode && results.view.shortfalls.length === 0
        const { ending } = await turn.end(RELEASED, endedWell ? 'finish' : 'abort')
        if (outcome) results.conclude(ending, outcome.fault, 0)
        turn.release()
        return results
      })
  }

  /** Opens a port of the exporter, for Benchgate or for a leased command. */
  async connect(port: number, events) {
    const { lab } = this
    const socket = lab.sockets.find((each) => each.port === port)
    if (!this.alive) return NEVER
    if (!socket || socket.link) throw new BenchError('device', `Port ${port} takes no connection.`, '')
    const link = (socket.link = { ...events, owner: this, opened: ++lab.order })
    return {
      write: async (bytes) => void (socket.link === link && socket.unit.receive(bytes.toString().trim(), this)),
      close: async () => void (socket.link === link && (socket.link = null)),
    }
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

  private plan(bench: Bench, place?: string, procedure: 'validation' | 'shutdown' = 'validation') {
    return planCourse(bench, this.log.state, this.project, { procedure, attended: false, place })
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
    const open = async ({ port }) => ({ address: `lab:${port}`, connect: (events) => this.connect(port, events) })
    const claim = async ({ connection }, _unit, isSafeList) => ({
      ...(await this.places.locate(connection, isSafeList, open as never)),
      simulated: false,
      release: async () => {},
    })
    const handOver = async ({ connection }) => {
      const { port } = await this.places.reach(connection)
      return { port: String(port), nodes: [], release: async () => {} }
    }
    const { addressesOf } = StationWiring.prototype
    return { linkOf, isSimulated: () => false, claim, handOver, addressesOf: addressesOf.bind(this) }
  }
}
