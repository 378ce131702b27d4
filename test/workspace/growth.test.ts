import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findingsOf } from '../../src/main/gate/findings'
import { judgeRequirement, trialsOf } from '../../src/main/gate/requirement'
import { attach } from '../../src/main/hosts/attach'
import { Ledger, ledgerFileOf, readLedgerFile } from '../../src/main/ledger/ledger'
import { mirrorPath } from '../../src/main/ledger/mirror'
import { LedgerState } from '../../src/main/ledger/state'
import { LineCache } from '../../src/main/station/line-cache'
import { Station } from '../../src/main/station/station'
import { appendRecord } from '../../src/main/workspace/editing/record'
import { FULL_BYTES } from '../../src/main/workspace/markdown/full-files'
import { loadRecordDocs } from '../../src/main/workspace/reading/records'
import { call } from '../../src/shared/call'
import { approvedRig, rig as rigOf } from '../support/rig'
import { scratch } from '../support/scratch'
import { fc } from '../support/seeded'

const change = (file, edit) => writeFileSync(file, edit(readFileSync(file, 'latin1')), 'latin1')

test('a checkpoint changes no answer of the ledger, and hides no change to it or its mirror', async () => {
  const station = await Station.open(scratch())
  const site = await station.site(scratch())
  const open = () => Ledger.open(site, station.key)
  const writer = await open()
  await Promise.all(
    Array.from({ length: 1300 }, (_, at) =>
      writer.note({ type: 'link', requirement: `REQ-${at % 7}`, step: `step ${at}`, linked: true }),
    ),
  )
  await writer.close()
  const [file, cache] = [ledgerFileOf(site), path.join(site.store, 'cache')]
  const mirror = path.join(site.root, mirrorPath(station.key.public.fingerprint))
  const { entries } = await readLedgerFile(file, false)

  await open()
  const checkpoint = path.join(cache, readdirSync(cache)[0])
  const damages = [(text) => text, (text) => text.replace('step 77', 'step 78'), (text) => text.slice(0, 500), () => '']
  for (const damage of damages) {
    change(checkpoint, damage)
    const ledger = await open()
    expect([ledger.failure, ledger.entries.earlier, ledger.state]).toEqual([null, 1000, writer.state])
    expect(await ledger.entries.slice(995, 1005)).toEqual(entries.slice(995, 1005))
    await ledger.recall()
    expect(ledger.excerpt).toEqual(writer.excerpt)
  }

  const sound = readFileSync(file)
  for (const [edit, line] of [
    [(text) => text.replace('"step 5"', '"step 6"'), 7],
    [(text) => text.replace('"step 1200"', '"step 1201"'), 1202],
    [(text) => text.replace(/^.*"step 5".*\n/m, ''), 7],
    [(text) => `${text.split('\n').slice(0, 1000).join('\n')}\n`, 1000],
  ]) {
    change(file, edit)
    const ledger = await open()
    expect([ledger.failure?.source.line, ledger.state.links.size]).toEqual([line, 0])
    writeFileSync(file, sound)
  }

  for (const [edited, edit, setAside] of [
    [file, (text) => `${text}{"v":1,"seq`, 0],
    [mirror, (text) => text.replaceAll('\n', '\r\n'), 0],
    [mirror, (text) => text.slice(0, -2000), 0],
    [mirror, (text) => text.replace('"step 5"', '"step 6"'), 2],
  ]) {
    change(edited, edit)
    const ledger = await open()
    await ledger.commit({ type: 'refusal', request: 'A run', reason: 'No approval.' })
    await ledger.close()
    expect(readFileSync(mirror).equals(readFileSync(file))).toBe(true)
    expect([(await readLedgerFile(mirror, false)).fault, readdirSync(path.dirname(mirror)).length]).toEqual([
      null,
      2 + setAside,
    ])
  }
})

test('runs that came out alike are judged as they are one by one', () => {
  const results = [
    { a: 'PASS', b: 'PASS' },
    { a: 'PASS', b: 'PASS' },
    { a: 'PASS', b: 'PASS' },
    { a: 'PASS' },
    { b: 'FAIL' },
    { a: 'INCONCLUSIVE' },
    { a: 'PASS', b: 'n/a' },
  ]
  const history = fc.array(
    fc.record({
      serial: fc.constantFrom(null, 'A', 'new', 'new', 'new'),
      result: fc.constantFrom(...results),
      criterion: fc.constantFrom('now', 'now', 'now', 'old'),
      aside: fc.boolean(),
    }),
    { maxLength: 14, size: 'max' },
  )
  let thinned = 0
  const judgedAlike = fc.property(history, (runs) => {
    const state = new LedgerState()
    for (const [at, { serial, result, criterion }] of runs.entries()) {
      const steps = Object.entries(result).map(([key, word]) =>
        word === 'n/a'
          ? { key, verdict: 'INCONCLUSIVE', notApplicable: true, checked: false }
          : { key, verdict: word, checked: true, by: 'measured' },
      )
      const verdict = ['FAIL', 'INCONCLUSIVE', 'PASS'].find((word) => Object.values(result).includes(word))
      const run = { id: `${at}`, procedure: 'validation', verdict, candidate: 'c', evidence: [`E${at + 100}`] }
      Object.assign(run, { simulated: false, serial: serial === 'new' ? `U${at}` : serial })
      state.apply({ type: 'run-end', run, ending: 'completed', steps, criteria: { R: criterion } }, '')
    }
    const judge = (all) => {
      const trials = trialsOf(all, 'c', (id) => runs[id].aside)
      const judgements = [['a'], ['b'], ['a', 'b']].map((keys) => {
        const bearings = keys.map((key) => ({ key, parts: [], by: null }))
        const judged = judgeRequirement({ id: 'R', stated: 'PASS', criterion: 'now', bearings }, trials)
        // Units that only inherit a failure may be named in another order.
        return { ...judged, note: judged.note?.replace(/\b(U\d+|A)\b/g, 'unit') }
      })
      const facts = { candidate: 'c', requirements: [], steps: ['a', 'b'], setAside: new Map(), last: null }
      return [trials.real.length, { judgements, findings: findingsOf({ ...facts, runs: all }) }]
    }
    const [[few, shared], [all, apart]] = [judge(state.runs), judge(state.runs.map((run) => structuredClone(run)))]
    thinned += all - few
    expect(shared).toEqual(apart)
  })
  fc.assert(judgedAlike, { numRuns: 400 })
  expect(thinned).toBeGreaterThan(100)
})

