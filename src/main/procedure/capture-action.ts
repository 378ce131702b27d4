import { z } from 'zod'
import { type Band, parseBand } from '../../shared/limit'
import type { Channel } from '../../shared/model/capture'
import { channelsOf, type Source, usualGapS } from '../bench/sources'
import { checkKeys, findDevice, findTarget, parseTimeMs, variable } from '../instruments/actions'
import { whole } from '../instruments/connection'
import type { Device, Target } from '../instruments/model'
import { isReadable, nameOf } from '../instruments/wire'
import type { YamlNode } from '../system/yaml'
import { type ComputedLimit, isMapping, parseComputedLimit } from './computed'
import { actionKeys, type Expectation, guardBandKey, hasLimit, requireGuardable, requirementKey } from './expectation'
import { declare, type NameScope } from './names'

/** `label` names its measurement. */
export type CapturedChannel = Channel &
  Pick<Expectation, 'computed' | 'variable' | 'uncertainty' | 'guarded'> & { label: string; warn: Band | null }

export interface CaptureAction {
  kind: 'capture'
  from: Source
  channels: CapturedChannel[]
  forMs: number | null
  frames: number | null
  gapS: number
  /** Whether a gap keeps it from passing: when `max_gap` is given, or a limit that the gap could hide a breach of. */
  mustBeWhole: boolean
  continueOnFail: boolean
  requirement?: string
}

const text = z.string().min(1, 'it must not be empty')
const byChannel = z.union(
  [text, z.record(z.string(), z.union([text, z.record(z.string(), z.unknown())]))],
  'it must give a limit for each channel, with a dot for a decimal mark',
)
export const captureSchema = z.strictObject({
  capture: z.union([text.transform((one) => [one]), z.array(text).min(1)]),
  for: text.optional(),
  frames: whole(1, Number.MAX_SAFE_INTEGER).optional(),
  every: text.optional(),
  max_gap: text.optional(),
  expect: byChannel.optional(),
  warn: byChannel.optional(),
  as: z.union([variable, z.record(z.string(), variable)], 'it must be a name, or a name for each channel').optional(),
  on_fail: checkKeys.on_fail,
  requirement: requirementKey,
  guard_band: guardBandKey,
  ...actionKeys,
})

/** A device on its own stands for the operations that have limits, or else for all its readings that have a unit. */
function targetsOf(name: string, limited: string[], devices: Device[]): Target[] {
  if (name.includes('.')) return [findTarget(name, { devices })]
  const device = findDevice(name, devices)
  const all = [...(device.profile?.operations.values() ?? [])].map((operation) => ({ device, operation }))
  return all.filter(
    (target) =>
      limited.includes(target.operation.name) ||
      limited.includes(nameOf(target)) ||
      (target.operation.class === 'read' && target.operation.unit && !target.operation.trace),
  )
}

function sourceOf(
  node: YamlNode,
  { capture: names, every, expect, as }: z.infer<typeof captureSchema>,
  devices: Device[],
): Source {
  if (every) {
    const found = names.flatMap((name) =>
      targetsOf(
        name,
        [expect, as].flatMap((each) => (typeof each === 'object' ? Object.keys(each) : [])),
        devices,
      ),
    )
    const targets = [...new Map(found.map((target) => [nameOf(target), target])).values()]
    const unfit = targets.find((target) => !isReadable(target.operation))
    if (unfit) throw node.error(`${nameOf(unfit)} is not a plain reading, so it cannot be polled.`, 'Leave it out.')
    if (targets.length === 0)
      throw node.error('This capture has nothing to read.', 'Name a reading, as device.operation.')
    return { kind: 'poll', targets, everyMs: parseTimeMs(every) }
  }
  const [device, second] = new Set(
    names.map((name) => (name.includes('.') ? findTarget(name, { devices }).device : findDevice(name, devices))),
  )
  if (device?.profile?.stream && !second) return { kind: 'stream', device }
  throw node.error(
    'Only one streaming device can be captured as it comes.',
    'To poll, add a period, such as "every: 100 ms".',
  )
}

