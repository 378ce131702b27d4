import path from 'node:path'
import MarkdownIt, { type Token } from 'markdown-it'
import { type Doc, perDoc, proseBlocks } from './document'
import { blankTargets, INLINE_OPTIONS } from './inline'

export interface Link {
  /** The target as written. */
  href: string
  label: string
  /** The target as a path from the root. It may lead outside. */
  file: string
  anchor: string
  line: number
  /** A path that is only named in the text. It may be meant from the root or from the document's folder. */
  bare: boolean
}

const parser = new MarkdownIt(INLINE_OPTIONS)
parser.normalizeLink = (url) => url
parser.validateLink = () => true

const WEB = /^(?!file:)[a-z][a-z\d+.-]+:|^\/\/|^www\./i
const NAMED =
  /(?<![\p{L}\p{N}_./\\:-])(?:(?:[\p{L}\p{N}_.-]+[/\\])+[\p{L}\p{N}_.-]+\.[a-z][a-z\d]{0,7}|[\p{L}\p{N}_.-]+\.md)(?![\p{L}\p{N}_/\\])/gu

function decode(text: string): string {
  return text.includes('%') ? parser.utils.lib.mdurl.decode(text, '') : text
}

function toLink(doc: Doc, href: string, label: string, line: number): Link {
  const [target = '', anchor = ''] = href.split('#')
  const written = decode(target.replace(/\?.*/, '')).replaceAll('\\', '/')
  const folder = written.startsWith('/') ? '.' : path.posix.dirname(doc.file)
  const absolute = /^([a-z]:|file:|\/\/)/i.test(written)
  const file = absolute ? written.replace(/^file:/i, '/') : written ? path.posix.join(folder, written) : doc.file
  return { href, label, file, anchor: decode(anchor), line, bare: false }
}

function written(doc: Doc, text: string, start: number): Link[] {
  // People leave spaces in a path unescaped, and mean a link all the same.
  const spaced = text.replace(/(?<!\\)\]\(([^()<>"\n]{1,200} [^()<>"\n]{0,200}\.\w{1,8}(?:#[\w-]+)?)\)/g, '](<$1>)')
  const tokens: Token[] = []
  parser.inline.parse(spaced, parser, doc.env, tokens)
  const links: Link[] = []
  let line = start
  let open: Link | null = null
  for (const token of tokens) {
    if (token.type.endsWith('break')) line++
    if (token.type === 'link_close') open = null
    if (open) open.label += token.content || ' '
    const href = String(token.attrGet(token.type === 'image' ? 'src' : 'href') ?? '')
    if (!href || WEB.test(href)) continue
    const link = toLink(doc, href, '', line)
    links.push(link)
    if (token.type === 'link_open') open = link
  }
  return links
}

function named(text: string, line: number): Link[] {
  if (!/\S[/\\]\S|\.md/.test(text)) return []
  const words = blankTargets(text.replace(/\[[^[\]]*\](?=\()/g, ']'))
  return [...words.matchAll(NAMED)].map(([href]) => {
    const file = path.posix.normalize(href.replaceAll('\\', '/'))
    return { href, label: '', file, anchor: '', line, bare: true }
  })
}

/** The links to files, and the paths that are named, in document order. Comments and fences hold none. */
export const linksIn = perDoc((doc): Link[] =>
  proseBlocks(doc.blocks)
    .flatMap((block) => {
      const lines = doc.visible.slice(block.start, block.end)
      // The lines before and after all brackets and code spans have no bearing on a link, and are not parsed.
      const [first, last] = [
        lines.findIndex((line) => /[[`]/.test(line)),
        lines.findLastIndex((line) => /[\])`]/.test(line)),
      ]
      const text = lines.slice(first, last + 1).join('\n')
      return [
        ...(text.includes('[') ? written(doc, text, block.start + first) : []),
        ...lines.flatMap((line, index) => named(line, block.start + index)),
      ]
    })
    .sort((a, b) => a.line - b.line),
)

export function isMarkdown(file: string): boolean {
  return /\.(md|markdown)$/i.test(file)
}
