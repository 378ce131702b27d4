import { expect, test } from 'vitest'
import { type Excerpt, newlySeen } from '../../src/main/ledger/excerpt'
import { History } from '../../src/main/ledger/history'
import { fc } from '../support/seeded'

const STEPS = ['rail', 'ripple']
const verdict = fc.constantFrom('PASS', 'PASS', 'FAIL', 'INCONCLUSIVE', null)
const bench = fc.constantFrom(0, 1, 2)
const event = fc.oneof(fc.record({ bench, pulls: bench }), fc.record({ bench, verdicts: fc.tuple(verdict, verdict) }))

/** Three benches that run and pull. Their clocks run backwards. */
function play(events) {
  const excerpts: Excerpt[] = ['a', 'b', 'c'].map((key) => ({
    ledger: key,
    key,
    sound: true,
    used: false,
    entries: [],
  }))
  const known = excerpts.map(() => [0, 0, 0])
  const runs = new Map<string, { saw: string[]; steps: { key: string; verdict: string }[] }>()
  let clock = 9999
  const append = (own: Excerpt, entry) => {
    const seq = own.entries.length + 2
    own.entries.push({ ...entry, seq, hash: `${own.key}${seq}`, at: String(clock--) })
    own.used = true
  }
  for (const own of excerpts) append(own, { type: 'merge', keys: ['a', 'b', 'c'], renumbered: [] })
  for (const { bench: at, pulls, verdicts } of events) {
    const own = excerpts[at]
    if (!verdicts) {
      known[pulls][pulls] = excerpts[pulls].entries.length
      known[at] = known[at].map((count, other) => Math.max(count, known[pulls][other]))
      continue
    }
    const others = excerpts
      .map((each, other) => ({ ...each, entries: each.entries.slice(0, known[at][other]) }))
      .toSpliced(at, 1)
    const saw = [own, ...others].flatMap(({ entries }) =>
      entries.flatMap((each) => (each.type === 'run-end' ? each.run.id : [])),
    )
    const seen = newlySeen(own, others)
    if (seen) append(own, seen)
    const steps = STEPS.map((key, step) => ({ key, verdict: verdicts[step] })).filter((step) => step.verdict)
    const id = `run-${runs.size}`
    const run = {
      id,
      verdict: steps.every((step) => step.verdict === 'PASS') ? 'PASS' : 'FAIL',
      serial: null,
      evidence: [],
    }
    append(own, { type: 'run-end', run, steps })
    runs.set(id, { saw, steps })
  }
  return { runs, states: excerpts.map((own, at) => new History(own, excerpts.toSpliced(at, 1)).state(new Map())) }
}

test('each bench has one order, in which no PASS hides a failure that nobody saw and then passed', () => {
  const property = fc.property(fc.array(event, { maxLength: 16, size: 'max' }), (events) => {
    const { runs, states } = play(events)
    const [order, ...others] = states.map((state) => state.runs.map(({ run }) => run.id))
    for (const other of others) expect(other).toEqual(order)
    expect(order.toSorted()).toEqual([...runs.keys()].sort())
    for (const [id, { saw }] of runs)
      for (const earlier of saw) expect(order.indexOf(earlier)).toBeLessThan(order.indexOf(id))
    for (const key of STEPS) {
      const results = [...runs].flatMap(([id, { saw, steps }]) =>
        steps.filter((step) => step.key === key).map((step) => ({ ...step, id, saw })),
      )
      const passes = results.filter((result) => result.verdict === 'PASS')
      const stands = results.some(
        ({ id, verdict }) => verdict !== 'PASS' && !passes.some(({ saw }) => saw.includes(id)),
      )
      const last = states[0].runs.flatMap(({ steps }) => steps).findLast((step) => step.key === key)
      if (results.length) expect(last.verdict === 'PASS').toBe(!stands)
    }
  })
  fc.assert(property, { numRuns: 400 })
})

test("a run that did not pass comes after another bench's passes, and names its station", () => {
  const [failing, passing] = [
    ['FAIL', null],
    ['PASS', null],
  ]
  const { states } = play([
    { bench: 0, verdicts: failing },
    { bench: 1, verdicts: passing },
    { bench: 2, verdicts: passing },
  ])
  expect(states[1].runs.map(({ run, station }) => [run.verdict, station])).toEqual([
    ['PASS', undefined],
    ['PASS', 'c'],
    ['FAIL', 'a'],
  ])
})
