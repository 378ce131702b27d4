// Plays the mock.json of a folder under test/fixtures/instruments.
import { closeSync, constants, openSync, writeSync } from 'node:fs'
import { once } from 'node:events'
import net from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import * as pty from '@lydell/node-pty'
import { onTestFinished } from 'vitest'
import { demand } from './demand'

/** Gives what to do with the bytes that come. The first rule whose `on` matches a request sends its `say`. */
function play({ ends = '\n', hex, rules, state = {} }, write: (bytes: Buffer) => void, received: string[]) {
  let [pending, queue] = ['', Promise.resolve()]
  const answer = (request: string) => {
    received.push(request)
    for (const part of rules.find(({ on }) => on === request)?.say ?? []) {
      queue = queue.then(() => {
        if (typeof part === 'number') return delay(part * 1000)
        const text = part.replace(/\{(\w+)\}/g, (_, name) => state[name])
        write(hex ? Buffer.from(text.replaceAll(' ', ''), 'hex') : Buffer.from(text, 'latin1'))
      })
    }
  }
  return (bytes: Buffer) => {
    if (hex) return answer(bytes.toString('hex').toUpperCase().match(/../g).join(' '))
    const requests = (pending + bytes.toString('latin1')).split(ends)
    pending = requests.pop()
    requests.forEach(answer)
  }
}

export const MOCK_LINKS = {
  async tcp(mock) {
    const received = []
    const server = net.createServer({ noDelay: true }, (socket) => {
      socket.on('error', () => socket.destroy())
      socket.on(
        'data',
        play(mock, (bytes) => socket.write(bytes), received),
      )
    })
    // As a serial gateway does, it takes one client.
    server.maxConnections = 1
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    return { connection: `tcp: "127.0.0.1:${(server.address() as net.AddressInfo).port}"`, received }
  },
  async serial(mock) {
    demand('pty')
    const received = []
    const { fd, ptsName, master, slave } = pty.open({ encoding: null })
    const held = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY)
    slave.destroy()
    master.removeAllListeners('error').on('error', () => master.destroy())
    master.on(
      'data',
      play(mock, (bytes) => master.destroyed || writeSync(fd, bytes), received),
    )
    onTestFinished(() => (master.destroy(), closeSync(held)))
    return { connection: `serial: { path: ${ptsName}, baud: ${mock.baud ?? 9600} }`, received }
  },
}
