import { countIn, judgedNothing, NOTHING_JUDGED, type Run } from '../../shared/model/run'

/** Why a run that passed does not pass its unit. */
export function doubtOf(run: Run): string | null {
  if (run.verdict !== 'PASS') return null
  if (judgedNothing(run)) return NOTHING_JUDGED
  return run.steps.filter(({ setUp }) => !setUp).length < countIn(run) ? 'Only some of the steps were run.' : null
}
