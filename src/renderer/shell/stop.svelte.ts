import { type Failure, toFailure } from '../../shared/errors'
import { app } from '../core/state.svelte'

const ACKNOWLEDGE_MS = 2500

/** Stop. Unlike other actions, it is sent even while an earlier press is unanswered. */
class Stop {
  failure = $state.raw<Failure | null>(null)
  /** An acknowledgement, so that a press on an idle bench also gets an answer. */
  said = $state('')
  #timer: ReturnType<typeof setTimeout> | undefined

  async press(): Promise<void> {
    clearTimeout(this.#timer)
    this.failure = null
    this.said = 'Stopping…'
    try {
      await app.call('bench.stop', {})
      this.said = 'Stop is done. The strip shows the state of the bench.'
      this.#timer = setTimeout(() => (this.said = ''), ACKNOWLEDGE_MS)
    } catch (error) {
      this.said = ''
      this.failure = toFailure(error)
    }
  }
}

export const stop = new Stop()
