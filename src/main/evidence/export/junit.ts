import junit from 'junit-report-builder'
import { describeMeasurement } from '../../gate/reading'
import { allSteps, stepVerdict, wasPerformed } from '../../procedure/run-state'
import type { Dossier } from './dossier'

/** XML 1.0 cannot hold most control characters, even escaped. */
const legal = (text: string): string => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')

/** The requirements, the steps of the newest validation run, and whether the evidence verifies. */
export function junitReport({ project, runs, verification, unreadable }: Dossier): string {
  const builder = junit.newBuilder()
  const requirements = builder.testSuite().name('requirements')
  for (const { id, criterion, status, basis, note } of project.requirements) {
    const test = requirements.testCase().className('requirements')
    test.name(legal(`${id} ${criterion}${status === 'PASS' && basis !== 'verified' ? ` (${basis})` : ''}`))
    if (status === 'FAIL') test.failure(legal(note ?? 'FAIL'))
    else if (status !== 'PASS') test.skipped()
  }

  const run = runs.find(({ procedure }) => procedure === 'validation')
  if (run) {
    const name = `validation ${run.id}${run.simulated ? ' (simulation)' : ''}`
    const suite = builder.testSuite().name(name).timestamp(new Date(run.startedAt)).property('candidate', run.candidate)
    for (const [index, stepRun] of allSteps(run).entries()) {
      const { step, attempts } = stepRun
      const test = suite
        .testCase()
        .className(name)
        .name(legal(`${index + 1}. ${step.prose.replace(/\s+/g, ' ')}`))
      const last = attempts.at(-1)
      const readings = last?.measurements.filter(({ point, verdict }) => !point || verdict !== 'PASS') ?? []
      if (readings.length) test.standardOutput(legal(readings.map(describeMeasurement).join('\n')))
      if (!last || (index >= run.steps.length && !wasPerformed(stepRun))) test.skipped()
      else if (stepVerdict(stepRun) === 'FAIL') test.failure(legal(last.reason ?? 'FAIL'))
      else if (stepVerdict(stepRun) !== 'PASS') test.error(legal(last.reason ?? 'INCONCLUSIVE'))
    }
    // A run can fall short with no step to blame: when it was stopped between two, or checked nothing.
    const unblamed =
      run.verdict !== 'PASS' && allSteps(run).every((step) => !step.attempts.length || stepVerdict(step) === 'PASS')
    if (unblamed)
      suite
        .testCase()
        .className(name)
        .name('The run')
        .error(legal(`${run.verdict}. ${run.ending?.detail ?? ''}`))
  }

  const faults = [...verification.problems.map(({ file, message }) => `${file}: ${message}`), ...unreadable]
  if (faults.length)
    builder
      .testSuite()
      .name('evidence')
      .testCase()
      .className('evidence')
      .name('It is as it was signed')
      .failure(legal(faults.join(' ')))
  return builder.build()
}
