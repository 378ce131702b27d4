import type { Gate } from '../config'
import type { GateCommand } from '../gate-command'
import type { Sandbox } from '../sandbox'

/** What a built-in gate works with. */
export interface GateContext {
  sandbox: Sandbox
  /** The top of the checkout. */
  cwd: string
  /** All the gates of loop.yaml. */
  gates: Gate[]
  /** Adds a line to the gate's output. */
  say(line: string): void
  /** Gives the exit code. What it prints goes to the gate's output, unless it is `quiet`. */
  run(command: GateCommand, options?: { env?: Record<string, string>; quiet?: boolean }): Promise<number | null>
}

/** An exit code, or why there was nothing to go on. */
export type GateOutcome = { code: number | null } | { skipped: string }
