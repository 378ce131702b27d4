// Plays the mock.json of a folder under test/fixtures/instruments.
import { once } from 'node:events'
import net from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { demand } from './demand'
import { farEnd } from './far-end'

/** Gives what to do with the bytes that come. It changes `state` in place. */
function play({ ends = '\n', hex, echo, rules, state = {} }, write: (bytes: Buffer) => void, received: string[]) {
  let [pending, queue] = ['', Promise.resolve()]
  const answer = (request: string) => {
    received.push(request)
    const matchOf = ({ on }) => new RegExp(`^(?:${on})$`, 's').exec(request)
    const holds = (rule) => Object.entries(rule.if ?? {}).every(([name, value]) => state[name] === value)
    const rule = rules.find((each) => matchOf(each) && holds(each))
    const fill = (text: string) => text.replace(/\{(\w+)\}/g, (_, name) => state[name] ?? matchOf(rule)[name])
    for (const [name, text] of Object.entries<string>(rule?.set ?? {})) state[name] = fill(text)
    for (const part of rule?.say ?? []) {
      if (typeof part === 'number') queue = queue.then(() => delay(part * 1000))
      else {
        const text = fill(part)
        queue = queue.then(() =>
          write(hex ? Buffer.from(text.replaceAll(' ', ''), 'hex') : Buffer.from(text, 'latin1')),
        )
      }
    }
  }
  return (bytes: Buffer) => {
    if (echo) queue = queue.then(() => write(bytes))
    if (hex) return answer(bytes.toString('hex').toUpperCase().match(/../g).join(' '))
    const requests = (pending + bytes.toString('latin1')).split(ends)
    pending = requests.pop()
    requests.forEach(answer)
  }
}

/** Wine, unlike Windows, lets a read that should return at once wait. So a byte that comes alone is seen only with the next. */
const LEAST_AT_END = process.env.BENCHGATE_WINE_PORTS ? 2 : 1

/** Hands over a few bytes at a time, as a line of this speed does. */
function paced(baud: number | undefined, write: (bytes: Buffer) => void) {
  if (!baud) return write
  const perTick = Math.ceil(baud / 5000)
  let queue = Promise.resolve()
  return (bytes: Buffer) => {
    for (let at = 0; at < bytes.length;) {
      const part = bytes.subarray(at, bytes.length - at < perTick + LEAST_AT_END ? undefined : at + perTick)
      at += part.length
      queue = queue.then(() => delay(2)).then(() => write(part))
    }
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
    demand('serial')
    const received = []
    const write = paced(mock.baud, (bytes) => port.write(bytes))
    const port = farEnd(play(mock, write, received))
    onTestFinished(port.close)
    return { connection: `serial: { path: ${port.path}, baud: ${mock.baud ?? 9600} }`, received }
  },
}
