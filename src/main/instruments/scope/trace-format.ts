// What a profile's `trace` says: how a scope's record is fetched, and what its codes mean.
import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import type { Operation, Profile } from '../model'
import { parseWhole } from '../protocols/fields'
import { evaluate, type Formula, type Numbers, parseFormula } from './formula'
import { parsePreamble, type PreamblePart, preambleSchema } from './preamble'

const MAX_TRACE_POINTS = 50_000_000
const MAX_CHUNKS = 10_000
/** What a chunk's commands may hold: its first and last point, from 1, the points before it, and those in it. */
const CHUNK_NAMES = /(\{(?:first|last|skip|count)\})/

const formula = z.string().min(1).max(200)
const line = z.string().regex(/^[^\r\n]+$/, 'it must be one line of text')

export const traceSchema = z.strictObject({
  preamble: preambleSchema,
  require: z.record(formula, z.string()).default({}),
  points: formula,
  start: formula,
  interval: formula,
  gain: formula,
  zero: formula,
  clipped: z.tuple([z.string(), z.string()], 'it must be the lowest and the highest code'),
  chunk: z.strictObject({ points: formula, send: z.array(line).min(1) }).optional(),
})

/** A sample's value is its code times `gain`, plus `zero`. The first is taken `startS` after the trigger. */
export interface Scaling {
  points: number
  startS: number
  intervalS: number
  gain: number
  zero: number
}

export interface TraceFormat {
  preamble: PreamblePart[]
  /** What must hold of the preamble, each with what is wrong if it does not. */
  conditions: { holds: Formula; cause: string }[]
  scaling: Record<keyof Scaling, Formula>
  /** A code at or beyond one of these lies outside the scope's range. */
  clipped: [number, number]
  chunk: { points: Formula; send: string[] } | null
}

/** One record of one channel, as the scope gave it. */
export interface Trace extends Scaling {
  codes: Uint8Array | Int8Array | Uint16Array | Int16Array
  clipped: [number, number]
  unit: string
}

export function parseTraceFormat(written: z.infer<typeof traceSchema>, fill: (text: string) => string): TraceFormat {
  const preamble = parsePreamble(written.preamble, fill)
  const names = preamble.flatMap(({ fields }) => fields.map(({ name }) => name))
  const twice = names.find((name, index) => names.indexOf(name) !== index)
  if (twice) throw new BenchError('input', `The preamble gives ${twice} twice.`, 'Rename one of the two.')
  const parsed = (text: string): Formula => parseFormula(text, names)
  const fillAround = (text: string): string =>
    text
      .split(CHUNK_NAMES)
      .map((part, index) => (index % 2 ? part : fill(part)))
      .join('')
  const low = parseWhole(written.clipped[0], 'the lowest code', -32_768, 65_534)
  return {
    preamble,
    conditions: Object.entries(written.require).map(([text, cause]) => ({ holds: parsed(text), cause: fill(cause) })),
    scaling: {
      points: parsed(written.points),
      startS: parsed(written.start),
      intervalS: parsed(written.interval),
      gain: parsed(written.gain),
      zero: parsed(written.zero),
    },
    clipped: [low, parseWhole(written.clipped[1], 'the highest code', low + 1, 65_535)],
    chunk: written.chunk ? { points: parsed(written.chunk.points), send: written.chunk.send.map(fillAround) } : null,
  }
}

/** Throws unless an operation that gives a trace or an image has what that needs, and nothing that it would ignore. */
export function requireSoundTransfer(operation: Operation, { protocol, echoes }: Profile): void {
  const { name, trace, image, query, type, block, scale, values, bit } = operation
  if (!trace && !image) return
  const fault = (cause: string, next: string): BenchError => new BenchError('input', `"${name}" ${cause}.`, next)
  if (protocol !== 'scpi' || echoes) throw fault('fetches data', 'That needs the protocol scpi, with no echo.')
  if (operation.class !== 'read' || !query) throw fault('fetches data', 'Give it the class read, and a query.')
  if (block || scale || values || bit !== null || (image && (trace || type))) {
    throw fault(
      `gives ${image ? 'an image' : 'a trace'}, and no single value`,
      'Remove the keys that describe a value.',
    )
  }
  if (trace && (!type || type.size > 2))
    throw fault('does not have codes of 8 or 16 bits', 'Give it a type, such as u8.')
}

export function scalingOf({ conditions, scaling }: TraceFormat, numbers: Numbers): Scaling {
  const unusable = (message: string, next: string): BenchError => new BenchError('reply', message, next)
  const unmet = conditions.find(({ holds }) => !evaluate(holds, numbers))
  if (unmet) throw unusable(unmet.cause, '')
  const points = Math.round(evaluate(scaling.points, numbers))
  if (!(points >= 2))
    throw unusable('The scope holds no trace of this channel.', 'Switch it on, and trigger the scope.')
  if (points > MAX_TRACE_POINTS) {
    throw unusable(`A trace of ${points} points is over the limit of 50 million.`, "Lower the scope's memory depth.")
  }
  const [startS, intervalS] = [evaluate(scaling.startS, numbers), evaluate(scaling.intervalS, numbers)]
  const [gain, zero] = [evaluate(scaling.gain, numbers), evaluate(scaling.zero, numbers)]
  if (intervalS > 0 && gain > 0 && [startS, intervalS, gain, zero].every(Number.isFinite)) {
    return { points, startS, intervalS, gain, zero }
  }
  const message = `The preamble gives ${intervalS} s between points and ${gain} for each code, which is no scale.`
  throw unusable(message, 'Check that the profile is for this scope.')
}

export interface Chunk {
  skip: number
  count: number
  send: string[]
}

export function chunksOf({ chunk }: TraceFormat, numbers: Numbers, points: number): Chunk[] {
  const most = chunk ? Math.floor(evaluate(chunk.points, numbers)) : points
  if (!(most > 0 && points / most <= MAX_CHUNKS)) {
    throw new BenchError('reply', `${points} points cannot be fetched ${most} at a time.`, 'Check the profile.')
  }
  return Array.from({ length: Math.ceil(points / most) }, (_, index) => {
    const skip = index * most
    const count = Math.min(most, points - skip)
    const values = new Map(Object.entries({ first: skip + 1, last: skip + count, skip, count }))
    const filled = (text: string): string =>
      text.replace(new RegExp(CHUNK_NAMES, 'g'), (name) => String(values.get(name.slice(1, -1))))
    return { skip, count, send: chunk?.send.map(filled) ?? [] }
  })
}

/** What a trace puts on the wire besides its operation's own send and query. */
export function traceTexts({ trace }: Operation): string[] {
  return trace ? [...trace.preamble.map(({ query }) => query), ...(trace.chunk?.send ?? [])] : []
}
