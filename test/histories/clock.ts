import type { Clock } from '../../src/main/system/clock'

const START_MS = Date.parse('2030-01-01T00:00:00Z')
const settle = () => new Promise(setImmediate)

/** A clock that moves only when it is told to. */
export class TestClock implements Clock {
  private ms = 0
  /** How far the date has been set forwards or back. */
  shiftMs = 0
  /** The next to fire is last. */
  private timers: { atMs: number; callback: () => void }[] = []

  nowMs = () => this.ms
  dateMs = () => START_MS + this.ms + this.shiftMs

  after = (ms: number, callback: () => void) => {
    const timer = { atMs: this.ms + Math.max(0, ms), callback }
    let at = this.timers.length
    while (at > 0 && this.timers[at - 1].atMs <= timer.atMs) at--
    this.timers.splice(at, 0, timer)
    return () => {
      const found = this.timers.indexOf(timer)
      if (found >= 0) this.timers.splice(found, 1)
    }
  }

  /** Lets all happen that is due within so long, or until the condition holds. */
  async advance(ms: number, done = () => false) {
    const endMs = this.ms + ms
    for (await settle(); !done(); await settle()) {
      const next = this.timers.at(-1)
      if (!next || next.atMs > endMs) return void (this.ms = endMs)
      this.timers.pop()
      this.ms = next.atMs
      next.callback()
    }
  }

  /** Gives what the work gives, moving the time on for as long as it takes. */
  async run<T>(work: Promise<T>, limitMs = 600_000): Promise<T> {
    let done = false
    work.then(
      () => (done = true),
      () => (done = true),
    )
    await this.advance(limitMs, () => done)
    if (!done) throw new Error(`It had not ended after ${limitMs} ms.`)
    return work
  }
}
