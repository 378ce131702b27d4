// The built command on labgrid's places, and what a kill leaves of them.
import { describe, expect, test } from 'vitest'
import { HOLD, RAIL } from '../bench/workspace'
import { guardiansOf } from '../guardian/processes'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { open, until } from '../support/rig'
import { approvedLab, BOTH_ON, type Options, OTHER, type StartLab } from './lab-bench'

export function testCommands(startLab: StartLab) {
  async function closedLab(options: Options) {
    const lab = await approvedLab(startLab, options)
    await lab.workspace.close('closed')
    return { ...lab, cli: commandLine(lab) }
  }

  test('the command lists places, waits for one, and runs on several into one lot', async () => {
    const { lab, cli } = await closedLab({ steps: [[...BOTH_ON, RAIL]] })
    await lab.take('b2', OTHER)
    expect((await cli.run('devices')).stdout).toMatch(
      /\* b1 {2}free {2}board=dcdc {2}aux, psu\n\* b2 {2}held by desk\/alex.*\n {2}z1/,
    )
    const alone = cli.start('run', '--place', 'b2')
    await until(() => `${alone.output.stdout}${alone.output.stderr}`.includes('Ctrl+C gives up.'))
    alone.child.kill('SIGINT')
    await alone.exited
    await expect.poll(() => lab.queue()).toEqual([])
    const { output, exited } = cli.start('run', '--place', 'b1=SN1', '--place', 'b2=SN2', '--lot', 'L1')
    await until(() => output.stdout.includes('b1, unit SN1: PASS'))
    expect(output.stdout).toContain(`b2: Waiting in labgrid's queue for the place b2. b2 is held by ${OTHER}.`)
    await lab.kick('b2')
    expect(await exited).toMatchObject({ code: 0, stdout: expect.stringMatching(/b2, unit SN2: PASS[^]*L1.*100/) })
    expect((await cli.run('run', '--places', '2', '--json')).json).toMatchObject({
      bench: 'SAFE',
      places: ['b1', 'b2'].map((place) => ({ place, run: { place, verdict: 'PASS' } })),
    })
  })

  test('`devices` and `doctor` tell of a mistyped resource and of a coordinator that is down', async () => {
    const { lab, cli, units, read, write } = await closedLab({})
    const bench = async () => (await cli.run('doctor', '--json')).json.checks.filter(({ name }) => name === 'bench')
    expect(await bench()).toMatchObject([{ status: 'ok' }, { status: 'ok' }])
    expect(await cli.run('devices', '--json')).toMatchObject({ code: 0, json: { misfits: [] } })

    write({ 'bench.yaml': read('bench.yaml').replace('labgrid: psu', 'labgrid: pus') })
    const [detail, fix] = ['psu: each of the places b1, b2 has no resource "pus".', 'The nearest is "psu".']
    expect(await cli.run('devices')).toMatchObject({ code: 1, stdout: expect.stringContaining(`${detail} ${fix}`) })
    expect(await bench()).toMatchObject([{ status: 'failed', detail, fix: expect.stringContaining(fix) }])
    expect([lab.log, units.b1.psu.received, units.b1.aux.received]).toEqual([[], [], []])

    await lab.stop()
    const down = expect.stringContaining(lab.address)
    expect(await cli.run('devices', '--json')).toMatchObject({
      code: 1,
      json: { devices: expect.any(Array), notes: expect.arrayContaining([down]) },
    })
    expect(await bench()).toMatchObject([{ status: 'failed', detail: down }])
  })

  describe(...needs('after a kill', 'linux'), () => {
    test('the guardian makes each place safe, and releases all but the one that it could not', async () => {
      const { lab, cli, units, on, powered, root, home, read } = await closedLab({
        count: 3,
        steps: [[...BOTH_ON, HOLD]],
      })
      const { child, exited } = cli.start('run', '--places', 'all')
      await powered('b1', 'b2', 'b3')
      expect(await cli.run('stop', '--place', 'b1')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining('Bench: SAFE'),
      })
      units.b3.aux.quirk = (line) => (line === 'OUTP OFF' ? null : undefined)
      child.kill('SIGKILL')
      await exited
      await expect.poll(() => lab.holderOf('b2')).toBeNull()
      expect([...on('b2'), ...on('b3')]).toEqual([false, false, false, true])

      const { state, call, requirement } = await open(root, home)
      expect((await state()).bench).toMatchObject({ state: 'UNCONFIRMED', places: [{ name: 'b3', state: 'kept' }] })
      expect(lab.holderOf('b3')).toContain('+benchgate-')
      await call('bench.reconcile', { operator: 'A', found: 'Switched b3 off', safe: true })
      await expect.poll(() => lab.holderOf('b3')).toBeNull()
      expect(read('records/RECORDS.md').match(/labgrid place b\d/g)).toHaveLength(3)
      expect(read('STATE.md')).toContain('**In-flight action:** none.')
      expect((await requirement()).status).not.toBe('PASS')
    })

    test('the guardian releases a place where nothing was armed', async () => {
      const { lab, cli, units, root } = await closedLab({ steps: [['{ measure: psu.temperature }', HOLD]] })
      const { child } = cli.start('run')
      await until(() => units.b1.psu.received.includes('TEMP?'))
      child.kill('SIGKILL')
      await expect.poll(() => lab.log.map((line) => line.split(' ')[0])).toEqual(['acquire', 'release'])
      await until(() => guardiansOf(root).length === 0)
      expect(units.b1.psu.writes()).toEqual([])
    })
  })
}
