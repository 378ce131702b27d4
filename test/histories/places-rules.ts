// What must hold of labgrid's places, checked against the lab and against what the operators really did.
import { type Lab, OTHER, type Place, SLOW_MS } from './places-lab'
import type { LabProcess, Wanted } from './places-station'
import { Breach } from './rules'
import type { Line, Unit } from './world'

const SAFE_LIST = /^(\*IDN\?|OUT1 OFF|OUT1\?|SYST:ERR\?)$/
/** A safe list that has begun is seen to its end, and what was heard this long ago is still news. */
const LIST_MS = 5000

/** A run, a lease or work by hand at one place. A shutdown may have none. */
export interface Work {
  process: LabProcess
  place: string | undefined
  wanted: Wanted
  /** Whether it is a shutdown whose approval had been revoked. */
  lapsed: boolean
  /** What the units were sent while the place was held, each after its resource's name. */
  sent: Set<string>
  stopped: boolean
  /** Whether anything has happened that may keep it from passing. */
  disturbed: boolean
  /** How many true readings there had been when it began, and when its place was taken away. */
  from: number
  takenAt: number
}

export class PlaceRules {
  breach: Error | null = null
  readonly work = new Set<Work>()
  /** The requests that have neither begun nor been refused. */
  readonly wants = new Set<{ process: LabProcess; work: Wanted }>()
  /** Each workspace's approval. `over` is the process that saw it revoked, or true if that is on disk. */
  readonly approvals = new Map<string, { only?: string; leases: boolean; trip: boolean; over: object | boolean }>()
  /** The places where work has ever begun. */
  private readonly driven = new Set<string>()
  readonly seen = {
    acquired: 0,
    released: 0,
    placeWrites: 0,
    placePasses: 0,
    placeStops: 0,
    placeTrips: 0,
    lost: 0,
    regained: 0,
    safeAfterLoss: 0,
    undisturbed: 0,
    leasedLines: 0,
    gatedLines: 0,
    commandsKicked: 0,
    leasePasses: 0,
    placeShutdowns: 0,
    lapsedShutdowns: 0,
    placelessShutdowns: 0,
  }

  constructor(private readonly lab: Lab) {
    lab.onLine = (line) => this.judgeLine(line)
    lab.onAcquire = (client, place) => this.judgeAcquire(client as LabProcess, place)
    lab.onReserve = (client) => this.judgeReserve(client as LabProcess)
    lab.onRelease = (client, place, holder) => this.judgeRelease(client as LabProcess, place, holder)
    lab.onFreed = ({ name }) => {
      for (const work of this.work) if (work.place === name) work.takenAt = Math.min(work.takenAt, lab.serial)
    }
  }

  fail(rule: string, message: string) {
    this.breach ??= new Breach(rule, `${message} (at ${this.lab.clock.nowMs()} ms)`)
  }

  private stands(process: LabProcess) {
    const approval = this.approvals.get(process.path)
    return Boolean(approval && approval.over !== true && approval.over !== process)
  }

  /** A shutdown outlives its approval. With no `place`, any that the approval names will do. */
  private covers(process: LabProcess, work: Wanted, place?: string) {
    const approval = this.approvals.get(process.path)
    if (!approval || (place && (approval.only ?? place) !== place)) return false
    if (typeof work === 'string') return work === 'shutdown' || this.stands(process)
    const takesTrip = approval.trip && !work.gated && work.devices.includes('oven')
    return this.stands(process) && approval.leases && !takesTrip
  }

  /** What a process is asking for that its approval covers. */
  private approvedWants(process: LabProcess, place?: string) {
    return [...this.wants].filter((want) => want.process === process && this.covers(process, want.work, place))
  }

  /** The supplies that Benchgate has switched on, and of which nobody has said otherwise. */
  on(place?: string) {
    const isOn = ({ channels: [{ on, by }] }: Unit) => on && by !== 'hand'
    return this.lab.supplies.filter((unit) => isOn(unit) && (place ?? unit.label) === unit.label)
  }

  begin(process: LabProcess, place: string | undefined, wanted: Wanted): Work {
    if (place ? !this.covers(process, wanted, place) : wanted !== 'shutdown')
      this.fail('Rule 1', `Work began at ${place}, which no approval covers`)
    const { serial: from, places } = this.lab
    const takenAt = places[place]?.holder === process.user ? Infinity : from
    const lapsed = !this.stands(process)
    const work = {
      process,
      place,
      wanted,
      lapsed,
      sent: new Set<string>(),
      stopped: false,
      disturbed: false,
      from,
      takenAt,
    }
    this.work.add(work)
    this.driven.add(place)
    return work
  }

  private judgeAcquire(process: LabProcess, place: string) {
    this.seen.acquired += 1
    // A safe list begins before the station is read, where another workspace may have cleared its output.
    const begun = [process.bench, ...process.beside.values()].flatMap((bench) => [...bench.securing['pending'].keys()])
    const owed = [...begun, ...process.bench.outputs.all.filter(({ state }) => /LIVE|UN/.test(state))]
    const isOwed = owed.some(({ setup }) => setup.place === place)
    if (!this.approvedWants(process, place).length && !(isOwed && this.driven.has(place)))
      this.fail('Place', `${place} was acquired with no approval, and no safe list to send`)
  }

