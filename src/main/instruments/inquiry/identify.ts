// Finds out what an instrument is, with the identity queries and factory settings of the built-in profiles.
import { BenchError } from '../../../shared/errors'
import type { Identification } from '../../../shared/model/inquiry'
import type { ConnectionKind } from '../../../shared/model/live'
import type { Clock } from '../../system/clock'
import { YamlNode } from '../../system/yaml'
import { type BuiltIn, profilesFitting } from '../catalogue'
import {
  type Connection,
  describeConnection,
  isPlugged,
  isSerialLine,
  lanAddress,
  parseConnection,
} from '../connection'
import { splitAddress, splitSerialUrl } from '../connection-keys'
import type { Device, Profile } from '../model'
import { parseProfile } from '../profile'
import { describeBytes } from '../raw'
import { type Conversation, firstRequest, heardIn } from './conversation'

/** IEEE 488.2, 10.14. Its reply has four fields. */
const STANDARD_QUERY = '*IDN?'
/** Tried besides the built-in profiles' own rates. */
const USUAL_BAUDS = ['9600', '115200']
const SHOWN_BYTES = 40
/** RFC 854: IAC, and then WILL, WON'T, DO or DON'T. */
const TELNET_OPTION = /^\xff[\xfb-\xfe]/

/** A connection as bench.yaml would have it. */
export interface Target {
  kind: ConnectionKind
  connection: Record<string, string>
}

/** A profile that can only ask who is there. `builtIn` is set where the query is a frame, which fits that one alone. */
interface Question {
  profile: Profile
  builtIn?: BuiltIn
}

/** One way to open the instrument, and what is then asked, in order. */
export interface Attempt {
  target: Target
  device: Device
  questions: Question[]
}

const asYaml = (value: object): YamlNode => YamlNode.parse(JSON.stringify(value), { file: '', line: 1 })

function connectionOf({ kind, connection }: Target): Connection {
  try {
    return parseConnection(asYaml({ [kind]: connection }), 'It')
  } catch (error) {
    // It is in no file.
    throw error instanceof BenchError ? new BenchError(error.code, error.message, error.next) : error
  }
}

export function targetOf(kind: ConnectionKind, written: string | Record<string, string>): Target {
  const expand = (word: string): Record<string, string> =>
    kind === 'visa' ? { resource: word } : kind === 'rfc2217' ? splitSerialUrl(word) : splitAddress(word)
  const fields = Object.entries(typeof written === 'string' ? expand(written) : written)
  return {
    kind,
    connection: Object.fromEntries(fields.flatMap(([key, value]) => (value.trim() ? [[key, value.trim()]] : []))),
  }
}

const isText = ({ protocol }: Profile): boolean => protocol === 'lines' || protocol === 'scpi'
const factory = ({ profile }: BuiltIn, kind: string): Record<string, string> | undefined =>
  profile.about?.connections[kind]

/** The values that the built-in profiles give a key of a connection, the most common first. */
function usualValues(catalogue: BuiltIn[], kind: string, key: string): string[] {
  const values = catalogue.flatMap((each) => factory(each, kind)?.[key] ?? [])
  const count = (value: string): number => values.filter((other) => other === value).length
  return [...new Set(values)].sort((a, b) => count(b) - count(a))
}

/** What the user left open is tried in turn. */
function variantsOf(target: Target, catalogue: BuiltIn[]): Target[] {
  const { kind, connection } = target
  const each = (key: string, values: string[]): Target[] =>
    [...new Set(values)].map((value) => ({ kind, connection: { ...connection, [key]: value } }))
  if (isSerialLine(connectionOf(target)) && !connection.baud) {
    return each('baud', [...usualValues(catalogue, 'serial', 'baud'), ...USUAL_BAUDS])
  }
  if (kind !== 'tcp' || connection.port) return [target]
  return [...each('port', usualValues(catalogue, 'tcp', 'port')), { kind: 'vxi11', connection }]
}

/** It takes whatever comes up to a silence, so that no line end need be guessed. */
function textQuestion(query: string, terminator: string): Question {
  const operations = { identity: { class: 'read', query } }
  const written = {
    version: '1',
    protocol: 'lines',
    terminator: terminator || 'none',
    reply_terminator: 'none',
    operations,
  }
  return { profile: parseProfile(asYaml(written), '', {}) }
}

function questionsFor(connection: Connection, catalogue: BuiltIn[], baudIsGiven: boolean): Question[] {
  const plain = catalogue.filter(({ profile }) => profile.identity && !profile.openActuates && !profile.select.length)
  const framed = (builtIns: BuiltIn[]): Question[] => builtIns.map((builtIn) => ({ profile: builtIn.profile, builtIn }))
  if (connection.kind === 'modbus-tcp') return framed(plain.filter(({ profile }) => profile.protocol === 'modbus-rtu'))
  if (!isSerialLine(connection)) return [textQuestion(STANDARD_QUERY, '\n')]
  const likely = plain.filter((each) => {
    const baud = factory(each, 'serial')?.baud
    return baud && (baudIsGiven || Number(baud) === connection.baud)
  })
  const own = likely.flatMap(({ profile }) =>
    isText(profile) ? [[profile.identity?.query ?? '', profile.terminator]] : [],
  )
  // One with no line end goes last: an instrument that waits for the end would take it as part of the next.
  const texts = [[STANDARD_QUERY, '\n'], [STANDARD_QUERY, '\r\n'], ...own].sort((a, b) => Number(!a[1]) - Number(!b[1]))
  return [
    ...[...new Map(texts.map((pair) => [pair.join(''), pair])).values()].map(([query = '', end = '']) =>
      textQuestion(query, end),
    ),
    ...framed(likely.filter(({ profile }) => !isText(profile))),
  ]
}

