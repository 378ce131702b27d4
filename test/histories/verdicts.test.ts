// Generated histories of runs, edits and sign-offs, judged against a plain account of what really happened.
import assert from 'node:assert/strict'
import { expect, test } from 'vitest'
import { criterionHash, judgeRequirements, runsOf, statusesAfter } from '../../src/main/evidence/requirements'
import { resultsOf } from '../../src/main/evidence/step-results'
import { toMeasurement } from '../../src/main/gate/reading'
import { judgeReading, judgeTest } from '../../src/main/gate/reported'
import { judgeSignOff, signOffRefusal } from '../../src/main/gate/sign-off'
import { LedgerState } from '../../src/main/ledger/state'
import { Findings, OUTSIDE_LOOPS } from '../../src/main/procedure/findings'
import { Reporting } from '../../src/main/procedure/reporting'
import { advance, runVerdict } from '../../src/main/procedure/run-state'
import { parseLimit } from '../../src/shared/limit'
import { fc } from '../support/seeded'

const source = { file: 'REPORT.md', line: 1 }
const step = (key, ids, yaml?) => ({ key, ids, prose: ids.join(), blocks: yaml ? [{ yaml, source }] : [] })
const STEPS = [
  step('leads', []),
  step('rail', ['REQ-001'], '- { measure: a, expect: at most 1 }'),
  step('ripple', ['REQ-001', 'REQ-002'], '- { measure: b, expect: at most 1 }'),
  step('lamp', ['REQ-003']),
  step('suite', [], '- { run: pytest }'),
  step('log', ['REQ-004'], '- { measure: c }'),
]
const IDS = ['REQ-001', 'REQ-002', 'REQ-003', 'REQ-004', 'REQ-005', 'REQ-006']
const writtenFor = (id) => STEPS.filter(({ ids }) => ids.includes(id)).map(({ key }) => key)
/** Only the suite's own reports name these. The truth is kept under the id. */
const REPORTED = ['REQ-005', 'REQ-006']
const keysOf = (id) => (REPORTED.includes(id) ? [id] : writtenFor(id))

/**
 * What a suite reports and its exit code, with the truth about each id. A test of REQ-005 comes first, and then two
 * readings of REQ-006.
 */
function suiteWith(flaw) {
  const common = { source: 'results.jsonl', message: '', planned: true, unit: '', expect: 'at most 1', warn: null }
  const tested = (outcome) => judgeTest({ ...common, name: 't', outcome, requirements: ['REQ-005'] }, 0)
  const read = (value, id = 'REQ-006') => judgeReading({ ...common, name: 'r', value, requirements: [id] }, 0)
  const [passed, good] = [tested('passed'), read(1)]
  return {
    none: [[passed, good, good], 0, 'good', 'good'],
    'failed test': [[tested('failed'), good], 1, 'bad', null],
    'bad reading': [[passed, good, read(2)], 0, 'good', 'bad'],
    'mistyped id': [[passed, good, read(2, 'REQ-060')], 0, 'good', null],
    'no number': [[passed, good, read(null)], 0, 'good', null],
    skipped: [[tested('skipped'), good, good], 0, null, 'good'],
    crashes: [[passed, good], 1, 'good', null],
    'says nothing': [[], 1, null, null],
  }[flaw]
}
const FLAWS = ['failed test', 'bad reading', 'mistyped id', 'no number', 'skipped', 'crashes', 'says nothing']

const { constantFrom: oneOf, record, boolean: either } = fc
const mostly = (usual, ...others) => oneOf(...Array(3 * others.length).fill(usual), ...others)
const event = fc.oneof(
  {
    weight: 8,
    arbitrary: record({
      is: oneOf('run'),
      serial: oneOf(null, 'A', 'B', 'C'),
      from: mostly(0, 2, 3),
      simulated: mostly(false, true),
      /** What goes wrong, and in which step. */
      mishap: oneOf(null, null, null, null, null, 'fails', 'fails', 'silent', 'retried', 'stopped', 'killed', 'lost'),
      at: oneOf(0, 1, 2, 3, 4, 4),
      flaw: oneOf(...FLAWS),
    }),
  },
  { weight: 4, arbitrary: record({ is: oneOf('sign off'), explains: either() }) },
  { weight: 2, arbitrary: record({ is: oneOf('type'), id: oneOf(...IDS), status: oneOf('PASS', 'PASS', 'UNTESTED') }) },
  // Also a checkout of an earlier commit.
  { weight: 1, arbitrary: record({ is: oneOf('edit code'), version: oneOf('1', '2') }) },
  { weight: 1, arbitrary: record({ is: oneOf('edit criterion'), id: oneOf(...IDS) }) },
  { weight: 1, arbitrary: record({ is: oneOf('carry') }) },
)

