import type { Sourced } from '../../../shared/model/workspace'
import { ID, isRecord, isRequirement, isTest } from '../ids'
import { type Block, type Doc, sourceAt, textOf, withSubsections } from '../markdown/document'
import { oneLine } from '../markdown/inline'
import { tablesIn } from '../markdown/tables'

export const ABOUT_REQUIREMENTS = /requirement|criteri|acceptance/i

const MARKER = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?/
const OPENING = new RegExp(
  String.raw`^[*_\x60[]*(${ID})(?![-–/,]\w|\.\.| (?:and|to|through) [A-Z]+-?\d)(?<close>[*_\x60\]]*)(?:\(#[^()]*\))?(?<mark>\s*[:.)—–|-](?:\*\*|__)?(?=\s|$)|(?=\s\())?\s*`,
)
const MIDWAY = /(?<=[.!?"]\s)(?=\**REQ-\d+\**(?: \([^()]*\))?:)/

interface Candidate {
  id: string
  text: string
  line: number
  /** Something sets the id apart from the words after it. */
  marked: boolean
}

function candidate(text: string, line: number): Candidate[] {
  const match = OPENING.exec(text)
  if (!match?.[1]) return []
  const { close, mark } = match.groups ?? {}
  let rest = text.slice(match[0].length)
  if (text.startsWith('**') && !match[0].slice(2).includes('**')) rest = `**${rest}`
  return [{ id: match[1], text: rest, line, marked: Boolean(close) || mark !== undefined || rest === '' }]
}

function candidatesIn(doc: Doc, blocks: Block[]): Candidate[] {
  const tables = tablesIn(doc, blocks)
  const rows = tables.flatMap((table) => table.rows)
  const words = (block: Block): string => oneLine(textOf(doc, block).replace(MARKER, ''))
  return [
    ...rows.flatMap(({ line, cells }) => {
      const texts = cells.flatMap(({ text }) => text || [])
      return candidate(texts.slice(/^\d+$/.test(texts[0] ?? '') ? 1 : 0).join(' — '), line)
    }),
    ...blocks.flatMap((block): Candidate[] => {
      if (block.type === 'item') return [...candidate(words(block), block.start), ...candidatesIn(doc, block.children)]
      if (block.type !== 'paragraph') return candidatesIn(doc, block.children)
      return textOf(doc, block)
        .split(new RegExp(String.raw`\n(?=\**${ID}\**:)|${MIDWAY.source}`))
        .flatMap((part) => candidate(oneLine(part), block.start + lineWithin(textOf(doc, block), part)))
        .filter(({ marked }) => marked)
    }),
  ]
}

function lineWithin(text: string, part: string): number {
  return text.slice(0, text.indexOf(part)).split('\n').length - 1
}

/**
 * What PROJECT.md says under each requirement id. People's own ids count when STATE.md has a row for them, or when
 * they stand under a heading about requirements and are numbered like a series, which `RS-232:` is not.
 */
export function readDefinitions(doc: Doc, withRows: ReadonlySet<string>): Map<string, Sourced<string>> {
  const about = new Set(
    doc.headings.filter(({ title }) => ABOUT_REQUIREMENTS.test(title)).flatMap((top) => withSubsections(doc, top)),
  )
  const all = [
    ...candidatesIn(doc, doc.preamble).map((found) => ({ ...found, listed: false })),
    ...doc.headings.flatMap((heading) => {
      const body = heading.body.map((block) => textOf(doc, block)).join(' ')
      const titled = candidate(heading.block.content, heading.block.start)
      const own = titled.map((found) => ({ ...found, marked: true, text: oneLine(`${found.text} ${body}`) }))
      return [...own, ...candidatesIn(doc, heading.body)].map((found) => ({ ...found, listed: about.has(heading) }))
    }),
  ]
  const seriesOf = (id: string): string => id.replace(/[\d.]+[a-z]?$/i, '')
  const series = new Set(
    [...withRows, ...all.map(({ id }) => id).filter((id) => /\D(0\d+|1)(\.\d+)*$/.test(id))].map(seriesOf),
  )
  const definitions = new Map<string, Sourced<string>>()
  for (const { id, text, line, marked, listed } of all.sort((a, b) => Number(b.listed) - Number(a.listed))) {
    const own = listed && (marked || /-0\d/.test(id)) && series.has(seriesOf(id)) && !isTest(id) && !isRecord(id)
    if (!isRequirement(id) && !withRows.has(id) && !own) continue
    const earlier = definitions.get(id)
    // A later amendment is part of the definition, so that it makes an earlier PASS stale.
    if (!earlier) definitions.set(id, { value: text, source: sourceAt(doc, line) })
    else if (!earlier.value.includes(text)) earlier.value = oneLine(`${earlier.value} ${text}`)
  }
  return definitions
}
