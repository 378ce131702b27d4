import type { Block, Doc } from './document'
import { blankCode, plain } from './inline'

export interface Cell {
  /** Markdown, with `\|` read as a pipe. */
  text: string
  /** The columns between its pipes. */
  from: number
  to: number
}

export interface Row {
  line: number
  cells: Cell[]
}

export interface Table {
  head: string[]
  rows: Row[]
  /** The blocks that it is made of: more than one where a blank line or comment splits it. */
  blocks: Block[]
}

function split(line: string, pipesIn: string): Cell[] {
  const start = /^[\s>]*/.exec(line)?.[0].length ?? 0
  const pipes = [...pipesIn.matchAll(/(?<!\\)\|/g)].map(({ index }) => index)
  if (pipes[0] !== start) pipes.unshift(start - 1)
  if (pipes.at(-1) !== line.trimEnd().length - 1) pipes.push(line.length)
  return pipes.slice(1).map((to, index) => {
    const from = (pipes[index] ?? 0) + 1
    return { text: line.slice(from, to).trim().replaceAll('\\|', '|'), from, to }
  })
}

/** A row with too many cells usually has a pipe in a code span, which its writer did not mean as a border. */
export function cellsOf(line: string, width = Infinity): Cell[] {
  const cells = split(line, line)
  return cells.length > width ? split(line, blankCode(line)) : cells
}

/** The tables among sibling blocks. */
export function tablesIn(doc: Doc, blocks: Block[]): Table[] {
  const tables: Table[] = []
  let current: Table | null = null
  for (const block of blocks) {
    if (block.type === 'comment') continue
    let first = block.start
    if (block.type === 'table') {
      const head = cellsOf(doc.visible[block.start] ?? '').map(({ text }) => plain(text))
      tables.push((current = { head, rows: [], blocks: [] }))
      first += 2
    } else if (block.type !== 'paragraph' || !/^\s*\|/.test(doc.visible[first] ?? '')) current = null
    if (!current) continue
    current.blocks.push(block)
    for (let line = first; line < block.end; line++) {
      current.rows.push({ line, cells: cellsOf(doc.visible[line] ?? '', current.head.length) })
    }
  }
  return tables
}

/** The tables among blocks, with those inside their lists and quotes. */
export function allTables(doc: Doc, blocks: Block[]): Table[] {
  const nested = blocks.flatMap(({ children }) => (children.length ? allTables(doc, children) : []))
  return [...tablesIn(doc, blocks), ...nested]
}
