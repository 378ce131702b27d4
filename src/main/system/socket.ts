import { timingSafeEqual } from 'node:crypto'
import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import {
  type Bridge,
  MAX_MESSAGE_BYTES,
  type Message,
  type Reply,
  type Request,
  request,
  type Update,
} from '../../shared/api'
import type { Failure } from '../../shared/errors'
import { sha256 } from './files'

const LOST: Failure = {
  code: 'internal',
  message: 'The Benchgate process that owned this workspace has gone.',
  next: 'Check the bench, then run `benchgate status`.',
}

function onLines(socket: Socket, listener: (line: string) => void): void {
  createInterface({ input: socket })
    .on('line', listener)
    .on('error', () => {})
}

function send(socket: Socket, message: Message | Request): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`)
}

/** Serves a bridge as lines of JSON. The first line must be the token, which only the station's user can read. */
export function serveSocket(
  socket: Socket,
  token: string,
  open: () => Promise<Bridge>,
  maxLineBytes = MAX_MESSAGE_BYTES,
): void {
  let unended = 0
  socket.on('data', (bytes: Buffer) => {
    const end = bytes.lastIndexOf('\n')
    unended = end < 0 ? unended + bytes.length : bytes.length - end
    if (unended > maxLineBytes) socket.destroy()
  })
  let opened: Promise<Bridge> | null = null
  const admit = async (): Promise<Bridge> => {
    const bridge = await open()
    const unsubscribe = bridge.subscribe((update) => send(socket, { update }))
    const leave = (): void => {
      unsubscribe()
      void bridge.invoke('bench.leave', { cause: 'closed' })
    }
    if (socket.destroyed) leave()
    else socket.once('close', leave)
    return bridge
  }
  const take = async (line: string): Promise<void> => {
    if (opened) {
      const { id, method, params } = request.parse(JSON.parse(line))
      send(socket, { id, reply: await (await opened).invoke(method, params) })
    } else if (!socket.destroyed && timingSafeEqual(Buffer.from(sha256(line)), Buffer.from(sha256(token)))) {
      await (opened = admit())
    } else socket.destroy()
  }
  onLines(socket, (line) => void take(line).catch(() => socket.destroy()))
}

export function socketBridge(socket: Socket, token: string): Bridge {
  const waiting = new Map<number, (reply: Reply) => void>()
  const listeners = new Set<(update: Update) => void>()
  let lastId = 0
  socket.write(`${token}\n`)
  socket.once('close', () => waiting.forEach((answer) => answer({ ok: false, error: LOST })))
  onLines(socket, (line) => {
    let message: Message
    try {
      message = JSON.parse(line) as Message
    } catch {
      // An owner that is killed can leave half a line.
      return void socket.destroy()
    }
    if ('update' in message) return listeners.forEach((listener) => listener(message.update))
    waiting.get(message.id)?.(message.reply)
    waiting.delete(message.id)
  })
  return {
    invoke: (method, params) =>
      new Promise((resolve) => {
        if (socket.destroyed) return resolve({ ok: false, error: LOST })
        waiting.set(++lastId, resolve)
        send(socket, { id: lastId, method, params })
      }),
    subscribe: (listener) => {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}
