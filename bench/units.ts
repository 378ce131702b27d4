// Reading, checking and scheduling a graph of work units, with passes that take no time: 200 units against 20.
import { parseGraph } from '../src/main/loop/patterns/ralphinho/graph'
import { schedule } from '../src/main/loop/patterns/ralphinho/schedule'
import { interleaved, show } from './support/figures'

const ROUNDS = 21
const UNITS_A_ROUND = 2000

/** Each unit needs up to three earlier ones, and every tenth is evicted once. */
function timing(count: number): () => Promise<number> {
  const needsOf = (at: number): string[] =>
    [at - 3, at - 7, at >> 1].filter((need) => need >= 0 && need < at).map((need) => `u${need}`)
  const text = `units:\n${Array.from({ length: count }, (_, at) => `  - { id: u${at}, task: Build it, needs: [${needsOf(at).join()}] }\n`).join('')}`
  return async () => {
    const startedMs = performance.now()
    for (let done = 0; done < UNITS_A_ROUND; done += count) {
      const units = parseGraph(text)
      await schedule(
        units,
        3,
        async (unit) => void (unit.status = unit.id.endsWith('0') && unit.pass++ === 1 ? 'evicted' : 'landed'),
      )
      if (units.some(({ status }) => status !== 'landed')) throw new Error('A unit was left out.')
    }
    return ((performance.now() - startedMs) * count) / UNITS_A_ROUND
  }
}

const { few, many } = await interleaved(ROUNDS, { few: timing(20), many: timing(200) })
show('20 units', few, 'ms')
show('200 units', many, 'ms')
show('200 units against 20', many / few, '×', { atMost: 12 })
