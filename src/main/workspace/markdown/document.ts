import GithubSlugger from 'github-slugger'
import MarkdownIt, { type Env, type StateBlock, type Token } from 'markdown-it'
import { BenchError, type Source } from '../../../shared/errors'
import { oncePer } from '../../system/once-per'
import { blank, blankComments, plain } from './inline'

export interface Block {
  type: 'heading' | 'paragraph' | 'list' | 'item' | 'table' | 'fence' | 'code' | 'quote' | 'comment' | 'rule'
  /** Its lines, counted from 0, without `end`. */
  start: number
  end: number
  /** A heading's Markdown, or the code in a fence. */
  content: string
  /** A fence's info string. */
  info: string
  /** A heading's level. */
  level: number
  /** What would close a fence or comment that was left open; otherwise empty. */
  closer: string
  children: Block[]
}

const ORNAMENT = /^[\p{Extended_Pictographic}\p{Variation_Selector}\p{Join_Control}\s]+(?=\S)/u

export interface Heading {
  title: string
  slug: string
  level: number
  block: Block
  /** The blocks between it and the next heading of any level. */
  body: Block[]
}

export interface Doc {
  /** Its path from the workspace's root. */
  file: string
  lines: string[]
  /** The same lines with comments blanked, column for column. */
  visible: string[]
  blocks: Block[]
  /** The blocks before the first heading. */
  preamble: Block[]
  headings: Heading[]
  /** Holds the link reference definitions. */
  env: Env
}

const MAX_LINE_CHARS = 200_000
/** A list and its item count as one each. The parser drops, unannounced, what lies deeper than 100. */
const MAX_DEPTH = 80

const TYPES: Record<string, Block['type']> = {
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  bullet_list_open: 'list',
  ordered_list_open: 'list',
  list_item_open: 'item',
  table_open: 'table',
  blockquote_open: 'quote',
  fence: 'fence',
  code_block: 'code',
  comment: 'comment',
  hr: 'rule',
}

/** Comments are the only HTML that is recognised, so no tag can swallow the steps or records after it. */
function comment(state: StateBlock, start: number, limit: number, silent: boolean): boolean {
  const textOf = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line])
  if ((state.sCount[start] ?? 0) - state.blkIndent >= 4 || !textOf(start).startsWith('<!--')) return false
  if (silent) return true
  let last = start
  const continues = (line: number): boolean => state.isEmpty(line) || (state.sCount[line] ?? 0) >= state.blkIndent
  while (last < limit - 1 && !textOf(last).includes('-->') && continues(last + 1)) last++
  state.line = last + 1
  state.push('comment', '', 0).map = [start, state.line]
  return true
}

const parser = new MarkdownIt({ html: false })
parser.block.ruler.before('table', 'comment', comment, { alt: ['paragraph', 'reference', 'blockquote'] })
parser.core.ruler.enableOnly(['normalize', 'block'])

/** Making the library's own tokens would be much of the time that records take. A table's cells are read from its lines. */
parser.block.State = class extends parser.block.State {
  override push(type: string, tag: string, nesting: Token['nesting']): Token {
    const level = this.level + Math.min(nesting, 0)
    const token = { type, tag, nesting, level, map: null, content: '', markup: '', info: '' } as Token
    this.level += nesting
    if (this.tokens.at(-1)?.type !== 'table_open' || type === 'table_close') this.tokens.push(token)
    return token
  }
}

function requireWithinLimits(file: string, lines: string[]): void {
  const line = lines.findIndex(({ length }) => length > MAX_LINE_CHARS) + 1
  if (!line) return
  const message = `${file} has a line of more than ${MAX_LINE_CHARS.toLocaleString('en')} characters.`
  throw new BenchError('input', message, 'Put that data in a file of its own, and link to it.', { file, line })
}

