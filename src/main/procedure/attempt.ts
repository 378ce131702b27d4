import { setImmediate } from 'node:timers/promises'
import type { Measurement } from '../../shared/model/run'
import { describeSettings } from '../../shared/points'
import { takeReading, verified } from '../bench/measure'
import { type Subject, toMeasurement } from '../gate/reading'
import { underGuardBand } from '../gate/uncertainty'
import type { Command } from '../instruments/model'
import { nearestSetting } from '../instruments/nearest'
import { nameOf } from '../instruments/wire'
import {
  type Action,
  type Calc,
  type ComputedSet,
  flatten,
  isLoop,
  type Loop,
  type MeasureAction,
  sizeOf,
  variablesIn,
} from './actions'
import { askOperator, confirmStep } from './asking'
import type { AttemptContext } from './attempt-context'
import type { Condition } from './calc'
import type { CaptureAction } from './capture-action'
import { CommandAsking } from './command-asking'
import { describeStepAction } from './describe'
import { hasLimit, withLimits } from './expectation'
import { type Conclusion, Findings, OUTSIDE_LOOPS, type Place, type Use } from './findings'
import { judgeExit, runCommand, SKIPPED, subjectOf } from './handing'
import type { RunAction } from './handing-actions'
import { HeldReadings } from './held-readings'
import type { Listen } from './console/listen-action'
import { listen, listenSubject } from './console/listening'
import type { PlannedStep } from './plan'
import { Reporting } from './reporting'
import { measureAtLength } from './samples'
import { StepCaptures } from './step-captures'
import { StepTraces } from './step-traces'

const POINTS_AT_ONCE = 50
/** The actions that a console's log shows between its lines. */
const LOGGED = ['set', 'computed-set', 'do', 'run', 'listen']
const NO_VALUE = 'has no value: a reading that it needs is missing, or it divides by zero.'

const unmet = ({ text }: Condition): string => `The condition "${text}" does not hold.`

/** One try at one step. */
export class StepAttempt {
  /** The place of each loop in the attempt's `sweeps`. */
  private readonly loops = new Map<Loop, number>()
  private sweeps = 0
  private readonly findings: Findings
  private readonly reporting: Reporting
  private readonly captures: StepCaptures
  private readonly traces: StepTraces
  private readonly held: HeldReadings<{ use: Use; place: Place }>
  /** Whether any action was carried out, and the last condition that left one out. */
  private acted = false
  private passedOver: Condition | null = null

  constructor(private readonly context: AttemptContext) {
    this.findings = new Findings(context.values, context.emit)
    this.reporting = new Reporting(context, this.findings, () => this.sweeps++)
    this.captures = new StepCaptures(context, this.findings)
    this.traces = new StepTraces(context, this.findings, (command) => this.drive(command))
    this.held = new HeldReadings(context.broker, context.access)
  }

  async perform(planned: PlannedStep): Promise<Conclusion> {
    const { step, actions, when } = planned
    const { values, consoles, access } = this.context
    const place = OUTSIDE_LOOPS
    const applies = when ? this.decide(when, place) : true
    if (when && applies === false) return { outcome: 'not-applicable', reason: unmet(when), halts: false }
    if (typeof applies === 'object') return applies
    this.context.unit?.mayHaveChanged()
    await consoles?.beginStep(access, planned)
    if (!actions) consoles?.note(`By hand: ${step.prose}`)
    if (!actions) {
      const answered = await confirmStep(this.context, step, (action) => this.run(action, place))
      if (!answered.halts) await this.context.unit?.settle(access, true)
      return answered
    }
    this.context.setUp.beginStep(flatten(actions).filter((action) => action.kind === 'measure'))
    const early = (await this.performAll(actions, place)) ?? (await this.verify(place))
    // The safe lists do not wait for a file to be closed.
    if (!early?.halts) await this.captures.close()
    if (!early?.halts) await this.context.unit?.settle(access)
    if (early) values.spoil(variablesIn(actions))
    if (early || this.acted || !this.passedOver) {
      return early ?? { outcome: 'ran', reason: this.findings.reason, halts: false }
    }
    return { outcome: 'not-applicable', reason: unmet(this.passedOver), halts: false }
  }

  /** Whether a condition holds. One that cannot be decided ends the run, since what follows may depend on it. */
  private decide(when: Condition, place: Place): boolean | Conclusion {
    return when.holds(this.context.values) ?? this.haltAt('Condition', `"${when.text}" ${NO_VALUE}`, place)
  }

  private haltAt(name: string, missing: string, place: Place): Conclusion {
    const atMs = this.context.broker.clock.dateMs()
    return this.findings.takeDoubt({ name, origin: 'calc' }, missing, atMs, { ...place, lenient: false }) as Conclusion
  }

