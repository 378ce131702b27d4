import { slug } from 'github-slugger'
import markdownIt, { type Token } from 'markdown-it'
import type { FileTarget } from '../core/navigation.svelte'

/** Markdown as the few things that the page will draw. No text or attribute of the source becomes markup. */
export type Node =
  | { kind: 'text' | 'code' | 'block'; text: string }
  | { kind: 'break' | 'rule' }
  | { kind: 'link'; href: string; children: Node[] }
  | { kind: 'element'; tag: string; attributes?: { start: number }; children: Node[] }

// HTML is recognised only so that comments can be told from text.
const parser = markdownIt({ html: true })
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g
const CHECKBOX = /^\[([ xX])\] /

function leaf(token: Token): Node[] {
  const { type, content } = token
  switch (type) {
    case 'inline':
      return nest(token.children ?? [])
    case 'code_inline':
      return [{ kind: 'code', text: content }]
    case 'fence':
    case 'code_block':
      return [{ kind: 'block', text: content.trimEnd() }]
    case 'softbreak':
      return [{ kind: 'text', text: '\n' }]
    case 'hardbreak':
      return [{ kind: 'break' }]
    case 'hr':
      return [{ kind: 'rule' }]
    case 'image':
      return [{ kind: 'link', href: `${token.attrGet('src')}`, children: [{ kind: 'text', text: content || 'Image' }] }]
    case 'html_inline':
      return [{ kind: 'text', text: content.replace(COMMENT, '') }]
    case 'html_block': {
      const text = content.replace(COMMENT, '').trim()
      return text ? [{ kind: 'element', tag: 'p', children: [{ kind: 'text', text }] }] : []
    }
    default:
      return [{ kind: 'text', text: content.replace(CHECKBOX, (_, mark) => (mark === ' ' ? '☐ ' : '☑ ')) }]
  }
}

function branch(token: Token, children: Node[]): Node {
  if (token.tag === 'a') return { kind: 'link', href: `${token.attrGet('href')}`, children }
  // A document's headings rank below those of the view that shows it.
  const tag = token.tag.replace(/^h(\d)$/, (_, level) => `h${Math.min(6, Number(level) + 2)}`)
  const start = token.attrGet('start')
  return { kind: 'element', tag, attributes: start === null ? undefined : { start: Number(start) }, children }
}

function nest(tokens: Token[]): Node[] {
  const root: Node[] = []
  const open = [root]
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    const siblings = open.at(-1) ?? root
    if (token.nesting === 0) for (const node of leaf(token)) siblings.push(node)
    else if (token.nesting < 0) open.pop()
    else {
      const children: Node[] = []
      siblings.push(branch(token, children))
      open.push(children)
    }
  }
  return root
}

export function parseMarkdown(text: string, inline = false): Node[] {
  return nest(inline ? parser.parseInline(text, {}) : parser.parse(text, {}))
}

export function textOf(nodes: Node[]): string {
  return nodes.map((node) => ('children' in node ? textOf(node.children) : 'text' in node ? node.text : ' ')).join('')
}

/** The opening words, for a line in a list. */
export function firstWords(markdown: string): string {
  const blocks = parseMarkdown(markdown).slice(0, 2)
  return blocks
    .map((block) => textOf([block]))
    .join(' ')
    .replace(/\s+/g, ' ')
}

export function headingLine(markdown: string, anchor: string): number | undefined {
  const tokens = parser.parse(markdown, {})
  const heading = tokens.find(
    ({ type }, at) => type === 'heading_open' && slug(textOf(nest(tokens.slice(at + 1, at + 2)))) === anchor,
  )
  return heading?.map ? heading.map[0] + 1 : undefined
}

/** The file in the workspace that a link in `from` leads to; null if it leads outside. */
export function resolveLink(href: string, from: string): FileTarget | null {
  const [target = '', anchor] = parser.utils.lib.mdurl.decode(href, '').split('#')
  if (/^([a-z][a-z\d+.-]*:|[\\/]{2})/i.test(target)) return null
  if (!target) return { file: from, anchor }
  const parts = target.startsWith('/') ? [] : from.split('/').slice(0, -1)
  for (const part of target.split(/[\\/]/)) {
    if (part === '..' && parts.pop() === undefined) return null
    if (!['', '.', '..'].includes(part)) parts.push(part)
  }
  return { file: parts.join('/'), anchor }
}
