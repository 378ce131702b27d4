// The recipes, run from their page's own text on mock instruments that are wired to one board.
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { serveOnLan } from '../support/lan'
import { open, readingsOf, STATE } from '../support/rig'
import { scratch } from '../support/scratch'
import { fencesOf } from './manual'

const fences = ['sweep', 'soak'].flatMap((name) => fencesOf(`docs/recipes/${name}.md`)).filter(({ file }) => file)
const [converterBench, converterSteps, soakBench, probeProfile, soakSteps] = fences.map(({ text }) => text)

const GOOD = { outputOhms: 0.02, lossShare: 0.06, needsEnable: true, deadAt: 0, hotFrom: Infinity }

async function benchWith(yaml: string, steps: string, defects = {}) {
  const board = { ...GOOD, ...defects }
  const channels = { 1: { volts: 0, amps: 0, on: false }, 2: { volts: 0, amps: 0, on: false } }
  const load = { amps: 0, on: false, mode: 'RES' }
  const world = { starts: 0 }
  const isUp = () =>
    channels[1].on &&
    channels[1].volts > 5 &&
    world.starts !== board.deadAt &&
    (!board.needsEnable || (channels[2].on && channels[2].volts > 2))
  const loadA = () => (isUp() && load.on ? load.amps : 0)
  const railV = () => (isUp() ? 3.31 - board.outputOhms * loadA() : 0)
  const inputA = () => (isUp() ? (railV() * loadA() * (1 + board.lossShare) + 0.03) / channels[1].volts : 0)
  const scpi = (identity, commands: [RegExp, (...found: string[]) => unknown][]) =>
    serveOnLan((line) => {
      if (line === '*IDN?') return identity
      if (line === 'SYST:ERR?') return '0,"No error"'
      const [pattern, act] = commands.find(([each]) => each.test(line)) ?? []
      const reply = act?.(...pattern.exec(line).slice(1))
      return act && line.includes('?') ? String(reply) : undefined
    })
  const instruments = {
    10: await scpi('RIGOL TECHNOLOGIES,DP832,DP8A1,1.0', [
      [/^:SOUR(\d):VOLT (.+)/, (n, value) => (channels[n].volts = Number(value))],
      [/^:SOUR(\d):CURR (.+)/, (n, value) => (channels[n].amps = Number(value))],
      [/^:SOUR(\d):VOLT\?/, (n) => channels[n].volts],
      [/^:SOUR(\d):CURR\?/, (n) => channels[n].amps],
      [/^:OUTP CH(\d),(.+)/, (n, value) => (channels[n].on = value === 'ON') && n === '1' && world.starts++],
      [/^:OUTP\? CH(\d)/, (n) => (channels[n].on ? 'ON' : 'OFF')],
      [/^:MEAS:VOLT\? CH(\d)/, (n) => (channels[n].on ? channels[n].volts : 0)],
      [/^:MEAS:CURR\? CH1/, () => inputA().toFixed(6)],
    ]),
    11: await scpi('ACME,LOAD,1,1', [
      [/^FUNC (.+)/, (value) => (load.mode = value)],
      [/^FUNC\?/, () => load.mode],
      [/^CURR (.+)/, (value) => (load.amps = Number(value))],
      [/^CURR\?/, () => load.amps],
      [/^INP (.+)/, (value) => (load.on = value === 'ON')],
      [/^INP\?/, () => Number(load.on)],
    ]),
    12: await scpi('ACME,DMM,1,1', [[/^MEAS:VOLT:DC\?/, () => railV().toFixed(5)]]),
    13: await scpi('THERMO,1', [[/^TEMP\?/, () => (world.starts >= board.hotFrom ? 85 : 30 + world.starts / 100)]]),
  }
  const root = scratch({
    'STATE.md': `${STATE}| REQ-002 | Second | TEST-002 | UNTESTED | |\n| REQ-003 | Third | TEST-003 | UNTESTED | |\n`,
    'bench.yaml': yaml.replace(/192\.0\.2\.(\d+):\d+/g, (_, host) => `127.0.0.1:${instruments[host].port}`),
    'probe.yaml': probeProfile,
    'outputs/REPORT.md': `# Report\n\n${steps}`,
  })
  const owner = await open(root, scratch())
  await owner.approve()
  const run = async (options = {}) => {
    await owner.start(options)
    const isOver = async () => (await owner.state()).run.status === 'ended'
    await vi.waitUntil(isOver, { timeout: 280_000, interval: 1000 })
    return owner.ended()
  }
  const anyOn = () => channels[1].on || channels[2].on || load.on
  return { ...owner, run, world, anyOn, root, read: (name) => readFileSync(path.join(root, name), 'utf8') }
}

