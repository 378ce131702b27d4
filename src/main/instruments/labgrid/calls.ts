import { status } from '@grpc/grpc-js'
import { BenchError } from '../../../shared/errors'
import { Connection, refusal } from './connection'
import type { Dial } from './coordinator'
import { Queue } from './queue'

const CLOSED = 'the session was closed'

async function acquire(connection: Connection, place: string): Promise<boolean> {
  const answer = await connection.call('acquire', { place })
  await connection.sync()
  if (answer.code === status.OK) return true
  if (answer.code === status.PERMISSION_DENIED) return false
  const action = `acquire the place ${place}`
  if (answer.code === status.INVALID_ARGUMENT) {
    const next = 'Choose one that "labgrid-client places" lists.'
    throw refusal(connection, action, { ...answer, details: 'there is no such place' }, next)
  }
  // Only the words tell these two apart: they have the same status.
  if (answer.details.endsWith('is already acquired')) return false
  if (!answer.details.startsWith('Failed to acquire resources')) throw refusal(connection, action, answer)
  const details = 'one of its resources is in use by another place, or its exporter could not start it'
  throw refusal(connection, action, { ...answer, details })
}

async function release(connection: Connection, place: string, holder: string): Promise<void> {
  // With no holder named, the coordinator would take the place from whoever has it.
  if (!holder) return
  const answer = await connection.call('release', { place, holder })
  // Nobody holds a place that does not exist.
  if (answer.code !== status.OK && answer.code !== status.INVALID_ARGUMENT)
    throw refusal(connection, `release the place ${place}`, answer)
  await connection.sync()
}

export const openCoordinator: Dial = async (address, user, events, signal) => {
  signal.throwIfAborted()
  const connection = new Connection(address, user)
  try {
    await connection.sync(signal)
  } catch (error) {
    connection.end(CLOSED)
    throw error
  }
  connection.events = events

  const queue = new Queue(connection)
  const closing = new AbortController()
  const underWay = new Set<Promise<unknown>>()
  /** A call that is cut off can leave the coordinator with a place half acquired, so `close` waits for these. */
  async function toItsEnd<T>(start: () => Promise<T>): Promise<T> {
    closing.signal.throwIfAborted()
    const work = start()
    underWay.add(work)
    return work.finally(() => underWay.delete(work))
  }

  return {
    get places() {
      return connection.inventory.places
    },
    sync: (signal) => connection.sync(signal),
    reserve: (tags, signal) => queue.reserve(tags, AbortSignal.any([signal, closing.signal])),
    acquire: (place) => toItsEnd(() => acquire(connection, place)),
    release: (place, holder) => toItsEnd(() => release(connection, place, holder)),
    close() {
      connection.events = null
      const message = `The session with the labgrid coordinator at ${address} is closed.`
      closing.abort(new BenchError('device', message, 'Start again.'))
      void Promise.allSettled([...underWay, queue.cancelAll()]).then(() => connection.end(CLOSED))
    },
  }
}
