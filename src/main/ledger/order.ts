// One order for the entries of several ledgers. It comes from what each had seen of the others, never from a clock.
import type { Entry, Tip } from './events'
import type { Excerpt } from './excerpt'

/** One ledger, and how far the order has got in it. */
interface Lane {
  excerpt: Excerpt
  items: Item[]
  /** Where each entry stands in it, by hash. */
  index: Map<string, number>
  next: number
  /** For each place, the first run from there on that passed. */
  nextPass: (Item | undefined)[]
}

export interface Item {
  entry: Entry
  lane: Lane
  /** How many entries of each other ledger had been seen when it was signed. */
  seen: Map<Lane, number>
  /** 2 for a real run that did not pass or never ended, 1 for a simulated one, and otherwise 0. */
  severity: number
}

/** Whether `earlier` was known where `item` was signed. */
export function saw(item: Item, earlier: Item): boolean {
  const { hash } = earlier.entry
  return item.lane.index.has(hash) || (item.seen.get(earlier.lane) ?? 0) > (earlier.lane.index.get(hash) as number)
}

function countUpTo({ excerpt, index }: Lane, tip: Tip, own: Excerpt): number {
  if (excerpt.ledger !== tip.ledger) return 0
  // A mirror may be behind what was seen of it. The station's own ledger cannot be.
  const behind = excerpt !== own && (excerpt.entries.at(-1)?.seq ?? 0) < tip.seq
  return behind ? excerpt.entries.length : (index.get(tip.hash) ?? -1) + 1
}

/** The numbers of the records that were signed before ledgers noted what they had seen, each with its place. */
function earlyRecords({ excerpt }: Lane): { number: number; at: number }[] {
  return excerpt.entries.flatMap((entry, at) =>
    entry.type === 'evidence' && entry.text === undefined ? { number: parseInt(entry.record.slice(1), 10), at } : [],
  )
}

/** Where two such ledgers share no number, each took the next free one, so a record's number tells what it had seen. */
function seenByNumber(lane: Lane, lanes: Lane[]): Map<number, [Lane, number][]> {
  const mine = earlyRecords(lane)
  const numbers = new Set(mine.map(({ number }) => number))
  const found = new Map<number, [Lane, number][]>()
  for (const other of mine.length ? lanes : []) {
    const theirs = earlyRecords(other)
    if (theirs.some(({ number }) => numbers.has(number))) continue
    const firstNew = other.excerpt.entries.findIndex(
      (entry) => entry.type === 'seen' || (entry.type === 'evidence' && entry.text !== undefined),
    )
    for (const { number, at } of mine) {
      if (!theirs.some((each) => each.number < number)) continue
      const end = theirs.find((each) => each.number > number)?.at ?? (firstNew < 0 ? other.index.size : firstNew)
      found.set(at, [...(found.get(at) ?? []), [other, end]])
    }
  }
  return found
}

function fill(lane: Lane, lanes: Lane[], own: Excerpt): void {
  const { entries } = lane.excerpt
  const others = lanes.filter((other) => other !== lane)
  const ended = new Set(entries.flatMap((entry) => (entry.type === 'run-end' ? entry.run.id : [])))
  const implied = seenByNumber(lane, others)
  let seen = new Map<Lane, number>()
  for (const [at, entry] of entries.entries()) {
    const tips = entry.type === 'seen' ? entry.ledgers : []
    const told = tips.flatMap((tip) => others.map((other): [Lane, number] => [other, countUpTo(other, tip, own)]))
    for (const [other, count] of [...told, ...(implied.get(at) ?? [])]) {
      if (count > (seen.get(other) ?? 0)) seen = new Map(seen).set(other, count)
    }
    const unfinished = entry.type === 'run-start' && entry.tests !== undefined && !ended.has(entry.run)
    const failed = entry.type === 'run-end' && entry.run.verdict !== 'PASS'
    lane.items.push({ entry, lane, seen, severity: failed && entry.run.simulated ? 1 : failed || unfinished ? 2 : 0 })
  }
  for (let at = entries.length - 1; at >= 0; at--) {
    const item = lane.items[at] as Item
    lane.nextPass[at] = item.entry.type === 'run-end' && !item.severity ? item : lane.nextPass[at + 1]
  }
}

/**
 * Each entry once, after all that it had seen. Where that leaves a choice, a run that did not pass comes as late as it
 * can. The same ledgers give the same order on any computer.
 */
export function inOrder(own: Excerpt, others: Excerpt[]): Item[] {
  const lanes = [own, ...others]
    .sort((a, b) => (a.ledger === b.ledger ? 0 : a.ledger < b.ledger ? -1 : 1))
    .map((excerpt): Lane => {
      const index = new Map(excerpt.entries.map(({ hash }, at) => [hash, at]))
      return { excerpt, items: [], index, next: 0, nextPass: [] }
    })
  for (const lane of lanes) fill(lane, lanes, own)

  /** How many ledgers still have a PASS to come that never saw it. */
  const unawareOf = (item: Item): number =>
    lanes.filter(({ nextPass, next }) => nextPass[next] && !saw(nextPass[next], item)).length
  const ordered = new Map<string, Item>()
  for (;;) {
    const heads = lanes.flatMap(({ items, next }) => items[next] ?? [])
    const ready = heads.filter(({ seen }) => [...seen].every(([other, count]) => other.next >= count))
    // Only a false claim of what was seen can leave none ready.
    const [item] = (ready.length ? ready : heads).sort(
      (a, b) => a.severity - b.severity || (a.severity && unawareOf(a) - unawareOf(b)),
    )
    if (!item) return [...ordered.values()]
    item.lane.next += 1
    // Two copies of one ledger share their first entries.
    if (!ordered.get(item.entry.hash)?.lane.excerpt.sound) ordered.set(item.entry.hash, item)
  }
}
