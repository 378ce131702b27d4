import { setImmediate } from 'node:timers/promises'
import { BenchError } from '../../shared/errors'
import type { Link, LinkEvents } from '../instruments/transports/link'
import type { Instrument } from './instrument'

/** An instrument's input buffer. What does not fit of a line is lost. */
const MAX_LINE_LENGTH = 4096
/** The silence that ends a command with no terminator. */
const COMMAND_END_MS = 10

/** Carries lines to an instrument, and its replies back in order. A line ends in CR, LF or both. */
export function linkTo(instrument: Instrument, events: LinkEvents): Link {
  let open = true
  let partial = ''
  let busy = Promise.resolve()
  let silence: NodeJS.Timeout | undefined

  async function take(line: string): Promise<void> {
    const reply = await instrument(line)
    if (!reply) return
    await setImmediate()
    if (open) events.data(Buffer.from(instrument.unterminated ? reply : `${reply}\n`, 'latin1'))
  }

  function enqueue(lines: string[]): void {
    for (const line of lines.filter(Boolean)) busy = busy.then(() => take(line))
  }

  const { stream } = instrument
  const streaming = stream && setInterval(() => events.data(Buffer.from(`${stream.line()}\n`)), stream.everyMs)

  return {
    async write(bytes) {
      if (!open) throw new BenchError('device', 'The connection to the simulator is closed.', 'Start the run again.')
      const lines = (partial + bytes.toString('latin1')).split(/[\r\n]/).map((line) => line.slice(0, MAX_LINE_LENGTH))
      partial = lines.pop() ?? ''
      enqueue(lines)
      if (!instrument.unterminated) return
      clearTimeout(silence)
      silence = setTimeout(() => {
        enqueue([partial])
        partial = ''
      }, COMMAND_END_MS)
    },
    async close() {
      open = false
      clearInterval(streaming)
    },
  }
}
