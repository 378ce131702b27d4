import Big from 'big.js'
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { parseBand } from '../../shared/limit'
import { normaliseUnit, parseDurationMs, parseQuantity, valueIn } from '../../shared/quantity'
import { parseUncertainty } from '../../shared/uncertainty'
import { whole } from './connection'
import type { Extent, Operation, Profile } from './model'
import { binary, spellRequest } from './protocols/binary'
import { REDUCTIONS } from './protocols/block'
import { pack, parseFieldType, parseWhole, readNumber } from './protocols/fields'
import { modbus } from './protocols/modbus'
import { controlLinesIn } from './protocols/route'
import { parseTraceFormat, requireSoundTransfer, traceSchema } from './scope/trace-format'
import { hasChecksum, spellText } from './protocols/text-form'

const MAX_TIMEOUT_MS = 10 * 60_000

/** One line, so that what the approval shows is all that is sent. */
export const wireText = z.string().regex(/^[^\r\n]+$/, 'it must be one line of text')
/** Empty for a device that answers with an empty line. */
export const ackText = z.string().regex(/^[^\r\n]*$/, 'it must be one line of text')
const DECIMAL = String.raw`(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?`
const decimal = z.string().regex(new RegExp(`^-?${DECIMAL}$`, 'i'), 'it must be a plain number')
const ratio = z
  .string()
  .regex(new RegExp(`^-?${DECIMAL}( ?/ ?${DECIMAL})?$`, 'i'), 'it must be a plain number, or a fraction')
  .refine((text) => text.split('/').every((part) => Number(part) !== 0), 'it must not be 0')
const flag = z.stringbool('it must be true or false')

export const operationSchema = z.strictObject({
  class: z.enum(['read', 'write', 'actuate']),
  description: z.string().optional(),
  send: z.union([wireText, z.array(wireText).min(1)], 'it must be a line, or a list of lines').optional(),
  query: wireText.optional(),
  readback: wireText.optional(),
  save: z.stringbool('it must be true or false').default(false),
  ack: ackText.optional(),
  reply: wireText.includes('{value}', 'it must hold {value}').optional(),
  until: wireText.optional(),
  lines: whole(1, 256).optional(),
  line: whole(1, 256).optional(),
  field: whole(1, 1000).optional(),
  after: wireText.optional(),
  separator: wireText.optional(),
  start: whole(1, 1000).optional(),
  length: whole(1, 1000).optional(),
  bit: z.string().optional(),
  type: z.string().optional(),
  block: z.enum(REDUCTIONS).optional(),
  trace: traceSchema.optional(),
  image: z.stringbool('it must be true or false').optional(),
  scale: ratio.optional(),
  offset: decimal.optional(),
  timeout: z.string().optional(),
  opc: z.string().optional(),
  unit: z.string().optional(),
  values: z.record(z.string(), wireText).optional(),
  decimals: whole(0, 20).optional(),
  width: whole(1, 32).optional(),
  hex: z.enum(['true', 'upper', 'lower']).optional(),
  signed: flag.optional(),
  round: flag.optional(),
  no_reading: z.union([wireText, z.array(wireText)], 'it must be a code, or a list of codes').optional(),
  plausible: z.string().optional(),
  tolerance: z.string().optional(),
  uncertainty: z.string().optional(),
  sim: z.string().optional(),
})
type Written = z.infer<typeof operationSchema>

const OF_TEXT = [
  ...(['until', 'lines', 'line', 'field', 'after', 'separator', 'start', 'length'] as const),
  ...(['decimals', 'width', 'hex', 'signed'] as const),
]

/** The keys that would have no effect, by protocol. */
const FOREIGN: Record<Profile['protocol'], (keyof Written)[]> = {
  lines: ['opc', 'block'],
  scpi: [],
  stream: ['opc', 'block', 'type'],
  codec: ['opc', 'block', 'type', 'until', 'lines', 'line', 'trace', 'image'],
  binary: ['opc', 'block', ...OF_TEXT],
  'modbus-rtu': ['opc', 'block', ...OF_TEXT, 'ack', 'reply'],
}

/** Puts the device's params into a text. With `mayBeLiteral`, a name that is no param stays as it is. */
export type Fill = (text: string, mayBeLiteral?: boolean) => string

export function parseWaitMs(text: string): number {
  const ms = parseDurationMs(text)
  if (ms > MAX_TIMEOUT_MS) throw new BenchError('input', `${text} is over the limit of 10 min.`, 'Give a shorter time.')
  return ms
}

/** `3 + {channel}` is a bit too, as a status word often has one for each channel. */
const parseBit = (text: string): number =>
  text.split('+').reduce((total, part) => total + parseWhole(part.trim(), 'a bit', 0, 63), 0)

