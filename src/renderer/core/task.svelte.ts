import { type Failure, toFailure } from '../../shared/errors'

/** Something that the operator set going: whether it is under way, and why it failed. */
export class Task {
  failure = $state.raw<Failure | null>(null)
  private underWay = $state(0)

  get busy(): boolean {
    return this.underWay > 0
  }

  /** For a button that does one thing, where a second press while it is under way asks for nothing new. */
  async run(work: () => Promise<unknown>): Promise<void> {
    if (!this.busy) await this.add(work)
  }

  /** For what must not be dropped because something else is under way, as "off" straight after "on". */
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
