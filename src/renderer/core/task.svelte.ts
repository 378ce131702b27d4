import { type Failure, toFailure } from '../../shared/errors'

/** An action that the operator started: whether it is running, and why it failed. */
export class Task {
  failure = $state.raw<Failure | null>(null)
  private underWay = $state(0)

  get busy(): boolean {
    return this.underWay > 0
  }

  /** Runs the action, unless it is running already. */
  async run(work: () => Promise<unknown>): Promise<void> {
    if (!this.busy) await this.add(work)
  }

  /** Runs the action even while another is running, as for "off" straight after "on". */
  async add(work: () => Promise<unknown>): Promise<void> {
    this.underWay += 1
    this.failure = null
    try {
      await work()
    } catch (error) {
      this.failure = toFailure(error)
    } finally {
      this.underWay -= 1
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
