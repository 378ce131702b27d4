import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import type { Command } from 'commander'
import Slugger from 'github-slugger'
import { expect, test } from 'vitest'
import { program, withChildren } from '../../scripts/manual/commands'
import { ROOT } from '../../scripts/programs.js'
import { parseProfile } from '../../src/main/instruments/profile'
import { parseSetup } from '../../src/main/instruments/setup'
import { withProfiles } from '../../src/main/instruments/setup-files'
import { parseConfig } from '../../src/main/loop/config'
import { parseGraph } from '../../src/main/loop/patterns/ralphinho/graph'
import { planVariants } from '../../src/main/procedure/plan'
import { YamlNode } from '../../src/main/system/yaml'
import { scratch } from '../support/scratch'
import { commandsIn, EXAMPLES, FENCES, PAGES, read, tokensOf, wordsOf } from './manual'

const source = { file: 'example', line: 1 }
const profileIn = (page: string, protocol: string) =>
  EXAMPLES.find(({ place, text }) => place.startsWith(page) && text.includes(`protocol: ${protocol}`)).text

/** The manual's actions are for their page's bench, or else the demo's, with its own example of a stream as `log`. */
async function benchOf(text = read('resources/demo/bench.yaml').replace('demo-logger', './log.yaml')) {
  const root = scratch({
    'probe.yaml': profileIn('docs/recipes/soak.md', 'lines'),
    'log.yaml': profileIn('docs/reference/profiles.md', 'stream'),
    'profiles/ps30.yaml': profileIn('docs/reference/profiles.md', 'scpi'),
  })
  return parseSetup(await withProfiles(root, path.join(ROOT, 'resources'), text))
}

const READERS = {
  bench: async (text) => (await benchOf(text)).devices,
  profile: (text) => [...parseProfile(YamlNode.parse(text, source), 'example', {}).operations],
  loop: (text) => Object.keys(parseConfig(text).settings),
  units: parseGraph,
  actions: async (yaml, place) => {
    const [page] = place.split(':')
    const own = EXAMPLES.find((each) => each.place.startsWith(page) && /^devices:/m.test(each.text))
    const { devices } = await benchOf(own?.text)
    return planVariants([{ blocks: [{ yaml, source }] }], devices)[0][0].actions
  },
}

test.each(EXAMPLES)('Benchgate reads the $kind at $place', async ({ kind, text, place }) => {
  expect((await READERS[kind](text, place)).length).toBeGreaterThan(0)
})

const LINES = FENCES.filter(({ language }) => ['sh', 'console'].includes(language)).flatMap(({ place, text }) =>
  commandsIn(text).map((args) => ({ place, args })),
)

test.each(LINES)('the command line takes $args, at $place', async ({ args }) => {
  const parser = program()
  let ran: Command
  for (const command of withChildren(parser)) command.action(() => void (ran = command))
  await parser.parseAsync(args, { from: 'user' })
  // A misspelt command would be taken for a folder.
  if (/^[a-z][a-z-]*$/.test(args[0] ?? '')) expect(ran).not.toBe(parser)
  else expect(ran).toBe(parser)
})

const inlineOf = (page: string) => tokensOf(read(page)).flatMap(({ children }) => children ?? [])

test.each(PAGES)('the commands and flags that %s names in its text exist', (page) => {
  for (const { content } of inlineOf(page).filter(
    ({ type, content }) => type === 'code_inline' && /^benchgate /.test(content),
  )) {
    const words = wordsOf(content.replace(/[[\]]/g, '')).slice(1)
    let command = program()
    while (command.commands.length && /^[a-z][a-z-]*$/.test(words[0] ?? '')) {
      const name = words.shift()
      command = command.commands.find((each) => each.name() === name)
      expect(command, content).toBeDefined()
    }
    const known = ['--help', ...command.options.map(({ long }) => long)]
    expect(
      words.filter((word) => word.startsWith('--') && !known.includes(word)),
      content,
    ).toEqual([])
  }
})

function anchorsOf(page: string) {
  const [tokens, slugger] = [tokensOf(read(page)), new Slugger()]
  return tokens.flatMap(({ type }, at) =>
    type === 'heading_open' ? [slugger.slug(tokens[at + 1].children.map(({ content }) => content).join(''))] : [],
  )
}

test.each(PAGES)('each link of %s leads somewhere', (page) => {
  const links = inlineOf(page).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
  const broken = links.filter((link) => {
    if (/^https?:/.test(link)) return false
    const [name, anchor] = decodeURI(link).split('#')
    const file = name ? path.join(path.dirname(page), name) : page
    return !existsSync(path.join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor))
  })
  expect(broken).toEqual([])
})

test("the manual's index lists every page", () => {
  const index = read('docs/README.md')
  const pages = PAGES.filter((page) => !page.endsWith('README.md'))
  expect(pages.filter((page) => !index.includes(`](${page.replace('docs/', '')})`))).toEqual([])
})

test('each picture is shown on a page', () => {
  const text = PAGES.map(read).join()
  expect(readdirSync(path.join(ROOT, 'docs/images')).filter((name) => !text.includes(`images/${name})`))).toEqual([])
})
