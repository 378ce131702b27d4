import type { BenchState } from '../../shared/model/bench'
import type { OperationClass } from '../../shared/model/gate'
import type { Visit } from '../../shared/model/inquiry'
import type { RequirementStatus } from '../../shared/model/workspace'
import type { Approval, SetupText } from '../gate/approval'
import type { LoggedPurpose } from '../gate/purposes'
import type { RunResult } from '../gate/results'

/** A finding that an operator set aside at sign-off, and why. */
export interface SetAside {
  finding: string
  reason: string
}

export interface HashedFile {
  path: string
  sha256: string
}

/** A file that a leased command wrote. While it stays so, the candidate takes it for what it `was` before. */
export interface Product extends HashedFile {
  was: string | null
}

/** How far another ledger had got. `ledger` is the hash of its first entry. */
export interface Tip {
  ledger: string
  key: string
  seq: number
  hash: string
}

export interface Renumbering {
  /** The hash of the entry that signed the record. For a record that none signed, the digest of its words. */
  record: string
  from: string
  id: string
  /** For each id that was changed in a signed record's text, the one that was signed. */
  was: Record<string, string>
}

export type LedgerEvent =
  | { type: 'genesis'; workspace: string; publicKey: string }
  | { type: 'grant'; grant: Approval }
  /** A standing grant took in a change to bench.yaml or a profile, which alters nothing that is sent or counts as safe. */
  | { type: 'amendment'; grant: string; candidate: string; terms: string; setup: SetupText }
  | { type: 'revocation'; grant: string; operator: string | null; reason: string | null }
  | { type: 'expiry'; grant: string }
  | { type: 'refusal'; request: string; reason: string }
  /** A labgrid place. It is acquired with no approval only for a safe list. A device there is written `psu@place`. */
  | {
      type: 'place'
      place: string
      coordinator: string
      change: 'acquired' | 'released' | 'lost'
      grant?: string | null
      detail?: string
    }
  | { type: 'session'; grant: string; device: string; address: string; mayReset: boolean }
  | { type: 'identity'; grant: string; device: string; identity: string }
  /** These devices are the unit under test, and may be another board from here on. */
  | { type: 'next-unit'; grant: string; devices: string[] }
  | { type: 'session-end'; device: string; lost: string | null }
  | {
      type: 'send'
      grant: string
      device: string
      operation: string
      class: OperationClass
      wire: string[]
      purpose: LoggedPurpose
    }
  | {
      type: 'lease'
      grant: string
      lease: string
      command: string | null
      devices: string[]
      confined: boolean
      gated?: boolean
    }
  | { type: 'lease-end'; lease: string; exitCode: number | null; products: Product[] }
  | { type: 'saved'; device: string; unit: string; settings: { operation: string; value: number | string }[] }
  | {
      type: 'run-start'
      run: string
      procedure: string
      grant: string | null
      spendsUse: boolean
      /** What a real run sets out to test, so that it counts as unfinished if its end is never written. */
      tests?: {
        candidate: string
        serial: string | null
        lot?: string
        variant?: string
        place?: string
        steps: string[]
      }
    }
  /** The operator let something begin or be sent that the gate would otherwise have refused. */
  | { type: 'confirmation'; operator: string | null; of: string }
  /** The operator confirmed these requests, with no approval. */
  | { type: 'inquiry'; operator: string | null; subject: string; visits: Visit[] }
  | ({ type: 'run-end' } & RunResult)
  /** The guardian's has a `log` of what it sent and read back. `output` is the id of the station's record of it. */
  | { type: 'bench'; device: string; state: BenchState; detail: string; log?: string[]; output?: string }
  | { type: 'trip'; grant: string; watch: string; detail: string }
  | { type: 'guardian'; cause: 'died' | 'froze'; devices: string[] }
  | {
      type: 'evidence'
      record: string
      file: string
      lines: number
      sha256: string
      /** What was hashed. Entries of the first release do not have it. */
      text?: string
      artifacts: HashedFile[]
    }
  /** What follows was done in the knowledge of these ledgers. `keys` are those that the workspace came with. */
  | { type: 'seen'; ledgers: Tip[]; keys: string[] }
  | { type: 'merge'; operator: string; keys: string[]; renumbered: Renumbering[]; restored: string[] }
  | {
      type: 'removal'
      operator: string
      reason: string
      /** `record` is the hash of the entry that signed it, and `text` whether the record itself is gone. */
      removed: { record: string; id: string; text: boolean; files: string[] }[]
    }
  | {
      type: 'requirement'
      requirement: string
      status: RequirementStatus
      candidate: string
      criterion: string
      evidence: string[]
      /** Set when the operator carried an older PASS forward. */
      carried: { operator: string; reason: string } | null
    }
  | { type: 'link'; requirement: string; step: string; linked: boolean }
  | { type: 'reconciliation'; operator: string; found: string; safe: boolean }
  | { type: 'sign-off'; operator: string; candidate: string; accepted: string[]; setAside?: SetAside[] }

export type EventOf<T extends LedgerEvent['type']> = Extract<LedgerEvent, { type: T }>

export type Entry = { v: 1; seq: number; at: string; prev: string; hash: string; sig: string } & LedgerEvent
