import junit from 'junit-report-builder'
import { calibrationFaults } from '../../../shared/model/calibration'
import { describeBasis } from '../../../shared/model/project'
import { isNotApplicable, numberIn, type Run } from '../../../shared/model/run'
import { shortWording } from '../../../shared/model/wording'
import { describeMeasurement } from '../../gate/reading'
import { allSteps, stepVerdict, wasPerformed } from '../../procedure/run-state'
import type { Dossier } from './dossier'
import { shortfallOf, titleOf } from './records'
import { describeScope } from './scope'

/** XML 1.0 cannot hold most control characters, even escaped. */
const legal = (text: string): string => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')

type Builder = ReturnType<typeof junit.newBuilder>

function addRun(builder: Builder, run: Run): void {
  const name = `${run.procedure} ${run.id}${run.simulated ? ' (simulation)' : ''}`
  const suite = builder.testSuite().name(name).timestamp(new Date(run.startedAt)).property('candidate', run.candidate)
  if (run.serial !== null) suite.property('unit', legal(run.serial))
  if (run.lot) suite.property('lot', legal(run.lot))
  if (run.variant) suite.property('variant', legal(run.variant))
  for (const fault of calibrationFaults(run.devices)) suite.property('calibration', legal(fault))
  for (const [index, stepRun] of allSteps(run).entries()) {
    const { step, attempts } = stepRun
    const test = suite
      .testCase()
      .className(name)
      .name(legal(`${numberIn(run, index)}. ${step.prose.replace(/\s+/g, ' ')}`))
    const last = attempts.at(-1)
    const readings = last?.measurements.filter(({ point, verdict }) => !point || verdict !== 'PASS') ?? []
    if (readings.length) test.standardOutput(legal(readings.map(describeMeasurement).join('\n')))
    if (!last || run.unearned || isNotApplicable(stepRun) || (index >= run.steps.length && !wasPerformed(stepRun)))
      test.skipped()
    else if (stepVerdict(stepRun) === 'FAIL') test.failure(legal(last.reason ?? 'FAIL'))
    else if (stepVerdict(stepRun) !== 'PASS') test.error(legal(last.reason ?? 'INCONCLUSIVE'))
  }
  // A run can fall short with no step to blame: when it was stopped between two, or checked nothing.
  const unblamed =
    run.verdict !== 'PASS' &&
    (run.unearned ||
      allSteps(run).every((step) => !step.attempts.length || isNotApplicable(step) || stepVerdict(step) === 'PASS'))
  if (unblamed)
    suite
      .testCase()
      .className(name)
      .name('The run')
      .error(legal(`${run.verdict}. ${run.ending?.detail ?? ''}`))
}

/** A case for each record that has a verdict, with its table. Only a real one can pass. */
function addRecords(builder: Builder, { scope, records, failedRecords, candidate }: Dossier): void {
  const judged = [...new Set([...records, ...failedRecords])].filter(({ verdict }) => verdict)
  const suite = judged.length > 0 ? builder.testSuite().name('recordings') : null
  for (const record of judged) {
    const { id, verdict, simulated, head, rows } = record
    const isPast = scope.of === 'counted' && record.candidate !== candidate
    const remark = simulated ? ' (simulation)' : isPast ? ' (earlier candidate)' : ''
    const lines = [`${verdict}${remark}`, shortfallOf(record), ...[head, ...rows].map((row) => row.join(' | '))]
    const test = suite
      ?.testCase()
      .className('recordings')
      .name(legal(`${id} ${titleOf(record)}${remark}`))
      .standardOutput(legal(lines.join('\n')))
    if (isPast || verdict === 'recorded' || (simulated && verdict === 'PASS')) test?.skipped()
    else if (verdict === 'FAIL') test?.failure(legal(shortfallOf(record)))
    else if (verdict === 'INCONCLUSIVE') test?.error(legal(shortfallOf(record)))
  }
}

/** The requirements, the findings, the steps of the runs, the recordings, and whether the evidence verifies. */
export function junitReport(dossier: Dossier): string {
  const { scope, project, runs, leftOut, verification, unreadable } = dossier
  const builder = junit.newBuilder()
  const requirements = builder.testSuite().name('requirements')
  if (scope.of !== 'counted') requirements.property('scope', legal(describeScope(scope)))
  if ('name' in scope && leftOut.length) requirements.property('left out', leftOut.join('. '))
  for (const requirement of project.requirements) {
    const { id, status, basis, by, note } = requirement
    const test = requirements.testCase().className('requirements')
    const isPlain = status !== 'PASS' || (basis === 'verified' && by === 'measured')
    // A CI server follows a test by its name, so the usual cases keep theirs.
    const remark = basis === 'verified' ? describeBasis(requirement) : basis
    test.name(legal(`${id} ${shortWording(requirement)}${isPlain ? '' : ` (${remark})`}`))
    if (status === 'FAIL') test.failure(legal(note ?? 'FAIL'))
    else if (status !== 'PASS') test.skipped()
    else if (note) test.standardOutput(legal(note))
  }

  // Unless a scope is named, a CI server gets the last validation alone.
  const last = runs.filter(({ procedure }) => procedure === 'validation').slice(0, 1)
  const detailed = scope.of === 'counted' ? last : runs
  const { failingGates: failingCodeChecks } = project.signOff
  // Such a run has a suite of its own, in which its failure is counted.
  const findings = project.signOff.findings.filter(
    ({ id, setAside }) => setAside || !detailed.some((run) => run.id === id && run.verdict !== 'PASS'),
  )
  const found = findings.length + failingCodeChecks.length > 0 ? builder.testSuite().name('findings') : null
  for (const name of failingCodeChecks)
    found
      ?.testCase()
      .className('findings')
      .name(legal(`The code check "${name}"`))
      .failure('It fails.')
  for (const { id, text, evidence, setAside, passedSince } of findings) {
    const test = found
      ?.testCase()
      .className('findings')
      .name(legal(`${evidence.join(', ')} ${text}`.trim()))
    if (setAside) test?.skipped().standardOutput(legal(`Set aside by ${setAside.operator}: ${setAside.reason}`))
    else if (passedSince) test?.skipped()
    else if (project.runs.some((each) => each.id === id && each.verdict === 'INCONCLUSIVE')) test?.error(legal(text))
    else test?.failure(legal(text))
  }

  for (const run of detailed) addRun(builder, run)
  addRecords(builder, dossier)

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
