import { BenchError, type Source, toFailure } from '../../shared/errors'
import { CLASSES, type OperationClass } from '../../shared/model/gate'
import type { ProcedureKind, Step } from '../../shared/model/procedure'
import { channelsOf } from '../bench/sources'
import { findTarget } from '../instruments/actions'
import type { Command, Device, Target } from '../instruments/model'
import { leasedLink } from '../bench/sharing'
import { limitedSettings } from '../bench/settings'
import { linkOf, type Wiring } from '../bench/wiring'
import { allowsGated, type Approval } from '../gate/approval'
import { gatedScopeRefusal, leaseScopeRefusal, type Request, scopeRefusal } from '../gate/send'
import { unknownSettingRefusal } from '../gate/settings'
import { bareRequest, nameOf, openRequestOf, requestOf } from '../instruments/wire'
import { type Action, type BlockScope, flatten, isLoop, parseStep, sizeOf } from './actions'
import type { Condition } from './calc'
import { hasLimit } from './expectation'
import type { RunAction } from './handing-actions'
import type { Listen } from './console/listen-action'
import { scopeCommands } from './trace-action'
import { eachVariant } from './variants'

export interface PlannedStep {
  step: Step
  /** Null for a manual step. */
  actions: Action[] | null
  /** The step is not applicable unless this holds. */
  when?: Condition
  /** As in a run's steps. */
  number?: number
  setUp?: boolean
}

/** Stands for a set point that is computed. It is no number, so no limit refuses it yet, and it is no safe list's value. */
const NOT_YET_KNOWN = 'computed'

type Located = Command & { source: Source }

/** Parses every block, so that a fault in the last is found before the first is run. */
export function planSteps(steps: Step[], devices: Device[], variant?: string): PlannedStep[] {
  const scope: BlockScope = { devices, names: new Map(), variant }
  return steps.map((step) => ({ step, ...parseStep(step, scope) }))
}

/** The steps as each variant would run them. */
export const planVariants = (steps: Step[], devices: Device[]): PlannedStep[][] =>
  eachVariant(steps).map((variant) => planSteps(steps, devices, variant))

/** The fault in each step's blocks, for the first variant that meets one. */
export function blockFaults(steps: Step[], devices: Device[], kind: ProcedureKind = 'validation'): BenchError[] {
  const faults = new Map<Step, BenchError>()
  for (const variant of kind === 'validation' ? eachVariant(steps) : [undefined]) {
    const scope: BlockScope = { devices, names: new Map(), variant }
    for (const step of steps) {
      try {
        parseStep(step, scope)
      } catch (error) {
        if (!faults.has(step)) faults.set(step, BenchError.from({ source: step.source, ...toFailure(error) }))
      }
    }
  }
  return [...faults.values()]
}

/** What an action asks of a device. A limit is a band, so a sweep's extremes stand for all its points. */
function commandsIn(action: Action): Located[] {
  if (action.kind === 'capture') {
    const { from, source } = action
    const channels = (device: Device): Target[] =>
      channelsOf(from).map(({ name }) => findTarget(name, { devices: [], self: device }))
    return (from.kind === 'poll' ? from.targets : channels(from.device)).map((target) => ({
      ...target,
      kind: 'measure',
      source,
    }))
  }
  if (action.kind === 'trace' || action.kind === 'screenshot') {
    return scopeCommands(action).map((command) => ({ ...command, source: action.source }))
  }
  if (action.kind === 'computed-set') return [{ ...action, kind: 'set', value: NOT_YET_KNOWN }]
  if (action.kind !== 'sweep') return 'operation' in action ? [action] : []
  const sorted = action.values.toSorted((a, b) => Number(a) - Number(b))
  // The very ends may be a safe list's value, which no limit refuses.
  const ends = new Set(action.operation.values ? action.values : [...sorted.slice(0, 2), ...sorted.slice(-2)])
  return [...ends].map((value) => ({ ...action, kind: 'set', value }))
}

