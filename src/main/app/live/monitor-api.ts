import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { parseTypedBand } from '../../../shared/limit'
import type { MONITOR_CALLS, Offer, Poll } from '../../../shared/model/monitor'
import type { Source } from '../../bench/sources'
import { findTarget, parseTimeMs } from '../../instruments/actions'
import type { Device, Operation } from '../../instruments/model'
import { MIN_PERIOD_MS } from '../../instruments/trips'
import { isReadable } from '../../instruments/wire'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import type { LiveLimit } from './watch'
import { byHand } from './panel-api'
import { saveTrip } from './add-device'
import { Live } from './live'

const isPollable = (operation: Operation): boolean => isReadable(operation) && !operation.values

function offerOf({ name: device, profile }: Device): Offer {
  const streamed = profile?.stream?.channels.map(({ name, unit }) => ({ name, unit, usual: true }))
  const polled = [...(profile?.operations.values() ?? [])]
    .filter(isPollable)
    .map(({ name, unit, takesValue }) => ({ name, unit, usual: unit !== '' && !takesValue }))
  return { device, streams: streamed !== undefined, channels: streamed ?? polled }
}

function sourceOf(device: Device, poll: Poll | undefined): Source {
  if (!poll) {
    if (device.profile?.stream) return { kind: 'stream', device }
    throw new BenchError('input', `${device.name} does not stream.`, 'Poll its readings instead.')
  }
  const targets = [...new Set(poll.operations)].map((name) => findTarget(name, { devices: [device], self: device }))
  const unfit = targets.find(({ operation }) => !isPollable(operation))
  if (unfit) throw new BenchError('input', `${unfit.operation.name} cannot be read as a number.`, 'Pick another.')
  const everyMs = parseTimeMs(poll.every)
  if (everyMs >= MIN_PERIOD_MS) return { kind: 'poll', targets, everyMs }
  throw new BenchError('input', `${poll.every} is too short a period.`, `Give at least ${MIN_PERIOD_MS} ms.`)
}

function findLimit(core: Core, { device, channel }: Params<'monitor.clear'>): LiveLimit {
  const found = Live.of(core)
    .monitor.find(device)
    .terms.limits.find(({ name }) => name === channel)
  if (found) return found
  throw new BenchError('input', `${device} has no watched channel ${channel}.`, 'Pick one that it shows.')
}

function changeLimit(core: Core, params: Params<'monitor.clear'>, change: (channel: LiveLimit) => void): null {
  change(findLimit(core, params))
  core.publisher.changed('monitor')
  return null
}

export const MONITOR_HANDLERS: Handlers<keyof typeof MONITOR_CALLS, { core: Core; caller: Caller }> = {
  'monitor.offers': ({ core }) =>
    (core.project.setup?.devices ?? [])
      .filter(({ connection }) => connection.kind !== 'external')
      .map(offerOf)
      .filter(({ channels }) => channels.length > 0),
  'monitor.watch': (context, { device: name, poll }) =>
    byHand(context, name, ({ access }, device) =>
      Live.of(context.core).monitor.watch({ device, access, source: sourceOf(device, poll), poll: poll ?? null }),
    ),
  'monitor.remove': ({ core }, { device }) => core.change(() => Live.of(core).monitor.remove(device)).then(() => null),
  'monitor.limit': ({ core }, params) =>
    changeLimit(core, params, (channel) => {
      const limit = params.limit.trim() ? parseTypedBand(params.limit, channel.unit, channel.name) : null
      if (limit && limit.unit !== channel.unit) {
        throw new BenchError('input', `${channel.name} has no unit.`, 'Write its limit in bare numbers.')
      }
      Live.of(core).monitor.setLimit(params.device, channel, limit, params.trips)
    }),
  'monitor.saveTrip': ({ core }, params) => {
    const { name, limit } = findLimit(core, params)
    if (!limit) throw new BenchError('input', `${name} has no limit to save.`, 'Give it one first.')
    const every = Live.of(core).monitor.find(params.device).terms.poll?.every
    return saveTrip(core, { watch: `${params.device}.${name}`, expect: limit.text, ...(every && { every }) })
  },
  'monitor.clear': ({ core }, params) => changeLimit(core, params, (channel) => (channel.breach = null)),
  'monitor.record': ({ core }, { operator }) =>
    core.change(() => Live.of(core).monitor.record(operator || null)).then(() => null),
  'monitor.finish': ({ core }) =>
    Live.of(core)
      .monitor.finish()
      .then(() => null),
}
