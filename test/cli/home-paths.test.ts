import os from 'node:os'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { defineCommands } from '../../src/main/hosts/cli/commands'
import { withHomePaths } from '../../src/main/hosts/cli/home-paths'
import { Terminal } from '../../src/main/hosts/cli/terminal'

const HOME = os.homedir()

/** The arguments and options that a command is given. It is not run. */
async function givenTo(...words: string[]) {
  const program = withHomePaths(defineCommands({ root: ROOT, version: '0' }, new Terminal(false), () => {}))
  let given
  const replace = (command) => {
    command.action(() => void (given = { args: command.processedArgs, ...command.opts() }))
    command.commands.forEach(replace)
  }
  replace(program)
  await program.parseAsync(words, { from: 'user' })
  return given
}

test.each([
  [['~'], { args: [HOME] }],
  [['status'], { args: ['.'] }],
  [['status', '~$report'], { args: ['~$report'] }],
  [
    ['init', '~\\doser', '--new', '~/ is no path here', '--reference', '~/a.pdf', '--reference', 'b/~'],
    { args: [`${HOME}\\doser`], new: '~/ is no path here', reference: [`${HOME}/a.pdf`, 'b/~'] },
  ],
  [['import', '~/log.csv', '~/doser'], { args: [`${HOME}/log.csv`, `${HOME}/doser`] }],
  [['export', '--out', '~/out'], { out: `${HOME}/out` }],
  [['milestone', 'submit', 'a', '~/report.md'], { args: ['a', `${HOME}/report.md`, '.'] }],
  [['sim', 'supply', '~/mine.yaml'], { args: [['supply', `${HOME}/mine.yaml`]] }],
])('~ is the home folder in the paths of %j', async (words, given) => {
  expect(await givenTo(...words)).toMatchObject(given)
})
