import { toFailure } from '../../shared/errors'
import type { Ending, Run } from '../../shared/model/run'
import type { Access } from '../bench/access'
import type { Bench } from '../bench/bench'
import type { Aftermath, Turn } from '../bench/turn'
import { confirmEnding, permitEnding } from '../gate/admission'
import type { Device } from '../instruments/model'
import { abortable } from '../system/time'
import { StepAttempt } from './attempt'
import type { AttemptContext } from './attempt-context'
import { Consoles, type LogFile } from './console/consoles'
import type { Course } from './course'
import { describeStepAction } from './describe'
import type { Conclusion } from './findings'
import { Values } from './names'
import { beyondSafeValues, devicesOf, drives, isCovered, type PlannedStep, restartsIn, towardsSafeIn } from './plan'
import { Estimate } from './progress'
import { atPoint, currentAttempt, isChecked } from './run-state'
import { SetUp } from './set-up'
import { UnitCheck } from './unit-check'

export interface RunContext extends Omit<
  AttemptContext,
  | 'access'
  | 'broker'
  | 'values'
  | 'trail'
  | 'setUp'
  | 'restarts'
  | 'devices'
  | 'estimate'
  | 'armed'
  | 'consoles'
  | 'unit'
> {
  /** Settles when the run has been announced, and may begin. */
  ready: Promise<void>
  /** Is told when the operator lets a shutdown send more than its approval now covers. */
  confirmed(what: string): void
  openLog(device: Device): LogFile
  /** The serial numbers of the runs at other labgrid places. */
  otherUnits?(): string[]
}

function completed({ procedure, steps }: Run): Ending {
  const ran = steps.every(({ attempts }) => ['ran', 'not-applicable'].includes(attempts.at(-1)?.outcome ?? ''))
  const empty = procedure === 'validation' && ran && !steps.some(isChecked)
  const detail = empty
    ? 'Every step was reached, but none measured, confirmed or ran anything.'
    : 'Every step was reached.'
  return { cause: 'completed', detail }
}

/** The ending that an error in a step amounts to. */
function endingOf(error: unknown, run: Run): Ending {
  const { code, message, next } = toFailure(error)
  const cause = code === 'refused' ? 'refused' : code === 'internal' || code === 'ledger' ? 'error' : 'failed'
  return { cause, detail: atPoint(`${message} ${next}`.trim(), run) }
}

/** Walks a run's steps on its turn, and then has the bench brought back. */
export class Runner {
  private readonly context: Omit<AttemptContext, 'access'>
  /** Whether a manual step has gone by with nobody there. */
  private unconfirmed = false
  private askedToConfirm = false

  constructor(
    private readonly run: Run,
    private readonly course: Course,
    private readonly bench: Bench,
    private readonly turn: Turn,
    private readonly given: RunContext,
  ) {
    this.context = {
      ...given,
      broker: bench.broker,
      devices: course.devices,
      values: new Values(),
      estimate: new Estimate(bench.broker.clock, given.pace.real),
      trail: { afterCommand: false },
      armed: new Set(),
      consoles: given.rehearsal
        ? null
        : new Consoles(bench.broker, [...course.steps, ...course.shutdown], given.openLog),
      setUp: new SetUp(),
      unit: course.serial && new UnitCheck(run, course.serial, bench, given.emit, given.otherUnits),
      restarts: restartsIn([...course.steps, ...course.shutdown]),
    }
  }

  /** Never fails: an error is an ending. Settles when the lists have run. */
  async perform(): Promise<Aftermath> {
    const { run, turn, given } = this
    const announce = (): void => given.emit({ type: 'ending', ending: turn.ending ?? completed(run) })
    // An interruption does not wait for whatever the step is waiting on.
    turn.access.signal.addEventListener('abort', announce, { once: true })
    const walked = given.ready.then(() => this.walk())
    const ending = await abortable(walked, turn.access.signal).catch((error: unknown) => endingOf(error, run))
    this.context.consoles?.rest()
    // A shutdown is asked for to leave nothing on, whoever switched it on.
    const aftermath = await turn.end(
      ending,
      run.procedure === 'shutdown' ? 'all' : ending.cause === 'completed' ? 'finish' : 'abort',
    )
    this.context.consoles?.close()
    // A trip can fire in a finish list, after the steps have ended well.
    run.ending = aftermath.ending
    return aftermath
  }

  private async walk(): Promise<Ending> {
    const { run, course, turn, bench } = this
    const { access } = turn
    const early = (await this.walkAll(course.steps, 0, access)) ?? (await this.requireUnit())
    if (early || (run.procedure !== 'validation' && !bench.armed)) return early ?? completed(run)
    this.context.pause?.set(false)
    const ending = { ...access, permit: permitEnding(access.permit, 'shutdown'), unhurried: true }
    return (await this.walkAll(course.shutdown, course.steps.length, ending)) ?? completed(run)
  }