const named = (run, wanted) => readingsOf(run).filter(({ name }) => name === wanted)

test('each recipe fits on one screen', () => {
  for (const steps of [converterSteps, soakSteps]) expect(steps.split('\n').length).toBeLessThan(40)
})

describe('the DC-DC characterisation', () => {
  test('passes a good converter, in one table, and can be rehearsed', async () => {
    const { run, anyOn, read } = await benchWith(converterBench, converterSteps)
    const ended = await run()
    expect([ended.verdict, anyOn()]).toEqual(['PASS', false])
    expect(named(ended, 'load_regulation').map(({ value }) => value)).toEqual(Array(3).fill(expect.closeTo(0.599, 3)))
    expect(named(ended, 'peak_efficiency')[0].value).toBeCloseTo(93.54, 1)
    const tables = ended.steps[0].attempts[0].artifacts.map((file) => read(file).trim().split('\n'))
    expect(tables.map(({ length }) => length)).toEqual([22])
    expect(tables[0][0]).toBe('line (V),iout (A),load_regulation (%),vi (V),iin (A),vout (V),efficiency (%),verdict')
    expect((await run({ rehearse: true })).verdict).toBe('PASS')
  })

  test('fails a soft and lossy one on regulation and efficiency, but not on its rail', async () => {
    const { run, anyOn } = await benchWith(converterBench, converterSteps, { outputOhms: 0.06, lossShare: 0.3 })
    const ended = await run()
    const failed = readingsOf(ended).filter(({ verdict }) => verdict !== 'PASS')
    expect([ended.verdict, anyOn()]).toEqual(['FAIL', false])
    expect(failed.map(({ requirement, point }) => [requirement, point?.label])).toEqual([
      ...[9, 12, 15].map((volts) => ['REQ-002', `line ${volts} V`]),
      ['REQ-003', undefined],
    ])
  })
})

describe('the soak', { timeout: 300_000 }, () => {
  const soak = (defects = {}) => benchWith(soakBench, soakSteps, { needsEnable: false, ...defects })

  test('passes a good board, with one table and one chart for each quantity', async () => {
    const { run, world, anyOn, read, root, call, workspace } = await soak()
    let mostShown = 0
    workspace.subscribe(({ topic, value }) => {
      if (topic === 'run' && value.status !== 'ended') mostShown = Math.max(mostShown, readingsOf(value).length)
    })
    const ended = await run()
    expect([ended.verdict, world.starts, anyOn()]).toEqual(['PASS', 1000, false])
    expect(readingsOf(ended)).toHaveLength(3013)
    expect(mostShown).toBeLessThan(800)
    const folder = path.dirname(ended.artifacts[0])
    expect(readdirSync(path.join(root, folder)).sort()).toEqual(['readings.csv', 'run.json', 'step-1-sweep.csv'])
    const rows = read(`${folder}/step-1-sweep.csv`).trim().split('\n')
    expect([rows.length, rows[0]]).toEqual([1001, 'cycle,rail (V),settled (V),temperature (°C),rail_off (V),verdict'])
    const report = read((await call('evidence.export', { format: 'html' })).path)
    expect(report.match(/<svg/g)).toHaveLength(4)
  })

  test('is rehearsed to its last cycle', async () => {
    const { run, world } = await soak()
    const ended = await run({ rehearse: true })
    expect([ended.verdict, named(ended, 'rail').length, world.starts]).toEqual(['PASS', 1000, 0])
  })

  test('names the cycle at which a board does not start', async () => {
    const { run, world, anyOn } = await soak({ deadAt: 37 })
    const { verdict, ending } = await run()
    expect([verdict, world.starts, anyOn()]).toEqual(['FAIL', 37, false])
    expect(ending.detail).toMatch(/^rail at cycle 37: 0 V, FAIL/)
  })

  test('trips on a board that overheats', async () => {
    const { run, world, anyOn } = await soak({ hotFrom: 20 })
    const { verdict, trips } = await run()
    expect([verdict === 'PASS', anyOn(), trips[0].fired.detail]).toEqual([
      false,
      false,
      expect.stringContaining('85 °C'),
    ])
    expect(world.starts).toBeLessThan(1000)
  })
})
