import fc from 'fast-check'
import { KINDS } from './events'
import { playPlaces } from './places-play'
import { play } from './play'

export type Kind = keyof typeof KINDS
/** All that it takes to generate one history again. */
export interface Address {
  kind: Kind
  seed: number
  index: number
}
export type Seen = Record<string, number>

const arbitraryOf = (kind: Kind): fc.Arbitrary<{ layout: object }> => KINDS[kind][0]

export const playerOf = (kind: Kind): ((history, trace?: (line: string) => void) => Promise<Seen>) =>
  kind === 'places' ? playPlaces : play

export function addTo(total: Seen, more: Seen) {
  for (const name in more) total[name] = (total[name] ?? 0) + more[name]
}

/** So many histories, with each kind in its share. The rare kinds come first. */
export function* generate(count: number, seed: number) {
  const all = Object.values(KINDS).reduce((sum, [, share]) => sum + share, 0)
  let [shares, made] = [0, 0]
  for (const kind of (Object.keys(KINDS) as Kind[]).reverse()) {
    shares += KINDS[kind][1]
    const numRuns = Math.round((count * shares) / all) - made
    made += numRuns
    for (const [index, history] of fc.sample(arbitraryOf(kind), { numRuns, seed, unbiased: true }).entries())
      yield { address: { kind, seed, index }, history }
  }
}

/** Plays one history. If it breaks a rule, it is shrunk, and told with all that the units were sent in it. */
export async function replay({ kind, seed, index }: Address): Promise<string | null> {
  const property = fc.asyncProperty(arbitraryOf(kind), async (history) => void (await playerOf(kind)(history)))
  const { failed, counterexample, errorInstance } = await fc.check(property, {
    numRuns: 1,
    path: String(index),
    seed,
    unbiased: true,
  })
  if (!failed) return null
  const lines = [JSON.stringify(counterexample[0].layout)]
  await playerOf(kind)(counterexample[0], (line) => lines.push(line)).catch(() => {})
  const { message, stack, rule } = errorInstance as Error & { rule?: string }
  return `${rule ? message : stack}\nThe history ${kind}:${seed}:${index}, shrunk:\n${lines.join('\n')}`
}

/** Gives how often each rule had something to judge, or throws at the first history that breaks one. */
export async function explore(count: number, seed: number) {
  const seen: Seen = {}
  for (const { address, history } of generate(count, seed)) {
    try {
      addTo(seen, await playerOf(address.kind)(history))
    } catch (cause) {
      throw new Error((await replay(address)) ?? 'It broke a rule, but not when it was played again.', { cause })
    }
  }
  return seen
}
