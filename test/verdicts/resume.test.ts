import { expect, test } from 'vitest'
import { ON, RAIL } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { open, until } from '../support/rig'
import { tested } from './project'

const LOW = '{ measure: psu.rail, expect: at most 6 V }'
const set = (name, value) => `{ set: psu.${name}, to: ${value} }`

test('after a real kill, the resumed run powers the board again before it measures', async () => {
  const made = await tested({
    steps: [
      [...ON, RAIL],
      ['{ measure: psu.temperature, expect: at most 30 °C }', LOW],
    ],
  })
  const { psu, root, home, board } = made
  await made.workspace.close('closed')
  const measure = psu.quirk
  psu.quirk = (line, say) => (line === 'TEMP?' ? null : measure(line, say))
  const cli = commandLine(made)
  const { child } = cli.start('run', '--serial', 'U1')
  await until(() => psu.received.includes('TEMP?'))
  child.kill('SIGKILL')
  await until(() => !psu.output.on)
  psu.quirk = measure

  const owner = await open(root, home)
  await owner.call('bench.reconcile', { operator: 'Operator', found: 'Off.', safe: true })
  await owner.approve()
  const { resumable, procedures } = (await owner.state()).project
  expect(resumable).toMatchObject({ serial: 'U1', step: procedures.validation.steps[1].key })
  expect((await owner.call('run.planResume', { from: resumable.step })).setUp).toEqual([
    expect.stringMatching(/^Step 1: Set psu.voltage to 5 V; Set psu.output to on/),
  ])
  await owner.workspace.close('closed')
  expect((await cli.run('status')).stdout).toContain('benchgate run --from 2')

  // With the power off, the second step would pass on any board.
  psu.quirk = (line, say) => (line === 'TEMP?' && (board.volts = 7), measure(line, say))
  const { json } = await cli.run('run', '--from', '2', '--serial', 'U1', '--json')
  expect(json).toMatchObject({
    verdict: 'FAIL',
    setUp: [{ number: 1, verdict: 'PASS' }],
    steps: [{ number: 2, measurements: [{}, { value: 7 }] }],
  })
})

async function from(number: number, steps) {
  const made = await tested({ steps })
  const run = await made.run({ from: (await made.project()).procedures.validation.steps[number - 1].key })
  return { ...made, ended: run, sent: made.psu.writes().slice(0, -1) }
}

test.each([
  ['a power-up', [ON, [RAIL]], ['VOLT 5', 'OUTP ON']],
  [
    'a ramp, without its middle',
    [[...ON, set('voltage', '9 V'), set('voltage', '3 V')], [RAIL]],
    ['VOLT 5', 'OUTP ON', 'VOLT 3'],
  ],
  [
    'the last point of a sweep',
    [[...ON, '{ sweep: psu.current, values: [1 A, 2 A], each: [] }'], [RAIL]],
    ['VOLT 5', 'OUTP ON', 'CURR 2'],
  ],
  [
    'only what the step does not set itself',
    [
      [set('current', '2 A'), ...ON],
      [...ON, RAIL],
    ],
    ['CURR 2', 'VOLT 5', 'OUTP ON'],
  ],
  ['no output that was switched off again', [[...ON, set('output', 'off')], [LOW]], ['VOLT 5']],
])('a resumed run repeats %s', async (_, steps, sent) => {
  const resumed = await from(2, steps)
  expect([resumed.ended.verdict, resumed.sent]).toEqual(['PASS', sent])
})

test('the part that is done again earns its step nothing, and the steps keep their numbers', async () => {
  const { ended, requirement, read } = await from(3, [
    ['{ measure: psu.temperature, expect: at most 30 °C }'],
    [...ON, RAIL],
    [RAIL],
  ])
  expect([ended.steps.map(({ number }) => number), (await requirement()).status]).toEqual([[2, 3], 'UNTESTED'])
  expect(read(ended.artifacts[0])).toMatch(/Z,2,1,psu.rail[^]*Z,3,1,psu.rail/)
})

test('a reading that a later step calculates with is taken again', async () => {
  const { ended } = await from(3, [ON, ['{ measure: psu.rail, as: v }'], ['{ calc: v * 2, unit: V, expect: 10 V }']])
  expect(ended.verdict).toBe('PASS')
})

test.each([
  ['passes', LOW],
  ['fails', RAIL],
])('a step that depends on a preset, which is not sent twice, earns nothing when it %s', async (_, reading) => {
  const { ended, psu, requirement } = await from(2, [['{ do: psu.preset }', ON[1]], [reading]])
  expect(ended).toMatchObject({
    verdict: 'INCONCLUSIVE',
    ending: { detail: expect.stringContaining('start at step 1') },
  })
  expect([psu.writes(), (await requirement()).status]).toEqual([[], 'UNTESTED'])
})

test('nor does a section that needs the power-up of one that is left out', async () => {
  const block = (actions) => `\`\`\`bench\n${actions.map((action) => `- ${action}\n`).join('')}\`\`\`\n`
  const text = `# Report\n\n## Validation\n\n### Power\n\n${block(ON)}\n### Rail (REQ-001)\n\n${block([LOW])}`
  const { run, project, psu, requirement } = await tested({ files: { 'outputs/REPORT.md': text } })
  const ended = await run({ sections: [(await project()).procedures.validation.steps[1].section] })
  expect([ended.verdict, psu.writes(), (await requirement()).status]).toEqual(['INCONCLUSIVE', [], 'UNTESTED'])
})

test("a step that needs an earlier sweep's points says where to start", async () => {
  const sweep = '{ sweep: psu.current, values: [1 A, 2 A], each: [{ measure: psu.rail, as: v }] }'
  const { ended } = await from(2, [[...ON, sweep], ['{ calc: max(v) - min(v), unit: V, expect: at most 1 V }']])
  expect(ended.unearned).toMatch(/"v" from step 1.*start at step 1/)
})
