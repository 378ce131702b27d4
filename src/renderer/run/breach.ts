import type { WatchedChannel } from '../../shared/model/monitor'

export function describeBreach(device: string, { name, unit, breach }: WatchedChannel): string {
  const read = typeof breach?.value === 'number' ? `${breach.value} ${unit}`.trim() : 'an overload'
  return `${breach?.tripped ? 'TRIPPED' : 'Limit broken'}: ${device}.${name} read ${read}. Its limit was ${breach?.limit}.`
}
