import { once } from 'node:events'
import { type Band, within } from '../../shared/limit'
import type { CaptureRef } from '../../shared/model/capture'
import type { Measurement } from '../../shared/model/run'
import { tidy } from '../../shared/quantity'
import { Recorder, type Tally } from '../capture/recorder'
import { devicesIn, drawFrom } from '../bench/sources'
import type { CaptureWriter } from '../capture/writer'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { toMeasurement } from '../gate/reading'
import type { Flow } from '../instruments/protocols/stream/stream'
import { abortable } from '../system/time'
import type { CaptureAction, CapturedChannel } from './capture-action'
import type { Summary } from './names'

/** A capture of so many frames gives up after this long with none, or after its `max_gap` if that is longer. */
const PATIENCE_S = 5
const WATCH_MS = 20
const MEAN_DIGITS = 8

/** A capture's file, being written. `close` may be called more than once. */
export interface OpenCapture {
  source: string
  writer: CaptureWriter
  close(): Promise<void>
}

/** `startS` is when it began, on `performance.now()` and in seconds. */
export type CaptureFile = OpenCapture & { startS: number; startedAt: string }

export interface CaptureContext {
  broker: Broker
  access: Access
  file: CaptureFile
  /** Whether later passes of a loop will add to the file. */
  staysOpen: boolean
  /** Whether the action before this one was a command, which may have started the stream. */
  afterCommand: boolean
  /** Whether it goes on after a channel has left its limit. */
  lenient: boolean
  progress(capture: CaptureRef): void
  /** Is given each channel's result. One that fails is given at once. */
  measured(measurement: Measurement, channel: CapturedChannel): void
}

/** The extreme that lies nearest to a bound, or furthest beyond it. */
function worstOf({ min, max }: Tally, band: Band): number {
  return min - (band.min ?? -Infinity) < (band.max ?? Infinity) - max ? min : max
}

function judgeChannel(tally: Tally, channel: CapturedChannel, doubt: string | null, rejected: number): Measurement {
  const { label: name, unit, limit, warn } = channel
  const { count, unusable, min, max, mean } = tally
  const shortMean = Number(mean.toPrecision(MEAN_DIGITS))
  const raw = count ? `${count} samples from ${min} to ${max}, mean ${shortMean}` : null
  const subject = { name, unit, origin: 'device' as const, check: channel, raw }
  if (count === 0) return toMeasurement(subject, { missing: doubt ?? 'No usable sample came.' }, Date.now())
  const band = [limit, warn].find((each) => each && !(within(each, min) && within(each, max))) ?? limit ?? warn
  const judge = (value: number): Measurement => toMeasurement(subject, { value, unit }, Date.now())
  const nearest = judge(band ? worstOf(tally, band) : shortMean)
  // The uncertainty grows with the reading, so the extreme that is further from its bound may be the doubtful one.
  const all = [nearest, judge(min), judge(max)]
  const judged = all.find(({ verdict }) => verdict === 'FAIL') ?? all.find(({ marginal }) => marginal) ?? nearest
  const reason = doubt ?? (limit && unusable ? `${unusable} samples were overloads, or missing.` : null)
  if (judged.verdict === 'FAIL') return judged
  if (reason) return { ...judged, verdict: 'INCONCLUSIVE', marginal: false, reason }
  return limit && rejected
    ? { ...judged, marginal: true, reason: `Marginal: ${rejected} frames could not be read.` }
    : judged
}

/**
 * Takes a capture, judging every sample as it comes. It ends at once when it can no longer pass.
 * Gives each channel's samples in summary, or null where some are missing.
 */
