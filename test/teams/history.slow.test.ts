import { cpSync, renameSync, rmSync } from 'node:fs'
import path from 'node:path'
import { format } from 'prettier'
import { describe, expect, test } from 'vitest'
import { Ledger } from '../../src/main/ledger/ledger'
import { Station } from '../../src/main/station/station'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { type Bench, benchAt, newProject, RECORDS } from './team'

const signOff = async (bench: Bench) =>
  bench.call('project.signOff', { operator: 'Operator', candidate: (await bench.state()).gate.candidate, accept: [] })
const signRemoval = async (bench: Bench) =>
  bench.call('history.remove', { operator: 'Operator', reason: 'Not needed.', missing: (await bench.verify()).missing })
const deleteRun = (bench: Bench, id: string) => rmSync(path.join(bench.root, 'outputs/runs', id), { recursive: true })

describe(...needs('a checkout that lacks a record', 'git'), () => {
  test.each<[string, (bench: Bench) => unknown]>([
    ['an older branch', (bench) => (bench.commit(), bench.git('checkout', '-qb', 'old', 'HEAD~'))],
    ['a stash', (bench) => bench.git('stash', '-u')],
  ])('gets it back from %s, and can be signed off', async (_, leave) => {
    const bench = await newProject()
    await bench.run()
    leave(bench)
    await bench.run()
    expect((await bench.state()).gate.history.due).toEqual(['This checkout lacks the signed record E001.'])
    expect((await bench.verify()).missing).toMatchObject([{ id: 'E001', text: true, restorable: true }])
    await expect(signOff(bench)).rejects.toMatchObject({ next: expect.stringContaining('benchgate merge') })
    expect((await bench.merge()).restored).toHaveLength(3)
    expect(bench.ids()).toEqual(['E001', 'E002'])
    await signOff(bench)
  })

  test('gets a discarded FAIL back from the ledger, and it counts after its files are signed for', async () => {
    const bench = await newProject()
    await bench.run()
    bench.commit()
    await bench.run('FAIL')
    bench.git('reset', '--hard')
    bench.git('clean', '-fd')
    expect(await bench.status()).toBe('FAIL')
    expect((await bench.merge()).restored).toEqual(['E002'])
    expect((await bench.verify()).problems[0].next).toMatch(/git has no copy.*removal/)
    await signRemoval(bench)
    expect(await bench.verify()).toMatchObject({ ok: true, notes: [expect.stringContaining('FAIL still counts')] })
    await bench.call('evidence.export', { format: 'html' })
    expect(bench.read('outputs/export/report.html')).toMatch(/removal of 2 of the files of E002.*FAIL still counts/)
    expect(await bench.status()).toBe('FAIL')
    await expect(signOff(bench)).rejects.toMatchObject({ code: 'refused' })
  })
})

