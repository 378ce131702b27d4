import { describe, expect, onTestFinished, test } from 'vitest'
import { parseSetup } from '../../src/main/instruments/setup'
import { instrumentsIn } from '../../src/main/loop/network/instruments'
import { layOutBench, ON, RAIL } from '../bench/workspace'
import { gatedStep } from '../gated/support'
import { freePort } from '../remote/support'
import { commandLine } from '../support/cli'
import { fakeLabgrid } from '../support/labgrid/fake'
import { LAN_PROFILE } from '../support/lan'
import { open } from '../support/rig'
import { approvedLab } from './lab-bench'
import { testPlaces } from './places'

testPlaces(fakeLabgrid)

describe('places side by side', () => {
  const DRIVER = `import fs from 'node:fs'
import net from 'node:net'
const socket = net.connect(Number(process.env.BENCHGATE_URL_PSU.split(':')[2]), '127.0.0.1')
socket.write('TEMP?\\n')
socket.once('data', (reply) => {
  const result = { name: 'temperature', value: Number(reply), unit: '°C', expect: 'at most 60 °C' }
  fs.appendFileSync(process.env.BENCHGATE_RESULTS, JSON.stringify(result) + '\\n')
  SHARED
  socket.end()
})
`
  const withDriver = (shared = '') =>
    approvedLab(
      fakeLabgrid,
      { steps: [[gatedStep()]], files: { 'driver.mjs': DRIVER.replace('SHARED', shared) } },
      { gated: true },
    )

  test('each get the results of their own gated command', async () => {
    const { call, allEnded, units } = await withDriver()
    units.b2.psu.quirk = (line) => (line === 'TEMP?' ? '90' : undefined)
    await call('places.run', { places: 'all' })
    expect((await allEnded()).map(({ verdict }) => verdict)).toEqual(['PASS', 'FAIL'])
  })

  test("pass on no report in the workspace, which may be another's", async () => {
    const { call, allEnded } = await withDriver(
      `fs.writeFileSync('report.xml', '<testsuite><testcase name="a"/></testsuite>')`,
    )
    await call('places.run', { places: 'all' })
    const runs = await allEnded()
    expect(runs.map(({ verdict }) => verdict)).toEqual(['INCONCLUSIVE', 'INCONCLUSIVE'])
    expect(runs.map(({ detail }) => detail).join()).toContain('BENCHGATE_OUT')
  })

  test('do not count two boards that give one serial number as one unit', async () => {
    const profile = LAN_PROFILE.replace('operations:\n', 'operations:\n  sn: { class: read, query: "TEMP?" }\n')
    const devices = { psu: '{ profile: ./supply.yaml, labgrid: psu, under_test: { serial_number: sn } }' }
    const { call, allEnded } = await approvedLab(fakeLabgrid, { profile, devices })
    await call('places.run', { places: 'all' })
    expect((await allEnded()).map(({ serial, verdict }) => `${serial} ${verdict}`).sort()).toEqual([
      '25 PASS',
      'null INCONCLUSIVE',
    ])
  })

  test('leave nothing running, though one place alone does, and keeps its place', async () => {
    const devices = { psu: '{ profile: ./supply.yaml, labgrid: psu, finish: [{ set: output, to: on }] }' }
    const { call, allEnded, run, bench, lab, on } = await approvedLab(fakeLabgrid, { devices, steps: [[...ON, RAIL]] })
    await call('places.run', { places: 'all' })
    expect((await allEnded()).map(({ bench }) => bench)).toEqual(['SAFE', 'SAFE'])
    await run({ place: 'b2' })
    expect((await bench()).places).toMatchObject([
      { name: 'b2', detail: expect.stringContaining('psu@b2 is left running') },
    ])
    expect([(await run()).place, on('b2')[0]]).toEqual(['b2', true])
    await call('bench.stop')
    expect([lab.holderOf('b2'), on('b2')[0]]).toEqual([null, false])
  })
})

test('a rehearsal takes no place, and reaches no unit', async () => {
  const { run, lab, units } = await approvedLab(fakeLabgrid, { steps: [ON] })
  expect((await run({ rehearse: true })).steps[0].attempts[0].outcome).toBe('ran')
  expect([lab.log, units.b1.psu.received]).toEqual([[], []])
})

