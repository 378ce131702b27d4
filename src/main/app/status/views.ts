import { toFailure } from '../../../shared/errors'
import type { BenchView, Interruption } from '../../../shared/model/bench'
import type { GateState, ApprovalView } from '../../../shared/model/gate'
import type { Step } from '../../../shared/model/procedure'
import type { ProjectState } from '../../../shared/model/project'
import type { ListedRun, Run, RunSummary } from '../../../shared/model/run'
import type { Problem } from '../../../shared/model/workspace'
import { isGatable } from '../../bench/gated/gateway'
import { idleTripView } from '../../bench/trips'
import { allowsGated, approvedDevice, type ApprovalRecord, statusOf } from '../../gate/approval'
import { passedUnjudged, type RunResult } from '../../gate/results'
import { worstState } from '../../gate/safety'
import { pinnedSetup } from '../../instruments/setup'
import type { Latest } from '../../ledger/state'
import { allSteps } from '../../procedure/run-state'
import { serialReading } from '../../instruments/under-test'
import { variantsOf } from '../../procedure/variants'
import type { Core } from '../core/core'
import { procedureViews } from './procedures'
import { requirementsOf, resumableOf, signOffOf } from './verdicts'

const TOPIC_RUNS = 100

const listed = (result: RunResult): ListedRun =>
  passedUnjudged(result) ? { ...result.run, judgedNothing: true } : result.run

export function projectView(core: Core): ProjectState {
  const { workspace, sections, problems } = core.project
  const requirements = requirementsOf(core)
  const overturned = requirements
    .filter(({ stated, status }) => stated !== status)
    .map(({ id, source, note }): Problem => ({
      ...source,
      severity: 'error',
      rule: 'stale-pass',
      message: `${id}: ${note}`,
    }))
  const signOff = signOffOf(core, requirements)
  return {
    ...workspace.reading,
    root: core.site.root,
    phaseHolds: workspace.reading.phase?.value !== 'VALIDATED' || signOff.validated,
    requirements,
    ...procedureViews(core),
    sections,
    problems: [...problems, ...overturned],
    runs: core.ledger.state.runs.map(listed).reverse(),
    variants: variantsOf(core.project.procedures.validation?.steps ?? []).names,
    readsSerial: serialReading(core.project.setup?.devices ?? []) !== null,
    labgrid: core.project.setup?.labgrid ?? null,
    runCount: core.ledger.state.runs.length,
    signOff,
    resumable: resumableOf(core),
  }
}

/** The same with few runs, so that what is sent at each change does not grow with them. */
export function projectTopic(core: Core): ProjectState {
  const view = projectView(core)
  const own = (simulated: boolean): RunSummary | undefined =>
    view.runs.find(
      (run) =>
        run.procedure === 'validation' && run.candidate === core.project.candidate?.hash && run.simulated === simulated,
    )
  const telling = [view.runs.find(({ procedure }) => procedure === 'validation'), own(false) ?? own(true)]
  return { ...view, runs: view.runs.filter((run, at) => at < TOPIC_RUNS || telling.includes(run)) }
}

export function approvalView({ project, amendment, ledger }: Core, record: ApprovalRecord): ApprovalView {
  const amended = amendment ? { ...record, approval: { ...record.approval, terms: amendment.terms } } : record
  const { id, operator, candidate, devices, classes, confined, expiresAt, uses, leases, agents, standing } =
    record.approval
  const limits = devices.map(({ name, limits }) => [
    name,
    Object.fromEntries(limits.map(({ operation, band }) => [operation, band.text])),
  ])
  return {
    id,
    operator,
    candidate,
    classes,
    expiresAt,
    leases,
    gated: allowsGated(record.approval),
    gatable: pinnedSetup(record.approval).devices.flatMap((device) =>
      isGatable(device) && approvedDevice(record.approval, device.name) ? device.name : [],
    ),
    agents,
    standing,
    status: statusOf(amended, project.candidate, Date.now()),
    at: record.at,
    devices: devices.map(({ name }) => name),
    limits: Object.fromEntries(limits) as ApprovalView['limits'],
    sections: confined?.sections ?? null,
    usesLeft: uses === null ? null : uses - record.used,
    tripsFired: record === ledger.state.newest ? [...ledger.state.tripsFired.values()] : [],
  }
}

export function gateView(core: Core): GateState {
  const { project, ledger, station } = core
  const failure = ledger.failure ?? project.failure
  return {
    candidate: project.candidate?.hash ?? null,
    failure: failure && toFailure(failure),
    grant: ledger.state.newest && approvalView(core, ledger.state.newest),
    entries: ledger.entries.length,
    station: station.key.public.fingerprint,
    history: core.history.view,
  }
}

export function interruptionOf(runs: Run[], { sends, takeover, rescues }: Latest): Interruption {
  const [run] = runs
  const stepOf = (each: Run): Step | undefined =>
    each.current === null ? undefined : allSteps(each)[each.current]?.step
  const describe = (each: Run): string => {
    const step = stepOf(each)
    return `The ${each.procedure} run ${each.id}${each.place ? ` at ${each.place}` : ''}${step ? `, in this step: ${step.prose}` : ''}`
  }
  const rescued = rescues.flatMap(({ device, state, log = [] }) => [
    `${device}: ${state}`,
    ...log.map((line) => `  ${line}`),
  ])
  const inFlight = [
    ...runs.map(describe),
    ...sends.map(({ at, wire, device }) => `${at}: ${wire.join('; ')} to ${device}`),
  ]
  return {
    run: run?.id ?? null,
    inFlight,
    step: (run && stepOf(run)?.key) ?? null,
    guardian: takeover ? [`${takeover.at}: Benchgate ${takeover.cause}, and the guardian took over`, ...rescued] : [],
  }
}

export function benchView({ bench, project, simulators, journals, ledger, places, sideBySide }: Core): BenchView {
  const devices = bench.describe(project.setup?.devices ?? [])
  const simulated = devices.some((device) => device.simulated)
  const firedAtPlaces = sideBySide?.runs.flatMap(({ trips = [] }) => trips.filter(({ fired }) => fired)) ?? []
  const watched = bench.trips.some(({ status }) => status !== 'idle')
  return {
    state: worstState(devices.map(({ state }) => state)),
    devices,
    trips: [
      ...(watched ? bench.trips : (project.setup?.trips ?? []).map(idleTripView)),
      ...bench.unseenTrips,
      ...firedAtPlaces,
    ],
    places: places.states,
    simulated,
    faults: simulated ? simulators.faults() : [],
    interruption: bench.outputs.crashed
      ? interruptionOf(
          journals.interrupted.map(({ run }) => run),
          ledger.state.latest,
        )
      : null,
  }
}
