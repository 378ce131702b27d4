import { type Part, sideOf, type SideIndex } from '../../system/conflicts'
import { parseDoc } from '../../workspace/markdown/document'
import { resultSection } from '../../workspace/reading/report'
import { wordsIn } from '../record-text'

/** One side's "Validation result": its lines in that side's text, without `end`, and its blocks. */
function resultOf(file: string, parts: Part[], side: SideIndex): { start: number; end: number; blocks: string[] } {
  const doc = parseDoc(file, sideOf(parts, side).join('\n'))
  const section = resultSection(doc)
  if (!section) return { start: 0, end: 0, blocks: [] }
  const blocks = [section.block, ...section.body].map(({ start, end }) =>
    doc.lines.slice(start, end).join('\n').trimEnd(),
  )
  return { start: section.block.start, end: (section.body.at(-1) ?? section.block).end, blocks }
}

/**
 * Settles the conflicts in the report's result, by keeping what both sides wrote there. The next sign-off replaces
 * it. Any other conflict is in a person's words, or in a procedure, and stays.
 */
export function settleResult(file: string, parts: Part[]): Part[] {
  const results = [resultOf(file, parts, 0), resultOf(file, parts, 1)] as const
  const at = [0, 0]
  const isResult = (side: SideIndex): boolean => {
    const line = (at[side] as number)++
    return results[side].start <= line && line < results[side].end
  }
  const kept: Part[] = []
  let place: number | null = null
  let inConflict = false
  for (const part of parts) {
    if (typeof part === 'string') {
      const inside = [isResult(0), isResult(1)]
      if (!inside[0] || !inside[1]) kept.push(part)
      if (inside.includes(true)) place ??= kept.length
      // The sides do not agree where the section is, so a person must look.
      if (inside[0] !== inside[1] && part.trim()) return parts
      continue
    }
    const [ours, theirs] = [part.sides[0].filter(() => !isResult(0)), part.sides[1].filter(() => !isResult(1))]
    const touched = ours.length < part.sides[0].length || theirs.length < part.sides[1].length
    const [a, b] = [wordsIn(ours.join('\n')), wordsIn(theirs.join('\n'))]
    if (!touched) kept.push(part)
    else if (a && b && a !== b) kept.push({ sides: [ours, theirs], base: null })
    else kept.push(...(a || !b ? ours : theirs))
    if (touched) place ??= kept.length
    inConflict ||= touched
  }
  if (!inConflict || place === null) return parts
  const blocks = new Map([...results[0].blocks, ...results[1].blocks].map((block) => [wordsIn(block), block]))
  const spaced = (part: Part | undefined): string[] => (part === '' || part === undefined ? [] : [''])
  const section = [...blocks.values()].join('\n\n').split('\n')
  return kept.toSpliced(place, 0, ...spaced(kept[place - 1]), ...section, ...spaced(kept[place]))
}