describe(...needs('a workspace in a new place', 'git'), () => {
  test.each<[string, (bench: Bench) => Bench]>([
    ['cloned', (bench) => (bench.commit(), bench.clone())],
    [
      'moved',
      ({ root, home, psu }) => {
        const folder = path.join(scratch(), 'moved')
        renameSync(root, folder)
        return benchAt(folder, home, psu)
      },
    ],
  ])('%s has its results, and no approval', async (_, move) => {
    const first = await newProject()
    await first.run()
    const [before] = (await first.state()).project.requirements
    const bench = move(first)
    expect(await bench.state()).toMatchObject({
      gate: { grant: null, history: { due: [] } },
      project: { requirements: [{ status: 'PASS', basis: before.basis }] },
    })
    bench.psu.received.length = 0
    await expect(bench.opened(({ run }) => run())).rejects.toMatchObject({ code: 'refused' })
    expect(bench.psu.received).toEqual([])
    await bench.opened(({ approve }) => approve())
    expect(await bench.status()).toBe('PASS')
    bench.write({ 'driver.py': 'print(2)\n' })
    expect((await bench.state()).project.requirements).toMatchObject([{ status: 'UNTESTED', basis: 'stale' }])
  })

  test("a new key's PASS and sign-off count only after a merge, and under its name", async () => {
    const a = await newProject()
    await a.opened(({ approve }) => approve())
    a.commit()
    const b = a.clone()
    await b.run()
    await signOff(b)
    b.commit()
    const { station } = (await b.state()).gate
    a.pull(b)
    expect(await a.state()).toMatchObject({
      gate: { history: { others: [{ key: station, standing: 'unmerged' }] } },
      project: { runs: [], signOff: { signed: null } },
    })
    expect(await a.merge()).toMatchObject({ keys: [station], renumbered: [] })
    expect((await a.state()).project).toMatchObject({
      runs: [{ verdict: 'PASS' }],
      signOff: { signed: { operator: 'Operator' } },
    })
  })

  test('a station that was put back from a backup takes its later runs from the mirror', async () => {
    const bench = await newProject()
    await bench.run()
    const backup = scratch()
    cpSync(bench.home, backup, { recursive: true })
    await bench.run('FAIL')
    const restored = benchAt(bench.root, backup, bench.psu)
    expect((await restored.verify()).problems).toMatchObject([{ next: expect.stringContaining('benchgate merge') }])
    await restored.merge()
    expect((await restored.verify()).problems).toEqual([])
    expect(await restored.status()).toBe('FAIL')
    expect((await restored.run()).record).toBe('E003')
    expect((await restored.verify()).problems).toEqual([])
  })

  test('a mirror whose signed entries make no sense is passed over', async () => {
    const bench = await newProject()
    await bench.run()
    const stranger = await Station.open(scratch())
    const ledger = await Ledger.open(await stranger.site(bench.root), stranger.key)
    await ledger.append({ type: 'link', requirement: 7 } as never)
    await ledger.close()
    expect(await bench.status()).toBe('PASS')
    expect((await bench.verify()).ok).toBe(false)
  })
})

describe(...needs('formatting and removal', 'git'), () => {
  test.each([{}, { proseWrap: 'always', printWidth: 60 }, { endOfLine: 'crlf' }] as const)(
    'Prettier with %j is no tampering, and a changed value is',
    async (options) => {
      const bench = await newProject()
      const { id } = await bench.run('PASS', { serial: 'a_b * c  d_ <x> [1] ~ |' })
      for (const file of [RECORDS, `outputs/runs/${id}/run.json`]) {
        const before = bench.read(file)
        bench.write({ [file]: await format(before, { filepath: file, ...options }) })
        expect(bench.read(file)).not.toBe(before)
      }
      expect((await bench.verify()).problems).toEqual([])
      expect(await bench.call('run.read', { id })).toMatchObject({ verdict: 'PASS' })
      const formatted = bench.read(RECORDS)
      for (const [from, to] of [
        ['5.01', '5.02'],
        ['5.01', '-5.01'],
        ['5.01 V', '~~5.01 V~~'],
        ['SAFE.', 'SAFE. Not so.'],
      ]) {
        bench.write({ [RECORDS]: formatted.replace(from, to) })
        expect((await bench.verify()).problems).toMatchObject([{ message: 'E001 has changed since it was signed.' }])
      }
      await bench.merge()
      expect(bench.ids()).toEqual(['E001'])
      expect((await bench.verify()).ok).toBe(false)
    },
  )

  test('a removed PASS earns nothing, and a removal is signed only as it was shown', async () => {
    const bench = await newProject()
    const [first, second] = [await bench.run('FAIL'), await bench.run()]
    rmSync(path.join(bench.root, 'outputs/runs', second.id, 'readings.csv'))
    const { missing } = await bench.verify()
    deleteRun(bench, second.id)
    await expect(bench.call('history.remove', { operator: 'Operator', reason: 'Old.', missing })).rejects.toMatchObject(
      { code: 'refused' },
    )
    await signRemoval(bench)
    const { runs, problems } = (await bench.state()).project
    expect(runs).toMatchObject([{ id: first.id }])
    expect(problems.filter(({ rule }) => rule.startsWith('broken-'))).toEqual([])
    expect(await bench.status()).toBe('FAIL')
    expect(await bench.call('evidence.export', { format: 'csv' })).toMatchObject({ verified: true })
    bench.commit()
    expect((await bench.clone().verify()).ok).toBe(true)
  })
})
