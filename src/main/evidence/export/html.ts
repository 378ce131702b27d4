import MarkdownIt from 'markdown-it'

const { escapeHtml } = new MarkdownIt().utils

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

export function table(head: string[], rows: Content[][]): Content {
  if (rows.length === 0) return markup`<p class="quiet">None.</p>`
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`)
  return markup`<table><thead><tr>${head.map((cell) => markup`<th>${cell}</th>`)}</tr></thead><tbody>${body}</tbody></table>`
}

export function facts(pairs: [string, Content][]): Markup {
  return markup`<dl>${pairs.map(([name, value]) => value !== null && markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`
}

/** A status in words, which print keeps when it drops the colour. */
export function status(word: string, remark: string = ''): Markup {
  const tone =
    word === 'PASS' && !remark
      ? 'good'
      : /^(FAIL|UNKNOWN|UNCONFIRMED)$/.test(word)
        ? 'bad'
        : word === 'INCONCLUSIVE'
          ? 'doubt'
          : ''
  return markup`<span class="status ${tone}">${word}</span>${remark && ` ${remark}`}`
}

export const code = (text: string): Markup => markup`<code>${text}</code>`
export const when = (iso: string): string => `${iso.slice(0, 19).replace('T', ' ')} UTC`

const STYLE = `
body { font: 14px/1.45 system-ui, sans-serif; color: #1b2230; max-width: 60rem; margin: 2rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.7rem; margin: 0 0 .6rem; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .7rem; padding-bottom: .3rem; border-bottom: 2px solid #1b2230; }
h3 { font-size: 1.05rem; margin: 1.8rem 0 .5rem; }
h4 { font-size: .95rem; margin: 0; }
h2, h3, h4 { break-after: avoid; }
table { border-collapse: collapse; width: 100%; margin: .4rem 0; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid #d8dce3; overflow-wrap: break-word; }
th, dt, .quiet, figcaption { color: #566072; font-weight: 500; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; margin: .4rem 0; }
dd { margin: 0; }
code { font: 12px ui-monospace, monospace; overflow-wrap: anywhere; }
tr, figure { break-inside: avoid; }
.step { border-left: 3px solid #d8dce3; padding-left: 1rem; margin: 1rem 0; }
.step p { margin: .2rem 0; }
.status { font-weight: 700; }
.good { color: #17663a; } .bad { color: #b3261e; } .doubt { color: #8a5a00; }
.alert { border: 2px solid #b3261e; padding: .5rem .9rem; margin: 1rem 0; }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: .6rem 1.2rem; }
figure { margin: .4rem 0; } svg, img { max-width: 100%; height: auto; }
svg text { font-size: 11px; fill: #566072; }
@media print { body { margin: 0; max-width: none; font-size: 11px; } }
`

/** A page that loads nothing and runs nothing. */
export function page(title: string, body: Content): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${title}</title><style>${new Markup(STYLE)}</style></head>
<body>${body}</body></html>
`.source
}
