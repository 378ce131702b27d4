import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { inRoot } from '../../scripts/programs.js'
import { attach } from '../../src/main/hosts/attach'
import { applySetup } from '../../src/main/onboarding/apply'
import { call } from '../../src/shared/call'
import { scratch } from '../support/scratch'

const resources = inRoot('resources')

/** A folder, with a station and a home of its own in which git has no identity. */
export function project(files = {}) {
  const [root, home, user] = [scratch(files), scratch(), scratch()]
  const env = { BENCHGATE_HOME: home, HOME: user, XDG_CONFIG_HOME: user, GIT_CONFIG_NOSYSTEM: '1' }
  for (const name of Object.keys(process.env)) if (/^(GIT_|EMAIL$)/.test(name)) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8' }).trim()
  return {
    root,
    home,
    env,
    git,
    read: (file: string) => readFileSync(path.join(root, file), 'utf8'),
    commitAll() {
      git('init', '-q', '-b', 'main')
      git('add', '-A')
      git('-c', 'user.name=Owner', '-c', 'user.email=owner@localhost', 'commit', '-qm', 'Start')
    },
    setUp: (request = {}, references = [], more = {}) =>
      applySetup({ path: root, answers: {}, ...request }, references, {
        resources,
        signal: new AbortController().signal,
        ...more,
      }),
    async state() {
      const workspace = await attach(root, { resources, use: 'read' })
      const humanInputs = (await call(workspace, 'workspace.records', {})).filter(({ id }) => id.startsWith('H'))
      return { ...(await call(workspace, 'workspace.state', {})).project, humanInputs }
    },
  }
}
