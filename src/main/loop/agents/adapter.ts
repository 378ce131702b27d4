import type { AgentSpec, Turn } from './agent'
import type { Fault, TurnProgress } from './progress'

export const SERVER_NAME = 'benchgate'
/** A procedure outlasts the CLIs' own limits on a tool call. The loop's limits still hold. */
export const TOOL_MS = 24 * 3600_000

export interface Launch {
  spec: AgentSpec
  turn: Turn
  confined: boolean
  /** What the agent inherits. */
  env: NodeJS.ProcessEnv
  /** A new folder that lasts as long as the turn. */
  folder: string
  /** Reads a file with no more right than the agent has, since the agent may have put a link there. */
  read(file: string): Promise<string | null>
  /** Saves JSON in the folder, and gives its path. */
  save(name: string, content: unknown): Promise<string>
}

/** How one CLI is started, and what its events mean. */
export interface AgentAdapter {
  label: string
  /** Its package at npm. */
  npm: string
  /** What the operator does about a failed login. */
  login: string
  start(launch: Launch): Promise<{ args: string[]; env?: Record<string, string> }>
  /** False for what is none of its events. */
  read(event: unknown, progress: TurnProgress): boolean
  /** What an exit code says that no event does. */
  endOfExit?(code: number): Fault['end']
}

/** The server in the form that Claude Code reads, as most other agents do. */
export function mcpConfigOf({ mcp }: Turn): { mcpServers: Record<string, unknown> } {
  return { mcpServers: mcp ? { [SERVER_NAME]: mcp } : {} }
}
