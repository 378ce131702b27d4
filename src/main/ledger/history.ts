import type { RunSummary } from '../../shared/model/run'
import type { StepResult } from '../gate/results'
import type { Entry, EventOf, Renumbering } from './events'
import { type Excerpt, trustedKeys } from './excerpt'
import { inOrder, type Item, saw } from './order'
import { LedgerState } from './state'

/** An id that a record was signed under, and what each id in its text was when the text was signed. */
export type Form = Pick<Renumbering, 'id' | 'was'>

export interface Removal {
  operator: string
  reason: string
  key: string
  text: boolean
  files: string[]
}

/** A signed record. It is known by the hash of its entry, since its id may change. */
export interface SignedRecord {
  entry: Entry & EventOf<'evidence'>
  key: string
  /** The oldest first. */
  forms: Form[]
  run: RunSummary | null
  removals: Removal[]
}

/** The id under which the Markdown holds a record, by its entry's hash. */
export type Placed = ReadonlyMap<string, string>

export const currentId = ({ entry, forms }: SignedRecord, placed: Placed): string =>
  placed.get(entry.hash) ?? (forms.at(-1) as Form).id

export const isTextRemoved = ({ removals }: SignedRecord): boolean => removals.some(({ text }) => text)
export const isFileRemoved = ({ removals }: SignedRecord, path: string): boolean =>
  removals.some(({ files }) => files.includes(path))

/** Without its record or its run.json, nothing shows that a run passed. */
export const isWithdrawn = ({ removals }: SignedRecord): boolean =>
  removals.some(({ text, files }) => text || files.some((path) => path.endsWith('/run.json')))

const isBad = ({ verdict }: StepResult): boolean => verdict === 'FAIL' || verdict === 'INCONCLUSIVE'

/** Lets a step's PASS count only if its bench had seen each failure of that step which still stands. */
class OpenFailures {
  private readonly open = new Map<string, { item: Item; serial: string | null }[]>()

  counted(item: Item, { run, steps }: EventOf<'run-end'>): StepResult[] {
    return steps.filter((step) => {
      const key = `${run.candidate} ${run.simulated} ${step.key}`
      const open = this.open.get(key) ?? []
      const sameUnit = ({ serial }: { serial: string | null }): boolean =>
        serial === null || run.serial === null || serial === run.serial
      const left = isBad(step)
        ? [...open, { item, serial: run.serial }]
        : open.filter((failure) => !sameUnit(failure) || !saw(item, failure.item))
      this.open.set(key, left)
      return isBad(step) || !left.some(sameUnit)
    })
  }
}

/** What this station's ledger and the other ledgers of a workspace amount to together. */
export class History {
  readonly records = new Map<string, SignedRecord>()
  /** The renumberings of records that were never signed. */
  readonly renumbered: Renumbering[] = []
  readonly trusted: Set<string>
  private readonly items: Item[]
  /** The records that an entry cites, by its hash. An id that no ledger had signed stays as it is. */
  private readonly cited = new Map<string, (SignedRecord | string)[]>()

  constructor(
    readonly own: Excerpt,
    readonly others: Excerpt[],
  ) {
    this.trusted = trustedKeys(own, others)
    this.items = inOrder(own, others)
    const namings = new Map<string, { item: Item; record: SignedRecord }[]>()
    const names = new Map<SignedRecord, { item: Item; id: string }[]>()
    const name = (item: Item, record: SignedRecord, form: Form): void => {
      record.forms.push(form)
      names.set(record, [...(names.get(record) ?? []), { item, id: form.id }])
      namings.set(form.id, [...(namings.get(form.id) ?? []), { item, record }])
    }
    /** The record that an id stood for where an entry was signed. */
    const named = (item: Item, id: string): SignedRecord | string => {
      const known = namings.get(id)?.filter((naming) => saw(item, naming.item)) ?? []
      const holding = known.filter(
        ({ record }) => names.get(record)?.findLast((each) => saw(item, each.item))?.id === id,
      )
      const likely = holding.length ? holding : known
      return (likely.findLast((naming) => naming.item.lane === item.lane) ?? likely.at(-1))?.record ?? id
    }
    for (const item of this.items) {
      const { entry } = item
      const { key } = item.lane.excerpt
      if (entry.type === 'evidence') {
        const record: SignedRecord = { entry, key, forms: [], run: null, removals: [] }
        this.records.set(entry.hash, record)
        name(item, record, { id: entry.record, was: {} })
      } else if (entry.type === 'run-end') {
        const cited = entry.run.evidence.map((id) => named(item, id))
        this.cited.set(entry.hash, cited)
        for (const record of cited) if (typeof record !== 'string') record.run ??= entry.run
      } else if (entry.type === 'requirement') {
        this.cited.set(
          entry.hash,
          entry.evidence.map((id) => named(item, id)),
        )
      } else if (entry.type === 'merge' && item.lane.excerpt.sound) {
        for (const change of entry.renumbered) {
          const record = this.records.get(change.record)
          if (record) name(item, record, { id: change.id, was: change.was })
          else this.renumbered.push(change)
        }
      } else if (entry.type === 'removal' && this.counts(item.lane.excerpt)) {
        const { operator, reason } = entry
        for (const { record, text, files } of entry.removed)
          this.records.get(record)?.removals.push({ operator, reason, key, text, files })
      }
    }
  }