  /** Gives a conclusion when the step ends before its last action. */
  private async performAll(actions: Action[], place: Place): Promise<Conclusion | null> {
    const { emit, estimate, trail, checkpoint } = this.context
    for (const action of actions) {
      const unverified = this.held.mayWaitFor(action) ? null : await this.verify(place)
      if (unverified) return unverified
      const applies = action.when ? this.decide(action.when, place) : true
      if (typeof applies === 'object') return applies
      if (action.when && !applies) {
        this.passedOver = action.when
        if (!place.point) emit({ type: 'log', text: `Left out: ${describeStepAction(action)}. ${unmet(action.when)}` })
        continue
      }
      const unknown = await this.context.unit?.before(action, this.context.access, place.point !== null)
      if (unknown) return (await this.verify(place)) ?? this.haltAt('Serial number', unknown, place)
      this.acted ||= !isLoop(action) || action.kind === 'sweep'
      estimate.beginAction(action)
      if (!place.point && (action.kind === 'wait' || action.kind === 'capture')) this.showProgress()
      const early = await this.performOne(action, place)
      if (early) return early
      trail.afterCommand = action.kind === 'set' || action.kind === 'computed-set' || action.kind === 'do'
      await checkpoint()
    }
    return null
  }

  private async performOne(action: Action, place: Place): Promise<Conclusion | null> {
    const { access, emit, pace } = this.context
    access.signal.throwIfAborted()
    this.traces.before(action)
    if (LOGGED.includes(action.kind)) this.context.consoles?.note(describeStepAction(action))
    if (isLoop(action)) return this.loop(action, place)
    if (action.kind === 'ask') return askOperator(this.context, this.findings, action, place)
    if (action.kind === 'calc') return this.calculate(action, place)
    if (action.kind === 'computed-set') return this.setComputed(action, place)
    if (action.kind === 'run') return this.run(action, place)

    const text = describeStepAction(action)
    emit({ type: 'activity', text })
    if (action.kind === 'capture') return this.capture(action, place)
    if (action.kind === 'trace') return this.traces.trace(action, place)
    if (action.kind === 'screenshot') return this.traces.screenshot(action, place)
    if (action.kind === 'listen') return this.listen(action, place)
    if (action.kind === 'measure') return this.measure(action, place)
    await (action.kind === 'wait' ? pace.wait(action, access.signal) : this.drive(action))
    if (!place.point) emit({ type: 'log', text })
    return null
  }

  private async run(action: RunAction, place: Place): Promise<Conclusion | null> {
    const { emit, rehearsal } = this.context
    if (rehearsal && !action.gated) return this.skip(action, place)
    emit({ type: 'activity', text: describeStepAction(action) })
    // A result that falls short ends the step only when the command has ended by itself.
    let fellShort = false
    const reported = (measurement: Measurement): void => {
      const judged = action.guardsReadings ? underGuardBand(measurement) : measurement
      if (this.reporting.take(judged, action.check, place)) fellShort = true
    }
    const asking = new CommandAsking(this.context, reported)
    const ended = await runCommand(this.context, action, {
      ask: (asked, signal) => asking.ask(asked, signal),
      reported,
    })
    emit({ type: 'activity', text: null })
    // Nothing goes on after a fault at the gate, whatever `on_fail` says.
    if ('fault' in ended) {
      this.findings.take(ended.fault, action.check, place)
      return { outcome: 'ran', reason: ended.fault.reason, halts: true }
    }
    await asking.settled()
    const halted = this.findings.take(judgeExit(action, ended.outcome), action.check, place)
    if (fellShort) return { outcome: 'ran', reason: this.findings.reason, halts: true }
    return halted
  }

  private async listen(action: Listen, place: Place): Promise<Conclusion | null> {
    const { broker, access, consoles, values } = this.context
    if (!consoles) return this.skip(action, place)
    const check = withLimits(action.check, values)
    const { line, forbidden } = await listen(broker, access, consoles.of(access, action.device), { ...action, check })
    const { continueOnFail, requirement } = check
    const halted = [
      line && this.findings.take(line, check, place),
      forbidden && this.findings.take(forbidden, { continueOnFail, requirement }, place),
    ].find(Boolean)
    return halted ? { ...halted, reason: this.findings.reason } : null
  }

  private skip(action: RunAction | Listen, place: Place): Conclusion | null {
    const subject = action.kind === 'run' ? subjectOf(action) : listenSubject(action)
    const measurement = toMeasurement(subject, SKIPPED, Date.now())
    return this.findings.take(measurement, action.check, { ...place, lenient: true })
  }

  private async capture(action: CaptureAction, outer: Place): Promise<Conclusion | null> {
    const place = { ...outer, lenient: outer.lenient || action.continueOnFail }
    const halted = await this.captures.take(action, place)
    return halted ?? (action.channels.some(hasLimit) ? this.checkSetUp(action, place) : null)
  }

  private async drive(action: Command): Promise<void> {
    const { broker, access, beforeDriving, restarts, setUp } = this.context
    await beforeDriving(access, action.device)
    await this.context.consoles?.beforeCommand(access, action)
    const restarting = restarts.has(action)
    const receipt = await broker.execute(access, action, (_, given) => given, restarting)
    // A device that is restarting cannot be asked whether it is in step.
    if (!restarting) this.held.addCommand(action.device, receipt)
    setUp.note(action, access)
    await this.traces.after(action)
  }

