// A sweep on a mock that answers at once, against a PyVISA loop that also has each write on disk before it is sent.
import { execFile, spawn } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { attach } from '../src/main/hosts/attach'
import { call } from '../src/shared/call'
import { interleaved, show } from './support/figures'
import { BENCHGATE, folder, home } from './support/stream'

const POINTS = Number(process.env.BENCH_POINTS ?? 10_000)
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5)

/** A `careful` loop makes the checks that Benchgate does. Nagle's algorithm would hold each query back for 40 ms. */
const SCRIPT = `
import os, socket, sys, time, pyvisa
resource, path, careful = sys.argv[1], sys.argv[2], sys.argv[3] == "careful"
manager = pyvisa.ResourceManager("@py")
with manager.open_resource(resource, read_termination="\\n", write_termination="\\n") as psu, open(path, "a") as log:
    manager.visalib.sessions[psu.session].interface.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    psu.write("OUTP ON")
    for point in range(1, ${POINTS} + 1):
        command = f"VOLT {point / 1000:.3f}"
        log.write(f"{time.time()} psu {command}\\n")
        log.flush()
        os.fdatasync(log.fileno())
        psu.write(command)
        if careful:
            assert psu.query("SYST:ERR?").startswith("0")
            assert float(psu.query("VOLT?")) == point / 1000
        assert 0.09 <= float(psu.query("MEAS:CURR?")) <= 0.11
        if careful:
            assert psu.query("*IDN?").startswith("ACME")
    psu.write("OUTP OFF")
`

const run = promisify(execFile)
const supply = spawn(process.execPath, ['--import', 'tsx', path.join(import.meta.dirname, 'support/lan-supply.ts')])
const printed = createInterface({ input: supply.stdout })[Symbol.asyncIterator]()
const port = Number((await printed.next()).value)

/** Points a second, as the supply saw them. */
async function rateOf(sweep: Promise<unknown>): Promise<number> {
  await sweep
  const { points, ms } = JSON.parse((await printed.next()).value)
  if (points !== POINTS) throw new Error(`The supply was set ${points} times.`)
  return (1000 * points) / ms
}

function pyvisa(manner: 'plain' | 'careful'): Promise<number> {
  const args = [`TCPIP::127.0.0.1::${port}::SOCKET`, path.join(folder, 'sweep.log'), manner]
  return rateOf(run('/usr/bin/python3', ['-c', SCRIPT, ...args], { env: {} }))
}

async function benchgate(): Promise<number> {
  const root = mkdtempSync(path.join(folder, 'workspace-'))
  const actions = [
    '{ set: psu.voltage, to: 0 V }',
    '{ set: psu.output, to: on }',
    `{ sweep: psu.voltage, from: 1 mV, to: ${POINTS} mV, step: 1 mV, each: [{ measure: psu.output_current, expect: 0.1 A ± 10 % }] }`,
  ]
  const device = `psu: { profile: scpi-supply, tcp: "127.0.0.1:${port}", limits: { voltage: 0 V to 100 V } }`
  writeFileSync(path.join(root, 'bench.yaml'), `version: 1\ndevices:\n  ${device}\n`)
  writeFileSync(path.join(root, 'REPORT.md'), `## Validation\n\n\`\`\`bench\n- ${actions.join('\n- ')}\n\`\`\`\n`)
  const owner = await attach(root, { resources: path.join(import.meta.dirname, '../resources'), home, use: 'brief' })
  const { candidate } = await call(owner, 'gate.review', {})
  await call(owner, 'gate.approve', { candidate, operator: 'Benchmark', classes: ['read', 'write', 'actuate'] })
  await owner.close('closed')
  // It exits with 0 only for a PASS.
  const rate = await rateOf(
    run(process.execPath, [BENCHGATE, 'run', root], { env: { BENCHGATE_HOME: home }, maxBuffer: Infinity }),
  )
  rmSync(root, { recursive: true })
  return rate
}

const rates = await interleaved(ROUNDS, { plain: () => pyvisa('plain'), careful: () => pyvisa('careful'), benchgate })
show('a PyVISA loop: sync a log line, set, measure', rates.plain, 'points/s')
show('the same with the checks that Benchgate makes', rates.careful, 'points/s')
show('Benchgate', rates.benchgate, 'points/s')
show('  against the first loop', rates.benchgate / rates.plain, '', { atLeast: 0.5 })
show('  against the second', rates.benchgate / rates.careful)
supply.stdin.end()
