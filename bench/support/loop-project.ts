import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { attach } from '../../src/main/hosts/attach'
import { call } from '../../src/shared/call'
import type { LoopRun, LoopSettings } from '../../src/shared/model/loop'

export interface LoopProject {
  root: string
  git(...args: string[]): unknown
  loop(settings: LoopSettings): Promise<LoopRun>
  close(): Promise<void>
}

/** A committed workspace, owned by this process as a console would own it. */
export async function loopProject(files: Record<string, string>): Promise<LoopProject> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
  const root = path.join(folder, 'workspace')
  for (const [name, text] of Object.entries({ 'PROJECT.md': '## Objective\n\nKeep busy.\n', ...files })) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true })
    writeFileSync(path.join(root, name), text)
  }
  const env = { PATH: process.env.PATH ?? '', HOME: path.join(folder, 'home') }
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@localhost']
  const git = (...args: string[]): unknown => execFileSync('git', [...identity, ...args], { cwd: root, env })
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    ['commit', '--quiet', '--message', 'Begin'],
  ])
    git(...args)

  const resources = path.join(import.meta.dirname, '../../resources')
  const workspace = await attach(root, { resources, home: path.join(folder, 'station'), use: 'console' })
  const loop = async (settings: LoopSettings): Promise<LoopRun> => {
    const { id } = await call(workspace, 'loop.start', { settings, env })
    return new Promise((resolve) => {
      const unsubscribe = workspace.subscribe((update) => {
        const run = update.topic === 'loop' ? update.value.run : null
        if (run?.id !== id || run.status !== 'ended') return
        unsubscribe()
        resolve(run)
      })
    })
  }
  const close = async (): Promise<void> => {
    await workspace.close('closed')
    rmSync(folder, { recursive: true })
  }
  return { root, git, loop, close }
}
