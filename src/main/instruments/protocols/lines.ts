import { BenchError } from '../../../shared/errors'
import type { Operation, Profile } from '../model'
import { quote } from '../reply'
import { type BytesReader, readerFor } from './block'
import { Inbox } from './inbox'
import { LineFramer } from './line-framer'
import { MIN_GRACE_MS, noReply, type Protocol, twoReplies, type Write } from './protocol'
import { Quiet } from './quiet'
import { controlLinesIn } from './route'

/** Stands in the inbox for a reply that a reader took. No line equals it, as lines are trimmed. */
const BYTES_READ = ' '
const MAX_ECHOES_OWED = 256

/**
 * One line out, one line back. Replies carry nothing that ties them to their request, so after any doubt the two
 * sides are brought into step before another reply is believed.
 */
export class Lines implements Protocol {
  protected readonly inbox = new Inbox<string>()
  /** The lines since the last request that did not answer it. */
  private readonly unsolicited = new Inbox<string>()
  private readonly framer: LineFramer
  private readonly quiet: Quiet
  /** Takes the bytes while a reply that is not text is awaited. */
  private reader: BytesReader | null = null
  private lineEnd: NodeJS.Timeout | undefined
  private identity: string | null = null
  /** The lines sent that an echoing device has yet to repeat. */
  private unechoed: string[] = []
  /** `owed`: a request has had no reply yet. `doubt`: lines may be on their way that answer nothing new. */
  private step: 'in' | 'owed' | 'doubt' = 'in'

  constructor(
    protected readonly profile: Profile,
    private readonly write: Write,
  ) {
    this.framer = new LineFramer(profile.terminator)
    this.quiet = new Quiet(profile)
  }

  receive(bytes: Buffer): void {
    this.quiet.touch()
    let rest = bytes
    if (this.reader) {
      const after = this.reader.push(this.framer.skipLineEnd(bytes))
      if (!after) return
      this.reader = null
      this.inbox.put(BYTES_READ)
      this.framer.allowLineEnd()
      rest = after
    }
    this.deliver(this.framer.push(rest))
    if (this.profile.terminator) return
    clearTimeout(this.lineEnd)
    this.lineEnd = setTimeout(() => this.deliver(this.framer.flush()), this.profile.gapMs)
  }

  fail(error: BenchError): void {
    clearTimeout(this.lineEnd)
    this.inbox.fail(error)
    this.unsolicited.fail(error)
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
    if (other === null) throw noReply(identity.query, this.profile.timeoutMs)
    const message = `The reply to ${identity.query} is ${quote(other)}, which does not hold ${quote(identity.expect)}.`
    throw new BenchError('refused', message, 'Check that this is the right device, at the right baud rate.')
  }

  async send({ ack, timeoutMs }: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void> {
    this.unsolicited.clear()
    for (const line of wire) {
      const route = controlLinesIn(line)
      if (route) await this.write(Buffer.alloc(0), signal, { route })
      else if (ack === null) await this.writeLine(line, signal, false)
      else if (careful) await this.acknowledged(line, ack, signal, timeoutMs)
      else {
        this.distrust()
        await this.writeLine(line, signal, true)
        await this.await((reply) => reply === ack, signal)
      }
    }
  }

  query(operation: Operation, wire: string, signal: AbortSignal): Promise<string> {
    this.unsolicited.clear()
    return this.ask(wire, signal, operation.timeoutMs, readerFor(operation))
  }

  async listen(wanted: (line: string) => boolean, deadline: number, signal: AbortSignal): Promise<string | null> {
    // A device that speaks unasked may have more to say.
    this.distrust()
    for (;;) {
      const line = await this.unsolicited.next(deadline, signal)
      if (line === null || wanted(line)) return line
    }
  }

  protected async ask(
    wire: string,
    signal: AbortSignal,
    timeoutMs: number = this.profile.timeoutMs,
    reader: BytesReader | null = null,
  ): Promise<string> {
    if (this.profile.gapMs) await this.quiet.wait(signal)
    if (!this.profile.terminator) this.deliver(this.framer.flush())
    if (this.framer.midLine) this.distrust()
    const trusted = this.step === 'in' || (await this.resynchronise(signal))
    this.inbox.clear()
    this.step = 'owed'
    // A marker that was answered late is no answer to this.
    const isAnswer = (line: string): boolean => line !== this.identity || wire === this.profile.identity?.query
    let found: string | null
    try {
      this.reader = reader
      await this.writeLine(wire, signal, true)
      found = (await this.await(isAnswer, signal, timeoutMs)).found
    } finally {
      this.reader = null
    }
    if (found === null) throw noReply(wire, timeoutMs)
    this.step = 'doubt'
    const reply = reader ? reader.reading() : found
    if (!trusted && (await this.inbox.next(this.deadline(timeoutMs), signal)) !== null) throw twoReplies(wire)
    this.step = 'in'
    return reply
  }

  private deliver(lines: string[]): void {
    for (const line of lines) {
      // A shell's prompt may stand before an echo.
      const echoed = this.unechoed.findIndex((sent) => line.endsWith(sent)) + 1
      this.unechoed.splice(0, echoed)
      if (echoed) continue
      this.inbox.put(line)
      this.unsolicited.put(line)
    }
  }

  private async acknowledged(line: string, ack: string, signal: AbortSignal, timeoutMs: number): Promise<void> {
    const reply = await this.ask(line, signal, timeoutMs)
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
    if (found === null) throw noReply(identity.query, this.profile.timeoutMs)
    return true
  }

  private async await(
    wanted: (line: string) => boolean,
    signal: AbortSignal,
    timeoutMs?: number,
  ): Promise<{ found: string | null; other: string | null }> {
    const deadline = this.deadline(timeoutMs)
    let other: string | null = null
    for (;;) {
      const line = await this.inbox.next(deadline, signal)
      if (line === null) return { found: null, other }
      if (wanted(line)) {
        this.unsolicited.remove(line)
        return { found: line, other }
      }
      other = line || other
    }
  }

  private async writeLine(line: string, signal: AbortSignal, wantsReply: boolean): Promise<void> {
    if (this.profile.gapMs) await this.quiet.wait(signal)
    if (this.profile.echoes) this.unechoed = [...this.unechoed, line.trim()].slice(-MAX_ECHOES_OWED)
    await this.write(Buffer.from(line + this.profile.terminator), signal, { wantsReply })
    this.quiet.touch()
  }

  private deadline(timeoutMs: number = this.profile.timeoutMs): number {
    return performance.now() + timeoutMs
  }
}
