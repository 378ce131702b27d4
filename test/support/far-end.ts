import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import * as pty from '@lydell/node-pty'

/** The journey under Wine has COM50. */
const FIRST_COM_PORT = 51

function onPty(receive: (bytes: Buffer) => void) {
  const { fd: master, ptsName, master: stream, slave } = pty.open({ encoding: null })
  // The library reads the device end too. This holds it open between sessions without reading.
  const held = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY)
  slave.destroy()
  stream.removeAllListeners('error').on('error', () => {})
  stream.on('data', receive)
  return {
    path: ptsName as string,
    descriptors: { master: master as number, held },
    write: (bytes: Buffer) => (stream.destroyed ? 0 : writeSync(master, bytes)),
    close: () => (stream.destroy(), closeSync(held)),
  }
}

function claimNumber(folder: string) {
  for (let number = FIRST_COM_PORT + readdirSync(folder).filter((name) => name.endsWith('.tcp')).length; ; number++) {
    try {
      writeFileSync(path.join(folder, String(number)), '', { flag: 'wx' })
      return number
    } catch (error) {
      if (error.code !== 'EEXIST') throw error
    }
  }
}

/** Under Wine, scripts/wine-ports.js keeps the pty. */
function onComPort(folder: string, receive: (bytes: Buffer) => void) {
  const number = claimNumber(folder)
  const answer = path.join(folder, `${number}.tcp`)
  for (const deadline = performance.now() + 60_000; !existsSync(answer) && performance.now() < deadline;)
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)
  const socket = net.connect({ host: '127.0.0.1', port: Number(readFileSync(answer, 'utf8')), noDelay: true })
  socket.on('data', receive).on('error', () => socket.destroy())
  return {
    path: `COM${number}`,
    descriptors: null,
    write: (bytes: Buffer) => (socket.write(bytes), bytes.length),
    close: () => void socket.destroy(),
  }
}

/** The instrument's end of a new serial port. `write` gives how many bytes it took. */
export function farEnd(receive: (bytes: Buffer) => void) {
  const ports = process.env.BENCHGATE_WINE_PORTS
  return ports ? onComPort(ports, receive) : onPty(receive)
}
