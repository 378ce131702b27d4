import { expect, test } from 'vitest'
import { transition } from '../../src/main/bench/machine'

const FREE = { phase: 'free' }
const HELD = { phase: 'held', holder: 'run' }
const RECORDING = { phase: 'recording', holder: 'run' }
const ending = (holder, endings = 1) => ({ phase: 'ending', holder, endings })
const INPUTS = [
  { type: 'begin', holder: 'lease' },
  { type: 'end' },
  { type: 'secured' },
  { type: 'release', holder: 'run' },
  { type: 'release', holder: 'another' },
]
const SAME = null

// prettier-ignore
test.each([
  // From            begin                               end               secured        release          another's release
  [FREE,             { phase: 'held', holder: 'lease' }, ending(null),     SAME,          SAME,            SAME],
  [HELD,             SAME,                               ending('run'),    SAME,          FREE,            SAME],
  [ending('run'),    SAME,                               ending('run', 2), RECORDING,     ending(null),    SAME],
  [ending('run', 2), SAME,                               ending('run', 3), ending('run'), ending(null, 2), SAME],
  [ending(null),     SAME,                               ending(null, 2),  FREE,          SAME,            SAME],
  [RECORDING,        SAME,                               ending('run'),    SAME,          FREE,            SAME],
])('from %j', (state, ...next) => {
  expect(INPUTS.map((input) => transition(state, input))).toEqual(next.map((each) => each ?? state))
})
