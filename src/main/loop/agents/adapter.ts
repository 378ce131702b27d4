import type { AgentSpec, Turn } from './agent'
import type { Fault, TurnProgress } from './progress'

export const SERVER_NAME = 'benchgate'
/** A procedure can take longer than the CLIs' default timeout for a tool call. The loop's own limits still apply. */
export const TOOL_MS = 24 * 3600_000

export interface Launch {
  spec: AgentSpec
  turn: Turn
  confined: boolean
  /** Whether its only way to the network is Benchgate's proxy. */
  proxied: boolean
  /** What the agent inherits. */
  env: NodeJS.ProcessEnv
  /** A new folder that lasts as long as the turn. */
  folder: string
  /** Reads a file from inside the sandbox, since the agent may have replaced it with a link. */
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
  /** Returns false if the event is not one of this CLI's. */
  read(event: unknown, progress: TurnProgress): boolean
  /** The fault in a line of its standard error, where no event reports it. */
  faultIn?(line: string): Fault | null
  /** The ending that an exit code stands for, where no event reports it. */
  endOfExit?(code: number): Fault['end']
}

/** The server in the form that Claude Code reads, as most other agents do. */
export function mcpConfigOf({ mcp }: Turn): { mcpServers: Record<string, unknown> } {
  return { mcpServers: mcp ? { [SERVER_NAME]: mcp } : {} }
}
