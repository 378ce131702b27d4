import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { hostGit, unignoredPaths } from '../../src/main/system/git'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'

test(...needs("git lists a folder's files, unless a repository above ignores the folder", 'git'), async () => {
  const root = scratch({ '.gitignore': 'ignored/\n*.log\n', 'kept/a.py': '', 'kept/a.log': '', 'ignored/b.py': '' })
  expect(await unignoredPaths(root)).toBeNull()
  await hostGit(root).run(['init', '--quiet'])
  expect(await unignoredPaths(root)).toEqual(['.gitignore', 'kept/a.py'])
  expect(await unignoredPaths(path.join(root, 'kept'))).toEqual(['a.py'])
  const ignored = path.join(root, 'ignored')
  expect(await unignoredPaths(ignored)).toBeNull()
  mkdirSync(path.join(ignored, '.git'))
  expect(await unignoredPaths(ignored), 'an empty .git is no repository').toBeNull()
  await hostGit(ignored).run(['init', '--quiet'])
  expect(await unignoredPaths(ignored)).toEqual(['b.py'])
})
