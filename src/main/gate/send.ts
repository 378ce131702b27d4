// May this byte go?
import type { BenchError } from '../../shared/errors'
import { within } from '../../shared/limit'
import type { OperationClass } from '../../shared/model/gate'
import { formatQuantity } from '../../shared/quantity'
import type { Permit } from './admission'
import {
  allowsGated,
  type Approval,
  approvedDevice,
  type ApprovalRecord,
  lapseOf,
  notLive,
  Refusal,
  refusal,
} from './approval'
import { type Extent, PURPOSES } from './purposes'
import { Token } from './token'

export interface Request {
  device: string
  operation: string
  class: OperationClass
  /** The number that it sets, in the operation's unit. */
  value: number | null
  /** Whether the device's safe list holds it, or needs it to be read back. */
  inSafeList: boolean
  /** Whether it leaves the device as its safe list does. A value that the list only passes through does not. */
  towardsSafe: boolean
}

/** Why a permit's approval is not live now. `record` is the ledger's word on that approval. */
function statusNow(permit: Permit, record: ApprovalRecord | undefined, nowMs: number): Permit['status'] {
  return record ? (lapseOf(record, nowMs) ?? Token.termsOf(permit).status) : 'none'
}

function lapsedRefusal(permit: Permit, record: ApprovalRecord | undefined, nowMs: number): BenchError {
  const status = statusNow(permit, record, nowMs)
  return notLive(status === 'live' ? 'none' : status)
}

export function extentOf(permit: Permit, record: ApprovalRecord | undefined, nowMs: number): Extent {
  const { purpose, confirmed } = Token.termsOf(permit)
  if (statusNow(permit, record, nowMs) === 'live') return PURPOSES[purpose].live
  return confirmed ? PURPOSES[purpose].confirmed : PURPOSES[purpose].lapsed
}

/** The refusal of a request that lies outside an approval's devices, classes or limits. */
export function scopeRefusal(approval: Approval, request: Request): BenchError | null {
  const device = approvedDevice(approval, request.device)
  if (!device) return new Refusal('device', `The approval does not cover ${request.device}.`)
  const target = `${request.device}.${request.operation}`
  if (!approval.classes.includes(request.class)) {
    return new Refusal(
      'class',
      `${target} needs the class "${request.class}", and the approval allows ${approval.classes.join(', ')}.`,
    )
  }
  const band = device.limits.find(({ operation }) => operation === request.operation)?.band
  if (!band || request.value === null || request.towardsSafe || within(band, request.value)) return null
  const value = formatQuantity({ value: request.value, unit: band.unit })
  const next = 'Use a value within the limit, or approve a wider one.'
  return new Refusal('limit', `${value} is outside the limit of ${target}, ${band.text}.`, next)
}

/** Null where the request may go now. The broker asks before each write, after all waiting. */
export function sendRefusal(
  permit: Permit,
  request: Request,
  record: ApprovalRecord | undefined,
  nowMs: number,
): BenchError | null {
  const extent = extentOf(permit, record, nowMs)
  if (extent === 'safe list') {
    return request.inSafeList ? null : refusal(`${request.device}.${request.operation} is not in the safe list.`, '')
  }
  if (extent === 'on close') return refusal(`${request.device} is being closed.`, '')
  const harmless = request.class === 'read' || (extent === 'safe values' && request.towardsSafe)
  if (extent === 'approval' || (extent !== 'nothing' && harmless)) return scopeRefusal(permit.approval, request)
  return lapsedRefusal(permit, record, nowMs)
}

/** Whoever may send a device anything may select it, ask it who it is, and send what opens or closes it. */
export function identifyRefusal(
  permit: Permit,
  device: string,
  record: ApprovalRecord | undefined,
  nowMs: number,
): BenchError | null {
  if (extentOf(permit, record, nowMs) === 'nothing') return lapsedRefusal(permit, record, nowMs)
  return approvedDevice(permit.approval, device)
    ? null
    : new Refusal('device', `The approval does not cover ${device}.`)
}

/** A link that a lease would take: every device on it, and the trip that reads one of them, if any does. */
export interface LeasedLink {
  devices: string[]
  trip: string | null
}

/** A leased command speaks to the instrument itself, so it reaches all that is on the link, and no limit binds it. */
export function leaseScopeRefusal(approval: Approval, links: LeasedLink[]): BenchError | null {
  if (!approval.leases) {
    return new Refusal(
      'lease',
      "The approval does not let the project's own commands run.",
      'Approve again, with leases.',
    )
  }
  for (const { devices, trip } of links) {
    const uncovered = devices.find((name) => !approvedDevice(approval, name))
    const shared = devices.length > 1 ? ` A lease takes the whole link of ${devices.join(' and ')}.` : ''
    if (uncovered) return new Refusal('device', `The approval does not cover ${uncovered}.${shared}`)
    if (trip) {
      const message = `A lease would take ${devices.join(' and ')} away from Benchgate, which reads ${trip} for a trip.`
      return new Refusal(
        'lease',
        message,
        'Make the command gated, or lease only the other devices. In a run action, name them under "devices", which may be [].',
      )
    }
  }
  return null
}

export function leaseRefusal(
  permit: Permit,
  links: LeasedLink[],
  record: ApprovalRecord | undefined,
  nowMs: number,
): BenchError | null {
  if (extentOf(permit, record, nowMs) === 'approval') return leaseScopeRefusal(permit.approval, links)
  return lapsedRefusal(permit, record, nowMs)
}

/** A gated command reaches only the devices that it is given, and each of its requests is judged as any other. */
export function gatedScopeRefusal(approval: Approval, devices: string[]): BenchError | null {
  if (!allowsGated(approval)) {
    return new Refusal('gated', 'The approval does not let gated commands run.', 'Approve again, with gated commands.')
  }
  const uncovered = devices.find((name) => !approvedDevice(approval, name))
  return uncovered ? new Refusal('device', `The approval does not cover ${uncovered}.`) : null
}

export function gatedRefusal(
  permit: Permit,
  devices: string[],
  record: ApprovalRecord | undefined,
  nowMs: number,
): BenchError | null {
  if (extentOf(permit, record, nowMs) === 'approval') return gatedScopeRefusal(permit.approval, devices)
  return lapsedRefusal(permit, record, nowMs)
}

/** A unit that gives another identity than the one that was pinned gets nothing more, not even the safe list. */
export function identityRefusal(
  device: string,
  pinned: string | null,
  found: string | null,
  underTest: boolean = false,
): BenchError | null {
  if (pinned === null || pinned === found) return null
  const [says, said] = [found ?? '', pinned].map((text) => JSON.stringify(text.slice(0, 80)))
  if (underTest) {
    const changed = `${device} is another board: it says ${says}, and this work was begun on ${said}.`
    return new Refusal('identity', changed, 'Change the board only between runs, while the bench is safe.')
  }
  const message = `${device} is another unit: it says ${says}, and the approved one said ${said}.`
  return new Refusal('identity', message, 'Connect the approved unit, or approve this one.')
}
