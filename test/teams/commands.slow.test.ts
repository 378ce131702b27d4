import { renameSync, rmSync } from 'node:fs'
import path from 'node:path'
import { format } from 'prettier'
import { describe, expect, test } from 'vitest'
import { RELEASE } from '../../scripts/release.js'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { type Bench, benchAt, newProject, RECORDS } from './team'

describe(...needs('on the command line', 'git', 'pty'), () => {
  test('merge needs no terminal, and is not for an agent of the loop', async () => {
    const a = await newProject()
    const b = a.clone()
    await a.run()
    await b.run('FAIL')
    for (const bench of [a, b]) bench.commit()
    a.pull(b)
    const cli = commandLine(a)
    expect((await cli.run('status')).stdout).toMatch(/History: More than one record has the id .*benchgate merge/)
    expect((await commandLine(a, { BENCHGATE_LOOP: '1' }).run('merge')).code).toBe(3)
    expect(await cli.run('merge', '--json')).toMatchObject({
      code: 0,
      json: {
        ok: true,
        keys: [(await b.state()).gate.station],
        renumbered: [
          { from: 'E001', to: 'E002' },
          { from: 'H001', to: 'H002' },
        ],
      },
    })
    expect(await cli.run('merge')).toMatchObject({ code: 0, stdout: 'There was nothing to merge.\n' })
  })

  test("a rehearsal's folder is signed for on a terminal", async () => {
    const bench = await newProject()
    const cli = commandLine(bench)
    const { id } = await bench.opened(({ run }) => run({ rehearse: true }))
    rmSync(path.join(bench.root, 'outputs/runs', id), { recursive: true })
    expect(await cli.run('verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('benchgate removal') })
    const words = ['removal', '--operator', 'Operator', '--reason', 'Only a rehearsal.']
    expect((await cli.run(...words)).code).toBe(3)
    expect((await cli.run(...words, '--record', 'E009')).code).toBe(2)
    const signing = cli.onTerminal(...words)
    await signing.type('[y/N]', 'y\r')
    expect(await signing.exited).toBe(0)
    expect(await cli.run('verify')).toMatchObject({ code: 0, stdout: expect.stringContaining('"Only a rehearsal."') })
  })
})

async function runByRelease(bench: Bench, volts = '5.01', ...flags: string[]) {
  const old = commandLine(bench, {}, RELEASE)
  if ((await old.run('status', '--json')).json.grant === null) await old.approve()
  bench.psu.quirk = (line) => (line === 'MEAS:VOLT?' ? volts : undefined)
  await old.run('run', ...flags)
}

describe(...needs('what the last release signed', 'git', 'pty', 'release'), () => {
  test('may be formatted, but not changed', async () => {
    const bench = await newProject()
    await runByRelease(bench, '5.01', '--serial', 'a_b * c |')
    const signed = bench.read(RECORDS)
    const formatted = await format(signed, { parser: 'markdown' })
    expect(formatted).not.toBe(signed)
    bench.write({ [RECORDS]: formatted })
    expect((await bench.verify()).problems).toEqual([])
    bench.write({ [RECORDS]: formatted.replace('5.01', '5.02') })
    expect((await bench.verify()).problems).toMatchObject([{ message: 'E001 has changed since it was signed.' }])

    bench.write({ [RECORDS]: signed })
    bench.commit()
    bench.write({ [RECORDS]: await format(signed, { parser: 'markdown', proseWrap: 'always' }) })
    expect((await bench.verify()).problems).toEqual([])
  })

  test.each<[string, (bench: Bench) => unknown, string[]]>([
    ['on another branch', (bench) => (bench.commit(), bench.git('checkout', '-qb', 'old', 'HEAD~')), ['E001', 'E002']],
    ['discarded', (bench) => (bench.git('reset', '--hard'), bench.git('clean', '-fd')), ['E001']],
  ])('as a second E001, with the first %s, can be signed off', async (_, leave, ids) => {
    const bench = await newProject()
    await runByRelease(bench)
    leave(bench)
    await runByRelease(bench)
    expect((await bench.verify()).problems[0]).toMatchObject({ message: 'More than one record has the id E001.' })
    expect((await bench.merge()).renumbered).toEqual([{ from: 'E001', to: 'E002' }])
    const { missing } = await bench.verify()
    expect(missing).toHaveLength(2 - ids.length)
    if (missing.length) await bench.call('history.remove', { operator: 'Operator', reason: 'Discarded.', missing })
    expect(bench.ids()).toEqual(ids)
    await bench.call('project.signOff', {
      operator: 'Operator',
      candidate: (await bench.state()).gate.candidate,
      accept: [],
    })
    expect((await bench.run()).record).toBe('E003')
  })

  test('keeps a PASS that followed a FAIL in another folder', async () => {
    const first = await newProject()
    await runByRelease(first, '4.2')
    const folder = path.join(scratch(), 'moved')
    renameSync(first.root, folder)
    const bench = benchAt(folder, first.home, first.psu)
    await runByRelease(bench)
    expect((await bench.state()).project.runs.map(({ verdict }) => verdict)).toEqual(['PASS', 'FAIL'])
    expect(await bench.status()).toBe('PASS')
  })
})
