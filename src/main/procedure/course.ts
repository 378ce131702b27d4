import type { Params } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { Procedure, Step } from '../../shared/model/procedure'
import { pinnedSetup } from '../bench/bench'
import type { Device } from '../instruments/model'
import { notLive, statusOf } from '../gate/decide'
import type { Grant, Purpose } from '../ledger/events'
import type { LedgerState } from '../ledger/state'
import { devicesOf, isCovered, type PlannedStep, planSteps, requireAllowed, requireTime } from './plan'
import { restoreStep } from './restore'
import type { Core } from '../app/core/core'
import { NO_GRANT, openGrant, stepsIn } from '../app/approval/grants'
import { type Project, requireSound } from '../app/core/project'

type Start = Params<'run.start'>

/** A run that the gate has let through. */
export interface Cleared {
  grant: Grant
  purpose: Purpose
  candidate: string
  /** All the bench's devices, as this run sees them. */
  devices: Device[]
  steps: PlannedStep[]
  shutdown: PlannedStep[]
}

function requireProcedure({ procedures }: Project, { procedure: kind }: Start): Procedure {
  const procedure = procedures[kind]
  if (procedure?.steps.length) return procedure
  const next = `Write it under a heading "${kind}" in outputs/REPORT.md, or point at its section in the console.`
  throw new BenchError('input', `The workspace has no ${kind} procedure.`, next)
}

function chosenSteps(procedure: Procedure, { sections, from }: Start): Step[] {
  const steps = sections ? stepsIn(procedure, sections).steps : procedure.steps
  const first = from ? steps.findIndex(({ key }) => key === from) : 0
  if (first < 0 || steps.length === 0)
    throw new BenchError('input', 'That step is not in the procedure.', 'Pick another.')
  return steps.slice(first)
}

/** A shutdown or a rollback as it was approved, whatever has become of the workspace and the grant since. */
function pinned({ project, ledger }: Core, approved: Grant, start: Start, kind: 'shutdown' | 'rollback'): Cleared {
  const { devices } = pinnedSetup(approved)
  // The steps are pinned, but the code that they would run is not.
  const grant = { ...approved, leases: approved.leases && project.candidate?.hash === approved.candidate }
  const steps = kind === 'rollback' ? rollbackSteps(ledger.state, approved) : grant.shutdown
  const shutdown = kind === 'rollback' ? planSteps(grant.shutdown, devices) : []
  return {
    grant,
    purpose: kind,
    candidate: grant.candidate,
    devices,
    steps: planSteps(
      chosenSteps({ kind, chosen: false, sections: project.procedures[kind]?.sections ?? [], steps }, start),
      devices,
    ),
    shutdown,
  }
}

function rollbackSteps(state: LedgerState, grant: Grant): Step[] {
  const restore = restoreStep(state, grant, pinnedSetup(grant).devices)
  return restore ? [restore, ...grant.rollback] : grant.rollback
}

function current(read: Project, start: Start, grant: Grant): Cleared {
  const project = requireSound(read)
  const { devices } = project.setup
  const isShutdown = start.procedure === 'shutdown'
  return {
    grant,
    purpose: isShutdown ? 'shutdown' : 'work',
    candidate: project.candidate.hash,
    devices,
    steps: planSteps(chosenSteps(requireProcedure(project, start), start), devices),
    shutdown: isShutdown ? [] : planSteps(grant.shutdown, devices),
  }
}

function underGrant(core: Core, project: Project, start: Start): Cleared {
  const { procedure: kind } = start
  const record = core.ledger.state.newest
  const status = record ? statusOf(record, project.candidate, Date.now()) : 'none'
  if (record && kind === 'shutdown' && record.grant.shutdown.length) return pinned(core, record.grant, start, kind)
  if (record && kind === 'rollback' && rollbackSteps(core.ledger.state, record.grant).length) {
    if (status === 'live') return { ...pinned(core, record.grant, start, kind), purpose: 'work' }
    if (start.confirmLapsed) return pinned(core, record.grant, start, kind)
    const next = 'Confirm, in the console or on a terminal, to roll back as it was approved.'
    throw new BenchError('refused', notLive(status).message, next)
  }

  // A fault in the files is named before the lack of an approval, since it has to be mended first.
  const ungranted = current(project, start, NO_GRANT)
  if (core.ledger.failure) throw core.ledger.failure
  if (!record || status !== 'live') {
    // Anyone may read out how to shut down or roll back: the steps that need a device are left out.
    const byHand = devicesOf(ungranted.steps).length === 0 || (kind === 'shutdown' && start.attended)
    if (kind !== 'validation' && byHand) return { ...ungranted, purpose: 'shutdown' }
    throw notLive(status === 'live' ? 'none' : status)
  }

  const { grant } = record
  const confined = kind === 'validation' ? grant.confined : null
  const cleared = current(project, { ...start, sections: start.sections ?? confined?.sections }, grant)
  const outside = confined && cleared.steps.find(({ step }) => !confined.steps.includes(step.key))
  if (outside) {
    const next = `Run only ${confined.sections.join(', ')}, or approve this section too.`
    throw new BenchError('refused', 'The approval does not cover this step.', next, outside.step.source)
  }
  requireTime(grant, cleared.steps, Date.now())
  return cleared
}

export function requireReconciled({ bench }: Core): void {
  if (!bench.crashed) return
  const next =
    'Look at the bench and record what you find, in the console or with `benchgate reconcile`. Stop runs the safe lists.'
  throw new BenchError('refused', 'Benchgate last ended with the bench armed.', next)
}

/** Settles what a run will do and on whose word, or throws why it may not start. No device is touched. */
export function clearRun(core: Core, project: Project, start: Start): Cleared {
  if (!start.rehearse) requireReconciled(core)
  const cleared = start.rehearse
    ? current(project, start, openGrant(requireSound(project)))
    : underGrant(core, project, start)
  const { grant, purpose, steps, shutdown } = cleared
  const reached = [
    ...(purpose === 'shutdown' ? [] : steps),
    ...(purpose === 'shutdown' ? steps : shutdown).filter((step) => isCovered(grant, step)),
  ]
  requireAllowed(grant, reached)
  return cleared
}
