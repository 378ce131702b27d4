import type { Verification } from '../../shared/model/gate'
import type { Entry } from '../ledger/events'
import { excerptOf, holds, seenBy } from '../ledger/excerpt'
import { ledgerFileOf } from '../ledger/ledger'
import { MIRROR_FOLDER, mirrorOf } from '../ledger/mirror'
import type { Site, Station } from '../station/station'
import { inWorker } from '../system/worker'
import { checkRecords, type Findings, MERGE } from './check-records'
import { type Ledgers, readLedgers } from './read-history'

const PUT_BACK = 'Put it back from git. Or delete it and run `benchgate merge`, which writes it again if it has a copy.'

async function checkOwnMirror(fingerprint: string, site: Site, { own, mirrors }: Ledgers): Promise<Findings> {
  const [first] = own.entries
  if (!first) {
    const note = mirrors.length
      ? 'This station has no ledger for the workspace, so its mirrors were checked.'
      : 'Nothing has been signed yet.'
    return { problems: [], notes: [note] }
  }
  const file = await mirrorOf(site.identity, fingerprint, first.hash)
  const mirror = mirrors.find(({ name }) => name === file)
  const entries = mirror?.copies.find((copy) => copy.entries[0]?.hash === first.hash)?.entries
  if (!entries) {
    const due = own.entries.some(({ type }) => type === 'evidence') && !mirror?.fault
    const message = "The mirror of this station's ledger is missing."
    return { problems: due ? [{ file, line: 1, message, next: MERGE }] : [], notes: [] }
  }
  const parting = entries.findIndex(({ hash }, index) => hash !== own.entries[index]?.hash)
  if (parting >= 0) {
    const next = own.fault ? `Restore ${site.store} from a backup.` : MERGE
    return {
      problems: [{ file, line: parting + 1, message: "The station's ledger lacks this entry.", next }],
      notes: [],
    }
  }
  const behind = entries.length < own.entries.length
  return { problems: [], notes: behind ? ['The mirror is behind, and catches up with the next entry.'] : [] }
}

/** A ledger that another has seen must be there, so that deleting a mirror takes no FAIL away. */
function checkSeen({ own, mirrors, kept, history }: Ledgers): Verification['problems'] {
  const present = [own, ...mirrors.flatMap(({ copies }) => copies)]
  const hashes = new Set(present.flatMap(({ entries }) => entries.map(({ hash }) => hash)))
  const damaged = mirrors
    .filter(({ fault }) => fault)
    .flatMap(({ copies }) => copies.map(({ entries }) => entries[0]?.hash))
  const lacking = [history.own, ...history.others]
    .flatMap(seenBy)
    .filter(({ ledger, hash }) => !hashes.has(hash) && !damaged.includes(ledger))
  return [...new Map(lacking.map((tip) => [tip.ledger, tip])).values()].map(({ key, seq, hash }) => ({
    file: MIRROR_FOLDER,
    line: 1,
    message: `This history has seen the ledger of the station ${key} up to its entry ${seq}, and no mirror here has that.`,
    next: kept.some((copy) => holds(copy, hash))
      ? MERGE
      : 'Run `benchgate merge`, which looks for it in git. If git does not have it, pull it from that bench.',
  }))
}

/** Each sound entry of the ledgers, the station's and the mirrors, once. */
export function entriesOf({ own, mirrors, kept }: Ledgers): Entry[] {
  const chains = [own, ...mirrors.flatMap(({ copies }) => copies), ...kept]
  return [...new Map(chains.flatMap(({ entries }) => entries.map((entry) => [entry.hash, entry]))).values()]
}

/** `placed` has the id of each signed record that the Markdown holds. */
export async function verifyLedgers(
  fingerprint: string,
  site: Site,
  ledgers: Ledgers,
): Promise<{ verification: Verification; placed: Map<string, string> }> {
  const { own, mirrors, history } = ledgers
  const restore = `Restore ${site.store} from a backup, or move it aside and approve again.`
  const ownMirror = await checkOwnMirror(fingerprint, site, ledgers)
  const evidence = await checkRecords(site.root, history)
  const unreadable = mirrors
    .filter(({ fault, copies }) => !fault && copies.flatMap(excerptOf).some(({ sound }) => !sound))
    .map(({ name: file }) => ({
      file,
      line: 1,
      message: 'This ledger has an entry that is signed, but cannot be understood.',
      next: 'Update Benchgate. If no bench of yours signed it, delete the file and its head.',
    }))
  const problems = [
    ...(own.fault ? [{ file: ledgerFileOf(site), ...own.fault, next: restore }] : []),
    ...mirrors.flatMap(({ name: file, fault, conflicted }) => {
      if (!fault) return []
      return conflicted
        ? { file, line: fault.line, message: 'git has left a conflict in this ledger.', next: MERGE }
        : { file, ...fault, next: PUT_BACK }
    }),
    ...unreadable,
    ...ownMirror.problems,
    ...checkSeen(ledgers),
    ...evidence.problems,
  ]
  const unmerged = history.unmerged.map(
    (key) => `The station ${key} has results here. Until \`benchgate merge\` takes them in, only its failures count.`,
  )
  const keys = [own, ...mirrors.flatMap(({ copies }) => copies)].flatMap(({ key }) => key?.fingerprint ?? [])
  const verification = {
    ok: problems.length === 0,
    entries: entriesOf(ledgers).length,
    evidence: evidence.count,
    keys: [...new Set(keys)],
    problems,
    notes: [...ownMirror.notes, ...unmerged, ...evidence.notes],
    mergeDue: unmerged.length > 0 || problems.some(({ next }) => next.startsWith('Run `benchgate merge`')),
    missing: evidence.missing,
  }
  return { verification, placed: evidence.placed }
}

/** `fingerprint` is that of the station's key. */
async function verifySite(fingerprint: string, site: Site): Promise<Verification> {
  return (await verifyLedgers(fingerprint, site, await readLedgers(fingerprint, site, true))).verification
}

const worker = inWorker({ verifySite })

/** Checks the station's ledger, each mirror in the workspace, and all the evidence that they signed. */
export const verify = (station: Station, site: Site): Promise<Verification> =>
  worker.verifySite(station.key.public.fingerprint, site)