  /** Whether a ledger's good news counts. Its bad news always does. */
  counts({ key, sound }: Excerpt): boolean {
    return sound && this.trusted.has(key)
  }

  /** The keys whose ledgers have results that count only after a merge. */
  get unmerged(): string[] {
    const waiting = this.others.filter(({ key, sound, entries }) => sound && entries.length && !this.trusted.has(key))
    return [...new Set(waiting.map(({ key }) => key))]
  }

  /** The records whose ids only the Markdown can tell: those that were renumbered, and those that share an id. */
  get unsettled(): SignedRecord[] {
    const holders = new Map<string, number>()
    const all = [...this.records.values()]
    for (const { id } of all.flatMap(({ forms }) => forms)) holders.set(id, (holders.get(id) ?? 0) + 1)
    return all.filter(({ entry, forms }) => forms.length > 1 || holders.get(entry.record) !== 1)
  }

  /** An entry, with its records under the ids that they have now. */
  renamed(entry: Entry, placed: Placed): Entry {
    const idOf = (record: SignedRecord | string): string =>
      typeof record === 'string' ? record : currentId(record, placed)
    const [record, evidence] = [this.records.get(entry.hash), this.cited.get(entry.hash)?.map(idOf)]
    if (entry.type === 'evidence' && record) return { ...entry, record: idOf(record) }
    if (entry.type === 'run-end' && evidence) return { ...entry, run: { ...entry.run, evidence } }
    return entry.type === 'requirement' && evidence ? { ...entry, evidence } : entry
  }

  /** The history as one ledger would have it. With `everyRun`, a PASS that awaits a merge is in it too. */
  state(placed: Placed, everyRun: boolean = false): LedgerState {
    const state = new LedgerState()
    const failures = new OpenFailures()
    const badRuns: { item: Item; at: number }[] = []
    const lastWords = new Map<string, Item>()
    for (const item of this.items) {
      const { excerpt } = item.lane
      const entry = this.renamed(item.entry, placed)
      const station = excerpt.key === this.own.key ? {} : { station: excerpt.key }
      const withdrawn = this.cited.get(entry.hash)?.some((each) => typeof each !== 'string' && isWithdrawn(each))
      const good = (this.counts(excerpt) || (everyRun && excerpt.sound)) && !withdrawn
      if (item.severity === 2) badRuns.push({ item, at: state.runs.length })
      switch (entry.type) {
        case 'run-end': {
          state.unfinished.delete(entry.run.id)
          if (!good && !item.severity) break
          const steps = failures.counted(item, good ? entry : { ...entry, steps: entry.steps.filter(isBad) })
          state.apply({ ...entry, ...station, steps }, entry.at)
          break
        }
        case 'requirement': {
          const last = lastWords.get(entry.requirement)
          const unaware = last?.entry.type === 'requirement' && last.entry.status !== 'PASS' && !saw(item, last)
          const weakens = entry.status !== 'FAIL' && state.requirements.get(entry.requirement)?.status === 'FAIL'
          if (entry.status === 'PASS' ? !good || unaware : weakens && (unaware || !this.counts(excerpt))) break
          lastWords.set(entry.requirement, item)
          state.apply(entry, entry.at)
          break
        }
        case 'sign-off': {
          if (!good) break
          state.apply({ ...entry, ...station }, entry.at)
          // It cannot answer for a run that it never saw.
          const unseen = badRuns.find((run) => !saw(item, run.item))
          if (unseen && state.signOff) state.signOff.after = unseen.at
          break
        }
        case 'run-start':
        case 'evidence':
          state.apply(entry, entry.at)
          break
        default:
          if (good) state.apply(entry, entry.at)
      }
    }
    state.removed = [...this.records.values()].flatMap((record) =>
      record.removals.flatMap(({ text, files }) => (text ? [currentId(record, placed), ...files] : files)),
    )
    return state
  }
}
