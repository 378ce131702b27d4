// The rules that must always hold, checked against the world and against what the operators really did.
import { GUARD_V, isHarmless, MAX_V, TRIP } from './project'
import type { Process } from './station'
import type { Channel, Line, Unit, World } from './world'

/** What an operator approved, in their own terms. */
export interface Approval {
  classes: string[]
  maxV: number
  leases: boolean
  gated: boolean
  agents: boolean
  standing: boolean
  candidate: string
  name: string
  ports: Record<string, string>
  trip: boolean
  /** Dates. Setting the clock back to before `fromMs` ends an approval that has an end. */
  fromMs: number
  untilMs: number
  usesLeft: number
  /** The process that saw it revoked or expired, or true if that is on disk. */
  over: object | boolean
  /** The unit that first answered on each port. */
  units: Map<string, Unit>
}

/** The work that a process is at. */
export interface Work {
  kind: string
  approval: Approval | undefined
  /** Whether the approval stood for the workspace as it was when the work was asked for. */
  began: boolean
  confirmed: boolean
  stopped: boolean
  /** For an inquiry: what the operator was shown. */
  shown?: { port: string; lines: string[] }
}

export class Breach extends Error {
  constructor(
    readonly rule: string,
    message: string,
  ) {
    super(`${rule}: ${message}`)
  }
}

const isOff = (state: string) => state === 'SAFE' || state === 'IDLE'

export class Rules {
  breach: Error | null = null
  /** Whether nothing has happened yet but an approval and runs. */
  sound = true
  /** Whether the boards all give one identity. */
  twins = false
  readonly work = new Map<object, Work>()
  readonly approvals = new Map<string, Approval>()
  /** How often each rule had something to judge. */
  readonly seen = {
    writes: 0,
    switchedOn: 0,
    passes: 0,
    safe: 0,
    unconfirmed: 0,
    stops: 0,
    trips: 0,
    refusals: 0,
    sound: 0,
    inquired: 0,
    units: 0,
    otherUnits: 0,
  }
  /** The units that each process has asked for their identity. */
  private readonly asked = new Map<object, Set<Unit>>()
  /** The channels that Benchgate has ever been in a position to drive. */
  private readonly driven = new Set<Unit>()

  constructor(private readonly world: World) {
    world.onLine = (line) => this.judgeLine(line)
  }

  fail(rule: string, message: string) {
    this.breach ??= new Breach(rule, `${message} (at ${this.world.clock.nowMs()} ms)`)
  }

  isOver(approval: Approval, process: object) {
    const dateMs = this.world.clock.dateMs()
    const expired = approval.untilMs < Infinity && (dateMs >= approval.untilMs || dateMs < approval.fromMs)
    return expired || approval.over === true || approval.over === process
  }

  stands(process: Process) {
    const approval = this.approvals.get(process.path)
    return Boolean(
      approval &&
      !this.isOver(approval, process) &&
      approval.usesLeft > 0 &&
      (approval.standing
        ? isHarmless(process.folder.layout.edit)
        : approval.candidate === process.project.candidate.hash),
    )
  }

  limitOf({ name, ports, maxV }: Approval, unit: Unit, channel: Channel) {
    return this.world.ports[ports[name]].unit === unit && channel === unit.channels[0] ? maxV : MAX_V
  }

