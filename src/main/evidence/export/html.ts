import MarkdownIt, { type Token } from 'markdown-it'
import { STYLE } from './style'

const markdown = new MarkdownIt({ html: false })
const { escapeHtml } = markdown.utils
// The page travels alone, so a link or an image of the workspace is only its words.
Object.assign(markdown.renderer.rules, {
  link_open: () => '',
  link_close: () => '',
  image: (tokens: Token[], at: number) => escapeHtml(tokens[at]?.content ?? ''),
})

/** Markup that this program wrote. Anything else that goes into a page is text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | null | undefined | false | Content[]

function toSource(content: Content): string {
  if (content instanceof Markup) return content.source
  if (Array.isArray(content)) return content.map(toSource).join('')
  return content === null || content === undefined || content === false ? '' : escapeHtml(String(content))
}

export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + toSource(contents[index])).join(''))
}

/** The workspace's Markdown as a reader sees it. HTML in it stays text. */
export const prose = (text: string): Markup => new Markup(markdown.render(text))
export const phrase = (text: string): Markup => new Markup(markdown.renderInline(text))

/** `kind` is its class in the style sheet. */
export function table(head: string[], rows: Content[][], kind: string = ''): Content {
  if (rows.length === 0) return markup`<p class="quiet">None.</p>`
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)
  return markup`<table class="${kind}"><thead><tr>${head.map((cell) => markup`<th>${cell}</th>`)}</tr></thead><tbody>${body}</tbody></table>`
}

export function facts(pairs: [string, Content][]): Markup {
  return markup`<dl>${pairs.map(([name, value]) => Boolean(value) && markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`
}

/** A status in words, which print keeps when it drops the colour. */
export function status(word: string, remark: string = ''): Markup {
  const tone =
    word === 'PASS' && !remark
      ? 'good'
      : /^(FAIL|UNKNOWN|UNCONFIRMED|OVERDUE|TRIPPED)/.test(word)
        ? 'bad'
        : /^INCONCLUSIVE|marginal$/.test(word)
          ? 'doubt'
          : ''
  return markup`<span class="status ${tone}">${word}</span>${remark && ` ${remark}`}`
}

export const code = (text: string): Markup => markup`<code>${text}</code>`
export const unbroken = (text: Content): Markup => markup`<span class="whole">${text}</span>`
export const when = (iso: string): string => `${iso.slice(0, 19).replace('T', ' ')} UTC`

/** A page that loads nothing and runs nothing. */
export function page(title: string, body: Content): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${title}</title><style>${new Markup(STYLE)}</style></head>
<body>${body}</body></html>
`.source
}
