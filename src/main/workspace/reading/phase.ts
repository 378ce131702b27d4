import { type Phase, PHASES, type Problem, type Sourced } from '../../../shared/model/workspace'
import { type Block, type Doc, flatten, type Heading, sourceAt, textOf } from '../markdown/document'
import { type Field, fieldsIn } from '../markdown/fields'
import { blank, blankTargets } from '../markdown/inline'
import { problem } from '../markdown/load'
import { entriesIn } from './continuity'

/** A place that gives a phase as the current one. */
export interface Statement {
  phase: Phase
  line: number
  column: number
  length: number
  /** It opens its line or follows a label, rather than standing in a sentence. */
  leading: boolean
  /** It is the subject of a sentence, as in "BLOCKED items are listed below". */
  subject: boolean
}

const NAMES = PHASES.map((phase) => phase.replaceAll('_', String.raw`(?:\\?_|[ -])`)).join('|')
const NAME = new RegExp(String.raw`(?<![A-Za-z\d/]|[A-Za-z\d][_-])(?:${NAMES})(?![A-Za-z\d/]|[._-][A-Za-z\d])`, 'gi')
const LABEL = /^(current |project |overall )?(phase|status)$|^(当前)?(阶段|状态)$/i
const AFTER_LABEL =
  /(^|[.;|·] )\W*(current |project |overall )?(phase|status)\W*[:：=—–-]\W*$|^[\s>*_-]*(当前)?(阶段|状态)[*_]*[:：][\s*_`]*$/i
const PRESENT = /\b(project|work|candidate|build) (is|remains|stays)( still)?( in| at)?\W*$/i
const NOT_NOW_BEFORE =
  /[未不非待将后]|下一|\b(not|never|no|nor|next|then|until|before|after|once|when|if|will|would|can|cannot|could|may|should|must|was|were|been|previous(ly)?|earlier|formerly|left|resum\w+|return\w*|towards?|target|goal|pending|await(s|ing)|ready for|later|requires?|needs?)\b|n['’]t\b|\b(from|for)\W*$|\b[A-Z]+-\d+/i
const NOT_NOW_AFTER =
  /^[*_`\s(]*(is |was |has |comes? )?(next|not|never|later|follows|will|would|requires|needs|awaits|only (after|when|once)|still (needs|requires|lies)|remains (ahead|open|pending)|ended|finished|over|complete|done)\b|^[*_`\s]*(->|→|=>|\?)/i

export function statusSections(doc: Doc): Heading[] {
  return doc.headings.filter(({ title }) =>
    /^(\d+\. )?(current |project |overall )?(status|phase)\b(?! of)|^current state$|^(当前)?(阶段|状态)$/i.test(title),
  )
}

/** The blocks above the first section, and those of the Status section. */
export function frontBlocks(doc: Doc): Block[] {
  const [first] = doc.headings
  const sections = new Set([...(first?.level === 1 ? [first] : []), ...statusSections(doc)])
  return [...doc.preamble, ...[...sections].flatMap(({ body }) => body)]
}

export function phaseFields(doc: Doc, blocks: Block[]): Field[] {
  return fieldsIn(doc, blocks).filter(({ label }) => LABEL.test(label))
}

function statementsIn(doc: Doc, block: Block, labelledOnly: boolean): Statement[] {
  const text = blankTargets(textOf(doc, block).replace(/~~[^~]+~~|\[(\w+)\]\([^()]*\1\.md\)/gi, blank))
  const others = entriesIn(doc).filter(({ label }) => !LABEL.test(label))
  const found: Statement[] = []
  let [line, lineStart, previousEnd] = [block.start, 0, 0]
  for (const { 0: word, index } of text.matchAll(NAME)) {
    const gap = text.slice(previousEnd, index)
    line += gap.split('\n').length - 1
    if (gap.includes('\n')) lineStart = previousEnd + gap.lastIndexOf('\n') + 1
    const lead = text.slice(lineStart, index)
    const after = text.slice(index + word.length, index + word.length + 80)
    previousEnd = index + word.length
    const labelled = AFTER_LABEL.test(lead.slice(-80))
    const inSentence = !labelled && /[\p{L}\d]/u.test(text.slice(0, index))
    const alternative = found.at(-1)?.leading === true && /^[*_`\s]*(\/|\||,|or|and)[*_`\s]*$/.test(gap)
    const inEntry = others.some(
      ({ from, to }) =>
        (line > from.line || (line === from.line && lead.length >= from.column)) &&
        (line < to.line || (line === to.line && lead.length < to.column)),
    )
    if (inEntry || (labelledOnly && !labelled && !alternative)) continue
    if (word !== word.toUpperCase() && (inSentence || !/^[*_`]*\s*($|[\n.,;(—–-])/.test(after))) continue
    // In "moved from A to B" and "not A but B", only the words after A say anything about B.
    const whole = gap.split(/[.;]\s|\(|\b(?:but|now|currently|so)\b/).at(-1) ?? ''
    const clause = (!/\b(if|when|once|until|unless|before)\b/i.test(whole) && PRESENT.exec(whole)?.[0]) || whole
    const listed = found.length === 0 && gap.length < index && /^\W*(or|and|nor)?\W*$/.test(gap)
    const otherLabel = lead.length < 80 && /^\W*[\w ]+:\W*$/.test(lead) && !/state|stage|now/i.test(lead)
    if (inSentence && !alternative && (listed || otherLabel || NOT_NOW_BEFORE.test(clause) || /(->|→)\W*$/.test(gap)))
      continue
    if (NOT_NOW_AFTER.test(after) && (inSentence || /^[*_`\s]*([a-z]|->|→|=>|\?)/.test(after))) continue
    const phase = word.toUpperCase().replace(/\\?_|[ -]/g, '_') as Phase
    const subject = !inSentence && !labelled && /^[*_`]* [a-z]/.test(after)
    found.push({ phase, subject, line, column: lead.length, length: word.length, leading: !inSentence || alternative })
  }
  return found
}

/** The statements that settle the phase: those at the top or under Status, or else `Phase:` lines anywhere. */
export function phaseStatements(doc: Doc): Statement[] {
  const paragraphs = (blocks: Block[]): Block[] => flatten(blocks).filter(({ type }) => type === 'paragraph')
  const status = statusSections(doc)
  const underStatus = new Set(paragraphs(status.flatMap(({ body }) => body)))
  const front = [
    ...status.flatMap(({ block }) => statementsIn(doc, block, true)),
    ...paragraphs(frontBlocks(doc)).flatMap((block) =>
      statementsIn(doc, block, false).filter(({ leading }) => leading || underStatus.has(block)),
    ),
  ]
  const leading = front.filter((statement, index) => statement.leading && (index === 0 || !statement.subject))
  if (front.length) return leading.length ? leading : front
  return paragraphs(doc.blocks)
    .flatMap((block) => statementsIn(doc, block, true))
    .filter(({ line, column }) => /phase/i.test(doc.visible[line]?.slice(0, column) ?? ''))
}

export function readPhase(doc: Doc, unread: Problem[]): Sourced<Phase> | null {
  const statements = phaseStatements(doc)
  const [first] = statements
  const rival = statements.find(({ phase }) => phase !== first?.phase)
  if (first && !rival) return { value: first.phase, source: sourceAt(doc, first.line) }
  if (first && rival) {
    const message = `Both ${first.phase} and ${rival.phase} are given as the current phase. Keep one.`
    unread.push(problem('error', 'ambiguous-phase', doc, rival.line, message))
    return null
  }
  const words = statusSections(doc)[0]?.body.find(({ type }) => type === 'paragraph' || type === 'table')
  const line = phaseFields(doc, frontBlocks(doc))[0]?.from.line ?? words?.start
  if (line !== undefined) {
    const message = `No current phase is stated here. Write, on a line of its own, one of ${PHASES.join(', ')}.`
    unread.push(problem('warning', 'unknown-phase', doc, line, message))
  }
  return null
}
