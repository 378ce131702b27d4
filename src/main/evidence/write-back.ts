import type { JudgedRequirement } from '../../shared/model/project'
import type { Run, StepRun } from '../../shared/model/run'
import type { Requirement, RequirementStatus } from '../../shared/model/workspace'
import type { EventOf, StepResult } from '../ledger/events'
import type { Ledger } from '../ledger/ledger'
import type { Journalled } from '../procedure/journal'
import { allSteps, isChecked, stepVerdict, wasPerformed } from '../procedure/run-state'
import { type Inline, setPhase, setRequirement } from '../workspace/edit'
import { readStatedRequirements } from '../workspace/summary'
import { filesOf, runFile, saveRunFiles } from './artifacts'
import { recordEvidence } from './record-evidence'
import { conclude } from './requirements'
import { describeRun, listed } from './run-record'

export function evidenceLinks(ledger: Ledger, ids: string[]): Inline[] {
  const link = (id: string): Inline => {
    const file = ledger.state.evidence.get(id)?.file
    return file ? { link: `${file}#${id.toLowerCase()}`, label: id } : id
  }
  return listed(ids.map(link))
}

/** A step that the operator stopped in, with nothing amiss so far, says nothing for or against a requirement. */
function resultsOf(run: Run): StepResult[] {
  const wasCutShort = ({ attempts }: StepRun): boolean =>
    run.ending?.cause !== 'failed' &&
    attempts.every(
      ({ outcome, measurements }) =>
        outcome === 'interrupted' && measurements.every(({ verdict }) => verdict === 'PASS'),
    )
  return allSteps(run)
    .filter((step) => wasPerformed(step) && !wasCutShort(step))
    .map((step) => ({ key: step.step.key, verdict: stepVerdict(step), checked: isChecked(step) }))
}

/** The statuses that a real run changes. */
function changesOf(ledger: Ledger, journalled: Journalled, requirements: Requirement[]): EventOf<'requirement'>[] {
  const { run, criteria, bearing } = journalled
  const tried = resultsOf(run).map(({ key }) => key)
  return requirements.flatMap(({ id: requirement, status: stated }) => {
    const [criterion, steps] = [criteria[requirement], bearing[requirement]]
    if (run.simulated || !criterion || !steps?.some((key) => tried.includes(key))) return []
    const question = { requirement, criterion, candidate: run.candidate, simulated: false, steps }
    const { verdict, evidence } = conclude(ledger.state.runs, question)
    if (verdict === null || (verdict === 'INCONCLUSIVE' && (stated === 'FAIL' || stated === 'BLOCKED'))) return []
    const status: RequirementStatus = verdict === 'INCONCLUSIVE' ? 'UNTESTED' : verdict
    return [{ type: 'requirement', requirement, status, candidate: run.candidate, criterion, evidence, carried: null }]
  })
}

/** Writes an ended run's artifacts and record, and only then STATE.md, so that it never cites what is not there. */
export async function recordRun(root: string, ledger: Ledger, journalled: Journalled): Promise<void> {
  const { run, criteria } = journalled
  const recorded = ledger.state.runs.find((entry) => entry.run.id === run.id)?.run
  if (!recorded) {
    const signed = [...ledger.state.evidence.values()].find(({ artifacts }) =>
      artifacts.some(({ path }) => path === runFile(run.id)),
    )
    if (!signed) await saveRunFiles(root, run)
    run.evidence = [signed?.record ?? (await recordEvidence(root, ledger, describeRun(run), filesOf(run)))]
    const { id, procedure, startedAt, verdict, simulated, serial, candidate, evidence } = run
    const summary = { id, procedure, startedAt, verdict, simulated, serial, candidate, evidence }
    await ledger.append({
      type: 'run-end',
      run: summary,
      ending: run.ending?.cause ?? 'crash',
      steps: resultsOf(run),
      criteria,
    })
  }
  for (const change of changesOf(ledger, journalled, await readStatedRequirements(root))) {
    await ledger.append(change)
    await setRequirement(root, change.requirement, {
      status: change.status,
      evidence: evidenceLinks(ledger, change.evidence),
    })
  }
  await ledger.publish()
}

/** Takes out of STATE.md each PASS that no longer holds, and a VALIDATED that rested on one. */
export async function writeStaleness(
  root: string,
  ledger: Ledger,
  requirements: JudgedRequirement[],
  validated: boolean,
): Promise<void> {
  for (const { id, stated, status, basis } of requirements) {
    if (stated === status) continue
    const links = evidenceLinks(ledger, ledger.state.requirements.get(id)?.evidence ?? [])
    await setRequirement(root, id, { status, evidence: basis === 'stale' ? [...links, ' (stale)'] : links })
  }
  const overturned = requirements.some(({ id, status }) => status !== 'PASS' && ledger.state.requirements.has(id))
  if (validated && overturned) await setPhase(root, 'HARDWARE_VALIDATION')
}