function requireSound(operation: Operation, written: Written, { protocol, echoes }: Profile): void {
  const { name, send, query, readback, takesValue, values, type, block, scale, bit } = operation
  const fault = (cause: string, next: string): BenchError => new BenchError('input', `"${name}" ${cause}.`, next)
  const foreign = FOREIGN[protocol].find((key) => written[key] !== undefined)

  if (foreign) throw fault(`has ${foreign}, which a ${protocol} profile does not use`, 'Remove it.')
  if (!query && send.length === 0) throw fault('sends nothing', 'Give it a send or a query.')
  if (`${query}${readback}`.includes('{value}')) throw fault('has {value} in a query', 'Only a send takes a value.')
  if (operation.class === 'read' && (takesValue || !query)) {
    throw fault('is a read, but is not a plain query', 'Give it a query, or the class write or actuate.')
  }
  if (operation.class === 'read' && send.some((line) => protocol === 'modbus-rtu' || controlLinesIn(line))) {
    throw fault('is a read, but writes to the device', 'Give it the class write or actuate.')
  }
  if (takesValue && query) throw fault('has both a value and a query', 'Name the query readback.')
  if (!takesValue && (readback || (values && !query))) throw fault('takes no value', 'Put {value} in its send.')
  if (operation.save && !readback) throw fault('cannot be saved', 'Only a setting with a readback can have save.')
  if (written.opc && send.length === 0) throw fault('has opc but no send', 'Give a slow query a timeout instead.')
  if (scale && (values || bit !== null)) throw fault('is not a number to scale', 'Remove its scale and offset.')
  if (bit !== null && type && (type.float || bit >= 8 * type.size)) {
    throw fault(`has a bit that ${type.name} does not`, 'Change the bit or the type.')
  }
  if (bit !== null && takesValue && protocol === 'modbus-rtu' && send.some((line) => line.startsWith(`${readback} `))) {
    throw fault('would overwrite the other bits of its register', 'Give it values for the whole register, and no bit.')
  }
  if ((protocol === 'lines' || protocol === 'scpi') && (type || block)) {
    const textual = (['reply', 'field', 'after', 'start', 'length', 'hex', 'line'] as const).find(
      (key) => written[key] !== undefined,
    )
    if (textual) throw fault(`reads bytes, so it cannot have ${textual}`, 'Remove it.')
    if (echoes) throw fault('reads bytes, which cannot be told from an echo', "Turn the device's echo off.")
  }
  if (!block) return
  if (!query) throw fault('has a block but no query', 'Only a query can be answered with a block.')
  if (block !== 'hex' && !type) throw fault('does not say what its samples are', 'Give it a type, such as i16be.')
  if (block === 'hex' && (scale || operation.unit)) throw fault('gives text', 'Remove its unit, scale and offset.')
  if (scale && (block === 'count' || Number(scale.factor) < 0)) throw fault('cannot have that scale', 'Remove it.')
}

/** The keys that say how a number is written, and where a reply ends, must agree with each other. */
function requireOneForm({ name, digits, values, takesValue, reply, line }: Operation, written: Written): void {
  const fault = (cause: string, next: string): BenchError => new BenchError('input', `"${name}" ${cause}.`, next)
  if (digits.hex && written.decimals) throw fault('is hex, so it has no decimals', 'Give it a scale instead.')
  if (digits.hex && digits.signed && !digits.width) throw fault('is signed hex of no known size', 'Give its width.')
  if (digits.comma && (written.field ?? written.after) && !written.separator) {
    throw fault('would part its fields at the decimal comma', 'Give its separator.')
  }
  if (written.round && (values || !takesValue)) throw fault('is not set to a number', 'Remove its round.')
  if (written.uncertainty && (values || !(written.query ?? written.readback))) {
    throw fault('is not read as a number', 'Remove its uncertainty.')
  }
  if (line && written.lines && line > written.lines) throw fault(`has no line ${line}`, 'Give it more lines.')
  if (reply && !written.type && hasChecksum(reply.before)) {
    throw fault('has a checksum before its value', 'In a reply, put it after {value}.')
  }
}

function extentOf({ until, lines, line }: Written, profile: Profile): Extent | null {
  if (until === 'none') return { until: null, lines: lines ?? line ?? null }
  if (until ?? lines) return { until: until ?? profile.until, lines: lines ?? null }
  if (profile.until ?? profile.prompt) return { until: profile.until, lines: null }
  return line ? { until: null, lines: line } : null
}

