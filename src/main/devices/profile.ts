import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { normaliseUnit, parseDurationMs, parseQuantity, valueIn } from '../../shared/quantity'
import type { YamlNode } from '../system/yaml'
import { whole } from './connection'
import type { Operation, Profile } from './model'

const MAX_TIMEOUT_MS = 10 * 60_000
const TERMINATORS = new Map(Object.entries({ LF: '\n', CR: '\r', CRLF: '\r\n' }))

export const version = z.literal('1', 'this Benchgate reads version 1')
export const identifier = z
  .string()
  .regex(/^[\p{L}_][\p{L}\d_-]*$/u, 'a name is letters, digits, _ and -, and begins with a letter')
/** One line, so that what the approval shows is all that is sent. */
export const wireText = z.string().regex(/^[^\r\n]+$/, 'it must be one line of text')

const operationSchema = z.strictObject({
  class: z.enum(['read', 'write', 'actuate']),
  description: z.string().optional(),
  send: z.union([wireText, z.array(wireText).min(1)], 'it must be a line, or a list of lines').optional(),
  query: wireText.optional(),
  readback: wireText.optional(),
  ack: wireText.optional(),
  reply: wireText.includes('{value}', 'it must hold {value}').optional(),
  unit: z.string().optional(),
  values: z.record(z.string(), wireText).optional(),
  decimals: whole(0, 20).optional(),
  tolerance: z.string().optional(),
  sim: z.string().optional(),
})

const profileSchema = z.strictObject({
  version,
  description: z.string().optional(),
  protocol: z.enum(['lines', 'scpi']),
  timeout: z.string().default('1 s'),
  settle: z.string().default('0 s'),
  terminator: z.string().min(1).default('\n'),
  identity: z.strictObject({ query: wireText, expect: wireText, sim: wireText.optional() }).optional(),
  open: z.enum(['read', 'actuate']).default('read'),
  errors: wireText.optional(),
  simulator: z.string().optional(),
  params: z.record(identifier, wireText).default({}),
  operations: z.record(identifier, operationSchema).default({}),
  safe: z.unknown().optional(),
  finish: z.unknown().optional(),
})

type Fill = (text: string) => string

function filler(params: Map<string, string>): Fill {
  return (text) =>
    text.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      const value = name === 'value' ? placeholder : params.get(name)
      if (value !== undefined) return value
      throw new BenchError('input', `Nothing fills ${placeholder}.`, `Give "${name}" under the device's params.`)
    })
}

function toOperation(name: string, written: z.infer<typeof operationSchema>, fill: Fill): Operation {
  const fault = (cause: string, next: string): BenchError => new BenchError('input', `"${name}" ${cause}.`, next)
  const send = [written.send ?? []].flat().map(fill)
  const [query, readback] = [written.query, written.readback].map((text) => (text ? fill(text) : null))
  const takesValue = send.some((text) => text.includes('{value}'))
  const unit = normaliseUnit(written.unit ?? '')
  const [before = '', after = ''] = fill(written.reply ?? '').split('{value}')

  if (!query && send.length === 0) throw fault('sends nothing', 'Give it a send or a query.')
  if (`${query}${readback}`.includes('{value}')) throw fault('has {value} in a query', 'Only a send takes a value.')
  if (written.class === 'read' && (takesValue || !query)) {
    throw fault('is a read, but is not a plain query', 'Give it a query, or the class write or actuate.')
  }
  if (takesValue && query) throw fault('has both a value and a query', 'Name the query readback.')
  if (!takesValue && (readback || (written.values && !query))) throw fault('takes no value', 'Put {value} in its send.')

  return {
    name,
    class: written.class,
    send,
    query: query ?? null,
    readback: readback ?? null,
    ack: written.ack ?? null,
    reply: written.reply ? { before, after } : null,
    unit,
    takesValue,
    values: written.values ? new Map(Object.entries(written.values)) : null,
    decimals: written.decimals ?? null,
    tolerance: written.tolerance ? valueIn(parseQuantity(written.tolerance), unit) : null,
    sim: written.sim ?? null,
  }
}

function parseTimeMs(node: YamlNode, text: string): number {
  const ms = node.read(() => parseDurationMs(text))
  if (ms > MAX_TIMEOUT_MS) throw node.error(`${text} is over the limit of 10 min.`, 'Give a shorter time.')
  return ms
}

/** Outside double quotes YAML leaves `\r\n` as four characters; both spellings mean the same here. */
function parseTerminator(text: string): string {
  return TERMINATORS.get(text.toUpperCase()) ?? text.replaceAll('\\r', '\r').replaceAll('\\n', '\n')
}

export function parseProfile(root: YamlNode, reference: string, params: Record<string, string>): Profile {
  const written = root.as(profileSchema)
  const fill = filler(new Map(Object.entries({ ...written.params, ...params })))
  const operations = Object.entries(written.operations).map(([name, operation]): [string, Operation] => [
    name,
    root
      .get('operations')
      .get(name)
      .read(() => toOperation(name, operation, fill)),
  ])
  const { identity, errors, protocol } = written
  return {
    reference,
    protocol,
    timeoutMs: parseTimeMs(root.get('timeout'), written.timeout),
    settleMs: parseTimeMs(root.get('settle'), written.settle),
    terminator: parseTerminator(written.terminator),
    identity: identity
      ? root
          .get('identity')
          .read(() => ({ query: fill(identity.query), expect: fill(identity.expect), sim: identity.sim ?? null }))
      : null,
    openActuates: written.open === 'actuate',
    errors:
      protocol === 'scpi' && errors !== 'none' ? { query: errors ?? 'SYST:ERR?', required: Boolean(errors) } : null,
    simulator: written.simulator ?? null,
    operations: new Map(operations),
  }
}
