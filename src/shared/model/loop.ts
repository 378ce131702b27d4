import { z } from 'zod'
import type { Failure } from '../errors'
import type { ToolReply } from './agent'
import type { ClawReply, ClawView } from './claw'
import type { Change, Diff, Weakening } from './gate'
import type { SkippedCodeCheck } from './code-checks'
import type { Pull } from './pulls'
import type { Variant, WorkUnit } from './wide'
import { PATTERNS } from './choices'

export { AGENTS, PATTERNS } from './choices'

export type Pattern = (typeof PATTERNS)[number]
/** What `next` can run at the `nanoclaw` prompt. A milestone has a review of its own. */
export const INNER_PATTERNS = PATTERNS.filter((name) => name !== 'nanoclaw' && name !== 'milestone')

export const OUTCOMES = [
  'validated',
  'completed',
  'awaiting_review',
  'blocked',
  'stalled',
  'limit',
  'stopped',
  'failed',
  'exited',
] as const
export type Outcome = (typeof OUTCOMES)[number]

/** A sum is as uncertain as its least certain part. Under `unknown`, `usd` is only the part that is known. */
export interface Cost {
  usd: number
  basis: 'reported' | 'estimated' | 'unknown'
}

export interface TranscriptLine {
  /** `note` is Benchgate's own, and `output` is what a tool or a program printed. */
  kind: 'prompt' | 'text' | 'tool' | 'output' | 'denied' | 'error' | 'note'
  text: string
}

export interface CodeCheckResult {
  name: string
  command: string
  passed: boolean
  /** Null when it ran out of time or could not start. */
  exitCode: number | null
  durationMs: number
  /** The end of what it printed. */
  output: string
}

/** An iteration lists no more changes than this. */
export const CHANGES_KEPT = 500

export interface Iteration {
  number: number
  /** The gap that it worked on, or its task. */
  title: string
  startedAt: string
  /** `kept`: its work is in the folder, and not committed. `interrupted`: by Stop, a limit or a crash. */
  status: 'running' | 'committed' | 'kept' | 'unchanged' | 'interrupted' | 'failed'
  /** What is happening now: "Cleaning up". */
  activity: string | null
  /** The agent's last words. */
  summary: string
  /** Why it was sent back. The next iteration is told these. */
  reasons: string[]
  /** The tools that the agent's own CLI refused it. */
  denials: string[]
  /** The code checks. This key, like the others that say "gates", keeps its released name. */
  gates: CodeCheckResult[]
  skippedGates?: SkippedCodeCheck[]
  /** How it may have weakened the code checks. */
  weakened?: Weakening[]
  /** The subjects of the agent's own commits, which were taken off the branch. */
  takenBack?: string[]
  cost: Cost
  changes: Change[]
  /** The git trees that it began and ended with. */
  trees: { before: string; after: string | null } | null
  commit: string | null
  /** How many lines its transcript has. */
  lines: number
}

export interface Budget {
  runs: number
  maxRuns: number
  cost: Cost
  maxCost: number
  /** It stands still while the loop is paused or waits for a person. */
  elapsedMs: number
  maxTimeMs: number
}

/** One pass of the loop, from Start to its outcome. */
export interface LoopRun {
  id: string
  /** A run that release 0.1.0 stored has neither time. */
  startedAt?: string
  /** For a run that a crash interrupted, when that was found. */
  endedAt?: string
  pattern: Pattern
  agent: string
  hardware: boolean
  confined: boolean
  /** `limited`: waiting out a rate limit. `waiting`: for the operator. `prompting`: for a command. `interrupted`: its process died. */
  status: 'running' | 'pausing' | 'paused' | 'limited' | 'waiting' | 'prompting' | 'stopping' | 'interrupted' | 'ended'
  outcome: Outcome | null
  /** Why it ended or waits, and what would take it further. */
  reason: string
  /** What it ended on, when the outcome is `failed`. */
  failure: Failure | null
  budget: Budget
  /** The code checks before any work. */
  baseline: CodeCheckResult[]
  iterations: Iteration[]
  /** How the code checks may have been weakened since the work began, in this run or an earlier one. */
  weakened?: Weakening[]
  variants?: Variant[]
  units?: WorkUnit[]
  pulls?: Pull[]
  claw?: ClawView
}

export const isLooping = ({ status }: LoopRun): boolean => status !== 'ended' && status !== 'interrupted'

/** Whether a start with this pattern takes the last run up again, with what it had spent. */
export const resumes = (last: LoopRun | null, pattern: string | undefined): boolean =>
  last?.status === 'interrupted' && last.pattern === pattern

/** An id begins with the day. */
export const startOf = ({ id, startedAt, iterations }: LoopRun): string =>
  startedAt ?? iterations[0]?.startedAt ?? id.replace(/^(\d{4})(\d\d)(\d\d).*/, '$1-$2-$3T00:00:00.000Z')

