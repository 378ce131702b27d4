import type { Answer } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { Step } from '../../shared/model/procedure'
import type { Attempt, Measurement } from '../../shared/model/run'
import { tidy } from '../../shared/quantity'
import { commandText, type LeaseOutcome, type LeaseTerms } from '../bench/lease/lease'
import { describeAction } from '../instruments/actions'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { measure, takeReading, verified } from '../bench/measure'
import { describeMeasurement, type Subject, toMeasurement } from '../gate/reading'
import type { Check, Command, Device, Measure } from '../instruments/model'
import { nameOf } from '../instruments/wire'
import { sleep } from '../system/time'
import type { Action, Ask, Calc, SweepAction } from './actions'
import { answerTo, commandOf, questionOf, typedReadings } from './answers'
import type { CaptureAction } from './capture-action'
import { type CaptureContext, takeCapture } from './capturing'
import { judgeExit, listen, SKIPPED, subjectOf } from './handing'
import type { Listen, RunAction } from './handing-actions'
import { HeldReadings } from './held-readings'
import type { PlannedStep } from './plan'
import type { Prompts, Response } from './prompts'
import type { RunEvent } from './run-state'
import type { SetUp } from './set-up'

export type Photo = NonNullable<Extract<Answer, { kind: 'done' }>['photos']>[number]

export interface AttemptContext {
  broker: Broker
  access: Access
  /** Null when nobody is there to answer. */
  prompts: Prompts | null
  /** The values of the `as` names so far. */
  values: Map<string, number>
  emit(event: RunEvent): void
  /** Settles when what has been emitted would survive a crash. */
  checkpoint(): Promise<void>
  savePhoto(photo: Photo): Promise<string>
  openCapture: CaptureContext['open']
  /** Whether the last action was a command to a device. */
  trail: { afterCommand: boolean }
  setUp: SetUp
  /** The commands after which a device may leave the bus. */
  restarts: ReadonlySet<Action>
  devices: Device[]
  isSimulated(device: Device): boolean
  /** Runs a command under a lease. Null in a rehearsal. */
  lend: ((access: Access, terms: LeaseTerms) => Promise<LeaseOutcome>) | null
  /** Is awaited before each thing that may change a device. */
  beforeDriving(access: Access, device: Device): Promise<void>
}

export interface Conclusion {
  outcome: NonNullable<Attempt['outcome']>
  reason: string | null
  /** A check failed that the run does not go on after. */
  halts: boolean
}

/** Where in its sweeps an action runs. */
interface Place {
  point: Measurement['point']
  axes: { name: string; unit: string }[]
  points: number
  lenient: boolean
}

const UNATTENDED: Conclusion = { outcome: 'unattended', reason: 'Nobody was there to answer.', halts: false }

/** One try at one step. */
export class StepAttempt {
  private readonly sweeps = new Map<SweepAction, number>()
  /** The first checks that fell short under `on_fail: continue`. */
  private failure: string | null = null
  private doubt: string | null = null

  private readonly held: HeldReadings<{ check: Check; place: Place }>

  constructor(private readonly context: AttemptContext) {
    this.held = new HeldReadings(context.broker, context.access)
  }

  async perform({ step, actions }: PlannedStep): Promise<Conclusion> {
    const place = { point: null, axes: [], points: 1, lenient: false }
    if (!actions) return this.confirm(step, place)
    const early = (await this.performAll(actions, place)) ?? (await this.verify(place))
    return early ?? { outcome: 'ran', reason: this.failure ?? this.doubt, halts: false }
  }

  private async confirm(step: Step, place: Place): Promise<Conclusion> {
    const { prompts, broker, access, emit, devices, lend, setUp, trail } = this.context
    trail.afterCommand = false
    setUp.handToOperator()
    if (!prompts) return UNATTENDED
    const read = (given: Response): Measurement[] | RunAction => {
      if (given.kind !== 'command') return typedReadings(step, given)
      if (lend) return commandOf(step, given.command, broker, access, devices)
      throw new BenchError('refused', 'A rehearsal runs no commands.', 'Mark the step done, or skip it.')
    }
    for (;;) {
      const { answer, value } = await prompts.ask({ kind: 'confirm' }, access.signal, read)
      if (!Array.isArray(value)) {
        const halted = await this.run(value, place)
        if (halted) return halted
        continue
      }
      for (const measurement of value) emit({ type: 'measurement', measurement })
      const failed = value.find(({ verdict }) => verdict !== 'PASS')
      const reason = failed ? describeMeasurement(failed) : null
      return (await this.takeRemarks(answer)) ?? { outcome: 'confirmed', reason, halts: Boolean(failed) }
    }
  }

