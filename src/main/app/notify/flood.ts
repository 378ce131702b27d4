import type { Deliveries } from '../../station/webhook'
import type { News } from './news'

const WINDOW_MS = 10 * 60_000
const MOST_IN_WINDOW = 3

/**
 * Whether some news is sent, and counts it if so. `last` is the last on its topic for a while. No message says that
 * all is well again, so what is held back leaves the receiver with the bad news.
 */
export function admitNews(
  deliveries: Deliveries,
  { topic, facts }: News,
  workspace: string | null,
  nowMs: number,
): 'send' | 'last' | 'hold' {
  if (facts?.every((fact) => deliveries.told.includes(fact))) return 'hold'
  if (topic === null) return 'send'
  const own = `${workspace}: ${topic}`
  deliveries.recent = deliveries.recent.filter(({ atMs }) => Math.abs(nowMs - atMs) < WINDOW_MS)
  const earlier = deliveries.recent.filter((each) => each.topic === own).length
  if (earlier >= MOST_IN_WINDOW) return 'hold'
  deliveries.recent.push({ topic: own, atMs: nowMs })
  return earlier + 1 === MOST_IN_WINDOW ? 'last' : 'send'
}
