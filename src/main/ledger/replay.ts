// Reading the station's ledger, from its checkpoint where that still holds.
import path from 'node:path'
import type { SigningKey } from '../station/key'
import type { Site } from '../station/station'
import { ifPresent, readBytes, readText } from '../system/files'
import { type Chain, readChain } from './chain'
import { type Checkpoint, readCheckpoint, writeCheckpoint } from './checkpoint'
import { Entries, readAfter, type Span, SPAN_ENTRIES, spansIn } from './entries'
import type { Entry } from './events'
import { headFileOf } from './mirror'
import { LedgerState } from './state'

export const ledgerFileOf = ({ store }: Pick<Site, 'store'>): string => path.join(store, 'ledger.jsonl')

export interface Replayed {
  /** The earlier entries, and what they amount to. */
  entries: Entries
  state: LedgerState
  /** The entries after those, which are in neither yet. */
  rest: Entry[]
  fault: Chain['fault']
  /** Whether the file ends in the middle of a line. */
  torn: boolean
}

type Reading = Chain & { bytes: Buffer; from: Checkpoint | null }

async function readOn(file: string, head: string | null, from: Checkpoint | null): Promise<Reading> {
  const rest = from && (await readAfter(file, from.spans))
  const chain = from && rest && readChain(rest.toString(), head, false, from)
  if (rest && chain && !chain.fault) return { ...chain, bytes: rest, from }
  // Any fault is found again from the start, so that it is told the same with a checkpoint as without.
  const bytes = (await ifPresent(readBytes(file))) ?? Buffer.alloc(0)
  return { ...readChain(new TextDecoder().decode(bytes), head, false), bytes, from: null }
}

export async function replay(site: Site, key: SigningKey): Promise<Replayed> {
  const file = ledgerFileOf(site)
  // The head is read before the entries and after the checkpoint, since it lies between the two.
  const checkpoint = await readCheckpoint(site, key)
  const { entries, fault, bytes, from } = await readOn(file, await readText(headFileOf(file)), checkpoint)
  const first = from?.first ?? entries[0]
  const ours = first?.type === 'genesis' && first.publicKey === key.public.encoded && first.workspace === site.identity
  const refusal = fault ?? (first && !ours ? { line: 1, message: 'It belongs to another station or workspace.' } : null)
  if (refusal || !first) {
    const torn = !refusal && bytes.length > 0
    return { entries: new Entries(file), state: new LedgerState(), rest: [], fault: refusal, torn }
  }

  const { state, spans } = from ?? { state: new LedgerState(), spans: [] as Span[] }
  // The newest entries stay in memory, for the head and the Ledger view.
  const settled = Math.max(0, Math.floor(entries.length / SPAN_ENTRIES - 0.25))
  const rest = entries.splice(settled * SPAN_ENTRIES)
  const last = entries.at(-1)
  if (last) {
    for (const entry of entries) state.take(entry)
    for (const span of spansIn(bytes, spans.at(-1)?.end ?? 0, settled)) spans.push(span)
    await writeCheckpoint(site, key, { spans, first, last, state })
  }
  const torn = bytes.at(-1) !== '\n'.charCodeAt(0)
  return { entries: new Entries(file, spans, first), state, rest, fault: null, torn }
}
