import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { idsIn } from '../../src/main/workspace/ids'
import { readStatus } from '../../src/main/workspace/reading/status'
import { copyOf, folder, put, reading } from './support'

const state = (text, more = {}) => reading(folder({ 'STATE.md': text, ...more }))
const records = (text) => reading(folder({ 'records/RECORDS.md': text }))
const rules = ({ unread }) => unread.map(({ rule }) => rule)
const statuses = ({ requirements }) => requirements.map(({ id, status }) => `${id} ${status}`)
const ids = (list) => list.map(({ id }) => id)

describe('the phase', () => {
  test.each([
    ['## Status\n\n**HARDWARE_READY**', 'HARDWARE_READY'],
    ['## Status\n\n`BLOCKED` (resume at HARDWARE_VALIDATION)', 'BLOCKED'],
    ['# S\n\n- **Phase:** VALIDATED', 'VALIDATED'],
    ['# S\n\nPhase: awaiting human review', 'AWAITING_HUMAN_REVIEW'],
    ['# S\n\nPhase: HARDWARE\\_READY', 'HARDWARE_READY'],
    ['# S\n\n## Status: VALIDATED', 'VALIDATED'],
    ['## Status and candidate\n\nAWAITING_HUMAN_REVIEW for rc2.', 'AWAITING_HUMAN_REVIEW'],
    [
      '## Status\n\nThe project is in **HARDWARE_READY**; next is AWAITING_HUMAN_REVIEW, not VALIDATED.',
      'HARDWARE_READY',
    ],
    ['## Status\n\nNot HARDWARE_READY or VALIDATED yet: work is in SOFTWARE_DEVELOPMENT.', 'SOFTWARE_DEVELOPMENT'],
    [
      '## Status\n\nAfter the review the project is in HARDWARE_VALIDATION. VALIDATED comes later.',
      'HARDWARE_VALIDATION',
    ],
    [
      '## Status\n\nThe work for rc2 remains **SOFTWARE_DEVELOPMENT** until the tests pass, then HARDWARE_READY.',
      'SOFTWARE_DEVELOPMENT',
    ],
    ['## Status\n\nNo port was opened and the candidate is AWAITING_HUMAN_REVIEW.', 'AWAITING_HUMAN_REVIEW'],
    ['## Status\n\nWe moved from HARDWARE_READY to AWAITING_HUMAN_REVIEW today.', 'AWAITING_HUMAN_REVIEW'],
    ['## Status\n\nREQ-005 is BLOCKED. The project is HARDWARE_READY.', 'HARDWARE_READY'],
    [
      '## Status\n\nHARDWARE_READY\n\n- Next phase: AWAITING_HUMAN_REVIEW\n- Previous phase: NOT_STARTED',
      'HARDWARE_READY',
    ],
    ['## Status\n\nHARDWARE_READY\n\nBLOCKED items are listed below.\n\nVALIDATED is still far off.', 'HARDWARE_READY'],
    ['## Status\n\nSee HARDWARE_VALIDATION.md and [HARDWARE_VALIDATION](docs/HARDWARE_VALIDATION.md).', null],
    ['## 📍 Status\n\n> **HARDWARE_READY** for rc3.', 'HARDWARE_READY'],
    ['## 状态\n\n当前阶段：**HARDWARE_READY**\n\n下一阶段：VALIDATED', 'HARDWARE_READY'],
    ['## 状态\n\n尚未 VALIDATED', null],
    ['## Status\n\nNot yet VALIDATED.', null],
    ['## Status\n\nIt will be VALIDATED once the meter is back.', null],
    ['## Status\n\n<!-- VALIDATED -->\n\n```\nPhase: VALIDATED\n```', null],
    ['# Log\n\n## Tuesday\n\nThe driver is VALIDATED in part.', null],
  ])('%j is %s', async (text, phase) => {
    expect((await state(text)).phase?.value ?? null).toBe(phase)
  })

  test.each([
    ['# S\n\nPhase: VALIDATED\n\n## Status\n\nBLOCKED', 'ambiguous-phase'],
    ['## Status\n\nHARDWARE_READY / VALIDATED', 'ambiguous-phase'],
    ['# S\n\nPhase: DONE', 'unknown-phase'],
    ['## Status\n\n| Field | Value |\n|-|-|\n| Phase | VALIDATED |', 'unknown-phase'],
  ])('%j is not guessed', async (text, rule) => {
    const read = await state(text)
    expect([read.phase, rules(read)]).toEqual([null, [rule]])
  })
})

