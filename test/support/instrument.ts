import { writeSync } from 'node:fs'
import { farEnd } from './far-end'

/** What an instrument does with a line: a reply, or nothing. `say` sends bytes at any later time. */
export type Respond = (line: string, say: (text: string | Buffer) => void) => string | undefined | void

const MARK = '\0MARK'

/** Serves a line-based instrument on a real pty, and keeps all that it receives. */
export function serveInstrument(respond: Respond) {
  const received: string[] = []
  let open = true
  let pending = ''
  const marks: (() => void)[] = []
  const say = (text) => void (open && port.write(Buffer.from(text)))
  const port = farEnd((bytes) => {
    const lines = (pending + bytes.toString('latin1')).split('\n')
    pending = lines.pop()
    for (const line of lines) {
      if (line.startsWith(MARK)) {
        marks.shift()()
        continue
      }
      received.push(line)
      const reply = respond(line, say)
      if (typeof reply === 'string') say(`${reply}\n`)
    }
  })
  return {
    path: port.path,
    master: port.descriptors?.master,
    received,
    say,
    /** What has come of a line that has not ended yet. */
    partial: () => pending,
    /** Settles when every whole line that was written to the port has been received. */
    drained: () => new Promise<void>((resolve) => (marks.push(resolve), writeSync(port.descriptors.held, `${MARK}\n`))),
    /** Sends more than the pty holds, as fast as it is read. */
    async flood(text: string | Buffer) {
      const bytes = Buffer.from(text)
      for (let at = 0; open && at < bytes.length; await new Promise(setImmediate)) {
        try {
          at += port.write(bytes.subarray(at))
        } catch (error) {
          if (error.code !== 'EAGAIN') throw error
        }
      }
    },
    /** Pulls the plug. */
    close() {
      if (!open) return
      open = false
      port.close()
    },
  }
}
