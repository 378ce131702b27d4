import path from 'node:path'
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import type { YamlNode } from '../system/yaml'
import { aboutSchema } from './about'
import { type Connection, isModbusTcp } from './connection'
import { linkCommandsSchema, toLinkCommands } from './link-commands'
import { gatedSchema, readGatedKeys } from './interpreters/keys'
import type { Profile } from './model'
import { modeSchema, toMode } from './modes'
import { ackText, type Fill, operationSchema, parseWaitMs, toOperation, wireText } from './operation'
import { binary } from './protocols/binary'
import { parseWhole } from './protocols/fields'
import { modbus } from './protocols/modbus'
import { channelsSchema, parseStreamFormat } from './protocols/stream/format'
import { channelQuery } from './protocols/stream/stream'
import { isChecksum } from './protocols/template'
import { spellText } from './protocols/text-form'

export { wireText }

const TERMINATORS = new Map(Object.entries({ LF: '\n', CR: '\r', CRLF: '\r\n', NONE: '' }))
/** Longer than the 16 ms for which a USB serial adapter may hold bytes back. */
const UNTERMINATED_GAP_MS = 50

export const version = z.literal('1', 'this Benchgate reads version 1')
export const identifier = z
  .string()
  .regex(/^[\p{L}_][\p{L}\d_-]*$/u, 'a name is letters, digits, _ and -, and begins with a letter')

/** Filler is cut off the start of a line, so it must not be how a number starts. */
const fillerText = ackText.refine((text) => !/^\s*[\d+.-]/.test(text), 'it must not begin as a number does')

export const profileSchema = z.strictObject({
  version,
  description: z.string().optional(),
  protocol: z.enum(['lines', 'scpi', 'modbus-rtu', 'binary', 'stream', 'codec']),
  codec: z
    .string()
    .regex(/\.m?js$/, 'it must be the path of a .js file')
    .optional(),
  channels: channelsSchema.optional(),
  frame: wireText.optional(),
  timeout: z.string().default('1 s'),
  settle: z.string().default('0 s'),
  terminator: z.string().min(1).default('\n'),
  reply_terminator: z.string().min(1).optional(),
  until: wireText.optional(),
  prompt: wireText.regex(/\S/, 'it must not be blank').optional(),
  filler: z.union([fillerText, z.array(fillerText).max(16)]).default([]),
  ack: ackText.optional(),
  echo: z.stringbool('it must be true or false').default(false),
  decimal_mark: z.enum(['dot', 'comma']).default('dot'),
  gap: z.string().optional(),
  frames: z.enum(['stream', 'packets']).optional(),
  modbus: z
    .strictObject({
      unit: z.string().default('1'),
      words: z.enum(['high-first', 'low-first']).default('high-first'),
      write: z.enum(['single', 'multiple']).default('single'),
    })
    .prefault({}),
  identity: z
    .strictObject({ query: wireText, expect: z.union([wireText, z.array(wireText).min(1)]), sim: wireText.optional() })
    .optional(),
  open: z.enum(['read', 'actuate']).default('read'),
  select: linkCommandsSchema,
  on_open: linkCommandsSchema,
  on_close: linkCommandsSchema,
  errors: wireText.optional(),
  single_output: z.strictObject({ query: wireText, not: z.array(wireText).default([]) }).optional(),
  simulator: z.string().optional(),
  params: z.record(identifier, z.union([wireText, z.array(wireText).min(1)])).default({}),
  operations: z.record(identifier, operationSchema).default({}),
  modes: z.array(modeSchema).default([]),
  shared_switch: z.stringbool('it must be true or false').default(false),
  about: aboutSchema.optional(),
  gated: gatedSchema.prefault({}),
  safe: z.unknown().optional(),
  finish: z.unknown().optional(),
})

/** The keys that only some protocols use. */
const USED_BY: Record<string, Profile['protocol'][]> = {
  terminator: ['lines', 'scpi', 'stream'],
  reply_terminator: ['lines', 'scpi', 'stream'],
  until: ['lines', 'scpi'],
  prompt: ['lines', 'scpi'],
  filler: ['lines', 'scpi'],
  ack: ['lines', 'scpi', 'stream', 'codec'],
  echo: ['lines', 'scpi', 'modbus-rtu', 'binary', 'codec'],
  decimal_mark: ['lines', 'scpi'],
  codec: ['codec'],
  select: ['lines', 'scpi', 'binary'],
  single_output: ['scpi'],
  channels: ['stream'],
  frame: ['stream'],
  frames: ['binary'],
  modbus: ['modbus-rtu'],
}

