// The captures of one attempt at a step. One that is inside a loop adds each pass to the same file.
import { abortable } from '../system/time'
import type { AttemptContext } from './attempt-context'
import type { CaptureAction } from './capture-action'
import { type CaptureFile, takeCapture } from './capturing'
import { withLimits } from './expectation'
import type { Conclusion, Findings, Place } from './findings'

export class StepCaptures {
  private readonly files = new Map<CaptureAction, CaptureFile & { passes: number }>()

  constructor(
    private readonly context: AttemptContext,
    private readonly findings: Findings,
  ) {}

  async take(written: CaptureAction, place: Place): Promise<Conclusion | null> {
    const { broker, access, emit, checkpoint, trail, values, pace } = this.context
    const { from, forMs, frames } = pace.capture(written)
    const channels = written.channels.map((channel) => withLimits(channel, values))
    const action = { ...written, from, forMs, frames, channels }
    const known = this.files.get(written)
    if (!known && frames !== written.frames) emit({ type: 'note', text: 'A rehearsal shortens a long capture.' })
    // A limit that changes from pass to pass is no limit of the whole file.
    const file = known ?? { ...(await this.open(place.point ? written : action)), passes: 0 }
    file.passes += 1
    this.files.set(written, file)
    const halts: Conclusion[] = []
    const summaries = await takeCapture(action, {
      broker,
      access,
      file,
      staysOpen: place.point !== null,
      lenient: place.lenient,
      afterCommand: trail.afterCommand,
      progress: (capture) => {
        emit({ type: 'capture', capture: place.point ? { ...capture, passes: file.passes } : capture })
        // A journal that cannot be written ends the run at the end of this action.
        checkpoint().catch(() => {})
      },
      measured: (measurement, { computed }) => {
        const use = { continueOnFail: false, computed, requirement: action.requirement }
        const halted = this.findings.take(measurement, use, place)
        if (halted) halts.push(halted)
      },
    })
    for (const [index, { variable }] of channels.entries()) {
      const summary = summaries[index] ?? null
      if (variable) values.setMany(variable, summary?.last ?? NaN, summary)
    }
    return halts[0] ? { ...halts[0], reason: this.findings.reason } : null
  }

  /** A step passes only once its files are whole. */
  async close(): Promise<void> {
    for (const { close, writer } of this.files.values()) {
      await abortable(close(), this.context.access.signal)
      if (writer.failure) throw writer.failure
    }
  }

  private async open({ channels, gapS }: CaptureAction): Promise<CaptureFile> {
    const header = {
      startedAt: new Date().toISOString(),
      gapS,
      channels: channels.map(({ name, unit, limit }) => ({ name, unit, limit })),
    }
    const startS = performance.now() / 1000
    return { ...(await this.context.openCapture(header)), startS, startedAt: header.startedAt }
  }
}