export function parseCapture(node: YamlNode, scope: NameScope & { devices: Device[] }): CaptureAction {
  const { devices } = scope
  const keys = node.as(captureSchema)
  if (!keys.for && !keys.frames) throw node.error('This capture would never end.', 'Give it "for" or "frames".')
  const from = sourceOf(node, keys, devices)
  const plain = channelsOf(from)
  const labels =
    from.kind === 'poll' ? from.targets.map(nameOf) : plain.map(({ name }) => `${from.device.name}.${name}`)

  const indexOf = (name: string): number =>
    plain.findIndex((channel, at) => channel.name === name || labels[at] === name)
  /** What a key says of each channel. It need not name the channel if the capture names only one. */
  const byIndex = (key: 'expect' | 'warn' | 'as'): [number, YamlNode][] => {
    const at = node.get(key)
    if (at.value === undefined) return []
    const isComputed = ['calc', 'min', 'max'].some((name) => at.has(name) && indexOf(name) < 0)
    const only = labels.length === 1 ? labels[0] : keys.capture.length === 1 ? keys.capture[0] : ''
    const entries: [string, YamlNode][] =
      isMapping(at) && !isComputed
        ? Object.keys(at.value ?? {}).map((name) => [name, at.get(name)])
        : [[only ?? '', at]]
    return entries.map(([name, entry]) => {
      if (indexOf(name) >= 0) return [indexOf(name), entry]
      const next = `Give a ${key === 'as' ? 'name' : 'limit'} for any of ${plain.map((each) => each.name).join(', ')}.`
      throw entry.error(`"${key}" names no channel of this capture.`, next)
    })
  }
  const limitsAt = (key: 'expect' | 'warn'): Map<number, { band?: Band; computed?: ComputedLimit }> =>
    new Map<number, { band?: Band; computed?: ComputedLimit }>(
      byIndex(key).map(([index, at]) => {
        const { name = '', unit = '' } = plain[index] ?? {}
        if (isMapping(at)) return [index, { computed: parseComputedLimit(at, unit, scope) }]
        const band = at.read(() => parseBand(at.as(text), unit))
        if (band.unit === unit) return [index, { band }]
        throw at.error(`${name} has no unit, so it cannot be held to ${band.text}.`, 'Give it one in its profile.')
      }),
    )
  const [limits, warnings] = [limitsAt('expect'), limitsAt('warn')]
  const variables = new Map(
    byIndex('as').map(([index, at]) => [
      index,
      declare(scope, at.as(variable), plain[index]?.unit ?? '', { many: true }),
    ]),
  )
  const gapS = keys.max_gap ? parseTimeMs(keys.max_gap) / 1000 : usualGapS(from)
  if (gapS === 0) throw node.error('A gap of no time at all cannot be kept to.', 'Give a longer max_gap.')
  const uncertainties =
    from.kind === 'poll'
      ? from.targets.map(({ device, operation }) => device.uncertainties.get(operation.name))
      : plain.map(({ name }) => from.device.uncertainties.get(name))
  const channels = plain.map((channel, index) => ({
    ...channel,
    label: variables.get(index)?.name ?? labels[index] ?? '',
    limit: limits.get(index)?.band ?? null,
    warn: warnings.get(index)?.band ?? null,
    computed: { limit: limits.get(index)?.computed ?? null, warn: warnings.get(index)?.computed ?? null },
    variable: variables.get(index),
    uncertainty: uncertainties[index],
    guarded: keys.guard_band,
  }))
  const guarded = limits.size ? channels.filter(hasLimit) : channels
  for (const channel of keys.guard_band ? guarded : []) requireGuardable(node, channel.label, channel)
  return {
    kind: 'capture',
    from,
    channels,
    forMs: keys.for ? parseTimeMs(keys.for) : null,
    frames: keys.frames ?? null,
    gapS,
    mustBeWhole: keys.max_gap !== undefined || limits.size > 0,
    continueOnFail: keys.on_fail === 'continue',
    requirement: keys.requirement,
  }
}
