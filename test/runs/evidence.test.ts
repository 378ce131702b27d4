import { describe, expect, test } from 'vitest'
import { needs } from '../support/needs'
import { approvedRig, POWER_ON, RAIL, STATE } from '../support/rig'

const signOff = async ({ call, state }, accept = []) =>
  call('project.signOff', { candidate: (await state()).gate.candidate, operator: 'Operator', accept })

describe(...needs('a requirement', 'pty'), () => {
  test('passes on a real run, and sign-off then validates the project', async () => {
    const made = await approvedRig()
    await expect(signOff(made)).rejects.toThrow('REQ-001 is UNTESTED')
    const { candidate, grant: approval } = await made.run()
    expect(await made.requirement()).toMatchObject({ status: 'PASS', basis: 'verified', evidence: ['E001'] })
    for (const fact of [
      'Kind / scope: measurement',
      candidate,
      approval,
      'ACME,PS30,0012345',
      '3.301 V',
      '3.3 V ± 2 %',
      'readings.csv',
    ]) {
      expect(made.read('records/RECORDS.md')).toContain(fact)
    }
    await signOff(made)
    const { project, gate } = await made.state()
    expect(project).toMatchObject({ phase: { value: 'VALIDATED' }, phaseHolds: true, problems: [] })
    expect(gate.grant.status).toBe('live')
    expect(made.read('outputs/REPORT.md')).toMatch(/Validation result[^]*REQ-001/)
  })

  test('is not passed by a simulator on the bench', async () => {
    const bench = 'version: 1\ndevices:\n  psu: { profile: scpi-supply, simulator: supply }\n'
    const { run, requirement } = await approvedRig({
      steps: [[...POWER_ON, '{ measure: psu.output_state, expect: on }']],
      files: { 'bench.yaml': bench },
    })
    expect(await run()).toMatchObject({ verdict: 'PASS', simulated: true, bench: 'SAFE' })
    expect(await requirement()).toMatchObject({ status: 'UNTESTED', passedInSimulation: 'E001' })
  })

  test('needs all its steps, which may pass in separate runs on one unit', async () => {
    const { run, state, start, answer, ended, requirement } = await approvedRig({
      steps: [['{ measure: psu.current, expect: at most 1 A }'], 'Look (REQ-001).'],
    })
    await run({ serial: 'A' })
    const from = (await state()).project.procedures.validation.steps[1].key
    const confirm = (serial) =>
      start({ attended: true, from, serial })
        .then(() => answer({ kind: 'done' }))
        .then(ended)
    await confirm('B')
    expect((await requirement()).status).toBe('UNTESTED')
    await confirm('A')
    expect(await requirement()).toMatchObject({ status: 'PASS', evidence: ['E001', 'E003'] })
  })

  test('takes in a step that the operator links to it', async () => {
    const { call, state, start, answer, ended, requirement } = await approvedRig({ steps: ['Look.'] })
    await call('requirement.link', {
      requirement: 'REQ-001',
      step: (await state()).project.procedures.validation.steps[0].key,
      linked: true,
    })
    await start({ attended: true })
    await answer({ kind: 'done' })
    await ended()
    expect((await requirement()).status).toBe('PASS')
  })

  test.each([
    ['candidate', () => ({ 'driver.py': 'print(2)\n' })],
    ['criterion', (read) => ({ 'STATE.md': read('STATE.md').replace('Rail in band', 'Rail in a tighter band') })],
  ])('goes stale when the %s changes, and can be carried forward', async (what, edit) => {
    const made = await approvedRig()
    const { run, write, read, requirement, state, call, approve } = made
    await run()
    await signOff(made)
    write(edit(read))
    expect(await requirement()).toMatchObject({
      status: 'UNTESTED',
      basis: 'stale',
      note: expect.stringContaining(what),
    })
    expect((await state()).project.phaseHolds).toBe(false)
    const { candidate } = await approve()
    expect(read('STATE.md')).toMatch(/HARDWARE_VALIDATION[^]*\| UNTESTED \|/)
    await call('requirement.carry', { requirement: 'REQ-001', candidate, operator: 'A', reason: 'Only wording.' })
    expect(await requirement()).toMatchObject({ status: 'PASS', basis: 'carried' })
  })

  test('that failed is not passed by an edit, nor by a run that says nothing', async () => {
    const { run, write, read, requirement, psu } = await approvedRig({ replies: { 'MEAS:VOLT?': '2.9' } })
    await run()
    psu.overrides['MEAS:VOLT?'] = ''
    await run()
    write({ 'STATE.md': read('STATE.md').replace('| FAIL |', '| PASS |') })
    expect(await requirement()).toMatchObject({ status: 'FAIL', stated: 'PASS' })
  })

  test('that is only claimed must be accepted at sign-off', async () => {
    const made = await approvedRig({ files: { 'STATE.md': `${STATE}| REQ-002 | Tests pass | TEST-002 | PASS | |\n` } })
    await made.run()
    await expect(signOff(made)).rejects.toThrow('No run backs the PASS of REQ-002')
    await signOff(made, ['REQ-002'])
    expect(made.read('outputs/REPORT.md')).toMatch(/REQ-002.*Claimed/)
  })

  test('is not signed off on evidence that has been changed', async () => {
    const made = await approvedRig()
    made.write({ [(await made.run()).artifacts[0]]: 'made up' })
    await expect(signOff(made)).rejects.toThrow('has changed since it was signed')
  })

  test("is written around somebody else's in-flight entry, with the file's line ends", async () => {
    const before = STATE.replace('none.', 'write RAMP 0.')
      .replace('AWAITING_HUMAN_REVIEW', 'BLOCKED')
      .replaceAll('\n', '\r\n')
    const { start, prompt, answer, ended, read } = await approvedRig({
      steps: [[...POWER_ON, RAIL], 'Wait.'],
      files: { 'STATE.md': before },
    })
    const approved = read('STATE.md')
    await start({ attended: true })
    await prompt()
    expect(read('STATE.md')).toMatch(/RAMP 0[^]*Benchgate validation run|Benchgate validation run[^]*RAMP 0/)
    await answer({ kind: 'done' })
    await ended()
    expect(read('STATE.md')).toBe(approved.replace('| UNTESTED | |', '| PASS | [E001](records/RECORDS.md#e001) |'))
  })
})
