// Plays generated histories in batches, each with a seed of its own, so that a failure can be played again quickly.
import { lotHistories } from '../test/histories/events'
import { explore } from '../test/histories/explore'

const BATCH = 10_000

/** Gives whether all of them kept the rules. */
export async function playHistories(count: number, firstSeed: number): Promise<boolean> {
  const seen: Record<string, number> = {}
  for (let played = 0, seed = firstSeed; played < count; seed++) {
    const size = Math.min(BATCH, count - played)
    try {
      const found = [await explore(size, seed), await explore(Math.ceil(size / 10), seed, lotHistories)]
      for (const [name, times] of found.flatMap((each) => Object.entries(each))) seen[name] = (seen[name] ?? 0) + times
    } catch (error) {
      console.log((error as Error).message)
      return false
    }
    played += size
    console.log(`${played} of ${count} histories, to seed ${seed}: ${JSON.stringify(seen)}`)
  }
  return true
}
