import { describe, expect, test } from 'vitest'
import { device, layOutBench, ON, RAIL } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { supplyOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { report, STATE } from '../support/rig'

test('a script can take in what was passed over, link a step and choose sections, and an agent cannot', async () => {
  const files = { 'outputs/REPORT.md': '## Validation\n\nLook.\n\nFirmware: 1.2\n\n## Afterwards\n\nUnplug it.\n' }
  const laid = layOutBench({ devices: { psu: device(await supplyOnLan()) }, files })
  const { run } = commandLine(laid)
  expect((await run('check')).stdout).toContain('outputs/REPORT.md:5: passed over: "Firmware: 1.2"')
  expect((await run('decide', 'outputs/REPORT.md:5', '--as', 'step')).stdout).toContain('2. Firmware: 1.2')
  expect((await run('choose', '--procedure', 'shutdown', '--section', 'after')).stdout).toContain('1. Unplug it.')
  const link = ['link', '--requirement', 'req-001', '--step', '2']
  expect((await commandLine(laid, { BENCHGATE_LOOP: '1' }).run(...link)).code).toBe(3)
  expect((await run(...link)).code).toBe(0)
  const { steps } = (await run('run', '--rehearse', '--json')).json
  expect(steps.map(({ requirements }) => requirements)).toEqual([[], ['REQ-001']])
})

describe(...needs('on a terminal', 'pty'), () => {
  test('approve shows all that Review does and offers what is needed, and a rollback shows what it will send', async () => {
    const psu = await supplyOnLan()
    const steps = (volts) =>
      report([[...ON, RAIL], 'Run `python soak.py`.'], [], [[`{ set: psu.voltage, to: ${volts} V }`]])
    const files = {
      'outputs/REPORT.md': steps(1),
      'STATE.md': `${STATE}\n## Human action required\n\nMind the heat sink.\n`,
    }
    const laid = layOutBench({
      devices: { psu: device(psu) },
      trips: '{ watch: psu.temperature, expect: at most 60 °C }',
      files,
    })
    const cli = commandLine(laid)
    const approving = cli.onTerminal('approve', '--operator', 'Operator', '--limit', 'psu.current=1')
    await approving.type('[y/N]', 'y\r')
    expect(await approving.exited).toBe(0)
    for (const shown of [
      'Mind the heat sink',
      '1. Automatic 1',
      'which may run',
      'at most 60 °C',
      'limit: exactly 1',
      'no shutdown',
    ])
      expect(approving.screen()).toContain(shown)
    expect((await cli.run('status', '--json')).json.grant).toMatchObject({
      classes: ['read', 'write', 'actuate'],
      leases: true,
    })

    laid.write({ 'outputs/REPORT.md': steps(2) })
    expect((await cli.run('status')).stdout).toContain('Approval: candidate changed, by Operator')
    const rolling = cli.onTerminal('run', '--procedure', 'rollback')
    await rolling.type('[y/N]', 'y\r')
    expect(await rolling.exited).toBe(0)
    expect(rolling.screen().split('[y/N]')[0]).toContain('to: 1 V')
    expect(psu.writes()).toEqual(['VOLT 1', 'OUTP OFF'])
  })
})