/** Builds every frame once, so that a fault shows when the profile is read and not with the bench live. */
function requireFrames(operation: Operation, profile: Profile): void {
  const { send, query, readback, values, type } = operation
  const dialect = profile.protocol === 'binary' ? binary : profile.protocol === 'modbus-rtu' ? modbus(profile) : null
  for (const value of values?.values() ?? ['0']) {
    if (dialect && type) pack(type, Number(value))
    for (const line of send) {
      const filled = line.replaceAll('{value}', () => value)
      if (!controlLinesIn(filled))
        dialect?.command(operation, dialect === binary ? spellRequest(line, type, value) : filled)
    }
  }
  const asked = query ?? readback
  if (asked && controlLinesIn(asked)) throw new BenchError('input', `${asked} has no reply.`, 'Make it a send.')
  if (asked) dialect?.question(operation, asked)
}

export function toOperation(name: string, written: Written, fill: Fill, profile: Profile): Operation {
  const isModbus = profile.protocol === 'modbus-rtu'
  const framed = isModbus || profile.protocol === 'binary'
  // A line with no value in it has one checksum for good.
  const sealed = (text: string): string => {
    const line = fill(text)
    const spelled = framed ? line : spellText(line)
    return line.includes('{value}') ? line : spelled
  }
  const filled = (text: string | undefined): string | null => (text ? sealed(text) : null)
  const send = [written.send ?? []].flat().map(sealed)
  const unit = normaliseUnit(written.unit ?? '')
  const [before = '', after = '', second] = fill(written.reply ?? '').split('{value}')
  // `????{value}` passes over four characters, as `??` does a byte of a frame.
  const skipped = !framed && /^\?{2,}$/.test(before) ? before.length : 0
  const [factor = '1', divisor] = written.scale?.split('/').map((part) => part.trim()) ?? []
  const ack = written.ack === 'none' && profile.ack !== null ? null : (written.ack ?? profile.ack)
  if (!framed) spellText(`${ack}${after}`)
  if (second !== undefined) throw new BenchError('input', `"${name}" has {value} twice in its reply.`, 'Keep one.')
  const type = written.type ?? (isModbus ? 'u16' : null)
  // Packed numbers are read back in decimal, however the profile spells them.
  const keyText = (text: string): string => (framed && readNumber(text) >= 0 ? new Big(Number(text)).toFixed() : text)

  const operation: Operation = {
    name,
    class: written.class,
    send,
    query: filled(written.query),
    readback: filled(written.readback),
    save: written.save,
    ack: framed ? filled(written.ack) : ack && fill(ack, true),
    reply: written.reply ? { before: before.slice(skipped), after } : null,
    extent: extentOf(written, profile),
    line: written.line ?? null,
    field:
      (written.field ?? written.after)
        ? { number: written.field ?? 1, after: written.after ?? null, separator: written.separator ?? ',' }
        : null,
    start: skipped + (written.start ?? 1),
    length: written.length ?? null,
    bit: written.bit ? parseBit(fill(written.bit)) : null,
    type: type ? parseFieldType(type, isModbus ? 'be' : undefined) : null,
    block: written.block ?? null,
    trace: written.trace && parseTraceFormat(written.trace, fill),
    image: written.image,
    scale: (written.scale ?? written.offset) ? { factor, divisor, offset: written.offset ?? '0' } : null,
    noReading: [written.no_reading ?? []].flat(),
    plausible: written.plausible ? parseBand(written.plausible, unit) : null,
    timeoutMs: written.timeout ? parseWaitMs(written.timeout) : profile.timeoutMs,
    completionMs: written.opc ? parseWaitMs(written.opc) : null,
    unit,
    takesValue: send.some((text) => text.includes('{value}')),
    values: written.values ? new Map(Object.entries(written.values).map(([key, text]) => [key, keyText(text)])) : null,
    decimals: written.decimals ?? null,
    digits: {
      width: written.width ?? null,
      // IEEE 488.2, 7.7.2: an instrument takes a number with or without its trailing zeros.
      decimals: profile.protocol === 'scpi' && !written.width ? null : (written.decimals ?? null),
      hex: written.hex === 'true' ? 'upper' : (written.hex ?? null),
      signed: written.signed ?? false,
      comma: profile.decimalComma,
    },
    rounds: written.round ?? false,
    tolerance: written.tolerance ? valueIn(parseQuantity(written.tolerance), unit) : null,
    uncertainty: written.uncertainty ? parseUncertainty(written.uncertainty, unit) : null,
    sim: written.sim ?? null,
  }
  requireSound(operation, written, profile)
  requireSoundTransfer(operation, profile)
  requireOneForm(operation, written)
  requireFrames(operation, profile)
  return operation
}
