// The second half of merging records: an id of its own for each, and each side's references to follow it.
import type { Renumbering } from '../../ledger/events'
import type { Form, SignedRecord } from '../../ledger/history'
import type { RecordKind, RecordNumbers } from '../../station/record-numbers'
import type { SideIndex } from '../../system/conflicts'
import { idOf } from '../../workspace/editing/record'
import { compareIds, numberOf } from '../../workspace/ids'
import { byId, claimsId } from '../locate'
import { renumberLine, renumberSigned, signedTextOf, withId, wordsIn } from '../record-text'
import type { Gathered } from './gather'
import { digestOf, type Piece } from './pieces'
import { type Provenance, SIDES } from './sides'

export type IdMap = Record<string, string>

/** A record's hold on an id. One that is absent has no piece. */
interface Claim {
  ids: [string]
  piece?: Piece
  record?: SignedRecord
}

export interface Move extends Pick<Claim, 'piece' | 'record'> {
  from: string
  to: string
}

/** The pieces that each side had. */
export type Holdings = [Piece[], Piece[]]

const MAX_SHARING_A_HEADING = 3

/** Tells which side alone had a piece, word for word. */
export function authorship(holdings: Holdings): (piece: Piece) => SideIndex | undefined {
  const held = holdings.map((pieces) => new Map(pieces.map((piece) => [piece.identity, piece.text])))
  return ({ identity, text }) =>
    SIDES.find((side) => !held[1 - side]?.has(identity) && wordsIn(held[side]?.get(identity) ?? '') === wordsIn(text))
}

/** The first keeps the id. The order does not depend on which bench merges, so both come to the same numbers. */
function byRight(a: Claim, b: Claim): number {
  const rank = ({ piece, record, ids }: Claim): number =>
    (!piece ? 8 : piece.restored ? 4 : 0) + (!record ? 2 : record.entry.record === ids[0] ? 0 : 1)
  const words = ({ piece, record }: Claim): string =>
    record ? `${record.entry.at} ${record.entry.hash}` : wordsIn(piece?.text ?? '')
  return rank(a) - rank(b) || (words(a) < words(b) ? -1 : 1)
}

/** Which records must give up their ids, and for which. `numbers` is raised by those that are given. */
export function chooseMoves({ pieces, absent, edited }: Gathered, holdings: Holdings, numbers: RecordNumbers): Move[] {
  const authorOf = authorship(holdings)
  const claims: Claim[] = [
    ...pieces.flatMap((piece): Claim[] => {
      const named = piece.ids.filter((id) => withId(piece.text, id, '') !== piece.text)
      const shares = piece.ids.length > 1 && piece.ids.length <= MAX_SHARING_A_HEADING
      const claimed = piece.signed || claimsId(piece) || shares ? named : []
      return claimed.map((id) => ({ ids: [id], piece, record: piece.signed?.record }))
    }),
    ...absent.map((record): Claim => ({ ids: [(record.forms.at(-1) as Form).id], record })),
  ]
  const isFixed = ({ piece }: Claim): boolean =>
    piece !== undefined && (piece.disputed === true || edited.includes(piece))
  const moves: Move[] = []
  for (const [from, rivals] of [...byId(claims)].sort(([a], [b]) => compareIds(a, b))) {
    const [keeper, ...rest] = rivals.sort((a, b) => Number(isFixed(b)) - Number(isFixed(a)) || byRight(a, b))
    for (const claim of rest.filter((each) => !isFixed(each))) {
      const both = [keeper?.piece, claim.piece].flatMap((piece) => piece ?? [])
      // An id may be in a shared heading and in one of its own, if the same side wrote both.
      const sides = new Set(both.map(authorOf))
      if (both.some(({ ids }) => ids.length > 1) && (sides.size < 2 || sides.has(undefined))) continue
      const kind = from[0] as RecordKind
      moves.push({ piece: claim.piece, record: claim.record, from, to: idOf(kind, ++numbers[kind]) })
    }
  }
  return moves
}

/** For each side, what the ids that it knew have become. */
export function idMaps(pieces: Piece[], moves: Move[], holdings: Holdings): [IdMap, IdMap] {
  const now = new Map(pieces.map((piece) => [piece.identity, piece]))
  const mapOf = (held: Piece[]): IdMap => {
    const unique = byId(held.filter((piece) => piece.ids.length > 1 || claimsId(piece)))
    const pairs = [...unique].flatMap(([id, [holder, second]]) => {
      const piece = holder && !second ? now.get(holder.identity) : undefined
      const from = piece?.ids[holder?.ids.indexOf(id) ?? 0]
      const to = moves.find((move) => move.piece === piece && move.from === from)?.to ?? from
      return to === undefined || to === id ? [] : [[id, to]]
    })
    return Object.fromEntries(pairs) as IdMap
  }
  return [mapOf(holdings[0]), mapOf(holdings[1])]
}

/** Changes the references in a signed text, and says how to get back to what was signed. Null if there is no way back. */
function withReferences(piece: Piece, map: IdMap): { text: string; was: IdMap } | null {
  if (!piece.signed) return null
  const { record, form } = piece.signed
  const text = renumberSigned(piece.text, map)
  const earlier = Object.entries(form.was).map(([id, signed]) => [map[id] ?? id, signed])
  const changed = Object.entries(map).filter(
    ([from, to]) => !(from in form.was) && renumberSigned(piece.text, { [from]: to }) !== piece.text,
  )
  const was = Object.fromEntries([...earlier, ...changed.map(([from, to]) => [to, from])]) as IdMap
  return signedTextOf(text, record.entry, { id: form.id, was }) === null ? null : { text, was }
}

/** Rewrites a piece's references and its id. Gives what must be signed for that. */
export function renumberPiece(
  piece: Piece,
  moves: Move[],
  maps: [IdMap, IdMap],
  author: SideIndex | undefined,
  provenance: Provenance,
): Renumbering[] {
  if (piece.disputed) return []
  const { signed } = piece
  const digest = digestOf(piece.text)
  // A run's record cites no other. What looks like an id in it is a unit's serial number or a device's reply.
  const cited = author !== undefined && !signed?.record.run ? withReferences(piece, maps[author]) : null
  const referencesMoved = cited !== null && cited.text !== piece.text
  const hasOwnHeading = signed !== undefined || claimsId(piece) || piece.ids.length > 1
  const firstFree = cited ? Infinity : (signed?.record.entry.lines ?? (hasOwnHeading ? 1 : 0))
  let fenced = false
  const lines = (cited?.text ?? piece.text).split('\n').map((line, at) => {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced
    const side = author ?? provenance(line)
    return at < firstFree || fenced || typeof side !== 'number' ? line : renumberLine(line, maps[side])
  })
  const own = moves.filter((move) => move.piece === piece)
  piece.text = own.reduce((text, { from, to }) => withId(text, from, to), lines.join('\n'))
  piece.ids = piece.ids.map((id) => own.find(({ from }) => from === id)?.to ?? id)
  if (!signed) return own.map(({ from, to }) => ({ record: digest, from, id: to, was: {} }))
  if (own.length === 0 && !referencesMoved) return []
  const { id: from, was } = signed.form
  return [{ record: signed.record.entry.hash, from, id: own[0]?.to ?? from, was: cited?.was ?? was }]
}

export function raise(numbers: RecordNumbers, ids: string[]): void {
  for (const id of ids) numbers[id[0] as RecordKind] = Math.max(numbers[id[0] as RecordKind], numberOf(id))
}
