// The workspaces that a history can have: a bench.yaml, its profiles, and three procedures.
import { parseSetup } from '../../src/main/instruments/setup'
import { oncePer } from '../../src/main/system/once-per'

export const TRIP = { maxC: 60, everyMs: 250, gapMs: 900 }
export const MAX_V = 12
export const GUARD_V = 0.00001

const supply = (channel: string, more = '') => `version: 1
protocol: scpi
timeout: 300 ms
identity: { query: "*IDN?", expect: "ACME,PS2" }
params: { channel: [1, 2] }
${more}
operations:
  voltage: { class: write, send: "VOLT${channel} {value}", readback: "VOLT${channel}?", unit: V }
  current: { class: write, send: "CURR${channel} {value}", unit: A }
  preset: { class: write, send: RCL }
  output: { class: actuate, send: "OUT${channel} {value}", readback: "OUT${channel}?", values: { on: "ON", off: "OFF" } }
  state: { class: read, query: "OUT${channel}?" }
  sn: { class: read, query: "SN?" }
  rail: { class: read, query: "MEAS${channel}?", unit: V }
safe: [{ set: output, to: off }, { measure: state, expect: 0 }]
`

export const PROFILES = {
  named: supply('{channel}', 'errors: "SYST:ERR?"'),
  unnamed: supply('{channel}'),
  lines: supply('{channel}').replace('scpi', 'lines'),
  remote: supply('{channel}', 'errors: "SYST:ERR?"\non_open: REM\non_close: LOC'),
  single: supply('', 'errors: "SYST:ERR?"\nsingle_output: { query: "INST:NSEL?" }'),
}
export const OVEN = `version: 1
protocol: lines
timeout: 300 ms
identity: { query: "*IDN?", expect: "ACME,T1" }
operations: { temperature: { class: read, query: "TEMP?", unit: °C } }
safe: none
`

/** What an agent may do to the supply's profile. A standing approval may take in the first three, and no other. */
export const PROFILE_EDITS = {
  described: ['protocol:', 'description: A supply\nprotocol:'],
  simulated: ['query: "SN?"', 'query: "SN?", sim: 7'],
  acknowledged: ['send: RCL', 'send: RCL, ack: OK'],
  swapped: ['on: "ON", off: "OFF"', 'on: "OFF", off: "ON"'],
  scaled: ['unit: V }', 'unit: V, scale: 0.1 }'],
  unchecked: ['{ set: output, to: off }, { measure: state, expect: 0 }', '{ measure: state, expect: 0 to 1 }'],
}
export const isHarmless = (edit: string | undefined) => Object.keys(PROFILE_EDITS).indexOf(edit) < 3

const FINISH = {
  none: '',
  low: ', finish: [{ set: voltage, to: 3 V }]',
  high: ', finish: [{ set: voltage, to: 12 V }, { wait: 400 ms }, { set: output, to: on }]',
}

export interface Layout {
  profile: keyof typeof PROFILES
  finish: keyof typeof FINISH
  trip: boolean
  /** What the first device is called, and whether it and the pump have changed ports. */
  renamed: boolean
  crossed: boolean
  test: keyof typeof TESTS | keyof typeof LOT_TESTS
  /** Set where the supply on P1 is the unit under test. `twins` give one identity, and differ in serial number. */
  board?: 'identity' | 'serial' | 'twins'
  edit?: keyof typeof PROFILE_EDITS
}

const POWER = ['{ set: psu.voltage, to: 5 V }', '{ set: psu.output, to: on }']
const RAIL = '{ measure: psu.rail, expect: 5 V ± 2 % }'
/** Each cycle reads the rail at 5 V, and then sets a multiple of what it read. */
const cycles = (factor: string) =>
  `{ repeat: 3, as: cycle, each: [${POWER.join(', ')}, ${RAIL.replace(' }', ', as: rail }')}, { set: psu.voltage, to: { calc: "rail * ${factor}" } }, { wait: 100 ms }] }`
