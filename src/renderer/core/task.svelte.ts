import { type Failure, toFailure } from '../../shared/errors'

/** Something that the operator set going: whether it is under way, and why it failed. */
export class Task {
  busy = $state(false)
  failure = $state.raw<Failure | null>(null)

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.busy) return
    this.busy = true
    this.failure = null
    try {
      await work()
    } catch (error) {
      this.failure = toFailure(error)
    } finally {
      this.busy = false
    }
  }
}

/** A value that is fetched again when the state that `fetch` reads changes. Create it while a component starts. */
export class Query<T> {
  value = $state.raw<T | null>(null)
  failure = $state.raw<Failure | null>(null)

  constructor(fetch: () => Promise<T>) {
    $effect(() => {
      let wanted = true
      const settle = (value: T | null, failure: Failure | null): void => {
        if (!wanted) return
        this.value = value
        this.failure = failure
      }
      fetch().then(
        (value) => settle(value, null),
        (error: unknown) => settle(null, toFailure(error)),
      )
      return () => (wanted = false)
    })
  }
}
