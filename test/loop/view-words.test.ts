// What the Loop view and Overview say of a run, and what the form starts.
import { describe, expect, test } from 'vitest'
import { atLimit } from '../../src/main/loop/budget'
import { parseConfig } from '../../src/main/loop/config'
import { droppedBy, overridesOf } from '../../src/main/loop/last-run'
import { paceOf } from '../../src/main/loop/pace'
import { startForm } from '../../src/renderer/views/loop/start-form'
import { describeUnit, inFormWords, reasonOf } from '../../src/renderer/views/loop/words'
import { loopNews } from '../../src/renderer/views/overview/loop-news'
import { toFailure } from '../../src/shared/errors'

const budget = { runs: 2, elapsedMs: 9000, cost: { usd: 1.5, basis: 'reported' } }
const ended = { id: '20270101-abc', status: 'ended', pattern: 'sequential', iterations: [], budget }
const killed = { ...ended, status: 'interrupted', pattern: 'ralphinho' }

test.each([
  [{ parallel: 0, held: 0, limited: 0 }, true, 'pausing'],
  [{ parallel: 0, held: 1, limited: 0 }, true, 'paused'],
  [{ parallel: 2, held: 1, limited: 0 }, true, 'pausing'],
  [{ parallel: 2, held: 1, limited: 1 }, true, 'paused'],
  [{ parallel: 2, held: 0, limited: 1 }, false, 'running'],
  [{ parallel: 2, held: 0, limited: 2 }, false, 'limited'],
])('with the jobs %j and a pause asked for: %j, the loop is %s', (jobs, asked, pace) => {
  expect(paceOf(jobs, asked)).toBe(pace)
})

describe('the form', () => {
  const WORDS = JSON.stringify(['C:\\Program Files\\é\\agent.exe', '--say', 'a "b" $c'])
  const MILESTONES = [
    { name: 'Rail', state: 'open' },
    { name: 'Done', state: 'complete' },
  ]
  const formOf = (yaml, last, { run = ended, request = null, edits = {} } = {}) =>
    startForm({ settings: parseConfig(yaml).settings, last, failure: null }, { run, request }, MILESTONES, edits)

  test.each([
    ['a pattern and its limits', { pattern: 'ralphinho', max_cost: '3', max_passes: '1' }],
    ['a typed command', { agent_command: 'node agent.js' }],
    ['a list of words', { agent_command: WORDS }],
    ['an agent and its model', { agent: 'codex', model: 'small' }],
    ['an open milestone', { pattern: 'milestone', milestone: 'Rail' }],
  ])('starts again with %s', (_, given) => {
    const config = parseConfig('agent: claude', given)
    const { send, warnings, kept } = formOf('agent: claude', overridesOf(config, given, {}))
    expect([send, warnings, kept.toSorted()]).toEqual([given, [], Object.keys(given).sort()])
    expect(parseConfig('agent: claude', send)).toEqual(config)
  })

  test('keeps what the environment gave, and leaves the rest to loop.yaml', () => {
    const [yaml, env] = [`agent_command: ${WORDS}\nmax_runs: 7`, { MAX_COST: '2' }]
    const form = formOf(yaml, overridesOf(parseConfig(yaml, {}, env), {}, env))
    expect(form).toMatchObject({ agent: 'command', settings: { agent_command: WORDS, max_runs: '7' } })
    expect(form.send).toEqual({ max_cost: '2' })
  })

  test('resumes an interrupted run, and says what that has spent', () => {
    const form = formOf('', { pattern: 'ralphinho' }, { run: killed, request: { text: 'Approve' } })
    expect([form.resumed, form.warnings]).toEqual(['Iterations: 2. Time: 9 s. Cost: $1.50 reported.', []])
  })

  const sequential = { settings: { pattern: 'sequential' } }
  test.each([
    ['ralphinho run is not resumed', { pattern: 'ralphinho' }, { run: killed, edits: sequential }, {}],
    ['ralphinho run is not resumed', { pattern: 'ralphinho' }, { run: killed, edits: { fromFile: true } }, {}],
    ['command is dropped: my-agent', { agent_command: 'my-agent' }, { edits: { agent: 'codex' } }, { agent: 'codex' }],
    ['small, is dropped', { agent: 'codex', model: 'small' }, { edits: { agent: 'gemini' } }, { agent: 'gemini' }],
    ['Rail is not finished', { pattern: 'milestone', milestone: 'Rail' }, { edits: sequential }, {}],
    ['Done, is complete', { pattern: 'milestone', milestone: 'Done', max_runs: '9' }, {}, { max_runs: '9' }],
    ['request is still open', {}, { request: { text: 'Approve' } }, {}],
  ])('warns that "%s"', (warning, last, state, send) => {
    const form = formOf('', last, state)
    expect([form.warnings, form.send, form.resumed]).toEqual([[expect.stringContaining(warning)], send, null])
  })

  test('has a start from the command line say what it leaves behind', () => {
    const state = { run: killed, overrides: { pattern: 'ralphinho', max_cost: '3' } }
    const said = (given) => droppedBy(parseConfig('', given), state).join()
    expect(said({})).toContain('The interrupted ralphinho run is not resumed')
    expect(said({ pattern: 'ralphinho' })).toContain('not with what it had for max_cost.')
    expect(said(state.overrides)).toBe('')
  })

  test('names a field by its label, and a line of loop.yaml by its key', () => {
    const messageOf = (yaml, given) => {
      try {
        parseConfig(yaml, given)
      } catch (error) {
        return inFormWords(toFailure(error)).message
      }
    }
    expect(messageOf('', { max_cost: 'ten' })).toMatch(/^Cost, in dollars: "ten"/)
    expect(messageOf('', { batch_size: '99' })).toMatch(/^Agents at once: "99"/)
    expect(messageOf('max_cost: ten', {})).toMatch(/^max_cost: "ten"/)
    expect(reasonOf(atLimit('It is spent.', 'max_runs').ending)).toContain('raise the limit under “Iterations”.')
  })
})

test.each([
  [{ status: 'waiting', pass: 2, evictions: [] }, 'Waiting'],
  [{ status: 'evicted', pass: 2, evictions: [{}] }, 'Pass 1 was evicted'],
  [{ status: 'working', pass: 3, evictions: [{}], iteration: 1 }, 'review, pass 2'],
  [{ status: 'failed', pass: 3, evictions: [{}, {}] }, 'Failed'],
])('the card of the unit %j reads %j', (unit, words) => {
  expect(describeUnit({ id: 'a', ...unit }, { iterations: [{ activity: 'a: review' }] })).toBe(words)
})

test.each([
  [killed, null, 'The loop was interrupted.'],
  [{ outcome: 'failed' }, null, 'The loop failed.'],
  [{ outcome: 'failed' }, '2027-01-01T09:00:00Z', 'The loop failed.'],
  [{ outcome: 'failed' }, '2027-01-01T11:00:00Z', undefined],
  [{ outcome: 'stalled' }, null, 'The loop has stalled.'],
  [{ outcome: 'limit' }, null, 'The loop has reached a limit.'],
  [{ status: 'waiting' }, '2027-01-01T11:00:00Z', 'The loop waits for you.'],
  [{ outcome: 'stopped' }, null, undefined],
  [{ status: 'running', outcome: null }, null, undefined],
])('Overview tells of the run %j, with an approval at %s, as %j', (run, at, title) => {
  const loop = { run: { ...ended, endedAt: '2027-01-01T10:00:00Z', ...run } }
  expect(loopNews({ loop, gate: { grant: at && { at } }, project: { runs: [], signOff: {} } })?.title).toBe(title)
})