  /** From here on it is a `set` like any other, which the gate judges when it is sent. */
  private async setComputed(action: Action & ComputedSet, place: Place): Promise<Conclusion | null> {
    const { source, device, operation, to } = action
    const result = to.formula(this.context.values)
    if (Number.isNaN(result)) return this.haltAt(nameOf(action), `Nothing was sent. "${to.text}" ${NO_VALUE}`, place)
    return this.performOne({ kind: 'set', source, device, operation, value: nearestSetting(operation, result) }, place)
  }

  private async measure(written: MeasureAction, place: Place): Promise<Conclusion | null> {
    const { broker, access, values, pace } = this.context
    const { device, samples = 1, withinMs } = written
    const check = withLimits(written.check, values)
    const action = { ...written, check }
    const sampled = samples > 1 || withinMs ? await measureAtLength(broker, access, pace, action) : null
    const reading = sampled
      ? { measurement: sampled.measurement, device, receipt: null }
      : await takeReading(broker, access, action)
    const use = { ...check, summary: sampled?.summary }
    if (reading.measurement.verdict === 'PASS' || check.continueOnFail || place.lenient) {
      this.held.addReading(reading, { use, place })
      return reading.measurement.verdict === 'PASS' ? null : this.verify(place)
    }
    const measurement = await verified(broker, access, reading)
    for (const [earlier, tag] of await this.held.abandon()) this.findings.take(earlier, tag.use, tag.place)
    return this.findings.take(measurement, use, place)
  }

  private calculate({ text, formula, unit, check: written }: Calc, place: Place): Conclusion | null {
    const { values, broker } = this.context
    const [value, check] = [formula(values), withLimits(written, values)]
    const subject: Subject = { name: check.as ?? text, unit, origin: 'calc', check }
    const reading = Number.isFinite(value) ? { value, unit } : { missing: `It ${NO_VALUE}` }
    return this.findings.take(toMeasurement(subject, reading, broker.clock.dateMs()), check, place)
  }

  /** Takes the readings that have been held back. */
  private async verify(place: Place): Promise<Conclusion | null> {
    const readings = await this.held.verify(place.swept ? null : this.context.setUp)
    return readings.map(([each, tag]) => this.findings.take(each, tag.use, tag.place)).find(Boolean) ?? null
  }

  /** After the many readings of an action, which have been shown already. */
  private async checkSetUp(action: Loop | CaptureAction, place: Place): Promise<Conclusion | null> {
    const { broker, access, setUp, emit, values } = this.context
    const drift = place.swept ? null : await setUp.drift(broker, access)
    if (drift?.mayBeMeant) emit({ type: 'note', text: drift.message })
    if (!drift || drift.mayBeMeant) return null
    values.spoil(variablesIn([action]))
    return this.findings.takeDoubt({ name: 'Set-up', origin: 'device' }, drift.message, broker.clock.dateMs(), place)
  }

  private async loop(action: Action & Loop, outer: Place): Promise<Conclusion | null> {
    const { emit, values, estimate, pause, access } = this.context
    const isSweep = action.kind === 'sweep'
    const axis = isSweep
      ? { name: action.as ?? nameOf(action), unit: action.operation.unit, ...(action.log && { log: true }) }
      : { name: action.as ?? 'cycle', unit: '' }
    const [axes, points] = [[...outer.axes, axis], outer.points * sizeOf(action)]
    const lenient = outer.lenient || action.continueOnFail
    const sweep = this.loops.get(action) ?? this.sweeps++
    if (!this.loops.has(action)) emit({ type: 'sweep', sweep: { axes, points, parent: outer.point?.sweep ?? null } })
    this.loops.set(action, sweep)
    for (let index = 0; index < sizeOf(action); index++) {
      // A knob that was turned during a pause may be set again before the sweep's own check.
      const paused = pause && (await estimate.without(pause.hold(access.signal)))
      if (paused) this.context.unit?.mayHaveChanged()
      const moved = paused && (await this.checkSetUp(action, { ...outer, lenient, swept: false }))
      if (moved) return moved
      const value = isSweep ? (action.values[index] ?? NaN) : index + 1
      const point = { sweep, at: [...(outer.point?.at ?? []), value], index: [...(outer.point?.index ?? []), index] }
      const label = describeSettings(axes, point.at)
      const place = { point, label, axes, points, lenient, swept: outer.swept || isSweep }
      values.beginPass(axes.length)
      if (action.variable) values.set(action.variable, value)
      estimate.beginPass(axes.length, action, index, label)
      this.showProgress()
      const setting: Action[] = isSweep ? [{ ...action, kind: 'set', value, when: undefined }] : []
      const early = (await this.performAll([...setting, ...action.each], place)) ?? (await this.verify(place))
      if (early) return early
      // A cycle that only calculates would otherwise keep Stop from being heard.
      if (index % POINTS_AT_ONCE === POINTS_AT_ONCE - 1) await setImmediate()
    }
    estimate.endLoop(axes.length)
    this.showProgress()
    return this.checkSetUp(action, { ...outer, lenient })
  }

  private showProgress(): void {
    this.context.emit({ type: 'progress', progress: this.context.estimate.progress })
  }
}