const actionsOf = (steps: PlannedStep[]): Action[] => flatten(steps.flatMap(({ actions }) => actions ?? []))
const listensOf = (steps: PlannedStep[]): (Listen & { source: Source })[] =>
  actionsOf(steps).filter((action) => action.kind === 'listen')
/** The operations that some steps use. */
export const targetsOf = (steps: PlannedStep[]): Target[] => actionsOf(steps).flatMap(commandsIn)
export const leasesOf = (steps: PlannedStep[]): (RunAction & { source: Source })[] =>
  actionsOf(steps).filter((action) => action.kind === 'run')

export const capturesIn = (steps: PlannedStep[]): boolean => actionsOf(steps).some(({ kind }) => kind === 'capture')

/** The ids whose steps take readings but hold none to a limit, and so cannot pass. */
export function unjudgedIds(steps: PlannedStep[]): string[] {
  const judges = (action: Action): boolean => {
    if (action.kind === 'capture') return action.channels.some(hasLimit)
    if (action.kind === 'trace') return action.figures.some(({ check }) => hasLimit(check))
    return (
      (action.kind === 'listen' && (!action.check.as || action.forbid.length > 0)) ||
      ('check' in action && hasLimit(action.check))
    )
  }
  return [...new Set(steps.flatMap(({ step }) => step.ids))].filter((id) => {
    const own = steps.filter(({ step }) => step.ids.includes(id))
    const actions = actionsOf(own)
    const reads = actions.some((action) => action.kind === 'capture' || action.kind === 'trace' || 'check' in action)
    return reads && own.every((each) => each.actions) && !actions.some(judges)
  })
}

/** What the gate will be asked, each with the place that asks it. */
function requestsOf(steps: PlannedStep[]): (Request & { source: Source })[] {
  return [...actionsOf(steps).flatMap(commandsIn), ...listensOf(steps)].flatMap((action) =>
    [
      openRequestOf(action.device),
      action.kind === 'listen' ? bareRequest(action.device, 'listen', 'read') : requestOf(action),
    ].flatMap((request) => (request ? [{ ...request, source: action.source }] : [])),
  )
}

/** What a gated command may come to need: to read, and the class of each operation of its devices. */
export function gatedClassesOf(devices: Device[]): OperationClass[] {
  return devices.flatMap(({ profile }): OperationClass[] => [
    'read',
    ...[...(profile?.operations.values() ?? [])].map((operation) => operation.class),
    ...(profile?.gated.housekeeping.length ? (['write'] as const) : []),
    ...(profile?.openActuates ? (['actuate'] as const) : []),
  ])
}

export function classesOf(steps: PlannedStep[]): OperationClass[] {
  const used = new Set(requestsOf(steps).map((request) => request.class))
  return CLASSES.filter((each) => used.has(each))
}

export const drives = (step: PlannedStep): boolean =>
  leasesOf([step]).length > 0 || classesOf([step]).some((each) => each !== 'read')

export function devicesOf(steps: PlannedStep[]): Device[] {
  const named = actionsOf(steps).flatMap((action) => {
    if (action.kind === 'run') return action.devices
    return action.kind === 'listen' ? [action.device] : commandsIn(action).map(({ device }) => device)
  })
  return [...new Set(named)]
}

/** The time that the waits and captures alone will take. Those under a `when` count only if `optional` says so. */
export function leastDurationMs(actions: Action[], optional: boolean = false): number {
  const own = (action: Action): number => {
    if (action.when && !optional) return 0
    if (isLoop(action)) return sizeOf(action) * leastDurationMs(action.each, optional)
    if (action.kind !== 'capture') return action.kind === 'wait' ? action.ms : 0
    const { forMs, frames, from } = action
    return Math.min(
      forMs ?? Infinity,
      frames === null ? Infinity : from.kind === 'poll' ? (frames - 1) * from.everyMs : 0,
    )
  }
  return actions.reduce((sum, action) => sum + own(action), 0)
}

