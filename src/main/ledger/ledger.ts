import { type FileHandle, mkdir, stat } from 'node:fs/promises'
import path from 'node:path'
import { BenchError, toFailure } from '../../shared/errors'
import type { SigningKey } from '../station/key'
import type { Site } from '../station/station'
import { ifPresent, openFile, readText, remove, writeAtomic } from '../system/files'
import { HeldError } from '../system/held'
import { atMost, coalesced } from '../system/time'
import { type Chain, readChain, seal, sealHead } from './chain'
import { type Entries, SPAN_ENTRIES, toLines } from './entries'
import type { Entry, LedgerEvent } from './events'
import { type Excerpt, isHistory, newlySeen } from './excerpt'
import { headFileOf, Mirror } from './mirror'
import { ledgerFileOf, replay } from './replay'
import { holdsUnwritten, type LedgerState, type Log } from './state'

/** A healthy disk takes an entry well within this, so that the entry survives a kill. A sick one is not awaited. */
const NOTE_WAIT_MS = 10
/** The head and the mirror follow the entries in batches. */
const PUBLISH_DELAY_MS = 200

export { ledgerFileOf }

export async function readLedgerFile(file: string, everySignature: boolean): Promise<Chain> {
  // The head is read first, since it never runs ahead of the entries.
  const head = await readText(headFileOf(file))
  return readChain((await readText(file)) ?? '', head, everySignature)
}

/** The station's ledger for one workspace: the only authority on what is approved. */
export class Ledger implements Log {
  /** The part of it that is history. It lacks the earlier entries until `recall` has settled. */
  readonly excerpt: Excerpt
  /** The workspace's other ledgers, as they were last read. */
  others: Excerpt[] = []
  /** Once set, nothing more is appended, and so nothing more is sent but what makes the bench safe. */
  failure: BenchError | null = null
  onChange: () => void = () => {}
  /** Hears each event as it is given, also one that cannot be written. */
  onEvent: (event: LedgerEvent) => void = () => {}

  private readonly file: string
  /** It is there while the mirror is behind because another program held it. */
  private readonly dueFile: string
  private readonly mirror: Mirror
  private handle: FileHandle | null = null
  private written: Promise<void> = Promise.resolve()
  /** How many entries stand before a torn last line. */
  private repair: number | null = null
  private recalled = false
  private published = 0
  private mirrorDue = false
  private timer: NodeJS.Timeout | null = null

  private constructor(
    readonly site: Site,
    private readonly key: SigningKey,
    readonly state: LedgerState,
    readonly entries: Entries,
  ) {
    this.file = ledgerFileOf(site)
    this.dueFile = path.join(site.store, 'mirror-due')
    this.mirror = new Mirror(site.identity, key)
    const ledger = entries.first?.hash ?? ''
    this.excerpt = { ledger, key: key.public.fingerprint, sound: true, used: state.used, entries: [] }
  }

  /** Writes nothing but its checkpoint until something is appended. */
  static async open(site: Site, key: SigningKey): Promise<Ledger> {
    const { entries, state, rest, fault, torn } = await replay(site, key)
    const ledger = new Ledger(site, key, state, entries)
    if (fault) {
      const next = `Restore ${site.store} from a backup, or move it aside and approve again.`
      const source = { file: ledger.file, line: fault.line }
      ledger.failure = new BenchError('ledger', `The ledger cannot be trusted. ${fault.message}`, next, source)
    }
    for (const entry of rest) ledger.take(entry)
    ledger.published = entries.length
    if (torn) ledger.repair = entries.length
    return ledger
  }

  /** Makes the excerpt whole, as it must be before it is put beside other ledgers. */
  readonly recall = coalesced(async (): Promise<void> => {
    if (this.recalled) return
    const earlier: Entry[][] = []
    for (let from = 0; from < this.entries.earlier; from += SPAN_ENTRIES)
      earlier.push((await this.entries.slice(from, from + SPAN_ENTRIES)).filter(isHistory))
    this.excerpt.entries = earlier.flat().concat(this.excerpt.entries)
    this.recalled = true
  })

  async append(event: LedgerEvent): Promise<void> {
    await this.write(event)
    await this.guard(this.handle?.datasync())
  }

  note(event: LedgerEvent): Promise<void> {
    return atMost(NOTE_WAIT_MS, this.write(event))
  }

