import type { WorkPlan, WorkStream } from '../../../shared/model/workspace'
import { type Block, type Doc, type Heading, perDoc, sourceAt, textOf, withSubsections } from '../markdown/document'
import { fieldsIn, type Position } from '../markdown/fields'
import { plain } from '../markdown/inline'
import { type Cell, cellsOf, type Table, tablesIn } from '../markdown/tables'

export const SPEC_FILE = 'PROJECT_SPEC.md'
/** The line that set-up leaves in a spec which no agent or person has written yet. */
export const OUTLINE_NOTE =
  "This is an outline from set-up. The loop's first turn writes it out, unless you remove this line."

const MAX_STREAMS = 200
const TITLE_CHARS = 120
const TEXT_CHARS = 4000

const SECTION = /\bwork[- ]?streams?\b|工作流/i
/** How a stream's own title opens: "Stream 2:", "WS-3", "Phase B —". */
const NAMED = /^(((work[- ]?)?stream|phase|wave|step)( ?#?\d+| [A-Z]\b)|WS[- ]?\d+)/i
const NUMBERING = new RegExp(String.raw`(?:${NAMED.source}|^\(?\d+(\.\d+)*(?=[.)）、:：]))[\s.)）、:：—–-]*`, 'i')
const BULLET = /^\s*([-*+]|\d+[.)])\s+/
const BOX = /^(\s*(?:(?:[-*+•]|\d+[.)])\s+)?)\[\s?([xX✓✔]?)\s?\]/
const CLOSED = String.raw`(?:done|completed?|finished|dropped|skipped|cancell?ed|已?完成)`
const TICK = '[✅✔✓☑☒]'
const SAYS_DONE = new RegExp(
  String.raw`^(${TICK}|\[?x\]?$|y(es)?$|100 ?%|${CLOSED}(?![\p{L}])(?!.*\b(when|once|if|except|but)\b))`,
  'iu',
)
const MARKED_DONE = new RegExp(
  String.raw`${TICK}\uFE0F?|[([（]${CLOSED}([,:]? [\d-]+)?[)\]）]|(\s[-–—]+|[:：])\s*${CLOSED}\.?$|^${CLOSED}\s*[:：]`,
  'giu',
)
const MARKED_BENCH = /[([（【](hardware|bench|硬件)[)\]）】]/i
const ON_BENCH =
  /\b(validat\w*|verif\w*|tests?|run|measure\w*|calibrat\w*)\b[^,;]*\b(on|at|against) (the )?(bench|hardware|real \w+)|\b(bench|hardware) validation$|\bafter (the )?(approval|review)\b/i
const PREPARES = /^(write|draft|prepare|plan|describe|document|simulate|rehearse|meet)\b/i

/** The text that makes a stream done, and what it replaces. */
export interface Mark {
  from: Position
  to: Position
  text: string
}

/** A stream as it is written. `status` is what stands in a place that is meant for it. */
interface Written {
  line: number
  /** Markdown. */
  title: string
  text: string
  status: string
  mark: Mark
}

const insertion = (at: Position, text: string): Mark => ({ from: at, to: at, text })
const endOf = (doc: Doc, line: number): Position => ({ line, column: doc.visible[line]?.trimEnd().length ?? 0 })

/** The lines of prose that pass a test. */
const linesIn = (doc: Doc, body: Block[], test: (text: string) => boolean): number[] =>
  body
    .filter(({ type }) => type === 'paragraph')
    .flatMap(({ start, end }) => doc.visible.slice(start, end).flatMap((text, at) => (test(text) ? start + at : [])))

