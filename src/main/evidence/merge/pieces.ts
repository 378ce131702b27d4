// A records file as the pieces that a merge moves about: its records, and the text between them.
import type { Renumbering } from '../../ledger/events'
import type { SignedRecord } from '../../ledger/history'
import type { SideIndex } from '../../system/conflicts'
import { sha256 } from '../../system/files'
import { numberOf } from '../../workspace/ids'
import { parseDoc } from '../../workspace/markdown/document'
import { byId, findSigned, type Found, writtenIn } from '../locate'
import { unnumbered } from '../record-text'

export interface Piece {
  file: string
  /** Empty for text that is no record. */
  ids: string[]
  title: string
  text: string
  /** The same for each copy of one record, whatever its id and its layout. */
  identity: string
  signed?: Omit<Found<Piece>, 'at'> & { record: SignedRecord }
  /** The side of a conflict that alone has it. */
  view?: SideIndex
  /** It was not in the workspace, and has been brought back. */
  restored?: boolean
  /** It is two versions between conflict markers. */
  disputed?: boolean
}

export const digestOf = (text: string): string => sha256(unnumbered(text))

export function piecesOf(file: string, text: string): Piece[] {
  const doc = parseDoc(file, text.replace(/^\uFEFF/, ''))
  const pieces: Piece[] = []
  const add = (ids: string[], title: string, start: number, end: number): void => {
    const lines = doc.lines
      .slice(start, end)
      .join('\n')
      .replace(/^\s*\n/, '')
      .trimEnd()
    if (lines) pieces.push({ file, ids, title, text: lines, identity: '' })
  }
  let done = 0
  for (const { ids, title, start, end } of writtenIn(doc)) {
    add([], '', done, start)
    add(ids, title, start, end)
    done = end
  }
  add([], '', done, doc.lines.length)
  return pieces
}

/** Tells which record each piece is. */
export function identify(pieces: Piece[], records: SignedRecord[], renumbered: Renumbering[]): Piece[] {
  const written = byId(pieces)
  for (const record of records) {
    for (const { at, ...found } of findSigned(record, written)) at.signed ??= { ...found, record }
  }
  for (const piece of pieces) {
    const digest = digestOf(piece.text)
    const moved = renumbered.some(
      ({ record, from, id }) => record === digest && (piece.ids.includes(from) || piece.ids.includes(id)),
    )
    const place = piece.ids.join() || piece.file
    piece.identity = piece.signed?.record.entry.hash ?? (moved ? digest : `${digest} ${place}`)
  }
  return pieces
}

/** Puts a record into its file after the last one of its kind with a lower number. */
export function insert(pieces: Piece[], piece: Piece): void {
  const [id = ''] = piece.ids
  const isKin = ({ file, ids: [other] }: Piece): boolean => file === piece.file && other?.[0] === id[0]
  const higher = pieces.findIndex((other) => isKin(other) && numberOf(other.ids[0] ?? '') > numberOf(id))
  const lower = pieces.findLastIndex((other) => isKin(other) && numberOf(other.ids[0] ?? '') < numberOf(id))
  pieces.splice(higher < 0 ? pieces.length : lower < 0 ? higher : lower + 1, 0, piece)
}
