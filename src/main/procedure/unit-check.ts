// Asks the unit under test for its serial number, and holds the run to the answer.
import type { Run } from '../../shared/model/run'
import type { Access } from '../bench/access'
import type { Bench } from '../bench/bench'
import { isDeviceFault, POLL_MS } from '../bench/measure'
import { serialRefusal } from '../gate/unit'
import type { Device, Target } from '../instruments/model'
import { parseReply } from '../instruments/reply'
import { sleep } from '../system/time'
import type { Action } from './actions'
import type { AttemptContext } from './attempt-context'

/** After one of these, a person has had time to change the board. */
const TAKES_TIME = ['ask', 'wait', 'run', 'listen', 'capture']
const AS_TEXT = { kind: 'text', text: '' } as const

function talksTo(action: Action, device: Device): boolean {
  if (action.kind !== 'capture') return 'operation' in action && action.kind !== 'sweep' && action.device === device
  const { from } = action
  return from.kind === 'poll' ? from.targets.some((each) => each.device === device) : from.device === device
}

/**
 * The board may have no power when a run starts. So it is asked when a step first talks to it, and again whenever it
 * could have been changed since.
 */
export class UnitCheck {
  /** Whether the board has answered in this run. */
  confirmed = false
  private fresh = false

  constructor(
    private readonly run: Run,
    private readonly reading: Target,
    private readonly bench: Bench,
    private readonly emit: AttemptContext['emit'],
  ) {}

  mayHaveChanged(): void {
    this.fresh = false
  }

  /** Gives why the number could not be read, or null. It throws if the board is another unit. */
  async before(action: Action, access: Access): Promise<string | null> {
    const { device } = this.reading
    const isDue = talksTo(action, device) && !(this.fresh && this.bench.broker.isOpen(device))
    const missing = isDue ? await this.read(access, action.kind === 'measure' ? action.withinMs : 0) : null
    if (TAKES_TIME.includes(action.kind)) this.mayHaveChanged()
    return missing
  }

  async read(access: Access, withinMs: number): Promise<string | null> {
    const { bench, emit } = this
    const { broker } = bench
    const { device, operation } = this.reading
    const deadlineMs = broker.clock.nowMs() + withinMs
    for (;;) {
      try {
        const said = await broker.executeVerified(access, { kind: 'measure', device, operation }, (reply) =>
          String(parseReply(operation, reply ?? '', AS_TEXT)).trim(),
        )
        const refusal = serialRefusal(device.name, this.run.serial, said)
        if (refusal) {
          // A wrong scan is no attempt at the unit that was scanned.
          const serial = this.confirmed ? this.run.serial : null
          emit({ type: 'unit', serial, unearned: 'Its readings count for no unit.' })
          if (this.confirmed) bench.boardGone(broker.linkOf(access, device))
          throw refusal
        }
        if (!this.confirmed) emit({ type: 'unit', serial: said })
        this.confirmed = this.fresh = true
        return null
      } catch (error) {
        if (!isDeviceFault(error)) throw error
        if (broker.clock.nowMs() >= deadlineMs) return `${device.name} did not give its serial number. ${error.message}`
        await sleep(POLL_MS, access.signal, broker.clock)
      }
    }
  }
}
