// Only Windows lets one program keep another from a file, so these run on Windows and under Wine alone.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { approvedBench, device, layOutBench, ON, RAIL } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { supplyOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { open } from '../support/rig'
import { scratch } from '../support/scratch'

const [READ, WRITE] = [0x80000000, 0x40000000]
/** What each asks for, and what it lets others do: read (1), write (2), or nothing. */
const PROGRAMS = { excel: [READ + WRITE, 1], viewer: [READ, 3], scanner: [READ, 0] }

async function hold(program: keyof typeof PROGRAMS, ...files: string[]) {
  const script = path.join(import.meta.dirname, 'hold.py')
  const child = spawn('python', ['-I', '-S', script, ...PROGRAMS[program].map(String), ...files])
  const exited = once(child, 'exit')
  const release = async () => void (child.stdin.end(), await exited)
  onTestFinished(release)
  const [said] = await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')])
  expect(String(said).trim()).toBe('held')
  return release
}

async function bench(steps: (string | string[])[] = [[...ON, RAIL]], files = {}) {
  const psu = await supplyOnLan()
  const owner = await approvedBench({ devices: { psu: device(psu) }, steps, files })
  const at = (name: string) => path.join(owner.root, name)
  const mirrors = readdirSync(at('records/ledger')).map((name) => at(`records/ledger/${name}`))
  return { ...owner, psu, at, mirrors }
}

const namesTheHolder = (name: string) => expect.stringContaining(`${name} is open in another program`)

describe(...needs('a file that another program holds', 'windowsPython'), () => {
  test('for a moment, even against readers, is waited for', async () => {
    const { run, call, at, mirrors, requirement } = await bench(undefined, { 'driver.py': '' })
    await run()
    const files = ['STATE.md', 'records/RECORDS.md', 'bench.yaml', 'driver.py', 'outputs/REPORT.md'].map(at)
    const release = await hold('scanner', ...files, ...mirrors)
    setTimeout(release, 300)
    expect(await run()).toMatchObject({ verdict: 'PASS', evidence: ['E002'] })
    expect(await requirement()).toMatchObject({ status: 'PASS' })
    expect(await call('ledger.verify')).toMatchObject({ ok: true, notes: [] })
  })

  test('is named, and as STATE.md keeps a run from sending anything', async () => {
    const { run, at, psu } = await bench()
    const release = await hold('viewer', at('STATE.md'))
    expect(await run()).toMatchObject({ verdict: 'INCONCLUSIVE', ending: { detail: namesTheHolder('STATE.md') } })
    expect(psu.writes()).toEqual([])
    await release()
    expect((await run()).verdict).toBe('PASS')
  })

  test('as STATE.md lets no approval be given until it is free', async () => {
    const { root, home } = layOutBench({ devices: { psu: device(await supplyOnLan()) } })
    const { approve, state } = await open(root, home)
    const release = await hold('excel', path.join(root, 'STATE.md'))
    await expect(approve()).rejects.toThrow('STATE.md is open in another program')
    expect((await state()).gate.grant).toBeNull()
    await release()
    await approve()
    expect((await state()).gate.grant).not.toBeNull()
  })

  test('as the records loses no run: it is recorded when they are free, and is no PASS until then', async () => {
    const { run, at, psu, workspace, root, home, requirement } = await bench()
    await run({ rehearse: true })
    const release = await hold('excel', at('records/RECORDS.md'))
    expect(await run()).toMatchObject({
      verdict: 'INCONCLUSIVE',
      bench: 'SAFE',
      recordError: namesTheHolder('RECORDS.md'),
    })
    expect([psu.writes(), (await requirement()).status]).toEqual([['VOLT 5', 'OUTP ON', 'OUTP OFF'], 'UNTESTED'])
    await workspace.close('closed')
    await release()
    const next = await open(root, home)
    expect(await next.requirement()).toMatchObject({ status: 'PASS' })
    expect(await next.call('ledger.verify')).toMatchObject({ ok: true })
  })

  test("as the ledger's mirror fails no revocation, and the next owner brings it up to date", async () => {
    const { start, prompt, call, psu, mirrors, workspace, root, home, run } = await bench([ON, 'Wait here.'])
    await start({ attended: true })
    await prompt()
    const release = await hold('excel', ...mirrors)
    expect(await call('gate.revoke')).toMatchObject({ revoked: expect.any(String), bench: { state: 'SAFE' } })
    expect(psu.output.on).toBe(false)
    await expect(run()).rejects.toThrow('revoked')
    await workspace.close('closed')
    await release()
    expect(await (await open(root, home)).call('ledger.verify')).toMatchObject({ ok: true, notes: [] })
  })

  test("as Excel's workbook and its lock file leaves the approval standing", async () => {
    const { run, write, at } = await bench(undefined, { 'limits.xlsx': 'PK\0' })
    write({ '~$limits.xlsx': 'Operator' })
    await Promise.all([hold('excel', at('limits.xlsx')), hold('scanner', at('~$limits.xlsx'))])
    expect((await run()).verdict).toBe('PASS')
  })

  test("as an export's target is named, and keeps no export from going elsewhere", async () => {
    const { run, call, workspace, root, home } = await bench()
    await run()
    const { files } = await call('evidence.export', { format: ['html', 'csv'] })
    const [copy, elsewhere] = [path.join(scratch({ 'Relevés.csv': 'old' }), 'Relevés.csv'), scratch()]
    const release = await hold('excel', files[1].file)
    await expect(call('evidence.export', { format: 'csv' })).rejects.toThrow(/readings.csv is open in another program/)
    await workspace.close('closed')
    const cli = commandLine({ root, home })
    expect(await cli.run('export', '--out', elsewhere)).toMatchObject({ code: 0 })
    expect(readdirSync(elsewhere)).toEqual(expect.arrayContaining(['readings.csv', 'report.html']))
    await release()
    await hold('excel', copy)
    expect(await cli.run('export', '--out', copy)).toMatchObject({ code: 2, stderr: namesTheHolder('Relevés.csv') })
  })
})
