import { OUTCOME_NAMES } from '../../../shared/loop-need'
import type { Failure } from '../../../shared/errors'
import type { Iteration, LoopRun, LoopSettings, Pattern } from '../../../shared/model/loop'
import { passNumber, type WorkUnit } from '../../../shared/model/wide'
import { count } from '../../../shared/words'

const STATUS_NAMES: Record<Exclude<LoopRun['status'], 'ended'>, string> = {
  running: 'Running',
  pausing: 'Pausing',
  paused: 'Paused',
  limited: 'Rate-limited',
  waiting: 'Waiting for you',
  prompting: 'At the prompt',
  stopping: 'Stopping',
  interrupted: 'Interrupted',
}

export const standingOf = ({ status, outcome }: Pick<LoopRun, 'status' | 'outcome'>): string =>
  status === 'ended' ? OUTCOME_NAMES[outcome ?? 'failed'] : STATUS_NAMES[status]

export const ITERATION_NAMES: Record<Iteration['status'], string> = {
  running: 'Running',
  committed: 'Committed',
  kept: 'Not committed',
  unchanged: 'No change',
  interrupted: 'Interrupted',
  failed: 'Failed',
}

/** The reasons of an iteration that failed or was cut short say what happened, and judge no work. */
export const isSentBack = ({ status, reasons }: Iteration): boolean =>
  reasons.length > 0 && status !== 'interrupted' && status !== 'failed'

export function describeChanges({ status, trees, changes }: Iteration): string {
  if (trees?.after) return changes.length ? `${count(changes.length, 'file')} changed.` : 'Nothing has changed.'
  return status === 'running' ? 'Its changes are listed when the turn ends.' : 'Its changes have not been listed.'
}

const UNIT_NAMES: Record<Exclude<WorkUnit['status'], 'evicted'>, string> = {
  waiting: 'Waiting',
  working: 'Unfinished',
  queued: 'In the merge queue',
  landed: '✓ Landed',
  failed: 'Failed',
}

/** It names a pass only once that has begun. */
export function describeUnit(unit: WorkUnit, { iterations }: Pick<LoopRun, 'iterations'>): string {
  const { id, status, evictions } = unit
  if (status === 'evicted') return `Pass ${evictions.length} was evicted`
  const standing = iterations[(unit.iteration ?? 0) - 1]?.activity?.replace(`${id}: `, '') ?? UNIT_NAMES[status]
  return evictions.length && status !== 'failed' ? `${standing}, pass ${passNumber(unit)}` : standing
}

/** The settings that the form has a field for. */
export const SETTING_LABELS = {
  agent: 'Agent',
  agent_command: 'Command',
  pattern: 'Pattern',
  milestone: 'Milestone',
  inner: 'Inner loop',
  claw_session: 'Session',
  merge_strategy: 'Merge by',
  ci_retry_max: 'Repairs of a pull request',
  batch_size: 'Agents at once',
  max_runs: 'Iterations',
  max_cost: 'Cost, in dollars',
  max_time: 'Time',
} satisfies LoopSettings

const labelOf = (name: string): string | undefined => new Map(Object.entries(SETTING_LABELS)).get(name)

export const describeSetting = (name: keyof LoopSettings, settings: LoopSettings): string =>
  `${labelOf(name) ?? name} “${settings[name]}”`

/** The core names a setting by its key or its flag. An error in a file keeps the key, which is what the file has. */
export function inFormWords(failure: Failure | null): Failure | null {
  if (!failure || failure.source) return failure
  return {
    ...failure,
    message: failure.message.replace(/^[a-z_]+(?=: )/, (name) => labelOf(name) ?? name),
    next: failure.next.replace(/with (--agent or )?--agent-command/, 'under “Agent”'),
  }
}

export function reasonOf({ outcome, reason, failure }: LoopRun): string {
  // A cause may end with what a program printed, so the next step gets a line of its own.
  if (failure?.next) return reason.replace(` ${failure.next}`, () => `\n${failure.next}`)
  if (outcome !== 'limit') return reason
  return reason.replace(/(?<=raise )max_[a-z]+/, (name) => `the limit under “${labelOf(name) ?? name}”`)
}

export const AGENT_NAMES = { claude: 'Claude Code', codex: 'Codex', gemini: 'Gemini CLI' }

export const PATTERN_USES: Record<Pattern, string> = {
  sequential: 'One agent at a time takes the next gap. Pick this if you are not sure.',
  continuous: 'Each change gets a branch and a pull request, and is merged when CI passes.',
  nanoclaw: 'You say what comes next, at a prompt.',
  infinite: 'Several agents each answer the spec their own way, for you to compare. Nothing is merged.',
  ralphinho: 'The spec is divided into units, which are built side by side, reviewed and merged.',
  milestone: 'An Architect, an Implementer and a Test Evaluator work in turn, against a contract.',
}
