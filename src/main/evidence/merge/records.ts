import type { Renumbering } from '../../ledger/events'
import type { History } from '../../ledger/history'
import type { RecordNumbers } from '../../station/record-numbers'
import { isConflicted, sideOf, splitConflicts } from '../../system/conflicts'
import { parseDoc } from '../../workspace/markdown/document'
import { isMarkdown } from '../../workspace/markdown/links'
import { archivedIds } from '../../workspace/reading/records'
import type { GitVersions } from '../git-versions'
import { gather } from './gather'
import { identify, insert, type Piece, piecesOf } from './pieces'
import { authorship, chooseMoves, type Holdings, type IdMap, idMaps, type Move, raise, renumberPiece } from './renumber'
import { SIDES, type Sides } from './sides'

export interface MergedRecords {
  /** The new text of each file that changes. */
  texts: Map<string, string>
  pieces: Piece[]
  holdings: Holdings
  moves: Move[]
  maps: [IdMap, IdMap]
  renumbered: Renumbering[]
}

/** A conflicted file's pieces are those of our side, and then those that only the other has. */
function piecesIn(file: string, text: string): Piece[] {
  const parts = splitConflicts(text)
  if (!isConflicted(parts)) return piecesOf(file, text)
  const [ours, theirs] = SIDES.map((side) => piecesOf(file, sideOf(parts, side).join('\n'))) as Holdings
  const [inOurs, inTheirs] = [ours, theirs].map((pieces) => new Set(pieces.map((piece) => piece.text)))
  return [
    ...ours.map((piece): Piece => (inTheirs?.has(piece.text) ? piece : { ...piece, view: 0 })),
    ...theirs.filter((piece) => !inOurs?.has(piece.text)).map((piece): Piece => ({ ...piece, view: 1 })),
  ]
}

function textOf(file: string, pieces: Piece[]): string {
  const own = pieces.filter((piece) => piece.file === file)
  const title = /HUMAN_INPUTS/i.test(file) ? '# Human input records' : '# Engineering records'
  const isNew = own.every(({ restored }) => restored)
  return `${[...(isNew ? [title] : []), ...own.map(({ text }) => text)].join('\n\n')}\n`
}

/** Works out the records files of a merged history from their `present` texts. It writes nothing. */
export async function mergeRecords(
  present: Map<string, string>,
  history: History,
  sides: Sides,
  git: GitVersions,
  numbers: RecordNumbers,
): Promise<MergedRecords> {
  const records = [...history.records.values()]
  const known = (pieces: Piece[]): Piece[] => identify(pieces, records, history.renumbered)
  const found = known([...present].flatMap(([file, text]) => piecesIn(file, text)))
  const located = new Set(found.map(({ signed }) => signed?.record))
  await git.recall(records.filter((record) => !located.has(record)))
  known(found)

  const piecesAt = async (side: 0 | 1 | 'base', files: string[]): Promise<Piece[]> => {
    const pieces: Piece[] = []
    for (const file of files.filter(isMarkdown)) pieces.push(...piecesIn(file, (await sides.text(side, file)) ?? ''))
    return known(pieces)
  }
  const heldBy = async (side: 0 | 1): Promise<Piece[]> =>
    sides.known
      ? piecesAt(side, await sides.files(side, 'records'))
      : found.filter(({ view }) => view === side).map((piece) => ({ ...piece }))
  const holdings: Holdings = [await heldBy(0), await heldBy(1)]
  const base = await piecesAt('base', [...new Set([...present.keys(), ...holdings.flat().map(({ file }) => file)])])
  const before = new Map([...present.keys()].map((file) => [file, textOf(file, found)]))

  const gathered = gather(found, records, base, sides.fresh ? holdings.flat() : [])
  raise(numbers, [
    ...[...found, ...gathered.pieces].flatMap(({ ids }) => ids),
    ...[...records.flatMap(({ forms }) => forms), ...history.renumbered].map(({ id }) => id),
    ...[...present].flatMap(([file, text]) => archivedIds(parseDoc(file, text))),
  ])
  const moves = chooseMoves(gathered, holdings, numbers)
  const maps: [IdMap, IdMap] = sides.fresh || moves.length ? idMaps(gathered.pieces, moves, holdings) : [{}, {}]

  const authorOf = authorship(holdings)
  const renumbered: Renumbering[] = moves.flatMap(({ piece, record, from, to }) =>
    !piece && record ? { record: record.entry.hash, from, id: to, was: {} } : [],
  )
  const files = [...new Set([...present.keys(), ...gathered.pieces.map(({ file }) => file)])]
  for (const file of files) {
    const provenance = await sides.provenance(file, present.get(file) ?? '')
    for (const piece of gathered.pieces.filter((each) => each.file === file && !gathered.edited.includes(each)))
      renumbered.push(...renumberPiece(piece, moves, maps, authorOf(piece), provenance))
  }
  const moved = new Set(moves.flatMap(({ piece }) => piece ?? []))
  const pieces = gathered.pieces.filter((piece) => !moved.has(piece))
  for (const piece of moved) insert(pieces, piece)

  const changed = files.filter(
    (file) => textOf(file, pieces) !== before.get(file) || isConflicted(splitConflicts(present.get(file) ?? '')),
  )
  const texts = new Map(changed.map((file) => [file, textOf(file, pieces)]))
  return { texts, pieces, holdings, moves, maps, renumbered }
}
