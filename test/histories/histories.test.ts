import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { explore } from './explore'
import { FAULTS } from './faults'

test('3,000 generated histories break no rule, and give each rule something to judge', async () => {
  const seen = await explore(3000, 1)
  const least = {
    writes: 2000,
    switchedOn: 1000,
    passes: 200,
    safe: 2000,
    unconfirmed: 400,
    stops: 50,
    trips: 10,
    inquired: 200,
    units: 90,
    otherUnits: 25,
    sound: 60,
  }
  for (const [name, count] of Object.entries(least)) expect(seen[name], name).toBeGreaterThan(count)
})

test.each(Object.entries(FAULTS))('this fault can still be put back: %s', (_, edits) => {
  for (const [file, from] of edits)
    expect(readFileSync(new URL(`../../src/main/${file}`, import.meta.url), 'utf8').split(from), from).toHaveLength(2)
})
