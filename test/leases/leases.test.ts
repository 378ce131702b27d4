import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { approvedRig, layOut, POWER_ON, RAIL, readingsOf, until } from '../support/rig'
import { scratch } from '../support/scratch'
import { PROFILE, serveSupply } from '../support/supply'

const PRELUDE = `import os, sys, time, serial
port = serial.Serial(os.environ["BENCHGATE_PORT_PSU"], 9600, timeout=2, exclusive=True)
out = os.environ["BENCHGATE_OUT"]
def ask(line):
    port.write(line.encode() + b"\\n")
    return port.readline().decode().strip()
`
const PYTHON = '/usr/bin/python3 check.py'
const script = (body, keys = '') => ({
  steps: [[`{ run: "${PYTHON}", devices: [psu]${keys} }`]],
  files: { 'check.py': PRELUDE + body },
})
const leased = (layout) => approvedRig(layout, { leases: true })
const filesOf = (run) =>
  run.steps.flatMap(({ attempts }) =>
    attempts.flatMap(({ artifacts }) => artifacts.map((file) => file.replace(/^.*?lease-/, ''))),
  )
const fileOf = (run, ending) => run.steps[0].attempts[0].artifacts.find((file) => file.endsWith(ending))

const TIDY = `try:
    port.write(b"OUTP ON\\n")
    print("holding")
    time.sleep(600)
finally:
    time.sleep(0.3)
    port.write(b"VOLT 0\\n")
    open(os.path.join(out, "partial.csv"), "w").write("a\\n")
`