  private async run(action: RunAction, place: Place): Promise<Conclusion | null> {
    const { access, emit, lend, beforeDriving, isSimulated } = this.context
    if (!lend) return this.skip(action, place)
    this.context.setUp.forget()
    emit({ type: 'activity', text: `Run ${commandText(action.command)}` })
    // Which devices a command in a step's prose gets, and whether it is run at all, is not known when the run begins.
    if (action.devices.some(isSimulated)) emit({ type: 'simulated' })
    for (const device of action.devices) await beforeDriving(access, device)
    await this.context.checkpoint()
    const measurement = judgeExit(action, await lend(access, action))
    emit({ type: 'activity', text: null })
    return this.take(measurement, action.check, place)
  }

  private async capture(action: CaptureAction, place: Place): Promise<Conclusion | null> {
    const { broker, access, emit, checkpoint, openCapture: open, trail } = this.context
    const lenient = place.lenient || action.continueOnFail
    const halts: Conclusion[] = []
    emit({ type: 'activity', text: `Capture ${action.channels.map(({ label }) => label).join(', ')}` })
    await takeCapture(action, {
      broker,
      access,
      open,
      lenient,
      afterCommand: trail.afterCommand,
      progress: (capture) => {
        emit({ type: 'capture', capture })
        // A journal that cannot be written ends the run at the end of this action.
        checkpoint().catch(() => {})
      },
      measured: (measurement) => {
        const halted = this.take(measurement, { as: null, continueOnFail: lenient }, place)
        if (halted) halts.push(halted)
      },
    })
    if (halts[0]) return { ...halts[0], reason: this.failure ?? halts[0].reason }
    return action.channels.some(({ limit }) => limit) ? this.checkSetUp({ ...place, lenient }) : null
  }

  private skip(action: RunAction | Listen, place: Place): Conclusion | null {
    return this.take(toMeasurement(subjectOf(action), SKIPPED, Date.now()), action.check, { ...place, lenient: true })
  }

  /** Keeps an answer's note and photos, and gives the step's conclusion if the answer is one. */
  private async takeRemarks(answer: Response): Promise<Conclusion | null> {
    if (answer.kind === 'retry' || answer.kind === 'command') return null
    const { emit, savePhoto } = this.context
    if (answer.note) emit({ type: 'note', text: answer.note })
    for (const photo of answer.photos ?? []) emit({ type: 'artifact', path: await savePhoto(photo) })
    if (answer.kind === 'skip') return { outcome: 'skipped', reason: answer.reason, halts: false }
    return answer.kind === 'failed'
      ? { outcome: 'failed', reason: 'The operator marked it as failed.', halts: true }
      : null
  }

  /** Gives a conclusion when the step ends before its last action. */
  private async performAll(actions: Action[], place: Place): Promise<Conclusion | null> {
    for (const action of actions) {
      const early =
        (this.held.mayWaitFor(action) ? null : await this.verify(place)) ?? (await this.performOne(action, place))
      if (early) return early
      this.context.trail.afterCommand = action.kind === 'set' || action.kind === 'do'
      await this.context.checkpoint()
    }
    return null
  }

  private async performOne(action: Action, place: Place): Promise<Conclusion | null> {
    const { broker, access, emit } = this.context
    access.signal.throwIfAborted()
    if (action.kind === 'sweep') return this.sweep(action, place)
    if (action.kind === 'ask') return this.ask(action, place)
    if (action.kind === 'calc') return this.take(this.calculate(action), action.check, place)
    if (action.kind === 'capture') return this.capture(action, place)
    if (action.kind === 'run') return this.run(action, place)
    if (action.kind === 'listen') {
      emit({ type: 'activity', text: `Listen for ${action.match}` })
      return this.context.lend
        ? this.take(await listen(broker, access, action), action.check, place)
        : this.skip(action, place)
    }

    const text = describeAction(action)
    emit({ type: 'activity', text })
    if (action.kind === 'measure') return this.measure(action, place)
    await (action.kind === 'wait' ? sleep(action.ms, access.signal, broker.clock) : this.drive(action))
    if (!place.point) emit({ type: 'log', text })
    return null
  }

  private async drive(action: Action & Command): Promise<void> {
    const { broker, access, beforeDriving, restarts, setUp } = this.context
    await beforeDriving(access, action.device)
    const restarting = restarts.has(action)
    const receipt = await broker.execute(access, action, (_, given) => given, restarting)
    // A device that is restarting cannot be asked whether it is in step.
    if (!restarting) this.held.addCommand(action.device, receipt)
    setUp.note(action, access)
  }

