// Settles a workspace after git has joined two histories in it, or has taken part of one away.
import { BenchError } from '../../../shared/errors'
import type { MergeResult } from '../../../shared/model/history'
import type { EventOf } from '../../ledger/events'
import { isFileRemoved, type SignedRecord } from '../../ledger/history'
import { openNumbers } from '../../station/record-numbers'
import type { Site } from '../../station/station'
import { isConflicted, type Part, sideOf, splitConflicts, withMarkers } from '../../system/conflicts'
import { readText, writeAtomic } from '../../system/files'
import { unignoredPaths } from '../../system/git'
import { fold, resolveInside } from '../../system/paths'
import { inWorker } from '../../system/worker'
import { Draft } from '../../workspace/editing/draft'
import { type Edit, editing } from '../../workspace/editing/file'
import { isMarkdown } from '../../workspace/markdown/links'
import { readWorkspace, type Workspace } from '../../workspace/read'
import { GitVersions } from '../git-versions'
import { readLedgers } from '../read-history'
import { settleMirrors } from './mirrors'
import { type MergedRecords, mergeRecords } from './records'
import { followReferences } from './references'
import { settleResult } from './report'
import { Sides } from './sides'
import { settleState, withLastApplied } from './state'

type Conflict = MergeResult['conflicts'][number]
export type Merged = Omit<EventOf<'merge'>, 'type' | 'operator'>

export const EXPORT_FOLDER = 'outputs/export/'

/** The present text of each file, with LF for its line ends. */
async function readTexts(edit: Edit, files: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>()
  for (const file of files) {
    await edit(file, (draft, exists) => {
      if (exists) texts.set(draft.file, normal(draft))
      return draft
    })
  }
  return texts
}

const normal = ({ text }: Draft): string => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')

function replace(edit: Edit, file: string, before: string, text: string): Promise<void> {
  return edit(file, (draft) => {
    if (normal(draft) !== before) throw new BenchError('busy', `${file} was saved during the merge.`, 'Merge again.')
    return new Draft(draft.file, (/^\uFEFF/.exec(draft.text)?.[0] ?? '') + text.replaceAll('\n', draft.eol))
  })
}

/** The Markdown outside records/ that may cite a record. One that cannot be read is left to `check` to report. */
async function otherTexts(edit: Edit, { root, docs }: Workspace, everywhere: boolean): Promise<Map<string, string>> {
  const usual = [docs.state, docs.report, docs.project].flatMap((doc) => doc?.file ?? [])
  const listed = ((everywhere && (await unignoredPaths(root))) || []).filter(
    (file) => isMarkdown(file) && !/^(records|outputs\/runs)\//.test(fold(file)),
  )
  const texts = new Map<string, string>()
  for (const file of new Set([...usual, ...listed])) {
    for (const [name, text] of await readTexts(edit, [file]).catch(() => [])) texts.set(name, text)
  }
  return texts
}

async function settleText(
  file: string,
  present: string,
  { docs }: Workspace,
  sides: Sides,
  records: MergedRecords,
): Promise<{ text: string; conflicts: Conflict[] }> {
  const found = splitConflicts(present)
  const { maps, moves, pieces } = records
  const ids = [...maps.flatMap((map) => Object.keys(map)), ...moves.map(({ from }) => from)]
  const inputsMoved = [...ids, ...pieces.flatMap((piece) => (piece.restored ? piece.ids : []))].some(
    (id) => id[0] === 'H',
  )
  const isState = file === docs.state?.file
  const cites = ids.length > 0 && /[EDH]\d{3}/i.test(present)
  if (!cites && !isConflicted(found) && !(isState && inputsMoved)) return { text: present, conflicts: [] }

  const followed = followReferences(found, maps, moves, await sides.provenance(file, present))
  const doubts = followed.unclear.map(({ line, move: { from, to } }) => ({
    line,
    message: `One of two records named ${from} is now ${to}. Check which this line means.`,
  }))
  let parts: Part[] = file === docs.report?.file ? settleResult(file, followed.parts) : followed.parts
  if (isState && isConflicted(parts)) {
    const settled = settleState(parts, await sides.text('base', file))
    const message = 'Both sides changed this, and the words of both were kept. Make it say one thing.'
    doubts.push(...settled.doubtful.map((line) => ({ line, message })))
    parts = settled.lines
  }
  // A conflict that is left as it was keeps git's own markers, which name the branches.
  let text = JSON.stringify(parts) === JSON.stringify(found) ? present : withMarkers(parts).join('\n')
  if (isState && (inputsMoved || isConflicted(found))) {
    const sideTexts = (await sides.lines(file, present)).map((lines) => lines.join('\n'))
    text = withLastApplied(text, sideOf(found, 0).join('\n'), sideTexts, records)
  }
  const lines = text.split('\n')
  const conflicts = doubts.map(({ line, message }) => ({ file, line: lines.indexOf(line) + 1, message }))
  return { text, conflicts: conflicts.filter(({ line }) => line > 0) }
}

