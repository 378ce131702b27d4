import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import path from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { needs } from '../support/needs'
import { outputFiles, approvedRig, open, POWER_ON, RAIL, report, rig, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { PROFILE } from '../support/supply'

const refused = (message) => ({ code: 'refused', message: expect.stringContaining(message) })
afterEach(() => vi.useRealTimers())

describe(...needs('the gate', 'serial'), () => {
  test('lets no byte out before approval, whatever the Markdown says', async () => {
    const files = { 'records/HUMAN_INPUTS.md': '## H001\n\nType: approval\nHuman input: "All approved."\n' }
    const { run, call, psu, ledger } = await rig({ files, shutdown: [['{ set: psu.output, to: off }']] })
    await call('devices.list')
    await call('gate.review')
    await expect(run()).rejects.toMatchObject(refused('No approval'))
    await expect(run({ procedure: 'shutdown' })).rejects.toMatchObject(refused('No approval'))
    await call('bench.stop')
    expect(psu.received).toEqual([])
    expect((await ledger()).map(({ type }) => type)).toEqual(['genesis', 'refusal', 'refusal'])
  })

  test('writes nothing into a workspace that is only opened', async () => {
    const { state, workspace, root } = await rig()
    await state()
    await workspace.close('closed')
    expect(existsSync(path.join(root, 'records'))).toBe(false)
  })

  test('records an approval, moves the phase, and keeps it across a restart', async () => {
    const { read, workspace, root, home } = await approvedRig()
    expect(read('records/HUMAN_INPUTS.md')).toMatch(/## H001[^]*Type: approval[^]*psu.voltage 0 V to 12 V/)
    await workspace.close('closed')
    const again = await open(root, home)
    expect((await again.state()).project.phase.value).toBe('HARDWARE_VALIDATION')
    expect((await again.run()).verdict).toBe('PASS')
  })

  test('approves only the hash that was shown', async () => {
    const { call, write, state } = await rig()
    const { candidate } = await call('gate.review')
    write({ 'driver.py': 'print(2)\n' })
    await expect(call('gate.approve', { candidate, operator: 'A', classes: ['read'] })).rejects.toMatchObject(
      refused('changed'),
    )
    expect((await state()).gate.grant).toBeNull()
  })

  test('shows a change of code as a diff, and renews on the same terms', async () => {
    const { call, write, run, psu } = await approvedRig({}, { limits: { psu: { voltage: '0 V to 6 V' } } })
    write({ 'driver.py': 'print(2)\n' })
    await expect(run()).rejects.toMatchObject(refused('has changed'))
    expect(psu.received).toEqual([])
    const { candidate, changes, renewable } = await call('gate.review')
    expect({ changes, renewable }).toEqual({ changes: [{ path: 'driver.py', kind: 'changed' }], renewable: true })
    expect((await call('gate.diff', { path: 'driver.py' })).lines).toMatchObject([
      { kind: 'removed', text: 'print(1)' },
      { kind: 'added', text: 'print(2)' },
    ])
    expect(await call('gate.renew', { candidate, operator: 'A' })).toMatchObject({
      limits: { psu: { voltage: '0 V to 6 V' } },
    })
    expect((await run()).verdict).toBe('PASS')
  })

  test('lets a standing approval through changed code, but not through a changed profile', async () => {
    const { write, run } = await approvedRig({}, { standing: true })
    write({ 'driver.py': 'print(2)\n' })
    expect((await run()).verdict).toBe('PASS')
    write({ 'profiles/ps30.yaml': PROFILE.replace('VOLT {value}', 'VOLT {value}0') })
    await expect(run()).rejects.toMatchObject(refused('has changed'))
  })

  test.each([
    ['a class that was not allowed', { classes: ['read', 'write'] }, [], 'needs the class "actuate"'],
    ['a value over the limit', {}, ['{ set: psu.voltage, to: 12001 mV }'], '12.001 V is outside'],
    ['a value over a narrowed limit', { limits: { psu: { voltage: '0 V to 4 V' } } }, [], '5 V is outside'],
    [
      'a sweep that leaves the limit',
      {},
      ['{ sweep: psu.voltage, values: [1 V, 13 V, 2 V], each: [] }'],
      '13 V is outside',
    ],
    ['a device that was left out', { devices: [] }, [], 'does not cover psu'],
    ['a run that would outlast it', { expiresInMs: 60_000 }, ['{ wait: 2 min }'], 'outlast'],
  ])('refuses %s before the run starts', async (_, terms, more, message) => {
    const { run, psu } = await approvedRig({ steps: [[RAIL], [...POWER_ON, ...more]] }, terms)
    await expect(run()).rejects.toMatchObject(refused(message))
    expect(psu.received).toEqual([])
  })

  test('does not let an approval widen a limit', async () => {
    const { approve } = await rig()
    await expect(approve({ limits: { psu: { voltage: 'at most 13 V' } } })).rejects.toThrow('goes beyond')
  })

  test('keeps an output off while a limited setting stands outside its limit', async () => {
    const { run, psu } = await approvedRig({ steps: [['{ set: psu.output, to: on }', RAIL]] })
    psu.state.voltage = '30'
    expect(await run()).toMatchObject({ ending: { cause: 'refused' }, bench: 'IDLE' })
    expect(psu.received).toEqual(['*IDN?', 'VOLT?', '*IDN?', 'OUTP?'])
    psu.state.voltage = '5'
    expect((await run()).verdict).toBe('PASS')
  })

  test('always lets an output be switched off', async () => {
    const { run, psu } = await approvedRig({ steps: [['{ set: psu.output, to: off }', '{ measure: psu.current }']] })
    psu.state.voltage = '30'
    expect((await run()).verdict).toBe('PASS')
    expect(psu.received.slice(0, 2)).toEqual(['*IDN?', 'OUTP OFF'])
  })

  test('sends no write under a read-only approval, not even in the shutdown', async () => {
    const layout = { steps: [['{ measure: psu.current }']], shutdown: [['{ set: psu.output, to: off }']] }
    const { run, psu } = await approvedRig(layout, { classes: ['read'] })
    expect(await run()).toMatchObject({ verdict: 'PASS', bench: 'IDLE' })
    expect(psu.received).toEqual(['*IDN?', 'MEAS:CURR?', '*IDN?'])
  })

  test('counts connecting as an actuation where the profile says so', async () => {
    const layout = { steps: [[RAIL]], files: { 'profiles/ps30.yaml': `${PROFILE}open: actuate\n` } }
    const { run, psu, approve } = await approvedRig(layout, { classes: ['read'] })
    await expect(run()).rejects.toMatchObject(refused('psu.open needs'))
    await approve()
    await run()
    expect(psu.writes()).toEqual(['OUTP OFF'])
  })

  test.each([
    ['another model', 'OTHER,X1,9', 0],
    ['another unit of the same model', 'ACME,PS30,0099999,1.0', 1],
  ])('gives %s nothing after the identity query', async (_, identity, earlierRuns) => {
    const { run, psu } = await approvedRig()
    if (earlierRuns) await run()
    psu.received.length = 0
    psu.overrides['*IDN?'] = identity
    expect((await run()).ending.cause).toBe('refused')
    expect(psu.received).toEqual(['*IDN?'])
  })

  test('has each write on disk before the device gets it', async () => {
    const { run, psu, home } = await approvedRig()
    const store = path.join(home, 'workspaces', readdirSync(path.join(home, 'workspaces'))[0])
    let onDisk = ''
    psu.overrides['OUTP ON'] = () =>
      void (onDisk = [path.join(store, 'ledger.jsonl'), ...outputFiles(home)]
        .map((file) => readFileSync(file, 'utf8'))
        .join())
    await run()
    expect(onDisk).toMatch(/"wire":\["OUTP ON"\][^]*"state": "LIVE"/)
  })

  test('confines an approval to its sections', async () => {
    const text =
      report([[RAIL]]).replace('## Validation\n', '## Validation\n\n### Look\n') +
      '### Power\n\n```bench\n- { set: psu.voltage, to: 1 V }\n```\n'
    const { run, psu } = await approvedRig({ files: { 'outputs/REPORT.md': text } }, { sections: ['Look'] })
    await expect(run({ sections: ['Power'] })).rejects.toMatchObject(refused('does not cover this step'))
    expect((await run()).steps).toHaveLength(1)
    expect(psu.writes()).toEqual([])
  })

  test('counts uses, but not rehearsals', async () => {
    const { run } = await approvedRig({}, { uses: 1 })
    await run({ rehearse: true })
    expect((await run()).verdict).toBe('PASS')
    await expect(run()).rejects.toMatchObject(refused('used up'))
  })

  test('holds to an expiry once seen, whatever the clock does', async () => {
    const { run, ledger, psu } = await approvedRig({}, { expiresInMs: 3_600_000 })
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_700_000 })
    await until(async () => (await ledger()).some(({ type }) => type === 'expiry'))
    vi.useRealTimers()
    await expect(run()).rejects.toMatchObject(refused('expired'))
    expect(psu.received).toEqual([])
  })

  test('is not opened again by restored files, or by a clone', async () => {
    const { call, run, root, home, psu } = await approvedRig()
    const copy = scratch()
    await cp(root, copy, { recursive: true })
    await expect((await open(copy, home)).run()).rejects.toMatchObject(refused('No approval'))
    await call('gate.revoke')
    await cp(copy, root, { recursive: true })
    await expect(run()).rejects.toMatchObject(refused('revoked'))
    expect(psu.received).toEqual([])
  })

  test('gives a device to one workspace at a time', async () => {
    const { start, prompt, root, home, psu } = await approvedRig({
      steps: [[RAIL.replace(/, expect.*/, ' }')], 'Wait here.'],
    })
    const copy = scratch()
    await cp(root, copy, { recursive: true })
    await start({ attended: true })
    await prompt()
    const other = await open(copy, home)
    await other.approve()
    expect((await other.run()).ending.detail).toContain(`in use by Benchgate, for ${root}`)
    expect(psu.received).toEqual(['*IDN?', 'MEAS:VOLT?', '*IDN?'])
  })
})
