// SAFE is about physical units.
import { renameSync, rmSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { commandLine } from '../support/cli'
import { LAN_PROFILE, supplyOnLan } from '../support/lan'
import { open, until } from '../support/rig'
import { approvedBench, benchOf, device, ON } from './workspace'

/** Supply A has ignored OFF, and is on. */
async function stuck() {
  const a = await supplyOnLan('A')
  a.quirk = (line) => (line === 'OUTP OFF' ? null : undefined)
  const owner = await approvedBench({ devices: { psu: device(a) } })
  expect(await owner.run()).toMatchObject({ bench: 'UNCONFIRMED' })
  return { a, ...owner }
}

const moves = {
  'psu is pointed at another supply, and run': async (owner) => {
    owner.write({ 'bench.yaml': benchOf({ psu: device(await supplyOnLan('B')) }) })
    await owner.approve()
    expect(await owner.run({ attended: true, confirmUnsafe: true })).toMatchObject({ bench: 'UNCONFIRMED' })
    return owner
  },
  'the device is renamed': async (owner) => {
    owner.write({ 'bench.yaml': benchOf({ supply: device(owner.a) }), 'outputs/REPORT.md': '# Report\n' })
    await owner.approve()
    return owner
  },
  'bench.yaml is deleted': async (owner) => (rmSync(`${owner.root}/bench.yaml`), owner),
  'the folder is renamed': async ({ workspace, root, home }) => {
    await workspace.close('closed')
    renameSync(root, `${root}-renamed`)
    onTestFinished(() => rmSync(`${root}-renamed`, { recursive: true, force: true }))
    return open(`${root}-renamed`, home)
  },
  'another workspace is opened on it': async ({ workspace, a, home }) => {
    await workspace.close('closed')
    return approvedBench({ devices: { source: device(a) }, steps: [], home })
  },
  'another workspace is opened beside the first': ({ a, home }) =>
    approvedBench({ devices: { source: device(a) }, steps: [], home }),
}

test.each(Object.keys(moves))('a supply that is on stays UNCONFIRMED when %s, and Stop reaches it', async (move) => {
  const first = await stuck()
  const { a } = first
  const { state, call } = await moves[move](first)
  expect([(await state()).bench.state, a.output.on]).toEqual(['UNCONFIRMED', true])
  a.quirk = () => undefined
  a.received.length = 0
  expect([(await call('bench.stop')).state, a.output.on, a.writes()]).toEqual(['SAFE', false, ['OUTP OFF']])
})

test("a person's word clears it in every workspace", async () => {
  const { a, home, state } = await stuck()
  const other = await approvedBench({ devices: { source: device(a) }, steps: [], home })
  const found = await other.call('bench.confirm', { operator: 'Operator', devices: ['source'] })
  expect(found).toMatchObject({ state: 'SAFE', devices: [{ stated: true }] })
  await until(async () => (await state()).bench.state === 'SAFE')
})

test('a single-output profile refuses to drive a supply with several', async () => {
  const psu = await supplyOnLan('A', 3)
  const { run } = await approvedBench({ devices: { psu: device(psu, '', 'scpi-supply') }, steps: [ON] })
  const ended = await run()
  expect(JSON.stringify(ended)).toContain('scpi-supply-channel')
  expect([ended.verdict === 'PASS', psu.writes()]).toEqual([false, []])
})

test('nor does it vouch for one whose selected channel changes in a run', async () => {
  const psu = await supplyOnLan('A', 3)
  // It keeps its channels to itself until it is on.
  psu.quirk = (line) => (line === 'INST:NSEL?' && !psu.output.on ? (psu.errors.push('-113,"No"'), null) : undefined)
  const { start, prompt, call, workspace, root, home } = await approvedBench({
    devices: { psu: device(psu, 'finish: [{ set: output, to: on }]', 'scpi-supply') },
    steps: [ON, 'Look at it.'],
  })
  await start({ attended: true })
  await call('run.answer', { prompt: (await prompt()).id, answer: { kind: 'done' } })
  await until(async () => (await call('workspace.state')).run.status === 'ended')
  await workspace.close('closed')
  psu.selected = 1
  const { state, devices } = await (await open(root, home)).call('bench.stop')
  expect([state, psu.output.on, devices[0].detail]).toEqual([
    'UNCONFIRMED',
    true,
    expect.stringContaining('for a single output'),
  ])
})

test('the same profile passes on a supply with one output', async () => {
  const psu = await supplyOnLan()
  const steps = [[...ON, '{ measure: psu.output_voltage, expect: 5 V ± 2 % }']]
  const { run } = await approvedBench({ devices: { psu: device(psu, '', 'scpi-supply') }, steps })
  expect(await run()).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
  expect([psu.output.on, psu.errors]).toEqual([false, []])
})

test('a unit that is seen to have taken the place of the approved one gets no safe list', async () => {
  const psu = await supplyOnLan()
  psu.quirk = (line) => (line === '*IDN?' && psu.output.on ? 'ACME,PS30,B,1.0' : undefined)
  const { run } = await approvedBench({ devices: { psu: device(psu) }, profile: LAN_PROFILE.replace('2 s', '700 ms') })
  expect([(await run()).bench, psu.writes()]).toEqual(['UNCONFIRMED', ['VOLT 5', 'OUTP ON']])
})

test('stop does not pass an older readback off as its own', async () => {
  const psu = await supplyOnLan()
  const owner = await approvedBench({ devices: { psu: device(psu) } })
  await owner.run()
  await owner.workspace.close('closed')
  expect((await commandLine(owner).run('stop')).stdout).toContain('Nothing was sent to psu')
})
