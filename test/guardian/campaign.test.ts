import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { campaign, trial } from '../../soak/campaign'
import { SCENARIOS } from '../../soak/scenarios'
import { outputFiles } from '../support/rig'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'

describe(...needs('the crash campaign', 'pty', 'git'), () => {
  test('finds nothing lost after a kill in each scenario', { timeout: 180_000 }, async () => {
    const scenarios = Object.keys(SCENARIOS)
    const trials = []
    await campaign({
      seed: 1,
      kills: scenarios.length,
      scenarios,
      parent: scratch(),
      signs: { approval: 25, run: 60, failure: 30, capture: 110, lease: 80, record: 25, loop: 50 },
      done: (each) => trials.push(each),
    })
    expect(
      trials.flatMap(({ scenario, lastSign, breaches }) =>
        breaches.map((breach) => ({ scenario, lastSign, ...breach })),
      ),
    ).toEqual([])
    expect(trials.filter(({ killed }) => killed)).toHaveLength(scenarios.length)
  })

  const edit = (file: string, from: string | RegExp, to: string) =>
    writeFileSync(file, readFileSync(file, 'utf8').replace(from, to))

  test.each([
    ['reads', ({ root }) => rmSync(path.join(root, 'STATE.md'))],
    ['verifies', (_, { store }) => edit(path.join(store, 'ledger.jsonl'), 'VOLT 1', 'VOLT 9')],
    [
      'kept, ledgered, once, cited, shown',
      ({ root, bench }, { store }) => {
        edit(path.join(store, 'journal.jsonl'), /^.*"value":3\.301.*\n/m, '')
        bench.received.push('VOLT 7', 'OUTP ON')
        appendFileSync(path.join(root, 'STATE.md'), '\nSee [E009](records/RECORDS.md#e009).\n')
        edit(outputFiles(path.join(store, '..', '..'))[0], '"LIVE"', '"SAFE"')
      },
    ],
    [
      'quiet, resumes',
      ({ root, bench }) => {
        // A line that comes while the workspace is being read.
        setImmediate(() => bench.received.push('RAIL?'))
        edit(path.join(root, 'STATE.md'), 'In-flight action:** Benchgate', 'In-flight action:** Someone')
      },
    ],
  ])('notices planted damage: %s', async (wanted, damage) => {
    const plan = { scenario: 'run', guardian: false, moment: { sign: /got VOLT 2/, afterMs: 0 } }
    const { breaches } = await trial(scratch(), plan, damage)
    expect(breaches.map(({ invariant }) => invariant)).toEqual(expect.arrayContaining(wanted.split(', ')))
  })
})
