import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import type { Delivery } from '../transports/link'

/** Sends bytes, unless the signal has aborted. */
export type Write = (bytes: Buffer, signal: AbortSignal, delivery?: Delivery) => Promise<void>

/** How requests and replies are framed on one open link. Its methods are called one at a time. */
export interface Protocol {
  /** The link has just opened. */
  opened?(): void
  receive(bytes: Buffer): void
  /** The link has gone: all that waits, now or later, fails with this. */
  fail(error: BenchError): void
  /** The reply to the profile's identity query; null where it has none. */
  identify(signal: AbortSignal): Promise<string | null>
  /** With `careful` false nothing is asked first, so that what makes a device safe leaves at once. */
  send(operation: Operation, wire: string[], signal: AbortSignal, careful: boolean): Promise<void>
  query(operation: Operation, wire: string, signal: AbortSignal): Promise<string>
  /**
   * Awaits a line that answers no request, such as a boot banner. Those since the last request count. Null at the
   * deadline, a time on `performance.now()`.
   */
  listen(wanted: (line: string) => boolean, deadline: number, signal: AbortSignal): Promise<string | null>
  /** The last reply made no sense, so the next may belong to an earlier request. */
  distrust(): void
}

/** How long a reply that timed out is waited for, at the least, before the next question. */
export const MIN_GRACE_MS = 300

export function noReply(wire: string, timeoutMs: number): BenchError {
  const next = 'Check that it is switched on, and its cable, baud rate and terminator.'
  return new BenchError('reply', `No reply to ${wire} within ${timeoutMs} ms.`, next)
}

export function twoReplies(wire: string): BenchError {
  return new BenchError('reply', `Two replies came to ${wire}, so one was late.`, 'Give the profile a longer timeout.')
}
