import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, onTestFinished, test } from 'vitest'
import { killMarked, markOf } from '../../src/main/system/process-mark'
import { descendantsOf, kill } from '../../src/main/system/process-tree'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { type Layout, layOut, open, POWER_ON, until } from '../support/rig'
import { serveSupply } from '../support/supply'
import { guardiansOf, isRunning } from './processes'

const HOLD = ['{ measure: psu.current }', '{ wait: 10 min }']
const RESCUE = ['*IDN?', 'OUTP OFF', 'OUTP?', '*IDN?']

async function approved(layout: Layout = {}, terms = {}) {
  const laid = layOut({ steps: [[...POWER_ON, ...HOLD]], ...layout })
  const console = await open(laid.root, laid.home)
  await console.approve(terms)
  await console.workspace.close('closed')
  const powered = () =>
    until(() => /MEAS:CURR\?.*IDN/.test(laid.psu.received.join())).then(() => laid.psu.received.splice(0))
  return { ...laid, cli: commandLine(laid), powered, gone: () => until(() => guardiansOf(laid.root).length === 0) }
}

describe(...needs('the guardian', 'pty', 'linux'), () => {
  test("outlives the owner's terminal, group and tree, and its result stands until the operator has looked", async () => {
    const { cli, psu, powered, root, home, gone, read } = await approved()
    const { terminal, exited } = cli.onTerminal('run')
    await powered()
    const [guardian] = await until(() => guardiansOf(root, 'guard').length > 0 && guardiansOf(root, 'guard'))
    await until(() => guardiansOf(root, 'start').length === 0)
    const held = readdirSync(`/proc/${guardian}/fd`).map((fd) => {
      try {
        return readlinkSync(`/proc/${guardian}/fd/${fd}`)
      } catch {
        return ''
      }
    })
    expect(held.filter((file) => /^\/dev\/(pts|ptmx|tty)/.test(file))).toEqual([])
    for (const pid of [...(await descendantsOf(terminal.pid)), -terminal.pid]) kill(pid)
    await exited

    // The next owner starts at once, and has to wait.
    const { state, run, call, ledger } = await open(root, home)
    expect(psu.received).toEqual(RESCUE)
    expect((await state()).bench).toMatchObject({
      state: 'SAFE',
      devices: [{ detail: 'Read back by the guardian.', stated: false }],
      interruption: { inFlight: expect.arrayContaining([expect.stringContaining('OUTP ON to psu')]) },
    })
    expect((await ledger()).slice(-5)).toMatchObject([
      { type: 'guardian', cause: 'died', devices: ['psu'] },
      { type: 'session' },
      { type: 'send', wire: ['OUTP OFF'], purpose: 'safe' },
      { type: 'bench', state: 'SAFE', log: [expect.any(String), expect.stringMatching(/output_state.*0/)] },
      { type: 'session-end' },
    ])
    await gone()
    await expect(run()).rejects.toMatchObject({ code: 'refused' })
    const found = await call('bench.reconcile', { operator: 'A', found: 'Its lamp is still on', safe: false })
    expect(found.state).toBe('UNCONFIRMED')
    expect(read('records/RECORDS.md')).toContain('the guardian took over')
    expect(psu.received).toEqual(RESCUE)
  })

  test('spares an owner that pauses, and ends one that has frozen', async () => {
    const { cli, psu, powered, gone } = await approved()
    const { child, exited } = cli.start('run')
    await powered()
    child.kill('SIGSTOP')
    await delay(3000)
    expect([psu.received, isRunning(child.pid)]).toEqual([[], true])
    await exited
    expect(child.signalCode).toBe('SIGKILL')
    await gone()
    expect(psu.received).toEqual(RESCUE)
    expect((await cli.run('reconcile')).stdout).toContain('Benchgate froze, and the guardian took over')
  })

  test('sends another unit only the identity query, and a device that opted out nothing', async () => {
    const [other, opted] = [serveSupply(), serveSupply()]
    const device = (name, { path }) => `  ${name}:\n    profile: ./profiles/ps30.yaml\n    serial: { path: ${path} }\n`
    const { cli, psu, powered, root, home, gone } = await approved({
      bench: `${device('other', other)}${device('opted', opted)}    guardian: false\n`,
      steps: [['{ set: other.output, to: on }', '{ set: opted.output, to: on }', ...POWER_ON, ...HOLD]],
    })
    const { child } = cli.start('run')
    await powered()
    psu.overrides['*IDN?'] = 'ACME,PS30,999,1.0'
    child.kill('SIGKILL')
    // A reader that comes while the guardian is at work waits for its result.
    await until(() => psu.received.length)
    expect((await cli.run('status', '--json')).json.devices[0].state).toBe('UNCONFIRMED')
    await gone()
    expect([[...new Set(psu.received)], other.state.on, opted.received]).toEqual([
      ['*IDN?'],
      false,
      ['*IDN?', '*IDN?', 'OUTP ON'],
    ])
    const { state, call } = await open(root, home)
    expect((await state()).bench.devices).toMatchObject([
      { state: 'UNCONFIRMED', detail: expect.stringContaining('another unit') },
      { state: 'SAFE' },
      { state: 'UNKNOWN' },
    ])
    expect((await call('gate.review')).devices.map(({ afterCrash }) => afterCrash)).toEqual([
      expect.stringMatching(/guardian.*15 s/),
      expect.stringMatching(/guardian.*15 s/),
      expect.stringContaining('Nothing is sent'),
    ])
  })

  test('ends an unconfined lease that ignores the hang-up, before the safe list, and keeps its files', async () => {
    const script = `process.on('SIGHUP', () => {})
      const fs = require('fs')
      fs.writeFileSync(process.env.BENCHGATE_OUT + '/so-far.csv', 'v\\n1\\n')
      const port = fs.openSync(process.env.BENCHGATE_PORT_PSU, fs.constants.O_RDWR | fs.constants.O_NOCTTY)
      setInterval(() => fs.writeSync(port, 'OUTP ON\\n'), 20)`
    const { psu, gone, root, home } = await approved(
      { files: { 'hold.cjs': script }, steps: [[`{ run: [${JSON.stringify(process.execPath)}, hold.cjs] }`]] },
      { leases: true },
    )
    // Bubblewrap is not on this PATH.
    const { child } = commandLine({ root, home }, { PATH: path.join(root, 'none') }).start('run')
    await until(() => psu.state.on)
    const leased = (await descendantsOf(child.pid)).filter((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('hold.cjs'),
    )
    onTestFinished(() => leased.filter(isRunning).forEach(kill))
    child.kill('SIGKILL')
    await gone()
    expect(leased.map(isRunning)).toEqual([false])
    expect(psu.received.slice(-4)).toEqual(RESCUE)

    const { call, ledger } = await open(root, home)
    await call('bench.reconcile', { operator: 'Operator', found: 'Off.', safe: true })
    const signed = (await ledger()).findLast(({ type }) => type === 'evidence').artifacts.map((each) => each.path)
    expect(signed).toContainEqual(expect.stringMatching(/lease-1\/results\/so-far\.csv$/))
  })

  test('is replaced if it dies, and exits when the bench is disarmed', async () => {
    const { cli, psu, powered, root, gone } = await approved()
    const { child, exited } = cli.start('run')
    await powered()
    const first = await until(() => guardiansOf(root, 'guard')[0])
    kill(first)
    await until(() => guardiansOf(root, 'guard').some((pid) => pid !== first))
    child.kill('SIGINT')
    await exited
    await gone()
    expect(psu.received).toEqual(RESCUE.slice(1))
  })

  test("never kills a process that only has a lease's id", async () => {
    const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { detached: true })
    onTestFinished(() => void child.kill('SIGKILL'))
    const mark = await markOf(child.pid)
    await killMarked({ ...mark, started: `${Number(mark.started) - 1}` })
    child.kill('SIGTERM')
    expect(await once(child, 'exit')).toEqual([null, 'SIGTERM'])
  })
})
