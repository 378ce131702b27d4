import type { WatcherResults, WatchState } from '../../shared/model/remote'
import { setClockAhead } from '../core/ambient.svelte'
import { type Answer, ask } from './ask'

const POLL_MS = 1000
/** A state is current for this long after it was asked for, however late it came. */
const FRESH_MS = 5000
/** After this long, Stop says that it has had no answer. It goes on waiting for one. */
const STOP_SLOW_MS = 4000
const STOP_GIVE_UP_MS = 60_000

type Silence = Exclude<Answer<unknown>, { kind: 'answered' }>

export type Stopping = { atMs: number } & (Answer<WatcherResults['bench.stop']> | { kind: 'sent' | 'slow' })

/** The page's contact with the bench. */
class Line {
  /** Null whenever the state is not known to be current. */
  current = $state.raw<WatchState | null>(null)
  /** The last that was heard. It is the past, and only its bad news may be shown. */
  last = $state.raw<WatchState | null>(null)
  /** Why nothing is current. Null while a first answer is awaited. */
  silence = $state.raw<Silence | null>(null)
  stopping = $state.raw<Stopping | null>(null)
  #expiry: ReturnType<typeof setTimeout> | undefined
  #next: ReturnType<typeof setTimeout> | undefined
  #polls = 0
  #presses = 0

  open(): void {
    // A phone freezes a page that is out of sight, and would show it again as it was.
    document.addEventListener('visibilitychange', () => {
      this.current = this.silence = null
      void this.#poll()
    })
    void this.#poll()
  }

  /** Each press is sent at once, and never again later. */
  async stop(): Promise<void> {
    const [press, atMs] = [++this.#presses, Date.now()]
    const show = (stopping: Stopping): void => {
      if (press === this.#presses) this.stopping = stopping
    }
    show({ kind: 'sent', atMs })
    const slow = setTimeout(() => show({ kind: 'slow', atMs }), STOP_SLOW_MS)
    const answer = await ask('bench.stop', STOP_GIVE_UP_MS)
    clearTimeout(slow)
    show({ ...answer, atMs })
    void this.#poll()
  }

  /** Drops the answer to any earlier poll. */
  async #poll(): Promise<void> {
    const [poll, askedMs] = [++this.#polls, Date.now()]
    clearTimeout(this.#next)
    if (document.hidden) return
    const answer = await ask('watch.state', FRESH_MS)
    if (poll !== this.#polls) return
    // The wall clock also counts the time for which the device slept.
    const leftMs = FRESH_MS - Math.abs(Date.now() - askedMs)
    clearTimeout(this.#expiry)
    if (answer.kind !== 'answered') this.#lose(answer)
    else if (leftMs <= 0) this.#lose({ kind: 'late' })
    else {
      this.#take(answer.value)
      this.#expiry = setTimeout(() => this.#lose({ kind: 'late' }), leftMs)
    }
    this.#next = setTimeout(() => void this.#poll(), POLL_MS)
  }

  #take(state: WatchState): void {
    setClockAhead(state.nowMs - Date.now())
    // What a Stop left says nothing of a bench that has been driven since.
    if (this.stopping?.kind === 'answered' && this.stopping.value.state !== state.bench.state) this.stopping = null
    this.current = this.last = state
    this.silence = null
  }

  #lose(silence: Silence): void {
    this.current = null
    this.silence = silence
  }
}

export const line = new Line()
