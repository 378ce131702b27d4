import type { BenchError } from '../../shared/errors'
import type { TripFired } from '../../shared/model/bench'
import { splitLabel } from '../../shared/model/places'
import type { ApprovalRecord } from '../gate/approval'
import type { RunResult } from '../gate/results'
import { unseal } from './chain'
import type { Entry, EventOf, LedgerEvent, Product } from './events'
import { isHistory } from './excerpt'

/** `station` is the fingerprint of the key that signed it, where that is another station's. */
type FromStation = { station?: string }

const LAST_SENDS_KEPT = 5

/** What has happened since the last approved run began, or the last reconciliation. */
export interface Latest {
  /** The last ones before any takeover. */
  sends: (EventOf<'send'> & { at: string })[]
  takeover: (EventOf<'guardian'> & { at: string }) | null
  /** What the guardian did. */
  rescues: EventOf<'bench'>[]
}

function refill<K, V>(map: Map<K, V>, from: Map<K, V>): void {
  map.clear()
  for (const [key, value] of from) map.set(key, value)
}

/**
 * What the entries so far amount to. Approvals, products and saved settings are this ledger's own. The rest is the
 * workspace's whole history, once `takeHistory` has been given it.
 */
export class LedgerState {
  readonly approvals = new Map<string, ApprovalRecord>()
  newest: ApprovalRecord | null = null
  readonly runs: (EventOf<'run-end'> & FromStation)[] = []
  /** The runs that began and have no end, each with how many of `runs` had ended before it. */
  readonly unfinished = new Map<string, EventOf<'run-start'> & { at: string; after: number }>()
  readonly evidence = new Map<string, Pick<EventOf<'evidence'>, 'record' | 'file' | 'artifacts'>>()
  /** The last word on each requirement. */
  readonly requirements = new Map<string, EventOf<'requirement'>>()
  /** The keys of the steps that the operator linked to each requirement. */
  readonly links = new Map<string, Set<string>>()
  readonly products = new Map<string, Product>()
  /** Each device's settings from before a run. While they are `owed`, a retry does not save over them. */
  readonly saved = new Map<string, EventOf<'saved'> & { owed: boolean }>()
  readonly setAside = new Map<string, { operator: string; reason: string }>()
  /** The paths of the files, and the ids of the records, whose removal was signed for. */
  removed: string[] = []
  /** `after` is how many of `runs` had ended before it. */
  signOff: (EventOf<'sign-off'> & FromStation & { at: string; after: number }) | null = null
  latest: Latest = { sends: [], takeover: null, rescues: [] }
  /** The trips that have fired under the newest approval, by what they watch. */
  readonly tripsFired = new Map<string, TripFired>()
  /** The leases since the last reconciliation. */
  leases: string[] = []
  /** Whether anything was approved or recorded in this ledger. */
  used = false
  /** Whether this ledger has a merge, a removal, or two records with one id. It then takes a `History` to read. */
  reworked = false
  /** Goes up with each change to what the requirements are judged by, other than `unfinished`. */
  revision = 0
  /** Runs that came out alike share these objects, by which the gate can tell so at a glance. */
  private readonly outcomes = new Map<string, Pick<RunResult, 'steps' | 'criteria'>>()
  private joinedIds: string | null = null

  /** The ids of the signed records, with a space between them. */
  get evidenceIds(): string {
    return (this.joinedIds ??= [...this.evidence.keys()].join(' '))
  }

  /** The paths of the files that have been signed as evidence. */
  signedFiles(): Set<string> {
    return new Set([...this.evidence.values()].flatMap(({ artifacts }) => artifacts.map(({ path }) => path)))
  }

  takeHistory(whole: LedgerState): void {
    this.revision += 1
    this.runs.length = 0
    for (const run of whole.runs) this.runs.push(run)
    refill(this.unfinished, whole.unfinished)
    refill(this.evidence, whole.evidence)
    this.joinedIds = null
    refill(this.requirements, whole.requirements)
    refill(this.links, whole.links)
    refill(this.setAside, whole.setAside)
    this.removed = whole.removed
    this.signOff = whole.signOff
  }

  /** Applies an entry, and keeps nothing of its seal. */
  take(entry: Entry): void {
    this.apply(unseal(entry), entry.at)
  }

