import { createHash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { profilesFitting } from '../../src/main/instruments/catalogue'
import { parseConnection } from '../../src/main/instruments/connection'
import { allChannels } from '../../src/main/instruments/profile'
import { approvedText } from '../../src/main/instruments/setup-files'
import { YamlNode } from '../../src/main/system/yaml'
import { approvedBench, layOutBench } from '../bench/workspace'
import { read } from '../docs/manual'
import { commandLine } from '../support/cli'
import { open, readingsOf } from '../support/rig'
import { scratch } from '../support/scratch'
import { builtIn, CATALOGUE, withoutGap } from './support'

const SUPPLY = {
  voltage: 'write V',
  current: 'write A',
  output: 'actuate on off',
  output_state: 'read',
  output_voltage: 'read V',
  output_current: 'read A',
}

/** What a procedure may count on in any instrument of a kind: each operation's class, and its unit or keys. */
const SHARED = {
  supply: SUPPLY,
  'source-meter': {
    ...SUPPLY,
    source_current: 'write A',
    compliance_voltage: 'write V',
    source: 'write voltage current',
  },
  load: {
    current: 'write A',
    input: 'actuate on off',
    input_state: 'read',
    input_voltage: 'read V',
    input_current: 'read A',
  },
  meter: { voltage: 'read V', current: 'read A' },
  generator: {
    shape: 'write sine square ramp dc',
    frequency: 'write Hz',
    amplitude: 'write V',
    offset: 'write V',
    load: 'write high fifty',
    output: 'actuate on off',
    output_state: 'read',
  },
}

const ofKind = (...kinds: string[]) => CATALOGUE.filter(({ kind }) => kinds.includes(kind))
const REAL = CATALOGUE.filter(({ profile }) => profile.about?.maker)

test('there are over forty for real instruments, and none claims to have been tried on one', () => {
  expect(REAL.length).toBeGreaterThan(40)
  for (const { description } of REAL) expect(description).toMatch(/Not yet tried on a real unit\.$/)
  expect(ofKind('other').map(({ name }) => name)).toEqual(['demo-board', 'demo-logger'])
})

test.each(ofKind(...Object.keys(SHARED)))(
  '$name has the operations of its kind, on each channel',
  ({ kind, profile }) => {
    for (const { operations } of allChannels(profile)) {
      for (const [name, wanted] of Object.entries(SHARED[kind])) {
        const { class: is, unit, values, takesValue, readback } = operations.get(name) ?? {}
        expect([is, unit || [...(values?.keys() ?? [])].slice(0, 4)].flat().join(' '), name).toBe(wanted)
        // A limit binds only a setting that can be read back.
        if (takesValue && (unit || is === 'actuate')) expect(readback, name).not.toBeNull()
      }
    }
  },
)

test.each(REAL)('$name says where it was checked, and how it is usually connected', ({ profile: { about } }) => {
  expect(about.sources).toBeTruthy()
  expect(about.models).not.toEqual([])
  for (const [key, settings] of Object.entries(about.connections)) {
    const text = JSON.stringify({ [key]: { ...settings, ...(key === 'tcp' && { host: 'localhost' }) } })
    expect(parseConnection(YamlNode.parse(text, { file: 'bench.yaml', line: 1 }), 'dev').kind).toBe(key)
  }
})

// Users' approvals cover this text, so a change to it would void them.
test.each(
  Object.entries({
    'demo-board': '9da399f983029c81',
    'demo-logger': 'c1984a80395a679c',
    'keysight-344xxa': 'd3a7af049047645e',
    'korad-ka3005p': '585f779fcecb01dc',
    'rigol-dp800': '077a91b33ceba913',
    'scpi-load': 'f9de007011b8cd7c',
    'scpi-meter': 'b641ee56bd0b1d7e',
    'scpi-supply-channel': '5f290917d8691f63',
    'scpi-supply': '810df38c430dca6a',
    'siglent-spd': 'e1b492869d96d5c5',
  }),
)('%s is as it was released, above its marked line', (reference, hash) => {
  const text = approvedText({ reference, text: read(`resources/profiles/${reference}.yaml`) })
  expect(createHash('sha256').update(text).digest('hex').slice(0, 16)).toBe(hash)
})

describe('an identity', () => {
  const best = (reply, query = '*IDN?') => profilesFitting(CATALOGUE, query, reply)[0]?.name

  test.each(REAL.filter(({ profile }) => profile.identity.sim))('tells $name from all others', ({ name, profile }) => {
    const { query, sim, expect: first, others } = profile.identity
    expect(best(sim, query)).toBe(name)
    for (const text of [first, ...others]) expect(best(text, query)).toBe(name)
  })

  // As owners have reported them.
  test.each([
    ['KORADKA3005PV2.0', 'korad-ka3005p'],
    ['KORAD KA3005PS V1.5 SN:00106344', 'korad-ka3005ps'],
    ['Keithley instruments, 2231A-30-3, 1, 1.04-1.04', 'keithley-2230'],
    ['TENMA 72-2540 V2.1', 'korad-kaxxxxp'],
    ['RND 320-KEL103 V2.60 SN:01234567', 'korad-kel103'],
    ['THURLBY THANDAR,CPX400DP,279730,1.00 - 1.00', 'aimtti-cpx'],
    ['Siglent, SPD1168X, SPD1XDAD1R0001, 2.01.01.06, V1.0', 'siglent-spd1000x'],
    ['Siglent Technologies,SPD3303X-E,SPD3XHBC3R0662,1.01.01.02.05,V3.0', 'siglent-spd'],
    ['RIGOL TECHNOLOGIES,DP831A,DP8A000001,00.01.01', 'rigol-dp800'],
    ['Keysight Technologies,34465A,1,A.03.01', 'keysight-344xxa'],
  ])('%s is a %s', (reply, name) => expect(best(reply)).toBe(name))

  test('of a Riden is its model, whatever its revision and its serial number', async () => {
    const fitting = ['60061 0 60065', '60062 0 7', '60065 0 7', '60125 0 7'].map((reply) =>
      best(reply, 'holding 0 count 3'),
    )
    expect(fitting).toEqual(['riden-rd6006', 'riden-rd6006', 'riden-rd6006p', undefined])
    // An RD6006P would take the counts of an RD6006 for a tenth of the voltage, and the other way round for ten times.
    const verdicts = []
    for (const model of [60061, 60065]) {
      const profile = withoutGap('riden-rd6006').replace('sim: "60062', `sim: "${model}`)
      const devices = { psu: '{ profile: ./riden.yaml, tcp: psu }' }
      verdicts.push((await rehearse(devices, [IN_USE.supply('psu')], { 'riden.yaml': profile })).verdict)
    }
    expect(verdicts.map((verdict) => verdict === 'PASS')).toEqual([true, false])
  })
})

const IN_USE = {
  supply: (dev) => [
    `{ set: ${dev}.voltage, to: 5 V }`,
    `{ set: ${dev}.current, to: 0.5 A }`,
    `{ measure: ${dev}.output_state, expect: 0 }`,
    `{ set: ${dev}.output, to: on }`,
    `{ measure: ${dev}.output_voltage, expect: 5 V ± 1 %, within: 1 s }`,
    `{ measure: ${dev}.output_current, expect: 0 to 10 mA }`,
    `{ measure: ${dev}.output_state, expect: 1 }`,
  ],
  load: (dev) => [
    `{ set: ${dev}.current, to: 0.2 A }`,
    `{ set: ${dev}.input, to: on }`,
    `{ measure: ${dev}.input_current, expect: 0.2 A ± 2 %, within: 1 s }`,
    `{ measure: ${dev}.input_voltage, expect: 3.3 V ± 2 %, within: 1 s }`,
    `{ set: ${dev}.input, to: off }`,
    `{ measure: ${dev}.input_current, expect: at most 2 mA, within: 1 s }`,
  ],
  meter: (dev) => [
    `{ measure: ${dev}.voltage, expect: 3.3 V ± 2 %, within: 1 s }`,
    `{ measure: ${dev}.current, expect: -1 to 1 mA }`,
  ],
  generator: (dev) => [
    `{ set: ${dev}.load, to: high }`,
    `{ set: ${dev}.shape, to: square }`,
    `{ set: ${dev}.frequency, to: 2 kHz }`,
    `{ set: ${dev}.amplitude, to: 2 V }`,
    `{ set: ${dev}.offset, to: 1 V }`,
    `{ set: ${dev}.output, to: on }`,
    `{ measure: ${dev}.amplitude, expect: 2 V }`,
  ],
}
const LIMITS = {
  supply: '{ voltage: 0 to 6 V, current: 0 to 1 A }',
  load: '{ current: 0 to 1 A }',
  meter: '{}',
  generator: '{ amplitude: 0 to 3 V, offset: 0 to 1 V, frequency: 0 to 1 MHz }',
}
const usedAs = (kind) => (kind === 'source-meter' ? 'supply' : kind)

/** The procedure of its kind, and around that each operation that the procedure leaves out. */
function stepFor({ name, kind, profile }) {
  const usual = IN_USE[usedAs(kind)](name)
  const others = [...profile.operations.values()].filter((each) => !usual.join().includes(`.${each.name},`))
  const valueOf = ({ values }) => (values ? (values.has('off') ? 'off' : [...values.keys()][0]) : 0.5)
  return [
    ...others
      .filter(({ takesValue }) => takesValue)
      .map((each) => `{ set: ${name}.${each.name}, to: ${valueOf(each)} }`),
    ...usual,
    ...others
      .filter(({ takesValue }) => !takesValue)
      .map((each) => `{ measure: ${name}.${each.name}, expect: -1e6 to 1e6 }`),
  ]
}

const PLAYED = ofKind(...Object.keys(SHARED)).filter(({ profile }) => !profile.simulator)

async function rehearse(devices, steps, files = {}) {
  const { root, home } = layOutBench({ devices, steps, files })
  return (await open(root, home)).run({ rehearse: true })
}

describe('a rehearsal', () => {
  // A few to a run, as each reading is followed by a look at all that was set before it.
  const batches = Array.from({ length: 6 }, (_, batch) => PLAYED.filter((_, index) => index % 6 === batch))

  test.each(batches.map((batch) => [batch.map(({ name }) => name).join(', '), batch] as const))(
    'takes %s through the procedure of their kind and all their other operations, and ends safe',
    async (_, batch) => {
      // Only the first supply feeds the board, so the others may as well be on their second channel.
      const devices = batch.map(({ name, kind, profile }, index) => {
        const channel = name === 'keithley-2600' ? 'b' : 2
        const params = index && usedAs(kind) === 'supply' && profile.channels.length ? `{ channel: ${channel} }` : '{}'
        return [name, `{ profile: ./${name}.yaml, tcp: ${name}, params: ${params}, limits: ${LIMITS[usedAs(kind)]} }`]
      })
      const run = await rehearse(
        Object.fromEntries(devices),
        batch.map(stepFor),
        Object.fromEntries(batch.map(({ name }) => [`${name}.yaml`, withoutGap(name)])),
      )
      expect(run.ending.detail).toBe('Every step was reached.')
      expect(run.verdict).toBe('PASS')
      const driven = batch.filter(({ kind }) => kind !== 'meter').map(({ name }) => name)
      expect(run.devices.flatMap(({ name, state }) => (state === 'SAFE' ? name : []))).toEqual(driven)
      expect(run.steps).toHaveLength(batch.length)
    },
  )

  test("has a supply's terminals follow its switch, its current limit and what the load draws", async () => {
    const run = await rehearse(
      {
        psu: '{ profile: rs-hmp, tcp: psu }',
        fan: '{ profile: rs-hmp, tcp: psu, params: { channel: 2 } }',
        load: '{ profile: rigol-dl3000, tcp: load }',
      },
      [
        [
          '{ set: psu.voltage, to: 12 V }',
          '{ set: fan.voltage, to: 24 V }',
          '{ measure: psu.output_voltage, expect: at most 10 mV }',
          '{ set: psu.output, to: on }',
          '{ measure: fan.output_voltage, expect: 0 V }',
          '{ set: fan.output, to: on }',
          '{ measure: fan.output_voltage, expect: 24 V }',
          '{ set: load.current, to: 1 A }',
          '{ set: load.input, to: on }',
          '{ wait: 1 s }',
          '{ measure: psu.output_current, expect: 0.28 to 0.33 A }',
          '{ set: psu.current, to: 0.1 A }',
          '{ wait: 1 s }',
          '{ measure: psu.output_voltage, expect: at most 5 V }',
        ],
      ],
    )
    expect(readingsOf(run).map(({ verdict }) => verdict)).toEqual(Array(5).fill('PASS'))
  })
})

test("a profile's name is a simulator in bench.yaml, which shows the bench's faults", async () => {
  const { run, call, bench } = await approvedBench({
    devices: { psu: '{ profile: keysight-e36100, simulator: keysight-e36100 }' },
    steps: [IN_USE.supply('psu')],
  })
  expect(await run()).toMatchObject({ verdict: 'PASS', simulated: true })
  await call('simulator.fault', { fault: 'supply-stuck-on', active: true })
  await run()
  expect((await bench()).state).toBe('UNCONFIRMED')
  expect(builtIn('keysight-e36100').simulator).toBeNull()
})

test('the command line finds a profile by its model, and says how to connect it', async () => {
  const { run } = commandLine({ root: scratch(), home: scratch() })
  const { stdout } = await run('profiles', 'rigol', 'dp-832')
  expect(stdout).toMatch(/^Supplies:\n +rigol-dp800 .*\n.*output_voltage.*\n.*tcp: \{ port: 5555 \}/)
  expect(await run('profiles', 'toaster', '--json')).toMatchObject({ code: 1, json: { profiles: [] } })
})

test("the approval points out a Rigol's usual port", async () => {
  const devices = { bare: '{ profile: rigol-dp800, tcp: one }', told: '{ profile: rigol-dp800, tcp: "two:5555" }' }
  const { root, home } = layOutBench({ devices, steps: ['Look.'] })
  const review = await (await open(root, home)).call('gate.review')
  expect(review.devices.map(({ cautions }) => cautions.some((each) => each.includes('port 5555')))).toEqual([
    true,
    false,
  ])
})

test('a built-in profile can be copied into a workspace, once', async () => {
  const laid = layOutBench({
    devices: { psu: '{ profile: ./profiles/rigol-dp800.yaml, simulator: rigol-dp800 }' },
    steps: [['{ measure: psu.output_voltage }']],
  })
  const copy = () => commandLine(laid).run('profiles', '--copy', 'rigol-dp800')
  expect([(await copy()).code, (await copy()).code]).toEqual([0, 2])
  expect(laid.read('profiles/rigol-dp800.yaml')).not.toContain('no part of the candidate')
  expect(readingsOf(await (await open(laid.root, laid.home)).run({ rehearse: true }))).toMatchObject([
    { value: expect.closeTo(0) },
  ])
})
