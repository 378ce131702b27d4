import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import MarkdownIt from 'markdown-it'
import { parse } from 'yaml'
import { ROOT } from '../../scripts/programs.js'

export const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8')
export const tokensOf = (text: string) => new MarkdownIt().parse(text, {})

const pages = readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'))
export const PAGES = ['README.md', ...pages.map((name) => `docs/${name}`)]

/** A page's fenced blocks, with those inside its samples of Markdown. */
export function fencesOf(page: string, text = read(page)): { place: string; language: string; text: string }[] {
  return tokensOf(text)
    .filter(({ type }) => type === 'fence')
    .flatMap(({ info, content, map }) => {
      const fence = { place: `${page}:${map[0] + 1}`, language: info.trim(), text: content }
      return fence.language === 'markdown' ? [fence, ...fencesOf(fence.place, content)] : [fence]
    })
}

export const FENCES = PAGES.flatMap((page) => fencesOf(page))

/** Each YAML example, as the whole file that it is, or is a part of. */
export const EXAMPLES = FENCES.filter(({ language }) => language === 'yaml' || language === 'bench').map(
  ({ place, text }) => {
    const value = parse(text)
    if (Array.isArray(value)) return { place, kind: 'actions', text }
    if (Object.values(value).every((each) => each?.class)) {
      return {
        place,
        kind: 'profile',
        text: `version: 1\nprotocol: scpi\noperations:\n${text.replace(/^(?=.)/gm, '  ')}`,
      }
    }
    return { place, text, kind: value.protocol ? 'profile' : value.devices ? 'bench' : value.units ? 'units' : 'loop' }
  },
)

export const wordsOf = (line: string) =>
  [...line.replace(/\s+#.*/, '').matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    (found) => found[1] ?? found[2] ?? found[3],
  )

/** The arguments of each `benchgate` line in a shell block. */
export const commandsIn = (text: string) =>
  [...text.matchAll(/^(?:\$ |npx )?benchgate\b(.*)$/gm)].map(([, rest]) => wordsOf(rest))
