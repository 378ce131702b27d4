import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { campaign, trial } from '../../soak/campaign'
import { SCENARIOS } from '../../soak/scenarios'
import { outputFiles } from '../support/rig'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'

describe(...needs('the crash campaign', 'pty', 'git', 'linux'), () => {
  // Well under what each gives when it is run whole, so that few draws are lost.
  const SIGNS = {
    approval: 25,
    run: 60,
    failure: 30,
    capture: 110,
    lease: 80,
    record: 25,
    loop: 50,
    agent: 50,
    console: 120,
    hand: 80,
    guardian: 35,
    takeover: 20,
    recovery: 35,
    reconcile: 70,
  }

  test('finds nothing lost after a kill in each scenario', { timeout: 600_000 }, async () => {
    const scenarios = Object.keys(SCENARIOS)
    const trials = []
    const kills = scenarios.length
    await campaign({
      seed: 1,
      kills,
      jobs: 3,
      scenarios,
      parent: scratch(),
      signs: SIGNS,
      done: (each) => trials.push(each),
    })
    expect(
      trials.flatMap(({ scenario, lastSign, breaches }) =>
        breaches.map((breach) => ({ scenario, lastSign, ...breach })),
      ),
    ).toEqual([])
    expect(trials.filter(({ killed }) => killed)).toHaveLength(kills)
  })

  test('notices a guardian that is cut short, and a bench that shows SAFE all the same', async () => {
    const plan = { scenario: 'takeover', guardian: true, moment: { sign: 1, afterMs: 0 } }
    const { breaches } = await trial(scratch(), plan, ({ home, bench }) => {
      bench.received.push('RAIL?')
      edit(outputFiles(home)[0], '"LIVE"', '"SAFE"')
    })
    expect(breaches.map(({ invariant }) => invariant)).toEqual(expect.arrayContaining(['quiet', 'shown']))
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