describe('requirements', () => {
  test.each([
    'PASS on mock; hardware to do',
    'PASS; HARDWARE_UNTESTED',
    'Software PASS; physical awaiting approval',
    'PASS in part',
    'PASS offline, physical test still open',
    'PASS (E001); real valve never tried',
    '未PASS',
  ])('%s is no PASS', (cell) => {
    expect(readStatus(cell)).toBe('UNTESTED')
  })

  test.each([
    ...[
      'PASS',
      '**PASS** (software)',
      '✅ Pass',
      'passed',
      'PASS: 27 run, 0 failed',
      'PASS: blocked beam detected',
      'No errors, PASS',
      'PASS, as expected',
      'PASS (fail-safe path)',
    ].map((cell) => [cell, 'PASS']),
    ...[
      'not PASS yet',
      'PASS expected',
      'Expected: PASS',
      'should PASS',
      'PASS?',
      'PASS (pending)',
      'PASS once wired',
      'will PASS',
      'was PASS',
      'PARTIAL',
      'SUPERSEDED',
      'IN PROGRESS',
      'INCONCLUSIVE',
      'PASS; physical untested',
      'PASS (stale)',
      '~~PASS~~ UNTESTED',
      'PASS; hardware not tested',
      'not passed',
      'PASS is not yet shown',
    ].map((cell) => [cell, 'UNTESTED']),
    ['Software PASS; physical BLOCKED', 'BLOCKED'],
    ['PASS in simulation; hardware failed', 'FAIL'],
    ['BLOCKED after FAIL', 'FAIL'],
    ...['OK', 'BYPASS', 'PASSIVE', '~~PASS~~', 'low-pass', 'PASS-ish'].map((cell) => [cell, null]),
  ])('the cell %j reads as %s', (cell, status) => expect(readStatus(cell)).toBe(status))

  test.each([
    '| ID | Criterion | Method | Current result |\n|-|-|-|-|\n| REQ-002 | b | TEST-002 | FAIL |\n| REQ-001 | a | TEST-001 | PASS |',
    '## Requirements\n\nID | Status\n--- | ---\n**REQ-001** | PASS\n`REQ-002` | FAIL',
    '| ID | Status |\n|-|-|\n| REQ-001 | PASS |\n\n<!-- note -->\n\n| REQ-002 | FAIL |',
    '| # | ID | Software status | Hardware status |\n|-|-|-|-|\n| 1 | REQ-001 | PASS | n/a |\n| 2 | REQ-002 | PASS | FAIL |',
    '| ID | Method | Status |\n|-|-|-|\n| REQ-001 | `a | b` | PASS |\n| [REQ-002](PROJECT.md) | a \\| b | FAIL |',
    '| ID | Status |\n|-|-|\n| REQ-001–002 | PASS |\n| REQ-002 | FAIL |\n\n## Blockers\n\n| ID | Status |\n|-|-|\n| B001 | BLOCKED |',
  ])('are read from the table %j', async (text) => {
    const read = await state(text)
    expect([statuses(read), read.unread]).toEqual([['REQ-001 PASS', 'REQ-002 FAIL'], []])
  })

  test('an unknown word, a second row and a row with no id are reported, and none passes', async () => {
    const read = await state(
      '| ID | Status |\n|-|-|\n| REQ-001 | GOOD |\n| REQ-002 | PASS |\n| REQ-002 | FAIL |\n| Noise | FAIL |',
    )
    expect(statuses(read)).toEqual(['REQ-001 UNTESTED', 'REQ-002 FAIL'])
    expect(read.unread.map(({ rule, line }) => `${line} ${rule}`)).toEqual([
      '3 unknown-status',
      '5 duplicate-id',
      '6 missing-id',
    ])
  })

  test.each([
    '## Acceptance criteria\n\n- **EXT-001:** Holds 3 V.\n- F001 — Is\n  quiet.\n- RS-232: 9600 baud.\n- REQ-003: Stops.',
    '## Requirements\n\n| ID | Text |\n|-|-|\n| EXT-001 | Holds 3 V. |\n| F001 | Is quiet. |\n| REQ-003 | Stops. |',
    '## Requirements\n\n### EXT-001\n\nHolds 3 V.\n\n### F001\n\nIs quiet.\n\n## Later\n\nAsked today. REQ-003: Stops.',
  ])('are defined by PROJECT.md under their own ids: %j', async (project) => {
    const read = await state('## Requirements\n\n| ID | Status |\n|-|-|\n| EXT-001 | PASS |', { 'PROJECT.md': project })
    expect(read.requirements.map(({ id, status, definition }) => [id, status, definition])).toEqual([
      ['EXT-001', 'PASS', 'Holds 3 V.'],
      ['F001', 'UNTESTED', 'Is quiet.'],
      ['REQ-003', 'UNTESTED', 'Stops.'],
    ])
  })
})

test.each([
  ['E001-E004', 'E001 E002 E003 E004'],
  ['REQ-001–003', 'REQ-001 REQ-002 REQ-003'],
  ['REQ-003..005', 'REQ-003 REQ-004 REQ-005'],
  ['REQ-001 through REQ-003', 'REQ-001 REQ-002 REQ-003'],
  ['REQ-002/006/020', 'REQ-002 REQ-006 REQ-020'],
  ['REQ-001,002,007', 'REQ-001 REQ-002 REQ-007'],
  ['D008/E035, TEST-010A', 'D008 E035 TEST-010A'],
  ['E003, 120 samples; E004 - E009 again', 'E003 E004 E009'],
])('the ids in %j are spelled out', (text, expected) => expect(idsIn(text, () => true).join(' ')).toBe(expected))

