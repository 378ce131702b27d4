import { z } from 'zod'
import { parseBand } from '../../shared/limit'
import type { TripTerms } from '../../shared/model/bench'
import type { Request } from '../gate/send'
import type { TripLimit } from '../gate/trips'
import type { YamlNode } from '../system/yaml'
import { findTarget, parseTimeMs } from './actions'
import type { Device, Target } from './model'
import { isReadable, nameOf, requestOf } from './wire'

const USUAL_PERIOD = '1 s'
export const MIN_PERIOD_MS = 10
/** A poll is late, and its silence a gap, after this many periods and a timeout. */
export const LATE_PERIODS = 2

const text = z.string().min(1, 'it must not be empty')
export const tripSchema = z.strictObject({
  watch: text,
  expect: text,
  every: text.optional(),
  max_gap: text.optional(),
})

/** A reading that is watched while anything is armed. */
export interface Trip extends TripLimit, Target {
  /** Null for the channel of a stream, whose every frame is judged. */
  everyMs: number | null
}

export function parseTrip(node: YamlNode, devices: Device[]): Trip {
  const written = node.as(tripSchema)
  const target = node.get('watch').read(() => findTarget(written.watch, { devices }))
  const { device, operation } = target
  const name = nameOf(target)
  if (!isReadable(operation) || operation.values || device.connection.kind === 'external') {
    throw node.get('watch').error(`Benchgate cannot read ${name} as a number.`, 'Watch another reading.')
  }
  if (device.profile?.openActuates) {
    throw node
      .get('watch')
      .error(
        `Connecting to ${device.name} starts or resets it, so it cannot be watched unasked.`,
        'Watch another device.',
      )
  }
  const band = node.get('expect').read(() => parseBand(written.expect, operation.unit))
  if (band.unit !== operation.unit) {
    const next = 'Give it a unit in its profile, or write the limit in bare numbers.'
    throw node.get('expect').error(`${name} has no unit, so it cannot be held to ${band.text}.`, next)
  }
  if (band.unit && band.min !== null && band.min === band.max) {
    const message = `This trip would fire at any reading but exactly ${band.text}.`
    throw node.get('expect').error(message, `Write "at most ${band.text}", or give both bounds.`)
  }
  const timeAt = (key: string, time: string): number => node.get(key).read(() => parseTimeMs(time))
  const periodMs = timeAt('every', written.every ?? USUAL_PERIOD)
  if (periodMs < MIN_PERIOD_MS) {
    throw node.get('every').error(`${written.every} is too short a period.`, `Give at least ${MIN_PERIOD_MS} ms.`)
  }
  const everyMs = device.profile?.stream?.channels.some((channel) => channel.name === operation.name) ? null : periodMs
  const maxGapMs = written.max_gap
    ? timeAt('max_gap', written.max_gap)
    : operation.timeoutMs + LATE_PERIODS * (everyMs ?? 0)
  if (maxGapMs <= (everyMs ?? 0)) {
    const message = `This trip would fire between two readings, which are ${(everyMs ?? 0) / 1000} s apart.`
    throw node.get('max_gap').error(message, 'Give a longer max_gap, or a shorter "every".')
  }
  return { ...target, name, band, everyMs, maxGapMs }
}

export function describeTrip({ name, band, everyMs, maxGapMs, operation }: Trip): TripTerms {
  // A bare number is in the operation's unit, which the approval must show.
  const text = /[\d.]$/.test(band.text) ? `${band.text} ${band.unit}`.trim() : band.text
  return { watch: name, limit: { ...band, text }, everyMs, maxGapMs, isSetting: operation.takesValue }
}

/** What watching asks of the gate. */
export function requestsOfTrips(trips: Trip[]): Request[] {
  return trips.map((trip) => requestOf({ ...trip, kind: 'measure' }))
}
