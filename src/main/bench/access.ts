import type { Permit } from '../gate/admission'

/** What the broker is given with each request. */
export interface Access {
  permit: Permit
  /** Once it aborts, nothing more is sent. */
  signal: AbortSignal
  /** The devices that were real when the work began. A simulator that has since taken the place of one is refused. */
  real: ReadonlySet<string>
  /** For a safe list: the identity of the unit that was driven. Otherwise the approval's applies. */
  identity?: string | null
  /** Set at a normal ending, where there is time for each write's entry to reach a healthy disk. */
  unhurried?: boolean
  /** Set for raw bytes, which the profile's own commands must not come between. */
  verbatim?: boolean
  /** Are told of each write, and of the end of each request that was answered. */
  sending?(): void
  replied?(): void
}