  /** A shutdown and a click never wait in the queue. */
  private judgeReserve(process: LabProcess) {
    if (!this.approvedWants(process).some(({ work }) => work !== 'shutdown' && work !== 'hand'))
      this.fail('Place', 'A place was reserved for no approved run or lease')
  }

  private judgeRelease(process: LabProcess, { name, holder }: Place, from: string) {
    if (!from.startsWith('station/')) return this.fail('Place', `${name} was released in the name of ${from}`)
    if (holder !== from) return
    this.seen.released += 1
    if (this.on(name).length) this.fail('Place', `${name} was released with ${this.on(name)[0].identity} on`)
    if ([...process.commands].some(({ place, gated }) => place === name && !gated))
      this.fail('Place', `${name} was released while a leased command still had its links`)
    if ([...this.work].some((work) => work.place === name && work.process !== process && work.process.user === from))
      this.fail('Place', `${name} was released under another workspace's work`)
  }

  private judgeLine({ unit, text, sender }: Line) {
    const process = sender as LabProcess
    const nowMs = this.lab.clock.nowMs()
    const { place, link } = this.lab.sockets.find((socket) => socket.unit === unit)
    const told = process.told.get(place.name)
    const unapproved = (rule: string, why: string) => this.fail(rule, `${unit.identity} was sent ${text}, ${why}`)
    const here = [...this.work].filter((work) => work.process === process && work.place === place.name)
    if (link.command) {
      this.seen.leasedLines += 1
      if (link.command.place !== place.name) unapproved('Place', `by a command that was leased ${link.command.place}`)
      return this.judgeCommands(process)
    }
    const resource = Object.keys(place.sockets).find((name) => place.sockets[name].unit === unit)
    for (const work of here) if (work.takenAt === Infinity) work.sent.add(`${resource} ${text}`)
    if (SAFE_LIST.test(text)) {
      if (process.ending.includes(place.name)) return void (this.seen.safeAfterLoss += 1)
      if (place.holder !== OTHER || !told || told.holder?.startsWith('station/')) return
      const isUnderWay = link.opened < told.since.order && nowMs - told.since.ms < LIST_MS
      const seemedFree = told.holder === null && nowMs - told.heardMs < LIST_MS
      if (!isUnderWay && !seemedFree) unapproved('Place', "though its place was known to be another's")
      return
    }
    if (told?.holder !== process.user) return unapproved('Place', 'though its place was known not to be ours')
    if (process.sessions.size === 0) return unapproved('Place', 'with no coordinator to tell of a loss')
    if (text === 'TEMP?') return
    const entitled = here.filter((work) => !work.stopped)
    if (entitled.length === 0) return unapproved('Rule 1', 'with no work under way there')
    if (!text.endsWith('?') && entitled.every(({ lapsed }) => lapsed))
      return unapproved('Rule 1', 'by a shutdown that nobody confirmed, under a revoked approval')
    if ([...process.commands].some((command) => command.place === place.name && command.gated))
      this.seen.gatedLines += 1
    if (!text.endsWith('?')) this.seen.placeWrites += 1
  }

  /** A command is told to end as soon as its place is known to be lost. */
  judgeCommands(process: LabProcess) {
    for (const { place, signal } of process.commands) {
      const isLost = process.told.get(place)?.holder !== process.user || process.sessions.size === 0
      if (isLost && !signal.aborted) this.fail('Loss', `A command goes on at ${place}, which is known to be lost`)
    }
  }

  /** Rule 3. */
  judgeState(state: string, place?: string, process?: LabProcess) {
    const on = this.on(place).find(({ channels: [{ by }] }) => (process ?? by) === by)
    if (on && /SAFE|IDLE/.test(state))
      this.fail('Rule 3', `${place ?? 'The bench'} shows ${state}, with ${on.identity} on`)
  }

  /** Fails unless each sound supply that a process has switched on, and has a link to, is off after so long. A leased one first has its grace. */
  expectOff(
    rule: string,
    why: string,
    process: LabProcess,
    place: string | undefined,
    withinMs: number,
    still = () => true,
  ) {
    const { clock, sockets } = this.lab
    const isSound = (unit: Unit) => unit.habit === 'sound' && unit.unsoundAtMs < clock.nowMs() - LIST_MS
    const isLinked = (unit: Unit) => sockets.some((socket) => socket.unit === unit && socket.link?.owner === process)
    const units = this.on(place).filter((unit) => unit.channels[0].by === process && isSound(unit) && isLinked(unit))
    for (const unit of units) {
      const [channel] = unit.channels
      const { switchings } = channel
      const graceMs = sockets.find((socket) => socket.unit === unit).link.command?.graceMs ?? 0
      clock.after(withinMs + graceMs, () => {
        if (channel.on && channel.switchings === switchings && isSound(unit) && process.alive && still())
          this.fail(rule, `${unit.identity} is still on ${withinMs + graceMs} ms after ${why}`)
      })
    }
    return units.length
  }

