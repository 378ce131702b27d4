import { BenchError, locate, type Source, toFailure } from '../../shared/errors'
import { CLASSES, type OperationClass } from '../../shared/model/gate'
import type { Step } from '../../shared/model/procedure'
import type { Command, Device } from '../devices/model'
import { limitedSettings, unknownSetting } from '../devices/settings'
import { nameOf, openRequestOf, requestOf } from '../devices/wire'
import { decide } from '../ledger/decide'
import type { Grant } from '../ledger/events'
import { type Action, type BlockScope, flatten, parseActions } from './actions'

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

/** What steps ask of devices, in order. A limit is a band, so a sweep's two extremes stand for all its points. */
export function commandsOf(steps: PlannedStep[]): Located[] {
  return flatten(steps.flatMap(({ actions }) => actions ?? [])).flatMap((action): Located[] => {
    if (action.kind !== 'sweep') return 'operation' in action ? [action] : []
    const sorted = action.values.toSorted((a, b) => a - b)
    // The very ends may be a safe list's value, which no limit refuses.
    const ends = new Set([...sorted.slice(0, 2), ...sorted.slice(-2)])
    return [...ends].map((value) => ({ ...action, kind: 'set', value }))
  })
}

export function classesOf(steps: PlannedStep[]): OperationClass[] {
  const used = commandsOf(steps).flatMap((command) => [requestOf(command).class, openRequestOf(command)?.class])
  return CLASSES.filter((each) => used.includes(each))
}

export const drives = (step: PlannedStep): boolean => classesOf([step]).some((each) => each !== 'read')

export function devicesOf(steps: PlannedStep[]): Device[] {
  return [...new Set(commandsOf(steps).map(({ device }) => device))]
}

/** The time that the waits alone will take. */
export function leastDurationMs(actions: Action[]): number {
  const own = (action: Action): number =>
    action.kind === 'wait'
      ? action.ms
      : action.kind === 'sweep'
        ? action.values.length * leastDurationMs(action.each)
        : 0
  return actions.reduce((sum, action) => sum + own(action), 0)
}

/** Throws the refusal that the steps would meet on the way, so that they are refused before they start. */
export function requireAllowed(grant: Grant, steps: PlannedStep[]): void {
  const set = new Set<string>()
  for (const command of commandsOf(steps)) {
    locate(command.source, () => {
      const request = requestOf(command)
      const opening = openRequestOf(command)
      const refusal = (opening && decide(grant, opening)) ?? decide(grant, request)
      if (refusal) throw refusal
      if (command.kind === 'set') set.add(nameOf(command))
      if (request.class !== 'actuate' || request.towardsSafe) return
      for (const { operation } of limitedSettings(grant, command.device)) {
        if (!operation.readback && !set.has(nameOf({ ...command, operation }))) throw unknownSetting(operation, command)
      }
    })
  }
}

/** Whether a grant's devices and classes take in a step. A read-only approval leaves out a shutdown's writes. */
export function isCovered(grant: Grant, step: PlannedStep): boolean {
  const approved = (device: Device): boolean => grant.devices.some(({ name }) => name === device.name)
  return devicesOf([step]).every(approved) && classesOf([step]).every((each) => grant.classes.includes(each))
}

export function requireTime(grant: Grant, steps: PlannedStep[], nowMs: number): void {
  const neededMs = leastDurationMs(steps.flatMap(({ actions }) => actions ?? []))
  if (grant.expiresAt === null || nowMs + neededMs < Date.parse(grant.expiresAt)) return
  const message = `This run takes at least ${Math.ceil(neededMs / 1000)} s, and would outlast the approval.`
  throw new BenchError('refused', message, 'Approve again for longer.')
}