/** A list holds all that a param may be, and its first entry is the default. */
function paramsOf(declared: Record<string, string | string[]>, given: Record<string, string>): Map<string, string> {
  const params = new Map(Object.entries(given))
  for (const [name, usual] of Object.entries(declared)) {
    const value = params.get(name) ?? [usual].flat()[0] ?? ''
    if (Array.isArray(usual) && !usual.includes(value)) {
      throw new BenchError('input', `This profile has no ${name} ${value}.`, `Use one of ${usual.join(', ')}.`)
    }
    params.set(name, value)
  }
  return params
}

function fillerOf(params: Map<string, string>, protocol: Profile['protocol']): Fill {
  return (text, mayBeLiteral) =>
    text.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      const value = name === 'value' || (protocol === 'binary' && isChecksum(name)) ? placeholder : params.get(name)
      if (value !== undefined) return value
      if (mayBeLiteral === true || isChecksum(name)) return placeholder
      throw new BenchError('input', `Nothing fills ${placeholder}.`, `Give "${name}" under the device's params.`)
    })
}

/** Outside double quotes YAML leaves `\r\n` as four characters; both spellings mean the same here. */
function parseTerminator(text: string): string {
  return TERMINATORS.get(text.toUpperCase()) ?? text.replaceAll('\\r', '\r').replaceAll('\\n', '\n')
}

/** Modbus over Serial Line V1.02, 2.5.1.1: 3.5 characters of 11 bits, and 1.75 ms above 19200 baud. */
function modbusGapMs(connection?: Connection): number {
  if (isModbusTcp(connection)) return 0
  return Math.max(1.75, (3.5 * 11 * 1000) / (connection && 'baud' in connection ? connection.baud : 9600))
}

/** A codec's path is from its profile's folder. This is the one from the workspace. */
export const codecFile = (reference: string, codec: string): string =>
  path.posix.join(...[reference, '..', codec].map((part) => part.replaceAll('\\', '/')))

/** The connection sets what the profile leaves open: the silence between frames, and whether they come whole. */
export function parseProfile(
  root: YamlNode,
  reference: string,
  params: Record<string, string>,
  connection?: Connection,
): Profile {
  const written = root.as(profileSchema)
  const parse = (given: Record<string, string>): Profile => parseChannel(root, written, reference, given, connection)
  const channels = written.about && Array.isArray(written.params.channel) ? written.params.channel : []
  return { ...parse(params), channels: channels.map((channel) => parse({ ...params, channel })) }
}

export const allChannels = (profile: Profile): Profile[] => (profile.channels.length ? profile.channels : [profile])

