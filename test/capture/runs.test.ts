import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { commandLine } from '../support/cli'
import { serveInstrument } from '../support/instrument'
import { needs, PYARROW } from '../support/needs'
import { approvedRig, layOut, open, POWER_ON, readingsOf, until } from '../support/rig'
import { scratch } from '../support/scratch'

const LOGGER = `version: 1
protocol: stream
timeout: 1 min
channels: [{ name: vbat, unit: V, sim: 3.7 }, { name: load, unit: A, sim: 0.01 }]
operations:
  start: { class: write, send: START }
safe: none
`

/** A logger on a pty, beside the supply. `play` begins when it is told to start. */
function withLogger(actions, play, timeout = '1 min') {
  const logger = serveInstrument((line) => void (line === 'START' && play(logger)))
  onTestFinished(() => logger.close())
  const bench = `  log:\n    profile: ./logger.yaml\n    serial: { path: ${logger.path} }\n`
  return {
    bench,
    files: { 'logger.yaml': LOGGER.replace('1 min', timeout) },
    steps: [[...POWER_ON, '{ wait: 1 ms }', '{ do: log.start }', ...actions]],
  }
}
const sends = (text) => (logger) => logger.flood(text)
const every =
  (ms, line, count = Infinity) =>
  (logger) => {
    let sent = 0
    const timer = setInterval(() => sent < count && logger.say(`${line(sent++)}\n`), ms)
    onTestFinished(() => clearInterval(timer))
  }
const attemptOf = (run) => run.steps[0].attempts[0]
const rowsOf = (csv) =>
  csv
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((row) => row.split(',').slice(1).join())

const READ_BACK =
  'import sys, pyarrow; t = pyarrow.ipc.open_stream(sys.argv[1]).read_all(); print(t.column_names, t.num_rows, t["vbat"].to_pylist() == list(range(t.num_rows)))'
const readBack = (file) => execFileSync(PYARROW, ['-c', READ_BACK, file], { encoding: 'utf8', env: {} }).trim()

