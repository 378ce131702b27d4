// A process that plays each batch of histories that it is sent. players.ts bundles and starts it.
import { addTo, type Address, generate, playerOf, type Seen } from '../test/histories/explore'

export interface Batch {
  count: number
  seed: number
  /** Whether to stop at the first breach. */
  bail?: boolean
}

export interface Played {
  count: number
  seen: Seen
  breaches: { address: Address; message: string }[]
  cpuMs: number
}

// Refusals are errors, and there are many. A replay has the stacks.
Error.stackTraceLimit = 0

let unhandled: unknown = null
process.on('unhandledRejection', (reason) => (unhandled ??= `Nothing handled ${reason}`))

async function playBatch({ count, seed, bail }: Batch): Promise<Played> {
  const before = process.cpuUsage()
  const played: Played = { count: 0, seen: {}, breaches: [], cpuMs: 0 }
  for (const { address, history } of generate(count, seed)) {
    unhandled = null
    const fault = await playerOf(address.kind)(history).then(
      (seen) => addTo(played.seen, seen),
      (error: Error) => error.message,
    )
    played.count += 1
    if (fault ?? unhandled) played.breaches.push({ address, message: String(fault ?? unhandled) })
    if (bail && played.breaches.length) break
  }
  const { user, system } = process.cpuUsage(before)
  return { ...played, cpuMs: (user + system) / 1000 }
}

process.on('message', async (batch: Batch) => process.send?.(await playBatch(batch)))
