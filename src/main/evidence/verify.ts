import { readdir, stat } from 'node:fs/promises'
import { toFailure } from '../../shared/errors'
import type { Verification } from '../../shared/model/gate'
import type { WorkspaceRecord } from '../../shared/model/workspace'
import { hashContent } from '../system/content'
import type { Entry, EventOf } from '../ledger/events'
import { ledgerFileOf, readLedgerFile } from '../ledger/ledger'
import { MIRROR_FOLDER, mirrorPath } from '../ledger/mirror'
import type { Site, Station } from '../station/station'
import { sha256 } from '../system/files'
import { resolveInside } from '../system/paths'
import { inWorker } from '../system/worker'
import { readWorkspace } from '../workspace/read'

type Problem = Verification['problems'][number]

interface Checked {
  name: string
  entries: Entry[]
  key: string | null
  problems: Problem[]
}

async function checkLedger(name: string, file: string): Promise<Checked> {
  const { entries, key, fault } = await readLedgerFile(file, true)
  return { name, entries, key: key?.fingerprint ?? null, problems: fault ? [{ file: name, ...fault }] : [] }
}

async function checkMirrors(checkout: string): Promise<Checked[]> {
  const folder = await resolveInside(checkout, MIRROR_FOLDER)
  const checked: Checked[] = []
  for (const name of folder ? (await readdir(folder)).sort() : []) {
    const relative = `${MIRROR_FOLDER}/${name.replace(/\.head\.json$/, '.jsonl')}`
    if (!relative.endsWith('.jsonl') || checked.some((each) => each.name === relative)) continue
    const file = await resolveInside(checkout, relative)
    const missing = { file: relative, line: 1, message: 'This ledger is missing, though its signed head is there.' }
    checked.push(
      file && (await stat(file)).isFile()
        ? await checkLedger(relative, file)
        : { name: relative, entries: [], key: null, problems: [missing] },
    )
  }
  return checked
}

async function checkEvidence(
  root: string,
  signed: EventOf<'evidence'>,
  records: WorkspaceRecord[],
): Promise<Problem[]> {
  const problems: Problem[] = []
  const found = records.filter(({ id }) => id === signed.record)
  // What is written under a record later is no change to it.
  const intact = ({ text }: WorkspaceRecord): boolean =>
    sha256(text.split('\n').slice(0, signed.lines).join('\n')) === signed.sha256
  if (!found.some(intact)) {
    const message = `${signed.record} ${found.length ? 'has changed since it was signed' : 'is missing'}.`
    problems.push({ ...(found[0]?.source ?? { file: signed.file, line: 1 }), message })
  }
  for (const { path, sha256: hash } of signed.artifacts) {
    try {
      const file = await resolveInside(root, path)
      if (file && (await stat(file)).isFile() && (await hashContent(file)) === hash) continue
      const message = `This file of ${signed.record} ${file ? 'has changed since it was signed' : 'is missing'}.`
      problems.push({ file: path, line: 1, message })
    } catch (error) {
      problems.push({ file: path, line: 1, message: toFailure(error).message })
    }
  }
  return problems
}

/** Each sound entry of the ledgers, the station's and the mirrors, once and in order of time. */
export async function signedEntries(site: Site): Promise<Entry[]> {
  const ledgers = [await checkLedger('', ledgerFileOf(site)), ...(await checkMirrors(site.identity))]
  return distinct(ledgers).sort((a, b) => a.at.localeCompare(b.at))
}

const distinct = (ledgers: Checked[]): Entry[] => [
  ...new Map(ledgers.flatMap(({ entries }) => entries.map((entry) => [entry.hash, entry]))).values(),
]

/** `fingerprint` is that of the station's key. */
export async function verifySite(fingerprint: string, site: Site): Promise<Verification> {
  const mirrors = await checkMirrors(site.identity)
  const own = await checkLedger(ledgerFileOf(site), ledgerFileOf(site))
  const problems = [own, ...mirrors].flatMap((each) => each.problems)
  const notes: string[] = []

  const ownName = mirrorPath(fingerprint)
  const mirror = mirrors.find(({ name }) => name === ownName)
  const isCopy = mirror !== undefined && mirror.entries[0]?.hash === own.entries[0]?.hash
  if (own.entries.length === 0) {
    notes.push(
      mirrors.length
        ? 'This station has no ledger for the workspace, so its mirrors were checked.'
        : 'Nothing has been signed yet.',
    )
  } else if (isCopy) {
    const parting = mirror.entries.findIndex(({ hash }, index) => hash !== own.entries[index]?.hash)
    if (parting >= 0)
      problems.push({ file: ownName, line: parting + 1, message: "The station's ledger lacks this entry." })
    else if (mirror.entries.length < own.entries.length)
      notes.push('The mirror is behind, and catches up with the next entry.')
  } else if (own.entries.some(({ type }) => type === 'evidence') && !mirror?.problems.length) {
    problems.push({ file: ownName, line: 1, message: "The mirror of this station's ledger is missing." })
  }

  const entries = distinct([own, ...mirrors])
  const evidence = entries.filter((entry) => entry.type === 'evidence')
  const { reading } = await readWorkspace(site.root)
  for (const signed of evidence) problems.push(...(await checkEvidence(site.root, signed, reading.evidence)))

  return {
    ok: problems.length === 0,
    entries: entries.length,
    evidence: evidence.reduce((count, { artifacts }) => count + 1 + artifacts.length, 0),
    keys: [...new Set([own, ...mirrors].flatMap(({ key }) => key ?? []))],
    problems,
    notes,
  }
}

const worker = inWorker({ verifySite })

/** Checks the station's ledger, each mirror in the workspace, and all the evidence that they signed. */
export const verify = (station: Station, site: Site): Promise<Verification> =>
  worker.verifySite(station.key.public.fingerprint, site)
