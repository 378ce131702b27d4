import GithubSlugger from 'github-slugger'
import type { Section } from '../../../shared/model/procedure'
import { type Block, type Doc, perDoc, sourceAt } from '../../workspace/markdown/document'
import { ownSections, statusLines } from '../../workspace/reading/report'
import { captionOf, type Passage, passagesIn } from './passages'
import { type Topic, topicOf, topicOfLabel } from './wording'

/** A section with the passages that stand directly under its heading. */
export interface Part {
  doc: Doc
  section: Section
  level: number
  parent: Part | null
  /** What its own heading says. */
  topic: Topic
  passages: Passage[]
}

/** Bold lines that stand in for headings rank below all real ones, and their stages below them. */
const CAPTION_LEVEL = 7

export function lineage(part: Part | null): Part[] {
  return part ? [part, ...lineage(part.parent)] : []
}

/** A document's sections, without what Benchgate itself writes into a report. The first is the whole file. */
export const outlineOf = perDoc((doc): Part[] => {
  const slugger = new GithubSlugger()
  for (const { title } of doc.headings) slugger.slug(title)
  const isReport = /(^|\/)report\.md$/i.test(doc.file)
  const skipped = new Set(isReport ? statusLines(doc).map(({ from }) => from.line) : [])
  const parts: Part[] = []
  const bodies: Block[][] = []
  const open = (title: string, slug: string, level: number, line: number, topic: Topic): void => {
    const parent = lineage(parts.at(-1) ?? null).find((part) => part.level < level) ?? null
    const section = { id: `${doc.file}#${slug}`, title, source: sourceAt(doc, line) }
    parts.push({ doc, section, level, parent, topic, passages: [] })
    bodies.push([])
  }
  const fill = (blocks: Block[]): void => {
    for (const block of blocks) {
      const caption = skipped.has(block.start) ? null : captionOf(doc, block)
      const topic = caption === null ? null : topicOfLabel(caption)
      if (caption && topic) {
        const stage = /^(stage|step|test|part)[ -]?\d/i.test(caption) && topic.includes('validation')
        open(caption.replace(/[:.]$/, ''), slugger.slug(caption), CAPTION_LEVEL + Number(stage), block.start, topic)
        if (block.end > block.start + 1) bodies.at(-1)?.push({ ...block, start: block.start + 1 })
      } else bodies.at(-1)?.push(block)
    }
  }
  open(doc.file, '', 0, 0, null)
  fill(doc.preamble)
  const own = isReport ? ownSections(doc) : []
  for (const heading of doc.headings) {
    if (own.includes(heading)) continue
    open(heading.title, heading.slug, heading.level, heading.block.start, topicOf(heading.title))
    fill(heading.body)
  }
  parts.forEach((part, index) => (part.passages = passagesIn(doc, bodies[index] ?? [], skipped)))
  return parts
})