describe(...needs('an unmodified pyserial script under a lease', 'pty', 'pyserial', 'bubblewrap'), () => {
  test('is refused unless the approval allows leases', async () => {
    const { run, psu } = await approvedRig(script('ask("*IDN?")'))
    await expect(run()).rejects.toMatchObject({ code: 'refused', source: { file: 'outputs/REPORT.md' } })
    expect(psu.received).toEqual([])
  })

  test('gets the port that Benchgate had, and its results become evidence', async () => {
    const body =
      'v = ask("MEAS:VOLT?"); print("rail", v)\nopen(out + "/rail.csv", "w").write(v)\nopen("summary.json", "w").write("{}")\n'
    const layout = script(body)
    const files = { ...layout.files, 'outputs/old.csv': '1' }
    const { run, psu, read, requirement, call } = await leased({
      steps: [[...POWER_ON, ...layout.steps[0], RAIL]],
      files,
    })
    const ended = await run()
    expect(ended).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
    expect(psu.received.filter((line) => /^(OUTP|MEAS)/.test(line))).toEqual([
      'OUTP ON',
      'MEAS:VOLT?',
      'MEAS:VOLT?',
      'OUTP OFF',
      'OUTP?',
    ])
    expect(filesOf(ended)).toEqual(['1/output.log', '1/results/rail.csv', '1/workspace/summary.json'])
    expect(read(fileOf(ended, 'output.log'))).toBe('rail 3.301\n')
    expect(read('records/RECORDS.md')).toContain('Limits do not bind a leased command. It ran confined')
    expect((await call('ledger.verify')).ok).toBe(true)
    // What it wrote into the workspace costs neither the PASS nor the approval.
    expect(await requirement()).toMatchObject({ status: 'PASS', basis: 'verified' })
    expect((await run()).verdict).toBe('PASS')
  })

  test('that writes code needs a new approval afterwards', async () => {
    const { run } = await leased(script('open("serial.py", "w").write("")'))
    expect((await run()).verdict).toBe('PASS')
    await expect(run()).rejects.toThrow('has changed')
  })

  test('is not run if its code changed while the run waited', async () => {
    const layout = script('ask("*IDN?")')
    const { start, prompt, answer, ended, write, psu } = await leased({ ...layout, steps: ['Wait.', ...layout.steps] })
    await start({ attended: true })
    await prompt()
    write({ 'check.py': `${PRELUDE}port.write(b"VOLT 99\\n")` })
    await answer({ kind: 'done' })
    expect((await ended()).ending).toMatchObject({ cause: 'refused', detail: expect.stringContaining('check.py') })
    expect(psu.received).toEqual([])
  })

  test('that fails has its results kept, and the device made safe', async () => {
    const { run, psu } = await leased(
      script(
        'port.write(b"OUTP ON\\n"); open("outputs/r.dat", "w").write("1"); sys.exit(3)',
        ', collect: "outputs/*.dat"',
      ),
    )
    const ended = await run()
    expect(ended).toMatchObject({ verdict: 'FAIL', bench: 'SAFE' })
    expect(readingsOf(ended)).toMatchObject([{ name: 'exit code', value: 3 }])
    expect(filesOf(ended)).toContain('1/workspace/outputs/r.dat')
    expect(psu.writes()).toEqual(['OUTP ON', 'OUTP OFF'])
  })

  test('cannot open another port, read the station or write the mirror', async () => {
    const other = serveSupply()
    const { run, read, home, write, approve } = await leased(script(''))
    const attempts = [
      `serial.Serial("${other.path}").write(b"OUTP ON\\n")`,
      `open("${home}/signing-key.pem")`,
      'open("records/ledger/x", "w")',
    ]
    write({
      'check.py':
        PRELUDE +
        attempts
          .map((code) => `try:\n    ${code}; print("reached")\nexcept OSError:\n    print("kept out")\n`)
          .join(''),
    })
    await approve({ leases: true })
    expect(read(fileOf(await run(), 'output.log'))).toBe('kept out\n'.repeat(3))
    expect(other.received).toEqual([])
  })

  test('is not given another unit', async () => {
    const { run, psu } = await leased({ ...script('ask("MEAS:VOLT?")'), replies: { '*IDN?': 'OTHER,1' } })
    expect((await run()).ending.cause).toBe('refused')
    expect(psu.received).toEqual(['*IDN?'])
  })

  test('runs its own cleanup on Stop, before the safe list, while other devices go safe at once', async () => {
    const aux = serveSupply()
    const layout = script(TIDY)
    const bench = `  aux:\n    profile: ./profiles/ps30.yaml\n    serial: { path: ${aux.path} }\n`
    const { start, state, call, ended, psu } = await leased({
      ...layout,
      bench,
      steps: [['{ set: aux.output, to: on }', ...layout.steps[0]]],
    })
    let auxWasOn = null
    psu.overrides['VOLT 0'] = () => void (auxWasOn = aux.state.on)
    await start()
    await until(async () => (await state()).lease?.output.includes('holding'))
    expect((await call('bench.stop')).state).toBe('SAFE')
    expect(psu.writes()).toEqual(['OUTP ON', 'VOLT 0', 'OUTP OFF'])
    expect(auxWasOn).toBe(false)
    expect(filesOf(await ended())).toContain('1/results/partial.csv')
  })

  const STUBBORN = `import signal, subprocess
signal.signal(signal.SIGINT, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time\\nwhile True: open('outputs/beat.txt', 'a').write('.'); time.sleep(0.02)"], start_new_session=True)
port.write(b"OUTP ON\\n")
time.sleep(600)
`
  async function expectNoHeartbeat(read) {
    const beats = read('outputs/beat.txt')
    await new Promise((resolve) => setTimeout(resolve, 300))
    expect(read('outputs/beat.txt')).toBe(beats)
  }

  test('that outlasts its timeout and ignores Ctrl+C is ended with all that it started', async () => {
    const { run, psu, read } = await leased(script(STUBBORN, ', timeout: 3 s, grace: 200 ms'))
    expect(await run()).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE' })
    expect(psu.state.on).toBe(false)
    await expectNoHeartbeat(read)
  })

  test.each([
    ['cleans up on Stop', TIDY, ['OUTP ON', 'VOLT 0', 'OUTP OFF']],
    ['is ended with all that it started', STUBBORN, ['OUTP ON', 'OUTP OFF']],
  ])('with no bubblewrap is said to be unconfined, and %s', async (_, body, writes) => {
    const laid = layOut(script(body, ', grace: 2 s'))
    // Nor is there a `ps`, as on a small Linux.
    const cli = commandLine(laid, { PATH: scratch() })
    expect((await cli.approve('--leases')).screen).toMatch(/Limits cannot bind[^]*unconfined/)
    const { child, exited } = cli.start('run', '--json')
    await until(() => laid.psu.state.on)
    child.kill('SIGINT')
    expect((await exited).json).toMatchObject({ bench: 'SAFE', steps: [{ leases: [{ confined: false }] }] })
    expect(laid.psu.writes()).toEqual(writes)
    expect(laid.read('records/RECORDS.md')).toContain('It ran unconfined')
    if (body === STUBBORN) await expectNoHeartbeat(laid.read)
  })

  test("is tapped at the port's usual path, with both directions saved", async () => {
    const { run, read, psu } = await leased(
      script('print(port.port, ask("MEAS:CURR?")); port.write(b"VOLT 0\\n")', ', tap: true'),
    )
    const ended = await run()
    expect(read(fileOf(ended, 'output.log'))).toBe(`${psu.path} 0.2\n`)
    expect(read(fileOf(ended, 'psu-traffic.csv'))).toMatch(
      /Z,to device,4d 45 41 53.*MEAS:CURR\?.*\n.*Z,from device,30 2e 32 0a/,
    )
    expect(psu.received).toEqual(['*IDN?', 'MEAS:CURR?', 'VOLT 0', '*IDN?', 'OUTP OFF', 'OUTP?', '*IDN?'])
  })

  test('reaches a simulator too, and passes nothing by that', async () => {
    const layout = script('assert "SIM" in ask("*IDN?")')
    const bench = 'version: 1\ndevices:\n  psu: { profile: scpi-supply, simulator: supply }\n'
    const { run } = await leased({ ...layout, files: { ...layout.files, 'bench.yaml': bench } })
    expect(await run()).toMatchObject({ verdict: 'PASS', simulated: true })
  })

  test("in a step's prose runs on the operator's click, and takes typed input", async () => {
    const files = { 'check.py': `${PRELUDE}port.write(("VOLT " + input("Volts? ") + "\\n").encode())` }
    const laid = layOut({ files, steps: [`Run \`${PYTHON} --hardware\` (REQ-001).`.replace('/usr/bin/', '')] })
    const cli = commandLine(laid, { PATH: '/usr/bin:/bin' })
    await cli.approve('--leases')
    const { type, exited } = cli.onTerminal('run')
    await type('Done?', 'r\r')
    await type('Volts?', '4\r')
    await type('Done?', 'y\r')
    expect(await exited).toBe(0)
    expect(laid.psu.writes()).toEqual(['VOLT 4', 'OUTP OFF'])
  })

  test('flashes a board, whose new banner and identity are then accepted', async () => {
    const layout = script('port.write(b"FLASH\\n")')
    const { run, psu } = await leased({
      ...layout,
      steps: [[...layout.steps[0], '{ listen: psu, match: "boot 2.0", within: 10 s }', '{ measure: psu.current }']],
    })
    let asked = 0
    const reboot = () => (++asked < 3 ? undefined : 'boot 2.0\nACME,PS30,0012345,2.0')
    psu.overrides.FLASH = () => void (psu.overrides['*IDN?'] = reboot)
    const ended = await run()
    expect(ended).toMatchObject({ verdict: 'PASS', devices: [{ identity: 'ACME,PS30,0012345,2.0' }] })
    expect(readingsOf(ended).map(({ value }) => value)).toEqual([0, 'boot 2.0', 0.2])
  })

  test('is skipped in a rehearsal, which then does not pass', async () => {
    const { run, root } = await leased(script('open("ran.txt", "w")'))
    expect(await run({ rehearse: true })).toMatchObject({ verdict: 'INCONCLUSIVE', ending: { cause: 'completed' } })
    expect(existsSync(path.join(root, 'ran.txt'))).toBe(false)
  })

  test('has a device held open for it, until that is released', async () => {
    const { call, state, run, psu, root } = await leased({})
    const { id } = await call('lease.open', { devices: ['psu'] })
    expect(await state()).toMatchObject({
      bench: { state: 'LIVE' },
      lease: { confined: false, devices: [{ port: psu.path }] },
    })
    await expect(run()).rejects.toThrow('A lease is open')
    await call('lease.release', { lease: id })
    expect(await state()).toMatchObject({ bench: { state: 'SAFE' }, lease: { status: 'ended', evidence: ['E001'] } })
    expect(psu.writes()).toEqual(['OUTP OFF'])
    expect(readFileSync(path.join(root, 'records/RECORDS.md'), 'utf8')).toContain('unconfined')
  })

  test('is run by `benchgate lease`, for an external device too', async () => {
    const laid = layOut({
      files: { 'bench.yaml': 'version: 1\ndevices:\n  stick: { external: A HID stick, safe: none }\n' },
      steps: ['Look.'],
    })
    const cli = commandLine(laid)
    const args = ['lease', '--device', 'stick', '--command', 'echo 421 > "$BENCHGATE_OUT/ppm.csv"', '--json']
    expect((await cli.run(...args)).code).toBe(3)
    await cli.approve('--leases')
    expect(await cli.run(...args)).toMatchObject({ code: 0, json: { exitCode: 0, evidence: ['E001'], bench: 'IDLE' } })
    expect(laid.read('records/RECORDS.md')).toContain('ppm.csv')
  })
})

