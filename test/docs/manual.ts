import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import MarkdownIt from 'markdown-it'
import { parse } from 'yaml'
import { ROOT } from '../../scripts/programs.js'

export const read = (file: string) => readFileSync(path.join(ROOT, file), 'utf8')
export const tokensOf = (text: string) => new MarkdownIt().parse(text, {})

const pages = readdirSync(path.join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.md'),
)
export const PAGES = ['README.md', ...pages.map((name) => `docs/${name.replaceAll(path.sep, '/')}`)]

type Fence = { place: string; language: string; text: string; file?: string }

/** A page's fenced blocks, with those inside its samples of Markdown. A title names the file to save a block as. */
export function fencesOf(page: string, text = read(page)): Fence[] {
  return tokensOf(text)
    .filter(({ type }) => type === 'fence')
    .flatMap(({ info, content, map }) => {
      const [, language, file] = /^(\S*)(?: title="(.+)")?/.exec(info)
      const fence = { place: `${page}:${map[0] + 1}`, language, file, text: content }
      return fence.language === 'markdown' ? [fence, ...fencesOf(fence.place, content)] : [fence]
    })
}

/** The block of a page that has this file's name as its title. */
export function exampleIn(page: string, file: string): string {
  const found = fencesOf(page).filter((fence) => fence.file === file)
  if (found.length !== 1) throw new Error(`${page} has ${found.length} blocks with the title ${file}.`)
  return found[0].text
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
  [...line.replace(/\s+(#.*|&$)/, '').matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(
    (found) => found[1] ?? found[2] ?? found[3],
  )

/** The arguments of each `benchgate` line in a shell block. */
export const commandsIn = (text: string) =>
  [...text.matchAll(/^(?:\$ |npx )?benchgate\b(.*)$/gm)].map(([, rest]) => wordsOf(rest))
