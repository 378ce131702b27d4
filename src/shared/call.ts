import {
  type Bridge,
  type Method,
  type Params,
  type Parcel,
  PART_CHARS,
  type Reply,
  type Results,
  type Upload,
} from './api'
import { BenchError, toFailure } from './errors'

const isParcel = (value: unknown): value is Parcel<unknown> =>
  typeof value === 'object' && value !== null && 'part' in value && 'rest' in value

/** Sends all of a file but its last part, which goes with the call that it is for. */
async function sendAhead(bridge: Bridge, { base64, earlier }: Upload): Promise<Upload> {
  if (base64.length <= PART_CHARS) return { base64, earlier }
  const sent = await call(bridge, 'workspace.upload', { base64: base64.slice(0, PART_CHARS), earlier })
  return sendAhead(bridge, { base64: base64.slice(PART_CHARS), earlier: sent })
}

/** Makes a typed call over a bridge, throwing its failure. */
export async function call<M extends Method>(bridge: Bridge, method: M, params: Params<M>): Promise<Results[M]> {
  const sent = 'base64' in params ? { ...params, ...(await sendAhead(bridge, params as Upload)) } : params
  const reply = await bridge.invoke(method, sent)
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
