// Stop always works, and a fault of the bench stops it too.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { attach } from '../../src/main/hosts/attach'
import { commandLine } from '../support/cli'
import { LAN_PROFILE, serveOnLan, supplyOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { open, outputFiles, until } from '../support/rig'
import { approvedBench, device, HOLD, ON } from './workspace'

const switchOn = (name: string) => `{ set: ${name}.output, to: on }`

test('silent devices are told first, and the last is switched off while they are still silent', async () => {
  const units = await Promise.all(['A', 'B', 'C'].map((serial) => supplyOnLan(serial)))
  const names = ['laser', 'pump', 'psu']
  const { start, call, ended } = await approvedBench({
    devices: Object.fromEntries(names.map((name, at) => [name, device(units[at])])),
    // No timeout can end in this test, so only Stop's own patience lets it go on.
    profile: LAN_PROFILE.replace('2 s', '50 s'),
    steps: [[...names.map(switchOn), HOLD]],
  })
  await start()
  await until(() => units[2].output.on)
  const told = []
  for (const [at, unit] of units.entries())
    unit.quirk = (line) => (line === 'OUTP OFF' && told.push(names[at]), at < 2 && told.length ? null : undefined)
  const stopped = call('bench.stop')
  await until(() => !units[2].output.on)
  expect(told).toEqual(names)
  units[0].unplug()
  units[1].unplug()
  expect((await stopped).devices.map(({ state }) => state)).toEqual(['UNCONFIRMED', 'UNCONFIRMED', 'SAFE'])
  await ended()
})

/** A supply that a finish list has left on, with no Benchgate running. */
async function leftOn() {
  const psu = await supplyOnLan()
  const owner = await approvedBench({ devices: { psu: device(psu, 'finish: [{ set: output, to: on }]') } })
  expect(await owner.run()).toMatchObject({ bench: 'LIVE' })
  await owner.workspace.close('closed')
  return { psu, ...owner }
}

describe.each([['stop'], ['revoke']])('%s with no owner', (command) => {
  test.each([
    ['empty', (file) => writeFileSync(file, '')],
    ['garbled', (file) => writeFileSync(file, '{"version":1,"sta')],
  ])("switches off when the output's record is %s", async (_, damage) => {
    const owner = await leftOn()
    outputFiles(owner.home).forEach(damage)
    const { stdout, stderr } = await commandLine(owner).run(command)
    expect([owner.psu.output.on, stdout + stderr]).toEqual([false, expect.stringContaining('SAFE')])
  })

  test(...needs("switches off when the station's disk is full", 'bubblewrap'), async () => {
    const owner = await leftOn()
    const bin = path.join(import.meta.dirname, '../../bin/benchgate.js')
    const { home } = owner
    const small = ['--dev-bind', '/', '/', '--ro-bind', home, '/mnt', '--size', '1048576', '--tmpfs', home]
    const fill = ['sh', '-c', 'cp -a /mnt/. "$0"; cat /dev/zero >"$0/filler" 2>&-; exec "$@"', home]
    const { stdout, stderr } = await commandLine(owner).spawn('bwrap', [
      ...small,
      ...fill,
      process.execPath,
      bin,
      command,
    ]).exited
    expect([owner.psu.output.on, stdout + stderr]).toEqual([false, expect.stringContaining('SAFE')])
  })

  test(...needs("reads none of the project's files first", 'posix'), async () => {
    const owner = await leftOn()
    const cli = commandLine(owner)
    // Whoever opens a named pipe waits for ever.
    rmSync(path.join(owner.root, 'supply.yaml'))
    mkdirSync(path.join(owner.root, 'data'))
    await cli.spawn('mkfifo', ['data/pipe']).exited
    for (const file of ['supply.yaml', 'outputs/REPORT.md', 'STATE.md']) {
      rmSync(path.join(owner.root, file), { force: true })
      symlinkSync(path.join(owner.root, 'data/pipe'), path.join(owner.root, file))
    }
    cli.start(command)
    await until(() => !owner.psu.output.on)
    expect(owner.psu.writes().at(-1)).toBe('OUTP OFF')
  })
})

test('stop does not wait for a command that has the workspace, and is in the ledger afterwards', async () => {
  const { psu, root, home } = await leftOn()
  const signing = await attach(root, { resources: '', home, use: 'brief' })
  const { exited } = commandLine({ root, home }).start('stop', '--json')
  await until(() => !psu.output.on)
  await signing.close('closed')
  expect((await exited).json.bench).toBe('SAFE')
  const sends = (await (await open(root, home)).ledger()).filter(({ type }) => type === 'send')
  expect(sends.at(-1)).toMatchObject({ wire: ['OUTP OFF'], purpose: 'safe' })
})

test('a sensor that goes silent in a capture with a limit ends it at once', async () => {
  const psu = await supplyOnLan()
  const sensor = await serveOnLan(
    () => {},
    (say) => say('20\n21\n22\n'),
  )
  const { run } = await approvedBench({
    devices: { psu: device(psu), log: device(sensor, '', './log.yaml') },
    files: { 'log.yaml': 'version: 1\nprotocol: stream\nchannels: [{ name: temperature, unit: °C }]\n' },
    steps: [[...ON, '{ capture: log, for: 10 min, max_gap: 300 ms, expect: { temperature: at most 60 °C } }']],
  })
  expect(await run()).toMatchObject({ verdict: 'INCONCLUSIVE', bench: 'SAFE' })
  expect(psu.output.on).toBe(false)
})

test('an armed pump that is unplugged in a wait ends the run at once', async () => {
  const [psu, pump] = [await supplyOnLan('A'), await supplyOnLan('B')]
  const { start, ended, state } = await approvedBench({
    devices: { pump: device(pump), psu: device(psu) },
    steps: [[switchOn('pump'), ...ON, HOLD]],
  })
  await start()
  await until(async () => /wait/i.test((await state()).run.activity ?? ''))
  pump.unplug()
  const run = await ended()
  expect(run).toMatchObject({ bench: 'UNCONFIRMED', ending: { detail: expect.stringContaining('pump was lost') } })
  expect([run.verdict === 'PASS', psu.output.on]).toEqual([false, false])
})
