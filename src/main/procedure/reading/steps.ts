import type { Step } from '../../../shared/model/procedure'
import { idsIn, isRequirement, isTest } from '../../workspace/ids'
import { sourceAt } from '../../workspace/markdown/document'
import { commandsIn } from './commands'
import { decisionKey, type Placed } from './doubts'
import { lineage } from './outline'
import { GAP, isBench, joinLines, keyOf, type Line } from './passages'
import { rangesIn } from './ranges'

/** Joins each warning to the step after it or, at the end of a section, to the step before. */
function withWarnings(placed: Placed[]): (Placed & { decidedBy: string })[] {
  const steps: (Placed & { decidedBy: string })[] = []
  let waiting: Line[] = []
  placed.forEach(({ part, passage }, index) => {
    const last = steps.at(-1)
    if (passage.form === 'warning') {
      const next = placed.slice(index).find((other) => other.passage.form !== 'warning')
      const precedes = next && (last?.part !== part || lineage(next.part).includes(part))
      if (precedes) return void waiting.push(...passage.lines, GAP)
      if (last) return void last.passage.lines.push(GAP, ...passage.lines)
    }
    steps.push({
      part,
      passage: { ...passage, lines: [...waiting, ...passage.lines] },
      decidedBy: decisionKey({ part, passage }),
    })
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

export function toSteps(placed: Placed[], requirementIds: ReadonlySet<string>): Step[] {
  const seen = new Map<string, number>()
  const bears = (id: string): boolean => isRequirement(id) || isTest(id) || requirementIds.has(id)
  return withWarnings(placed).map(({ part, passage: { lines, code, start }, decidedBy }) => {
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
      ...(!code.some(isBench) && { passage: decidedBy }),
      source: sourceAt(part.doc, start),
    }
  })
}
