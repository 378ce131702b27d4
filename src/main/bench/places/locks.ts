import PQueue from 'p-queue'
import { coalesced } from '../../system/time'
import { keyOf, type Lock, type LockStore } from './store'

/** The station's locks: those on record, and those of this process whose records could not be written. */
export class Locks {
  private stored = new Map<string, Lock>()
  private readonly own = new Map<string, Lock>()
  private readonly queues = new Map<string, PQueue>()
  /** Those that have been removed since the last reading began, which may still have them. */
  private readonly removed = new Set<string>()

  constructor(private readonly store: LockStore) {}

  get all(): Lock[] {
    return [...new Map([...this.stored, ...this.own]).values()]
  }

  find(lock: Lock): Lock | undefined {
    return this.own.get(keyOf(lock)) ?? this.stored.get(keyOf(lock))
  }

  readonly refresh = coalesced(async (): Promise<void> => {
    this.removed.clear()
    const read = await this.store.read()
    this.stored = new Map(read.flatMap((lock) => (this.removed.has(keyOf(lock)) ? [] : [[keyOf(lock), lock]])))
  })

  write(lock: Lock): Promise<void> {
    this.own.set(keyOf(lock), lock)
    return this.queueOf(lock).add(() => this.store.write(lock))
  }

  async remove(lock: Lock): Promise<void> {
    const key = keyOf(lock)
    this.own.delete(key)
    await this.queueOf(lock).add(() => this.store.remove(lock))
    this.stored.delete(key)
    this.removed.add(key)
  }

  private queueOf(lock: Lock): PQueue {
    const queue = this.queues.get(keyOf(lock)) ?? new PQueue({ concurrency: 1 })
    this.queues.set(keyOf(lock), queue)
    return queue
  }
}
