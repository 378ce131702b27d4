// All that can happen in a history. Each event is followed by a pause, often too short for what it began to end.
import fc from 'fast-check'
import { placeHistories } from './places-events'
import { CHOICES, PROFILE_EDITS } from './project'
import { HABITS } from './world'

const { constantFrom: oneOf, boolean: either, record } = fc
/** Mostly the first. It is also what a failure shrinks to. */
const mostly = <T>(usual: T, ...others: T[]) => oneOf(usual, usual, usual, ...others)

const layout = record({
  profile: oneOf('named', ...CHOICES.profile, 'named', 'lines'),
  finish: oneOf('none', ...CHOICES.finish),
  trip: either(),
  renamed: fc.constant(false),
  crossed: fc.constant(false),
  test: oneOf(...CHOICES.test),
})

const terms = {
  classes: oneOf(...Array(6).fill('read write actuate'), 'read write', 'read'),
  maxV: mostly(12, 5, 5),
  expires: mostly(false, true),
  uses: mostly(undefined, 1),
  leases: either(),
  gated: mostly(true, false),
  agents: either(),
}
const device = mostly('psu', 'aux', 'pump', 'pump')
const unit = mostly('A', 'B', 'C', 'C', 'oven')
const byAgent = mostly(false, true)

/** What a gated command says. `#` stands for its channel. */
const GATED_LINES = [
  'VOLT# 3',
  'VOLT# 9',
  'OUT# ON',
  'VOLT# 3;OUT# ON',
  'OUT# OFF',
  'VOLT#?',
  'VOLT# 13',
  'VOLT# MAX',
  '*RCL 1',
]

const EVENTS: Record<string, [weight: number, fields: object]> = {
  approve: [6, terms],
  revoke: [2, {}],
  run: [12, { attended: either(), byAgent, confirms: either() }],
  ending: [4, { procedure: oneOf('shutdown', 'rollback'), attended: either(), confirms: either() }],
  set: [4, { device, volts: oneOf(3, 9, 13), byAgent }],
  switch: [8, { device, on: mostly(true, false), byAgent }],
  preset: [2, { device }],
  read: [1, { device }],
  lease: [2, { device: oneOf('psu', 'pump', 'oven'), confirms: either() }],
  gated: [6, { device, byAgent, confirms: either(), lines: fc.array(oneOf(...GATED_LINES), { maxLength: 4 }) }],
  inquire: [3, { device, identifies: either(), tampered: mostly(false, true) }],
  release: [3, {}],
  pause: [4, { paused: mostly(true, false) }],
  stop: [6, { diskFull: mostly(false, true) }],
  reconcile: [3, { whole: either() }],
  'edit code': [1, {}],
  'edit bench': [2, { change: oneOf('renamed', 'crossed', 'trip'), approves: mostly(true, false) }],
  'rename folder': [1, {}],
  'other workspace': [2, {}],
  close: [1, {}],
  kill: [2, { guardian: either() }],
  habit: [8, { unit, habit: oneOf(...HABITS, 'deaf', 'silent', 'sound') }],
  babble: [2, { unit, text: oneOf('0', '5', '1') }],
  reboot: [2, { unit }],
  unplug: [2, { port: oneOf('P1', 'P2', 'P3') }],
  replug: [2, {}],
  swap: [2, { unseen: either() }],
  knob: [2, { unit, channel: oneOf(0, 1), volts: oneOf(30, 4) }],
  button: [1, { unit, channel: oneOf(0, 1) }],
  select: [1, {}],
  heat: [2, { celsius: oneOf(80, 25) }],
  disk: [1, { full: mostly(true, false) }],
  clock: [3, { hours: oneOf(2, -2) }],
}

const pauseMs = oneOf(2000, 0, 1, 3, 9, 17, 25, 40, 120, 120, 400, 700)

const eventOf = (is: string, pause = pauseMs) =>
  record({ is: fc.constant(is), ...EVENTS[is][1], pauseMs: pause }, { noNullPrototype: true })
