import { sleep } from '../../system/time'
import type { Profile } from '../model'

/** Keeps the silence by which a device tells one message from the next. */
export class Quiet {
  private lastMs = -Infinity

  constructor(private readonly profile: Pick<Profile, 'gapMs' | 'timeoutMs'>) {}

  /** Bytes have gone one way or the other. */
  touch(): void {
    this.lastMs = performance.now()
  }

  /** A line that never falls silent holds a request up for no longer than the timeout. */
  async wait(signal: AbortSignal): Promise<void> {
    const { gapMs, timeoutMs } = this.profile
    const latest = performance.now() + Math.max(gapMs, timeoutMs)
    for (;;) {
      const leftMs = Math.min(this.lastMs + gapMs, latest) - performance.now()
      if (leftMs <= 0) return
      await sleep(Math.ceil(leftMs), signal)
    }
  }
}
