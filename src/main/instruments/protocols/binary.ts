import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import { type FieldType, pack, toHex, unpack } from './fields'
import type { Dialect, Exchange } from './frames'
import { parseRoute } from './route'
import { parseTemplate, render, type Template } from './template'

/** The query of a device that reports by itself. */
export const LISTEN = '[listen]'

/** `[report=1] 01 02` is a route and a frame. Either may be left out. */
export function splitRequest(wire: string): { head: string; body: string } {
  const [, head = '', body = ''] = /^\s*(?:\[([^\]]*)\])?(.*)$/.exec(wire) ?? []
  return { head: head.trim(), body }
}

/** A request with its value and checksums worked out: the bytes that are sent, as the ledger shows them. */
export function spellRequest(wire: string, type: FieldType | null, value: string = ''): string {
  const { head, body } = splitRequest(wire)
  if (body.includes('??')) throw new BenchError('input', `"${wire}" leaves a byte open.`, 'Only a reply may hold ??.')
  const template = parseTemplate(body, type)
  const bytes = render(template, type && template.valuesAt.length ? pack(type, Number(value)) : undefined)
  return [head && `[${head.replaceAll('{value}', value)}]`, toHex(bytes)].filter(Boolean).join(' ')
}

export function requestIn(wire: string): Exchange['request'] {
  if (wire === LISTEN) return null
  const { head, body } = splitRequest(spellRequest(wire, null))
  const bytes = render(parseTemplate(body, null))
  const route = head ? parseRoute(head) : undefined
  const carriesNone = route?.kind === 'lines' || (route?.kind === 'control' && route.length > 0)
  if (carriesNone && bytes.length) throw new BenchError('input', `[${head}] carries no bytes.`, 'Remove them.')
  return { bytes, route }
}

export function replyTemplate({ name, reply, type }: Operation): Template {
  if (reply) return parseTemplate(`${reply.before}{value}${reply.after}`, type)
  throw new BenchError('input', `"${name}" has no reply.`, 'Give the frame that answers it, with {value} in its place.')
}

export const binary: Dialect = {
  command({ ack }, wire) {
    const request = requestIn(wire)
    if (!request) throw new BenchError('input', `${LISTEN} sends nothing.`, 'Use it as a query.')
    return { request, replies: ack ? [parseTemplate(ack, null)] : [], read: toHex }
  },
  question(operation, wire) {
    const { type } = operation
    const reply = replyTemplate(operation)
    const read = (frame: Buffer): string => (type ? String(unpack(type, frame, reply.valuesAt[0])) : toHex(frame))
    return { request: requestIn(wire), replies: [reply], read }
  },
  identity: (query, expect) => ({
    request: requestIn(query),
    replies: [parseTemplate(expect, null)],
    read: toHex,
    fits: () => true,
  }),
}