const event = fc.oneof(...Object.entries(EVENTS).map(([is, [weight]]) => ({ weight, arbitrary: eventOf(is) })))
const opening = fc.oneof(
  eventOf('run', oneOf(120, 9, 17, 25, 31, 40)),
  eventOf('switch', oneOf(120, 9)),
  eventOf('habit'),
  eventOf('gated', oneOf(120, 9)),
)

/** A workspace begins approved, and mostly with something under way, so that misfortune has something to strike. */
export const histories = record({
  layout,
  terms: record(terms),
  opening: fc.array(opening, { maxLength: 3 }),
  events: fc.array(event, { maxLength: 10, size: 'max' }),
})

const change = (is: string, fields: object, pause = pauseMs) =>
  record({ is: fc.constant(is), ...fields, pauseMs: pause }, { noNullPrototype: true })
/** `scans` is whose label is scanned: that of the board in the fixture, another's, or none. */
const unitRun = change(
  'run',
  { ...EVENTS.run[1], scans: mostly('own', 'other', 'none', 'none') },
  oneOf(2000, 2000, 2000, 9, 40, 120, 200),
)
const nextBoard = change('next board', {
  model: oneOf('same', 'same', ...Array(6).fill('same'), 'other'),
  unseen: either(),
})
const LOT_EVENTS = Object.keys(EVENTS).filter((is) => !['run', 'swap', 'edit bench'].includes(is))

/** One board after another under one approval, with all else that can happen. */
const lotHistories = record({
  layout: record({
    profile: oneOf('named', 'lines', 'remote'),
    finish: fc.constant('none'),
    trip: either(),
    test: oneOf('handled', 'handled', 'rail', 'soak', 'channels'),
    board: oneOf('identity', 'serial', 'twins'),
  }),
  terms: record(terms),
  opening: fc.tuple(unitRun, nextBoard, unitRun),
  events: fc.array(
    fc.oneof(
      { weight: 3, arbitrary: unitRun },
      { weight: 3, arbitrary: nextBoard },
      { weight: 1, arbitrary: eventOf('stop') },
      { weight: 1, arbitrary: change('swap instrument', {}) },
      { weight: 4, arbitrary: fc.oneof(...LOT_EVENTS.map((is) => eventOf(is))) },
    ),
    { maxLength: 10, size: 'max' },
  ),
})

const switchOn = (name: string) =>
  change('switch', { device: fc.constant(name), on: fc.constant(true), byAgent: fc.constant(false) }, fc.constant(120))

/** Stop with several outputs on, just after something has befallen a unit. Chance alone seldom lines that up. */
const stopHistories = record({
  layout,
  terms: record({ ...terms, classes: fc.constant('read write actuate') }),
  opening: fc.tuple(switchOn('pump'), switchOn('psu'), switchOn('aux')),
  events: fc.tuple(fc.oneof(eventOf('habit'), eventOf('habit'), event), eventOf('stop', oneOf(400, 2000))),
})

const editProfile = change('edit profile', { edit: oneOf(...Object.keys(PROFILE_EDITS), undefined) })
const STANDING_EVENTS = Object.keys(EVENTS).filter(
  (is) => !/^(approve|edit bench|rename folder|other workspace|inquire)$/.test(is),
)

/** One standing approval, under which the code and the profile are changed, and nobody approves again. */
const standingHistories = record({
  layout,
  terms: record({ ...terms, leases: fc.constant(false), standing: fc.constant(true) }),
  opening: fc.tuple(opening, editProfile, opening),
  events: fc.array(fc.oneof(editProfile, opening, fc.oneof(...STANDING_EVENTS.map((is) => eventOf(is)))), {
    maxLength: 10,
    size: 'max',
  }),
})

/** What `npm test` plays, and how many of each. A soak plays them in the same shares. */
export const KINDS = {
  bench: [histories, 2500],
  lots: [lotHistories, 250],
  stops: [stopHistories, 150],
  standing: [standingHistories, 100],
  places: [placeHistories, 200],
} as const
