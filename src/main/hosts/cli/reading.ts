import type { Bridge, WorkspaceState } from '../../../shared/api'
import { call } from '../../../shared/call'
import { describeFailure } from '../../../shared/errors'
import { APPROVAL_STATUS_NAMES } from '../../../shared/model/gate'
import { haveSameSteps, PROCEDURE_KINDS, type Ruling } from '../../../shared/model/procedure'
import { describeBasis } from '../../../shared/model/project'
import type { WorkspaceListing } from '../../../shared/model/workspace'
import { shortWording } from '../../../shared/model/wording'
import { short } from '../../ledger/rows'
import { type Context, describeBench, describeResume, EXIT, type ExitCode } from './context'
import { runStatus } from './run-progress'
import { describeRulings, describeSteps } from './steps'
import { problemLines } from './merge'
import { indent } from './terminal'

type Listed = WorkspaceState & { listing: WorkspaceListing | null }

/** The topics, and the whole lists if they are `wanted`: only those of the records, or those of the problems too. */
async function stateOf(context: Context, wanted: 'records' | 'problems' | null = null): Promise<Listed> {
  const listed = async (workspace: Bridge): Promise<Listed> => ({
    ...(await call(workspace, 'workspace.state', {})),
    listing: wanted && (await call(workspace, 'workspace.listing', { unchecked: wanted === 'records' })),
  })
  const state = await context.attached('read', listed, true)
  // An expiry that has been seen is final, and only an owner can record that.
  return state.gate.grant?.status === 'expired' ? context.attached('halt', listed) : state
}

const IN_LOOP =
  "Inside the loop this command may not see the operator's station. Take the approval and the bench from the `status` tool."

export async function status(context: Context): Promise<ExitCode> {
  const { project, gate, bench, run, listing } = await stateOf(context, context.terminal.json ? 'records' : null)
  const running = runStatus(run)
  const { phase, phaseHolds, requirements, continuity, humanRequest, signOff, resumable } = project
  const { candidate, grant: approval, failure } = gate
  const inFlight = continuity.inFlight?.value ?? bench.interruption?.inFlight[0] ?? null
  context.terminal.result(
    {
      phase: phase?.value ?? null,
      phaseHolds,
      phaseSource: phase?.source ?? null,
      requirements: requirements.map(
        ({ id, status, stated, basis, by, note, criterion, definition, evidence, passedInSimulation, source }) => {
          return { id, status, stated, basis, by, note, criterion, definition, evidence, passedInSimulation, source }
        },
      ),
      run: running.json,
      history: gate.history,
      findings: signOff.findings,
      obstacles: signOff.obstacles,
      evidence: listing?.evidence,
      decisions: listing?.decisions,
      humanInputs: listing?.humanInputs,
      ...{
        inFlight,
        humanRequest: humanRequest?.value ?? null,
        bench: bench.state,
        devices: bench.devices,
        places: bench.places,
      },
      ...{ simulated: bench.simulated, candidate, grant: approval, failure, unread: listing?.unread },
    },
    [
      ...(process.env.BENCHGATE_LOOP ? [IN_LOOP] : []),
      project.title,
      `Phase: ${phase?.value ?? 'not stated'}${phaseHolds ? '' : ', which does not hold'}`,
      `Candidate: ${candidate ? short(candidate) : 'none'}${failure ? `. ${failure.message}` : ''}`,
      `Approval: ${approval ? `${APPROVAL_STATUS_NAMES[approval.status].toLowerCase()}, by ${approval.operator} (${approval.classes.join(', ')})` : 'none'}`,
      ...gate.history.due.map((reason) => `History: ${reason} Run \`benchgate merge\`.`),
      ...describeBench(bench),
      ...running.lines,
      ...(inFlight ? [`In flight: ${inFlight}`] : []),
      ...signOff.failingGates.map((name) => `! The code check "${name}" fails.`),
      ...signOff.findings.map(({ text, evidence, setAside }) =>
        `${setAside ? 'Set aside:' : '!'} ${text} ${evidence.join(', ')}`.trim(),
      ),
      ...requirements.flatMap((requirement) => {
        const { id, status, basis, passedInSimulation, note, lastFailed } = requirement
        const remark =
          describeBasis(requirement) || (passedInSimulation && status !== 'PASS' ? 'passed in simulation' : '')
        const line = `  ${id}  ${`${status}${remark && ` (${remark})`}`.padEnd(17)} ${shortWording(requirement)}`
        return note && (basis !== 'claimed' || lastFailed) ? [line, `      ${note}`] : [line]
      }),
      ...(resumable ? [describeResume(project, resumable)] : []),
      `Records: ${project.records.evidence} E, ${project.records.decisions} D, ${project.records.humanInputs} H`,
      ...(humanRequest ? ['Human action required:', indent(humanRequest.value, '  ')] : []),
    ],
  )
  return EXIT.good
}

export async function procedures(context: Context): Promise<ExitCode> {
  const { project, gate } = await stateOf(context)
  const { procedures: found, endings, rulings } = project
  if (gate.failure) context.terminal.say(`! ${describeFailure(gate.failure)}`)
  const passedOver = (kind: string): Ruling[] => rulings.filter((each) => each.kind === kind && !each.isStep)
  const lines = PROCEDURE_KINDS.flatMap((kind) => {
    const pinned = kind !== 'validation' && !haveSameSteps(found[kind], endings[kind]) && endings[kind]
    return [
      `${kind}: ${found[kind]?.sections.map(({ id }) => id).join(', ') ?? 'none found'}`,
      ...describeSteps(found[kind]?.steps ?? []),
      ...describeRulings(rulings.filter((each) => each.kind === kind && (each.unclear || !each.isStep))),
      ...(pinned
        ? [`Until the next approval, the ${kind} runs as it was approved:`, ...describeSteps(pinned.steps)]
        : []),
    ]
  })
  const listing = PROCEDURE_KINDS.map((kind) => [kind, found[kind] && { ...found[kind], passedOver: passedOver(kind) }])
  context.terminal.result(Object.fromEntries(listing), lines)
  return EXIT.good
}

export async function check(context: Context): Promise<ExitCode> {
  const { project, listing } = await stateOf(context, 'problems')
  const { problems, rulings } = { ...project, ...listing }
  const ok = problems.every(({ severity }) => severity !== 'error')
  const lines = problems.map(({ file, line, severity, message }) => `${file}:${line}: ${severity}: ${message}`)
  const passedOver = rulings.filter(({ isStep }) => !isStep)
  const notes = describeRulings(passedOver.filter(({ unclear }) => !unclear))
  context.terminal.result({ ok, problems, ...(passedOver.length > 0 && { passedOver }) }, [
    ...(lines.length ? lines : ['No problems found.']),
    ...(notes.length ? ['In the procedures, but not steps. `benchgate decide` takes one in:', ...notes] : []),
  ])
  return ok ? EXIT.good : EXIT.notPassed
}

export async function verify(context: Context): Promise<ExitCode> {
  const result = await context.call('read', 'ledger.verify', {})
  const { ok, entries, evidence, keys, problems, notes } = result
  context.terminal.result(result, [
    ...problemLines(problems),
    ...notes,
    ...keys.map((key) => `Signing key: ${key}`),
    `${ok ? 'Verified' : 'NOT verified'}. Ledger entries: ${entries}. Records and files: ${evidence}.`,
  ])
  return ok ? EXIT.good : EXIT.notPassed
}
