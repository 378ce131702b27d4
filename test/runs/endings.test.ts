import { rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { approvedRig, open, POWER_ON, RAIL, report, until } from '../support/rig'
import { PROFILE, serveSupply } from '../support/supply'

const WAITING = { steps: [POWER_ON, 'Look at the board.', ['{ set: psu.voltage, to: 9 V }']] }
const SHUTDOWN = [['{ set: psu.voltage, to: 0 V }'], 'Pull the leads.']
const ROLLBACK = [['{ set: psu.voltage, to: 1 V }']]

describe(...needs('an ending', 'pty'), () => {
  test('that is normal runs the shutdown, then the safe list, and waits for nobody', async () => {
    const { run, psu } = await approvedRig({ shutdown: SHUTDOWN })
    expect(await run()).toMatchObject({
      verdict: 'PASS',
      bench: 'SAFE',
      devices: [{ detail: 'Read back.', stated: false }],
    })
    expect(psu.received.join(', ')).toBe(
      [
        '*IDN?, VOLT 5, VOLT?',
        // The limited setting is read back before and after the actuation, and each identity query shows the link in step.
        'VOLT?, *IDN?, OUTP ON, VOLT?, *IDN?',
        'MEAS:VOLT?, VOLT?, *IDN?',
        'VOLT 0, VOLT?, *IDN?',
        'OUTP OFF, OUTP?, *IDN?',
      ].join(', '),
    )
  })

  test('on a failed check runs the safe list at once, and rollback follows on request', async () => {
    const steps = [[...POWER_ON, RAIL, '{ set: psu.voltage, to: 9 V }']]
    const { run, psu, requirement } = await approvedRig({
      steps,
      shutdown: SHUTDOWN,
      rollback: ROLLBACK,
      replies: { 'MEAS:VOLT?': '2.9' },
    })
    expect(await run()).toMatchObject({ verdict: 'FAIL', bench: 'SAFE', ending: { cause: 'failed' } })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
    expect((await run({ procedure: 'rollback' })).verdict).toBe('PASS')
    expect(psu.writes().slice(3)).toEqual(['VOLT 1', 'VOLT 0', 'OUTP OFF'])
    expect((await requirement()).status).toBe('FAIL')
  })

  test('with a failed check in the shutdown does not pass', async () => {
    const { run } = await approvedRig({ shutdown: [['{ measure: psu.rail, expect: at most 0.1 V }']] })
    expect(await run()).toMatchObject({ verdict: 'FAIL', bench: 'SAFE' })
  })

  test.each([
    ['stop', ({ call }) => Promise.all([call('bench.stop'), call('bench.stop')])],
    ['revoked', ({ call }) => call('gate.revoke')],
    ['closed', ({ workspace }) => workspace.close('closed')],
    ['error', ({ workspace }) => workspace.close('error')],
  ])('by "%s" during a prompt switches off once, and is recorded', async (cause, end) => {
    const made = await approvedRig(WAITING)
    await made.start({ attended: true })
    await made.prompt()
    expect((await made.state()).bench.state).toBe('LIVE')
    await end(made)
    expect(await made.ended()).toMatchObject({
      verdict: 'INCONCLUSIVE',
      bench: 'SAFE',
      ending: { cause },
      evidence: ['E001'],
    })
    expect(made.psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
    expect(made.read('STATE.md')).toContain('**In-flight action:** none.')
  })

  test('by a revocation from another command is answered, though the owner leaves with its run', async () => {
    const { start, prompt, workspace, psu, root, home, read } = await approvedRig(WAITING)
    await start({ attended: true })
    await prompt()
    const other = await open(root, home)
    psu.overrides['OUTP OFF'] = () => void ((psu.state.on = false), workspace.close('closed'))
    expect(await other.call('gate.revoke')).toMatchObject({ revoked: expect.any(String), bench: { state: 'SAFE' } })
    expect(read('records/HUMAN_INPUTS.md')).toContain('Revoked approval')
  })

  test.each([
    ['1 V', 'UNCONFIRMED'],
    ['0 V', 'SAFE'],
  ])('that reads back a level of %s, but not the switch, is %s', async (level, bench) => {
    const { run } = await approvedRig({
      bench: `    safe: [{ set: output, to: off }, { set: voltage, to: ${level} }]\n`,
    })
    expect((await run()).bench).toBe(bench)
  })

  test('by expiry does not wait for the step', async () => {
    const { start, ended, psu } = await approvedRig(WAITING, { expiresInMs: 4000 })
    await start({ attended: true })
    expect((await ended()).ending.cause).toBe('expired')
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  })

  test('by Stop does not wait for a reply that is not coming', async () => {
    const files = { 'profiles/ps30.yaml': PROFILE.replace('2 s', '5 min') }
    const replies = { 'MEAS:VOLT?': () => {}, 'OUTP OFF': () => '3.3' }
    const { start, call, psu } = await approvedRig({ files, replies })
    await start()
    await until(() => psu.received.includes('MEAS:VOLT?'))
    await call('bench.stop')
    expect(psu.received.slice(psu.received.indexOf('MEAS:VOLT?')).slice(0, 2)).toEqual(['MEAS:VOLT?', 'OUTP OFF'])
  })

  test.each([
    ['still reads back as on', { replies: { 'OUTP OFF': () => {} } }, 1],
    ['has no safe list', { bench: '    safe: manual\n' }, 0],
    ['reads nothing back', { bench: '    safe: [{ set: output, to: off }]\n' }, 1],
    [
      'reads back with nothing expected',
      { bench: '    safe: [{ set: output, to: off }, { measure: output_state }]\n' },
      1,
    ],
  ])('with a source that %s is UNCONFIRMED until the operator says otherwise', async (_, layout, offs) => {
    const { run, psu, call } = await approvedRig(layout)
    expect(await run()).toMatchObject({
      bench: 'UNCONFIRMED',
      devices: [{ detail: expect.stringContaining('cut its power') }],
    })
    expect(psu.writes().filter((line) => line === 'OUTP OFF')).toHaveLength(offs)
    expect(await call('bench.confirm', { operator: 'A', devices: ['psu'] })).toMatchObject({
      state: 'SAFE',
      devices: [{ stated: true }],
    })
  })

  test('leaves a device with a finish list running, until Stop', async () => {
    const { run, psu, call } = await approvedRig({ bench: '    finish: [{ set: voltage, to: 2 V }]\n' })
    expect(await run()).toMatchObject({ verdict: 'PASS', bench: 'LIVE' })
    expect(psu.state).toEqual({ voltage: '2', on: true })
    expect((await call('bench.stop')).state).toBe('SAFE')
    expect(psu.state.on).toBe(false)
  })

  test("takes devices in bench.yaml's order, and one that is lost holds up no other", async () => {
    const second = serveSupply()
    const bench = `  aux:\n    profile: ./profiles/ps30.yaml\n    serial: { path: ${second.path} }\n`
    const { start, prompt, call, psu, ledger } = await approvedRig({
      bench,
      steps: [['{ set: aux.output, to: on }', ...POWER_ON], 'Wait.'],
    })
    await start({ attended: true })
    await prompt()
    psu.close()
    expect((await call('bench.stop')).devices.map(({ state }) => state)).toEqual(['UNCONFIRMED', 'SAFE'])
    expect(second.state.on).toBe(false)
    expect((await ledger()).filter(({ type }) => type === 'bench').map(({ device }) => device)).toEqual(['psu', 'aux'])
  })

  test('uses the safe list and shutdown that were approved, whatever the files say since', async () => {
    const { start, prompt, call, psu, write, run } = await approvedRig({ ...WAITING, shutdown: SHUTDOWN })
    await start({ attended: true })
    await prompt()
    write({
      'profiles/ps30.yaml': 'broken: [',
      'outputs/REPORT.md': report(['Look.'], [['{ set: psu.voltage, to: 11 V }']]),
    })
    await call('gate.revoke')
    await run({ procedure: 'shutdown', confirmLapsed: true })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF', 'VOLT 0', 'OUTP OFF'])
  })

  test('after a lapsed approval takes one confirmation to roll back', async () => {
    const { call, run, psu } = await approvedRig({ rollback: ROLLBACK })
    await call('gate.revoke')
    await expect(run({ procedure: 'rollback' })).rejects.toMatchObject({ code: 'refused' })
    expect(psu.received).toEqual([])
    await run({ procedure: 'rollback', confirmLapsed: true })
    expect(psu.writes()).toEqual(['VOLT 1', 'OUTP OFF'])
  })

  test('makes the bench safe when nothing can be written, and claims no pass', async () => {
    const { start, prompt, answer, ended, psu, root } = await approvedRig({ steps: [[...POWER_ON, RAIL], 'Wait.'] })
    await start({ attended: true })
    await prompt()
    rmSync(path.join(root, 'outputs'), { recursive: true })
    writeFileSync(path.join(root, 'outputs'), '')
    await answer({ kind: 'done' })
    expect(await ended()).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE', recordError: expect.any(String) })
    expect(psu.state.on).toBe(false)
  })
})
