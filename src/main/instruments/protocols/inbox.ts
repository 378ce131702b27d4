/** More than any exchange needs; a device that chatters cannot grow memory past it. */
const CAPACITY = 256

/** Frames that have arrived and have not been taken. */
export class Inbox<Frame> {
  private frames: Frame[] = []
  private failure: Error | null = null
  private wake: (() => void) | null = null

  put(frame: Frame): void {
    if (this.frames.push(frame) > CAPACITY) this.frames.shift()
    this.wake?.()
  }

  fail(error: Error): void {
    this.failure = error
    this.wake?.()
  }

  remove(frame: Frame): void {
    const at = this.frames.indexOf(frame)
    if (at >= 0) this.frames.splice(at, 1)
  }

  /** Empties it, and says how many frames there were. */
  clear(): number {
    return this.frames.splice(0).length
  }

  /** The next frame, or null if none has come by the deadline, a time on `performance.now()`. */
  async next(deadline: number, signal: AbortSignal): Promise<Frame | null> {
    while (this.frames.length === 0 && !this.failure && !signal.aborted && performance.now() < deadline) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer)
          signal.removeEventListener('abort', wake)
          this.wake = null
          resolve()
        }
        const timer = setTimeout(wake, Math.max(0, deadline - performance.now()))
        signal.addEventListener('abort', wake)
        this.wake = wake
      })
    }
    signal.throwIfAborted()
    if (this.frames.length === 0 && this.failure) throw this.failure
    return this.frames.shift() ?? null
  }
}
