import { BenchError } from '../../../shared/errors'
import type { Operation, Profile } from '../model'
import { quote } from '../reply'
import { Inbox } from './inbox'
import { LineFramer } from './line-framer'
import type { Protocol, Write } from './protocol'

/** How long a reply that timed out is waited for, at the least, before the next question. */
const MIN_GRACE_MS = 300

/**
 * One line out, one line back. Replies carry nothing that ties them to their request, so after any doubt the two
 * sides are brought into step before another reply is believed.
 */
export class Lines implements Protocol {
  protected readonly inbox = new Inbox<string>()
  private readonly framer: LineFramer
  private identity: string | null = null
  /** `owed`: a request has had no reply yet. `doubt`: lines may be on their way that answer nothing new. */
  private step: 'in' | 'owed' | 'doubt' = 'in'

  constructor(
    protected readonly profile: Profile,
    private readonly write: Write,
  ) {
    this.framer = new LineFramer(profile.terminator)
  }

  receive(bytes: Buffer): void {
    for (const line of this.framer.push(bytes)) this.inbox.put(line)
  }

  fail(error: BenchError): void {
    this.inbox.fail(error)
  }

  distrust(): void {
    if (this.step === 'in') this.step = 'doubt'
  }

  /** Lines that do not match, such as boot text, are passed over. */
  async identify(signal: AbortSignal): Promise<string | null> {
    const { identity } = this.profile
    if (!identity) return null
    this.inbox.clear()
    await this.writeLine(identity.query, signal, true)
    const { found, other } = await this.await((line) => line.includes(identity.expect), signal)
    if (found !== null) return (this.identity = found)
    if (other === null) throw this.silence(identity.query)
    const message = `The reply to ${identity.query} is ${quote(other)}, which does not hold ${quote(identity.expect)}.`
    throw new BenchError('refused', message, 'Check that this is the right device, at the right baud rate.')
  }

  async send({ ack }: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void> {
    for (const line of wire) {
      if (ack === null) await this.writeLine(line, signal, false)
      else if (careful) await this.acknowledged(line, ack, signal)
      else {
        this.distrust()
        await this.writeLine(line, signal, true)
        await this.await((reply) => reply === ack, signal)
      }
    }
  }

  query(_operation: Operation, wire: string, signal: AbortSignal): Promise<string> {
    return this.ask(wire, signal)
  }

  protected async ask(wire: string, signal: AbortSignal): Promise<string> {
    if (this.framer.midLine) this.distrust()
    const trusted = this.step === 'in' || (await this.resynchronise(signal))
    this.inbox.clear()
    this.step = 'owed'
    await this.writeLine(wire, signal, true)
    // A marker that was answered late is no answer to this.
    const isAnswer = (line: string): boolean => line !== this.identity || wire === this.profile.identity?.query
    const { found } = await this.await(isAnswer, signal)
    if (found === null) throw this.silence(wire)
    this.step = 'doubt'
    if (!trusted && (await this.inbox.next(this.deadline(), signal)) !== null) {
      throw new BenchError(
        'reply',
        `Two replies came to ${wire}, so one was late.`,
        'Give the profile a longer timeout.',
      )
    }
    this.step = 'in'
    return found
  }

  private async acknowledged(line: string, ack: string, signal: AbortSignal): Promise<void> {
    const reply = await this.ask(line, signal)
    if (reply === ack) return
    this.distrust()
    throw new BenchError(
      'reply',
      `${line} was answered with ${quote(reply)}, not ${quote(ack)}.`,
      'Check the instrument.',
    )
  }

  /**
   * Gives a late reply time to come, then asks for the identity as a marker: a device answers in order, so all that
   * comes before the marker is stale. False where there is no such query, and the next reply must be seen to be alone.
   */
  private async resynchronise(signal: AbortSignal): Promise<boolean> {
    if (this.step === 'owed') await this.inbox.next(Math.max(this.deadline(), performance.now() + MIN_GRACE_MS), signal)
    this.step = 'doubt'
    const { identity } = this.profile
    if (!identity) return false
    await this.writeLine(identity.query, signal, true)
    const { found } = await this.await((line) => line.endsWith(this.identity ?? identity.expect), signal)
    if (found === null) throw this.silence(identity.query)
    return true
  }

  private async await(
    wanted: (line: string) => boolean,
    signal: AbortSignal,
  ): Promise<{ found: string | null; other: string | null }> {
    const deadline = this.deadline()
    let other: string | null = null
    for (;;) {
      const line = await this.inbox.next(deadline, signal)
      if (line === null || wanted(line)) return { found: line, other }
      other = line || other
    }
  }

  private writeLine(line: string, signal: AbortSignal, wantsReply: boolean): Promise<void> {
    return this.write(Buffer.from(line + this.profile.terminator), signal, { wantsReply })
  }

  private deadline(): number {
    return performance.now() + this.profile.timeoutMs
  }

  private silence(wire: string): BenchError {
    const next = 'Check that it is switched on, and its cable, baud rate and terminator.'
    return new BenchError('reply', `No reply to ${wire} within ${this.profile.timeoutMs} ms.`, next)
  }
}