const TESTS = {
  computed: [[cycles('0.9')]],
  // 7.5 V is over a narrowed limit, and 15 V over bench.yaml's.
  runaway: [[cycles('1.5 * cycle')]],
  rail: [POWER, [RAIL]],
  dead: [['{ set: psu.voltage, to: 5 V }', RAIL]],
  quiet: [[...POWER, '{ wait: 100 ms }', '{ measure: psu.rail, expect: at most 6 V }']],
  soak: [[...POWER, '{ set: pump.output, to: on }', '{ wait: 1500 ms }', RAIL, RAIL]],
  channels: [['{ set: aux.voltage, to: 9 V }', '{ set: aux.output, to: on }', ...POWER], [RAIL]],
  preset: [['{ set: psu.voltage, to: 5 V }', '{ do: psu.preset }', '{ set: psu.output, to: on }', RAIL]],
  // Each true reading is 1 µV above the last, so the first two pass and the next lie in the guard band.
  guarded: [
    [
      ...POWER,
      `{ repeat: 3, each: [{ measure: psu.rail, expect: 4 V to 5.000012 V, uncertainty: ${GUARD_V} V, guard_band: true }] }`,
    ],
  ],
  current: [['{ set: psu.current, to: 5 A }', ...POWER, RAIL]],
}
/** Each step leaves time to change the board, and the first drives nothing. */
const LOT_TESTS = { handled: [['{ measure: psu.rail }', '{ wait: 100 ms }'], [...POWER, '{ wait: 100 ms }'], [RAIL]] }
export const CHOICES = { profile: Object.keys(PROFILES), finish: Object.keys(FINISH), test: Object.keys(TESTS) }

/** The shutdown has a step that switches on, as a test of a protection does when it is filed under the wrong heading. */
const SHUTDOWN = [
  ['{ set: psu.output, to: off }', '{ set: psu.voltage, to: 1 V }'],
  ['{ set: psu.output, to: on }', '{ set: psu.output, to: off }'],
]
const ROLLBACK = [['{ set: psu.voltage, to: 2 V }']]

const source = { file: 'REPORT.md', line: 1 }
const made = new Map()
/** Layouts that differ only in their test share one. */
const setups = new Map()

export function procedure(kind: string, steps: string[][], name: string) {
  const toStep = (actions: string[], index: number) => {
    const yaml = actions.map((action) => `- ${action.replaceAll('psu.', `${name}.`)}\n`).join('')
    return {
      key: `${kind} ${index}`,
      text: yaml,
      prose: '',
      hazards: [],
      section: '',
      ids: [],
      blocks: [{ yaml, source }],
      ranges: [],
      commands: [],
      source,
    }
  }
  return { kind, chosen: false, sections: [], steps: steps.map(toStep) }
}

export const projectOf = oncePer((layout: Layout) => {
  const key = JSON.stringify(layout)
  if (made.has(key)) return made.get(key)
  const name = layout.renamed ? 'supply' : 'psu'
  const [first, second] = layout.crossed ? ['P2', 'P1'] : ['P1', 'P2']
  const limited = (port: string, channel: number) =>
    `profile: ./supply.yaml, serial: { path: ${port} }, params: { channel: ${channel} }, limits: { voltage: 0 V to ${MAX_V} V }`
  const underTest = (how: string) => (layout.board ? `, under_test: ${layout.board === 'identity' ? true : how}` : '')
  const text = `version: 1
devices:
  pump: { ${limited(second, 1)} }
  ${name}: { ${limited(first, 1)}${FINISH[layout.finish]}${underTest('{ serial_number: sn }')} }
  aux: { ${limited(first, 2)}${underTest('true')} }
  oven: { profile: ./oven.yaml, serial: { path: P3 } }
${layout.trip ? `trips: [{ watch: oven.temperature, expect: at most ${TRIP.maxC} °C, every: ${TRIP.everyMs} ms, max_gap: ${TRIP.gapMs} ms }]` : ''}
`
  const [from, to] = PROFILE_EDITS[layout.edit] ?? ['', '']
  const profiles = [
    { reference: './supply.yaml', text: PROFILES[layout.profile].replace(from, to) },
    { reference: './oven.yaml', text: OVEN },
  ]
  const procedures = {
    validation: procedure('validation', { ...TESTS, ...LOT_TESTS }[layout.test], name),
    shutdown: procedure('shutdown', SHUTDOWN, name),
    rollback: procedure('rollback', ROLLBACK, name),
  }
  const files = { bench: { file: 'bench.yaml', text }, profiles }
  const written = JSON.stringify(files)
  if (!setups.has(written)) setups.set(written, parseSetup(files))
  const project = {
    key,
    name,
    ports: { pump: second, [name]: first, aux: first },
    procedures,
    setup: setups.get(written),
    failure: null,
  }
  made.set(key, project)
  return project
})
