// Which runs need not be judged, because another stands for them? In a lot of thousands that is nearly all.
import { type RunResult, unitOf } from './results'

/** The ledger gives runs that came out alike the same objects. Any others are taken to differ. */
const areAlike = (a: RunResult, b: RunResult): boolean =>
  a.steps === b.steps && a.criteria === b.criteria && a.run.evidence.length > 0 && b.run.evidence.length > 0

const hasFailure = ({ steps }: RunResult): boolean =>
  steps.some(
    ({ verdict, parts = {} }) => verdict === 'FAIL' || Object.values(parts).some((part) => part.verdict === 'FAIL'),
  )

/** The next run says the same of the same unit. */
const isRepeated = (each: RunResult, next: RunResult | undefined): boolean =>
  next?.run.serial === each.run.serial &&
  next.run.place === each.run.place &&
  areAlike(each, next) &&
  !each.steps.some((step) => step.notApplicable)

/**
 * Fewer runs, from which the same is concluded. Of units that had one run each, with the same results and no failure,
 * the last stands for all and has the others as its `twins`. A run that names no unit bears on each, so it parts them.
 */
export function withoutAlike(all: RunResult[]): RunResult[] {
  const runs = all.filter((each, at) => !isRepeated(each, all[at + 1]))
  const counts = new Map<string | null, number>()
  for (const { run } of runs) counts.set(unitOf(run), (counts.get(unitOf(run)) ?? 0) + 1)
  const kept: RunResult[] = []
  const standing = new Map<RunResult['steps'], RunResult & { twins: string[] }>()
  for (const each of runs.reverse()) {
    const { serial } = each.run
    const isOnly = serial !== null && counts.get(serial) === 1
    const later = standing.get(each.steps)
    if (serial === null) standing.clear()
    if (isOnly && later && areAlike(each, later)) later.twins.push(serial)
    else if (isOnly && !hasFailure(each)) {
      const last = { ...each, twins: [] }
      standing.set(each.steps, last)
      kept.push(last)
    } else kept.push(each)
  }
  return kept.reverse()
}
