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
/** What these find counts for the unit, whichever instrument finds it. */
const READS = ['measure', 'ask', 'run', 'capture', 'trace']
const DRIVES = ['set', 'computed-set', 'do', 'sweep']
const AS_TEXT = { kind: 'text', text: '' } as const

function talksTo(action: Action, device: Device): boolean {
  if (action.kind !== 'capture') return 'operation' in action && action.kind !== 'sweep' && action.device === device
  const { from } = action
  return from.kind === 'poll' ? from.targets.some((each) => each.device === device) : from.device === device
}

/**
 * The board may have no power when a run starts. So it is asked when a step first talks to it, and again whenever it
 * could have been changed since: before a step talks to it, and after other instruments have read it.
 */
export class UnitCheck {
  /** Whether the board has answered in this run. */
  confirmed = false
  private fresh = false
  /** Whether something has been found that may be of another board. */
  private owed = false

  constructor(
    private readonly run: Run,
    private readonly reading: Target,
    private readonly bench: Bench,
    private readonly emit: AttemptContext['emit'],
    private readonly otherUnits: () => string[] = () => [],
  ) {}

  mayHaveChanged(): void {
    this.fresh = false
  }

  private get isKnown(): boolean {
    return this.fresh && this.bench.broker.isOpen(this.reading.device)
  }

  /** Gives why the number could not be read, or null. It throws if the board is another unit. */
  async before(action: Action, access: Access, inLoop: boolean): Promise<string | null> {
    const isDue = talksTo(action, this.reading.device) && !this.isKnown
    const missing = isDue ? await this.read(access, action.kind === 'measure' ? action.withinMs : 0) : null
    // The next command may take the board's power away.
    if (!isDue && !inLoop && DRIVES.includes(action.kind)) await this.settle(access)
    if (TAKES_TIME.includes(action.kind)) this.mayHaveChanged()
    this.owed ||= READS.includes(action.kind) && !this.isKnown
    return missing
  }

  /** It throws if another board answers. One that is silent may have no power, which a test may intend. */
  async settle(access: Access, byHand: boolean = false): Promise<void> {
    const { device } = this.reading
    const wouldReset = device.profile?.openActuates && !this.bench.broker.isOpen(device)
    if (!(this.owed || (byHand && this.confirmed)) || wouldReset) return
    this.owed = false
    const silent = await this.read(access, 0)
    if (silent) this.emit({ type: 'log', text: `${silent} If it has no power, a change of board cannot be seen here.` })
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
        const refusal = serialRefusal(device.name, this.run.serial, said, this.otherUnits())
        if (refusal) {
          // A wrong scan is no attempt at the unit that was scanned.
          const serial = this.confirmed ? this.run.serial : null
          emit({ type: 'unit', serial, unearned: 'Its readings count for no unit.' })
          if (this.confirmed) bench.securing.boardGone(broker.linkOf(access, device))
          throw refusal
        }
        if (!this.confirmed) emit({ type: 'unit', serial: said })
        this.confirmed = this.fresh = true
        this.owed = false
        return null
      } catch (error) {
        if (!isDeviceFault(error)) throw error
        if (broker.clock.nowMs() >= deadlineMs) return `${device.name} did not give its serial number. ${error.message}`
        await sleep(POLL_MS, access.signal, broker.clock)
      }
    }
  }
}
