export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? NaN
}

export const median = (values: number[]): number => percentile(values, 0.5)

/** Takes each contender's median over rounds that alternate, so that a busy spell weighs on all alike. */
export async function interleaved<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(contenders).map(([name, measure]) => ({
    name,
    measure,
    found: [] as number[],
  }))
  for (let round = 0; round < rounds; round++) {
    for (const { measure, found } of round % 2 ? entries.toReversed() : entries) found.push(await measure())
  }
  return Object.fromEntries(entries.map(({ name, found }) => [name, median(found)])) as Record<Name, number>
}

/** Prints a figure, and whether it meets its target. */
export function show(
  name: string,
  value: number,
  unit: string = '',
  target?: { atLeast: number } | { atMost: number },
): void {
  const met = target && ('atLeast' in target ? value >= target.atLeast : value <= target.atMost)
  const goal = target && ('atLeast' in target ? `at least ${target.atLeast}` : `at most ${target.atMost}`)
  const figure = value.toLocaleString('en', { maximumSignificantDigits: 3 })
  console.log(
    `  ${name.padEnd(52)}${figure.padStart(12)} ${unit}${goal ? `  (${goal}: ${met ? 'met' : 'MISSED'})` : ''}`,
  )
}
