import { z } from 'zod'
import type { Chain } from './chain'
import type { Entry, EventOf, LedgerEvent, Tip } from './events'

const text = z.string()
const texts = z.array(text)
const recordId = text.regex(/^[EDH]\d{3,}[A-Za-z]?$/)

/**
 * The events that are a project's history, and so travel with it. No other is ever taken from a mirror. Anyone can
 * sign a mirror with a key of their own, so each is checked for the fields that are read.
 */
const HISTORY: Partial<Record<LedgerEvent['type'], z.ZodType>> = {
  'run-start': z.object({
    run: text,
    tests: z
      .object({
        candidate: text,
        serial: text.nullable(),
        lot: text.optional(),
        variant: text.optional(),
        place: text.optional(),
        steps: texts,
      })
      .optional(),
  }),
  'run-end': z.object({
    run: z.object({
      id: text,
      procedure: text,
      startedAt: text,
      verdict: text.nullable(),
      simulated: z.boolean(),
      serial: text.nullable(),
      lot: text.optional(),
      variant: text.optional(),
      place: text.optional(),
      candidate: text,
      evidence: texts,
    }),
    steps: z.array(z.object({ key: text, verdict: text })),
    criteria: z.record(text, text),
  }),
  evidence: z.object({
    record: recordId,
    file: text,
    lines: z.int(),
    sha256: text,
    text: text.optional(),
    artifacts: z.array(z.object({ path: text, sha256: text })),
  }),
  requirement: z.object({ requirement: text, status: text, candidate: text, criterion: text, evidence: texts }),
  link: z.object({ requirement: text, step: text, linked: z.boolean() }),
  'sign-off': z.object({
    operator: text,
    candidate: text,
    accepted: texts,
    setAside: z.array(z.object({ finding: text, reason: text })).optional(),
  }),
  seen: z.object({ ledgers: z.array(z.object({ ledger: text, key: text, seq: z.int(), hash: text })), keys: texts }),
  merge: z.object({
    keys: texts,
    renumbered: z.array(z.object({ record: text, from: recordId, id: recordId, was: z.record(recordId, recordId) })),
  }),
  removal: z.object({
    operator: text,
    reason: text,
    removed: z.array(z.object({ record: text, id: text, text: z.boolean(), files: texts })),
  }),
}

export const isHistory = ({ type }: LedgerEvent): boolean => Object.hasOwn(HISTORY, type)

/** The part of one ledger that is history. */
export interface Excerpt {
  /** The hash of its first entry. */
  ledger: string
  /** The fingerprint of the key that signed it. */
  key: string
  /** False when it fails a check. Only its bad news counts then. */
  sound: boolean
  /** Whether anything was approved or recorded in it. */
  used: boolean
  entries: Entry[]
}

export function excerptOf({ entries, key, fault }: Chain): Excerpt[] {
  const [first] = entries
  if (!first || !key) return []
  const history = entries.filter(isHistory)
  const readable = history.filter(
    (entry) => typeof entry.at === 'string' && HISTORY[entry.type]?.safeParse(entry).success,
  )
  return [
    {
      ledger: first.hash,
      key: key.fingerprint,
      sound: !fault && readable.length === history.length,
      used: history.length > 0 || entries.some(({ type }) => type === 'grant'),
      entries: readable,
    },
  ]
}

export const holds = ({ entries }: { entries: Entry[] }, hash: string): boolean =>
  entries.findLast((entry) => entry.hash === hash) !== undefined

/** Its last entry that says something. To have seen only that it has seen others is no news. */
export function tipOf({ ledger, key, entries }: Excerpt): Tip | null {
  const last = entries.findLast(({ type }) => type !== 'seen')
  return last ? { ledger, key, seq: last.seq, hash: last.hash } : null
}

/** The excerpts that add something to `own` and to each other. */
export function distinctExcerpts(own: Excerpt, others: Excerpt[]): Excerpt[] {
  const kept = [own]
  const bestFirst = others.toSorted((a, b) => Number(b.sound) - Number(a.sound) || b.entries.length - a.entries.length)
  for (const other of bestFirst) {
    const last = other.entries.at(-1)
    if (!kept.some((each) => each.ledger === other.ledger && (!last || holds(each, last.hash)))) kept.push(other)
  }
  return kept.slice(1)
}

export const seenBy = ({ entries }: Excerpt): Tip[] =>
  entries.flatMap((entry) => (entry.type === 'seen' ? entry.ledgers : []))

/** A workspace that this station has never worked in takes the history that it came with. */
const isNewHere = (own: Excerpt, others: Excerpt[]): boolean =>
  ![own, ...others].some(({ key, sound, used }) => key === own.key && sound && used)

/** The keys whose good news counts: this station's, those that it adopted or merged, and those that they did. */
export function trustedKeys(own: Excerpt, others: Excerpt[]): Set<string> {
  const trusted = new Set([own.key, ...(isNewHere(own, others) ? others.map(({ key }) => key) : [])])
  // A set's iterator also visits what is added meanwhile.
  for (const key of trusted) {
    for (const { entries } of [own, ...others].filter((each) => each.key === key && each.sound)) {
      for (const entry of entries) {
        if (entry.type === 'seen' || entry.type === 'merge') for (const taken of entry.keys) trusted.add(taken)
      }
    }
  }
  return trusted
}

/** What `own` has yet to sign of the other ledgers: how far it has seen them, and the keys that it adopts. */
export function newlySeen(own: Excerpt, others: Excerpt[]): EventOf<'seen'> | null {
  const sound = others.filter((other) => other.sound)
  if (sound.length === 0) return null
  const known = new Set(seenBy(own).map(({ hash }) => hash))
  const ledgers = sound.flatMap((other) => tipOf(other) ?? []).filter(({ hash }) => !known.has(hash))
  const keys = isNewHere(own, others) ? [...new Set(sound.map(({ key }) => key))] : []
  return ledgers.length || keys.length ? { type: 'seen', ledgers, keys } : null
}