export function attemptsFor(target: Target, catalogue: BuiltIn[]): Attempt[] {
  const unfit = new BenchError(
    'input',
    `A ${target.kind} device cannot be asked who it is.`,
    'Pick its profile yourself.',
  )
  if (target.kind === 'simulator' || target.kind === 'external' || target.kind === 'hid') throw unfit
  return variantsOf(target, catalogue).map((variant) => {
    const connection = connectionOf(variant)
    const questions = isPlugged(connection) ? questionsFor(connection, catalogue, 'baud' in target.connection) : []
    if (questions.length === 0) throw unfit
    const idle = {
      profile: null,
      limits: new Map(),
      safe: 'none',
      finish: null,
      guardian: false,
      calibration: null,
      uncertainties: new Map(),
    } as const
    return { target: variant, questions, device: { name: 'The instrument', connection, ...idle } }
  })
}

function ask(
  { profile, builtIn }: Question,
  ...[protocol, signal]: Parameters<Parameters<typeof firstRequest>[2]>
): Promise<string | null> {
  const operation = profile.operations.get('identity')
  return builtIn || !operation?.query ? protocol.identify(signal) : protocol.query(operation, operation.query, signal)
}

export async function requestsOf({ questions }: Attempt, clock: Clock): Promise<string[]> {
  const spelled = questions.map((question) =>
    firstRequest(question.profile, clock, (...given) => ask(question, ...given)),
  )
  return [...new Set((await Promise.all(spelled)).flat())]
}

/** The lines of a reply that are text, and not the query's own echo. Bytes at a wrong baud rate are neither. */
function linesIn(heard: Buffer, query: string): string[] {
  const lines = heard
    .toString('latin1')
    .replaceAll('\0', '')
    .split(/[\r\n]+/)
  return lines.map((line) => line.trim()).filter((line) => /^[ -~]{3,}$/.test(line) && !line.endsWith(query))
}

function suggest(
  { target, device }: Attempt,
  question: Question,
  identity: string,
  fitting: BuiltIn[],
): NonNullable<Identification['found']> {
  const [best] = fitting.filter(({ profile }) => profile.about?.maker)
  const kind = isSerialLine(device.connection) ? 'serial' : device.connection.kind
  const { terminator } = question.profile
  // A VISA resource says all but how a serial line is set.
  const settings = best && (target.kind !== 'visa' || kind === 'serial') ? factory(best, kind) : {}
  const notes = [
    best?.profile.about?.notes,
    best &&
      best.profile.channels.length > 1 &&
      'It has several channels, and each is a device. The first is meant unless params: { channel: N } says otherwise.',
  ]
  const cautions = [
    !best &&
      'No built-in profile is for this model. One for any maker may do, or you can write one. Check it before you rely on it.',
    !question.builtIn &&
      terminator !== (best?.profile.terminator ?? '\n') &&
      terminator !== '\n' &&
      `It answered only with terminator: ${terminator ? JSON.stringify(terminator) : 'none'}, so it needs a profile with that.`,
  ]
  return {
    identity,
    kind: target.kind,
    // What is known to work stands over the factory's settings.
    connection: { ...target.connection, ...settings, ...target.connection },
    profile: best?.name ?? null,
    alternatives: fitting.filter((each) => each !== best).map(({ name }) => name),
    notes: notes.filter((note) => typeof note === 'string'),
    cautions: cautions.filter((caution) => typeof caution === 'string'),
  }
}

/** Asks until something answers. What did not is added to `tried`. */
export async function identifyOn(
  { exchanges, signal, protocolOf, quiet }: Conversation,
  attempt: Attempt,
  catalogue: BuiltIn[],
  tried: string[],
): Promise<Identification['found']> {
  for (const question of attempt.questions) {
    const { profile, builtIn } = question
    const reply = await ask(question, await protocolOf(profile), signal).catch((error: unknown) => {
      // Silence, or another model's answer.
      if (error instanceof BenchError && (error.code === 'reply' || error.code === 'refused')) return null
      throw error
    })
    if (builtIn && reply !== null)
      return suggest(attempt, question, `${builtIn.profile.about?.maker ?? ''} ${reply}`.trim(), [builtIn])
    await quiet()
    const exchange = exchanges.at(-1) ?? { sent: null, replies: [] }
    const heard = heardIn(exchange)
    const query = profile.operations.get('identity')?.query
    const lines = builtIn || !query ? [] : linesIn(heard, query)
    for (const line of lines) {
      const hasFourFields = line.split(',').length >= 4
      const fitting = profilesFitting(catalogue, query ?? '', line).filter(
        (each) => each.profile.about?.maker ?? hasFourFields,
      )
      // A board that prints its readings, or an error, has not said who it is.
      if (fitting.some((each) => each.profile.about?.maker) || (hasFourFields && /^[a-z]/i.test(line))) {
        return suggest(attempt, question, line, fitting)
      }
    }
    const outcome = heard.length
      ? `${describeBytes(heard.subarray(0, SHOWN_BYTES))} came, which is no known identity`
      : 'no reply'
    const { connection } = attempt.device
    const hint =
      connection.kind === 'tcp' && TELNET_OPTION.test(heard.toString('latin1'))
        ? ` It begins as Telnet does. If this is a serial port on the network, try rfc2217://${lanAddress(connection)}`
        : ''
    tried.push(`${describeConnection(connection)}, ${exchange.sent}: ${outcome}.${hint}`)
  }
  return null
}