/** Throws the refusal that the steps would meet on the way, so that they are refused before they start. */
export function requireAllowed(
  approval: Approval,
  steps: PlannedStep[],
  wiring: Pick<Wiring, 'linkOf'> = { linkOf },
): void {
  const refuse = (source: Source, refusal: BenchError | null): void => {
    if (refusal) throw BenchError.from({ ...toFailure(refusal), source })
  }
  for (const request of requestsOf(steps)) refuse(request.source, scopeRefusal(approval, request))
  for (const { source, devices, gated } of leasesOf(steps)) {
    const [names, links] = [
      devices.map(({ name }) => name),
      devices.map((device) => leasedLink(wiring, approval, device)),
    ]
    refuse(source, gated ? gatedScopeRefusal(approval, names) : leaseScopeRefusal(approval, links))
  }
  const set = new Set<string>()
  for (const action of actionsOf(steps)) {
    // A leased command may leave any setting anywhere. What a gated one has set is known when it has run.
    if (action.kind === 'run')
      action.devices.forEach((device) =>
        limitedSettings(approval, device).forEach(({ operation }) =>
          set[action.gated ? 'add' : 'delete'](nameOf({ device, operation })),
        ),
      )
    for (const command of commandsIn(action)) {
      const request = requestOf(command)
      if (command.kind === 'set') set.add(nameOf(command))
      if (request.class !== 'actuate' || request.towardsSafe) continue
      for (const { operation } of limitedSettings(approval, command.device)) {
        if (!operation.readback && !set.has(nameOf({ ...command, operation })))
          refuse(command.source, unknownSettingRefusal(nameOf({ ...command, operation }), nameOf(command)))
      }
    }
  }
}

/** Whether an approval's devices and classes take in a step. A read-only approval leaves out a shutdown's writes. */
export function isCovered(approval: Approval, step: PlannedStep): boolean {
  const approved = (device: Device): boolean => approval.devices.some(({ name }) => name === device.name)
  const mayRun = leasesOf([step]).every(({ gated }) => (gated ? allowsGated(approval) : approval.leases))
  return (
    mayRun && devicesOf([step]).every(approved) && classesOf([step]).every((each) => approval.classes.includes(each))
  )
}

/** The finish lists of the devices that some steps drive, as further steps. */
export function finishOf(steps: PlannedStep[]): PlannedStep[] {
  const driven = new Set(
    actionsOf(steps).flatMap((action) =>
      action.kind === 'run'
        ? action.devices
        : commandsIn(action).flatMap((each) => (requestOf(each).class === 'read' ? [] : each.device)),
    ),
  )
  const step = steps.at(-1)?.step
  return [...driven].flatMap(({ finish }) => (finish && step ? [{ step, actions: finish }] : []))
}

/** The actions that a shutdown sends only under a live approval, or once the operator has confirmed them. */
export function beyondSafeValues(steps: PlannedStep[]): Action[] {
  const isBeyond = (action: Action): boolean =>
    action.kind === 'run' ||
    requestsOf(steps.slice(0, 1).map(({ step }) => ({ step, actions: [action] }))).some(
      (request) => request.class !== 'read' && !request.towardsSafe,
    )
  return actionsOf(steps).filter(isBeyond)
}

export function towardsSafeIn({ actions }: PlannedStep): Action[] {
  const isSafe = (action: Action): boolean =>
    (action.kind === 'set' || action.kind === 'do') && requestOf(action).towardsSafe && !openRequestOf(action.device)
  // The readings that a condition needs are not taken here.
  return (actions ?? []).filter(isSafe).map((action) => ({ ...action, when: undefined }))
}

/** The commands after which a device may leave the bus: those whose next use of it is a `listen` or a lease. */
export function restartsIn(steps: PlannedStep[]): Set<Action> {
  const restarts = new Set<Action>()
  const last = new Map<Device, Action>()
  for (const action of actionsOf(steps)) {
    const awaitsReturn = (action.kind === 'run' && !action.gated) || action.kind === 'listen'
    for (const device of action.kind === 'run' ? action.devices : 'device' in action ? [action.device] : []) {
      const before = last.get(device)
      if (awaitsReturn && before?.kind === 'do') restarts.add(before)
      last.set(device, action)
    }
  }
  return restarts
}