describe(...needs('a capture', 'pty'), () => {
  test('keeps every frame, and gives each channel its worst sample', async () => {
    const capture = '{ capture: log, frames: 3, expect: { vbat: 3 V to 4200 mV } }'
    const { run, read, call } = await approvedRig(withLogger([capture], sends('3.7,0.1\n4.1,0.2\n3.5,0.3\n9,9\n')))
    const ended = await run()
    expect(ended.verdict).toBe('PASS')
    expect(readingsOf(ended)).toMatchObject([
      { name: 'log.vbat', value: 4.1 },
      { name: 'log.load', value: 0.2 },
    ])
    const { artifacts } = attemptOf(ended)
    expect(artifacts.map((file) => path.extname(file))).toEqual(['.arrows', '.csv', '.summary'])
    expect(rowsOf(read(artifacts[1]))).toEqual(['3.7,0.1', '4.1,0.2', '3.5,0.3'])
    expect((await call('series.view', { source: artifacts[0], columns: 800 })).traces[0].statistics.max).toBe(4.1)
    expect((await call('ledger.verify')).ok).toBe(true)
  })

  test('fails on one sample in many, and the supply goes off at once', async () => {
    const text = `${'3.7,0.01\n'.repeat(50_000)}3.7,2\n${'3.7,0.01\n'.repeat(1000)}`
    const { run, psu } = await approvedRig(
      withLogger(['{ capture: log, for: 10 min, expect: { load: at most 100 mA } }'], sends(text)),
    )
    const ended = await run()
    expect(ended).toMatchObject({
      verdict: 'FAIL',
      bench: 'SAFE',
      ending: { detail: expect.stringContaining('log.load: 2 A') },
    })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  })

  test('counts merged lines and 10 MB of noise as rejected, and records only the frame', async () => {
    const text = `1,23,4\n${'7'.repeat(10e6)}\n5,6\n`
    const { run, read } = await approvedRig(withLogger(['{ capture: log, frames: 1, max_gap: 60 s }'], sends(text)))
    const { captures, artifacts } = attemptOf(await run())
    expect(captures).toMatchObject([{ frames: 1, rejected: 2 }])
    expect(rowsOf(read(artifacts[1]))).toEqual(['5,6'])
  })

  test.each([
    [
      'that falls silent',
      '{ capture: log, for: 2 s, expect: { vbat: at least 3 V } }',
      sends('3.30,0\n'),
      /Nothing came for the last|gaps/,
    ],
    [
      'of a stale channel',
      '{ capture: log, frames: 1, max_gap: 1 min }\n   - { measure: log.vbat, expect: at least 3 V }',
      sends('3.30,0\n'),
      /stale/,
    ],
    ['with a gap', '{ capture: log, frames: 3, max_gap: 100 ms }', every(400, () => '3.30,0'), /gaps|Nothing came/],
    [
      'with an overload',
      '{ capture: log, frames: 2, max_gap: 1 min, expect: { vbat: at least 3 V } }',
      sends('3.3,0\n9.9e37,0\n'),
      /overloads/,
    ],
  ])('%s does not pass', async (_, action, play, reason) => {
    const ended = await (await approvedRig(withLogger([action], play, '500 ms'))).run()
    expect(ended.verdict).toBe('INCONCLUSIVE')
    expect(readingsOf(ended).find(({ verdict }) => verdict !== 'PASS').reason).toMatch(reason)
  })

  test('polls readings, and rides out a spell with no replies', async () => {
    let asked = 0
    const replies = { 'MEAS:CURR?': () => (++asked === 2 ? undefined : `0.${asked}`) }
    const { run, read, psu } = await approvedRig(
      { steps: [['{ capture: psu.current, every: 20 ms, frames: 3 }']], replies },
      { classes: ['read'] },
    )
    const ended = await run()
    expect(ended.verdict).toBe('PASS')
    expect(attemptOf(ended).captures).toMatchObject([{ frames: 3, rejected: 1, gaps: 1 }])
    expect(rowsOf(read(attemptOf(ended).artifacts[1]))).toEqual(['0.1', '0.3', '0.4'])
    expect(psu.writes()).toEqual([])
  })

  test('rides out an unplug, polls the unit that comes back, and counts the gap', async () => {
    const port = path.join(scratch(), 'meter')
    const plugIn = (reading) => {
      const meter = serveInstrument(() => reading)
      onTestFinished(() => meter.close())
      symlinkSync(meter.path, port)
      return meter
    }
    const first = plugIn('1')
    const profile = 'version: 1\nprotocol: lines\noperations: { volts: { class: read, query: "V?", unit: V } }\n'
    const { start, ended, read } = await approvedRig({
      bench: `  dmm: { profile: ./dmm.yaml, serial: { path: ${port} } }\n`,
      files: { 'dmm.yaml': profile },
      steps: [['{ capture: dmm.volts, every: 20 ms, frames: 50, max_gap: 200 ms, on_fail: continue }']],
    })
    await start()
    await until(() => first.received.length > 2)
    rmSync(port)
    first.close()
    await new Promise((resolve) => setTimeout(resolve, 500))
    plugIn('2')
    const { captures, artifacts, verdict } = attemptOf(await ended())
    expect(captures[0].frames).toBe(50)
    expect(captures[0].gaps).toBeGreaterThan(0)
    expect(verdict).toBe('INCONCLUSIVE')
    expect(rowsOf(read(artifacts[1])).join('')).toMatch(/^1+2+$/)
  })

  test('that is stopped keeps what it had', async () => {
    const { start, state, call, ended, psu } = await approvedRig(
      withLogger(
        ['{ capture: log, for: 10 min }'],
        every(10, (n) => `${n},0`),
      ),
    )
    await start()
    const { source } = await until(async () => (await state()).run.steps[0].attempts[0]?.captures[0])
    await until(async () => (await call('series.view', { source, columns: 100 })).info.frames > 5)
    await call('bench.stop')
    expect(psu.state.on).toBe(false)
    expect(attemptOf(await ended()).captures[0].frames).toBeGreaterThan(5)
  })

  test('is rehearsed from the sim values of its channels', async () => {
    const { run } = await approvedRig(withLogger(['{ capture: log, frames: 5, expect: { vbat: 3.7 V } }'], () => {}))
    expect(await run({ rehearse: true })).toMatchObject({ verdict: 'PASS', simulated: true })
  })

  test.each([
    ['{ capture: log }', 'never end'],
    ['{ capture: psu, for: 1 s }', 'Only one streaming device'],
    ['{ capture: log, for: 1 s, expect: { vbatt: 3 V } }', 'names no channel'],
    ['{ capture: log, for: 1 s, expect: { vbat: 3 A } }', 'not in V'],
    ['{ capture: psu.output, every: 1 s, for: 1 s }', 'not a plain reading'],
  ])('written as %s is refused', (action, message) =>
    expect(approvedRig(withLogger([action], () => {}))).rejects.toThrow(message),
  )

  test(...needs('is read back whole by pyarrow, and gets its CSV on request when it is long', 'pyarrow'), async () => {
    const text = Array.from({ length: 150_000 }, (_, n) => `${n},0\n`).join('')
    const { run, root, call, read } = await approvedRig(withLogger(['{ capture: log, frames: 150000 }'], sends(text)))
    const [source, other] = attemptOf(await run()).artifacts
    expect(other).toMatch(/\.summary$/)
    expect(readBack(path.join(root, source))).toBe("['time', 'vbat', 'load'] 150000 True")
    expect(rowsOf(read((await call('series.csv', { source })).path))).toHaveLength(150_000)
  })

  test(
    ...needs('is read back by pyarrow up to the last second after a kill, and becomes evidence', 'pyarrow'),
    async () => {
      let sent = 0
      const laid = layOut(
        withLogger(
          ['{ capture: log, for: 10 min }'],
          every(10, (n) => `${(sent = n)},0`),
        ),
      )
      const cli = commandLine(laid)
      await cli.approve()
      const { child, exited } = cli.start('run')
      await until(() => sent >= 50)
      const earlier = sent
      await new Promise((resolve) => setTimeout(resolve, 1000))
      child.kill('SIGKILL')
      await exited
      const runs = path.join(laid.root, 'outputs/runs')
      const file = path.join(runs, readdirSync(runs)[0], 'capture-1.arrows')
      const [, rows, inOrder] = /\] (\d+) (\w+)/.exec(readBack(file))
      expect([Number(rows) >= earlier, inOrder]).toEqual([true, 'True'])

      await (await open(laid.root, laid.home)).call('bench.reconcile', { operator: 'A', found: 'Off', safe: true })
      expect(laid.read('records/RECORDS.md')).toContain(`frames: ${rows};`)
      expect(existsSync(file.replace('.arrows', '.csv'))).toBe(true)
    },
  )

  test(
    ...needs('that fills the disk ends the run safely, and keeps what was written', 'pyarrow', 'bubblewrap'),
    async () => {
      const text = Array.from({ length: 200_000 }, (_, n) => `${n},0\n`).join('')
      const laid = layOut(withLogger(['{ capture: log, frames: 200000 }'], sends(text)))
      laid.write({ 'outputs/runs/.keep': '' })
      await commandLine(laid).approve()
      // The runs' folder is a file system of 1 MB, which lasts as long as the shell.
      const script = '"$0" "$1" run --json > result.md; cp outputs/runs/*/capture-1.arrows kept.md'
      const small = ['--dev-bind', '/', '/', '--size', '1000000', '--tmpfs', path.join(laid.root, 'outputs/runs')]
      const { child, exited } = commandLine(laid).spawn('bwrap', [
        ...small,
        'sh',
        '-c',
        script,
        process.execPath,
        path.join(ROOT, 'bin/benchgate.js'),
      ])
      await exited
      expect(child.exitCode).toBe(0)
      expect(JSON.parse(laid.read('result.md'))).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE' })
      expect(laid.psu.state.on).toBe(false)
      expect(readBack(path.join(laid.root, 'kept.md'))).toMatch(/\] [1-9]\d{4} True/)
    },
  )
})
