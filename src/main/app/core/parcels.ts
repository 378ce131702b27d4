import { randomUUID } from 'node:crypto'
import type { Parcel } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { inWorker } from '../../system/worker'

/** The main thread passes this much on in about a millisecond. */
const PART_CHARS = 2 ** 17
/** The rest of a parcel is dropped if nobody asks for it in this time. */
const KEPT_MS = 60_000

const rests = new Map<string, { json: string; timer: NodeJS.Timeout }>()

function firstPart<T>(json: string): Parcel<T> {
  if (json.length <= PART_CHARS) return { part: json, rest: null }
  const rest = randomUUID()
  rests.set(rest, { json: json.slice(PART_CHARS), timer: setTimeout(() => rests.delete(rest), KEPT_MS).unref() })
  return { part: json.slice(0, PART_CHARS), rest }
}

/** For a job whose result grows with the project, and is only passed on to a client. */
export const toParcel = <T>(value: T): Parcel<T> => firstPart(JSON.stringify(value))

export const { nextPart } = inWorker({
  nextPart(rest: string): Parcel<unknown> {
    const kept = rests.get(rest)
    if (!kept) throw new BenchError('input', 'The rest of that reply is no longer kept.', 'Ask again.')
    clearTimeout(kept.timer)
    rests.delete(rest)
    return firstPart(kept.json)
  },
})
