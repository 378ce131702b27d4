import type { Measurement } from '../../shared/model/run'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { type Unverified, verified, verifyInHaste } from '../bench/measure'
import { underDrift, voided } from '../gate/reading'
import type { Device } from '../instruments/model'
import type { Receipt } from '../instruments/protocols/protocol'
import type { Action, MeasureAction } from './actions'
import type { SetUp } from './set-up'

/** Readings of one device that follow each other are verified together, and are shown no later than this. */
const HOLD_MS = 100

const isPlain = ({ withinMs, samples = 1, operation, check: { computed } }: MeasureAction): boolean =>
  withinMs === 0 && samples === 1 && operation.class !== 'actuate' && !computed?.limit && !computed?.warn

/** The replies of a step that are not yet known to answer their own requests. None is shown or judged until it is. */
export class HeldReadings<Tag> {
  private readings: (Unverified & { tag: Tag })[] = []
  private readonly commands = new Map<Receipt, Device>()
  private sinceMs = 0

  constructor(
    private readonly broker: Broker,
    private readonly access: Access,
  ) {}

  addReading(reading: Unverified, tag: Tag): void {
    if (this.readings.length === 0) this.sinceMs = this.broker.clock.nowMs()
    this.readings.push({ ...reading, tag })
  }

  /** The readback of a setting, or what the error queue said of it. */
  addCommand(device: Device, receipt: Receipt | null): void {
    if (receipt) this.commands.set(receipt, device)
  }

  /** Whether an action may go ahead of the verification. Any other could take the device away, or rely on a reading. */
  mayWaitFor(action: Action): boolean {
    if (action.when || (action.kind !== 'set' && action.kind !== 'measure')) return false
    // The broker itself verifies the link before it actuates.
    if (action.kind === 'set' ? this.readings.length > 0 : !isPlain(action)) return false
    const isFresh = this.readings.length === 0 || this.broker.clock.nowMs() - this.sinceMs < HOLD_MS
    const last = this.readings.at(-1)?.device ?? action.device
    return (
      isFresh &&
      last === action.device &&
      [...this.commands].every(([{ fault }, device]) => !fault && device === action.device)
    )
  }

  /** Gives the readings as they stand. With a set-up given, a pass also needs that to hold. Throws a command's fault. */
  async verify(setUp: SetUp | null): Promise<[Measurement, Tag][]> {
    const { broker, access } = this
    const readings = this.readings.splice(0)
    const judged = readings.some(({ measurement }) => measurement.limit && measurement.verdict === 'PASS')
    const drift = judged && setUp ? await setUp.drift(broker, access) : null
    const results: [Measurement, Tag][] = []
    for (const reading of readings)
      results.push([underDrift(await verified(broker, access, reading), drift), reading.tag])
    for (const [receipt, device] of this.commands) {
      const fault = await broker.verify(access, device, receipt)
      // Where a reading was voided for the same cause, that says it already.
      if (fault && !readings.some((reading) => reading.receipt === receipt)) throw fault
    }
    this.commands.clear()
    return results
  }

  /** Gives the readings after no more than a moment, since the safe lists are due. */
  async abandon(): Promise<[Measurement, Tag][]> {
    const last = this.readings.at(-1)
    if (last) await verifyInHaste(this.broker, this.access, last)
    this.commands.clear()
    return this.readings.splice(0).map(({ measurement, receipt, tag }) => {
      const doubt = receipt?.open ? 'The run ended before this reading could be verified.' : receipt?.fault?.message
      return [doubt ? voided(measurement, doubt) : measurement, tag]
    })
  }
}
