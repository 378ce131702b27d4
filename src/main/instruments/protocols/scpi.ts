import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import { quote } from '../reply'
import { Lines } from './lines'
import { controlLinesIn } from './route'

/** Instruments hold 10 to 32 errors. */
const MAX_QUEUED_ERRORS = 40
/** For a query that is not expected to be answered. Over USB, the next query would discard a reply that came later. */
const BRIEF_WAIT_MS = 50

const NOT_A_QUEUE =
  'If the device repeats what it is sent, its profile needs "echo: true". If it answers each command, it needs "ack".'

/** Lines, with the error queue read after each command: SCPI instruments refuse a command in silence. */
export class Scpi extends Lines {
  /** Whether the queue is known to hold nothing from before. */
  private clean = false
  /** Whether the instrument has a queue for certain: the profile names it, or it has answered. */
  private hasQueue = this.profile.errors?.required ?? false
  private soughtQueue = false

  override async send(operation: Operation, lines: string[], signal: AbortSignal, careful: boolean): Promise<void> {
    if (lines.length === 0) return
    const wasClean = this.clean
    this.clean = false
    // Control lines may reset the instrument, and never reach its error queue.
    if (!careful || lines.every(controlLinesIn)) return super.send(operation, lines, signal, careful)
    // What the queue holds from before is not this command's fault.
    if (!wasClean) await this.drain(signal)
    this.clean = false
    await super.send(operation, lines, signal, careful)
    if (operation.completionMs !== null) await this.completion(operation.completionMs, signal)
    const errors = await this.drain(signal)
    if (errors.length === 0) return
    const message = `The instrument refused ${lines.join('; ')}: ${errors.map(quote).join(', ')}.`
    throw new BenchError('reply', message, 'Check the value and the profile.')
  }

  /** Commands that name no channel act on whichever is selected, so they prove nothing of a supply with several. */
  async mismatch(signal: AbortSignal): Promise<BenchError | null> {
    const { single, reference } = this.profile
    if (!single) return null
    if (!single.not.some((model) => this.identity?.includes(model))) {
      // An instrument with one output does not know the query, and queues an error. Error -410 is a discarded reply.
      const replies = [...(await this.probe(single.query, BRIEF_WAIT_MS, signal)), ...(await this.drain(signal))]
      if (!replies.some((reply) => /^\+?[1-9]\d?(\.0*(e\+?0+)?)?$|^-410\b/i.test(reply))) return null
    }
    const message = `This instrument has channels to select, and the profile ${reference} is for a single output.`
    return new BenchError('refused', message, 'Use a profile that names its channel, such as scpi-supply-channel.')
  }

  /** IEEE 488.2, 10.19: the reply is 1, and comes when all that was begun is done. */
  private async completion(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const reply = await this.ask('*OPC?', signal, { timeoutMs })
    if (!/^\+?1$/.test(reply)) throw new BenchError('reply', `*OPC? gave ${quote(reply)}.`, 'Check the profile.')
  }

  private async drain(signal: AbortSignal): Promise<string[]> {
    const query = this.profile.errors?.query
    const found: string[] = []
    while (query && found.length < MAX_QUEUED_ERRORS) {
      const reply = this.hasQueue ? await this.ask(query, signal) : await this.seekQueue(query, signal)
      if (reply === null) break
      const code = codeOf(reply)
      if (code === null) throw new BenchError('reply', `${query} gave ${quote(reply)}.`, NOT_A_QUEUE)
      if (code === 0) break
      found.push(reply)
    }
    this.clean = true
    return found
  }

  /** A profile that names no queue may be for an instrument with none. Silence never ends the asking. */
  private async seekQueue(query: string, signal: AbortSignal): Promise<string | null> {
    const { timeoutMs } = this.profile
    let replies: string[] = []
    for (const waitMs of this.soughtQueue ? [BRIEF_WAIT_MS] : [timeoutMs, timeoutMs]) {
      if (replies.length === 0)
        replies = (await this.probe(query, waitMs, signal)).filter((line) => codeOf(line) !== null)
    }
    this.soughtQueue = true
    this.hasQueue = replies.length > 0
    return replies.find((reply) => codeOf(reply) !== 0) ?? replies[0] ?? null
  }
}

function codeOf(reply: string): number | null {
  const code = /^([+-]?\d+)(?:$|[\s,])/.exec(reply)?.[1]
  return code === undefined ? null : Number(code)
}
