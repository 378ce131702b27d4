import { BenchError } from '../../shared/errors'
import type { Visit } from '../../shared/model/inquiry'
import type { Permit } from '../gate/admission'
import { inquiryRefusal } from '../gate/inquiry'
import { describeConnection } from '../instruments/connection'
import { type Conversation, converse } from '../instruments/inquiry/conversation'
import type { Device } from '../instruments/model'
import { pacingOf, UNPACED } from '../instruments/pacing'
import type { Log } from '../ledger/state'
import { abortable } from '../system/time'
import type { Bench, Ticket } from './bench'
import type { Caller, Holder, Turn } from './turn'
import { SIMULATED } from './wiring'

/** The hold on the bench for identifying a unit or checking a profile. It arms nothing. */
export class Inquiry implements Holder {
  private readonly turn: Turn

  constructor(
    private readonly bench: Bench,
    private readonly log: Log,
    readonly caller: Caller,
    permit: Permit,
    ticket: Ticket,
  ) {
    this.turn = bench.begin(permit, ticket, this)
  }

  obstacle(): BenchError {
    return new BenchError('busy', 'An instrument is being identified or checked.', 'Try again in a moment.')
  }

  /** Signs what was confirmed, does the work, and gives the bench back. */
  async carryOut<T>(subject: string, operator: string | null, visits: Visit[], work: () => Promise<T>): Promise<T> {
    const { turn } = this
    try {
      await abortable(this.log.append({ type: 'inquiry', operator, subject, visits }), turn.access.signal)
      // A panel that has given way may still have the port.
      await this.bench.closeLinks()
      return await work()
    } finally {
      await turn.end({ cause: 'completed', detail: 'The inquiry is over.' }, 'finish')
      turn.release()
    }
  }

  /** Opens a unit for as long as `talk` takes. */
  async visit<T>(device: Device, unit: string, talk: (conversation: Conversation) => Promise<T>): Promise<T> {
    const { wiring, broker } = this.bench
    const { permit, signal } = this.turn.access
    const place = { connection: describeConnection(device.connection), unit }
    const allow = (request: string | null): void => {
      const refused = inquiryRefusal(permit, place, request)
      if (refused) throw refused
    }
    signal.throwIfAborted()
    allow(null)
    // After a Stop, a safe list for this unit must find its port free.
    const giveBack = this.bench.securing.lend([wiring.linkOf(device, unit)])
    try {
      const { address, connect, release } = await wiring.claim(device, unit)
      const pacing = address === SIMULATED ? UNPACED : pacingOf(device.connection)
      return await converse(device, { connect, pacing, clock: broker.clock, signal, allow }, talk).finally(release)
    } finally {
      giveBack()
    }
  }
}
