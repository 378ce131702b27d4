// STATE.md after a merge. Both sides' words are kept, and no conflict marker is left.
import { diffArrays } from 'diff'
import { PHASES } from '../../../shared/model/workspace'
import { type Hunk, type Part, sideOf } from '../../system/conflicts'
import { Draft } from '../../workspace/editing/draft'
import { STATE_FILE } from '../../workspace/editing/phase'
import { markApplied } from '../../workspace/editing/record'
import { tableRow } from '../../workspace/editing/rich'
import { compareIds, numberOf } from '../../workspace/ids'
import { parseDoc } from '../../workspace/markdown/document'
import { cellsOf } from '../../workspace/markdown/tables'
import { entries, readLastApplied } from '../../workspace/reading/continuity'
import { type RequirementRow, rowsById } from '../../workspace/reading/requirements'
import { readStatus, weakest } from '../../workspace/reading/status'
import { unnumbered, wordsIn } from '../record-text'
import type { Piece } from './pieces'
import type { MergedRecords } from './records'

const PHASE = new RegExp(String.raw`\b(?:${PHASES.join('|')})\b`)
const FIELD = /^(\s*(?:[-*+] )?[^:|]{1,60}:[*_]*\s)(.*)$/
const isRow = (line: string): boolean => /^\s*\|/.test(line)
const same = (a: string, b: string | undefined): boolean => b !== undefined && wordsIn(a) === wordsIn(b)

/** Two lines with the same key are versions of each other. */
function keyOf(line: string): string {
  if (isRow(line)) return `| ${wordsIn(cellsOf(line)[0]?.text ?? '')}`
  return wordsIn(FIELD.exec(line)?.[1] ?? line.replace(PHASE, 'PHASE'))
}

/** In an order that does not depend on the side. */
const joined = (a: string, b: string): string => (a.includes(b) ? a : b.includes(a) ? b : [a, b].sort().join('; '))

function areAlike(a: string, b: string): boolean {
  const [words, others] = [a, b].map((line) => wordsIn(line).toLowerCase().split(' ')) as [string[], string[]]
  return (
    words.length > 3 && words.filter((word) => others.includes(word)).length * 2 > Math.max(words.length, others.length)
  )
}

class StateMerge {
  /** The lines in which both sides' words now stand together, though they disagree. */
  readonly doubtful: string[] = []
  private readonly rows = new Map<string, RequirementRow['table']>()

  constructor(
    parts: Part[],
    private readonly base: string[],
  ) {
    const doc = parseDoc(STATE_FILE, sideOf(parts, 0).join('\n'))
    for (const row of [...rowsById(doc).values()].flat()) this.rows.set(keyOf(doc.lines[row.line] ?? ''), row.table)
  }

  settle({ sides: [ours, theirs] }: Hunk): string[] {
    const lines: string[] = []
    const rest: [string[], string[]] = [[...ours], [...theirs]]
    let gap: [string[], string[]] = [[], []]
    const closeGap = (): void => {
      // What only one side still has of the ancestor, the other has removed or reworded.
      const [a, b] = gap.map((own) =>
        own.filter((line) => !line.trim() || !this.base.some((old) => same(line, old))),
      ) as typeof gap
      const [rowsA, rowsB] = [a, b].map((own) =>
        own.splice(
          0,
          [...own, ''].findIndex((line) => !isRow(line)),
        ),
      )
      lines.push(...(rowsA ?? []), ...(rowsB ?? []), ...a, ...b)
      const reworded = this.base.filter((old) => b.some((line) => areAlike(line, old)))
      this.doubtful.push(...a.filter((line) => reworded.some((old) => areAlike(line, old))))
      gap = [[], []]
    }
    for (const { added, removed, value } of diffArrays(ours.map(keyOf), theirs.map(keyOf))) {
      if (added || removed) gap[added ? 1 : 0].push(...rest[added ? 1 : 0].splice(0, value.length))
      else {
        closeGap()
        lines.push(...value.map(() => this.combine(rest[0].shift() as string, rest[1].shift() as string)))
      }
    }
    closeGap()
    return lines
  }