  apply(event: LedgerEvent, at: string): void {
    if (isHistory(event) && event.type !== 'run-start' && event.type !== 'evidence') this.revision += 1
    this.used ||= event.type === 'grant' || isHistory(event)
    const record = 'grant' in event && typeof event.grant === 'string' ? this.approvals.get(event.grant) : undefined
    switch (event.type) {
      case 'grant':
        if (this.newest) this.newest.lapsed ??= 'revoked'
        this.newest = { approval: event.grant, at, lapsed: null, used: 0, identities: new Map() }
        this.approvals.set(event.grant.id, this.newest)
        this.tripsFired.clear()
        break
      case 'trip': {
        const count = (this.tripsFired.get(event.watch)?.count ?? 0) + 1
        this.tripsFired.set(event.watch, { count, at, detail: event.detail })
        break
      }
      case 'amendment':
        if (!record) break
        record.approved ??= record.approval
        record.approval = { ...record.approval, terms: event.terms, setup: event.setup }
        break
      case 'revocation':
      case 'expiry':
        if (record) record.lapsed ??= event.type === 'expiry' ? 'expired' : 'revoked'
        break
      case 'identity':
        record?.identities.set(event.device, event.identity)
        break
      case 'next-unit':
        for (const device of event.devices) {
          record?.identities.delete(device)
          // One board's settings must not be put back on another.
          this.saved.delete(device)
        }
        break
      case 'send':
        if (!this.latest.takeover) this.latest.sends = [...this.latest.sends, { ...event, at }].slice(-LAST_SENDS_KEPT)
        break
      case 'guardian':
        this.latest.takeover ??= { ...event, at }
        break
      case 'bench':
        if (event.log) this.latest.rescues.push(event)
        break
      case 'reconciliation':
        this.latest = { sends: [], takeover: null, rescues: [] }
        this.leases = []
        break
      case 'lease':
        this.leases.push(event.lease)
        break
      case 'merge':
      case 'removal':
        this.reworked = true
        break
      case 'lease-end':
        for (const product of event.products) this.products.set(product.path, product)
        break
      case 'saved':
        if (!this.saved.get(event.device)?.owed) this.saved.set(event.device, { ...event, owed: true })
        break
      case 'run-start':
        if (event.grant) this.latest = { sends: [], takeover: null, rescues: [] }
        if (record && event.spendsUse) record.used += 1
        if (event.tests) this.unfinished.set(event.run, { ...event, at, after: this.runs.length })
        break
      case 'run-end':
        this.runs.push({ ...event, ...this.shared(event) })
        this.unfinished.delete(event.run.id)
        if (event.run.verdict !== 'PASS' || event.run.simulated || event.run.procedure === 'shutdown') break
        for (const [label, saved] of this.saved) {
          if (![null, event.run.place].includes(splitLabel(label).place)) continue
          if (event.run.procedure === 'rollback') this.saved.delete(label)
          saved.owed = false
        }
        break
      case 'evidence':
        this.reworked ||= this.evidence.has(event.record)
        this.joinedIds = null
        this.evidence.set(event.record, { record: event.record, file: event.file, artifacts: event.artifacts })
        break
      case 'requirement':
        this.requirements.set(event.requirement, event)
        if (event.status !== 'PASS') this.signOff = null
        break
      case 'link': {
        const steps = this.links.get(event.requirement) ?? new Set()
        steps[event.linked ? 'add' : 'delete'](event.step)
        this.links.set(event.requirement, steps)
        break
      }
      case 'sign-off':
        this.signOff = { ...event, at, after: this.runs.length }
        for (const { finding, reason } of event.setAside ?? [])
          this.setAside.set(finding, { operator: event.operator, reason })
        break
      default:
    }
  }

  private shared({ steps, criteria }: RunResult): Pick<RunResult, 'steps' | 'criteria'> {
    const key = JSON.stringify([steps, criteria])
    const outcome = this.outcomes.get(key) ?? { steps, criteria }
    this.outcomes.set(key, outcome)
    return outcome
  }
}

/** Whether an event only takes rights away, and so holds in this process even when it cannot be kept. */
export const holdsUnwritten = ({ type }: LedgerEvent): boolean =>
  type === 'revocation' || type === 'expiry' || type === 'identity'

/** What the broker and the bench need of a ledger. */
export interface Log {
  readonly state: LedgerState
  /** Why nothing can be appended. */
  readonly failure: BenchError | null
  /** Takes effect at once, and settles when the entry is on disk. */
  append(event: LedgerEvent): Promise<void>
  /** For what makes a bench safe: never fails, and never waits on a slow disk. */
  note(event: LedgerEvent): Promise<void>
}

/** A log in memory: for a rehearsal, and for an ending that does not wait for the ledger to be read. */
export function scratchLog(): Log & { events: LedgerEvent[] } {
  const state = new LedgerState()
  const events: LedgerEvent[] = []
  const append = async (event: LedgerEvent): Promise<void> => {
    events.push(event)
    state.apply(event, new Date().toISOString())
  }
  return { state, events, failure: null, append, note: append }
}