function toBlock(type: Block['type'], token: Token, next: Token | undefined): Block {
  const [start, end] = token.map ?? [0, 0]
  const block: Block = { type, start, end, content: token.content, info: '', level: 0, closer: '', children: [] }
  if (type === 'heading') {
    const content = blankComments(next?.content ?? '').trim()
    // A `---` meant as a separator turns the paragraph above it into a heading.
    if (token.markup === '-' && /\n|\.$|^(?!(stage|step|test) ?\d)[^:]+: /i.test(content)) {
      return { ...block, type: 'paragraph', end: end - 1 }
    }
    return { ...block, content, level: Number(token.tag.slice(1)) }
  }
  if (type !== 'fence') return block
  const inside = token.content === '' ? 0 : token.content.replace(/\n$/, '').split('\n').length
  return { ...block, info: token.info.trim(), closer: end - start === inside + 2 ? '' : token.markup }
}

function hideComments(block: Block, visible: string[]): void {
  if (!['comment', 'paragraph', 'heading', 'table'].includes(block.type)) return
  const text = visible.slice(block.start, block.end).join('\n')
  if (!text.includes('<!--')) return
  const open = block.type === 'comment' && !text.includes('-->')
  const shown = open ? blank(text) : blankComments(text)
  shown.split('\n').forEach((line, index) => (visible[block.start + index] = line))
  if (open) block.closer = '-->'
  else if (block.type === 'comment' && /[\p{L}]/u.test(shown)) block.type = 'paragraph'
}

export function parseDoc(file: string, text: string): Doc {
  const lines = text.split(/\r\n?|\n/)
  if (lines.at(-1) === '') lines.pop()
  requireWithinLimits(file, lines)
  // Pasted text brings no-break spaces, which would undo a heading or a list item.
  const spaced = (words: string): string => words.replace(/[\u00A0\u202F]/g, ' ')
  const doc: Doc = { file, lines, visible: lines.map(spaced), blocks: [], preamble: [], headings: [], env: {} }
  const tokens = parser.parse(spaced(text), doc.env)
  const open = [doc.blocks]
  tokens.forEach((token, index) => {
    const type = TYPES[token.type]
    const block = type && toBlock(type, token, tokens[index + 1])
    if (block) {
      if (token.level > MAX_DEPTH) {
        const message = `${file} nests lists or quotations more than ${MAX_DEPTH / 2} deep.`
        throw new BenchError('input', message, 'Flatten them.', { file, line: block.start + 1 })
      }
      hideComments(block, doc.visible)
      open.at(-1)?.push(block)
    }
    if (token.nesting === 1) open.push(block?.children ?? [])
    if (token.nesting === -1) open.pop()
  })
  const slugger = new GithubSlugger()
  for (const block of doc.blocks) {
    if (block.type === 'heading') {
      const title = plain(block.content.replace(/<\/?a\b[^<>]*>|\{#[\w-]+\}$/g, ''))
      // An emoji in front is ornament, though it is part of the anchor.
      doc.headings.push({
        title: title.replace(ORNAMENT, ''),
        slug: slugger.slug(title),
        level: block.level,
        block,
        body: [],
      })
    } else (doc.headings.at(-1)?.body ?? doc.preamble).push(block)
  }
  return doc
}

/** Blocks and all that they hold, in document order. */
export function flatten(blocks: Block[], into: Block[] = []): Block[] {
  for (const block of blocks) {
    into.push(block)
    flatten(block.children, into)
  }
  return into
}

/** The blocks whose lines are words, rather than code or containers. */
export function proseBlocks(blocks: Block[]): Block[] {
  return flatten(blocks).filter(({ type }) => type === 'paragraph' || type === 'heading' || type === 'table')
}

export function textOf(doc: Doc, { start, end }: { start: number; end: number }): string {
  return doc.visible.slice(start, end).join('\n')
}

export function sourceAt(doc: Doc, line: number): Source {
  return { file: doc.file, line: line + 1 }
}

/** A heading and the deeper ones under it. */
export function withSubsections(doc: Doc, heading: Heading): Heading[] {
  const from = doc.headings.indexOf(heading)
  const to = doc.headings.findIndex((other, index) => index > from && other.level <= heading.level)
  return doc.headings.slice(from, to < 0 ? undefined : to)
}

/** Remembers what was worked out from a document for as long as the document is unchanged. */
export const perDoc: <T>(derive: (doc: Doc) => T) => (doc: Doc) => T = oncePer
