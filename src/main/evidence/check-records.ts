// The half of `verify` that compares the signed records and their files with the workspace.
import { toFailure } from '../../shared/errors'
import type { Verification } from '../../shared/model/gate'
import type { Missing } from '../../shared/model/history'
import {
  currentId,
  type History,
  isFileRemoved,
  isTextRemoved,
  isWithdrawn,
  type SignedRecord,
} from '../ledger/history'
import { resolveInside } from '../system/paths'
import { loadRecordDocs } from '../workspace/reading/records'
import { GitVersions } from './git-versions'
import { byId, claimsId, findSigned, isEditOf, type Written, writtenIn } from './locate'
import { isAsSigned } from './signed-file'

export type Findings = Pick<Verification, 'problems' | 'notes'>
type Problem = Verification['problems'][number]

export const MERGE = 'Run `benchgate merge`, or press Merge histories in the Ledger view.'
const SIGN_FOR = 'sign for that with `benchgate removal`, or in the Ledger view.'
const BRING_BACK = `Run \`benchgate merge\`, which brings it back. If it was removed on purpose, ${SIGN_FOR}`
const GONE = `git has no copy here. Put it back from a backup or another bench. If it is gone for good, ${SIGN_FOR}`

function effectOf({ run }: SignedRecord, withdrawn: boolean): string {
  if (!run || run.simulated) return 'No requirement rests on it.'
  if (run.verdict !== 'PASS') return `Its run's ${run.verdict ?? 'result'} still counts.`
  return withdrawn ? "With the removal, its run's PASS no longer counts." : "Its run's PASS still counts."
}

function removalNotes(record: SignedRecord, id: string): string[] {
  return record.removals.map(({ operator, reason, key, text, files }) => {
    const what = [text && id, files.length > 0 && `${files.length} of the files of ${id}`].filter(Boolean).join(' and ')
    return `${operator} signed for the removal of ${what}, with the key ${key}: "${reason}" ${effectOf(record, isWithdrawn(record))}`
  })
}

async function checkFiles(
  root: string,
  record: SignedRecord,
  id: string,
  git: GitVersions,
): Promise<{ problems: Problem[]; absent: string[] }> {
  const problems: Problem[] = []
  const absent: string[] = []
  for (const { path, sha256 } of record.entry.artifacts) {
    const found = (message: string, next: string): number => problems.push({ file: path, line: 1, message, next })
    try {
      const file = await resolveInside(root, path)
      if (file ? await isAsSigned(file, sha256) : isFileRemoved(record, path)) continue
      if (file) {
        const next = `Put back the file that was signed, from git or a backup. Or delete it, and ${SIGN_FOR}`
        found(`This file of ${id} has changed since it was signed.`, next)
      } else {
        absent.push(path)
        found(`This file of ${id} is missing.`, (await git.has(path)) ? BRING_BACK : GONE)
      }
    } catch (error) {
      found(toFailure(error).message, 'Make it a file inside the workspace that can be read.')
    }
  }
  return { problems, absent }
}

export async function checkRecords(
  root: string,
  history: History,
): Promise<Findings & { count: number; missing: Missing[]; placed: Map<string, string> }> {
  const records = [...history.records.values()]
  const docs = await loadRecordDocs(root, [], true)
  const written = byId(docs.flatMap(writtenIn))
  const git = GitVersions.of(root, records)
  const places = new Map(records.map((record) => [record, findSigned(record, written)]))
  const unfound = records.filter((record) => !places.get(record)?.length)
  await git.recall(unfound)
  for (const record of unfound) places.set(record, findSigned(record, written))

  const placed = new Map([...places].flatMap(([{ entry }, [found]]) => (found ? [[entry.hash, found.form.id]] : [])))
  const intact = new Set([...places.values()].flat().map(({ at }) => at))
  const holders = byId(records.map((record) => ({ ids: [currentId(record, placed)], record })))
  const conflicted = docs
    .filter(({ lines }) => lines.some((line) => line.startsWith('<<<<<<< ')))
    .map(({ file }) => file)
  const problems: Problem[] = []
  const missing: Missing[] = []
  const notes: string[] = []
  let count = 0
  for (const record of records) {
    const { entry, run, forms } = record
    const id = currentId(record, placed)
    const [found, twin] = places.get(record) ?? []
    const unmatched = (name: string): Written[] => (written.get(name) ?? []).filter((at) => !intact.has(at))
    const edited = found
      ? undefined
      : forms.flatMap((form) => unmatched(form.id)).find((at) => isEditOf(at.text, record))
    const source = (found?.at ?? edited)?.source ?? { file: entry.file, line: 1 }
    const lost = !found && !edited && !isTextRemoved(record)
    const rivals = holders.get(id) ?? []
    if (rivals.length > 1 || twin || (found && unmatched(id).some(claimsId))) {
      const message = twin ? `${id} is here twice.` : `More than one record has the id ${id}.`
      if (rivals[0]?.record === record) problems.push({ ...source, message, next: MERGE })
    } else if (edited && conflicted.includes(source.file)) {
      problems.push({ ...source, message: `git has left a conflict in ${id}.`, next: MERGE })
    } else if (edited) {
      const next =
        entry.text === undefined
          ? `Undo the edit. Or delete the record, and ${SIGN_FOR}`
          : 'Undo the edit. Or delete the record and run `benchgate merge`, which writes it as it was signed.'
      problems.push({ ...source, message: `${id} has changed since it was signed.`, next })
    } else if (lost) {
      problems.push({ ...source, message: `${id} is missing.`, next: entry.text === undefined ? GONE : BRING_BACK })
    }
    const files = await checkFiles(root, record, id, git)
    problems.push(...files.problems)
    notes.push(...removalNotes(record, id))
    count += 1 + entry.artifacts.length
    if (!lost && files.absent.length === 0) continue
    const withdrawn = lost || isWithdrawn(record) || files.absent.some((path) => path.endsWith('/run.json'))
    missing.push({
      entry: entry.hash,
      id,
      text: lost,
      files: files.absent,
      run: run && { id: run.id, verdict: run.verdict, simulated: run.simulated },
      restorable: (!lost || entry.text !== undefined) && files.problems.every(({ next }) => next !== GONE),
      effect: effectOf(record, withdrawn),
    })
  }
  return { problems, notes, count, missing, placed }
}
