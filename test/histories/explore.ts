import fc from 'fast-check'
import { KINDS } from './events'
import { play } from './play'

/** Plays generated histories of each kind. Gives how often each rule had something to judge. */
export async function explore(count: number, seed: number) {
  const seen: Record<string, number> = {}
  const all = Object.values(KINDS).reduce((sum, [, share]) => sum + share, 0)
  for (const [name, [kind, share]] of Object.entries(KINDS).reverse())
    await playKind(name, kind, Math.ceil((count * share) / all), seed, seen)
  return seen
}

/** The first history to break a rule is shrunk, and thrown with all that the units were sent in it. */
async function playKind(
  name: string,
  kind: fc.Arbitrary<Parameters<typeof play>[0]>,
  count: number,
  seed: number,
  seen,
) {
  const property = fc.asyncProperty(kind, async (history) => {
    for (const [name, times] of Object.entries(await play(history))) seen[name] = (seen[name] ?? 0) + times
  })
  const { failed, counterexample, errorInstance, numRuns } = await fc.check(property, {
    numRuns: count,
    seed,
    unbiased: true,
  })
  if (!failed) return
  const lines = [JSON.stringify(counterexample[0].layout)]
  await play(counterexample[0], (line) => lines.push(line)).catch(() => {})
  const { message, stack, rule } = errorInstance as Error & { rule?: string }
  throw new Error(
    `${rule ? message : stack}\nHistory ${numRuns} of the kind ${name} and the seed ${seed}, shrunk:\n${lines.join('\n')}`,
  )
}
