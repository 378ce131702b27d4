import { z } from 'zod'
import { PublicKey, type SigningKey } from '../station/key'
import { sha256 } from '../system/files'
import type { Entry, LedgerEvent } from './events'

const NO_HASH = '0'.repeat(64)
const SEAL = /,"hash":"([0-9a-f]{64})","sig":"([A-Za-z0-9+/=]{88})"\}$/
const SEAL_LENGTH = ',"hash":"","sig":""}'.length + 64 + 88

const SEAL_FIELDS = new Set(['v', 'seq', 'at', 'prev', 'hash', 'sig'])

const headSchema = z.object({ v: z.literal(1), seq: z.int().positive(), hash: z.string(), sig: z.string() })

/** An entry's hash is of its own line up to the hash, so no canonical form of JSON is needed to check it. */
export function seal(event: LedgerEvent, previous: Entry | undefined, at: Date, key: SigningKey): Entry {
  const body = {
    v: 1 as const,
    seq: (previous?.seq ?? 0) + 1,
    at: at.toISOString(),
    prev: previous?.hash ?? NO_HASH,
    ...event,
  }
  const hash = sha256(JSON.stringify(body))
  return { ...body, hash, sig: key.sign(`entry ${hash}`) }
}

export function unseal(entry: Entry): LedgerEvent {
  const own = Object.entries(entry).filter(([name]) => !SEAL_FIELDS.has(name))
  return Object.fromEntries(own) as LedgerEvent
}

/** The head names the last entry, so that entries cut off the end are missed. */
export function sealHead({ seq, hash }: Entry, key: SigningKey): string {
  return `${JSON.stringify({ v: 1, seq, hash, sig: key.sign(`head ${seq} ${hash}`) })}\n`
}

export interface Chain {
  /** The entries up to the first fault. */
  entries: Entry[]
  key: PublicKey | null
  fault: { line: number; message: string } | null
}

function readEntry(line: string, previous: Entry | undefined): Entry {
  const hash = SEAL.exec(line.slice(-SEAL_LENGTH))?.[1]
  if (hash !== sha256(`${line.slice(0, -SEAL_LENGTH)}}`)) throw new Error('This entry has been changed.')
  const entry = JSON.parse(line) as Entry
  if (entry.v !== 1) throw new Error('This entry was written by a newer Benchgate.')
  if (entry.seq !== (previous?.seq ?? 0) + 1 || entry.prev !== (previous?.hash ?? NO_HASH)) {
    throw new Error('Entries are missing or out of order here.')
  }
  return entry
}

const MAX_REMEMBERED = 500_000
/** A signature that was once found true stays so, and a mirror has all those of its ledger again. */
const trueSignatures = new Set<string>()

/** The entry's hash has been checked against its line. */
function isSignedBy(key: PublicKey, { hash, sig }: Entry): boolean {
  const claim = sha256(`${key.encoded} ${hash} ${sig}`)
  if (trueSignatures.has(claim)) return true
  if (!key.signed(`entry ${hash}`, sig)) return false
  if (trueSignatures.size < MAX_REMEMBERED) trueSignatures.add(claim)
  return true
}

function headFault(text: string | null, entries: Entry[], key: PublicKey | null, before: number): string | null {
  const count = before + entries.length
  // The first entry is written before there is a head to write.
  if (text === null) return count > 1 ? 'The signed head is missing.' : null
  let head: z.infer<typeof headSchema>
  try {
    head = headSchema.parse(JSON.parse(text))
  } catch {
    return 'The signed head cannot be read.'
  }
  if (head.seq > count) return `The signed head names ${head.seq} entries, but there are ${count}.`
  const sound =
    entries[head.seq - before - 1]?.hash === head.hash && key?.signed(`head ${head.seq} ${head.hash}`, head.sig)
  return sound ? null : 'The signed head does not match the entries.'
}

/**
 * Reads and checks a ledger. A last line with no line end was never acknowledged, and is left out.
 * The last signature vouches for the whole chain; `everySignature` checks the others as well, at 0.1 ms each.
 * With `after`, the text is the rest of a ledger that has been checked up to that entry.
 */
export function readChain(
  text: string,
  head: string | null,
  everySignature: boolean,
  after?: { first: Entry; last: Entry },
): Chain {
  const lines = text.split(/\r?\n/)
  if (!SEAL.test(lines.at(-1)?.slice(-SEAL_LENGTH) ?? '')) lines.pop()
  const entries: Entry[] = []
  const before = after?.last.seq ?? 0
  let key = after?.first.type === 'genesis' ? new PublicKey(after.first.publicKey) : null
  for (const [index, line] of lines.entries()) {
    try {
      const entry = readEntry(line, entries.at(-1) ?? after?.last)
      if (entry.seq === 1 && entry.type === 'genesis') key = new PublicKey(entry.publicKey)
      const checked = everySignature || index === lines.length - 1
      if (checked && !(key && isSignedBy(key, entry))) throw new Error("This entry's signature is false.")
      entries.push(entry)
    } catch (error) {
      return { entries, key, fault: { line: before + index + 1, message: (error as Error).message } }
    }
  }
  const message = headFault(head, entries, key, before)
  return { entries, key, fault: message ? { line: Math.max(1, before + entries.length), message } : null }
}
