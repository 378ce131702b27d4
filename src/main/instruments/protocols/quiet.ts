import type { Clock } from '../../system/clock'
import { sleep } from '../../system/time'
import type { Profile } from '../model'

/** Keeps the silence by which a device tells one message from the next. */
export class Quiet {
  private lastMs = -Infinity

  constructor(
    private readonly profile: Pick<Profile, 'gapMs' | 'timeoutMs'>,
    private readonly clock: Clock,
  ) {}

  /** Bytes have gone one way or the other. */
  touch(): void {
    this.lastMs = this.clock.nowMs()
  }

  /** A line that never falls silent holds a request up for no longer than the timeout. */
  async wait(signal: AbortSignal): Promise<void> {
    const { gapMs, timeoutMs } = this.profile
    const latest = this.clock.nowMs() + Math.max(gapMs, timeoutMs)
    for (;;) {
      const leftMs = Math.min(this.lastMs + gapMs, latest) - this.clock.nowMs()
      if (leftMs <= 0) return
      await sleep(Math.ceil(leftMs), signal, this.clock)
    }
  }
}
