import { OUTCOME_NAMES } from '../../../shared/loop-need'
import type { Iteration, LoopRun, Pattern } from '../../../shared/model/loop'

const STATUS_NAMES: Record<Exclude<LoopRun['status'], 'ended'>, string> = {
  running: 'Running',
  pausing: 'Pausing after this turn',
  paused: 'Paused',
  limited: 'Rate-limited',
  waiting: 'Waiting for you',
  prompting: 'At the prompt',
  stopping: 'Stopping',
  interrupted: 'Interrupted',
}

export const standingOf = ({ status, outcome }: LoopRun): string =>
  status === 'ended' ? OUTCOME_NAMES[outcome ?? 'failed'] : STATUS_NAMES[status]

export const ITERATION_NAMES: Record<Iteration['status'], string> = {
  running: 'Running',
  committed: 'Committed',
  kept: 'Not committed',
  unchanged: 'No change',
  interrupted: 'Interrupted',
  failed: 'Failed',
}

export const PATTERN_USES: Record<Pattern, string> = {
  sequential: 'One agent at a time takes the next gap. Pick this if you are not sure.',
  continuous: 'Each change gets a branch and a pull request, and is merged when CI passes.',
  nanoclaw: 'You say what comes next, at a prompt.',
  infinite: 'Several agents each answer the spec their own way, for you to compare. Nothing is merged.',
  ralphinho: 'The spec is divided into units, which are built side by side, reviewed and merged.',
  milestone: 'An Architect, an Implementer and a Test Evaluator work in turn, against a contract.',
}
