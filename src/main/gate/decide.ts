import { BenchError } from '../../shared/errors'
import { within } from '../../shared/limit'
import type { GrantStatus, OperationClass } from '../../shared/model/gate'
import { formatQuantity } from '../../shared/quantity'
import type { Grant } from '../ledger/events'
import type { GrantRecord } from '../ledger/state'

/** How far the clock may be corrected backwards before a grant's expiry can no longer be trusted. */
const CLOCK_SLACK_MS = 5 * 60_000

/** Why nothing more may be sent under a grant, even by a run that has begun. */
export function lapseOf({ grant, at, lapsed }: GrantRecord, nowMs: number): 'revoked' | 'expired' | null {
  if (lapsed || grant.expiresAt === null) return lapsed
  return nowMs >= Date.parse(grant.expiresAt) || nowMs < Date.parse(at) - CLOCK_SLACK_MS ? 'expired' : null
}

/** Whether something new may begin under a grant. */
export function statusOf(
  record: GrantRecord,
  candidate: { hash: string; terms: string } | null,
  nowMs: number,
): GrantStatus {
  const { grant, used } = record
  const lapse = lapseOf(record, nowMs)
  if (lapse) return lapse
  if (grant.uses !== null && used >= grant.uses) return 'spent'
  const same = candidate?.hash === grant.candidate || (grant.standing && candidate?.terms === grant.terms)
  return same ? 'live' : 'changed'
}

const APPROVE = 'Review the candidate and approve it, in the console or with `benchgate approve`.'
const NOT_LIVE = {
  none: 'No approval stands for this workspace.',
  changed: 'The workspace has changed since it was approved.',
  expired: 'The approval has expired.',
  spent: 'The approval has been used up.',
  revoked: 'The approval was revoked.',
}

export function notLive(status: keyof typeof NOT_LIVE): BenchError {
  return new BenchError('refused', NOT_LIVE[status], APPROVE)
}

export interface Request {
  device: string
  operation: string
  class: OperationClass
  /** The number that it sets, in the operation's unit. */
  value: number | null
  /** Whether it sets what the device's safe list sets. */
  towardsSafe: boolean
}

/** A leased command speaks to the device itself, so no class or limit has a say. Null asks about leases at all. */
export function decideLease(grant: Grant, device: string | null): BenchError | null {
  if (!grant.leases) {
    return new BenchError(
      'refused',
      "The approval does not let the project's own commands run.",
      'Approve again, with leases.',
    )
  }
  const covered = device === null || grant.devices.some(({ name }) => name === device)
  return covered ? null : new BenchError('refused', `The approval does not cover ${device}.`, APPROVE)
}

/** The refusal of a request that lies outside a grant's scope, or null. */
export function decide(grant: Grant, request: Request): BenchError | null {
  const target = `${request.device}.${request.operation}`
  const device = grant.devices.find(({ name }) => name === request.device)
  if (!device) return new BenchError('refused', `The approval does not cover ${request.device}.`, APPROVE)
  if (!grant.classes.includes(request.class)) {
    const message = `${target} needs the class "${request.class}", and the approval allows ${grant.classes.join(', ')}.`
    return new BenchError('refused', message, APPROVE)
  }
  const band = device.limits.find(({ operation }) => operation === request.operation)?.band
  if (band && request.value !== null && !request.towardsSafe && !within(band, request.value)) {
    const value = formatQuantity({ value: request.value, unit: band.unit })
    const message = `${value} is outside the limit of ${target}, ${band.text}.`
    return new BenchError('refused', message, 'Use a value within the limit, or approve a wider one.')
  }
  return null
}
