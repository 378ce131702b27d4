import type { Channel } from '../../shared/model/capture'
import type { FrameSink } from '../instruments/frames'
import type { Device, Target } from '../instruments/model'
import type { Receipt } from '../instruments/protocols/protocol'
import type { Flow } from '../instruments/protocols/stream/stream'
import { Overload, parseSetting } from '../instruments/reply'
import { LATE_PERIODS } from '../instruments/trips'
import { abortable, sleep, withDeadline } from '../system/time'
import type { Access } from './access'
import type { Broker } from './broker'
import { isDeviceFault } from './measure'

const RECONNECT_MS = 250
const VERIFY_EVERY_MS = 1000
/** A polled overload is kept as SCPI's number for one, so that it breaks a live limit as a streamed one does. */
const OVERLOAD_SAMPLE = 9.9e37

/** Where a capture's frames come from: a device's own stream, or readings taken in turn. */
export type Source = { kind: 'stream'; device: Device } | { kind: 'poll'; targets: Target[]; everyMs: number }

export function devicesIn(source: Source): Device[] {
  return source.kind === 'stream' ? [source.device] : [...new Set(source.targets.map(({ device }) => device))]
}

/** Channels bear their device's name only when they come from several. */
export function channelsOf(source: Source): Channel[] {
  if (source.kind === 'stream') {
    return source.device.profile?.stream?.channels.map(({ name, unit }) => ({ name, unit, limit: null })) ?? []
  }
  const several = devicesIn(source).length > 1
  return source.targets.map(({ device, operation: { name, unit } }) => ({
    name: several ? `${device.name}.${name}` : name,
    unit,
    limit: null,
  }))
}

/** The longest silence that is not a gap, unless the procedure says otherwise. */
export function usualGapS(source: Source): number {
  const timeoutMs = Math.max(...devicesIn(source).map(({ profile }) => profile?.timeoutMs ?? 0))
  return (timeoutMs + (source.kind === 'poll' ? LATE_PERIODS * source.everyMs : 0)) / 1000
}

export interface Drawing {
  broker: Broker
  access: Access
  sink: FrameSink
  /** Ends it. Unlike the access's signal, this lets a reading that is under way finish. */
  until: AbortSignal
  /** Whether a stream's frames count from the last command, which may have started it, rather than from now. */
  sinceLastSend?: boolean
  /** Is told why a device is not delivering, and null once it is again. */
  trouble?(cause: string | null): void
  /** Is given a stream's flow, each time that it has been opened. */
  flowing?(flow: Flow): void
  /** Whether each polled reading is verified before the sink gets it. Otherwise the last is, and one a second. */
  verifyEach?: boolean
  /** Is told when readings that the sink has had turn out not to hold. */
  voided?(cause: string): void
}

async function stream(
  { broker, access, sink, until, sinceLastSend = false, trouble, flowing }: Drawing,
  device: Device,
): Promise<void> {
  for (let backlog = sinceLastSend; !until.aborted; backlog = false) {
    try {
      const flow = await broker.stream(access, device, sink, backlog)
      flowing?.(flow)
      trouble?.(null)
      await abortable(abortable(flow.lost, until), access.signal).finally(flow.stop)
    } catch (error) {
      if (until.aborted) return
      if (!isDeviceFault(error)) throw error
      trouble?.(error.message)
      await sleep(RECONNECT_MS, access.signal, broker.clock)
    }
  }
}

async function poll(drawing: Drawing, targets: Target[], everyMs: number): Promise<void> {
  const { broker, access, sink, until, trouble, voided, verifyEach } = drawing
  const { clock } = broker
  const time = new Float64Array(1)
  const columns = targets.map(() => new Float64Array(1))
  /** The receipts that are still to be verified, each with whether the sink has had one of its readings. */
  const receipts = new Map<Receipt, { device: Device; given: boolean }>()
  /** Gives the fault of each device whose link was out of step. */
  const verify = async (): Promise<Map<Device, string>> => {
    const faults = new Map<Device, string>()
    for (const [receipt, { device, given }] of receipts) {
      const fault = await broker.verify(access, device, receipt, true)
      if (fault) faults.set(device, fault.message)
      if (fault && given) voided?.(fault.message)
    }
    receipts.clear()
    return faults
  }
  // With no identity query, to verify is to wait, which would leave a gap.
  const isQuick = targets.every(({ device }) => device.profile?.identity)
  let cause: string | null
  let lost: boolean
  const read = (target: Target): Promise<number> =>
    broker
      .execute(access, { ...target, kind: 'measure' }, (reply, receipt) => {
        if (receipt && !receipts.has(receipt)) receipts.set(receipt, { device: target.device, given: false })
        return parseSetting(target.operation, reply ?? '')
      })
      .catch((error: unknown) => {
        if (error instanceof Overload) return OVERLOAD_SAMPLE
        if (!isDeviceFault(error)) throw error
        cause = error.message
        lost ||= error.code === 'device'
        return NaN
      })

  for (let [dueMs, verifyMs] = [clock.nowMs(), -Infinity]; !until.aborted;) {
    cause = null
    lost = false
    for (const [index, target] of targets.entries()) columns[index]?.fill(await read(target))
    time[0] = clock.nowMs() / 1000
    if (verifyEach || (isQuick && clock.nowMs() >= verifyMs) || [...receipts.keys()].some(({ fault }) => fault)) {
      const faults = await verify()
      for (const [index, { device }] of targets.entries()) if (faults.has(device)) columns[index]?.fill(NaN)
      cause = [...faults.values()][0] ?? cause
      verifyMs = cause ? 0 : clock.nowMs() + VERIFY_EVERY_MS
    }
    for (const each of receipts.values()) each.given = true
    if (columns.some(([value]) => !Number.isNaN(value))) sink.frames({ count: 1, time, columns })
    else if (!lost) sink.rejected(1)
    trouble?.(cause)
    // A period that was missed is not made up for.
    dueMs = Math.max(dueMs + everyMs, clock.nowMs() + (lost ? RECONNECT_MS : 0))
    const pause = (signal: AbortSignal): Promise<void> => sleep(dueMs - clock.nowMs(), signal, clock)
    await withDeadline(until, access.signal, clock, pause).catch(() => access.signal.throwIfAborted())
  }
  await verify()
}

/** Feeds a sink until told to stop, riding out a lost device. It fails when the gate refuses, or the run is ended. */
export function drawFrom(source: Source, drawing: Drawing): Promise<void> {
  return source.kind === 'stream' ? stream(drawing, source.device) : poll(drawing, source.targets, source.everyMs)
}
