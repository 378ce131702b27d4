import fc from 'fast-check'
import { histories } from './events'
import { play } from './play'

/** Plays generated histories. The first to break a rule is shrunk, and thrown with all that the units were sent in it. */
export async function explore(count: number, seed: number, kind: fc.Arbitrary<Parameters<typeof play>[0]> = histories) {
  const seen: Record<string, number> = {}
  const property = fc.asyncProperty(kind, async (history) => {
    for (const [name, times] of Object.entries(await play(history))) seen[name] = (seen[name] ?? 0) + times
  })
  const { failed, counterexample, errorInstance, numRuns } = await fc.check(property, {
    numRuns: count,
    seed,
    unbiased: true,
  })
  if (!failed) return seen
  const lines = [JSON.stringify(counterexample[0].layout)]
  await play(counterexample[0], (line) => lines.push(line)).catch(() => {})
  const { message, stack, rule } = errorInstance as Error & { rule?: string }
  throw new Error(`${rule ? message : stack}\nHistory ${numRuns} of seed ${seed}, shrunk:\n${lines.join('\n')}`)
}
