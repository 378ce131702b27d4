import path from 'node:path'
import { codeSpans } from '../workspace/markdown/inline'
import { narrow } from './sheet'

/** Evidence that a report cites. `words` may be a file or a code check's command; if it is neither, that is not an error. */
export interface Citation {
  kind: 'gate' | 'record' | 'file' | 'url' | 'words'
  name: string
}

const EXTENSION = /\.[a-z][a-z\d]{0,7}$/i

/** A path as git gives it, without the line or the anchor that was cited in it. */
export function pathOf(text: string): string {
  return path.posix.normalize(
    text
      .trim()
      .replaceAll('\\', '/')
      .replace(/(?<=\S)([:：]\d[\d:,–-]*|#[^/]*)$/, '') || '.',
  )
}

export function citationsIn(text: string): Citation[] {
  const found: Citation[] = []
  const take = (from: string, pattern: RegExp, cite: (first: string) => Citation): string =>
    from.replace(pattern, (_, first: string) => (found.push(cite(first)), ' '))
  const file = (name: string, certain: boolean): Citation => ({ kind: certain ? 'file' : 'words', name: pathOf(name) })

  let rest = take(text.replace(/\\(?=_)/g, ''), /(https?:\/\/[^\s)>`]+)/g, (name) => ({ kind: 'url', name }))
  rest = take(rest, /`gate[:：] ?([^`]+)`/gi, (name) => ({ kind: 'gate', name }))
  for (const [name] of narrow(rest).matchAll(/(?<![\w.-])[EDH]\d{3,}(?![\w-]|\.\w)/g))
    found.push({ kind: 'record', name })
  rest = take(rest, /\[[^\]]*\]\(<?([^()<>\s]+)>?\)/g, (name) =>
    file(name.replaceAll('%20', ' ').replace(/^(\.\.\/){2}/, ''), true),
  )
  for (const span of codeSpans(rest)) {
    const isPath = !/[\s(=*]/.test(span) && EXTENSION.test(pathOf(span))
    found.push(isPath || !span.includes(' ') ? file(span, isPath) : { kind: 'words', name: span })
  }
  rest = take(narrow(rest.replace(/`[^`]*`/g, ' ')), /\bgate: ?([\w-]+(?:[:.][\w-]+)*|\p{L}+)/giu, (name) => ({
    kind: 'gate',
    name,
  }))
  for (const word of new Set([...(rest.match(/[\w./\\-]+/g) ?? []), ...rest.split(/[\s,;:、。()*"]+/)])) {
    const name = word.replace(/\.+$/, '')
    if (EXTENSION.test(name)) found.push(file(name, /^[\w.-]+[/\\][\w./\\-]+$/.test(name)))
  }
  return found
}