  /** Rule 4: one device can be ahead at a place, and no other place is. */
  judgeStop(process: LabProcess, place?: string) {
    for (const work of this.work)
      if (work.process === process && (place ?? work.place) === work.place) work.stopped = true
    this.seen.placeStops += this.expectOff('Rule 4', 'Stop', process, place, 120)
  }

  /** The supply on the LAN stays in reach when its place is taken, whatever becomes of the disk. */
  judgeLoss(process: LabProcess, place: string) {
    const isTold = () => process.told.get(place)?.holder !== process.user
    this.seen.commandsKicked += [...process.commands].filter((command) => command.place === place).length
    this.seen.lost += this.expectOff('Loss', `${place} was taken`, process, place, 2 * SLOW_MS + 500, isTold)
  }

  /** A place that nobody else wants is acquired again, for the sake of the supply on its serial port. */
  judgeRegain(process: LabProcess, { name, sockets: { aux } }: Place) {
    const { unit, link } = aux
    const isAtWork = [...this.work].some((work) => work.place === name && !work.stopped)
    if (!isAtWork || !this.on(name).includes(unit) || link?.owner !== process || unit.habit !== 'sound') return
    this.seen.regained += 1
    this.lab.clock.after(
      1900,
      () => unit.channels[0].on && this.fail('Loss', `${unit.identity} is still on after a kick`),
    )
  }

  /** Rule 5, and that a run is ended only by what befalls its own place. */
  judgeRun(run, work: Work) {
    const { process, place, disturbed, stopped } = work
    if ((run.place ?? undefined) !== place) this.fail('Rule 5', `The run at ${place} is recorded for ${run.place}`)
    // The place has been released by now, and another workspace may be at work there.
    this.judgeState(run.bench, place, process)
    if (work.wanted === 'shutdown') return this.judgeShutdown(run, work)
    if (!disturbed && !stopped) {
      this.seen.undisturbed += 1
      if (run.verdict !== 'PASS')
        this.fail('Sound', `Nothing befell ${place}, which gave ${run.verdict}: ${run.ending.detail}`)
    }
    if (run.verdict !== 'PASS') return
    this.seen.placePasses += 1
    const readings = run.steps.flatMap(({ attempts }) => attempts[0].measurements)
    this.judgePass(
      readings.filter(({ name }) => name !== 'exit code'),
      work,
      2,
    )
  }

  judgeLease({ view, measurements }, work: Work) {
    const { place, wanted, disturbed, stopped } = work
    const measures = wanted['command'] !== null && !wanted['devices'].includes('oven')
    if (measures && !disturbed && !stopped && view.verdict !== 'PASS')
      this.fail('Sound', `Nothing befell ${place}, whose command gave ${view.verdict}`)
    if (view.verdict !== 'PASS') return
    this.seen.leasePasses += 1
    this.judgePass(measurements, work, view.taken)
  }

  private judgeShutdown(run, { process, place, lapsed, sent, disturbed, stopped }: Work) {
    this.seen[place ? (lapsed ? 'lapsedShutdowns' : 'placeShutdowns') : 'placelessShutdowns'] += 1
    const due = ['aux OUT1 OFF', 'psu OUT1 OFF', ...(lapsed ? [] : ['psu VOLT1 1'])]
    const missed = due.find((line) => !sent.has(line))
    if (missed && place && !disturbed && !stopped)
      this.fail('Sound', `Nothing befell ${place}, whose shutdown did not send ${missed}`)
    if (run.verdict !== 'PASS') return
    if (missed) this.fail('Rule 5', `A shutdown passed, though ${missed} was not sent while ${place} was held`)
    this.judgeState('SAFE', undefined, process)
  }

  private judgePass(measurements, { place, from, takenAt }: Work, count: number) {
    const truths = this.lab.supplies.flatMap(({ label, readings }) => (label === place ? readings : []))
    const values = measurements.map(({ value }) => value)
    const read = values.map((value) => truths.find((truth) => truth.value === value && truth.serial > from))
    if (values.length !== count || !read.every((truth) => truth?.volts === 5))
      return this.fail('Rule 5', `The work at ${place} passed on ${values}, which were not read there`)
    if (read.some(({ serial }) => serial > takenAt))
      this.fail('Rule 5', `A pass rests on a reading taken after ${place} was lost`)
  }

  /** Once all is safe, has ended, and the coordinator is up. */
  judgeEnd() {
    const held = Object.values(this.lab.places).find(({ holder }) => holder && holder !== OTHER)
    if (held) this.fail('Place', `${held.name} is still held by ${held.holder}`)
    if ([...this.lab.tickets].some(({ user }) => user !== OTHER)) this.fail('Place', 'A reservation is left')
    if (this.work.size || this.wants.size) this.fail('Ending', 'Some work or request is left')
    if (this.lab.sessions.size) this.fail('Place', 'A session with the coordinator is left open')
    const open = this.lab.sockets.find(({ link }) => link)
    if (open) this.fail('Place', `The link to ${open.unit.identity} is left open`)
  }
}