export async function takeCapture(action: CaptureAction, context: CaptureContext): Promise<(Summary | null)[]> {
  const { broker, access, afterCommand, lenient, staysOpen } = context
  const { from, channels, forMs, frames, gapS, mustBeWhole } = action
  const { source, writer, close, startS, startedAt } = context.file
  const earlier = { ...writer.counts }
  /** This pass's own part of one of the file's counts. */
  const own = (count: keyof typeof earlier): number => writer.counts[count] - earlier[count]
  const devices = devicesIn(from).map(({ name }) => name)
  const progress = (): void => context.progress({ source, devices, startedAt, ...writer.counts })

  const ended = new AbortController()
  /** How long nothing had come when it ended. What follows, such as verifying the link, is no silence of the device. */
  let silenceS = Infinity
  const end = (): void => {
    if (!ended.signal.aborted) silenceS = recorder.silenceS
    ended.abort('ended')
  }
  /** Unlike `ended`, this does not wait for a reading that is under way: the safe lists are due. */
  const cut = new AbortController()
  let voided: string | null = null
  const reported = new Set<string>()
  const report = (doubt: string | null, only?: string): void => {
    for (const [index, tally] of recorder.tallies.entries()) {
      const channel = channels[index]
      if (!channel || reported.has(channel.name) || (only && only !== channel.name)) continue
      reported.add(channel.name)
      context.measured(judgeChannel(tally, channel, doubt, own('rejected')), channel)
    }
  }
  const exceeded = ({ name }: { name: string }): void => (lenient ? report(null, name) : cut.abort('cut short'))
  const pass = { channels, fromS: staysOpen ? performance.now() / 1000 - startS : 0 }
  const recorder = new Recorder(writer, startS, { exceeded, full: end }, frames ?? Infinity, pass)

  let trouble: string | null = null
  let timer: NodeJS.Timeout | undefined
  let flow: Flow | undefined
  const timeIsUp = (): void => {
    flow?.flush()
    end()
  }
  const watch = setInterval(() => {
    if (writer.failure) end()
    if (ended.signal.aborted) return
    const broken = voided !== null || (mustBeWhole && (recorder.silenceS > gapS || own('gaps') > 0))
    if (broken && !lenient) cut.abort('cut short')
    else if (forMs === null && recorder.silenceS > Math.max(PATIENCE_S, gapS)) end()
  }, WATCH_MS)
  try {
    progress()
    // The time counts from when the device is open, or has failed to.
    const drawing = drawFrom(from, {
      broker,
      access,
      sink: recorder,
      until: ended.signal,
      sinceLastSend: afterCommand,
      flowing: (opened) => (flow = opened),
      voided: (cause) => (voided ??= cause),
      trouble: (cause) => {
        trouble = cause
        recorder.expect()
        if (forMs !== null) timer ??= setTimeout(timeIsUp, forMs)
      },
    })
    await abortable(Promise.race([drawing, once(cut.signal, 'abort')]), access.signal)
  } finally {
    end()
    clearInterval(watch)
    clearTimeout(timer)
    if (!staysOpen) void close()
  }

  const failed = !lenient && recorder.tallies.some((tally) => tally.exceeded)
  silenceS = Math.min(silenceS, recorder.silenceS)
  const stale = silenceS > gapS
  if (stale) writer.counts.gaps += 1
  const [gaps, rejected, taken] = [own('gaps'), own('rejected'), own('frames')]
  const gapped = gaps > 0 || (forMs !== null && recorder.leadS > gapS)
  const doubt = [
    voided,
    // A poll that got no reading counts as rejected too, and only its own fault says why.
    taken === 0 && rejected > 0 && trouble && `None of ${rejected} tries gave a reading. ${trouble}`,
    taken === 0 && rejected > 0 && `All that came (${rejected} frames) has another form than the profile's channels.`,
    stale && `Nothing came for the last ${tidy(Number(silenceS.toFixed(1)))} s. ${trouble ?? ''}`.trim(),
    failed && 'The capture ended early, as another channel failed.',
    mustBeWhole && gapped && `There were gaps of more than ${gapS} s.`,
    frames !== null && taken < frames && `Only ${taken} of ${frames} frames came.`,
  ].find((each) => typeof each === 'string')
  // The safe lists do not wait for the file to be closed; a pass does.
  if (!cut.signal.aborted && !staysOpen) await abortable(close(), access.signal)
  progress()
  report(writer.failure?.message ?? doubt ?? null)
  if (writer.failure) throw writer.failure
  return recorder.tallies.map(({ count, unusable, min, max, mean, squares, first, latest }) =>
    doubt || gapped || unusable || first === null || !latest
      ? null
      : { count, min, max, mean, squares, first, last: latest.value },
  )
}
