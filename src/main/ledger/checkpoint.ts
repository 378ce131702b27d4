// What a ledger's earlier entries amount to, kept so that they need not be replayed. Losing it changes no answer.
import { readFile } from 'node:fs/promises'
import { deserialize, serialize } from 'node:v8'
import type { SigningKey } from '../station/key'
import { cacheFile, type Site } from '../station/station'
import { sha256, writeAtomic } from '../system/files'
import type { Span } from './entries'
import type { Entry } from './events'
import { LedgerState } from './state'

const VERSION = 1
const SIGNATURE_CHARS = 88

export interface Checkpoint {
  /** It holds only for a ledger that still begins with these very bytes. */
  spans: Span[]
  first: Entry
  last: Entry
  state: LedgerState
}

/** Node and Electron may differ in the version of V8's format, which is its second byte. */
const fileOf = (site: Site): string => cacheFile(site, `ledger-${serialize(null)[1]}.bin`)

/** The code that makes a state is signed with it, so that no release takes one that another has made differently. */
const claimOf = (bytes: Buffer): string => `checkpoint ${VERSION} ${sha256(String(LedgerState))} ${sha256(bytes)}`

export async function readCheckpoint(site: Site, key: SigningKey): Promise<Checkpoint | null> {
  try {
    const stored = await readFile(fileOf(site))
    const bytes = stored.subarray(SIGNATURE_CHARS)
    if (!key.public.signed(claimOf(bytes), stored.toString('latin1', 0, SIGNATURE_CHARS))) return null
    const checkpoint = deserialize(bytes) as Checkpoint
    return { ...checkpoint, state: Object.assign(new LedgerState(), checkpoint.state) }
  } catch {
    // The ledger is then read whole.
    return null
  }
}

/** Takes the state as it is at this call. */
export async function writeCheckpoint(site: Site, key: SigningKey, checkpoint: Checkpoint): Promise<void> {
  const bytes = serialize(checkpoint)
  const signed = Buffer.concat([Buffer.from(key.sign(claimOf(bytes))), bytes])
  // On a full disk, the next opening replays the same entries again.
  await writeAtomic(fileOf(site), signed, 0o600).catch(() => {})
}
