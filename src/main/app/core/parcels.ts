// Long results cross the main thread in parts. The whole of one is only ever held in the worker.
import { randomUUID } from 'node:crypto'
import { type Parcel, PART_CHARS } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { inWorker } from '../../system/worker'

/** What a client has left unfinished is dropped after this long. */
const KEPT_MS = 600_000

const kept = new Map<string, { text: string; timer: NodeJS.Timeout }>()

function keep(text: string): string {
  const id = randomUUID()
  kept.set(id, { text, timer: setTimeout(() => kept.delete(id), KEPT_MS).unref() })
  return id
}

function take(id: string): string {
  const found = kept.get(id)
  if (!found) throw new BenchError('input', 'The rest of that message is no longer kept.', 'Try again.')
  clearTimeout(found.timer)
  kept.delete(id)
  return found.text
}

function firstPart<T>(json: string): Parcel<T> {
  return { part: json.slice(0, PART_CHARS), rest: json.length > PART_CHARS ? keep(json.slice(PART_CHARS)) : null }
}

/** For a job whose result grows with the project, and is only passed on to a client. */
export const toParcel = <T>(value: T): Parcel<T> => firstPart(JSON.stringify(value))

export const { nextPart } = inWorker({ nextPart: (rest: string) => firstPart(take(rest)) })
