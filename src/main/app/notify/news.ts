// What the webhook is told. Each function is pure.
import type { Need } from '../../../shared/loop-need'
import { type BenchState, type DeviceState, isTroubled } from '../../../shared/model/bench'
import type { Ending, RunSummary } from '../../../shared/model/run'
import { listSome } from '../../../shared/words'

/** Keeps a message within what a chat shows, and a batch within what a pipe takes at once. */
const MAX_CHARS = 600
const MAX_NAMES = 5

export interface News {
  event: 'run-ended' | 'trip' | 'bench-not-safe' | 'interrupted' | 'loop-needs-you' | 'test'
  /** A sentence or two. They may quote a device or an agent. */
  words: string
  /** The event's own fields in the message. */
  fields: Record<string, unknown>
  /** Messages on one topic are limited in number. Null where each counts. */
  topic: string | null
  /** Names for what it tells, where several processes may find the same. */
  facts?: string[]
}

export const clip = (text: string): string =>
  text.length > MAX_CHARS ? `${[...text.slice(0, MAX_CHARS)].slice(0, -1).join('')}…` : text

export interface EndedRun {
  run: RunSummary
  ending: Ending['cause']
  /** Why it did not pass. */
  detail?: string
  judgedNothing: boolean
}

const ENDINGS: Partial<Record<Ending['cause'], string>> = {
  refused: 'The gate refused a step.',
  stop: 'Stop was pressed.',
  revoked: 'The approval was revoked.',
  expired: 'The approval expired.',
  closed: 'Its window or terminal was closed.',
  signal: 'Benchgate was told to end.',
  error: 'Benchgate met an error.',
  crash: 'Benchgate ended in the middle of it.',
}

export function runEnded({ run, ending, detail, judgedNothing }: EndedRun): News {
  const {
    id,
    procedure,
    startedAt,
    verdict,
    simulated,
    serial,
    lot = null,
    variant = null,
    place = null,
    evidence,
  } = run
  const result = judgedNothing ? 'nothing was judged' : `${verdict}${simulated ? ' in simulation' : ''}`
  const why = detail ?? ENDINGS[ending] ?? ''
  return {
    event: 'run-ended',
    words: `The ${procedure}${serial ? ` of unit ${serial}` : ''}${place ? ` at ${place}` : ''} ended: ${result}. ${why}`,
    fields: {
      run: { id, procedure, startedAt, verdict, judgedNothing, simulated, serial, lot, variant, place, evidence },
      ending,
      detail: detail === undefined ? null : clip(detail),
    },
    topic: simulated ? 'simulated run' : null,
  }
}

export const tripFired = (watch: string, detail: string): News => ({
  event: 'trip',
  words: `TRIPPED: ${detail}`,
  fields: { watch, detail: clip(detail) },
  topic: `trip ${watch}`,
})

export type OutputState = Pick<DeviceState, 'name' | 'state' | 'detail' | 'simulated' | 'since'> & { id: string }

/** Stays the same for as long as an output stays in one state. */
const factOf = ({ id, state, since }: OutputState): string => `${id} ${state} ${since}`

/** Null while nothing may be on unwatched. */
export function benchNotSafe(outputs: OutputState[]): News | null {
  const troubled = outputs.filter(({ state }) => isTroubled(state))
  if (troubled.length === 0) return null
  const names = troubled.map(({ name, state, simulated }) => `${name}${simulated ? ' (simulated)' : ''} is ${state}`)
  return {
    event: 'bench-not-safe',
    words: `The bench may still be live: ${listSome(names, MAX_NAMES)}. ${troubled.map(({ detail }) => detail).join(' ')}`,
    fields: {
      devices: troubled.map(({ name, state, detail, simulated }) => ({ name, state, detail: clip(detail), simulated })),
    },
    // Somebody has cleared the one before, and takes the bench for safe.
    topic: null,
    facts: troubled.map(factOf),
  }
}

export const guardianTookOver = (cause: 'died' | 'froze'): News => ({
  event: 'interrupted',
  words: `Benchgate ${cause} while it was using the bench, and its guardian took over. Nothing runs until someone reconciles.`,
  fields: { cause },
  topic: 'interrupted',
})

export const loopNeeds = (needs: Need[]): News => ({
  event: 'loop-needs-you',
  // Why the loop waits may quote the agent's request.
  words: needs
    .filter((need, at) => !needs.slice(at + 1).some(({ body }) => body.includes(need.body)))
    .map(({ title, body }) => `${title}. ${body}`)
    .join(' '),
  fields: { needs: needs.map(({ title, body }) => ({ title, detail: clip(body) })) },
  topic: `loop ${needs.map(({ title, body }) => `${title} ${clip(body)}`)}`,
})

export const TEST_NEWS: News = {
  event: 'test',
  words: 'This is a test of the webhook. It says nothing about the bench.',
  fields: {},
  topic: null,
}

/** Where and when some news comes from. */
export interface Origin {
  at: string
  computer: string
  /** The name of the workspace's folder. */
  workspace: string | null
  bench: BenchState | null
}

/** One line in which no chat finds a link with a label, a mention or a command. */
function inert(text: string): string {
  return text
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\s]+/gu, ' ')
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('](', '] (')
    .replace(/[@&](?=\S)/g, '$&\u200b')
}

export interface Message extends Origin {
  version: 1
  /** The same in each try, so that a receiver can drop a repeat. */
  id: string
  event: News['event']
  text: string
}

export function messageOf({ event, words, fields }: News, origin: Origin, id: string, last = false): Message {
  const { computer, workspace, bench } = origin
  const parts = [
    `${workspace ?? 'Benchgate'} on ${computer}:`,
    // Before the words, so that nothing which they quote can pass for it.
    bench && `bench ${bench}.`,
    clip(words.trim()),
    last && 'This keeps happening, so more of the same is not sent for some minutes.',
  ]
  return { version: 1, id, event, text: inert(parts.filter(Boolean).join(' ')), ...origin, ...fields }
}
