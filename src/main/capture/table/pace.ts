import { setImmediate } from 'node:timers/promises'

const SLICE = 4096

/** Visits each item, giving way between slices: a shutdown reads the workspace on the same thread. */
export async function paced<T>(items: T[], visit: (item: T, index: number) => void): Promise<void> {
  for (let index = 0; index < items.length; index++) {
    if (index % SLICE === SLICE - 1) await setImmediate()
    visit(items[index] as T, index)
  }
}
