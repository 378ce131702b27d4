import type { Step } from '../../../shared/model/procedure'
import { sha256 } from '../../system/files'
import { idsIn, isRequirement, isTest } from '../../workspace/ids'
import { sourceAt } from '../../workspace/markdown/document'
import { commandsIn } from './commands'
import { lineage } from './outline'
import { GAP, isBench, joinLines, type Line } from './passages'
import { rangesIn } from './ranges'
import type { Placed } from './sorting'

/** Joins each warning to the step after it or, at the end of a section, to the step before. */
function withWarnings(placed: Placed[]): Placed[] {
  const steps: Placed[] = []
  let waiting: Line[] = []
  placed.forEach(({ part, passage }, index) => {
    const last = steps.at(-1)
    if (passage.form === 'warning') {
      const next = placed.slice(index).find((other) => other.passage.form !== 'warning')
      const precedes = next && (last?.part !== part || lineage(next.part).includes(part))
      if (precedes) return void waiting.push(...passage.lines, GAP)
      if (last) return void last.passage.lines.push(GAP, ...passage.lines)
    }
    steps.push({ part, passage: { ...passage, lines: [...waiting, ...passage.lines] } })
    waiting = []
  })
  return steps
}

function hazardsIn(lines: Line[]): string[] {
  const hazards: string[][] = []
  lines.forEach(({ text, role }, index) => {
    if (role !== 'hazard') return
    if (lines[index - 1]?.role !== 'hazard') hazards.push([])
    hazards.at(-1)?.push(text.replace(/^\s*(> ?)?/, ''))
  })
  return hazards.map((hazard) =>
    hazard
      .join('\n')
      .replace(/^\[!(\w+)\]\s*/, '**$1:** ')
      .trim(),
  )
}

/** Numbers, ticks and the wrapping of words are not part of what a step says. Every character of its code is. */
function keyOf(lines: Line[]): string {
  const said = lines.map(({ text, role }) =>
    role === 'code' || role === 'bench'
      ? `\n${text}\n`
      : text
          .replace(/^\s*(?:[-*+]|\d+[.)])\s+(\[[ xX]\]\s+)?/, '- ')
          .trim()
          .replace(/.$/, '$& '),
  )
  return sha256(said.join('').trim()).slice(0, 16)
}

export function toSteps(placed: Placed[], requirementIds: ReadonlySet<string>): Step[] {
  const seen = new Map<string, number>()
  const bears = (id: string): boolean => isRequirement(id) || isTest(id) || requirementIds.has(id)
  return withWarnings(placed).map(({ part, passage: { lines, code, start } }) => {
    const text = joinLines(lines)
    const words = joinLines(lines, 'words')
    const key = keyOf(lines)
    const repeat = (seen.get(key) ?? 0) + 1
    seen.set(key, repeat)
    const titles = lineage(part).flatMap(({ level, section }) => (level ? section.title : []))
    return {
      key: repeat > 1 ? `${key}-${repeat}` : key,
      text,
      prose: joinLines(lines, 'words', 'code'),
      hazards: hazardsIn(lines),
      section: part.section.id,
      ids: idsIn([text, ...titles].join('\n\n'), bears),
      blocks: code
        .filter(isBench)
        .map((block) => ({ yaml: block.content, source: sourceAt(part.doc, block.start + 1) })),
      ranges: rangesIn(words),
      commands: [words, ...code].flatMap(commandsIn),
      source: sourceAt(part.doc, start),
    }
  })
}
