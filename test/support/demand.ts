import { TestRunner } from 'vitest'
import { lacks, type Need } from './needs'

/** Skips the running test, by name, from a helper that cannot work on this computer. */
export function demand(...wanted: Need[]) {
  const [lacking, reason] = lacks(...wanted)
  if (!lacking) return
  const test = TestRunner.getCurrentTest()
  Object.assign(test.meta, { reason })
  test.context.skip(reason)
}