function parseChannel(
  root: YamlNode,
  written: z.infer<typeof profileSchema>,
  reference: string,
  params: Record<string, string>,
  connection?: Connection,
): Profile {
  const { identity, errors, protocol, gap, frames } = written
  const [foreign] = Object.entries(USED_BY).find(([key, users]) => root.has(key) && !users.includes(protocol)) ?? []
  if (foreign) throw root.get(foreign).error(`A ${protocol} profile does not use ${foreign}.`, 'Remove it.')

  if (protocol === 'codec' && !written.codec) {
    throw root.get('protocol').error('This profile names no codec.', 'Add its path, as in "codec: ./pump.js".')
  }

  const given = root.get('params').read(() => paramsOf(written.params, params))
  const fill = fillerOf(given, protocol)
  const timeAt = (key: string, text: string): number => root.get(key).read(() => parseWaitMs(text))
  const terminator = parseTerminator(written.terminator)
  const replyTerminator = parseTerminator(written.reply_terminator ?? written.terminator)
  const terminated = terminator !== '' && replyTerminator !== ''
  const usualGapMs = protocol === 'modbus-rtu' ? modbusGapMs(connection) : terminated ? 0 : UNTERMINATED_GAP_MS
  const profile: Profile = {
    reference,
    protocol,
    codec: written.codec
      ? { file: codecFile(reference, written.codec), text: '', params: Object.fromEntries(given), fixed: new Map() }
      : null,
    stream: written.channels
      ? root.get('channels').read(() => parseStreamFormat(written.channels ?? [], written.frame))
      : null,
    timeoutMs: timeAt('timeout', written.timeout),
    settleMs: timeAt('settle', written.settle),
    terminator,
    replyTerminator,
    until: written.until ?? null,
    prompt: written.prompt?.trimStart() ?? null,
    filler: [written.filler].flat().map((text) => text.trim()),
    ack: written.ack ?? (written.prompt ? '' : (written.until ?? null)),
    // An RS-485 adapter's echo ends at the gateway.
    echoes: written.echo && !isModbusTcp(connection),
    decimalComma: written.decimal_mark === 'comma',
    gapMs: gap ? timeAt('gap', gap) : usualGapMs,
    packets: frames ? frames === 'packets' : connection?.kind === 'hid',
    modbus: {
      // Unit 0 is a broadcast, which would reach devices that nobody approved.
      unit: root.get('modbus').read(() => parseWhole(fill(written.modbus.unit), 'a unit id', 1, 255)),
      lowWordFirst: written.modbus.words === 'low-first',
      alwaysMultiple: written.modbus.write === 'multiple',
    },
    identity: null,
    openActuates: written.open === 'actuate',
    select: [],
    onOpen: [],
    onClose: [],
    errors:
      protocol === 'scpi' && errors !== 'none' ? { query: errors ?? 'SYST:ERR?', required: Boolean(errors) } : null,
    single: written.single_output ?? null,
    simulator: written.simulator ?? null,
    operations: new Map(),
    modes: [],
    sharedSwitch: written.shared_switch,
    about: written.about ?? null,
    channels: [],
    gated: root.get('gated').read(() => readGatedKeys(written.gated, Object.keys(written.operations), fill)),
  }
  if (!terminated && !profile.gapMs) throw root.get('gap').error('Nothing would end a line.', 'Give a longer gap.')
  if (!terminated && written.echo) throw root.get('echo').error('Nothing would end an echo.', 'Give a terminator.')
  if (identity) {
    profile.identity = root.get('identity').read(() => {
      const query = protocol === 'binary' ? fill(identity.query) : spellText(fill(identity.query))
      const [expect = '', ...others] = [identity.expect].flat().map((text) => fill(text))
      if (protocol === 'binary' && others.length) {
        throw new BenchError('input', 'A binary identity is one frame.', 'Write ?? for the bytes that differ.')
      }
      if (protocol === 'binary') binary.identity(query, expect)
      if (protocol === 'modbus-rtu') for (const each of [expect, ...others]) modbus(profile).identity(query, each)
      return { query, expect, others, sim: identity.sim ?? null }
    })
  }
  if (protocol === 'stream' && !(profile.stream && replyTerminator)) {
    throw root
      .get('protocol')
      .error('A stream needs its channels, and a terminator.', 'Add channels: [{ name: vbat, unit: V }].')
  }
  for (const { name, unit } of profile.stream?.channels ?? []) {
    profile.operations.set(
      name,
      toOperation(name, { class: 'read', query: channelQuery(name), unit, save: false }, fill, profile),
    )
  }
  for (const [name, operation] of Object.entries(written.operations)) {
    const node = root.get('operations').get(name)
    if (profile.operations.has(name)) throw node.error(`"${name}" is a channel already.`, 'Rename one of the two.')
    profile.operations.set(
      name,
      node.read(() => toOperation(name, operation, fill, profile)),
    )
  }
  profile.modes = written.modes.flatMap(
    (mode, index) =>
      root
        .get('modes')
        .get(index)
        .read(() => toMode(mode, fill, profile)) ?? [],
  )
  const commandsAt = (key: Parameters<typeof toLinkCommands>[0]): Profile['select'] =>
    root.get(key).read(() => toLinkCommands(key, written[key], fill, profile))
  profile.select = commandsAt('select')
  profile.onOpen = commandsAt('on_open')
  profile.onClose = commandsAt('on_close')
  return profile
}
