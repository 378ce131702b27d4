import { BenchError } from '../../../../shared/errors'
import type { ClawReply } from '../../../../shared/model/claw'
import { abortable } from '../../../system/time'
import type { ActiveLoop } from '../../active-loop'

interface QueuedCommand {
  text: string
  answer(reply: ClawReply): void
  refuse(error: BenchError): void
}

const noPrompt = (): BenchError =>
  new BenchError('input', 'The loop has no prompt open.', 'Start it with the nanoclaw pattern.')

/** The commands that terminals and consoles have sent to a session, in order. */
export class Inbox {
  private static readonly open = new WeakMap<ActiveLoop, Inbox>()
  private readonly queue: QueuedCommand[] = []
  private wake = (): void => {}

  constructor(private readonly loop: ActiveLoop) {
    Inbox.open.set(loop, this)
  }

  /** Settles when the command has been carried out. */
  static send(loop: ActiveLoop | null, text: string): Promise<ClawReply> {
    const inbox = loop && Inbox.open.get(loop)
    if (!inbox) throw noPrompt()
    return new Promise((answer, refuse) => {
      inbox.queue.push({ text, answer, refuse })
      inbox.wake()
    })
  }

  /** Waits for a command, and answers it with the result of `carryOut`. The wait does not count towards `max_time`. */
  async serve(carryOut: (text: string) => Promise<ClawReply>): Promise<void> {
    const { loop, queue } = this
    loop.signal.throwIfAborted()
    if (queue.length === 0) {
      const arrival = new Promise<void>((resolve) => (this.wake = resolve))
      loop.setStatus('prompting')
      await loop.save()
      await abortable(arrival, loop.signal)
    }
    loop.setStatus('running')
    const [next] = queue
    next?.answer(await carryOut(next.text))
    queue.shift()
  }

  close(): void {
    Inbox.open.delete(this.loop)
    for (const next of this.queue.splice(0)) next.refuse(noPrompt())
  }
}