/** What an agent asks of the operator. It approves nothing. */
export interface AgentRequest {
  at: string
  kind: 'approval' | 'question'
  text: string
}

export interface LoopView {
  run: LoopRun | null
  request: AgentRequest | null
}

/** A run that a later one has replaced. */
export interface PastRun {
  run: LoopRun
  /** What was still asked of the operator when the next run began. */
  request: AgentRequest | null
  /** What it was given on top of loop.yaml. */
  settings: LoopSettings
}

export type PastRunRow =
  | (Pick<LoopRun, 'id' | 'pattern' | 'agent' | 'status' | 'outcome'> & {
      startedAt: string
      iterations: number
      cost: Cost
    })
  | { id: string; failure: Failure }

/** What Start would do, before it is pressed. */
export interface LoopPlan {
  settings: LoopSettings
  /** What the last run was given on top of loop.yaml. */
  last: LoopSettings
  gates: { name: string; command: string }[]
  hardware: boolean
  confined: boolean
  /** Why loop.yaml cannot be read. */
  failure: Failure | null
}

/** The settings that loop.yaml, the environment and the operator may each give, as text. */
export const SETTING_NAMES = [
  'agent',
  'agent_command',
  'model',
  'pattern',
  'milestone',
  'max_runs',
  'max_cost',
  'max_time',
  'idle_time',
  'gate_time',
  'merge_strategy',
  'ci_retry_max',
  'ci_start_time',
  'inner',
  'claw_session',
  'worktree_setup',
  'spec',
  'count',
  'batch_size',
  'max_passes',
] as const
type SettingName = (typeof SETTING_NAMES)[number]
export type LoopSettings = Partial<Record<SettingName, string>>

/** A program and its arguments. A setting is text, so it holds them as a JSON array. */
export const commandWords = z.array(z.string().max(10_000)).min(1).max(1000)
export const commandSetting = (command: string | string[]): string =>
  Array.isArray(command) ? JSON.stringify(command) : command

const nothing = z.strictObject({})
const setting = z.string().max(10_000)
/** With no `run`, it is an iteration of the current one. */
const ofIteration = { run: z.string().max(100).optional(), iteration: z.int().positive() }
const words = z.string().trim().min(1, 'must not be empty').max(10_000)

export const LOOP_CALLS = {
  'loop.plan': nothing,
  'loop.start': z.strictObject({
    /** These outrank loop.yaml and the environment. */
    settings: z
      .strictObject({
        ...(Object.fromEntries(SETTING_NAMES.map((name) => [name, setting])) as Record<SettingName, typeof setting>),
        agent_command: z.union([setting, commandWords.transform(commandSetting)]),
      })
      .partial()
      .optional(),
    /** Wait at the review and at the sign-off, and then go on, instead of ending there. */
    wait: z.boolean().optional(),
    /** Commit the changes that are in the folder, instead of refusing to start. */
    commitFirst: z.boolean().optional(),
    /** The operator's word that a project which once had hardware has none now. */
    softwareOnly: z.boolean().optional(),
    /** The environment that agents and code checks inherit, where it is not the owner's. */
    env: z.record(z.string(), z.string()).optional(),
  }),
  /** A pause takes hold between two agents' turns. */
  'loop.pause': z.strictObject({ paused: z.boolean() }),
  'loop.steer': z.strictObject({ operator: words.max(200), text: words }),
  /** Settles when the loop's processes have gone. */
  'loop.stop': nothing,
  /** Runs the project's code checks, and no agent. */
  'loop.gates': nothing,
  /** One line for the `nanoclaw` prompt. It settles when that has been carried out. */
  'loop.command': z.strictObject({ text: words }),
  'loop.transcript': z.strictObject({ ...ofIteration, from: z.int().nonnegative() }),
  'loop.diff': z.strictObject({ ...ofIteration, path: z.string().min(1).max(4096) }),
  /** A page of the past runs, the newest first. */
  'loop.runs': z.strictObject({ skip: z.int().nonnegative().optional() }),
  'loop.pastRun': z.strictObject({ id: z.string().max(100) }),
  /** Takes an agent's request off the screen. */
  'loop.dismiss': nothing,
  /** One of AGENT_TOOLS, for an agent that the user runs by hand. `session` tells one such agent from the next. */
  'agent.call': z.strictObject({ session: z.string().max(100), tool: z.string().max(100), input: z.unknown() }),
}

export interface LoopResults {
  'loop.plan': LoopPlan
  /** `dropped`: what this start has left behind of an interrupted run. */
  'loop.start': { id: string; dropped: string[] }
  'loop.pause': null
  /** The H record. */
  'loop.steer': { id: string }
  'loop.stop': null
  'loop.gates': CodeCheckResult[]
  'loop.command': ClawReply
  'loop.transcript': TranscriptLine[]
  'loop.diff': Diff
  'loop.runs': { rows: PastRunRow[]; total: number }
  'loop.pastRun': PastRun
  'loop.dismiss': null
  'agent.call': ToolReply
}
