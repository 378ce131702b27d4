// The first half of merging records: one copy of each, from both sides, from the ledgers and from git.
import { type Form, isTextRemoved, type SignedRecord } from '../../ledger/history'
import { withMarkers } from '../../system/conflicts'
import { numberOf } from '../../workspace/ids'
import { byId, claimsId, isEditOf } from '../locate'
import { renumberSigned, signedTextOf, unnumbered, withId, wordsIn } from '../record-text'
import { insert, type Piece } from './pieces'

const linesOf = (text: string): string[] => text.split('\n').map(unnumbered).filter(Boolean)
const slotOf = ({ file, ids, text }: Piece): string => ids.join() || `${file} ${linesOf(text)[0]}`

function groupBy(pieces: Piece[], keyOf: (piece: Piece) => string): Piece[][] {
  return [...byId(pieces.map((piece) => ({ ids: [keyOf(piece)], piece }))).values()].map((group) =>
    group.map(({ piece }) => piece),
  )
}

/** Of the copies of one record, the one with the newest id stays. It takes in what was written under the others. */
function oneOf(copies: Piece[]): Piece[] {
  const [first] = copies as [Piece]
  // Text that is no record may well be repeated, such as a rule or a heading.
  if (first.ids.length === 0) return copies.filter(({ view }) => view !== 1 || copies.every((each) => each.view === 1))
  const age = ({ signed, ids }: Piece): number => signed?.record.forms.indexOf(signed.form) ?? numberOf(ids[0] ?? '')
  const [kept, ...rest] = copies.toSorted((a, b) => age(b) - age(a)) as [Piece, ...Piece[]]
  for (const { text, signed, view } of rest) {
    const known = unnumbered(kept.text)
    const more = text.split('\n').slice(signed ? 1 : Infinity)
    const from = more.findIndex((line) => !known.includes(unnumbered(line)))
    if (from >= 0) kept.text += `\n\n${more.slice(from).join('\n')}`
    if (view !== kept.view) kept.view = undefined
  }
  return [kept]
}

function dispute(ours: Piece, theirs: Piece): void {
  const [a, b] = [ours.text.split('\n'), theirs.text.split('\n')]
  const shared = a.findIndex((line, at) => line !== b[at])
  const from = shared < 0 ? a.length : shared
  ours.text = withMarkers([...a.slice(0, from), { sides: [a.slice(from), b.slice(from)], base: null }]).join('\n')
  ours.disputed = true
}

/** Where each side has its own version of one piece, gives the version that need not be kept apart. */
function settleVersions(pieces: Piece[], base: Piece[]): Piece[] {
  const present = new Set(pieces.map(({ identity }) => identity))
  const before = new Map(base.map((piece) => [slotOf(piece), piece]))
  const versions = pieces.filter(({ signed, view }) => !signed && view !== undefined)
  return groupBy(versions, slotOf).flatMap(([ours, theirs, ...more]) => {
    if (!ours || !theirs || more.length || ours.view === theirs.view) return []
    const old = before.get(slotOf(ours))
    const outdated = (one: Piece, other: Piece): boolean =>
      one.identity === old?.identity || `${wordsIn(other.text)} `.startsWith(`${wordsIn(one.text)} `)
    // A record of the ancestor that now has another id has left this one free for two new records.
    const isOnePiece = ours.ids.length === 0 || (old !== undefined && !present.has(old.identity))
    if (outdated(theirs, ours)) return theirs
    if (outdated(ours, theirs)) Object.assign(ours, theirs)
    else if (isOnePiece) dispute(ours, theirs)
    else return []
    return theirs
  })
}

function asSigned(record: SignedRecord, original: string): Piece {
  const { entry, forms } = record
  const textIn = ({ id, was }: Form): string =>
    renumberSigned(withId(original, entry.record, id), Object.fromEntries(Object.entries(was).map(([a, b]) => [b, a])))
  const form = forms.findLast((each) => signedTextOf(textIn(each), entry, each) !== null) ?? (forms[0] as Form)
  // An entry of another station's may name any file.
  const file = /^records\/(?:[^./][^/]*\/)*[^./][^/]*\.md$/i.test(entry.file) ? entry.file : 'records/RECORDS.md'
  const signed = { record, form, original }
  return { file, ids: [form.id], title: '', text: textIn(form), identity: entry.hash, signed, restored: true }
}

export interface Gathered {
  pieces: Piece[]
  /** Signed records that are nowhere to be had, or were signed for as removed. Their ids stay theirs. */
  absent: SignedRecord[]
  /** Signed records that somebody has changed. */
  edited: Piece[]
}

/** `brought` are the pieces that the sides of a fresh merge had, and `base` those of their ancestor. */
export function gather(found: Piece[], records: SignedRecord[], base: Piece[], brought: Piece[]): Gathered {
  const single = new Set(groupBy(found, ({ identity }) => identity).flatMap(oneOf))
  for (const piece of settleVersions([...single], base)) single.delete(piece)
  const intact = new Map([...single].flatMap((piece) => (piece.signed ? [[piece.signed.record, piece]] : [])))
  const originalOf = (record: SignedRecord): string | undefined =>
    intact.get(record)?.signed?.original ?? record.entry.text
  const namesakes = byId(records.map((record) => ({ ids: [...new Set(record.forms.map(({ id }) => id))], record })))

  const edited = new Map<SignedRecord, Piece>()
  for (const piece of [...single].filter(({ signed, disputed, ids }) => !signed && !disputed && ids.length === 1)) {
    const signed = (namesakes.get(piece.ids[0] as string) ?? []).map(({ record }) => record)
    const signedLines = new Set(signed.flatMap((record) => linesOf(originalOf(record) ?? '')))
    // To keep both sides of each hunk shuffles two records into one, which says nothing of its own.
    if (linesOf(piece.text).every((line) => signedLines.has(line))) single.delete(piece)
    else if (claimsId(piece)) {
      const record = signed.find((each) =>
        isEditOf(piece.text, { ...each, entry: { ...each.entry, text: originalOf(each) } }),
      )
      const twin = record && intact.get(record)
      if (twin) {
        dispute(twin, piece)
        single.delete(piece)
      } else if (record) edited.set(record, piece)
    }
  }

  const pieces = found.filter((piece) => single.has(piece))
  const absent: SignedRecord[] = []
  for (const record of records.filter((each) => !intact.has(each) && !edited.has(each))) {
    const { text } = record.entry
    const piece = text === undefined || isTextRemoved(record) ? null : asSigned(record, text)
    if (piece && signedTextOf(piece.text, record.entry, piece.signed?.form as Form) !== null) insert(pieces, piece)
    else absent.push(record)
  }
  const known = new Set([...found, ...base].map(({ identity }) => identity))
  const beginnings = new Set([...found, ...base].map(({ text }) => linesOf(text).slice(0, 2).join('\n')))
  const isKnown = ({ identity, text }: Piece): boolean =>
    known.has(identity) || beginnings.has(linesOf(text).slice(0, 2).join('\n'))
  for (const piece of brought) {
    if (piece.signed || piece.ids.length === 0 || isKnown(piece)) continue
    known.add(piece.identity)
    insert(pieces, { ...piece, restored: true })
  }
  return { pieces, absent, edited: [...edited.values()] }
}
