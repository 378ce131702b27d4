import { BenchError } from '../../../../shared/errors'
import type { ClawReply } from '../../../../shared/model/claw'
import { abortable } from '../../../system/time'
import type { Session } from '../../session'

interface Letter {
  text: string
  answer(reply: ClawReply): void
  refuse(error: BenchError): void
}

const noPrompt = (): BenchError =>
  new BenchError('input', 'The loop has no prompt open.', 'Start it with the nanoclaw pattern.')

/** The commands that terminals and consoles have sent to a session, in order. */
export class Inbox {
  private static readonly open = new WeakMap<Session, Inbox>()
  private readonly letters: Letter[] = []
  private wake = (): void => {}

  constructor(private readonly session: Session) {
    Inbox.open.set(session, this)
  }

  /** Settles when the command has been carried out. */
  static send(session: Session | null, text: string): Promise<ClawReply> {
    const inbox = session && Inbox.open.get(session)
    if (!inbox) throw noPrompt()
    return new Promise((answer, refuse) => {
      inbox.letters.push({ text, answer, refuse })
      inbox.wake()
    })
  }

  /** Waits for a command, with the clock standing, and answers it with what `carryOut` gives. */
  async serve(carryOut: (text: string) => Promise<ClawReply>): Promise<void> {
    const { session, letters } = this
    session.signal.throwIfAborted()
    if (letters.length === 0) {
      const arrival = new Promise<void>((resolve) => (this.wake = resolve))
      session.setStatus('prompting')
      await session.save()
      await abortable(arrival, session.signal)
    }
    session.setStatus('running')
    const [letter] = letters
    letter?.answer(await carryOut(letter.text))
    letters.shift()
  }

  close(): void {
    Inbox.open.delete(this.session)
    for (const letter of this.letters.splice(0)) letter.refuse(noPrompt())
  }
}
