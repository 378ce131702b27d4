import { type Block, type Doc, flatten, textOf } from '../../workspace/markdown/document'
import { plain } from '../../workspace/markdown/inline'
import { type Row, type Table, tablesIn } from '../../workspace/markdown/tables'
import { sha256 } from '../../system/files'
import { type Doubt, doubtOfTable, isBareOutcome } from './records'
import { isHazard } from './wording'

/** A line of a step's Markdown, and what it is part of. */
export interface Line {
  text: string
  role: 'words' | 'hazard' | 'code' | 'bench'
}

/** A paragraph, top-level list item or table row with the code after it: what may become one step. */
export interface Passage {
  /** `task` is a numbered item or a checkbox, and `warning` a hazard that stands alone. */
  form: 'paragraph' | 'bullet' | 'task' | 'row' | 'code' | 'warning'
  lines: Line[]
  code: Block[]
  start: number
  end: number
  /** The items of its list, itself included. */
  list?: Passage[]
  /** Set for each row of a table that may be no steps. One decision holds for all its rows, later ones too. */
  table?: { head: string; doubt: Doubt }
}

export const GAP: Line = { text: '', role: 'words' }

export function isBench({ type, info }: Block): boolean {
  return type === 'fence' && info === 'bench'
}

export function joinLines(lines: Line[], ...roles: Line['role'][]): string {
  const kept = roles.length ? lines.filter(({ role }) => roles.includes(role)) : lines
  return kept
    .filter((line, index) => line.text || line.role !== 'words' || kept[index - 1]?.text)
    .map(({ text }) => text)
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd()
}

/** Numbers, ticks and the wrapping of words are not part of what a step says. Every character of its code is. */
export function keyOf(lines: Line[]): string {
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

export const wordsOf = (passage: Passage): string => plain(joinLines(passage.lines, 'words'))

const MARKER = /^\s*(?:[-*+]|(\d+)[.)])(?: {1,4}(?! )|\t| |$)/
const CHECKBOX = /^\[[ xX]\](\s+|$)/

function fromBlock(doc: Doc, block: Block, skipped: ReadonlySet<number>): Passage {
  const texts = doc.visible.slice(block.start, block.end)
  let form: Passage['form'] = block.type === 'fence' || block.type === 'code' ? 'code' : 'paragraph'
  if (block.type === 'item') {
    const [marker = '', number] = MARKER.exec(texts[0] ?? '') ?? []
    const first = texts[0]?.slice(marker.length) ?? ''
    const indent = new RegExp(`^(\t| {1,${marker.length || 1}})`)
    texts.forEach((text, index) => (texts[index] = index ? text.replace(indent, '') : first.replace(CHECKBOX, '')))
    form = number || CHECKBOX.test(first) ? 'task' : 'bullet'
  }
  const lines = texts.map((text): Line => ({ text: text.trimEnd(), role: 'words' }))
  const mark = (from: number, to: number, role: Line['role']): void =>
    lines.slice(from - block.start, to - block.start).forEach((line) => (line.role = role))
  const inside = flatten([block])
  const code = inside.filter(({ type }) => type === 'fence' || type === 'code')
  for (const { type, start, end } of inside) {
    if (type !== 'paragraph' && type !== 'quote') continue
    const own = lines.slice(start - block.start, end - block.start)
    // The word may also open a wrapped line in the middle of a sentence, where it is in lower case.
    const at = own.findIndex(
      ({ text }, index) => isHazard(text.replace(MARKER, '')) && (!index || !/^\s*[a-z]/.test(text)),
    )
    if (at === 0 || (at > 0 && type === 'paragraph')) mark(start + at, end, 'hazard')
  }
  for (const each of code) {
    if (isBench(each)) mark(each.start, each.end, 'bench')
    else if (lines[each.start - block.start]?.role === 'words') mark(each.start, each.end, 'code')
  }
  if (block.type === 'paragraph') for (const line of lines) line.text = line.text.trimStart()
  if (block.type === 'fence' && block.closer) lines.push({ text: block.closer, role: lines[0]?.role ?? 'code' })
  const kept = lines.filter((_, index) => !skipped.has(block.start + index))
  if (form === 'paragraph' && kept.length && kept.every(({ role }) => role === 'hazard')) form = 'warning'
  return { form, lines: kept, code, start: block.start, end: block.end }
}

/** A row as labelled paragraphs. Its number and its outcome are left out, since filling them in changes no step. */
function fromRow({ head }: Table, { cells, line }: Row): Passage {
  const lines = cells.flatMap(({ text }, index): Line[] => {
    const name = head[index] ?? ''
    const counts = index === 0 && /^\d+\.?$/.test(text) && /^(#|no\.?|step|order|)$/i.test(name)
    if (!text || counts || isBareOutcome(name, text) || /^(\[[ xX]\]|[☐☑✓✔—–-])$/.test(text)) return []
    const role = isHazard(`${name}:`) || isHazard(text) ? 'hazard' : 'words'
    return [{ text: name ? `**${name}:** ${text}` : text, role }, GAP]
  })
  return { form: 'row', lines, code: [], start: line, end: line + 1 }
}

function fromTable(table: Table): Passage[] {
  const doubt = doubtOfTable(table)
  const rows = table.rows.map((row) => fromRow(table, row))
  return doubt ? rows.map((row) => ({ ...row, table: { head: table.head.join(' | '), doubt } })) : rows
}

/** Cuts a section's blocks into passages, leaving out the `skipped` lines. */
export function passagesIn(doc: Doc, blocks: Block[], skipped: ReadonlySet<number>): Passage[] {
  const tables = new Map(tablesIn(doc, blocks).flatMap((table) => table.blocks.map((block) => [block, table] as const)))
  const passages: Passage[] = []
  let takesCode = false
  for (const block of blocks) {
    const table = tables.get(block)
    if (block.type === 'comment') continue
    if (table || block.type === 'rule') {
      if (table?.blocks[0] === block) for (const row of fromTable(table)) passages.push(row)
      takesCode = false
      continue
    }
    const list: Passage[] = []
    for (const each of block.type === 'list' ? block.children : [block]) {
      const passage = fromBlock(doc, each, skipped)
      if (block.type === 'list') {
        passage.list = list
        list.push(passage)
      }
      const last = passages.at(-1)
      if (passage.form === 'code' && takesCode && last) {
        // A warning between a paragraph and its code is part of that step.
        const before = last.form === 'warning' ? passages.at(-2) : undefined
        const owner =
          before && before.form !== 'row' && before.form !== 'warning' && !before.code.length ? before : last
        if (owner !== last) owner.lines.push(GAP, ...(passages.pop()?.lines ?? []))
        if (owner.form === 'warning') owner.form = 'code'
        owner.lines.push(GAP, ...passage.lines)
        owner.code.push(...passage.code)
        owner.end = passage.end
      } else passages.push(passage)
      takesCode = true
    }
  }
  return passages.filter(({ lines }) => lines.some(({ text }) => text))
}

/** The words of a paragraph's first line, if they are all bold or end in a colon, as a heading's stand-in is. */
export function captionOf(doc: Doc, block: Block): string | null {
  const [first = '', ...more] = textOf(doc, block).split('\n')
  const bold = /^(\*\*|__)(?:(?!\1).)+\1:?$/.test(first.trim())
  return block.type === 'paragraph' && (bold || (!more.length && /^[^:.]+:$/.test(first.trim()))) ? plain(first) : null
}
