import type { Params } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { Procedure, Procedures, Step } from '../../shared/model/procedure'
import type { Bench } from '../bench/bench'
import { type Application, courseRefusal, type Permit } from '../gate/admission'
import { type Approval, type Fingerprint, refusal } from '../gate/approval'
import { atPlace } from '../gate/places'
import type { RunResult } from '../gate/results'
import { scopeRefusal } from '../gate/send'
import { unitRefusal, variantRefusal } from '../gate/unit'
import type { Device, Target } from '../instruments/model'
import { pinnedSetup, type Setup } from '../instruments/setup'
import { serialReading } from '../instruments/under-test'
import { requestOf } from '../instruments/wire'
import type { LedgerState } from '../ledger/state'
import { type Approvable, stepsIn } from './draft-approval'
import { devicesOf, finishOf, isCovered, leastDurationMs, type PlannedStep, planSteps, requireAllowed } from './plan'
import { withRestore } from './restore'
import { type Resumption, resumeAt } from './resume'
import { variantsOf } from './variants'

export type Start = Params<'run.start'>

/** A workspace as it has been read. It may be too broken to approve, and must be able to shut down all the same. */
export interface Readable {
  procedures: Procedures
  setup: Setup | null
  candidate: Fingerprint | null
  failure: BenchError | null
}

/** A run that the gate has let through. */
export interface Course {
  permit: Permit
  candidate: string
  /** All the bench's devices, as this run sees them. */
  devices: Device[]
  steps: PlannedStep[]
  shutdown: PlannedStep[]
  stepCount: number
  unearned: string | null
  /** The unit's serial number, as far as it is known before the run. */
  unit: string | null
  /** The reading by which the run learns or checks its unit's serial number. */
  serial: Target | null
}

export function requireSound<T extends Readable>(
  project: T,
): T & Approvable & { candidate: NonNullable<T['candidate']> } {
  const { setup, candidate, failure } = project
  if (failure || !setup || !candidate) throw failure ?? new Error('The workspace has not been read.')
  return { ...project, setup, candidate }
}

function requireProcedure({ procedures }: Readable, { procedure: kind }: Start): Procedure {
  const procedure = procedures[kind]
  if (procedure?.steps.length) return procedure
  const next = `Write it under a heading "${kind}" in outputs/REPORT.md, or point at its section in the console.`
  throw new BenchError('input', `The workspace has no ${kind} procedure.`, next)
}

function chosenSteps(procedure: Procedure, { sections, from }: Pick<Start, 'sections' | 'from'>): Step[] {
  const steps = sections ? stepsIn(procedure, sections).steps : procedure.steps
  const first = from ? steps.findIndex(({ key }) => key === from) : 0
  if (first < 0 || steps.length === 0) {
    throw new BenchError('input', 'That step is not in the procedure.', 'Pick another.')
  }
  return steps.slice(first)
}

/** The steps that a start asks for. A validation first does again what they need of those before them. */
export function planChosen(
  procedure: Procedure,
  devices: Device[],
  start: Pick<Start, 'sections' | 'from' | 'variant'>,
): Resumption {
  const { variant } = procedure.kind === 'validation' ? start : {}
  const unknown = variantRefusal(procedure.kind === 'validation' ? variantsOf(procedure.steps).names : [], variant)
  if (unknown) throw unknown
  const chosen = chosenSteps(procedure, start)
  const all = planSteps(procedure.steps, devices, variant)
  if (procedure.kind === 'validation') {
    const inSections = chosenSteps(procedure, { sections: start.sections })
    return resumeAt(all, chosen, (step) => inSections.includes(step))
  }
  const steps = all.flatMap((planned, index) =>
    chosen.includes(planned.step) ? { ...planned, number: index + 1 } : [],
  )
  return { steps, unearned: null }
}

/** A shutdown or a rollback as it was approved, whatever has become of the workspace since. */
export function pinnedSteps(state: LedgerState, approval: Approval, kind: 'shutdown' | 'rollback'): Step[] {
  return kind === 'rollback' ? withRestore(state, approval, approval.rollback) : approval.shutdown
}

/** The labgrid place of this station's last validation. */
export const lastPlace = ({ runs }: LedgerState): string | undefined =>
  runs.findLast(({ run, station }) => run.procedure === 'validation' && run.place && !station)?.run.place

