import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { type Inline, paragraph, type Rich, tableLines } from '../workspace/editing/rich'

const LIKE_AN_ID = /(?<![A-Za-z\d])((?:REQ[-‑][\w-]*\d|[EDH]\d{3,5})[A-Za-z]?)(?![A-Za-z\d])/

/**
 * Quotes a user's text. Anything like an id, such as the error code E042, becomes code so that it is not read as a
 * citation.
 */
export const quoted = (text: string): Inline[] =>
  text.split(LIKE_AN_ID).map((piece, at) => (at % 2 ? { code: piece } : piece))

export const prose = (rich: Rich): string => paragraph('', rich)

export const paragraphs = (text: string): string =>
  text
    .split(/[\r\n]+/)
    .map((line) => prose(quoted(line)))
    .filter(Boolean)
    .join('\n\n')

export const bullets = (items: Rich[], otherwise: string = 'None.'): string =>
  items.map((item) => `- ${prose(item)}`).join('\n') || otherwise

export const table = (head: string[], rows: Rich[][]): string => tableLines('', { head, rows }).join('\n')

/** A file of resources/template with its `{{names}}` filled. There `dot-` stands for a dot, which npm would not pack. */
export async function template(resources: string, file: string, values: Record<string, string> = {}): Promise<string> {
  const text = await readFile(path.join(resources, 'template', file.replace(/^\./, 'dot-')), 'utf8')
  return text.replace(/\{\{(\w+)\}\}/g, (_, name: string) => {
    const value = values[name]
    if (value === undefined) throw new Error(`The template of ${file} has nothing for ${name}.`)
    return value
  })
}
