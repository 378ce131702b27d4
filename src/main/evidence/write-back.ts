import type { Step } from '../../shared/model/procedure'
import { describeBasis, type Finding, type JudgedRequirement, type Judgement } from '../../shared/model/project'
import type { Ledger } from '../ledger/ledger'
import type { Journalled } from '../procedure/journal'
import { hashReport, type Inline, setPhase, setRequirement, withdrawResult } from '../workspace/edit'
import { readStatedRequirements } from '../workspace/summary'
import { filesOf, runFile, saveRunFiles } from './artifacts'
import { recordEvidence } from './record-evidence'
import { statusesAfter } from './requirements'
import { describeRun, listed } from './run-record'
import { resultsOf, shortfallOf } from './step-results'

const MAX_CITED = 10

export function evidenceLinks(ledger: Ledger, ids: string[]): Inline[] {
  const link = (id: string): Inline => {
    const file = ledger.state.evidence.get(id)?.file
    return file ? { link: `${file}#${id.toLowerCase()}`, label: id } : id
  }
  return listed(ids.map(link))
}

/** The evidence cell of a status in STATE.md, which tells a measurement from the operator's word. */
export function evidenceCell(
  ledger: Ledger,
  { backing, basis, by }: Pick<Judgement, 'backing' | 'basis' | 'by'>,
): Inline[] {
  const remark = basis === 'verified' && by === 'measured' ? '' : describeBasis({ basis, by })
  return [...evidenceLinks(ledger, backing.slice(-MAX_CITED)), ...(remark ? [` (${remark})`] : [])]
}

/** Writes an ended run's artifacts and record, and only then STATE.md, so that it never cites what is not there. */
export async function recordRun(root: string, ledger: Ledger, journalled: Journalled, steps: Step[]): Promise<void> {
  const { run, criteria } = journalled
  const recorded = ledger.state.runs.find((entry) => entry.run.id === run.id)?.run
  if (!recorded) {
    const signed = [...ledger.state.evidence.values()].find(({ artifacts }) =>
      artifacts.some(({ path }) => path === runFile(run.id)),
    )
    if (!signed) await saveRunFiles(root, run)
    run.evidence = [signed?.record ?? (await recordEvidence(root, ledger, describeRun(run), filesOf(run)))]
    const { id, procedure, startedAt, verdict, simulated, serial, lot, variant, place, candidate, evidence } = run
    const summary = { id, procedure, startedAt, verdict, simulated, serial, lot, variant, place, candidate, evidence }
    await ledger.append({
      type: 'run-end',
      run: summary,
      ending: run.ending?.cause ?? 'crash',
      steps: resultsOf(run),
      criteria,
      ...(!simulated && { detail: shortfallOf(run), report: await hashReport(root) }),
    })
  }
  for (const { by, ...signed } of statusesAfter(journalled, ledger.state, await readStatedRequirements(root), steps)) {
    await ledger.append(signed)
    const evidence = evidenceCell(ledger, { backing: signed.evidence, basis: 'verified', by })
    await setRequirement(root, signed.requirement, { status: signed.status, evidence })
  }
  await ledger.publish()
}

/** Takes out of STATE.md each PASS that no longer holds, and a VALIDATED that rested on one. */
export async function writeStaleness(
  root: string,
  ledger: Ledger,
  requirements: JudgedRequirement[],
  findings: Finding[],
  validated: boolean,
): Promise<void> {
  for (const requirement of requirements) {
    const { id, stated, status } = requirement
    if (stated !== status) await setRequirement(root, id, { status, evidence: evidenceCell(ledger, requirement) })
  }
  const overturned = [
    ...requirements.flatMap(({ id, status }) =>
      status !== 'PASS' && ledger.state.requirements.has(id) ? `${id} is ${status}.` : [],
    ),
    ...findings.flatMap(({ text, setAside }) => (setAside ? [] : text)),
  ]
  if (overturned.length === 0) return
  if (validated) await setPhase(root, 'HARDWARE_VALIDATION')
  await withdrawResult(root, overturned.slice(0, MAX_CITED).join(' '))
}
