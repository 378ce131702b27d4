import { expect, test } from 'vitest'
import { accessTo } from '../../src/main/gate/places'
import { newRunId } from '../../src/main/evidence/run-id'
import { SLOW_MS } from './places-lab'
import { playPlaces } from './places-play'

const act = (is: string, pauseMs: number, fields = {}) => ({ is, pauseMs, ...fields })
const [b1, b2] = [{ place: 'b1' }, { place: 'b2' }]
const LAYOUT = { leavesOn: false, trip: false, test: 'soak' }
const KEPT = [act('habit', 0, { ...b1, device: 'psu', habit: 'deaf' }), act('run', 4000, b1)]
const kick = (takes: string, pauseMs: number) => act('kick', pauseMs, { ...b1, takes })
const coordinator = (mode: string, pauseMs = 0) => act('coordinator', pauseMs, { mode })
const lease = (fields: object, pauseMs: number) =>
  act('lease', pauseMs, { ...b1, devices: ['psu'], gated: false, command: 'script', graceMs: 700, ...fields })
const disk = (state: string, pauseMs = 0) => act('disk', pauseMs, { state })

/** Each needs several things to line up, which chance seldom does. */
const RARE = {
  "a coordinator that freezes just after it has said that the place is another's": [
    { leavesOn: true, trip: true, test: 'soak' },
    [...KEPT, act('close', 2002), kick('at once', 2000), act('run', 1), coordinator('frozen', 11_000)],
  ],
  'a coordinator that dies as a finish list ends, with a trip': [
    { leavesOn: true, trip: true, test: 'rail' },
    [act('run', 105), coordinator('dead', 2000)],
  ],
  'a place that another workspace has left with a supply on': [
    {},
    [act('run', 400, b2), act('other workspace', 1), act('run', 400, b1), act('kill', 4000, { guardian: false })],
  ],
  "Stop with a slow coordinator, once the place is another's": [
    {},
    [...KEPT, kick('at once', 400), act('stop', 4000), coordinator('slow'), act('stop', 4000)],
  ],
  'Stop that is beaten to a free place': [
    {},
    [...KEPT, kick('no', 4000), act('other takes', 0, b1), act('stop', 4000)],
  ],
  'the loss of a place that was left running, in a run at another': [
    { leavesOn: true },
    [act('run', 4000, b1), act('run', 400, b2), kick('at once', 4000)],
  ],
  'a coordinator that dies while a kept place is being taken up': [
    {},
    [
      ...KEPT,
      act('close', 0),
      disk('hangs'),
      act('switch', 120, { ...b1, device: 'psu' }),
      coordinator('dead'),
      disk('sound', 2000),
    ],
  ],
  'an approval of another place, given in the wait for this one': [
    {},
    [
      act('other takes', 40, b1),
      act('run', 120, b1),
      act('approve', 9, { only: 'b2' }),
      act('other releases', 4000, b1),
      act('run', 4000),
    ],
  ],
  'the release of a place whose output another workspace has stopped': [
    { leavesOn: true, trip: true },
    [
      act('run', 4000, b1),
      act('other workspace', 1),
      act('stop', 400),
      act('other workspace', 1),
      act('reconcile', 2000),
    ],
  ],
  'the late answer of a session that Stop gave up': [
    { trip: true },
    [coordinator('slow'), act('run', 9, b1), coordinator('up'), act('stop', 400), act('run', 4000, b1)],
  ],
  'a kick that is heard of late, in a gated command that has reported two passes by then': [
    {},
    [lease({ gated: true }, 400), coordinator('slow'), kick('at once', 4000)],
  ],
  'a lease that the approval does not allow, at a place that is busy': [
    {},
    [act('approve', 9, { leases: false }), act('other takes', 40, b1), lease({}, 400), act('run', 4000)],
  ],
  'a shutdown under a revoked approval, with the supplies left on': [
    { shutdown: true },
    [...KEPT, act('revoke', 2000), act('shut down', 4000, { attended: true })],
  ],
  'a kick in a run that has leased one supply and kept the other': [
    { test: 'leased' },
    [act('run', 120, b1), kick('no', 4000)],
  ],
  'a second Stop, after the first gave up a session with a slow coordinator': [
    { leavesOn: true },
    [
      lease({ graceMs: 0 }, 400),
      coordinator('slow'),
      kick('at once', 17),
      act('other workspace', 120),
      act('run', 40),
      act('stop', 400),
      act('stop', 2000),
    ],
  ],
  'a shutdown at a place that is not approved, while the one that bench.yaml names is kept': [
    { shutdown: true },
    [act('approve', 9, { only: 'b1' }), ...KEPT, act('shut down', 4000, { ...b2, attended: true })],
  ],
  "a trip's reading that has waited for a slow coordinator while its place was released": [
    { leavesOn: true, trip: true },
    [
      act('run', 400),
      coordinator('slow', 2000),
      act('kill', 2000, { guardian: true }),
      lease({ place: undefined }, 2000),
    ],
  ],
  'a kick while the disk hangs': [{}, [act('switch', 400, { ...b1, device: 'aux' }), disk('hangs'), kick('no', 4000)]],
  'a kick that is heard of late, in a run that leaves its supply on': [
    { leavesOn: true, test: 'lan' },
    [act('run', 400, b1), coordinator('slow'), kick('at once', 4000)],
  ],
}

test.each(Object.entries(RARE))('no rule is broken by %s', async (_, [layout, events]) => {
  const history = { layout: { ...LAYOUT, ...layout }, opening: [], events }
  expect((await playPlaces(history)).placeWrites).toBeGreaterThan(0)
})

test('Stop waits for a slow coordinator when it knows no address, and then switches the supply off', async () => {
  const cured = act('habit', 0, { ...b1, device: 'psu', habit: 'sound' })
  const events = [...KEPT, kick('no', 4000), cured, coordinator('slow'), act('stop', 8000)]
  const lines = []
  await playPlaces({ layout: LAYOUT, opening: [], events }, (line) => lines.push(line))
  const between = (from: string, to: string) =>
    lines.slice(...[from, to].map((text) => lines.findIndex((line) => line.includes(text))))
  const [stop, ...after] = between('"stop"', 'All is put right')
  const told = after.map((line) => line.replace(/^\d+ /, '')).filter((line) => !/IDN|ERR/.test(line))
  expect(told).toEqual([
    'onAcquire station/first b1',
    'onLine ACME,PS2,b1-0 <- OUT1 OFF',
    'onLine ACME,PS2,b1-0 <- OUT1?',
    'onRelease station/first b1 station/first',
    'onFreed b1',
  ])
  expect(parseInt(after[0]) - parseInt(stop)).toBeGreaterThanOrEqual(SLOW_MS)
})

test('a place that another workspace of this station holds gets a safe list, and nothing else', () => {
  const facts = { name: 'b1', holder: 'station/second', ours: false, onStation: true, atWork: false }
  expect([accessTo(facts, true), accessTo(facts, false)]).toMatchObject(['open', { code: 'refused' }])
})

test('runs that begin within one second have ids of their own', () => {
  const now = new Date()
  expect(new Set(Array.from({ length: 2000 }, () => newRunId(now))).size).toBe(2000)
})
