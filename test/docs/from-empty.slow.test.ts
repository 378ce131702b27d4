// Each recipe is followed from an empty folder, for as far as it needs no hardware: to the last output that it shows.
import path from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs, PYTHON } from '../support/needs'
import { scratch, writeFiles } from '../support/scratch'
import { commandsIn, fencesOf } from './manual'

async function follow(recipe: string) {
  const root = scratch()
  const PATH = `${path.dirname(PYTHON)}${path.delimiter}${process.env.PATH}`
  const cli = commandLine({ root, home: scratch() }, { HOME: scratch(), PATH })
  const fences = fencesOf(`docs/recipes/${recipe}.md`)
  const first = fences.findIndex(({ text }) => text.startsWith('benchgate init'))
  const last = fences.findLastIndex(({ language }) => language === 'text')
  expect(last).toBeGreaterThan(first)

  let screen = ''
  for (const { language, file, text } of fences.slice(first, last + 1)) {
    if (file) writeFiles(root, { [file]: text.replaceAll('192.0.2.', '127.0.0.') })
    if (language === 'text') for (const line of text.trim().split('\n')) expect(screen).toContain(line)
    for (const args of language === 'sh' ? commandsIn(text) : []) {
      const session = cli.onTerminal(...args)
      if (args[0] === 'approve') await session.type('[y/N]', 'y\r')
      expect(await session.exited, `${args.join(' ')}\n${session.screen()}`).toBe(0)
      screen = session.screen()
    }
  }
}

for (const recipe of ['pytest', 'sweep', 'soak', 'lot', 'several-benches']) {
  test(...needs(`the recipe "${recipe}" can be followed`, 'pty', 'git', 'python'), () => follow(recipe), 300_000)
}
