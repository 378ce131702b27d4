// A program under Wine cannot open a pty. This opens one for it on request, and serves the far end on loopback.
import { once } from 'node:events'
import { closeSync, constants, openSync, renameSync, watch, writeFileSync } from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import * as pty from '@lydell/node-pty'

/**
 * A test asks for COM51 by making the file `51` in `folder`. The answer is `51.tcp`, which holds the TCP port.
 * @param {string} folder
 * @param {(number: number, pty: string) => () => void} plugIn
 * @returns {() => void} what ends the service
 */
export function servePorts(folder, plugIn) {
  /** @type {Map<string, () => void>} */
  const closers = new Map()

  /** @param {string} number */
  async function serve(number) {
    const { ptsName, master, slave } = pty.open({ encoding: null })
    // The library reads the port's own end too. This holds it open between sessions without reading.
    const held = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY)
    slave.destroy()
    master.removeAllListeners('error').on('error', () => master.destroy())
    const unplug = plugIn(Number(number), ptsName)
    const server = net.createServer({ noDelay: true }, (socket) => {
      socket.on('error', () => socket.destroy())
      master.pipe(socket).pipe(master, { end: false })
    })
    // Each stays open to the end, since Wine's server prints all that it holds when a pty hangs up.
    closers.set(number, () => {
      unplug()
      server.close()
      master.destroy()
      closeSync(held)
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const answer = path.join(folder, `${number}.tcp`)
    writeFileSync(`${answer}.part`, String(server.address().port))
    renameSync(`${answer}.part`, answer)
  }

  const watcher = watch(folder, (_, name) => /^\d+$/.test(name) && !closers.has(name) && void serve(name))
  return () => {
    watcher.close()
    for (const close of closers.values()) close()
  }
}