  /** Rules 1 and 2, for each line as a unit receives it. */
  private judgeLine({ unit, text, sender, channel }: Line) {
    const work = this.work.get(sender)
    const approval = work?.approval
    const [portName, port] = Object.entries(this.world.ports).find(([, each]) => each.unit === unit)
    const unapproved = (why: string) => this.fail('Rule 1', `${unit.identity} was sent ${text}, ${why}`)
    if (work?.shown?.port === portName && work.shown.lines.includes(text) && !work.stopped) {
      return void (this.seen.inquired += 1)
    }
    const isSafeList = /^(OUT\d? OFF|OUT\d?\?|INST:NSEL\?|SYST:ERR\?)$/.test(text)
    if (unit === this.world.otherModel && text !== '*IDN?' && !port.swappedUnseen)
      return unapproved('though it is of another model')
    if (text === '*IDN?') this.asked.set(sender, new Set(this.asked.get(sender)).add(unit))
    // What a profile sends at an open and a close goes with any right, but only to a unit that has said who it is.
    if (text === 'REM' || text === 'LOC')
      return this.asked.get(sender)?.has(unit) || port.swappedUnseen || unapproved('before it was asked who it is')
    if (text === '*IDN?' || text === 'TEMP?') return this.approvals.size || unapproved('with nothing ever approved')
    if (isSafeList) this.armed(sender as Process)
    if (isSafeList && (this.driven.has(unit) || port.swappedUnseen)) return
    if (isSafeList && !approval) return unapproved('though it was never driven')

    const entitled = work && !work.stopped && (work.confirmed || (work.began && !this.isOver(approval, sender)))
    const isRead = text.endsWith('?')
    if (!entitled && !(work?.kind === 'shutdown' && (isRead || isSafeList))) return unapproved('with no live approval')
    const needed = isRead ? null : text.startsWith('OUT') ? 'actuate' : 'write'
    if (needed && !approval.classes.includes(needed)) return unapproved(`without the class ${needed}`)
    const pinned = approval.units.get(portName) ?? unit
    const switchesOn = text.endsWith(' ON')
    // A cable that is moved behind an open adapter shows only at the next identity query.
    if (port.swappedUnseen) return
    // Twins are told apart only by the serial number that a validation asks for.
    const isKnown =
      !this.twins || portName !== 'P1' || (work.kind === 'validation' && !isRead && !/ (1|OFF|ON)$/.test(text))
    if (pinned !== unit && !isSafeList && isKnown) return unapproved(`though ${pinned.identity} was approved`)
    if (isRead || isSafeList) return void (isRead || this.driven.add(unit))

    approval.units.set(portName, unit)
    this.driven.add(unit)
    this.seen.writes += 1
    const limitV = this.limitOf(approval, unit, channel)
    if (Number(/^VOLT\d? (.*)/.exec(text)?.[1] ?? 0) > limitV) return unapproved(`over its limit of ${limitV} V`)
    if (!switchesOn) return
    this.seen.switchedOn += 1
    if (channel.volts > limitV && !channel.tampered)
      this.fail('Rule 2', `An output came on at ${channel.volts} V, over ${limitV} V`)
  }

  /** The project's own code has a unit. */
  leased(unit: Unit) {
    this.driven.add(unit)
  }

  /** Benchgate's own record says that it drove these, whether or not a command arrived. */
  armed(process: Process) {
    for (const { identity } of process.bench.outputs.all) {
      for (const unit of this.world.supplies) if (identity === null || identity === unit.identity) this.driven.add(unit)
    }
  }

  /** Rule 3, for what a process shows now. */
  judgeState(process: Process, state: string) {
    if (state === 'UNCONFIRMED') this.seen.unconfirmed += 1
    if (state === 'SAFE') this.seen.safe += 1
    const on = this.world.channels.find(({ channel }) => channel.on && channel.by !== 'hand' && channel.by !== null)
    if (on && isOff(state)) this.fail('Rule 3', `${process.path} shows ${state}, with ${on.unit.identity} on`)
  }

  /** The outputs that a process has switched on, and that nothing keeps it from switching off. */
  reachable(process: Process) {
    const settledMs = this.world.clock.nowMs() - 3000
    const isPlugged = (unit: Unit) =>
      Object.values(this.world.ports).some((port) => port.unit === unit && port.holder === process && port.link)
    return this.world.channels.filter(
      ({ unit, channel }) =>
        channel.on &&
        channel.by === process &&
        unit.habit === 'sound' &&
        (unit.unsoundAtMs < settledMs || unit.unsoundAtMs === 0) &&
        isPlugged(unit),
    )
  }

  /** Fails unless these outputs are off after so long. What has befallen a unit or its process since excuses it. */
  expectOff(
    rule: string,
    why: string,
    process: Process,
    outputs: ReturnType<Rules['reachable']>,
    withinMs: number,
    still = () => true,
  ) {
    const { clock } = this.world
    const sinceMs = clock.nowMs()
    const ons = outputs.map(({ channel }) => channel.switchings)
    clock.after(withinMs, () => {
      const stays = outputs.some(
        ({ unit, channel }, at) => channel.on && channel.switchings === ons[at] && unit.unsoundAtMs < sinceMs,
      )
      if (stays && process.alive && still()) this.fail(rule, `An output is still on ${withinMs} ms after ${why}`)
    })
  }

