import { countIn, judgedNothing, NOTHING_JUDGED, type Run, type StepRun, type Verdict } from './run'

/** What one run says of its unit. */
export interface UnitResult {
  /** Null until the run has ended. */
  verdict: Verdict | null
  /** Why a run that passed does not pass its unit. */
  doubt: string | null
  marginal: boolean
}

export function isMarginal({ attempts }: StepRun): boolean {
  const last = attempts.at(-1)
  return last?.verdict === 'PASS' && last.measurements.some(({ marginal }) => marginal)
}

export function unitResultOf(run: Run | null): UnitResult {
  const verdict = run?.status === 'ended' ? run.verdict : null
  if (!run || verdict !== 'PASS') return { verdict, doubt: null, marginal: false }
  const isWhole = run.steps.filter(({ setUp }) => !setUp).length >= countIn(run)
  const doubt = judgedNothing(run) ? NOTHING_JUDGED : isWhole ? null : 'Only some of the steps were run.'
  return { verdict: doubt ? 'INCONCLUSIVE' : verdict, doubt, marginal: !doubt && run.steps.some(isMarginal) }
}
