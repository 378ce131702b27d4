// What bench.yaml says of an instrument's calibration, and of how well it measures.
import { DateTime } from 'luxon'
import { z } from 'zod'
import type { Calibration, InstrumentFacts, StatedCalibration } from '../../shared/model/calibration'
import { parseUncertainty, type Uncertainty } from '../../shared/uncertainty'
import type { YamlNode } from '../system/yaml'
import type { Device } from './model'

const day = z.iso.date('it must be a day of the calendar, written year first, like 2026-03-31')
const INTERVAL = /^([1-9]\d{0,3}) ?(day|week|month|year)s?$/
const line = z.string().min(1).max(200)

export const calibrationSchema = z.strictObject({
  date: day.optional(),
  due: day.optional(),
  interval: z.string().regex(INTERVAL, 'it must be a time such as 12 months or 2 years').optional(),
  certificate: line.optional(),
  serial: line.optional(),
})

export function parseCalibration(node: YamlNode): StatedCalibration | null {
  if (node.value === undefined) return null
  const { date = null, due = null, interval, certificate = null, serial = null } = node.as(calibrationSchema)
  if (!due && !(date && interval)) {
    throw node.error('This calibration does not say when it ends.', 'Give it "due", or "date" and "interval".')
  }
  if (due && interval) throw node.error('This calibration has both "due" and "interval".', 'Keep one.')
  if (date && due && due < date) throw node.error('This calibration is due before its date.', 'Correct one of the two.')
  const [, count, unit = ''] = INTERVAL.exec(interval ?? '') ?? []
  const end =
    due ??
    String(
      DateTime.fromISO(`${date}`)
        .plus({ [unit]: Number(count) })
        .toISODate(),
    )
  return { date, due: end, certificate, serial }
}

/** The profile's, and bench.yaml's in their place, by the name of an operation or of a stream's channel. */
export function parseUncertainties(node: YamlNode, { name, profile }: Device): Map<string, Uncertainty> {
  const operations = [...(profile?.operations.values() ?? [])]
  const numeric = [
    ...operations.filter((each) => !each.values && (each.query ?? each.readback)),
    ...(profile?.stream?.channels ?? []),
  ]
  const found = new Map(
    operations.flatMap((each) => (each.uncertainty ? [[each.name, each.uncertainty] as const] : [])),
  )
  for (const [key, text] of Object.entries(node.as(z.record(z.string(), z.string()).default({})))) {
    // With no profile, the names are the user's own, and only the record shows them.
    const unit = profile ? numeric.find((each) => each.name === key)?.unit : ''
    if (unit === undefined) {
      const next = numeric.length ? `Use one of ${numeric.map((each) => each.name).join(', ')}.` : 'Remove it.'
      throw node.get(key).error(`${name} has no reading "${key}" that is a number.`, next)
    }
    found.set(
      key,
      node.get(key).read(() => parseUncertainty(text, unit)),
    )
  }
  return found
}

/** The channels of one instrument have one calibration, which bench.yaml need state only once. */
export function shareCalibrations(devices: Device[]): void {
  const unitOf = ({ connection, profile }: Device): string | null =>
    profile?.identity && connection.kind !== 'external'
      ? JSON.stringify([
          connection,
          profile.identity.query,
          profile.modbus.unit,
          profile.select.map(({ send }) => send),
        ])
      : null
  for (const device of devices) {
    const unit = unitOf(device)
    device.calibration ??=
      devices.find((other) => other.calibration && unit && unitOf(other) === unit)?.calibration ?? null
  }
}

/** The day is the one at the bench. */
function calibrationOn({ calibration }: Device, atMs: number): Calibration | null {
  const today = DateTime.fromMillis(atMs).toISODate() ?? ''
  return calibration && { ...calibration, overdue: calibration.due < today }
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []

export function instrumentFacts(device: Device, identity: string | null, atMs: number): InstrumentFacts {
  const calibration = calibrationOn(device, atMs)
  const serial = wordsOf(calibration?.serial ?? '').join(' ')
  const otherUnit = identity !== null && serial !== '' && !` ${wordsOf(identity).join(' ')} `.includes(` ${serial} `)
  const stated = [...device.uncertainties].map(([name, { text }]) => [name, text] as const)
  return {
    name: device.name,
    identity,
    ...(calibration && { calibration: { ...calibration, ...(otherUnit && { otherUnit }) } }),
    ...(stated.length > 0 && { uncertainties: Object.fromEntries(stated) }),
  }
}

/** A sentence for each device whose calibration has run out. */
export function overdueAmong(devices: Device[], atMs: number): string[] {
  return devices.flatMap((device) => {
    const calibration = calibrationOn(device, atMs)
    return calibration?.overdue ? `The calibration of ${device.name} is overdue: it was due on ${calibration.due}.` : []
  })
}
