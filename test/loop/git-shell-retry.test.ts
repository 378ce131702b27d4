import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Repo } from '../../src/main/loop/repo'
import { Sandbox } from '../../src/main/loop/sandbox'
import { NO_SANDBOX, runProgram } from '../../src/main/system/program'
import { cleanEnvironment } from '../hosts/process'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'

vi.mock('../../src/main/system/program', { spy: true })

test(
  ...needs('a git command is not lost with a shared sandbox that could not be made', 'git', 'bubblewrap'),
  async () => {
    const root = scratch({ 'a.txt': 'a' })
    const env = cleanEnvironment(scratch())
    execFileSync('git', ['init', '--quiet'], { cwd: root, env })
    const sandbox = await Sandbox.open({ root, env, stationHome: scratch() })
    onTestFinished(() => sandbox.close())
    vi.mocked(runProgram).mockImplementationOnce(async (_, { input }) => {
      await once(input, 'data')
      throw Object.assign(new Error('A socket has gone.'), { code: NO_SANDBOX })
    })
    expect(await new Repo(sandbox).run(['status', '--porcelain'])).toContain('?? a.txt')
    expect(vi.mocked(runProgram).mock.calls.map(([argv]) => argv[0])).toEqual(['/bin/sh', 'git'])
  },
)
