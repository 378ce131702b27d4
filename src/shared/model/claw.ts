import type { Pattern } from './loop'

/** What can be typed at the `nanoclaw` prompt. */
export const CLAW_COMMANDS = {
  next: { usage: 'next [N]', does: 'Runs N steps of the inner loop, or one' },
  status: { usage: 'status', does: 'The phase, requirements, code checks and budget' },
  desloppify: { usage: 'desloppify', does: 'A fresh agent tidies the latest work' },
  gate: { usage: 'gate', does: 'Runs the code checks' },
  custom: { usage: 'custom "…"', does: 'One iteration on a task in your own words' },
  pr: { usage: 'pr', does: 'Opens or updates a pull request for what is committed' },
  help: { usage: 'help', does: 'This list' },
  exit: { usage: 'exit', does: 'Ends the session' },
}

export interface ClawEntry {
  number: number
  at: string
  command: string
  /** Null while it is being carried out. */
  reply: string | null
}

export interface ClawReply {
  /** What is left to say to one who has followed the iterations. The history has those too. */
  reply: string
  /** Whether the prompt ends with it. */
  closes: boolean
}

export interface ClawView {
  session: string
  inner: Pattern
  /** The end of the history, earlier runs' too. */
  entries: ClawEntry[]
}
