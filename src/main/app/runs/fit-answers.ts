// Answers that would pass a unit which has not earned it. The question stands after each.
import { BenchError } from '../../../shared/errors'
import type { Run } from '../../../shared/model/run'
import { looksScanned } from '../../../shared/scan'
import { type RunResult, standingFailure } from '../../gate/results'
import type { Response } from '../../procedure/prompts'

/** A label of digits would pass a limit such as "at least 100 MΩ". */
function requireNoScan({ serial, prompt }: Run, answer: Response): void {
  const isText = prompt?.kind === 'reading' && !prompt.unit && prompt.limit?.kind !== 'band'
  const typed = answer.kind === 'reading' ? [answer.text] : answer.kind === 'done' ? (answer.readings ?? []) : []
  const scan = serial !== null && !isText && typed.find((text) => text && looksScanned(text, serial))
  if (!scan) return
  const next = 'Type the reading. If that is the reading, add its unit or a decimal point.'
  throw new BenchError('input', `${scan} looks like a scanned serial number.`, next)
}

/** The run would pass, and the unit would still have failed. */
function requireApplicable(run: Run, earlier: RunResult[]): void {
  const key = run.rehearsal ? undefined : run.steps[run.current ?? -1]?.step.key
  const failure = key && run.serial !== null && standingFailure(earlier, run, key)
  if (!failure) return
  const message = `Unit ${run.serial} failed this step in ${failure.run.evidence.join(', ')}, so it applies.`
  throw new BenchError('input', message, 'Carry it out, or skip it.')
}

export function requireFit(run: Run, answer: Response, earlier: RunResult[]): void {
  if (answer.kind === 'not-applicable') requireApplicable(run, earlier)
  else requireNoScan(run, answer)
}