  private combine(ours: string, theirs: string): string {
    const olds = this.base.filter((line) => keyOf(line) === keyOf(ours))
    if (same(ours, theirs) || olds.some((old) => same(theirs, old))) return ours
    if (olds.some((old) => same(ours, old))) return theirs
    if (isRow(ours)) return this.combineRows(ours, theirs, olds[0] ?? '')
    if (same(ours.replace(PHASE, ''), theirs.replace(PHASE, ''))) {
      // A sign-off on one side does not speak for the other.
      const rank = (line: string): number => PHASES.findIndex((phase) => phase !== 'VALIDATED' && line.includes(phase))
      return rank(ours) >= rank(theirs) ? ours : theirs
    }
    if (/last[- ]applied/i.test(keyOf(ours)) && unnumbered(ours) === unnumbered(theirs)) return ours
    const [, label = '', a = ours] = FIELD.exec(ours) ?? []
    const b = FIELD.exec(theirs)?.[2] ?? theirs
    if (/^none\W*$/i.test(a) || /^none\W*$/i.test(b)) return /^none\W*$/i.test(a) ? theirs : ours
    const line = label + joined(a, b)
    // The loop writes these anew at its next checkpoint.
    if (!/owner|checkpoint|attempts|last[- ]applied/i.test(label)) this.doubtful.push(line)
    return line
  }

  private combineRows(ours: string, theirs: string, base: string): string {
    const table = this.rows.get(keyOf(ours))
    const [a, b, old] = [ours, theirs, base].map((line) => cellsOf(line).map(({ text }) => text)) as [
      string[],
      string[],
      string[],
    ]
    let disagree = false
    const cells = Array.from({ length: Math.max(a.length, b.length) }, (_, at) => {
      const [one, other] = [a[at] ?? '', b[at] ?? '']
      if (same(one, other)) return one
      if (table?.statusColumns.includes(at)) {
        const stated = [one, other].flatMap((cell) =>
          readStatus(cell) === wordsIn(cell) ? (readStatus(cell) ?? []) : [],
        )
        return (stated.length === 2 && weakest(stated)) || joined(one, other)
      }
      if (same(one, old[at]) || same(other, old[at])) return same(one, old[at]) ? other : one
      disagree ||= at !== table?.columns.evidence
      return joined(one, other)
    })
    const line = tableRow(cells.map((cell) => cell.replaceAll('|', '\\|')))
    if (disagree) this.doubtful.push(line)
    return line
  }
}

/** `base` is the file as the two sides' ancestor had it. */
export function settleState(parts: Part[], base: string | null): { lines: string[]; doubtful: string[] } {
  const inHunks = parts.flatMap((part) => (typeof part === 'string' ? [] : (part.base ?? [])))
  const merge = new StateMerge(parts, base?.split('\n') ?? inHunks)
  const lines = parts.flatMap((part) => (typeof part === 'string' ? part : merge.settle(part)))
  return { lines, doubtful: merge.doubtful }
}

const appliedIn = (text: string): number => numberOf(readLastApplied(parseDoc(STATE_FILE, text))?.value ?? '')

/**
 * Sets `Last applied human input` to the last input before the first that neither side had applied. `present` is the
 * file before the merge, and `sideTexts` each side's.
 */
export function withLastApplied(text: string, present: string, sideTexts: string[], records: MergedRecords): string {
  const draft = new Draft(STATE_FILE, text)
  if (entries(draft.doc, 'lastApplied').length === 0) return text
  const applied = sideTexts.map(appliedIn)
  const held = records.holdings.map(
    (pieces) => new Map(pieces.map(({ identity, ids }) => [identity, numberOf(ids[0] ?? '')])),
  )
  const isApplied = (piece: Piece): boolean => {
    const onSides = held.flatMap((numbers, side) => {
      const number = numbers.get(piece.identity)
      return number === undefined ? [] : number <= (applied[side] ?? 0)
    })
    const before = records.moves.find((move) => move.piece === piece)?.from ?? piece.ids[0] ?? ''
    return onSides.length ? onSides.includes(true) : numberOf(before) <= appliedIn(present)
  }
  const inputs = records.pieces
    .filter(({ ids }) => ids[0]?.startsWith('H'))
    .sort((a, b) => compareIds(a.ids[0] ?? '', b.ids[0] ?? ''))
  const pending = inputs.findIndex((piece) => !isApplied(piece))
  const last =
    inputs
      .slice(0, pending < 0 ? undefined : pending)
      .at(-1)
      ?.ids.at(-1) ?? 'none'
  return numberOf(last) === appliedIn(text) ? text : markApplied(draft, last, 0).text
}
