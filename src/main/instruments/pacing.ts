import { type Connection, isPlugged, isSerialLine, type SerialConnection } from './connection'
import type { Profile } from './model'

/** How slowly a device must be written to. */
export interface Pacing {
  /** The least time from the end of one write to the start of the next. */
  paceMs: number
  /** The least time between the bytes of one write. */
  charDelayMs: number
  /** How long a byte is on the wire: the system takes a write well before it has gone out. */
  byteMs: number
}

export const UNPACED: Pacing = { paceMs: 0, charDelayMs: 0, byteMs: 0 }

function byteMsOf(line: Pick<SerialConnection, 'baud' | 'dataBits' | 'parity' | 'stopBits'>): number {
  return (1000 * (1 + line.dataBits + Number(line.parity !== 'none') + line.stopBits)) / line.baud
}

export function pacingOf(connection: Connection): Pacing {
  if (connection.kind === 'labgrid') {
    const { pace, line } = connection
    return { paceMs: pace, charDelayMs: line.charDelay, byteMs: line.baud ? byteMsOf({ ...line, baud: line.baud }) : 0 }
  }
  if (!isPlugged(connection)) return UNPACED
  if (!isSerialLine(connection)) return { ...UNPACED, paceMs: connection.pace }
  return { paceMs: connection.pace, charDelayMs: connection.charDelay, byteMs: byteMsOf(connection) }
}

/** More than a command of a safe list takes. */
const LONG_COMMAND_BYTES = 64

/** The time that pacing may add to one write, for those who set a deadline over several. */
export function pacingAllowanceMs(connection: Connection): number {
  const { paceMs, charDelayMs, byteMs } = pacingOf(connection)
  return paceMs || charDelayMs ? paceMs + LONG_COMMAND_BYTES * (charDelayMs + byteMs) : 0
}

/** The longest that a protocol waits for a reply: the slowest timeout, and as long again for one that is late. */
export function patienceOf({ timeoutMs, operations }: Profile): number {
  let slowestMs = timeoutMs
  for (const each of operations.values()) slowestMs = Math.max(slowestMs, each.timeoutMs, each.completionMs ?? 0)
  return 2 * slowestMs
}