const isRealValidation = ({ run }: RunResult): boolean => run.procedure === 'validation' && !run.simulated

/** Only a whole validation asks a board that its steps leave alone, since it may have no power otherwise. */
function serialFor(bench: Bench, devices: Device[], steps: PlannedStep[], isWhole: boolean): Target | null {
  const reading = serialReading(devices)
  if (!reading || bench.wiring.isSimulated(reading.device)) return null
  return isWhole || devicesOf(steps).includes(reading.device) ? reading : null
}

/** Settles what a run will do and on whose word, or throws why it may not start. No device is touched. */
export function planCourse(
  bench: Bench,
  state: LedgerState,
  project: Readable,
  start: Start,
  agent?: Application['agent'],
): Course {
  const { procedure: kind, confirmLapsed, confirmUnsafe, attended, place } = start
  if (kind === 'rollback' && confirmLapsed && place && place !== lastPlace(state)) {
    throw refusal(`The rollback that was shown is that of ${lastPlace(state)}.`, `Approve again to roll back ${place}.`)
  }
  const pinned =
    state.newest && kind !== 'validation' ? pinnedSteps(state, atPlace(state.newest.approval, place), kind) : []
  // A fault in the files is named before the lack of an approval, since it has to be mended first.
  const sound = pinned.length ? null : requireSound(project)
  const sections = project.procedures[kind]?.sections ?? []
  const procedure = sound ? requireProcedure(sound, start) : { kind, chosen: false, sections, steps: pinned }
  // Anyone may read out how to shut down or roll back: the steps that need a device are left out.
  const manual =
    sound !== null &&
    kind !== 'validation' &&
    ((kind === 'shutdown' && attended) || devicesOf(planSteps(procedure.steps, sound.setup.devices)).length === 0)
  const purpose = kind === 'validation' ? 'run' : kind
  const permit = bench.admit({
    purpose,
    candidate: project.candidate,
    agent,
    manual,
    confirmLapsed,
    confirmUnsafe,
    place,
  })
  if (permit instanceof BenchError) throw permit

  const { approval } = permit
  const { devices } = approval.id || !sound ? pinnedSetup(approval) : sound.setup
  const confined = kind === 'validation' ? approval.confined?.sections : undefined
  const { steps, unearned } = planChosen(procedure, devices, { ...start, sections: start.sections ?? confined })
  const shutdown = kind === 'shutdown' ? [] : planSteps(approval.shutdown, devices)
  const partial = steps.filter(({ setUp }) => !setUp).length < procedure.steps.length
  // A rollback puts back what the last validation found, so it is of that unit.
  const last =
    kind === 'rollback' && serialReading(devices)
      ? state.runs.findLast((each) => isRealValidation(each) && each.run.place === place)
      : undefined
  const unit = last?.run.serial ?? start.serial ?? null
  const checksUnit = kind === 'validation' || (kind === 'rollback' && unit !== null)
  const serial = checksUnit ? serialFor(bench, devices, steps, kind === 'validation' && !partial) : null
  if (kind === 'validation') {
    const leastMs = leastDurationMs(steps.flatMap(({ actions }) => actions ?? []))
    const outside = courseRefusal(
      approval,
      steps.map(({ step }) => step),
      leastMs,
      bench.broker.clock.dateMs(),
    )
    const unnamed = start.rehearse ? null : unitRefusal({ ...start, partial, readsSerial: serial !== null }, state.runs)
    const fault = outside ?? unnamed ?? (serial && scopeRefusal(approval, requestOf({ ...serial, kind: 'measure' })))
    if (fault) throw fault
  }
  const isShutdown = permit.purpose === 'shutdown'
  const reached = [
    ...(isShutdown ? [] : steps),
    ...(isShutdown ? steps : shutdown).filter((step) => isCovered(approval, step)),
  ]
  const finish = isShutdown || permit.status !== 'live' ? [] : finishOf(reached)
  requireAllowed(approval, [...reached, ...finish], bench.wiring)
  const candidate = sound?.candidate.hash ?? approval.candidate
  return { permit, candidate, devices, steps, shutdown, stepCount: procedure.steps.length, unearned, unit, serial }
}
