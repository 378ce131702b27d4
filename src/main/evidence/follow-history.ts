import type { HistoryView, OtherLedger } from '../../shared/model/history'
import { distinctExcerpts, type Excerpt, excerptOf, holds, seenBy, tipOf } from '../ledger/excerpt'
import { currentId, History, isTextRemoved, type SignedRecord } from '../ledger/history'
import type { Ledger } from '../ledger/ledger'
import { mirrorOf, stampOf } from '../ledger/mirror'
import {
  beyond,
  keepCopy,
  type KeptFile,
  listKept,
  listMirrors,
  type MirrorFile,
  readMirror,
} from '../ledger/mirror-files'
import { short } from '../ledger/rows'
import type { Site } from '../station/station'
import { readText } from '../system/files'
import { rememberSame } from '../system/memo'
import { coalesced } from '../system/time'
import { inWorker } from '../system/worker'
import type { Doc } from '../workspace/markdown/document'
import { withKept } from '../workspace/markdown/full-files'
import { headingsIn, loadRecordDocs } from '../workspace/reading/records'
import { byId, claimsId, findSigned, writtenIn } from './locate'

const IDS_NAMED = 5

type Source = Pick<MirrorFile | KeptFile, 'file' | 'headFile'>
interface Reading {
  excerpts: Excerpt[]
  conflicted: boolean
}

interface Survey {
  placed: Map<string, string>
  absent: string[]
  doubled: string[]
}

/** The files that have each id under a heading, and the ids that more than one record claims. */
const indexOf = rememberSame((...docs: Doc[]) => {
  const headings = byId(docs.flatMap((doc) => headingsIn(doc).map(({ ids, title }) => ({ ids, title, doc }))))
  const doubled: string[] = []
  for (const [id, all] of headings) if (all.length > 1 && all.filter(claimsId).length > 1) doubled.push(id)
  return { headings, doubled }
})

const lackingIn = rememberSame((headings: Map<string, unknown>, ids: string) =>
  ids.split(' ').filter((id) => id && !headings.has(id)),
)

/**
 * Where the Markdown has the `unsettled` records, which of the `expected` ids it lacks, and which it has twice.
 * Those ids are words of one string, which is copied between threads far faster than a list.
 */
async function surveyRecords(site: Site, unsettled: SignedRecord[], expected: string): Promise<Survey> {
  const index = await withKept(site, async () => indexOf(...(await loadRecordDocs(site.root, []))))
  const { headings } = index
  const holding = unsettled.flatMap(({ forms }) => forms.flatMap(({ id }) => headings.get(id) ?? []))
  const written = byId([...new Set(holding.map(({ doc }) => doc))].flatMap(writtenIn))
  const placed = new Map<string, string>()
  const doubled = [...index.doubled]
  for (const record of unsettled) {
    const found = findSigned(record, written)
    if (found[0]) placed.set(record.entry.hash, found[0].form.id)
    if (found[1]) doubled.push(found[1].form.id)
  }
  const holders = byId(unsettled.map((record) => ({ ids: [currentId(record, placed)] })))
  for (const [id, all] of holders) if (all.length > 1) doubled.push(id)
  const lacking = unsettled.filter((record) => !isTextRemoved(record)).map((record) => currentId(record, placed))
  return { placed, absent: [...lackingIn(headings, expected), ...lacking.filter((id) => !headings.has(id))], doubled }
}

const worker = inWorker({
  keepCopy,
  surveyRecords,
  async readExcerpts(source: Source): Promise<Reading> {
    const { copies, conflicted } = await readMirror(source, false)
    return { excerpts: copies.flatMap(excerptOf), conflicted }
  },
})

function named(ids: string[]): string {
  const all = [...new Set(ids)]
  return all.slice(0, IDS_NAMED).join(', ') + (all.length > IDS_NAMED ? ` and ${all.length - IDS_NAMED} more` : '')
}

function describe(history: History, excerpt: Excerpt): OtherLedger {
  const runs = excerpt.entries.flatMap((entry) => (entry.type === 'run-end' ? entry.run : []))
  return {
    key: excerpt.key,
    runs: runs.length,
    notPassed: runs.filter(({ verdict, simulated }) => verdict !== 'PASS' && !simulated).length,
    standing: history.counts(excerpt) ? 'counts' : excerpt.sound ? 'unmerged' : 'damaged',
  }
}

/** Keeps a ledger's state in step with the other ledgers that git brings into the workspace. */
export class HistoryFollower {
  view: HistoryView = { due: [], others: [] }
  private readonly readings = new Map<string | null, Reading & { stamp: string }>()
  private last: { history: History; entries: number } | null = null
  /** What the state was last made from. Null while it is the ledger's own. */
  private told: { history: History; placed: string } | null = null

  constructor(private readonly ledger: Ledger) {}

  readonly follow = coalesced(() => this.readAgain())

