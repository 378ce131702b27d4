import { BenchError } from '../../shared/errors'
import type { Channel } from '../../shared/model/capture'
import type { Authority, Broker } from './broker'
import type { FrameSink } from '../instruments/frames'
import type { Device, Target } from '../instruments/model'
import { Overload, parseSetting } from '../instruments/reply'
import { abortable, sleep } from '../system/time'

const RECONNECT_MS = 250
/** A poll is late, and its silence a gap, after this many periods and a timeout. */
const LATE_PERIODS = 2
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

const isPassing = (error: unknown): error is BenchError =>
  error instanceof BenchError && (error.code === 'device' || error.code === 'reply')

export interface Drawing {
  broker: Broker
  authority: Authority
  sink: FrameSink
  /** Ends it. Unlike the authority's signal, this lets a reading that is under way finish. */
  until: AbortSignal
  /** Whether a stream's frames count from the last command, which may have started it, rather than from now. */
  sinceLastSend?: boolean
  /** Is told why a device is not delivering, and null once it is again. */
  trouble?(cause: string | null): void
}

async function stream(
  { broker, authority, sink, until, sinceLastSend = false, trouble }: Drawing,
  device: Device,
): Promise<void> {
  for (let backlog = sinceLastSend; !until.aborted; backlog = false) {
    try {
      const flow = await broker.stream(authority, device, sink, backlog)
      trouble?.(null)
      await abortable(abortable(flow.lost, until), authority.signal).finally(flow.stop)
    } catch (error) {
      if (until.aborted) return
      if (!isPassing(error)) throw error
      trouble?.(error.message)
      await sleep(RECONNECT_MS, authority.signal)
    }
  }
}

async function poll(
  { broker, authority, sink, until, trouble }: Drawing,
  targets: Target[],
  everyMs: number,
): Promise<void> {
  const time = new Float64Array(1)
  const columns = targets.map(() => new Float64Array(1))
  for (let dueMs = performance.now(); !until.aborted;) {
    let [cause, lost]: [string | null, boolean] = [null, false]
    for (const [index, target] of targets.entries()) {
      const read = broker.execute(authority, { ...target, kind: 'measure' }, (reply) =>
        parseSetting(target.operation, reply ?? ''),
      )
      const value = await read.catch((error: unknown) => {
        if (error instanceof Overload) return OVERLOAD_SAMPLE
        if (!isPassing(error)) throw error
        ;[cause, lost] = [error.message, lost || error.code === 'device']
        return NaN
      })
      columns[index]?.fill(value)
    }
    time[0] = performance.now() / 1000
    if (columns.some(([value]) => !Number.isNaN(value))) sink.frames({ count: 1, time, columns })
    else if (!lost) sink.rejected(1)
    trouble?.(cause)
    // A period that was missed is not made up for.
    dueMs = Math.max(dueMs + everyMs, performance.now() + (lost ? RECONNECT_MS : 0))
    const pause = new AbortController()
    await abortable(sleep(dueMs - performance.now(), pause.signal), until).catch(() => pause.abort())
    authority.signal.throwIfAborted()
  }
}

/** Feeds a sink until told to stop, riding out a lost device. It fails when the gate refuses, or the run is ended. */
export function drawFrom(source: Source, drawing: Drawing): Promise<void> {
  return source.kind === 'stream' ? stream(drawing, source.device) : poll(drawing, source.targets, source.everyMs)
}
