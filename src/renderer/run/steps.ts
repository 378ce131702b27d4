import { countIn, type Run, type StepRun } from '../../shared/model/run'

/** A step as it is listed: numbered within its procedure, under its section's title. */
export interface Listed {
  item: StepRun
  number: number
  label: string
}

export function numbered(items: StepRun[], noun: string, count: number = items.length): Listed[] {
  return items.map((item, at) => {
    const number = item.number ?? at + 1
    return { item, number, label: `${noun} ${number} of ${count}` }
  })
}

/** A run's steps and then its shutdown, as `current` counts them. */
export function stepsOf(run: Run): Listed[] {
  return [...numbered(run.steps, 'Step', countIn(run)), ...numbered(run.shutdown, 'Shutdown step')]
}