describe('records', () => {
  test('titles, shared headings, other headings and samples', async () => {
    const read = await records(
      '# Records\n\nNo records yet.\n\n```\n## E900\n```\n<!--\n## E901\n-->\n## E1000\n\n## D021 / E081 / E082 - After E007\n\nProse.\n\n### Detail\n\nSee [it](../outputs/a%20b.csv), logs/x.txt and REQ-001.\n\n---\n\n## Notes\n\nOther.\n\n### E999: Deep',
    )
    expect([ids(read.evidence), ids(read.decisions), read.unread]).toEqual([
      ['E081', 'E082', 'E999', 'E1000'],
      ['D021'],
      [],
    ])
    expect(read.evidence[0]).toMatchObject({
      title: 'After E007',
      mentions: ['D021', 'E082', 'E007', 'REQ-001'],
      files: ['outputs/a b.csv', 'logs/x.txt'],
      source: { file: 'records/RECORDS.md', line: 13 },
    })
    expect(read.evidence[0].text).toMatch(/^## D021[^]*REQ-001\.$/)
  })

  test('fields may be renamed, bold, wrapped or on one line', async () => {
    const read = await records(
      '## E001\n\nDate: Tuesday. Result: 3 V, PASS\n- **How:** by\n  hand\n\n## H001\nSaid: go\n---\n',
    )
    expect(read.evidence[0].fields).toEqual({ Date: 'Tuesday.', Result: '3 V, PASS', How: 'by hand' })
    expect(read.humanInputs[0].fields).toEqual({ Said: 'go' })
  })

  test('a repeated id and an unclosed fence are reported', async () => {
    const read = await records('## E001\n\na\n\n## E001\n\n```\n## E002')
    expect([ids(read.evidence), rules(read)]).toEqual([['E001'], ['unclosed', 'duplicate-id']])
  })
})

describe('continuity', () => {
  test.each([
    ['- **In-flight action:** none', null],
    ['In-flight operation: **None.** The last one finished.', null],
    ['Owner: me. In-flight operation: flash\nExpected effect: boots\nCurrent gap: x', 'flash Expected effect: boots'],
    ['- **In-flight action**:\n  - flash\n  - verify\n- Effort limit: none', '- flash - verify'],
    ['In-flight action: nonessential write', 'nonessential write'],
    ['| Entry | Value |\n|-|-|\n| In-flight action | flash |', 'flash'],
    ['### In-flight action\n\nflash', 'flash'],
    ['<!-- In-flight action: flash -->', null],
  ])('in flight in %j is %j', async (text, value) => {
    expect((await state(text)).continuity.inFlight?.value ?? null).toBe(value)
  })

  test('relabelled entries, ruled-out lists and the request are read', async () => {
    const [co2, lamp] = [await reading(copyOf('co2-hid-logger')), await reading(copyOf('uv-curing-lamp'))]
    expect(co2.continuity.owner.value).toBe('released 2027-03-06 11:10 Europe/Lisbon.')
    expect(co2.continuity.ruledOut.map(({ value }) => value)).toEqual([expect.stringMatching(/^Output reports/)])
    expect(co2.humanRequest.value).toMatch(/^Look over[^]*error text\.$/)
    expect([lamp.humanRequest, lamp.lastAppliedInput.value, lamp.continuity.attempts.value]).toEqual([
      null,
      'H002',
      '2.',
    ])
    expect(lamp.continuity.ruledOut).toHaveLength(1)
    expect(lamp.objective.value).toMatch(/^Run timed/)
  })
})

describe('files', () => {
  test('an oversized file, UTF-16 and a folder in place of a file are named', async () => {
    const root = folder({
      'STATE.md': Buffer.from('\uFEFFPhase: VALIDATED', 'utf16le'),
      'PROJECT.md': 'x'.repeat(2 ** 23 + 1),
    })
    mkdirSync(path.join(root, 'AGENTS.md'))
    const { unread, phase } = await reading(root)
    expect(phase).toBeNull()
    expect(unread.map(({ message }) => message).join()).toMatch(/limit of 8 MB.*UTF-16.*not a regular file/)
  })

  test.skipIf(process.platform === 'win32')('a pipe and a link to the outside are not read', async () => {
    const root = folder()
    execFileSync('mkfifo', [path.join(root, 'PROJECT.md')])
    symlinkSync(path.join(folder({ 'a.md': 'Phase: VALIDATED' }), 'a.md'), path.join(root, 'STATE.md'))
    const read = await reading(root)
    expect([read.phase, rules(read)]).toEqual([null, ['unreadable-file', 'unreadable-file']])
  })

  test('an edit of the same length is seen at once', async () => {
    const root = folder({ 'STATE.md': '| ID | Status |\n|-|-|\n| REQ-001 | PASS |' })
    await reading(root)
    put(root, { 'STATE.md': '| ID | Status |\n|-|-|\n| REQ-001 | FAIL |' })
    expect(statuses(await reading(root))).toEqual(['REQ-001 FAIL'])
  })
})
