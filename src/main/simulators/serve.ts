import { once } from 'node:events'
import net from 'node:net'
import { BenchError } from '../../shared/errors'
import type { Connect, Link } from '../instruments/transports/link'
import type { Endpoint } from '../station/endpoints'
import { hasCode } from '../system/files'
import { openPtyPair } from '../system/pty-pair'

const HOST = '127.0.0.1'
/** Replies to a client that does not read them are dropped past this. */
const MAX_UNREAD_BYTES = 2 ** 20

export interface Served {
  endpoint: Endpoint
  close(): Promise<void>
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
  let link: Link | null = null
  // Nothing is held for a client to come, which would take old frames for new.
  const pair = await openPtyPair((bytes) => void ready.then(() => link?.write(bytes)).catch(() => {}), 0)
  link = await connect({ data: pair.write, lost() {} })
  return {
    endpoint: { path: pair.path },
    async close() {
      pair.close()
      await link.close()
    },
  }
}
