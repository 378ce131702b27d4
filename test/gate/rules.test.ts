// The gate's decisions, as tables.
import { describe, expect, test } from 'vitest'
import { admit, confirmEnding, permitEnding, permitProtection } from '../../src/main/gate/admission'
import { NO_APPROVAL } from '../../src/main/gate/approval'
import { judgeSafeList, worstState } from '../../src/main/gate/safety'
import { sendRefusal } from '../../src/main/gate/send'
import { actuationRefusal } from '../../src/main/gate/settings'
import { breachOf, gapOf } from '../../src/main/gate/trips'
import { parseBand } from '../../src/shared/limit'

const band = parseBand('0 V to 5 V', 'V')
const candidate = { hash: 'h', terms: 't' }
const approval = {
  ...NO_APPROVAL,
  id: 'g',
  candidate: 'h',
  terms: 't',
  agents: true,
  classes: ['read', 'write', 'actuate'],
  devices: [{ name: 'psu', unit: 'u', limits: [{ operation: 'voltage', band }] }],
}
const live = { approval, at: '2030-01-01T00:00:00Z', lapsed: null, used: 0, identities: new Map() }
const revoked = { ...live, lapsed: 'revoked' }
const sound = { record: live, ledgerFailure: null, bench: 'SAFE', crashed: false, nowMs: Date.parse(live.at) }
const agent = { inWorktree: false, stoppedApproval: null }

const ask = (application, circumstances = {}) => admit({ candidate, ...application }, { ...sound, ...circumstances })

describe('may this begin', () => {
  const withApproval = (changes, more = {}) => ({ record: { ...live, approval: { ...approval, ...changes }, ...more } })
  const PURPOSES = ['run', 'hand', 'lease', 'rollback', 'shutdown']
  test.each([
    ['all is sound', {}, {}, PURPOSES],
    ['nothing was approved', {}, { record: null }, []],
    ['it was revoked', {}, { record: revoked }, ['shutdown']],
    [
      'it was revoked, and the operator confirms',
      { confirmLapsed: true },
      { record: revoked },
      ['rollback', 'shutdown'],
    ],
    ['it has expired', {}, withApproval({ expiresAt: live.at }), ['shutdown']],
    ['it is used up', {}, withApproval({ uses: 1 }, { used: 1 }), ['shutdown']],
    ['the code has changed', { candidate: { hash: 'x', terms: 't' } }, {}, ['shutdown']],
    [
      'it has, under a standing approval',
      { candidate: { hash: 'x', terms: 't' } },
      withApproval({ standing: true }),
      PURPOSES,
    ],
    ['the workspace cannot be read', { candidate: null }, {}, ['shutdown']],
    ['the bench is UNCONFIRMED', {}, { bench: 'UNCONFIRMED' }, ['hand', 'rollback', 'shutdown']],
    ['it is, and the operator confirms', { confirmUnsafe: true }, { bench: 'UNCONFIRMED' }, PURPOSES],
    ['it is, and an agent says that it confirms', { agent, confirmUnsafe: true }, { bench: 'UNCONFIRMED' }, []],
    ['an agent asks after Stop', { agent: { ...agent, stoppedApproval: 'g' } }, {}, []],
    ['an agent asks, and is not approved', { agent }, withApproval({ agents: false }), []],
    ['an agent confirms under a revoked approval', { agent, confirmLapsed: true }, { record: revoked }, []],
    ['a crash is not reconciled', {}, { crashed: true }, []],
    ['the ledger cannot be written', {}, { ledgerFailure: new Error('Full') }, ['shutdown']],
  ])('when %s', (_, application, circumstances, admitted) => {
    const admits = (purpose) => !(ask({ purpose, ...application }, circumstances) instanceof Error)
    expect(PURPOSES.filter(admits)).toEqual(admitted)
  })
})

