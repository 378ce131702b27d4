import { once } from 'node:events'
import { closeSync, constants, openSync, writeSync } from 'node:fs'
import net from 'node:net'
import { execa } from 'execa'
import { BenchError } from '../../shared/errors'
import type { Connect } from '../devices/transports/link'
import type { Endpoint } from '../station/endpoints'
import { hasCode } from '../system/files'

const HOST = '127.0.0.1'
/** Replies to a client that does not read them are dropped past this. */
const MAX_UNREAD_BYTES = 2 ** 20

export interface Served {
  endpoint: Endpoint
  close(): Promise<void>
}

/** What node-pty's `open` gives, which its typings leave out. */
interface Pair {
  fd: number
  ptsName: string
  master: net.Socket
  slave: net.Socket
}

/** A client that comes before `ready` settles waits for it. */
export async function serveOnTcp(connect: Connect, port: number, ready: Promise<void>): Promise<Served> {
  const clients = new Set<net.Socket>()
  async function attend(socket: net.Socket): Promise<void> {
    clients.add(socket.on('error', () => {}).on('close', () => clients.delete(socket)))
    await ready
    const link = await connect({
      data: (bytes) => void (socket.writableLength < MAX_UNREAD_BYTES && socket.write(bytes)),
      lost: () => socket.destroy(),
    })
    if (socket.destroyed) return link.close()
    socket.on('data', (bytes) => void link.write(bytes)).on('close', () => void link.close())
  }
  const server = net.createServer({ noDelay: true }, (socket) => void attend(socket))
  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error
    throw new BenchError(
      'input',
      `Port ${port} is in use or not allowed.`,
      'Give another, or --tcp alone for a free one.',
    )
  })
  return {
    endpoint: { host: HOST, port: (server.address() as net.AddressInfo).port },
    async close() {
      server.close()
      for (const socket of clients) socket.destroy()
    },
  }
}

export async function serveOnPty(connect: Connect, ready: Promise<void>): Promise<Served> {
  if (process.platform === 'win32') throw new BenchError('input', 'Windows has no ptys to serve on.', 'Add --tcp.')
  const pty = (await import('@lydell/node-pty')) as unknown as { open(options: { encoding: null }): Pair }
  const { fd, ptsName, master, slave } = pty.open({ encoding: null })
  // The library reads the client's end too. This holds it open between clients without reading.
  const held = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY)
  slave.destroy()
  // A new pty echoes, so an instrument would be sent its own replies.
  await execa('stty', ['raw', '-echo'], { stdin: held as 0 })
  let open = true
  const link = await connect({
    data(bytes) {
      try {
        if (open) writeSync(fd, bytes)
      } catch (error) {
        // As on a wire, what nobody reads is lost.
        if (!hasCode(error, 'EAGAIN')) throw error
      }
    },
    lost() {},
  })
  master.removeAllListeners('error').on('error', () => {})
  void ready.then(() => master.on('data', (bytes: Buffer) => void link.write(bytes)))
  return {
    endpoint: { path: ptsName },
    async close() {
      open = false
      master.destroy()
      closeSync(held)
      await link.close()
    },
  }
}
