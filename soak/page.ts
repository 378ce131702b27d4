// Stands in for the console's page: it calls over the same socket, and puts what it is told on the screen.
import { once } from 'node:events'
import { WebSocket } from 'ws'
import { allSteps } from '../src/main/procedure/run-state'
import type { Bridge, Message, Reply, Update } from '../src/shared/api'
import { type Act, until } from './kill'

const LOST = { ok: false, error: { code: 'internal', message: 'The console has gone.', next: '' } } as const

/** The readings and the result of a run, as the command would print them. */
function describe({ topic, value }: Update): string {
  if (topic !== 'run' || !value) return ''
  const readings = allSteps(value).flatMap(({ attempts }) => attempts.flatMap(({ measurements }) => measurements))
  const result = value.status === 'ended' ? `${value.verdict}\nBench: ${value.bench}\n` : ''
  return `${readings.map(({ value }) => `${value} V`).join(' ')}\n${result}`
}

/** Works at the console that `benchgate serve` has opened. A kill ends the work. */
export async function atPage(act: Act, work: (page: Bridge) => Promise<unknown>): Promise<void> {
  const [, host, secret] = await until(() => /http:\/\/(\S+)\/#(\S+)\s/.exec(act.screen()))
  const socket = new WebSocket(`ws://${host}/socket?secret=${secret}`, { origin: `http://${host}` })
  const waiting = new Map<number, (reply: Reply) => void>()
  socket.on('error', () => socket.terminate())
  socket.on('close', () => waiting.forEach((settle) => settle(LOST)))
  socket.on('message', (data) => {
    const message = JSON.parse(String(data)) as Message
    if ('update' in message) act.show(describe(message.update))
    else waiting.get(message.id)?.(message.reply)
  })
  await once(socket, 'open')
  const invoke: Bridge['invoke'] = async (method, params) => {
    if (socket.readyState !== WebSocket.OPEN) return LOST
    const id = waiting.size + 1
    socket.send(JSON.stringify({ id, method, params }))
    return new Promise((settle) => waiting.set(id, settle))
  }
  await work({ invoke, subscribe: () => () => {} }).catch((error: Error) => {
    if (error.message !== LOST.error.message) throw error
  })
}