describe('may this byte go', () => {
  const request = (operation, kind, more = {}) => ({
    device: 'psu',
    operation,
    class: kind,
    value: null,
    inSafeList: false,
    towardsSafe: false,
    ...more,
  })
  const REQUESTS = {
    read: request('rail', 'read'),
    off: request('output', 'actuate', { inSafeList: true, towardsSafe: true }),
    on: request('output', 'actuate'),
    '5 V': request('voltage', 'write', { value: 5 }),
    '12 V': request('voltage', 'write', { value: 12 }),
    elsewhere: request('rail', 'read', { device: 'other' }),
  }
  const APPROVED = ['read', 'off', 'on', '5 V']
  const run = ask({ purpose: 'run' })
  const shutdown = permitEnding(run, 'shutdown')
  const sent = (permit, record) =>
    Object.keys(REQUESTS).filter((name) => !sendRefusal(permit, REQUESTS[name], record, sound.nowMs))

  test.each([
    ['a run', run, APPROVED, []],
    ['work by hand', ask({ purpose: 'hand' }), APPROVED, []],
    ['an agent', ask({ purpose: 'run', agent }), APPROVED, []],
    ['a finish list', permitEnding(run, 'finish'), APPROVED, []],
    ['a finish list that claims a confirmation', confirmEnding(permitEnding(run, 'finish')), APPROVED, []],
    ['a shutdown', shutdown, APPROVED, ['read', 'off']],
    ['a confirmed shutdown', confirmEnding(shutdown), APPROVED, APPROVED],
    ['a trip', permitProtection(approval, 'trip'), ['read'], ['read']],
    ['a safe list', permitProtection(approval, 'safe'), ['off'], ['off']],
    ['a rehearsal', ask({ purpose: 'rehearsal' }), [], []],
  ])('for %s', (_, permit, whileLive, afterRevoking) => {
    expect([sent(permit, live), sent(permit, revoked)]).toEqual([whileLive, afterRevoking])
  })

  test('for an object that only looks like a permit', () => {
    expect(() => sent({ purpose: 'safe', approval, status: 'live' }, live)).toThrow(TypeError)
  })
})

test.each([
  [5, false, null],
  [5.001, true, null],
  [null, true, null],
  [30, false, /stands at 30 V/],
  [null, false, /has not been set/],
])('an actuation with a limited setting at %s, as set: %s', (value, asSet, refusal) => {
  const message = actuationRefusal([{ name: 'psu.voltage', band, value, asSet }], 'psu.output')?.message ?? null
  expect(message).toEqual(refusal && expect.stringMatching(refusal))
})

test.each([
  [{ readBack: ['reading'] }, 'SAFE'],
  [{ readBack: ['switch'] }, 'SAFE'],
  [{ readBack: ['zero'], switchesBlind: true }, 'SAFE'],
  [{ readBack: ['setting'], switchesBlind: true }, 'UNCONFIRMED'],
  [{ readBack: [] }, 'UNCONFIRMED'],
  [{ readBack: ['reading'], faults: ['Out of step.'] }, 'UNCONFIRMED'],
])('a safe list that gave %j leaves its output %s', (outcome, state) => {
  expect(judgeSafeList('psu', { faults: [], switchesBlind: false, ...outcome }).state).toBe(state)
})

test('a bench is as its worst output', () => {
  const benches = [[], ['SAFE', 'IDLE'], ['SAFE', 'LIVE'], ['UNCONFIRMED', 'LIVE'], ['UNCONFIRMED', 'UNKNOWN']]
  expect(benches.map(worstState)).toEqual(['IDLE', 'SAFE', 'LIVE', 'UNCONFIRMED', 'UNKNOWN'])
})

test('a trip fires outside its limit, on an overload, and at its gap', () => {
  const trip = { name: 'psu.rail', band, maxGapMs: 2000 }
  expect([5, 5.01, -0.1, null].map((value) => breachOf(trip, value) !== null)).toEqual([false, true, true, true])
  expect([1999, 2000].map((ms) => gapOf(trip, ms) !== null)).toEqual([false, true])
})
