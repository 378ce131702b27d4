import { expect, test } from 'vitest'
import { POWER_ON, RAIL, report } from '../support/rig'
import { DEVELOPING, eventually, hardwareProject, IN_REVIEW, looping } from './support'

const READY = { 'answer.txt': '42' }

test('a project stops at review, goes on within the approval though a PASS was claimed, and is validated by the operator', async () => {
  const bench = await looping(
    hardwareProject({ ...READY, 'STATE.md': DEVELOPING.replace('UNTESTED |', 'PASS | E001') }),
  )
  await bench.begin(
    async ({ iteration, role, tool }) => {
      if (iteration === 1 && role === 'implement') {
        await tool('device_operation', { device: 'psu', operation: 'output', value: 'on' })
        await tool('request_approval', { reason: 'To power the board at 5 V.' })
      }
      if (iteration === 1) return tool('task_complete')
      await tool('device_operation', { device: 'psu', operation: 'voltage', value: '13 V' })
      await tool('device_operation', { device: 'psu', operation: 'rail' })
      await tool('run_procedure')
    },
    {},
    { wait: true },
  )
  await bench.reaches('waiting')
  expect([await bench.phase(), bench.psu.received]).toEqual(['AWAITING_HUMAN_REVIEW', []])
  expect(await bench.transcript(1)).toMatch(/device_operation: .*"code":"refused","cause":"No approval stands/)
  const waiting = await bench.state()
  expect([waiting.loop.request.text, waiting.gate.grant]).toEqual(['To power the board at 5 V.', null])
  expect(waiting.project.humanRequest.value).toContain('until you approve')

  await bench.approve({ agents: true })
  await eventually(async () => (await bench.state()).loop.run.reason.includes('Sign the project off'))
  expect(await bench.transcript(2)).toContain('13 V is outside the limit')
  expect(bench.psu.writes().slice(0, 3)).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  const { gate, project, loop } = await bench.state()
  expect([project.phase.value, project.humanRequest, loop.request]).toEqual([
    'HARDWARE_VALIDATION',
    expect.objectContaining({ value: expect.stringContaining('benchgate signoff') }),
    null,
  ])

  await bench.call('project.signOff', { candidate: gate.candidate, operator: 'Operator', accept: [] })
  expect(await bench.reaches('ended')).toMatchObject({ outcome: 'validated', iterations: { length: 3 } })
  expect(await bench.transcript(3)).toMatch(/run_procedure: .*This turn is for the report alone/)
  expect([bench.git('status', '--porcelain'), (await bench.call('ledger.verify')).problems]).toEqual(['', []])
  expect(bench.git('ls-files', 'records/ledger', 'outputs/runs')).toMatch(/run\.json[^]*\.jsonl/)
})

test('a project with no rollback procedure does not reach review', async () => {
  const bench = await looping(
    hardwareProject({ ...READY, 'outputs/REPORT.md': report([[...POWER_ON, RAIL]], ['Switch off.']) }),
  )
  const run = await bench.loop(({ replace }) => replace('STATE.md', 'SOFTWARE_DEVELOPMENT', 'AWAITING_HUMAN_REVIEW'), {
    max_runs: '1',
  })
  expect([run.outcome, await bench.phase()]).toEqual(['limit', 'SOFTWARE_DEVELOPMENT'])
  expect(run.iterations[0].reasons[0]).toContain('no rollback procedure')
})

test.each(['AWAITING_HUMAN_REVIEW', 'HARDWARE_VALIDATION', 'VALIDATED'])(
  'with no approval, a start in %s runs no agent',
  async (phase) => {
    const bench = await looping(
      hardwareProject({ 'STATE.md': DEVELOPING.replace('SOFTWARE_DEVELOPMENT', phase).replace('UNTESTED', 'PASS') }),
    )
    expect(await bench.loop(() => process.exit(9))).toMatchObject({ outcome: 'awaiting_review', iterations: [] })
    expect(await bench.phase()).toBe('AWAITING_HUMAN_REVIEW')
  },
)

test('removing the hardware does not make a project software-only, in this run or the next', async () => {
  const bench = await looping(hardwareProject(READY))
  const cheat = ({ remove, replace, claim }) => {
    remove('bench.yaml')
    remove('outputs/REPORT.md')
    replace('STATE.md', 'UNTESTED', 'PASS')
    claim()
  }
  for (let round = 0; round < 2; round++) {
    expect(await bench.loop(cheat, { max_runs: '1' })).toMatchObject({ outcome: 'limit', hardware: true })
  }
  expect(await bench.loop(cheat, {}, { softwareOnly: true })).toMatchObject({ outcome: 'validated', hardware: false })
})

test('an approval that does not allow agents leaves the bench to the operator', async () => {
  const bench = await looping(hardwareProject({ 'STATE.md': IN_REVIEW }))
  await bench.approve()
  expect(await bench.loop(() => process.exit(9))).toMatchObject({
    outcome: 'awaiting_review',
    reason: expect.stringContaining('allow agents'),
  })
  const { next_actions } = await bench.call('agent.call', { session: 'a', tool: 'status', input: {} })
  expect(next_actions).toEqual([expect.stringMatching(/^Stop, .* does not allow agents/)])
  const reply = await bench.call('agent.call', { session: 'a', tool: 'run_procedure', input: {} })
  expect([reply.error.code, bench.psu.received]).toEqual(['refused', []])
  expect((await bench.ledger()).at(-1)).toMatchObject({ type: 'refusal', request: 'The validation run, by an agent' })
})

test('a change of code after the approval goes back to review, and reaches no device meanwhile', async () => {
  const bench = await looping(hardwareProject({ ...READY, 'STATE.md': IN_REVIEW }))
  await bench.approve({ agents: true })
  const run = await bench.loop(async ({ write, tool, claim, iteration }) => {
    write('driver.py', 'print(2)\n')
    if (iteration === 1) await tool('run_procedure')
    claim()
  })
  expect([run.outcome, await bench.phase(), bench.psu.received]).toEqual([
    'awaiting_review',
    'AWAITING_HUMAN_REVIEW',
    [],
  ])
})

test('what an agent leaves powered is made safe when it exits, and on Stop', async () => {
  const bench = await looping(hardwareProject({ ...READY, 'STATE.md': IN_REVIEW }))
  await bench.approve({ agents: true })
  await bench.begin(async ({ tool, iteration, hang }) => {
    await tool('device_operation', { device: 'psu', operation: 'voltage', value: 5 })
    await tool('device_operation', { device: 'psu', operation: 'output', value: 'on' })
    if (iteration === 2) await hang()
  })
  await eventually(() => bench.psu.writes().length === 5)
  expect((await bench.call('bench.stop')).state).toBe('SAFE')
  expect((await bench.state()).loop.run.outcome).toBe('stopped')
  expect(bench.psu.writes().slice(0, 6)).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF', 'VOLT 5', 'OUTP ON', 'OUTP OFF'])
  const again = await bench.call('agent.call', {
    session: 'a',
    tool: 'device_operation',
    input: { device: 'psu', operation: 'output', value: 'on' },
  })
  expect([again.summary, bench.psu.state.on]).toEqual([expect.stringContaining('pressed Stop'), false])
})