test('a pass at one place clears no failure at another', async () => {
  const { run, units, requirement, state } = await approvedLab(fakeLabgrid)
  units.b2.psu.quirk = (line) => (line === 'MEAS:VOLT?' ? '4.1' : undefined)
  for (const place of ['b2', 'b1']) await run({ place })
  expect(await requirement()).toMatchObject({ status: 'FAIL', note: expect.stringContaining('Failed units: b2') })
  expect((await state()).project.signOff.findings).toMatchObject([
    { passedSince: false, text: expect.stringContaining('A validation at b2 failed') },
  ])
  units.b2.psu.quirk = () => undefined
  await run({ place: 'b2' })
  expect((await requirement()).status).toBe('PASS')
})

test('on a terminal, the word of the operator clears the place of the run', async () => {
  const { units, workspace, lab, ...laid } = await approvedLab(fakeLabgrid)
  await workspace.close('closed')
  units.b1.psu.quirk = (line) => (line === 'OUTP OFF' ? null : undefined)
  const session = commandLine(laid).onTerminal('run')
  await session.type('Is psu safe now?', 'y\r')
  await session.exited
  expect([session.screen().includes('Bench: SAFE'), lab.holderOf('b1')]).toEqual([true, null])
})

test.each([
  ['place: b1', []],
  ['tags: { board: dcdc }', [['psu: the place b2 has no resource "psu".', 'The only one is "supply".', false]]],
  ['place: z1', [['psu: the place z1 has no resource "psu".', 'exporter is running', true]]],
  ['place: one', [['has no place "one"', 'write b1', true]]],
  ['tags: { board: dcd }', [['has no place tagged board=dcd', '', true]]],
])('the list of places says what they lack for %s', async (choice, expected) => {
  const dcdc = (name) => ({ tags: { board: 'dcdc' }, resources: { [name]: { service: 9 } } })
  const lab = await fakeLabgrid({ b1: { ...dcdc('psu'), aliases: ['one'] }, b2: dcdc('supply'), z1: {} })
  onTestFinished(() => lab.close())
  const { root, home, write } = layOutBench({ devices: {} })
  write({ 'bench.yaml': benchWith(`labgrid: { coordinator: "${lab.address}", ${choice} }`) })
  expect((await (await open(root, home)).call('places.list')).misfits).toEqual(
    expected.map(([message, next, everywhere]) => ({
      message: expect.stringContaining(message),
      next: expect.stringContaining(next),
      everywhere,
    })),
  )
})

test('`devices` exits with 0 in a workspace without labgrid, whatever LG_COORDINATOR names', async () => {
  const address = `127.0.0.1:${await freePort()}`
  const { code, stdout } = await commandLine(layOutBench({ devices: {} }), { LG_COORDINATOR: address }).run('devices')
  expect([code, stdout]).toEqual([0, expect.stringContaining(address)])
})

const benchWith = (section, connection = 'psu') =>
  `version: 1\n${section}\ndevices:\n  psu: { labgrid: ${connection} }\n`

test.each([
  ['', 'no place is named'],
  ['labgrid: { coordinator: lab }', 'either a place or tags'],
  ['labgrid: { coordinator: lab, place: b1, tags: { board: x } }', 'either a place or tags'],
  ['labgrid: { place: b1 }', 'coordinator'],
  ['labgrid: { coordinator: "lab:x", place: b1 }', 'whole number'],
  ['labgrid: { coordinator: lab, plcae: b1 }', '"place"'],
])('bench.yaml with %j is refused, with the cause', (section, cause) => {
  const parse = () => parseSetup({ bench: { file: 'bench.yaml', text: benchWith(section) }, profiles: [] })
  expect(parse).toThrow(expect.toSatisfy(({ message, next }) => `${message} ${next}`.includes(cause)))
})

test('a confined agent is kept from the coordinator', () => {
  expect(instrumentsIn(benchWith('labgrid: { coordinator: Lab.Example, place: b1 }'))).toMatchObject([
    { host: 'lab.example', port: 20408 },
  ])
})
