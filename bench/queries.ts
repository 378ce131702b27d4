// Read queries through the gate, against bare serialport, on one pty.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ReadlineParser, SerialPort } from 'serialport'
import { approve } from '../src/main/app/approval/approval'
import { LEAVING } from '../src/main/app/operator/api'
import { openCore } from '../src/main/app/operator/open'
import { measure, takeReading, type Unverified, verified } from '../src/main/bench/measure'
import { pinnedSetup } from '../src/main/instruments/setup'
import { planSteps } from '../src/main/procedure/plan'
import { Station } from '../src/main/station/station'
import { interleaved, show } from './support/figures'

const ROUNDS = 61
const QUERIES = 500

const responder = spawn(process.execPath, ['--import', 'tsx', path.join(import.meta.dirname, 'support/responder.ts')])
const port = String((await once(responder.stdout, 'data'))[0]).trim()

const folder = mkdtempSync(path.join(os.tmpdir(), 'benchgate-bench-'))
const root = path.join(folder, 'workspace')
mkdirSync(root)
const files = {
  'bench.yaml': `version: 1\ndevices:\n  psu: { profile: ./psu.yaml, serial: { path: ${port} } }\n`,
  'psu.yaml': `version: 1\nprotocol: lines\nidentity: { query: "*IDN?", expect: ACME }\noperations:\n  rail: { class: read, query: "MEAS:VOLT?", unit: V }\n`,
  'REPORT.md': '## Validation\n\n```bench\n- { measure: psu.rail, expect: 3.3 V ± 2 % }\n```\n',
}
for (const [name, text] of Object.entries(files)) writeFileSync(path.join(root, name), text)
const station = await Station.open(path.join(folder, 'station'))
const core = await openCore({ station, site: await station.site(root), resources: '', ownedElsewhere: false })
await approve(core, { candidate: core.project.candidate.hash, operator: 'Benchmark', classes: ['read'] })
const { broker } = core.bench
const permit = core.bench.admit({ purpose: 'run', candidate: core.project.candidate })
if (permit instanceof Error) throw permit
const access = { permit, real: new Set(['psu']), signal: new AbortController().signal }
const [action] = planSteps(core.project.procedures.validation.steps, pinnedSetup(permit.approval).devices)[0].actions

/** The first query, which opens the port, is not timed. */
async function rateOf(query: () => Promise<boolean>, finish?: () => Promise<void>): Promise<number> {
  await query()
  const startedMs = performance.now()
  for (let count = 0; count < QUERIES; count++) if (!(await query())) throw new Error('A query got a wrong answer.')
  await finish?.()
  return QUERIES / ((performance.now() - startedMs) / 1000)
}

const { bare, gated, single } = await interleaved(ROUNDS, {
  bare: async () => {
    const serial = new SerialPort({ path: port, baudRate: 9600 })
    const lines = serial.pipe(new ReadlineParser())
    const rate = await rateOf(
      () =>
        new Promise((resolve) => {
          lines.once('data', (line) => resolve(Number(line) === 3.301))
          serial.write('MEAS:VOLT?\n')
        }),
    )
    await new Promise((resolve) => serial.close(resolve))
    return rate
  },
  // As in a step: its readings are taken one after the other, and one identity query then vouches for them all.
  gated: async () => {
    const held: Unverified[] = []
    const take = async (): Promise<boolean> => held.push(await takeReading(broker, access, action)) > 0
    const rate = await rateOf(take, async () => {
      for (const reading of held)
        if ((await verified(broker, access, reading)).verdict !== 'PASS') throw new Error('A reading did not pass.')
    })
    await core.bench.closeLinks()
    return rate
  },
  single: async () => {
    const rate = await rateOf(async () => (await measure(broker, access, action)).verdict === 'PASS')
    await core.bench.closeLinks()
    return rate
  },
})
show('bare serialport', bare, 'round trips/s')
show('through the gate, parsed and judged', gated, 'round trips/s')
show('ratio', gated / bare, '', { atLeast: 0.95 })
show('one reading at a time, each with its own identity query', single / bare, '×')

await core.close(LEAVING.closed)
responder.stdin.end()
rmSync(folder, { recursive: true })
