import type { Bridge, Method, Params, Reply, Results } from './api'
import { BenchError, toFailure } from './errors'

/** Makes a typed call over a bridge, throwing its failure. */
export async function call<M extends Method>(bridge: Bridge, method: M, params: Params<M>): Promise<Results[M]> {
  const reply = await bridge.invoke(method, params)
  if (!reply.ok) throw BenchError.from(reply.error)
  return reply.value as Results[M]
}

export async function toReply(work: () => unknown): Promise<Reply> {
  try {
    return { ok: true, value: await work() }
  } catch (error) {
    return { ok: false, error: toFailure(error) }
  }
}
