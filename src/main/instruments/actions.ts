import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import { type Limit, parseBand, parseLimit } from '../../shared/limit'
import { adviseChoice } from '../../shared/nearest-word'
import { parseDurationMs } from '../../shared/quantity'
import { oncePer } from '../system/once-per'
import { MAX_DELAY_MS } from '../system/time'
import type { YamlNode } from '../system/yaml'
import type { Check, Device, DeviceAction, Measure, Target } from './model'
import { requireSingleValue } from './protocols/block'
import { describeValue, nameOf, parseValue } from './wire'

export const DEVICE_VERBS = ['set', 'do', 'wait', 'measure'] as const

const text = z.string().min(1, 'it must not be empty')
export const variable = z.string().regex(/^[\p{L}_][\p{L}\d_]*$/u, 'a name is letters, digits and _')
export const checkKeys = {
  expect: text.optional(),
  warn: text.optional(),
  as: variable.optional(),
  on_fail: z.enum(['continue', 'stop']).optional(),
}

const checkSchema = z.object({ as: checkKeys.as, on_fail: checkKeys.on_fail })

/** The devices that an action may name. In a device's own list, `self` need not be named. */
export interface Scope {
  devices: Device[]
  self?: Device
}

export function verbOf<Verb extends string>(node: YamlNode, verbs: readonly Verb[]): Verb {
  const [verb, second] = verbs.filter((each) => node.has(each))
  if (second) throw node.error(`This action has both ${verb} and ${second}.`, 'Give each an entry of its own.')
  if (verb) return verb
  const written = String((typeof node.value === 'object' ? Object.keys(node.value ?? {})[0] : node.value) ?? '')
  throw node.error(`"${written}" is not an action.`, adviseChoice(written, verbs))
}

export function findDevice(name: string, devices: Device[]): Device {
  const device = devices.find((each) => each.name === name)
  if (device) return device
  const known = devices.map((each) => each.name)
  const next = known.length ? adviseChoice(name, known) : 'Add it to bench.yaml.'
  throw new BenchError('input', `There is no device "${name}" here.`, next)
}

export function findTarget(written: string, { devices, self }: Scope): Target {
  const dot = written.indexOf('.')
  const device = dot < 0 ? self : findDevice(written.slice(0, dot), devices)
  if (!device) throw new BenchError('input', `"${written}" names no device.`, 'Write it as device.operation.')
  const name = written.slice(dot + 1)
  const operation = device.profile?.operations.get(name)
  if (operation) return { device, operation }
  const known = [...(device.profile?.operations.keys() ?? [])]
  const next = known.length ? adviseChoice(name, known) : 'Give the device a profile.'
  throw new BenchError('input', `${device.name} has no operation "${name}".`, next)
}

export function findSetting(written: string, scope: Scope): Target {
  const target = findTarget(written, scope)
  if (target.operation.takesValue) return target
  throw new BenchError('input', `${nameOf(target)} takes no value.`, 'Use do or measure for it.')
}

export function parseTimeMs(written: string): number {
  const ms = parseDurationMs(written)
  if (ms > MAX_DELAY_MS) throw new BenchError('input', `${written} is over the limit of 24 days.`, 'Shorten it.')
  return ms
}

/** With a unit, the limits must be bands, and are given in that unit. One that is computed is left null. */
export function parseCheck(node: YamlNode, unit: string, numeric: boolean = unit !== ''): Check {
  const keys = node.as(checkSchema)
  const limitAt = (key: 'expect' | 'warn'): Limit | null => {
    const written = node.get(key).value
    if (typeof written !== 'string') return null
    return node.get(key).read(() => (numeric ? parseBand(written, unit) : parseLimit(written)))
  }
  return {
    limit: limitAt('expect'),
    warn: limitAt('warn'),
    as: keys.as ?? null,
    continueOnFail: keys.on_fail === 'continue',
  }
}

export const DEVICE_SCHEMAS = {
  wait: z.object({ wait: text }),
  set: z.object({ set: text, to: text }),
  do: z.object({ do: text }),
  measure: z.object({ measure: text, within: text.optional() }),
}

const NO_KEYS = {}
/** Zod compiles a schema at its first use, which takes far longer than the use. */
const schemasWith = oncePer((more: z.ZodRawShape) =>
  oncePer(({ shape }: z.ZodObject) => z.strictObject({ ...shape, ...more })),
)

/** `more` are the keys that it may have besides its own, which the caller reads. */
export function parseDeviceAction(
  node: YamlNode,
  verb: (typeof DEVICE_VERBS)[number],
  scope: Scope,
  more: z.ZodRawShape = verb === 'measure' ? checkKeys : NO_KEYS,
): DeviceAction {
  const { source } = node
  return node.read((): DeviceAction => {
    node.as(schemasWith(more)(DEVICE_SCHEMAS[verb]))
    switch (verb) {
      case 'wait':
        return { kind: verb, source, ms: parseTimeMs(node.as(DEVICE_SCHEMAS.wait).wait) }
      case 'set': {
        const { set, to } = node.as(DEVICE_SCHEMAS.set)
        const target = findSetting(set, scope)
        return { kind: verb, source, ...target, value: node.get('to').read(() => parseValue(target.operation, to)) }
      }
      case 'do': {
        const target = findTarget(node.as(DEVICE_SCHEMAS.do).do, scope)
        requireSingleValue(target.operation)
        if (target.operation.takesValue) throw node.error(`${nameOf(target)} needs a value.`, 'Use set and to.')
        return { kind: verb, source, ...target }
      }
      case 'measure': {
        const { measure, within } = node.as(DEVICE_SCHEMAS.measure)
        const target = findTarget(measure, scope)
        const { query, readback, unit } = target.operation
        requireSingleValue(target.operation)
        if (!query && !readback) throw node.error(`${nameOf(target)} cannot be read.`, 'Give it a query or a readback.')
        return {
          kind: verb,
          source,
          ...target,
          withinMs: within ? parseTimeMs(within) : 0,
          check: parseCheck(node, unit),
        }
      }
    }
  })
}

export function describeAction(action: DeviceAction | Measure): string {
  switch (action.kind) {
    case 'wait':
      return `Wait ${action.ms < 1000 ? `${action.ms} ms` : `${action.ms / 1000} s`}`
    case 'set':
      return `Set ${nameOf(action)} to ${describeValue(action.operation, action.value)}`
    case 'do':
      return `Do ${nameOf(action)}`
    case 'measure':
      return `Measure ${nameOf(action)}${action.check.limit ? `, expecting ${action.check.limit.text}` : ''}`
  }
}