function play(events, seen) {
  const state = new LedgerState()
  const apply = (entry) => state.apply(entry, '')
  const rows = IDS.map((id) => ({
    id,
    criterion: id,
    definition: '',
    tests: [],
    status: id === 'REQ-004' ? 'PASS' : 'UNTESTED',
  }))
  let candidate = '1'
  /** The truth: each real run, with what each step that it reached found. */
  const truth = []
  const explained = new Set()
  let signed = null

  const judge = (setAside?) =>
    judgeRequirements(rows as never, STEPS as never, state, runsOf(state), candidate, setAside)
  const signOffState = () =>
    judgeSignOff({
      requirements: judge(),
      runs: runsOf(state),
      candidate,
      steps: STEPS.map(({ key }) => key),
      setAside: state.setAside,
      last: state.signOff,
      unread: [],
      failingCodeChecks: [],
      bench: 'SAFE',
    } as never)

  function run({ serial, from, simulated, mishap, at, flaw }, id: string) {
    const steps = STEPS.slice(from)
    const made = {
      id,
      procedure: 'validation',
      serial,
      candidate,
      simulated,
      evidence: [`E${id}`],
      shutdown: [],
      current: null,
    }
    const ongoing = { ...made, steps: steps.map((each) => ({ step: each, attempts: [], requirements: [] })) } as never
    const real = { id, serial, candidate, found: {}, sound: true, criteria: rows.map(({ criterion }) => criterion) }
    const emit = (each) => advance(ongoing, each)
    let cause = 'completed'
    for (const [index, { key, blocks }] of steps.entries()) {
      const trouble = STEPS[at].key === key ? mishap : null
      const attempt = (value) => {
        emit({ type: 'attempt', step: index })
        const check = { limit: key === 'log' ? null : parseLimit('at most 1', ''), warn: null }
        const reading = value === null ? { missing: 'No reply.' } : { value, unit: '' }
        if (blocks.length)
          emit({
            type: 'measurement',
            measurement: toMeasurement({ name: key, unit: '', origin: 'device', check }, reading, 0),
          })
        emit({
          type: 'outcome',
          outcome: blocks.length ? 'ran' : value === null ? 'skipped' : value > 1 ? 'failed' : 'confirmed',
        })
      }
      real.sound &&= !trouble
      if (trouble === 'stopped' || trouble === 'killed') {
        emit({ type: 'attempt', step: index })
        cause = trouble === 'stopped' ? 'stop' : 'crash'
        break
      }
      if (key === 'suite') {
        const report = (kind) => {
          const [measurements, value, ...truths] = suiteWith(kind)
          emit({ type: 'attempt', step: index })
          const findings = new Findings(null, emit)
          const reporting = new Reporting({ emit, requirements: rows as never }, findings, () => 0)
          for (const each of measurements) reporting.take(each, {} as never, OUTSIDE_LOOPS)
          const check = { limit: parseLimit('0'), warn: null }
          const exit = toMeasurement({ name: 'exit code', unit: '', origin: 'command', check }, { value, unit: '' }, 0)
          emit({ type: 'measurement', measurement: exit })
          emit({ type: 'outcome', outcome: 'ran' })
          for (const [at, id] of REPORTED.entries())
            if (truths[at]) real.found[id] = truths[at] === 'bad' && trouble === 'lost' ? 'lost' : truths[at]
        }
        if (trouble === 'retried') report(flaw)
        report(trouble && trouble !== 'retried' ? flaw : 'none')
        // A retry after a doubt hides nothing, as no reading failed.
        if (trouble === 'retried') real.sound = ongoing.steps[index].attempts[0].verdict !== 'FAIL'
        if (!trouble || trouble === 'retried') continue
        cause = trouble === 'lost' ? trouble : 'failed'
        break
      }
      if (trouble === 'retried') attempt(2)
      const fails = trouble === 'fails' || trouble === 'lost'
      attempt(fails ? 2 : trouble === 'silent' ? null : 1)
      if (trouble !== 'silent') real.found[key] = fails ? (trouble === 'lost' ? 'lost' : 'bad') : 'good'
      if (fails || (trouble === 'silent' && blocks.length)) {
        cause = trouble === 'lost' ? trouble : 'failed'
        break
      }
    }
    if (!simulated) truth.push(real)
    apply({
      type: 'run-start',
      run: id,
      procedure: 'validation',
      tests: !simulated && { candidate, serial, steps: steps.map(({ key }) => key) },
    })
    // The disk is full at the FAIL.
    if (cause === 'lost') return
    emit({ type: 'ending', ending: { cause, detail: cause } })
    const criteria = Object.fromEntries(rows.map((row) => [row.id, criterionHash(row as never)]))
    apply({
      type: 'run-end',
      run: { ...made, verdict: runVerdict(ongoing) },
      ending: cause,
      steps: resultsOf(ongoing),
      criteria,
    })
    const bearing = Object.fromEntries(IDS.map((each) => [each, writtenFor(each)]))
    for (const change of statusesAfter({ run: ongoing, criteria, bearing }, state, rows as never, STEPS as never)) {
      apply(change)
      rows[IDS.indexOf(change.requirement)].status = change.status
    }
  }

  function signOff({ explains }) {
    const now = signOffState()
    const shown = now.findings.map(({ id }) => id)
    if (signOffRefusal(now, now.claimed, explains ? shown : [])) return
    for (const { id, passesOnOtherUnits } of judge()) if (passesOnOtherUnits) rows[IDS.indexOf(id)].status = 'PASS'
    const setAside = explains ? shown.map((finding) => ({ finding, reason: 'Because.' })) : []
    for (const { finding } of setAside) explained.add(finding)
    apply({ type: 'sign-off', operator: 'O', candidate, accepted: now.claimed, setAside })
    signed = candidate
    expect(signOffState().validated, 'A sign-off that was let through holds').toBe(true)
  }

  const acts = {
    run,
    'sign off': signOff,
    type: ({ id, status }) => (rows[IDS.indexOf(id)].status = status),
    'edit code': ({ version }) => (candidate = version),
    'edit criterion': ({ id }) => (rows[IDS.indexOf(id)].criterion += '+'),
    carry: () => {
      for (const each of judge().filter(({ basis }) => basis === 'stale')) {
        const signedFor = { requirement: each.id, candidate, criterion: criterionHash(each), evidence: each.backing }
        apply({ type: 'requirement', ...signedFor, status: 'PASS', carried: { operator: 'O', reason: 'Because.' } })
        rows[IDS.indexOf(each.id)].status = 'PASS'
      }
    },
  }

  function check() {
    const own = truth.filter((each) => each.candidate === candidate)
    for (const [index, { id, status, basis, by }] of judge().entries()) {
      const relevant = own.filter(({ criteria }) => criteria[index] === rows[index].criterion)
      const lastOf = (serial, key) =>
        relevant.findLast((each) => [null, serial].includes(each.serial) && each.found[key])
      const units = [...new Set(relevant.map(({ serial }) => serial))]
      const failures = units.flatMap((serial) => keysOf(id).map((key) => [lastOf(serial, key), key]))
      const open = failures.filter(
        ([each, key]) =>
          each?.found[key] === 'bad' && !explained.has(each.id) && (each.serial !== null || units.length === 1),
      )
      if (open.length) assert.equal(status, 'FAIL', `${id} has a failure that nobody set aside`)
      // Only a run of the same unit takes its failure back.
      const ownLast = (serial, key) => relevant.findLast((each) => each.serial === serial && each.found[key])
      const unanswered = (serial) => (key) =>
        ownLast(serial, key)?.found[key] === 'bad' && !explained.has(ownLast(serial, key).id)
      const failed = units.find((serial) => serial !== null && keysOf(id).some(unanswered(serial)))
      if (failed) assert.equal(status, 'FAIL', `${id} has failed on unit ${failed}`)
      if (status !== 'PASS' || basis !== 'verified') continue
      seen.passes += 1
      seen.reported += Number(REPORTED.includes(id))
      const passes = (serial) => keysOf(id).every((key) => lastOf(serial, key)?.found[key] === 'good')
      assert.ok(id !== 'REQ-004' && units.some(passes), `${id} is not earned`)
      assert.equal(by, id === 'REQ-003' ? 'stated' : 'measured')
    }
    const { validated, findings, obstacles } = signOffState()
    if (validated) {
      seen.validated += 1
      seen.despite += Number(findings.length > 0)
      expect([signed, own.filter(({ id, sound }) => !sound && !explained.has(id))], 'VALIDATED hides nothing').toEqual([
        candidate,
        [],
      ])
    }
    return { findings, obstacles }
  }

  for (const [index, each] of events.entries()) {
    acts[each.is](each, String(index))
    const left = check()
    if (index === 0 && each.is === 'run' && !each.mishap && !each.from && !each.simulated)
      expect(left, 'A sound run meets no question').toEqual({ findings: [], obstacles: [] })
  }
}

test('in 3,000 histories no PASS is unearned, and VALIDATED hides nothing', { timeout: 900_000 }, () => {
  const seen = { passes: 0, reported: 0, validated: 0, despite: 0 }
  const run = (serial, mishap) => ({ is: 'run', serial, from: 0, simulated: false, mishap, at: 1 })
  play([run('A', 'fails'), run(null, 'fails'), run(null, null)], seen)
  const histories = fc.array(event, { maxLength: 12, size: 'max' })
  fc.assert(
    fc.property(histories, (events) => play(events, seen)),
    { numRuns: 3000, unbiased: true },
  )
  expect([seen.passes > 5000, seen.reported > 2000, seen.validated > 300, seen.despite > 100]).toEqual(
    Array(4).fill(true),
  )
})
