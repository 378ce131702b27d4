import { BenchError, type Source } from '../../shared/errors'
import type { Band } from '../../shared/limit'
import type { ApprovalStatus, OperationClass } from '../../shared/model/gate'
import type { Step } from '../../shared/model/procedure'

/** bench.yaml and the profiles that it names, as text. An approval pins these, and they are parsed again on use. */
export interface SetupText {
  bench: { file: string; text: string } | null
  profiles: { reference: string; text: string; codec?: CodecText }[]
  /** The labgrid place that some work has been given. An approval as it is signed has none. */
  place?: string
}

/** A profile's codec, and the bytes that it gave for each device's constant requests: the request, and hex. */
export interface CodecText {
  file: string
  text: string
  fixed: { device: string; requests: [string, string][] }[]
}

export interface ApprovedDevice {
  name: string
  /** The key of the approved unit. */
  unit: string
  limits: { operation: string; band: Band }[]
}

/** What an operator approved. */
export interface Approval {
  id: string
  workspace: string
  operator: string
  candidate: string
  /** The hash of the candidate's parts that are not code: bench.yaml, profiles and steps. */
  terms: string
  devices: ApprovedDevice[]
  classes: OperationClass[]
  /** When it is confined to sections: their ids, and the keys of their steps. */
  confined: { sections: string[]; steps: string[] } | null
  expiresAt: string | null
  uses: number | null
  leases: boolean
  /** Whether gated commands may run. An approval of leases allows them too, and one of the first release lacks the key. */
  gated?: boolean
  agents: boolean
  standing: boolean
  setup: SetupText
  shutdown: Step[]
  rollback: Step[]
}

/** An approval, and what the ledger says has become of it. */
export interface ApprovalRecord {
  approval: Approval
  /** The approval as the operator gave it, once it has been amended. */
  approved?: Approval
  at: string
  /** `revoked` also stands for an approval that a newer one replaced. */
  lapsed: 'revoked' | 'expired' | null
  used: number
  /** The identity reply that each device is held to. */
  identities: Map<string, string>
}

export interface Fingerprint {
  hash: string
  terms: string
}

/** An approval of nothing: for steps that only the operator carries out. */
export const NO_APPROVAL: Approval = {
  id: '',
  workspace: '',
  operator: '',
  candidate: '',
  terms: '',
  devices: [],
  classes: [],
  confined: null,
  expiresAt: null,
  uses: null,
  leases: false,
  agents: false,
  standing: false,
  setup: { bench: null, profiles: [] },
  shutdown: [],
  rollback: [],
}

/** How far the clock may be corrected backwards before an approval's expiry can no longer be trusted. */
const CLOCK_SLACK_MS = 5 * 60_000

/** Why nothing more may be sent under an approval, even by a run that has begun. */
export function lapseOf({ approval, at, lapsed }: ApprovalRecord, nowMs: number): 'revoked' | 'expired' | null {
  if (lapsed || approval.expiresAt === null) return lapsed
  return nowMs >= Date.parse(approval.expiresAt) || nowMs < Date.parse(at) - CLOCK_SLACK_MS ? 'expired' : null
}

/** Whether something new may begin under an approval. */
export function statusOf(record: ApprovalRecord, candidate: Fingerprint | null, nowMs: number): ApprovalStatus {
  const { approval, used } = record
  const lapse = lapseOf(record, nowMs)
  if (lapse) return lapse
  if (approval.uses !== null && used >= approval.uses) return 'spent'
  const same = approval.standing ? candidate?.terms === approval.terms : candidate?.hash === approval.candidate
  return same ? 'live' : 'changed'
}

export const allowsGated = ({ leases, gated }: Approval): boolean => leases || gated === true

export const approvedDevice = ({ devices }: Approval, name: string): ApprovedDevice | undefined =>
  devices.find((device) => device.name === name)

export const APPROVE = 'Review the candidate and approve it, in the console or with `benchgate approve`.'

const NOT_LIVE = {
  none: 'No approval stands for this workspace.',
  changed: 'The workspace has changed since it was approved.',
  expired: 'The approval has expired.',
  spent: 'The approval has been used up.',
  revoked: 'The approval was revoked.',
}

export const refusal = (message: string, next: string = APPROVE): BenchError => new BenchError('refused', message, next)

/** The refusals that each call for something else. */
export type RefusalKind =
  | keyof typeof NOT_LIVE
  | 'no agents'
  | 'stopped'
  | 'unsafe'
  | 'worktree'
  | 'section'
  | 'too long'
  | 'device'
  | 'class'
  | 'limit'
  | 'lease'
  | 'gated'
  | 'identity'
  | 'raw'

export class Refusal extends BenchError {
  constructor(
    readonly kind: RefusalKind,
    message: string,
    next: string = APPROVE,
    source?: Source,
  ) {
    super('refused', message, next, source)
  }
}

const RENEW = 'Look at the change and renew the approval, in the console or with `benchgate approve --renew`.'

export const notLive = (status: keyof typeof NOT_LIVE, next?: string): BenchError =>
  new Refusal(status, NOT_LIVE[status], next ?? (status === 'changed' ? RENEW : APPROVE))
