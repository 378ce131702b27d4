import type { Phase } from '../../shared/model/workspace'

export const PHASE_NAMES: Record<Phase, string> = {
  NOT_STARTED: 'Not started',
  SOFTWARE_DEVELOPMENT: 'Software development',
  HARDWARE_READY: 'Hardware ready',
  AWAITING_HUMAN_REVIEW: 'Awaiting review',
  HARDWARE_VALIDATION: 'Hardware validation',
  VALIDATED: 'Validated',
  BLOCKED: 'Blocked',
}

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' })

export function dateTime(iso: string): string {
  const time = Date.parse(iso)
  return Number.isNaN(time) ? iso : DATE_TIME.format(time)
}

export function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  if (seconds < 120) return `${seconds} s`
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`
}

export const shortHash = (hash: string): string => hash.slice(0, 12)
export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)
export const baseName = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path
