import { BenchError, toFailure } from '../../shared/errors'
import type { Ending, Run } from '../../shared/model/run'
import type { Authority } from '../bench/broker'
import { abortable } from '../system/time'
import { type AttemptContext, type Conclusion, StepAttempt } from './attempt'
import { devicesOf, drives, isCovered, type PlannedStep } from './plan'
import { currentAttempt, isChecked } from './run-state'

export interface Course {
  /** Settles when the run has been announced, and may begin. */
  ready: Promise<void>
  steps: PlannedStep[]
  shutdown: PlannedStep[]
  /** Whether the shutdown follows the steps. It is asked when they are done. */
  needsShutdown(): boolean
}

function completed({ procedure, steps }: Run): Ending {
  const ran = steps.every(({ attempts }) => attempts.at(-1)?.outcome === 'ran')
  const empty = procedure === 'validation' && ran && !steps.some(isChecked)
  const detail = empty
    ? 'Every step was reached, but none measured, confirmed or ran anything.'
    : 'Every step was reached.'
  return { cause: 'completed', detail }
}

/** The ending that an error in a step amounts to. */
function endingOf(error: unknown): Ending {
  const { code, message, next } = toFailure(error)
  const cause = code === 'refused' ? 'refused' : code === 'internal' || code === 'ledger' ? 'error' : 'failed'
  return { cause, detail: `${message} ${next}`.trim() }
}

/** Walks a run's steps. What ends the bench afterwards is its caller's business. */
export class Runner {
  private readonly aborter = new AbortController()
  private interruption: Ending | null = null
  private unconfirmed = false

  constructor(
    private readonly run: Run,
    private readonly context: Omit<AttemptContext, 'authority'>,
    private readonly authority: Omit<Authority, 'signal'>,
  ) {}

  /** From this call on, nothing more of the run is sent. */
  interrupt(ending: Ending): void {
    this.interruption ??= ending
    this.aborter.abort(new BenchError('stopped', ending.detail, ''))
  }

  /** Never fails: an error is an ending. */
  async walk({ ready, steps, shutdown, needsShutdown }: Course): Promise<Ending> {
    try {
      const walkBoth = async (): Promise<Ending | null> =>
        (await this.walkAll(steps, 0, this.authority.purpose)) ??
        (needsShutdown() ? this.walkAll(shutdown, steps.length, 'shutdown') : null)
      // An interruption does not wait for whatever the step is waiting on.
      const ending = await abortable(ready.then(walkBoth), this.aborter.signal)
      return this.interruption ?? ending ?? completed(this.run)
    } catch (error) {
      return this.interruption ?? endingOf(error)
    }
  }

  /** One simulator makes a run a simulation, but does not make the devices beside it harmless. */
  private drivesReal(step: PlannedStep): boolean {
    const devices = devicesOf([step])
    return drives(step) && !(devices.length ? devices.every(this.context.isSimulated) : this.run.simulated)
  }

  private async walkAll(steps: PlannedStep[], offset: number, purpose: Authority['purpose']): Promise<Ending | null> {
    const { emit, prompts } = this.context
    const authority = {
      ...this.authority,
      purpose,
      signal: this.aborter.signal,
      unhurried: this.authority.purpose !== 'shutdown',
    }
    // A shutdown never waits for the disk.
    const checkpoint =
      purpose === 'shutdown'
        ? async (): Promise<void> => void this.context.checkpoint().catch(() => {})
        : this.context.checkpoint
    for (const [index, step] of steps.entries()) {
      if (purpose !== 'shutdown' && this.unconfirmed && this.drivesReal(step)) {
        const detail = `Step ${index + 1} drives a device, and nobody was there to confirm a step before it.`
        return { cause: 'failed', detail: `${detail} Run it in the console or on a terminal.` }
      }
      for (let again = true; again;) {
        authority.signal.throwIfAborted()
        emit({ type: 'attempt', step: offset + index, at: new Date().toISOString() })
        // A crash during a prompt must name this step, not the one before.
        await checkpoint()
        const { outcome, reason, halts }: Conclusion =
          purpose === 'shutdown' && !isCovered(authority.grant, step)
            ? { outcome: 'skipped', reason: 'The approval does not cover it.', halts: false }
            : await new StepAttempt({ ...this.context, authority, checkpoint }).perform(step)
        emit({ type: 'outcome', outcome, reason })
        if (halts) return { cause: 'failed', detail: reason ?? 'A check failed.' }
        await checkpoint()
        this.unconfirmed ||= outcome === 'unattended'
        const fellShort = outcome === 'ran' && !this.run.rehearsal && currentAttempt(this.run)?.verdict !== 'PASS'
        const asked =
          fellShort &&
          (await prompts?.ask({ kind: 'retry' }, authority.signal, (given) => 'again' in given && given.again))
        again = asked ? asked.value : false
      }
    }
    return null
  }
}