function ofTable({ head, rows }: Pick<Table, 'head' | 'rows'>): Written[] {
  const column = (pattern: RegExp): number => head.findIndex((name) => pattern.test(name))
  const isStatus = (cell?: Cell): boolean => (cell?.text.split(' ').length ?? 0) <= 2
  const tickColumn = rows.every(({ cells }) => isStatus(cells[column(/^done\??$/i)])) ? column(/^done\??$/i) : -1
  const status = Math.max(column(/^(status|state|progress|状态)$/i), tickColumn)
  const order = column(/^(order|#|no\.?|顺序|序号)$/i)
  const isWords = (at: number): boolean =>
    at !== status &&
    rows.some(({ cells }) => /\p{L}{3}|\p{sc=Han}/u.test(plain(cells[at]?.text ?? '').replace(NAMED, '')))
  const columns = [...head.keys()].filter(isWords)
  const title = columns.find((at) => /work|stream|task|title|name/i.test(head[at] ?? '')) ?? columns[0] ?? 0
  const placeOf = ({ cells }: (typeof rows)[number]): number => parseFloat(cells[order]?.text ?? '')
  const sorted = rows.some((row) => isNaN(placeOf(row))) ? rows : rows.toSorted((a, b) => placeOf(a) - placeOf(b))
  return sorted.flatMap(({ line, cells }): Written[] => {
    const [name, state] = [cells[title], cells[status]]
    if (!name) return []
    const said = cells.flatMap(({ text }, at) => (text && at !== status ? `${head[at] ?? ''}: ${text}` : []))
    const mark = state
      ? { from: { line, column: state.from }, to: { line, column: state.to }, text: ' done ' }
      : insertion({ line, column: name.to }, '(done) ')
    return [{ line, title: name.text, text: said.join('\n'), status: plain(state?.text ?? ''), mark }]
  })
}

/** A table whose ruler is missing or has too few cells, as after a column was added by hand, is no table to Markdown. */
function ofPipedLines(doc: Doc, body: Block[]): Written[] {
  const [head, ...rows] = linesIn(doc, body, (text) => /^\s*\|.*[^\s|:-]/.test(text)).map((line) => ({
    line,
    cells: cellsOf(doc.visible[line] ?? ''),
  }))
  return head ? ofTable({ head: head.cells.map(({ text }) => plain(text)), rows }) : []
}

/** A stream that is a heading, an item or a line, with all that stands under it. */
function ofLines(doc: Doc, start: number, end: number, blocks: Block[], heading?: Heading): Written {
  const first = heading?.block.content ?? doc.visible[start] ?? ''
  const written = { line: start, title: first.replace(BOX, '').replace(BULLET, ''), text: textOf(doc, { start, end }) }
  const box = BOX.exec(first)
  if (box) {
    const offset = doc.visible[start]?.indexOf(first) ?? 0
    const at = (column: number): Position => ({ line: start, column: offset + column })
    return {
      ...written,
      status: box[2] ?? '',
      mark: { from: at(box[1]?.length ?? 0), to: at(box[0].length), text: '[x]' },
    }
  }
  const field = fieldsIn(doc, blocks).find(
    ({ label, from }) => /^(status|状态)$/i.test(label) && from.line >= start && from.line < end,
  )
  if (field) {
    const to = field.to.line === field.from.line ? field.to : endOf(doc, field.from.line)
    return {
      ...written,
      status: plain(field.value),
      mark: { from: field.from, to, text: field.value ? 'done' : ' done' },
    }
  }
  const tasks = doc.visible.slice(start + 1, end).flatMap((line) => BOX.exec(line)?.[2] ?? [])
  const status = tasks.length && tasks.every(Boolean) ? 'done' : ''
  // A change to a heading's words would break the links to it.
  const mark = heading
    ? insertion(endOf(doc, heading.block.end - 1), '\n\nStatus: done\n')
    : insertion(endOf(doc, start), ' (done)')
  return { ...written, status, mark }
}

function ofHeadings(doc: Doc, headings: Heading[]): Written[] {
  return headings.map((heading) => {
    const last = withSubsections(doc, heading).at(-1) ?? heading
    return ofLines(doc, heading.block.start, (last.body.at(-1) ?? last.block).end, heading.body, heading)
  })
}

/** Streams that are lines of prose, as in "**Stream 1: Driver**", each with what follows it. */
function ofLabels(doc: Doc, body: Block[]): Written[] {
  const opens = (text: string): boolean => NAMED.test(plain(text)) || /^\s*(•|\d+[、）]|\(\d+\)|\[[ xX]?\] )/.test(text)
  const starts = linesIn(doc, body, opens)
  return starts
    .slice(0, MAX_STREAMS)
    .map((start, at) => ofLines(doc, start, starts[at + 1] ?? body.at(-1)?.end ?? start, body))
}

function ofLists(doc: Doc, body: Block[]): Written[] {
  const lists = body.filter(({ type }) => type === 'list')
  // Plain bullets beside a numbered list or a checklist are remarks.
  const ordered = lists.filter(
    ({ start }) => /^\s*\d/.test(doc.visible[start] ?? '') || BOX.test(doc.visible[start] ?? ''),
  )
  return (ordered.length ? ordered : lists)
    .flatMap(({ children }) => children)
    .map(({ start, end, children }) => ofLines(doc, start, end, children))
}

function writtenIn(doc: Doc): Written[] {
  const titled = doc.headings.filter(({ title }) => SECTION.test(title))
  const named = titled.filter(({ title }) => NAMED.test(title))
  const sections = titled.filter((heading) => !named.includes(heading))
  const section = sections.find(({ level }) => level > 1) ?? sections[0]
  if (!section) return ofHeadings(doc, named)
  const below = withSubsections(doc, section).slice(1)
  const children = below.filter(({ level }) => level === below[0]?.level)
  const numbered = children.filter(({ title }) => NUMBERING.test(title))
  const forms = [
    tablesIn(doc, section.body).slice(0, 1).flatMap(ofTable),
    ofPipedLines(doc, section.body),
    ofHeadings(doc, numbered),
    ofLabels(doc, section.body),
    ofLists(doc, section.body),
    ofHeadings(doc, children),
  ]
  return forms.find(({ length }) => length > 0) ?? []
}

function stateOf({ title, status }: Written, words: string): WorkStream['state'] {
  if (SAYS_DONE.test(status) || /^[*_]*~~/.test(title) || plain(title).search(MARKED_DONE) >= 0) return 'done'
  const onBench = /\b(bench|hardware)\b/i.test(status) || MARKED_BENCH.test(words)
  return onBench || (ON_BENCH.test(words) && !PREPARES.test(words)) ? 'bench' : 'open'
}

/** The work streams in order, each with the edit that marks it as done. */
export const streamsIn = perDoc((doc): { stream: WorkStream; mark: Mark }[] =>
  writtenIn(doc)
    .slice(0, MAX_STREAMS)
    .flatMap((written) => {
      const words = plain(written.title.replaceAll('~~', '')).replace(MARKED_DONE, '').replace(/^•/, '').trim()
      const title = words.replace(NUMBERING, '') || words
      if (!/[\p{L}\p{N}]/u.test(title) || /^(none|tbd|n\/a)( yet)?\.?$/i.test(title)) return []
      const stream = {
        title: title.slice(0, TITLE_CHARS),
        text: written.text.trim().slice(0, TEXT_CHARS),
        state: stateOf(written, title),
        source: sourceAt(doc, written.line),
      }
      return [{ stream, mark: written.mark }]
    }),
)

/** The lines that hold the outline's note, which an editor may have wrapped. */
export function outlineNoteIn(doc: Doc): Block | undefined {
  return doc.blocks.find((block) => block.type === 'paragraph' && plain(textOf(doc, block)) === OUTLINE_NOTE)
}

export function readPlan(spec: Doc | null): WorkPlan {
  if (!spec) return { outline: false, streams: [] }
  return { outline: outlineNoteIn(spec) !== undefined, streams: streamsIn(spec).map(({ stream }) => stream) }
}