  private async measure(action: Measure, place: Place): Promise<Conclusion | null> {
    const { broker, access } = this.context
    const { check, device, withinMs } = action
    const reading = withinMs
      ? { measurement: await measure(broker, access, action), device, receipt: null }
      : await takeReading(broker, access, action)
    if (reading.measurement.verdict === 'PASS' || check.continueOnFail || place.lenient) {
      this.held.addReading(reading, { check, place })
      return reading.measurement.verdict === 'PASS' ? null : this.verify(place)
    }
    const measurement = await verified(broker, access, reading)
    for (const [earlier, tag] of await this.held.abandon()) this.take(earlier, tag.check, tag.place)
    return this.take(measurement, check, place)
  }

  /** Takes the readings that have been held back. A sweep has its set-up checked once, at its end. */
  private async verify(place: Place): Promise<Conclusion | null> {
    const readings = await this.held.verify(place.point ? null : this.context.setUp)
    return readings.map(([each, tag]) => this.take(each, tag.check, tag.place)).find(Boolean) ?? null
  }

  /** After many readings, which have been shown already. */
  private async checkSetUp(place: Place): Promise<Conclusion | null> {
    const { broker, access, setUp, emit } = this.context
    const drift = place.point ? null : await setUp.drift(broker, access)
    if (drift?.mayBeMeant) emit({ type: 'note', text: drift.message })
    if (!drift || drift.mayBeMeant) return null
    const subject: Subject = { name: 'Set-up', unit: '', origin: 'device', check: { limit: null, warn: null } }
    const measurement = toMeasurement(subject, { missing: drift.message }, broker.clock.dateMs())
    return this.take(measurement, { as: null, continueOnFail: false }, place)
  }

  private take(
    measurement: Measurement,
    { as, continueOnFail }: Pick<Check, 'as' | 'continueOnFail'>,
    { point, lenient }: Place,
  ): Conclusion | null {
    const { values, emit } = this.context
    emit({ type: 'measurement', measurement: { ...measurement, point } })
    if (as) values.set(as, typeof measurement.value === 'number' ? measurement.value : NaN)
    if (measurement.verdict === 'PASS') return null
    const reason = describeMeasurement(measurement)
    if (measurement.verdict === 'FAIL') this.failure ??= reason
    else this.doubt ??= reason
    return continueOnFail || lenient ? null : { outcome: 'ran', reason, halts: true }
  }

  private calculate({ text, formula, unit, check }: Calc): Measurement {
    const value = formula(this.context.values)
    const missing = 'It has no value: a reading that it needs is missing, or it divides by zero.'
    const subject: Subject = { name: check.as ?? text, unit, origin: 'calc', check }
    return toMeasurement(subject, Number.isFinite(value) ? { value: tidy(value), unit } : { missing }, Date.now())
  }

  private async ask(action: Ask, place: Place): Promise<Conclusion | null> {
    const { prompts, access } = this.context
    if (!prompts) return UNATTENDED
    this.context.setUp.handToOperator()
    const { answer, value } = await prompts.ask(questionOf(action), access.signal, (given) => answerTo(action, given))
    const halted = value && this.take(value, action.check, place)
    return (await this.takeRemarks(answer)) ?? halted
  }

  private async sweep(action: SweepAction & Pick<Action, 'source'>, outer: Place): Promise<Conclusion | null> {
    const { emit, values } = this.context
    const axes = [...outer.axes, { name: action.as ?? nameOf(action), unit: action.operation.unit }]
    const points = outer.points * action.values.length
    const sweep = this.sweeps.get(action) ?? this.sweeps.size
    if (!this.sweeps.has(action)) emit({ type: 'sweep', sweep: { axes, points, parent: outer.point?.sweep ?? null } })
    this.sweeps.set(action, sweep)
    for (const [index, value] of action.values.entries()) {
      if (action.as) values.set(action.as, value)
      const point = { sweep, at: [...(outer.point?.at ?? []), value], index: [...(outer.point?.index ?? []), index] }
      const place = { point, axes, points, lenient: outer.lenient || action.continueOnFail }
      const early =
        (await this.performAll([{ ...action, kind: 'set', value }, ...action.each], place)) ??
        (await this.verify(place))
      if (early) return early
    }
    return this.checkSetUp({ ...outer, lenient: outer.lenient || action.continueOnFail })
  }
}
