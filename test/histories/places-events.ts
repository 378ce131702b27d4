// All that can happen in a history of labgrid's places.
import fc from 'fast-check'
import { GRACE_MS } from './places-command'
import { PLACES } from './places-lab'

const { constantFrom: oneOf, boolean: either, record } = fc
const place = oneOf('b1', 'b1', ...PLACES)
const anyPlace = oneOf(undefined, 'b1', ...PLACES)
const supply = oneOf('psu', 'aux')

const EVENTS: Record<string, [weight: number, fields: object]> = {
  run: [8, { place: anyPlace }],
  'run at several': [8, { count: oneOf(2, 3, 3) }],
  switch: [5, { place: anyPlace, device: supply }],
  lease: [
    9,
    {
      place: anyPlace,
      gated: either(),
      devices: oneOf(['psu'], ['psu'], ['aux'], ['psu', 'aux'], ['psu', 'aux'], ['oven']),
      command: oneOf('script', 'script', null),
      graceMs: oneOf(0, GRACE_MS),
    },
  ],
  'shut down': [6, { place: anyPlace, attended: oneOf(true, true, false) }],
  release: [3, {}],
  stop: [8, {}],
  'stop one': [4, { place }],
  approve: [3, { only: oneOf(undefined, undefined, 'b2'), leases: oneOf(true, false) }],
  revoke: [2, {}],
  reconcile: [3, { whole: either(), switchesOff: either() }],
  'other workspace': [3, {}],
  close: [1, {}],
  kill: [3, { guardian: oneOf(true, true, false) }],
  'other takes': [5, { place }],
  'other releases': [3, { place }],
  kick: [7, { place, takes: oneOf('no', 'at once', 'at once', 'later') }],
  coordinator: [6, { mode: oneOf('up', 'up', 'slow', 'slow', 'frozen', 'dead') }],
  habit: [6, { place, device: supply, habit: oneOf('deaf', 'deaf', 'silent', 'sound') }],
  swap: [1, { place, device: supply }],
  heat: [2, { place, celsius: oneOf(80, 80, 25) }],
  disk: [2, { state: oneOf('full', 'hangs', 'sound') }],
}

const eventOf = (is: string, pauseMs = oneOf(2000, 0, 1, 9, 17, 25, 40, 120, 120, 400, 400, 700, 4000)) =>
  record({ is: fc.constant(is), ...EVENTS[is][1], pauseMs }, { noNullPrototype: true })
/** Long enough for a frozen coordinator to count as lost. */
const silence = fc.constant({ is: 'coordinator', mode: 'frozen', pauseMs: 11_000 })
const event = fc.oneof(
  { weight: 1, arbitrary: silence },
  ...Object.entries(EVENTS).map(([is, [weight]]) => ({ weight, arbitrary: eventOf(is) })),
)
const work = fc.oneof(
  ...['run', 'run', 'run at several', 'run at several', 'switch', 'lease', 'lease', 'shut down'].map((is) =>
    eventOf(is, oneOf(400, 400, 9, 25, 40, 120, 2000)),
  ),
)
const fixed = (is: string, fields: object, pauseMs: number) => fc.constant({ is, ...fields, pauseMs })
/** A place is kept, since its supply would not switch off. */
const kept = fc.tuple(
  fixed('habit', { place: 'b1', device: 'psu', habit: 'deaf' }, 0),
  fixed('run', { place: 'b1' }, 4000),
)

/** A command ends before the news that its place was taken has come. */
const unheard = fc.tuple(
  eventOf('lease', fc.constant(400)).map((lease) => ({ ...lease, place: 'b1', devices: ['psu'] })),
  fixed('coordinator', { mode: 'slow' }, 0),
  eventOf('kick').map((kick) => ({ ...kick, place: 'b1' })),
)

const struck = fc.oneof(
  ...['kick', 'kick', 'heat', 'stop one', 'coordinator', 'kill', 'shut down'].map((is) => eventOf(is)),
)

export const placeHistories = record({
  layout: record({
    leavesOn: oneOf(false, false, true),
    trip: either(),
    shutdown: either(),
    test: oneOf('soak', 'soak', 'rail', 'lan', 'gated', 'leased'),
  }),
  opening: fc.oneof(
    ...[fc.tuple(work), fc.tuple(work, struck), fc.tuple(event, work, struck), kept].map((arbitrary) => ({
      arbitrary,
      weight: 5,
    })),
    { arbitrary: unheard, weight: 1 },
  ),
  events: fc.array(event, { maxLength: 10, size: 'max' }),
})
