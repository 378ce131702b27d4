import { OUTCOME_NAMES } from '../../../shared/loop-need'
import type { Iteration, LoopRun } from '../../../shared/model/loop'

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
