import { z } from 'zod'
import { type Band, parseBand } from '../../shared/limit'
import type { Channel } from '../../shared/model/capture'
import { channelsOf, type Source, usualGapS } from '../bench/sources'
import { checkKeys, findDevice, findTarget, parseTimeMs } from '../instruments/actions'
import { whole } from '../instruments/connection'
import type { Device, Target } from '../instruments/model'
import { isReadable, nameOf } from '../instruments/wire'
import type { YamlNode } from '../system/yaml'

export interface CaptureAction {
  kind: 'capture'
  from: Source
  /** `label` names its measurement. */
  channels: (Channel & { label: string; warn: Band | null })[]
  forMs: number | null
  frames: number | null
  gapS: number
  /** Whether a gap keeps it from passing: when `max_gap` is given, or a limit that the gap could hide a breach of. */
  mustBeWhole: boolean
  continueOnFail: boolean
}

const text = z.string().min(1, 'it must not be empty')
const byChannel = z.union(
  [text, z.record(z.string(), text)],
  'it must give a limit for each channel, with a dot for a decimal mark',
)
const schema = z.strictObject({
  capture: z.union([text.transform((one) => [one]), z.array(text).min(1)]),
  for: text.optional(),
  frames: whole(1, Number.MAX_SAFE_INTEGER).optional(),
  every: text.optional(),
  max_gap: text.optional(),
  expect: byChannel.optional(),
  warn: byChannel.optional(),
  on_fail: checkKeys.on_fail,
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
      (target.operation.class === 'read' && target.operation.unit),
  )
}

function sourceOf(
  node: YamlNode,
  { capture: names, every, expect }: z.infer<typeof schema>,
  devices: Device[],
): Source {
  if (every) {
    const found = names.flatMap((name) =>
      targetsOf(name, typeof expect === 'object' ? Object.keys(expect) : [], devices),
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

export function parseCapture(node: YamlNode, devices: Device[]): CaptureAction {
  const keys = node.as(schema)
  if (!keys.for && !keys.frames) throw node.error('This capture would never end.', 'Give it "for" or "frames".')
  const from = sourceOf(node, keys, devices)
  const plain = channelsOf(from)
  const labels =
    from.kind === 'poll' ? from.targets.map(nameOf) : plain.map(({ name }) => `${from.device.name}.${name}`)

  const limitsAt = (key: 'expect' | 'warn'): Map<number, Band> => {
    const written = keys[key] ?? {}
    const only = labels.length === 1 ? labels[0] : keys.capture.length === 1 ? keys.capture[0] : ''
    const entries = Object.entries(typeof written === 'string' ? { [only ?? '']: written } : written)
    return new Map(
      entries.map(([name, limit]) => {
        const index = plain.findIndex((channel, at) => channel.name === name || labels[at] === name)
        const at = node.get(key).get(name)
        if (index < 0)
          throw at.error(
            `"${key}" names no channel of this capture.`,
            `Give a limit for any of ${plain.map((each) => each.name).join(', ')}.`,
          )
        const { unit = '' } = plain[index] ?? {}
        const band = at.read(() => parseBand(limit, unit))
        if (band.unit !== unit)
          throw at.error(`${name} has no unit, so it cannot be held to ${limit}.`, 'Give it one in its profile.')
        return [index, band]
      }),
    )
  }
  const [limits, warnings] = [limitsAt('expect'), limitsAt('warn')]
  const gapS = keys.max_gap ? parseTimeMs(keys.max_gap) / 1000 : usualGapS(from)
  if (gapS === 0) throw node.error('A gap of no time at all cannot be kept to.', 'Give a longer max_gap.')
  return {
    kind: 'capture',
    from,
    channels: plain.map((channel, index) => ({
      ...channel,
      label: labels[index] ?? '',
      limit: limits.get(index) ?? null,
      warn: warnings.get(index) ?? null,
    })),
    forMs: keys.for ? parseTimeMs(keys.for) : null,
    frames: keys.frames ?? null,
    gapS,
    mustBeWhole: keys.max_gap !== undefined || limits.size > 0,
    continueOnFail: keys.on_fail === 'continue',
  }
}
