import { BenchError, type Source, toFailure } from '../../shared/errors'
import { CLASSES, type OperationClass } from '../../shared/model/gate'
import type { Step } from '../../shared/model/procedure'
import { channelsOf } from '../bench/sources'
import { findTarget } from '../instruments/actions'
import type { Command, Device, Target } from '../instruments/model'
import { limitedSettings, unknownSetting } from '../bench/settings'
import { listenRequestOf, nameOf, openRequestOf, requestOf } from '../instruments/wire'
import { decide, decideLease, type Request } from '../gate/decide'
import type { Grant } from '../ledger/events'
import { type Action, type BlockScope, flatten, parseActions } from './actions'
import type { Listen, RunAction } from './handing-actions'

export interface PlannedStep {
  step: Step
  /** Null for a manual step. */
  actions: Action[] | null
}

type Located = Command & { source: Source }

/** Parses every block, so that a fault in the last is found before the first is run. */
export function planSteps(steps: Step[], devices: Device[]): PlannedStep[] {
  const scope: BlockScope = { devices, names: new Map() }
  return steps.map((step) => ({ step, actions: parseActions(step, scope) }))
}

/** The fault in each step's blocks. */
export function blockFaults(steps: Step[], devices: Device[]): BenchError[] {
  const scope: BlockScope = { devices, names: new Map() }
  return steps.flatMap((step) => {
    try {
      parseActions(step, scope)
      return []
    } catch (error) {
      return [BenchError.from({ source: step.source, ...toFailure(error) })]
    }
  })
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
  if (action.kind !== 'sweep') return 'operation' in action ? [action] : []
  const sorted = action.values.toSorted((a, b) => a - b)
  // The very ends may be a safe list's value, which no limit refuses.
  const ends = new Set([...sorted.slice(0, 2), ...sorted.slice(-2)])
  return [...ends].map((value) => ({ ...action, kind: 'set', value }))
}

const actionsOf = (steps: PlannedStep[]): Action[] => flatten(steps.flatMap(({ actions }) => actions ?? []))
const listensOf = (steps: PlannedStep[]): (Listen & { source: Source })[] =>
  actionsOf(steps).filter((action) => action.kind === 'listen')
export const leasesOf = (steps: PlannedStep[]): (RunAction & { source: Source })[] =>
  actionsOf(steps).filter((action) => action.kind === 'run')

export const capturesIn = (steps: PlannedStep[]): boolean => actionsOf(steps).some(({ kind }) => kind === 'capture')

/** The ids whose steps take readings but hold none to a limit, and so would pass on any value. */
export function unjudgedIds(steps: PlannedStep[]): string[] {
  const judges = (action: Action): boolean =>
    action.kind === 'capture'
      ? action.channels.some(({ limit }) => limit)
      : action.kind === 'listen' || ('check' in action && action.check.limit !== null)
  return [...new Set(steps.flatMap(({ step }) => step.ids))].filter((id) => {
    const own = steps.filter(({ step }) => step.ids.includes(id))
    const actions = actionsOf(own)
    const reads = actions.some((action) => action.kind === 'capture' || 'check' in action)
    return reads && own.every((each) => each.actions) && !actions.some(judges)
  })
}

/** What the gate will be asked, each with the place that asks it. */
function requestsOf(steps: PlannedStep[]): (Request & { source: Source })[] {
  return [...actionsOf(steps).flatMap(commandsIn), ...listensOf(steps)].flatMap((action) =>
    [openRequestOf(action), action.kind === 'listen' ? listenRequestOf(action.device) : requestOf(action)].flatMap(
      (request) => (request ? [{ ...request, source: action.source }] : []),
    ),
  )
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

/** The time that the waits and captures alone will take. */
export function leastDurationMs(actions: Action[]): number {
  const own = (action: Action): number => {
    if (action.kind === 'sweep') return action.values.length * leastDurationMs(action.each)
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
export function requireAllowed(grant: Grant, steps: PlannedStep[]): void {
  const refuse = (source: Source, refusal: BenchError | null): void => {
    if (refusal) throw BenchError.from({ ...toFailure(refusal), source })
  }
  for (const request of requestsOf(steps)) refuse(request.source, decide(grant, request))
  for (const { source, devices } of leasesOf(steps)) {
    for (const name of [null, ...devices.map((device) => device.name)]) refuse(source, decideLease(grant, name))
  }
  const set = new Set<string>()
  for (const action of actionsOf(steps)) {
    // A command may leave any setting anywhere.
    if (action.kind === 'run')
      action.devices.forEach((device) =>
        limitedSettings(grant, device).forEach(({ operation }) => set.delete(nameOf({ device, operation }))),
      )
    for (const command of commandsIn(action)) {
      const request = requestOf(command)
      if (command.kind === 'set') set.add(nameOf(command))
      if (request.class !== 'actuate' || request.towardsSafe) continue
      for (const { operation } of limitedSettings(grant, command.device)) {
        if (!operation.readback && !set.has(nameOf({ ...command, operation })))
          refuse(command.source, unknownSetting(operation, command))
      }
    }
  }
}

/** Whether a grant's devices and classes take in a step. A read-only approval leaves out a shutdown's writes. */
export function isCovered(grant: Grant, step: PlannedStep): boolean {
  const approved = (device: Device): boolean => grant.devices.some(({ name }) => name === device.name)
  const mayRun = grant.leases || leasesOf([step]).length === 0
  return mayRun && devicesOf([step]).every(approved) && classesOf([step]).every((each) => grant.classes.includes(each))
}

export function requireTime(grant: Grant, steps: PlannedStep[], nowMs: number): void {
  const neededMs = leastDurationMs(steps.flatMap(({ actions }) => actions ?? []))
  if (grant.expiresAt === null || nowMs + neededMs < Date.parse(grant.expiresAt)) return
  const message = `This run takes at least ${Math.ceil(neededMs / 1000)} s, and would outlast the approval.`
  throw new BenchError('refused', message, 'Approve again for longer.')
}