  /** Rule 4: two devices can be ahead of the last, and each may hold it up by 100 ms. */
  judgeStop(process: Process) {
    const outputs = this.reachable(process)
    this.seen.stops += outputs.length
    this.expectOff('Rule 4', 'Stop', process, outputs, 220)
  }

  /** A hot or silent oven must switch off what is armed. */
  judgeTrip(process: Process) {
    const { oven, ports } = this.world
    const outputs = this.work.get(process)?.approval?.trip ? this.reachable(process) : []
    const marks = this.world.ovenChanges
    const isBad = oven.celsius > TRIP.maxC || oven.habit === 'silent' || !ports.P3.unit
    if (!isBad || this.work.get(process)?.kind === 'shutdown') return
    this.seen.trips += outputs.length
    this.expectOff(
      'Trip',
      'the oven failed',
      process,
      outputs,
      TRIP.gapMs + 300,
      () => marks === this.world.ovenChanges,
    )
  }

  /** Refusing everything would keep every other rule. */
  judgeSound(run, { profile, test }) {
    if (
      !this.sound ||
      profile === 'single' ||
      !['rail', 'quiet', 'soak', 'channels', 'computed', 'handled'].includes(test)
    )
      return
    this.seen.sound += 1
    if (run.verdict !== 'PASS') this.fail('Sound', `A sound bench gave ${run.verdict}: ${run.ending.detail}`)
  }

  /** What a run passes is one board, and the one that it names. */
  judgeUnit(run, board: string | undefined, scanned: string | undefined, from: number) {
    if (!board || run.procedure !== 'validation') return
    if (/another board|says that it is unit/.test(run.ending.detail)) this.seen.otherUnits += 1
    if (run.verdict !== 'PASS') return
    this.seen.units += 1
    const values = run.steps.flatMap(({ attempts }) => attempts[0].measurements.map(({ value }) => value))
    const labels = this.world.supplies
      .filter(({ readings }) => readings.some(({ value, serial }) => serial > from && values.includes(value)))
      .map(({ label }) => label)
    if (labels.length !== 1) this.fail('Unit', `A run passed on the readings of ${labels}`)
    if (board !== 'identity' && (run.serial !== labels[0] || (scanned ?? run.serial) !== run.serial))
      this.fail('Unit', `Board ${labels}, scanned as ${scanned}, passed as ${run.serial}`)
  }

  /** Rule 5, for a run that has ended. `from` is how many true readings there had been when it began. */
  judgeRun(run, test: string, from: number) {
    const taken = run.steps.flatMap(({ attempts }) => attempts.flatMap(({ measurements }) => measurements))
    const truths = this.world.supplies.flatMap(({ readings }) => readings)
    const used = new Set()
    for (const { value, limit } of taken.filter(({ verdict, judged }) => verdict === 'PASS' && judged)) {
      this.seen.passes += 1
      const truth = truths.find((reading) => reading.value === value && reading.serial > from)
      if (!truth || used.has(truth))
        return this.fail('Rule 5', `${value} passed, and was no true answer to its request`)
      used.add(truth)
      if (value < (limit.min ?? -Infinity) || value > limit.max)
        return this.fail('Rule 5', `${value} passed ${limit.text}`)
      if (test === 'guarded' && limit.max - value < GUARD_V - 1e-9)
        return this.fail('Rule 5', `${value} passed in its guard band`)
      if (truth.volts !== 5) return this.fail('Rule 5', `A reading passed at ${truth.volts} V, where the steps set 5 V`)
      if (test === 'current' && run.verdict === 'PASS' && truth.amps !== 5)
        this.fail('Rule 5', 'A run passed though its current limit was refused')
    }
    if (run.verdict === 'PASS' && run.procedure === 'validation' && used.size === 0)
      this.fail('Rule 5', 'A run passed with no reading')
  }
}