test('a line of a cache that is damaged, torn or of another version is absent', async () => {
  const file = path.join(scratch(), 'cache.txt')
  const cache = await LineCache.open(file, 1)
  for (const key of ['a', 'b', 'c']) cache.set(key, `${key} µ`)
  await cache.save()
  change(file, (text) => text.replace('"a', '"x').slice(0, -3))
  const found = async (version) => ['a', 'b', 'c'].map(LineCache.prototype.get, await LineCache.open(file, version))
  expect(await found(1)).toEqual([undefined, 'b µ', undefined])
  expect(await found(2)).toEqual([undefined, undefined, undefined])
})

const filler = (bytes) => `<!--\n${'filler\n'.repeat(bytes / 7)}-->\n`

test('the record that filled a file is not written again in the next', async () => {
  const root = scratch({ 'records/RECORDS.md': filler(FULL_BYTES - 50) })
  const add = async (claim) => appendRecord(root, 'E', [['Claim', claim.repeat(100)]], { once: true })
  expect([await add('a'), await add('a'), await add('b'), await add('c')]).toMatchObject([
    { id: 'E001', file: 'records/RECORDS.md' },
    { id: 'E001', file: 'records/RECORDS.md' },
    { id: 'E002', file: 'records/RECORDS.part-002.md' },
    { id: 'E003', file: 'records/RECORDS.part-002.md' },
  ])
})

test('what is kept of full records files and of runs changes no answer, and hides no change', async () => {
  const rig = await approvedRig()
  const first = await rig.run({ serial: 'A' })
  const more = `\n## D001\n\nSee E007 and [this](gone.md).\n\n${filler(FULL_BYTES)}`
  rig.write({ 'records/RECORDS.md': rig.read('records/RECORDS.md') + more })
  await rig.run({ serial: 'B' })
  expect(rig.read('STATE.md')).toContain('[E002](records/RECORDS.part-002.md#e002)')

  // Stamps count only once a file has settled.
  const now = Date.now
  const later = vi.spyOn(Date, 'now').mockImplementation(() => now() + 60_000)
  onTestFinished(() => later.mockRestore())
  await rig.workspace.close('closed')
  const other = await rigOf()
  const answers = async () => {
    // Another workspace takes the place of this one's caches in memory, and a new copy of the file that of its parse.
    await Promise.all([other.state(), other.call('evidence.trends')])
    const records = rig.read('records/RECORDS.md')
    rig.write({ 'records/RECORDS.md': '' })
    await loadRecordDocs(rig.root, [], true)
    rig.write({ 'records/RECORDS.md': records })
    const reader = await attach(rig.root, { resources: '', home: rig.home, use: 'read' })
    const ask = (method) => call(reader, method, {})
    const { project } = await ask('workspace.state')
    return { project, listing: await ask('workspace.listing'), trends: await ask('evidence.trends') }
  }
  const made = await answers()
  expect(made.listing.problems.map(({ rule }) => rule)).toEqual(['broken-link', 'broken-id'])
  const cache = path.join((await (await Station.open(rig.home)).site(rig.root)).store, 'cache')
  expect(readdirSync(cache).sort()).toEqual(['records.txt', 'run-digests.txt'])
  expect(await answers()).toEqual(made)
  for (const name of readdirSync(cache)) change(path.join(cache, name), (text) => text.replace(/E00|3\.301/g, 'E55'))
  expect(await answers()).toEqual(made)
  rmSync(cache, { recursive: true })
  expect(await answers()).toEqual(made)

  change(path.join(rig.root, `outputs/runs/${first.id}/run.json`), (text) => text.replace('3.301,', '3.302,'))
  change(path.join(rig.root, 'records/RECORDS.md'), (text) => text.replace('E007', 'E002'))
  rmSync(path.join(rig.root, `outputs/runs/${first.id}/readings.csv`))
  const { listing, trends } = await answers()
  expect([listing.problems.map(({ rule }) => rule), trends.omitted.length]).toEqual([['broken-link', 'broken-link'], 1])
})