  /** A board that no step has talked to is asked for its serial number before the shutdown. */
  private async requireUnit(): Promise<Ending | null> {
    const { unit } = this.context
    const missing = unit && !unit.confirmed ? await unit.read(this.turn.access, 0) : null
    const next = 'If it is off by now, have an earlier step measure its serial number.'
    return missing ? { cause: 'failed', detail: `${missing} ${next}` } : null
  }

  /** One simulator makes a run a simulation, but does not make the devices beside it harmless. */
  private drivesReal(step: PlannedStep): boolean {
    const devices = devicesOf([step])
    return drives(step) && !(devices.length ? devices.every(this.context.isSimulated) : this.run.simulated)
  }

  /** Asks once for all that the shutdown's remaining steps would send beyond reads and safe-list values. */
  private async confirm(steps: PlannedStep[], access: Access): Promise<Access> {
    const { prompts } = this.context
    if (!prompts || this.askedToConfirm) return access
    this.askedToConfirm = true
    const actions = beyondSafeValues(steps.filter((step) => isCovered(access.permit.approval, step)))
    const list = actions.map(describeStepAction).join('; ')
    const question = `The approval no longer stands, and this shutdown does more than the safe lists: ${list}. Send that too?`
    const { value: yes } = await prompts.ask(
      { kind: 'yes-no', question },
      access.signal,
      (given) => 'yes' in given && given.yes,
    )
    if (!yes) return access
    this.given.confirmed(`a shutdown with no live approval: ${list}`)
    return { ...access, permit: confirmEnding(access.permit) }
  }

  private async walkAll(steps: PlannedStep[], offset: number, given: Access): Promise<Ending | null> {
    const { emit, prompts, broker, values, estimate } = this.context
    const isShutdown = given.permit.purpose === 'shutdown'
    // A shutdown never waits for the disk, and goes on if its journal cannot be written.
    const checkpoint = isShutdown
      ? async (): Promise<void> => void this.context.checkpoint().catch(() => {})
      : this.context.checkpoint
    const pause = isShutdown ? null : this.context.pause
    const unit = isShutdown ? null : this.context.unit
    let access = given
    const attempt = (step: PlannedStep): Promise<Conclusion> =>
      new StepAttempt({ ...this.context, access, checkpoint, pause, unit }).perform(step)
    const attemptShutdown = async (step: PlannedStep, index: number): Promise<Conclusion> => {
      const skipped = (reason: string): Conclusion => ({ outcome: 'skipped', reason, halts: false })
      if (!isCovered(access.permit.approval, step)) return skipped('The approval does not cover it.')
      const needsConfirming = (): boolean =>
        broker.extentOf(access) !== 'approval' && beyondSafeValues([step]).length > 0
      if (needsConfirming()) access = await this.confirm(steps.slice(index), access)
      if (!needsConfirming()) return attempt(step)
      await attempt({ ...step, actions: towardsSafeIn(step) })
      return skipped(
        'The approval no longer stands, and nobody confirmed this step. Only its safe-list values were sent.',
      )
    }

    for (const [index, step] of steps.entries()) {
      if (!isShutdown && this.unconfirmed && this.drivesReal(step)) {
        const detail = `Step ${step.number ?? index + 1} drives a device, and nobody was there to confirm a step before it.`
        return { cause: 'failed', detail: `${detail} Run it in the console or on a terminal.` }
      }
      await pause?.hold(access.signal)
      const forget = values.mark()
      const later = steps.slice(index + 1).flatMap(({ actions }) => actions ?? [])
      for (let again = true; again;) {
        access.signal.throwIfAborted()
        forget()
        emit({ type: 'attempt', step: offset + index, at: new Date(broker.clock.dateMs()).toISOString() })
        estimate.beginStep(step.actions ?? [], later)
        emit({ type: 'progress', progress: estimate.progress })
        // A crash during a prompt must name this step, not the one before.
        await checkpoint()
        const { outcome, reason, halts } = await (isShutdown ? attemptShutdown(step, index) : attempt(step))
        emit({ type: 'outcome', outcome, reason })
        if (halts) return { cause: 'failed', detail: reason ?? 'A check failed.' }
        await checkpoint()
        this.unconfirmed ||= outcome === 'unattended'
        const fellShort = outcome === 'ran' && !this.run.rehearsal && currentAttempt(this.run)?.verdict !== 'PASS'
        const asked =
          fellShort &&
          (await prompts?.ask({ kind: 'retry' }, access.signal, (answer) => 'again' in answer && answer.again))
        again = asked ? asked.value : false
      }
    }
    return null
  }
}
