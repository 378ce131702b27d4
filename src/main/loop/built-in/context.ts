import type { CodeCheck } from '../config'
import type { CodeCheckCommand } from '../code-check-command'
import type { Sandbox } from '../sandbox'

/** What a built-in code check works with. */
export interface CodeCheckContext {
  sandbox: Sandbox
  /** The top of the checkout. */
  cwd: string
  /** All the code checks of loop.yaml. */
  codeChecks: CodeCheck[]
  /** Adds a line to the code check's output. */
  say(line: string): void
  /** Gives the exit code. What it prints goes to the code check's output, unless it is `quiet`. */
  run(command: CodeCheckCommand, options?: { env?: Record<string, string>; quiet?: boolean }): Promise<number | null>
}

/** An exit code, or why there was nothing to go on. */
export type CodeCheckOutcome = { code: number | null } | { skipped: string }
