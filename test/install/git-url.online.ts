import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { sandbox } from './sandbox'

test(...needs('a git URL installs, and runs the demo and a gated script', 'python', 'pty'), async () => {
  const { run, install } = await sandbox()
  // A repository of the files as they are now, so that work which is not committed is tried too.
  const origin = scratch()
  const git = (...args: string[]) =>
    run(['git', `--git-dir=${path.join(origin, '.git')}`, `--work-tree=${ROOT}`, ...args], ROOT)
  await run(['git', 'init', '--quiet', origin])
  await git('add', '--all')
  await git('-c', 'user.name=Test', '-c', 'user.email=test@localhost', 'commit', '--quiet', '--message', 'All')
  await install(`git+${pathToFileURL(origin)}`)
})
