import { readdirSync, readFileSync } from 'node:fs'
import { onTestFinished } from 'vitest'
import { findAgent, runTurn } from '../../../src/main/loop/agents'
import { Sandbox } from '../../../src/main/loop/sandbox'
import { scratch } from '../../support/scratch'

export const PRICES = { input: 2, cached: 0.5, output: 10 }

/** A sandbox with a clean environment. `confined: false` stands for a computer without bubblewrap. */
export async function openSandbox({
  root = scratch(),
  stationHome = scratch(),
  env = {},
  confined = true,
  tools = [],
} = {}) {
  const clean = { PATH: '/usr/bin:/bin', HOME: scratch(), ...env }
  const sandbox = await Sandbox.open({ root, stationHome, env: clean, tools })
  onTestFinished(() => sandbox.close())
  return confined ? sandbox : Object.assign(sandbox, { confined })
}

export async function turnOf(sandbox: Sandbox, spec: object, options = {}) {
  const lines = []
  const agent = await findAgent({ kind: 'command', command: null, model: null, prices: null, ...spec }, sandbox)
  const result = await runTurn(agent, sandbox, {
    ...{ prompt: 'Do it.', cwd: sandbox.root, env: {}, mcp: null, budgetUsd: null, idleMs: 50_000 },
    ...{ signal: new AbortController().signal, say: (line) => lines.push(line) },
    ...options,
  })
  return { ...result, lines }
}

/** A sleep that no other process shares, and how many are running it now. */
export function markedSleep() {
  const seconds = `600.${String(Math.random()).slice(2, 10)}`
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8')
    } catch {
      return ''
    }
  }
  const count = () => readdirSync('/proc').filter((pid) => commandOf(pid) === `sleep\0${seconds}\0`).length
  return { sleep: `sleep ${seconds}`, count }
}
