import type { ApprovalStatus } from '../../shared/model/gate'
import type { Visit } from '../../shared/model/inquiry'
import type { Approval } from './approval'
import type { Purpose } from './purposes'

interface Terms {
  purpose: Purpose
  approval: Approval
  /** The approval's status when the work began. A run keeps the candidate that it began with. */
  status: ApprovalStatus | 'none'
  /** Whether the operator has confirmed an ending that the approval no longer covers. */
  confirmed: boolean
  /** For an inquiry: what the operator has confirmed. */
  visits?: Visit[]
}

/** The token that the broker demands. The linter lets only gate/ import this file, so only the gate can make one. */
export class Token {
  readonly #terms: Readonly<Terms>

  constructor(terms: Terms) {
    this.#terms = terms
  }

  /** Throws for an object that only looks like a token. */
  static termsOf(token: Token): Readonly<Terms> {
    return token.#terms
  }

  get purpose(): Purpose {
    return this.#terms.purpose
  }

  get approval(): Approval {
    return this.#terms.approval
  }

  get status(): Terms['status'] {
    return this.#terms.status
  }
}
