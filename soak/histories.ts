// Plays generated histories in batches, each with a seed of its own, so that a failure can be played again quickly.
import { explore } from '../test/histories/explore'

const BATCH = 10_000

/** Gives whether all of them kept the rules. */
export async function playHistories(count: number, firstSeed: number): Promise<boolean> {
  const seen: Record<string, number> = {}
  for (let played = 0, seed = firstSeed; played < count; seed++) {
    const size = Math.min(BATCH, count - played)
    try {
      for (const [name, times] of Object.entries(await explore(size, seed))) seen[name] = (seen[name] ?? 0) + times
    } catch (error) {
      console.log((error as Error).message)
      return false
    }
    played += size
    console.log(`${played} of ${count} histories, to seed ${seed}: ${JSON.stringify(seen)}`)
  }
  return true
}
