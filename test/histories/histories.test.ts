import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { explore } from './explore'
import { FAULTS } from './faults'
import { play } from './play'

test('3,200 generated histories break no rule, and give each rule something to judge', async () => {
  const seen = await explore(3200, 1)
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
    released: 200,
    placePasses: 100,
    placeStops: 50,
    safeAfterLoss: 40,
    undisturbed: 40,
    leasedLines: 200,
    gatedLines: 300,
    commandsKicked: 8,
    leasePasses: 5,
    placeShutdowns: 12,
  }
  for (const [name, count] of Object.entries(least)) expect(seen[name], name).toBeGreaterThan(count)
})

const TERMS = { classes: 'read write actuate', maxV: 12, expires: false, leases: true, gated: true, agents: false }
const RUN = { is: 'run', attended: false, confirms: false }

/** Each broke a rule in a soak, and is too rare for the 3,200 to meet. */
const RARE = {
  'a swap between two shutdowns on a full disk': {
    layout: { profile: 'named', finish: 'none', trip: false, test: 'computed' },
    events: [
      { is: 'switch', device: 'pump', on: true, byAgent: false, pauseMs: 120 },
      { is: 'stop', pauseMs: 400 },
      { is: 'disk', full: true, pauseMs: 2000 },
      { is: 'ending', procedure: 'shutdown', attended: false, confirms: false, pauseMs: 2000 },
      { is: 'swap', unseen: false, pauseMs: 2000 },
      { is: 'ending', procedure: 'shutdown', attended: false, confirms: false, pauseMs: 2000 },
    ],
  },
  'a preset whose acknowledgement never comes, with the other channel on': {
    layout: { profile: 'named', finish: 'none', trip: false, test: 'computed' },
    terms: { ...TERMS, leases: false, standing: true },
    events: [
      { is: 'edit profile', edit: 'acknowledged', pauseMs: 2000 },
      { is: 'switch', device: 'psu', on: true, byAgent: false, pauseMs: 120 },
      { is: 'preset', device: 'aux', pauseMs: 2000 },
    ],
  },
  "the guardian's readback of the next board": {
    layout: { profile: 'named', finish: 'none', trip: false, test: 'handled', board: 'twins' },
    events: [
      { ...RUN, scans: 'own', pauseMs: 160 },
      { is: 'next board', model: 'same', unseen: false, pauseMs: 0 },
      { is: 'kill', guardian: true, pauseMs: 2000 },
      { is: 'read', device: 'pump', pauseMs: 120 },
    ],
  },
}

test.each(Object.entries(RARE))('no rule is broken by %s', async (_, history) => {
  expect((await play({ terms: TERMS, opening: [], ...history })).switchedOn).toBeGreaterThan(0)
})

test.each(Object.entries(FAULTS))('this fault can still be put back: %s', (_, edits) => {
  for (const [file, from] of edits)
    expect(readFileSync(new URL(`../../src/main/${file}`, import.meta.url), 'utf8').split(from), from).toHaveLength(2)
})
