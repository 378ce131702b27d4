// Plays generated histories in several processes, and goes on after a breach. See docs/figures.md.
import { addTo, type Seen } from '../test/histories/explore'
import { batchesOf, describeBreach, playBatches, withBundle } from './players'

/** Gives whether all of them were played, and kept the rules. The totals do not depend on the number of jobs. */
export async function playHistories(count: number, seed: number, jobs: number): Promise<boolean> {
  if (count === 0) return true
  const batches = batchesOf(count, seed)
  const seen: Seen = {}
  let [played, breached, cpuMs] = [0, 0, 0]

  async function job(script: string): Promise<void> {
    try {
      for await (const batch of playBatches(script, batches)) {
        played += batch.count
        breached += batch.breaches.length
        cpuMs += batch.cpuMs
        addTo(seen, batch.seen)
        for (const breach of batch.breaches) console.log(describeBreach(breach))
        const each = (batch.cpuMs / batch.count).toFixed(2)
        console.log(`${played} of ${count} histories, ${breached} breached, now ${each} ms of CPU each`)
      }
    } catch (error) {
      console.log((error as Error).message)
      await job(script)
    }
  }

  await withBundle([], (script) => Promise.all(Array.from({ length: jobs }, () => job(script))))
  console.table(seen)
  const cost = `${(cpuMs / 1000).toFixed(0)} s of CPU, ${(performance.now() / 60_000).toFixed(1)} min`
  console.log(`${played} histories from seed ${seed}, ${breached} breached. ${cost}, Node ${process.versions.node}.`)
  return played === count && breached === 0
}
