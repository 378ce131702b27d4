import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import { quote } from '../reply'
import { Lines } from './lines'
import { controlLinesIn } from './route'

/** Instruments hold 10 to 32 errors. */
const MAX_QUEUED_ERRORS = 40

/** Lines, with the error queue read after each command: SCPI instruments refuse a command in silence. */
export class Scpi extends Lines {
  private queue: 'unread' | 'clean' | 'absent' = 'unread'

  override async send(operation: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void> {
    if (wire.length === 0) return
    // Control lines may reset the instrument, and never reach its error queue.
    if (!careful || wire.every(controlLinesIn)) {
      if (this.queue === 'clean') this.queue = 'unread'
      return super.send(operation, wire, signal, careful)
    }
    // What the queue holds from before is not this command's fault.
    if (this.queue === 'unread') await this.drain(signal)
    await super.send(operation, wire, signal, careful)
    if (operation.completionMs !== null) await this.completion(operation.completionMs, signal)
    const errors = await this.drain(signal)
    if (errors.length === 0) return
    const message = `The instrument refused ${wire.join('; ')}: ${errors.map(quote).join(', ')}.`
    throw new BenchError('reply', message, 'Check the value and the profile.')
  }

  /** IEEE 488.2, 10.19: the reply is 1, and comes when all that was begun is done. */
  private async completion(timeoutMs: number, signal: AbortSignal): Promise<void> {
    try {
      const reply = await this.ask('*OPC?', signal, timeoutMs)
      if (!/^\+?1$/.test(reply)) throw new BenchError('reply', `*OPC? gave ${quote(reply)}.`, 'Check the profile.')
    } catch (error) {
      if (this.queue === 'clean') this.queue = 'unread'
      throw error
    }
  }

  private async drain(signal: AbortSignal): Promise<string[]> {
    const { errors } = this.profile
    const found: string[] = []
    if (!errors || this.queue === 'absent') return found
    const mayBeAbsent = this.queue === 'unread' && !errors.required
    this.queue = 'unread'
    try {
      while (found.length < MAX_QUEUED_ERRORS) {
        const reply = await this.ask(errors.query, signal)
        const code = /^([+-]?\d+)(?:$|[\s,])/.exec(reply)?.[1]
        if (code === undefined)
          throw new BenchError('reply', `${errors.query} gave ${quote(reply)}.`, 'Check the profile.')
        if (Number(code) === 0) break
        found.push(reply)
      }
      this.queue = 'clean'
    } catch (error) {
      this.distrust()
      if (!mayBeAbsent || !(error instanceof BenchError) || error.code !== 'reply') throw error
      this.queue = 'absent'
    }
    return found
  }
}
