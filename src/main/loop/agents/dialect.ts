import type { AgentSpec, Turn } from './agent'
import type { Tally } from './tally'

export const SERVER_NAME = 'benchgate'

export interface Launch {
  spec: AgentSpec
  turn: Turn
  confined: boolean
  /** What the agent inherits. */
  env: NodeJS.ProcessEnv
  /** Saves a file that lasts as long as the turn, and gives its path. */
  save(name: string, content: unknown): Promise<string>
}

/** How one CLI is started, and what its events mean. */
export interface Dialect {
  label: string
  /** Its package at npm. */
  npm: string
  /** What the operator does about a failed login. */
  login: string
  start(launch: Launch): Promise<{ args: string[]; env?: Record<string, string> }>
  /** False for what is none of its events. */
  read(event: unknown, tally: Tally): boolean
}

/** The server in the form that Claude Code reads, as most other agents do. */
export function mcpConfigOf({ mcp }: Turn): { mcpServers: Record<string, unknown> } {
  return { mcpServers: mcp ? { [SERVER_NAME]: mcp } : {} }
}
