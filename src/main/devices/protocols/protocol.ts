import type { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import type { Delivery } from '../transports/link'

/** Sends bytes, unless the signal has aborted. */
export type Write = (bytes: Buffer, signal: AbortSignal, delivery?: Delivery) => Promise<void>

/** How requests and replies are framed on one open link. Its methods are called one at a time. */
export interface Protocol {
  receive(bytes: Buffer): void
  /** The link has gone: all that waits, now or later, fails with this. */
  fail(error: BenchError): void
  /** The reply to the profile's identity query; null where it has none. */
  identify(signal: AbortSignal): Promise<string | null>
  /** With `careful` false nothing is asked first, so that what makes a device safe leaves at once. */
  send(operation: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void>
  query(operation: Operation, wire: string, signal: AbortSignal): Promise<string>
  /** The last reply made no sense, so the next may belong to an earlier request. */
  distrust(): void
}