  /** Appends, and settles when the head and the mirror cover the entry too. */
  async commit(event: LedgerEvent): Promise<void> {
    await this.write(event)
    await this.publish()
  }

  readonly publish = coalesced(async (): Promise<void> => {
    const { length: count, last } = this.entries
    await this.written
    if (!last || count === this.published) return
    await this.guard(this.handle?.datasync())
    const head = sealHead(last, this.key)
    await this.guard(writeAtomic(headFileOf(this.file), head))
    try {
      await this.mirror.update(this.entries, count, head)
    } catch (error) {
      if (!(error instanceof HeldError)) throw error
      // The entries stand without their copy, so what made them has not failed.
      this.mirrorDue = true
      return writeAtomic(this.dueFile, '')
    }
    this.published = count
    if (this.mirrorDue) await remove(this.dueFile)
    this.mirrorDue = false
  })

  /** For a new owner. If another program held the mirror under the last one, the next `publish` brings it up to date. */
  async resumeMirror(): Promise<void> {
    this.mirrorDue = (await ifPresent(stat(this.dueFile))) !== null
    if (this.mirrorDue) this.published = 0
  }

  /** Writes the mirror again, which git may have put back or left in conflict. */
  async republish(): Promise<void> {
    await this.publish()
    this.published = 0
    await this.publish()
  }

  /** Signs how far the other ledgers have been seen, if that is news. */
  async acknowledge(): Promise<void> {
    const seen = newlySeen(this.excerpt, this.others)
    if (seen) await this.commit(seen)
  }

  async close(): Promise<void> {
    if (this.timer) clearTimeout(this.timer)
    await this.publish().catch(() => {})
    this.failure ??= new BenchError('ledger', 'The workspace has been closed.', 'Open it again.')
    await this.handle?.close()
  }

  private take(entry: Entry): void {
    this.entries.push(entry)
    this.state.take(entry)
    this.excerpt.used = this.state.used
    if (entry.type === 'genesis') this.excerpt.ledger = entry.hash
    else if (isHistory(entry)) this.excerpt.entries.push(entry)
  }

  private async write(event: LedgerEvent): Promise<void> {
    this.onEvent(event)
    if (this.failure) {
      if (holdsUnwritten(event)) this.state.apply(event, new Date().toISOString())
      throw this.failure
    }
    if (this.entries.length === 0) {
      this.enqueue({ type: 'genesis', workspace: this.site.identity, publicKey: this.key.public.encoded })
    }
    const seen = this.beginsSomething(event) && newlySeen(this.excerpt, this.others)
    if (seen) this.enqueue(seen)
    this.enqueue(event)
    this.timer ??= setTimeout(() => {
      this.timer = null
      // A mirror that cannot be written is reported by the next commit, and by verify.
      this.publish().catch(() => {})
    }, PUBLISH_DELAY_MS).unref()
    this.onChange()
    await this.written
  }

  /** A run's record and its end are no new decision: a run has seen only what was there when it began. */
  private beginsSomething(event: LedgerEvent): boolean {
    if (event.type === 'evidence') return !this.excerpt.used
    return event.type === 'grant' || (isHistory(event) && event.type !== 'run-end' && event.type !== 'seen')
  }

  private enqueue(event: LedgerEvent): void {
    const entry = seal(event, this.entries.last, new Date(), this.key)
    this.take(entry)
    this.written = this.written.then(() => this.guard(this.store(entry)))
  }

  private async store(entry: Entry): Promise<void> {
    if (!this.handle) {
      await mkdir(this.site.store, { recursive: true })
      if (this.repair !== null) await writeAtomic(this.file, await this.entries.upTo(this.repair))
      this.handle = await openFile(this.file, 'a')
    }
    // Only the first entry may stand without a head, and it may be all that an earlier owner lived to write.
    const { first } = this.entries
    if (first && entry.seq === 2) {
      await this.handle.datasync()
      await writeAtomic(headFileOf(this.file), sealHead(first, this.key))
    }
    await this.handle.appendFile(toLines([entry]))
  }

  private async guard(work: Promise<void> | undefined): Promise<void> {
    try {
      await work
    } catch (error) {
      const message = `The ledger cannot be written: ${toFailure(error).message.replace(/\.$/, '')}.`
      const remedy = error instanceof HeldError ? 'Close it there' : 'Free some space or fix the disk'
      this.failure ??= new BenchError('ledger', message, `${remedy}, then start Benchgate again.`)
      this.onChange()
      throw this.failure
    }
  }
}
