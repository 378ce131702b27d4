import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { vi } from 'vitest'
import { demand } from '../support/demand'
import { layOut, open, POWER_ON, RAIL, STATE } from '../support/rig'
import { scratch, writeFiles } from '../support/scratch'

const ACTOR = pathToFileURL(path.join(import.meta.dirname, 'scripted-agent.js'))

/** A command that runs this function as the agent. The function is copied as text, so it can use nothing around it. */
export function agentCommand(script) {
  const folder = scratch({ 'agent.mjs': `import { act } from '${ACTOR}'\nawait act(${script})\n` })
  return `node ${path.join(folder, 'agent.mjs')}`
}

export function cleanEnvironment() {
  demand('posix')
  return { PATH: process.env.PATH, HOME: scratch() }
}

export function gitIn(root: string) {
  const env = cleanEnvironment()
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost']
  return (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd: root, env, encoding: 'utf8' }).trim()
}

/** An agent that does nothing but claim completion. */
export const CLAIMING = 'echo ALL_WORK_STREAMS_COMPLETE >> SHARED_TASK_NOTES.md'

export const IN_REVIEW = `${STATE}\n## So far\n\nThe rail was low (E001).\n`
export const DEVELOPING = IN_REVIEW.replace('AWAITING_HUMAN_REVIEW', 'SOFTWARE_DEVELOPMENT')

/** The `test` code check passes once answer.txt holds 42. */
export const FILES = {
  'PROJECT.md': '# Rail\n\n## Objective\n\nMake the rail 3.3 V.\n',
  'STATE.md': DEVELOPING,
  'records/RECORDS.md': '# Records\n\n## E001\n\nResult: FAIL at 3.1 V\n',
  'loop.yaml': 'version: 1\ncleanup: false\ngates:\n  test: [node, check.cjs]\n',
  'answer.txt': '41',
  'check.cjs': `const answer = require('fs').readFileSync('answer.txt', 'utf8')
if (answer !== '42') { console.error('expected 42, got ' + answer); process.exit(1) }\n`,
}

function committed(root: string) {
  const git = gitIn(root)
  git('init', '--quiet', '--initial-branch=main')
  git('add', '--all')
  git('commit', '--quiet', '--message', 'Begin')
  return git
}

export function softwareProject(files = {}) {
  const root = scratch({ ...FILES, ...files })
  const read = (name: string) => readFileSync(path.join(root, name), 'utf8')
  return { root, home: scratch(), git: committed(root), read, write: (changed) => writeFiles(root, changed) }
}

export function hardwareProject(files = {}, layout = {}) {
  const off = ['{ set: psu.output, to: off }']
  const laid = layOut({
    steps: [[...POWER_ON, RAIL]],
    shutdown: [off],
    rollback: [off],
    ...layout,
    files: { ...FILES, ...files },
  })
  return { ...laid, git: committed(laid.root) }
}

export const eventually = <T>(condition: () => T | Promise<T>) =>
  vi.waitUntil(condition, { timeout: 110_000, interval: 50 })

/** Owns the project in this process, and drives its loop. */
export async function looping<T extends { root: string; home: string }>(project: T) {
  const owner = await open(project.root, project.home)
  let latest, started
  owner.workspace.subscribe((update) => update.topic === 'loop' && (latest = update.value.run))
  const begin = async (script, settings = {}, options = {}) => {
    const agent_command = typeof script === 'string' ? script : agentCommand(script)
    const start = { settings: { agent_command, ...settings }, env: cleanEnvironment(), ...options }
    started = (await owner.call('loop.start', start)).id
  }
  const reaches = (status: string) => eventually(() => latest?.status === status && latest.id === started && latest)
  const transcript = async (iteration: number) =>
    (await owner.call('loop.transcript', { iteration, from: 0 })).map(({ text }) => text).join('\n')
  return {
    ...project,
    ...owner,
    ...{ begin, reaches, transcript },
    loop: (...args: Parameters<typeof begin>) => begin(...args).then(() => reaches('ended')),
    tells: (text: string) => eventually(() => latest?.reason.includes(text)),
    /** Settles once the first iteration's agent has printed this. */
    printed: (text: string) => eventually(async () => (await transcript(1)).split('\n').includes(text)),
    phase: async () => (await owner.state()).project.phase?.value,
  }
}
