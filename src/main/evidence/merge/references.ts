import type { Part, SideIndex } from '../../system/conflicts'
import { mentionsIn } from '../../workspace/ids'
import { renumberLine } from '../record-text'
import type { IdMap, Move } from './renumber'
import type { Provenance } from './sides'

/**
 * Has each line's references follow the records of the side that wrote it. `unclear` are the lines where that cannot
 * be done: a range of ids, or a line that neither side has.
 */
export function followReferences(
  parts: Part[],
  maps: [IdMap, IdMap],
  moves: Move[],
  provenance: Provenance,
): { parts: Part[]; unclear: { line: string; move: Move }[] } {
  // Nothing in this checkout can have meant a record that was not in it.
  const present = moves.filter(({ piece }) => piece && !piece.restored)
  const unclear: { line: string; move: Move }[] = []
  let fenced = false
  const follow = (line: string, hunk?: SideIndex): string => {
    if (hunk === undefined && /^\s*(```|~~~)/.test(line)) fenced = !fenced
    const side = provenance(line, hunk)
    if (fenced || side === 'both') return line
    const isStuck = ({ from, to }: Move): boolean =>
      mentionsIn(line).some(({ id }) => id === from) &&
      (side === null || (maps[side][from] === to && renumberLine(line, { [from]: to }) === line))
    const followed = side === null ? line : renumberLine(line, maps[side])
    const move = present.find(isStuck)
    if (move) unclear.push({ line: followed, move })
    return followed
  }
  const followed = parts.map((part): Part => {
    if (typeof part === 'string') return follow(part)
    return {
      ...part,
      sides: [part.sides[0].map((line) => follow(line, 0)), part.sides[1].map((line) => follow(line, 1))],
    }
  })
  return { parts: followed, unclear }
}
