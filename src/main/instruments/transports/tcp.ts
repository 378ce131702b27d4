import { once } from 'node:events'
import { connect } from 'node:net'
import { promisify } from 'node:util'
import { BenchError } from '../../../shared/errors'
import { atMost } from '../../system/time'
import { hostAndPort, type TcpConnection } from '../connection'
import { causeOf, noSuchRoute } from './faults'
import { Life } from './life'
import type { Link, LinkEvents } from './link'

/** Within the time that a safe list allows for opening a device. */
const CONNECT_DEADLINE_MS = 2500
const KEEP_ALIVE_MS = 1000
const GOODBYE_MS = 500

function connectFault(address: string, error: NodeJS.ErrnoException): BenchError {
  const fault = (what: string, next: string): BenchError => new BenchError('device', `${address} ${what}.`, next)
  const reachable = 'Check its power, its network cable, and its address in bench.yaml.'
  switch (error.code) {
    case 'ECONNREFUSED':
      return fault('refused the connection', 'Check the port, that remote control is on, and that no program has it.')
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return fault('is not a name that this network knows', 'Check its spelling, or give its IP address.')
    case 'ABORT_ERR':
      return fault(`did not answer within ${CONNECT_DEADLINE_MS} ms`, reachable)
    default:
      return fault(`cannot be reached: ${causeOf(error)}`, reachable)
  }
}

export async function openTcp(connection: TcpConnection, events: LinkEvents): Promise<Link> {
  const { host, port } = connection
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS })
  await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_DEADLINE_MS) }).catch((error: Error) => {
    socket.destroy()
    throw connectFault(hostAndPort(connection), error)
  })

  // After a plain close the system goes on trying to deliver what it holds. A reset discards that.
  const life = new Life(events, async () => {
    if (!socket.destroyed && socket.writableLength === 0) await atMost(GOODBYE_MS, once(socket.end(), 'close'))
    if (!socket.destroyed) socket.resetAndDestroy()
  })
  socket.on('data', life.data)
  socket.on('error', life.lose)
  socket.on('end', () => life.lose('it closed the connection'))

  const send = promisify<Buffer, void>(socket.write.bind(socket))
  return {
    close: life.close,
    async write(bytes, { route } = {}) {
      life.requireOpen()
      if (route) throw noSuchRoute(route)
      await send(bytes).catch(life.fail)
    },
  }
}
