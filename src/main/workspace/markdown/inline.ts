import MarkdownIt from 'markdown-it'

/** The work on a run of brackets grows with the nesting that is allowed. */
export const INLINE_OPTIONS = { html: false, maxNesting: 8 }

const inline = new MarkdownIt(INLINE_OPTIONS)

const CODE = /(?<![`\\])(`+)(?!`)([^]*?[^`])\1(?!`)/g
const ESCAPE_CODE_OR_COMMENT = /\\[^]|(?<!`)(`+)(?!`)[^]*?[^`]\1(?!`)|<!--(?:[^]*?-->|[^]*)/g

/** Spaces in place of a text, so that every line and column around it stays where it was. */
export function blank(text: string): string {
  return text.includes('\n') ? text.replace(/[^\n]/g, ' ') : ' '.repeat(text.length)
}

export function blankComments(text: string): string {
  return text.replace(ESCAPE_CODE_OR_COMMENT, (found) =>
    found.startsWith('<') && found.endsWith('-->') ? blank(found) : found,
  )
}

export function blankCode(text: string): string {
  return text.includes('`') ? text.replace(CODE, blank) : text
}

/** Blanks where links lead, and keeps their labels. */
export function blankTargets(text: string): string {
  if (!text.includes('](') && !text.includes('://')) return text
  return text.replace(/(?<=\])\([^()\n]*\)|\bhttps?:\/\/\S+/g, blank)
}

export function codeSpans(text: string): string[] {
  return [...text.matchAll(CODE)].map((match) => oneLine(match[2] ?? ''))
}

export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim()
}

/** The words that a reader sees, on one line. Struck-out words are left out. */
export function plain(markdown: string): string {
  if (!/[\\`*_~[&]/.test(markdown)) return oneLine(markdown)
  let struck = false
  const words = (inline.parseInline(markdown, {})[0]?.children ?? []).map((token) => {
    if (token.type === 's_open' || token.type === 's_close') struck = token.type === 's_open'
    if (struck) return ''
    return token.type.endsWith('break') ? ' ' : token.content
  })
  return oneLine(words.join(''))
}

export function sentences(text: string): string[] {
  return text.split(/(?<=[.!?])\s+(?=[^a-z])/).filter(Boolean)
}
