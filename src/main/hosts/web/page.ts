import type { Socket } from 'node:net'
import type { RawData, WebSocket } from 'ws'
import { type Bridge, type Message, type Request, request } from '../../../shared/api'

/** RFC 6455, section 7.4.1. */
const INVALID_PAYLOAD = 1007

function readRequest(data: RawData): Request | null {
  try {
    return request.parse(JSON.parse(data.toString()))
  } catch {
    return null
  }
}

/** Carries a bridge to one page, until its socket closes. */
export function carry(bridge: Bridge, page: WebSocket): void {
  const send = (message: Message): void => page.send(JSON.stringify(message))
  const unsubscribe = bridge.subscribe((update) => send({ update }))
  page.on('close', unsubscribe)
  // ws closes the socket itself after a broken or oversized frame.
  page.on('error', () => {})
  page.on('message', (data) => {
    const call = readRequest(data)
    if (!call) return page.close(INVALID_PAYLOAD, 'Not a request')
    void bridge.invoke(call.method, call.params).then((reply) => send({ id: call.id, reply }))
  })
}

/** Drops a page that sends nothing between two pings. Any byte counts, since a pong waits behind a slow upload. */
export function dropWhenSilent(page: WebSocket, socket: Socket, pingMs: number): void {
  let heardBytes = -1
  const pinger = setInterval(() => {
    if (socket.bytesRead === heardBytes) return page.terminate()
    heardBytes = socket.bytesRead
    page.ping()
  }, pingMs)
  page.on('close', () => clearInterval(pinger))
}
