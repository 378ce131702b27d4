import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { serveInstrument } from '../../support/instrument'
import { lacks } from '../../support/needs'
import { test as base } from './launch'

const PROFILE = `version: 1
protocol: lines
timeout: 2 s
identity: { query: "*IDN?", expect: "ACME,PS30" }
operations:
  voltage:      { class: write,   send: "VOLT {value}", unit: V }
  load:         { class: write,   send: "LOAD {value}", unit: A }
  output:       { class: actuate, send: "OUTP {value}", values: { on: "ON", off: "OFF" } }
  output_state: { class: read,    query: "OUTP?" }
  rail:         { class: read,    query: "RAIL?", unit: V, sim: 3.3 }
  input:        { class: read,    query: "IIN?", unit: A, sim: 0.1 }
safe:
  - { set: output, to: off }
  - { measure: output_state, expect: 0 }
`

const STATE = `# Engineering state

## Status

AWAITING_HUMAN_REVIEW

## Loop continuity

- **In-flight action:** none

## Requirements status

| ID / source | Short criterion | Validation method / test ID | Status | Current evidence |
| --- | --- | --- | --- | --- |
| REQ-001 / PROJECT | Rail in its band | TEST-001 | UNTESTED | None |
| REQ-002 / PROJECT | Efficient at every load | TEST-002 | UNTESTED | None |

## Human action required

Approve the candidate.
`

const REPORT = `# Report

## Physical validation procedure

1. Connect the leads.

   **Warning:** Reversed leads burst the capacitor.

2. Close the guard.

3. Power the board and measure its rail (REQ-001).

   \`\`\`bench
   - { set: psu.voltage, to: 12 V }
   - { set: psu.output, to: on }
   - { measure: psu.rail, as: rail, expect: 3.3 V ± 2 % }
   \`\`\`

4. Probe the test point, which should read 3.2 to 3.4 V (REQ-001).

5. Sweep the load (REQ-002).

   \`\`\`bench
   - sweep: psu.load
     values: [0.2 A, 0.6 A, 1 A]
     as: iout
     each:
       - { measure: psu.input, as: iin }
       - { calc: "100 * rail * iout / (12 * iin)", unit: "%", as: efficiency, expect: at least 80 % }
   \`\`\`

## Safe shutdown

1. Take the load away.

   \`\`\`bench
   - { set: psu.load, to: 0 A }
   \`\`\`

2. Unplug the leads.

## Rollback

1. Put the supply back to zero.

   \`\`\`bench
   - { set: psu.voltage, to: 0 V }
   \`\`\`
`

/** What the instrument receives. */
export const POWER_UP = ['*IDN?', 'VOLT 12', '*IDN?', 'OUTP ON', 'RAIL?', '*IDN?']
export const SAFE_LIST = ['OUTP OFF', 'OUTP?', '*IDN?']

/** A workspace, and the supply on a real pty that it drives. A test changes `supply` to make it misbehave. */
async function buildRig() {
  const supply = { rail: '3.301', identity: 'ACME,PS30,0042', on: false, stuck: false, loadA: 0 }
  const instrument = serveInstrument((line) => {
    const [command, value] = line.split(' ')
    if (command === 'OUTP') supply.on = value === 'ON' || supply.stuck
    if (command === 'LOAD') supply.loadA = Number(value)
    const input = (0.005 + supply.loadA * 0.3).toFixed(4)
    return { '*IDN?': supply.identity, 'OUTP?': supply.on ? '1' : '0', 'RAIL?': supply.rail, 'IIN?': input }[command]
  })
  const root = await realpath(await mkdtemp(path.join(tmpdir(), 'benchgate-rig-')))
  const read = (file) => readFile(path.join(root, file), 'utf8')
  async function write(file, text) {
    await mkdir(path.dirname(path.join(root, file)), { recursive: true })
    await writeFile(path.join(root, file), text)
  }
  const edit = async (file, from, to) => write(file, (await read(file)).replace(from, to))

  await write('PROJECT.md', '# Buck board\n\n## Objective\n\nMake 3.3 V from 12 V.\n')
  await write('STATE.md', STATE)
  await write('outputs/REPORT.md', REPORT)
  await write('driver.py', 'RETRIES = 1\n')
  await write('ps30.yaml', PROFILE)
  await write(
    'bench.yaml',
    `version: 1
devices:
  psu:
    profile: ./ps30.yaml
    serial: { path: ${instrument.path}, baud: 9600 }
    limits: { voltage: 0 V to 12 V }
`,
  )
  return { root, supply, instrument, received: instrument.received, read, write, edit }
}

/** Name `rig` before `launch` in a test's arguments, so that the instrument outlives the host. */
export const test = base.extend<{ rig: Awaited<ReturnType<typeof buildRig>> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  rig: async ({}, use, info) => {
    info.skip(...lacks('pty'))
    const rig = await buildRig()
    await use(rig)
    rig.instrument.close()
    await rm(rig.root, { recursive: true, force: true, maxRetries: 5 })
  },
})