describe(...needs('a setting that the profile marks', 'pty'), () => {
  const files = { 'profiles/ps30.yaml': PROFILE.replace('unit: V }', 'unit: V, save: true }') }

  test('is saved before a run, not over by its retry, and restored by rollback', async () => {
    const { run, psu } = await approvedRig({ files, replies: { 'MEAS:VOLT?': '2.9' } })
    psu.state.voltage = '1.50'
    await run()
    await run()
    const rollback = await run({ procedure: 'rollback' })
    expect(rollback.verdict).toBe('PASS')
    expect(readingsOf(rollback)).toMatchObject([{ name: 'psu.voltage', value: 1.5 }])
    expect(psu.writes().slice(-2)).toEqual(['VOLT 1.5', 'OUTP OFF'])
  })

  test('is not restored to a value outside its limit, and the rollback says so', async () => {
    const { run, psu } = await approvedRig({ files })
    psu.state.voltage = '30'
    await run()
    const { verdict, steps } = await run({ procedure: 'rollback' })
    expect([verdict, steps.at(-1).step.prose]).toEqual(['INCONCLUSIVE', expect.stringContaining('outside the limit')])
    expect(psu.writes()).not.toContain('VOLT 30')
  })
})

test(...needs('a banner that never comes does not pass', 'pty'), async () => {
  const { run } = await approvedRig({ steps: [['{ listen: psu, match: boot, within: 300 ms }']] })
  expect(readingsOf(await run())).toMatchObject([{ value: null, verdict: 'INCONCLUSIVE' }])
})
