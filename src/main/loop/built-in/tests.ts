// The code check "test" of a project that had no tests at set-up. It finds the command afresh each time.
import { projectFiles } from '../../workspace/candidate/files'
import { commandText, type CodeCheckCommand, withoutShell } from '../code-check-command'
import type { CodeCheckContext, CodeCheckOutcome } from './context'
import { inFolder, partsOf } from './parts'

export const NO_TESTS = 'There is no test yet, such as tests/test_x.py or a "test" script in package.json.'

export const isTestCheck = (name: string): boolean => /^tests?(-|$)/i.test(name)

const TEST_FILE = /(^|\/)(tests?|spec|__tests__)\/|(^|\/)(test_[^/]+|tests?\.\w+)$|[._-](test|spec)\.\w+$|Tests?\.cs$/

export const isTestFile = (file: string): boolean => TEST_FILE.test(file)

export const filesIn = async (cwd: string): Promise<string[]> => (await projectFiles(cwd, 'outputs/runs')).sort()

/** Each toolchain's test command, after the build if its tests do not make one. */
export async function testCommands(cwd: string): Promise<CodeCheckCommand[]> {
  return (await partsOf(cwd, await filesIn(cwd))).flatMap((part) => {
    const { configure, build, test } = part.commands
    const texts = test ? [...(configure && build ? [configure, build] : []), test] : []
    return texts.map((text) => withoutShell(inFolder(part, text)))
  })
}

export async function runTests({ cwd, say, run }: CodeCheckContext): Promise<CodeCheckOutcome> {
  const commands = await testCommands(cwd)
  if (commands.length === 0) return { skipped: NO_TESTS }
  for (const command of commands) {
    say(`> ${commandText(command)}`)
    const code = await run(command)
    if (code !== 0) return { code }
  }
  return { code: 0 }
}
