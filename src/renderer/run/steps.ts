import type { Run, StepRun } from '../../shared/model/run'

/** A step as it is listed: numbered within its procedure, under its section's title. */
export interface Listed {
  item: StepRun
  number: number
  label: string
}

export function numbered(items: StepRun[], noun: string): Listed[] {
  return items.map((item, at) => ({ item, number: at + 1, label: `${noun} ${at + 1} of ${items.length}` }))
}

/** A run's steps and then its shutdown, as `current` counts them. */
export function stepsOf(run: Run): Listed[] {
  return [...numbered(run.steps, 'Step'), ...numbered(run.shutdown, 'Shutdown step')]
}
