import type { Run } from '../../shared/model/run'
import { abortable } from '../system/time'

/** The operator's wish to hold a run between two points. The bench stays as it is, and its trips stay watched. */
export class Pause {
  private resumed: Promise<void> | null = null
  private resume: () => void = () => {}

  constructor(private readonly show: (pause: NonNullable<Run['pause']> | null) => void) {}

  set(paused: boolean): void {
    if (paused === (this.resumed !== null)) return
    this.resume()
    this.resumed = paused ? new Promise((resolve) => (this.resume = resolve)) : null
    this.show(paused ? 'requested' : null)
  }

  /** Holds the run here for as long as it is paused, and gives whether it was. */
  async hold(signal: AbortSignal): Promise<boolean> {
    const held = this.resumed !== null
    while (this.resumed) {
      this.show('paused')
      await abortable(this.resumed, signal)
    }
    return held
  }
}
