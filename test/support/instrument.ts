import { closeSync, constants, openSync, writeSync } from 'node:fs'
import * as pty from '@lydell/node-pty'

/** What an instrument does with a line: a reply, or nothing. `say` sends bytes at any later time. */
export type Respond = (line: string, say: (text: string | Buffer) => void) => string | undefined | void

const MARK = '\0MARK'

/** Serves a line-based instrument on a real pty, and keeps all that it receives. */
export function serveInstrument(respond: Respond) {
  const pair = pty.open({ encoding: null })
  const { fd: master, ptsName: path, master: stream } = pair
  // The library reads the device end too. This holds it open between sessions without reading.
  const slave = openSync(path, constants.O_RDWR | constants.O_NOCTTY)
  pair.slave.destroy()
  const received: string[] = []
  let open = true
  let pending = ''
  const marks: (() => void)[] = []
  const say = (text) => void (open && writeSync(master, text))
  stream.removeAllListeners('error').on('error', () => {})
  stream.on('data', (bytes) => {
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
    path: path as string,
    master: master as number,
    received,
    say,
    /** What has come of a line that has not ended yet. */
    partial: () => pending,
    /** Settles when every whole line that was written to the port has been received. */
    drained: () => new Promise<void>((resolve) => (marks.push(resolve), writeSync(slave, `${MARK}\n`))),
    /** Sends more than the pty holds, as fast as it is read. */
    async flood(text: string | Buffer) {
      const bytes = Buffer.from(text)
      for (let at = 0; open && at < bytes.length; await new Promise(setImmediate)) {
        try {
          at += writeSync(master, bytes, at)
        } catch (error) {
          if (error.code !== 'EAGAIN') throw error
        }
      }
    },
    /** Pulls the plug. */
    close() {
      if (!open) return
      open = false
      stream.destroy()
      closeSync(slave)
    },
  }
}
