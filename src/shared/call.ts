import type { Bridge, Method, Params, Parcel, Reply, Results } from './api'
import { BenchError, toFailure } from './errors'

const isParcel = (value: unknown): value is Parcel<unknown> =>
  typeof value === 'object' && value !== null && 'part' in value && 'rest' in value

/** Makes a typed call over a bridge, throwing its failure. */
export async function call<M extends Method>(bridge: Bridge, method: M, params: Params<M>): Promise<Results[M]> {
  const reply = await bridge.invoke(method, params)
  if (!reply.ok) throw BenchError.from(reply.error)
  if (!isParcel(reply.value)) return reply.value as Results[M]
  let { part: json, rest } = reply.value
  while (rest) {
    const { next } = await call(bridge, 'workspace.part', { rest })
    json += next.part
    rest = next.rest
  }
  return JSON.parse(json) as Results[M]
}

export async function toReply(work: () => unknown): Promise<Reply> {
  try {
    return { ok: true, value: await work() }
  } catch (error) {
    return { ok: false, error: toFailure(error) }
  }
}