async function restoreFiles(root: string, records: SignedRecord[], git: GitVersions): Promise<string[]> {
  const restored: string[] = []
  for (const record of records) {
    for (const file of record.entry.artifacts.filter(({ path }) => !isFileRemoved(record, path))) {
      // A path that leads out of the workspace is for verify to report.
      const present = await resolveInside(root, file.path).catch(() => true)
      if (!present && (await git.restore(file))) restored.push(file.path)
    }
  }
  return restored
}

/** Names each conflict that is still there. An export is made from the evidence, so it is only made again. */
async function remaining(root: string, files: string[]): Promise<{ conflicts: Conflict[]; exports: string[] }> {
  const [conflicts, exports]: [Conflict[], string[]] = [[], []]
  for (const file of new Set(files)) {
    const real = await resolveInside(root, file).catch(() => null)
    const text = (real && (await readText(real).catch(() => null))) ?? ''
    const parts = splitConflicts(text)
    if (!real || !isConflicted(parts)) continue
    if (file.startsWith(EXPORT_FOLDER)) {
      await writeAtomic(real, sideOf(parts, 0).join('\n'))
      exports.push(file)
      continue
    }
    const message = 'Both sides changed this, and only you can tell what it should say. Settle it, and merge again.'
    for (const [at, line] of text.split('\n').entries())
      if (line.startsWith('<<<<<<< ')) conflicts.push({ file, line: at + 1, message })
  }
  return { conflicts, exports }
}

/** `sign` puts the new ids into the ledger, and is awaited before any Markdown has them. */
async function mergeSite(
  fingerprint: string,
  site: Site,
  sign: (merged: Merged) => Promise<void>,
): Promise<Omit<MergeResult, 'changed'>> {
  const { root } = site
  const sides = await Sides.find(root)
  const read = await readLedgers(fingerprint, site, true)
  const mirrors = await settleMirrors(site, read, sides)
  const { history } = mirrors.length ? await readLedgers(fingerprint, site, true) : read
  const signed = [...history.records.values()]
  const git = GitVersions.of(root, signed)
  const files = await restoreFiles(root, signed, git)
  const { given: numbers, keep } = await openNumbers(site)

  return editing(root, async (edit) => {
    const workspace = await readWorkspace(root)
    const unread = workspace.reading.unread.find(
      ({ rule, file }) => rule === 'unreadable-file' && /^records\b/i.test(file),
    )
    if (unread) throw new BenchError('input', unread.message, 'Then merge again.', unread)
    const present = await readTexts(
      edit,
      workspace.docs.records.map(({ file }) => file),
    )
    const records = await mergeRecords(present, history, sides, git, numbers)
    const everywhere = records.moves.length > 0 || records.maps.some((map) => Object.keys(map).length > 0)
    const texts = new Map<string, string>()
    const conflicts: Conflict[] = []
    for (const [file, text] of await otherTexts(edit, workspace, everywhere)) {
      const settled = await settleText(file, text, workspace, sides, records)
      present.set(file, text)
      texts.set(file, settled.text)
      conflicts.push(...settled.conflicts)
    }
    for (const [file, text] of records.texts) texts.set(file, text)

    const { unmerged: keys } = history
    const restored = records.pieces.flatMap((piece) => (piece.restored ? piece.ids : []))
    if (keys.length || records.renumbered.length || restored.length)
      await sign({ keys, renumbered: records.renumbered, restored })
    if (records.moves.length) await keep(numbers)
    const settled = [...texts].filter(([file, text]) => text !== present.get(file))
    for (const [file, text] of settled) await replace(edit, file, present.get(file) ?? '', text)

    const exported = ['report.html', 'readings.csv', 'junit.xml'].map((name) => EXPORT_FOLDER + name)
    const left = await remaining(root, [...present.keys(), ...sides.unmerged, ...exported])
    return {
      keys,
      renumbered: records.moves.map(({ from, to }) => ({ from, to })),
      restored: [...restored, ...files],
      settled: [...mirrors, ...settled.map(([file]) => file), ...left.exports],
      conflicts: [...conflicts, ...left.conflicts],
    }
  })
}

export const { mergeSite: mergeHistories } = inWorker({ mergeSite })
