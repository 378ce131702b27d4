// Limits bind the output, not the message.
import type { BenchError } from '../../shared/errors'
import { type Band, within } from '../../shared/limit'
import { formatQuantity } from '../../shared/quantity'
import { refusal } from './approval'

/** What is known of a limited setting now. */
export interface Setting {
  name: string
  band: Band
  /** As it has just been read back. Null where it cannot be. */
  value: number | null
  /** Whether it stands as Benchgate last set it, and that was within the limit. An instrument may round past a bound. */
  asSet: boolean
}

const isOutside = ({ band, value, asSet }: Setting): boolean => !asSet && value !== null && !within(band, value)

function describe({ name, band, value }: Setting): string {
  return `${name} stands at ${formatQuantity({ value: value ?? NaN, unit: band.unit })}, outside ${band.text}`
}

export function unknownSettingRefusal(setting: string, actuation: string): BenchError {
  return refusal(`${setting} is limited, but has not been set and cannot be read back.`, `Set it before ${actuation}.`)
}

/** An output must not come on at what a preset, a reboot or a hand on the front panel has left. */
export function actuationRefusal(settings: Setting[], actuation: string): BenchError | null {
  const unknown = settings.find(({ value, asSet }) => value === null && !asSet)
  if (unknown) return unknownSettingRefusal(unknown.name, actuation)
  const outside = settings.find(isOutside)
  return outside ? refusal(`${describe(outside)}.`, `Set it before ${actuation}.`) : null
}

/** `wanted` is the reading that the mode would make unsafe to take. With none, it is the limits that it defeats. */
export function modeRefusal(
  device: string,
  { otherwise, next }: { otherwise: string; next: string },
  seen: string,
  wanted?: string,
): BenchError {
  const effect = wanted ? `${wanted} is not read` : 'its limits would not bind'
  return refusal(`${device} ${otherwise} (${seen}), so ${effect}.`, next)
}

export function modeChangeRefusal(device: string, setting: string, next: string): BenchError {
  return refusal(`${setting} would put ${device}, which is on, in a mode where its limits do not bind.`, next)
}

/** Why an output that is on must go off, after a command that may have changed its settings. */
export function breachAfter(settings: Setting[], command: string): BenchError | null {
  const outside = settings.find(isOutside)
  const next = 'Find what changed it before you switch on again.'
  return outside ? refusal(`After ${command}, ${describe(outside)}, with the output on.`, next) : null
}
