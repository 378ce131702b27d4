import { once } from 'node:events'
import { WebSocket } from 'ws'
import type { Bridge, Update } from '../../src/shared/api'

/** Connects to `benchgate serve` at the address that it printed, as its page does. */
export async function connectPage(address: string): Promise<Bridge & { socket: WebSocket }> {
  const { host, hash, origin } = new URL(address)
  const socket = new WebSocket(`ws://${host}/socket?secret=${hash.slice(1)}`, { origin })
  const waiting = new Map<number, (reply) => void>()
  const listeners = new Set<(update: Update) => void>()
  socket.on('message', (data) => {
    const { id, reply, update } = JSON.parse(String(data))
    if (update) listeners.forEach((listener) => listener(update))
    else waiting.get(id)(reply)
  })
  await once(socket, 'open')
  return {
    socket,
    invoke: (method, params) =>
      new Promise((resolve) => {
        const id = waiting.size
        waiting.set(id, resolve)
        socket.send(JSON.stringify({ id, method, params }))
      }),
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
  }
}