  private async readAgain(): Promise<void> {
    const { ledger } = this
    const mirrors: (MirrorFile & Reading)[] = []
    for (const mirror of await listMirrors(ledger.site)) {
      if (!(await this.isOwn(mirror))) mirrors.push({ ...mirror, ...(await this.read(mirror)) })
    }
    const mirrored = mirrors.flatMap(({ excerpts }) => excerpts)
    const kept = await listKept(ledger.site)
    const unmirrored = await Promise.all(beyond(kept, mirrored).map((file) => this.read(file)))
    if (mirrored.length || unmirrored.length || ledger.state.reworked) await ledger.recall()
    const others = distinctExcerpts(ledger.excerpt, [...mirrored, ...unmirrored.flatMap(({ excerpts }) => excerpts)])

    const { history, absent, doubled } = this.isAlone(others) ? await this.surveyOwn() : await this.retell(others)
    ledger.others = others
    const unmerged = history?.unmerged ?? []
    const due = [
      mirrors.some(({ conflicted }) => conflicted) && "git has left a conflict in a ledger's mirror.",
      doubled.length > 0 && `More than one record has the id ${named(doubled)}.`,
      unmerged.length > 0 &&
        `The station ${named(unmerged.map(short))} has results here. Until you merge, only its failures count.`,
      absent.length > 0 && `This checkout lacks the signed record ${named(absent)}.`,
      unmirrored.length > 0 && "This checkout lacks part of another bench's ledger.",
    ]
    this.view = {
      due: due.filter((reason) => typeof reason === 'string'),
      others: others.flatMap((excerpt) => (history && excerpt.entries.length ? describe(history, excerpt) : [])),
    }
    await this.keepSeen(mirrors, kept)
  }

  /** Whether the ledger's own state is the whole history, as it is for a project that one bench works on. */
  private isAlone(others: Excerpt[]): boolean {
    return others.length === 0 && !this.told && !this.ledger.state.reworked
  }

  private async surveyOwn(): Promise<Survey & { history: null }> {
    const { site, state } = this.ledger
    return { ...(await worker.surveyRecords(site, [], state.evidenceIds)), history: null }
  }

  /** Makes the ledger's state that of all the ledgers. */
  private async retell(others: Excerpt[]): Promise<Survey & { history: History }> {
    const { records, unsettled } = this.historyWith(others)
    const apart = new Set(unsettled)
    const expected = [...records.values()].filter((record) => !apart.has(record) && !isTextRemoved(record))
    const survey = await worker.surveyRecords(
      this.ledger.site,
      unsettled.map((record) => ({ ...record, run: null, entry: { ...record.entry, text: undefined, artifacts: [] } })),
      expected.map(({ entry }) => entry.record).join(' '),
    )
    // Entries may have been appended meanwhile, so nothing is awaited between this and the new state.
    const history = this.historyWith(others)
    const placed = JSON.stringify([...survey.placed])
    if (this.told?.history !== history || this.told.placed !== placed) {
      this.ledger.state.takeHistory(history.state(survey.placed))
      this.told = { history, placed }
    }
    return { ...survey, history }
  }

  private historyWith(others: Excerpt[]): History {
    const { excerpt } = this.ledger
    const before = this.last?.entries === excerpt.entries.length ? this.last.history : null
    if (before?.others.length === others.length && before.others.every((each, at) => each === others[at])) return before
    this.last = { history: new History(excerpt, others), entries: excerpt.entries.length }
    return this.last.history
  }

  /** Whether it is where this ledger is mirrored, with a head that this ledger signed. It then need not be read. */
  private async isOwn({ checkout, name, headFile }: MirrorFile): Promise<boolean> {
    const { entries, excerpt } = this.ledger
    const head = (excerpt.ledger && headFile && (await readText(headFile))) || ''
    const [seq, ...more] = [...head.matchAll(/"seq":\s*(\d+)/g)].map((found) => Number(found[1]))
    const entry = !seq || more.length ? undefined : (await entries.slice(seq - 1, seq))[0]
    return (
      entry !== undefined &&
      head.includes(entry.hash) &&
      name === (await mirrorOf(checkout, excerpt.key, excerpt.ledger))
    )
  }

  private async read({ file, headFile }: Source): Promise<Reading> {
    const stamp = `${await stampOf(file)} ${await stampOf(headFile)}`
    const known = this.readings.get(file)
    if (known?.stamp === stamp) return known
    const reading = { ...(await worker.readExcerpts({ file, headFile })), stamp }
    this.readings.set(file, reading)
    return reading
  }

  private async keepSeen(mirrors: (MirrorFile & Reading)[], kept: KeptFile[]): Promise<void> {
    const { excerpt: own, others, site } = this.ledger
    const seen = others.length ? seenBy(own) : []
    for (const other of others.filter((each) => each.sound && tipOf(each))) {
      const newestFirst = seen.filter(({ ledger }) => ledger === other.ledger).sort((a, b) => b.seq - a.seq)
      const tip = newestFirst.find(({ hash }) => holds(other, hash))?.hash
      const mirror = mirrors.find(({ excerpts }) => excerpts.includes(other))
      if (!tip || !mirror || kept.some((file) => file.tip === tip)) continue
      const { checkout, name, file, headFile } = mirror
      // On a full disk the mirror still serves, and the next reading tries again.
      await worker.keepCopy(site, { checkout, name, file, headFile }, tip).catch(() => {})
    }
  }
}
