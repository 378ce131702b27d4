import path from 'node:path'
import readCmdShim from 'read-cmd-shim'
import which from 'which'
import { BenchError } from '../../../shared/errors'
import { AGENTS } from '../../../shared/model/loop'
import { searchPathOf } from '../../system/windows'
import type { Sandbox } from '../sandbox'
import type { AgentSpec } from './agent'
import { claude } from './claude'
import { codex } from './codex'
import type { AgentAdapter } from './adapter'
import { gemini } from './gemini'

export const ADAPTERS: Record<(typeof AGENTS)[number], AgentAdapter> = { claude, codex, gemini }

export const CHECK_COMMAND = 'Install it, or correct the agent command.'

export interface Agent {
  label: string
  spec: AgentSpec
  /** Null for a command of the user's own. */
  adapter: AgentAdapter | null
  /** What starts the CLI, or the user's command. */
  program: string | string[]
}

export function locate(name: string, { env }: Sandbox): Promise<string | null> {
  const absolute = searchPathOf(env)
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder.replace(/^"/, '')))
  return which(name, { path: absolute.join(path.delimiter) || path.sep, nothrow: true })
}

/** On Windows npm installs a batch file, which would pass each argument through cmd.exe and its 8,191 characters. */
export async function executableOf(file: string, sandbox: Sandbox): Promise<string[]> {
  const target = /\.cmd$/i.test(file) ? await readCmdShim(file.replace(/CMD$/, 'cmd')).catch(() => null) : null
  if (!target) return [file]
  const real = path.resolve(path.dirname(file), target.replaceAll('\\', '/'))
  return /\.[cm]?js$/.test(real) ? [(await locate('node', sandbox)) ?? 'node', real] : [real]
}

async function isMissing(word: string, isList: boolean, sandbox: Sandbox): Promise<boolean> {
  // Ask the shell, since the word may be a builtin.
  const asking = ['/bin/sh', '-c', 'command -v -- "$0"', word]
  if (process.platform !== 'win32') return !!(await sandbox.run(asking, { offline: true })).code
  // In PowerShell's text it may be a cmdlet or an alias.
  if (!isList) return false
  return !(await which(path.resolve(sandbox.root, word), { nothrow: true })) && !(await locate(word, sandbox))
}

async function commandAgent(spec: AgentSpec, sandbox: Sandbox): Promise<Agent> {
  const program = typeof spec.command === 'string' ? spec.command.trim() : (spec.command ?? '')
  if (!program[0]) throw new BenchError('input', 'The agent command is empty.', 'Give the command.')
  const isList = Array.isArray(program)
  // More complex text is not checked until it runs.
  const word = isList ? program[0] : /^[\w./+-]+(?=\s|$)(?!\s*\()/.exec(program)?.[0]
  if (word && (await isMissing(word, isList, sandbox)))
    throw new BenchError('input', `The agent command's program, "${word}", was not found.`, CHECK_COMMAND)
  // The label is committed with the loop's records, and the rest of a command may hold a key.
  return { label: word ?? 'a command', spec, adapter: null, program }
}

/** With no spec, the first CLI that is installed. */
export async function findAgent(spec: AgentSpec | null, sandbox: Sandbox): Promise<Agent> {
  if (spec?.kind === 'command') return commandAgent(spec, sandbox)
  for (const kind of spec ? [spec.kind] : AGENTS) {
    const adapter = ADAPTERS[kind]
    const { label, npm } = adapter
    const file = await locate(kind, sandbox)
    const program = file && (await executableOf(file, sandbox))
    if (program) return { label, spec: spec ?? { kind, command: null, model: null, prices: null }, adapter, program }
    if (spec) {
      const next = `Install it with "npm install -g ${npm}", or name another agent with --agent or --agent-command.`
      throw new BenchError('input', `${label} was not found: there is no "${kind}" on PATH.`, next)
    }
  }
  const installs = Object.values(ADAPTERS).map(({ npm }) => npm)
  throw new BenchError(
    'input',
    `No coding agent was found: none of ${AGENTS.join(', ')} is on PATH.`,
    `Install one with "npm install -g" and ${installs.join(' or ')}, or name any other with --agent-command.`,
  )
}
