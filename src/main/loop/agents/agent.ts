import type { AGENTS, Cost, TranscriptLine } from '../../../shared/model/loop'

export interface AgentSpec {
  kind: (typeof AGENTS)[number] | 'command'
  /** For `command`: text for the system's shell, or a program and its arguments. Its input is the prompt. */
  command: string | string[] | null
  model: string | null
  /** Dollars for a million tokens, to estimate the cost of an agent that reports only tokens. */
  prices: { input: number; output: number; cached?: number } | null
}

/** How an agent starts Benchgate's MCP server. */
export interface McpServer {
  command: string
  args: string[]
  env: Record<string, string>
}

/** One fresh process of an agent, from its prompt to its exit. */
export interface Turn {
  prompt: string
  cwd: string
  /** Added to what the sandbox passes on. */
  env: Record<string, string>
  mcp: McpServer | null
  /** The money that is left, for an agent that can enforce a budget itself. */
  budgetUsd: number | null
  /** How long it may print nothing. */
  idleMs: number
  /** How long Benchgate's tools have had no call in hand. An agent that waits for one is not idle. */
  toolsQuietMs?(): number
  signal: AbortSignal
  say(line: TranscriptLine): void
}

export interface TurnResult {
  /** `login` also covers an account with no credit: waiting fixes neither. */
  end: 'done' | 'rate-limited' | 'login' | 'budget' | 'idle' | 'stopped' | 'failed'
  /** Why it ended, in the operator's words, when that is not `done`. */
  detail: string
  /** Its last message. */
  text: string
  cost: Cost
  /** When the CLI says that the rate limit ends, in milliseconds since 1970. */
  retryAtMs: number | null
  denials: string[]
}
