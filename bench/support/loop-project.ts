import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import type { Iteration } from '../../src/shared/model/loop'

const BIN = path.join(import.meta.dirname, '../../bin/benchgate.js')

export interface LoopProject {
  root: string
  env: NodeJS.ProcessEnv
  git(...args: string[]): unknown
  /** Runs `benchgate loop` to its end. */
  loop(...args: string[]): Iteration[]
  remove(): void
}

/** A committed workspace. */
export function loopProject(files: Record<string, string>): LoopProject {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
  const root = path.join(folder, 'workspace')
  for (const [name, text] of Object.entries({ 'PROJECT.md': '## Objective\n\nKeep busy.\n', ...files })) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true })
    writeFileSync(path.join(root, name), text)
  }
  const env = {
    PATH: process.env.PATH ?? '',
    HOME: path.join(folder, 'home'),
    BENCHGATE_HOME: path.join(folder, 'station'),
  }
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@localhost']
  const git = (...args: string[]): unknown => execFileSync('git', [...identity, ...args], { cwd: root, env })
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    ['commit', '--quiet', '--message', 'Begin'],
  ])
    git(...args)

  const loop = (...args: string[]): Iteration[] => {
    const { stdout, stderr } = spawnSync(process.execPath, [BIN, 'loop', root, '--json', ...args], {
      env,
      encoding: 'utf8',
    })
    const { history } = JSON.parse(stdout) as { history?: Iteration[] }
    if (!history) throw new Error(stderr)
    return history
  }
  return { root, env, git, loop, remove: () => rmSync(folder, { recursive: true }) }
}
