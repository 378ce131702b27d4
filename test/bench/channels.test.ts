// Several devices on one link.
import { describe, expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { demand } from '../support/demand'
import { serveInstrument } from '../support/instrument'
import { serveOnLan } from '../support/lan'
import { needs } from '../support/needs'
import { open, readingsOf, until } from '../support/rig'
import { approvedBench, device, HOLD } from './workspace'

/** Speaks as the DP800 Programming Guide has it. */
function dp800() {
  const channels = { 1: { volts: '0', on: false }, 2: { volts: '0', on: false }, 3: { volts: '0', on: false } }
  const respond = (line: string) => {
    const channel = channels[/(?:SOUR|CH)(\d)/.exec(line)?.[1]]
    if (/^:SOUR\d:VOLT /.test(line)) channel.volts = line.split(' ')[1]
    if (/^:OUTP CH/.test(line)) channel.on = line.endsWith('ON')
    if (/^:SOUR\d:VOLT\?/.test(line)) return channel.volts
    if (/^:SOUR\d:CURR\?/.test(line)) return '1.000'
    if (line.startsWith(':OUTP?')) return channel.on ? 'ON' : 'OFF'
    if (line.startsWith(':MEAS:VOLT?')) return channel.on ? channel.volts : '0.000'
    return { '*IDN?': 'RIGOL TECHNOLOGIES,DP832,DP8A1,00.01', 'SYST:ERR?': '0,"No error"' }[line]
  }
  return { respond, on: () => Object.values(channels).map(({ on }) => on) }
}

const LINKS = {
  tcp: serveOnLan,
  serial: async (respond) => {
    demand('serial')
    const instrument = serveInstrument(respond)
    return { ...instrument, connection: `serial: { path: ${instrument.path} }` }
  },
}

const power = (name: string, volts: number) => [
  `{ set: ${name}.voltage, to: ${volts} V }`,
  `{ set: ${name}.output, to: on }`,
  `{ measure: ${name}.output_voltage, expect: ${volts} V ± 1 %, within: 3 s }`,
]
const BOTH = [...power('core', 3.3), ...power('io', 5)]

async function twoChannels(link: string, steps, terms = {}, files = {}) {
  const supply = dp800()
  const served = await LINKS[link](supply.respond)
  const channel = (number) => device(served, `params: { channel: ${number} }`, 'rigol-dp800')
  const owner = await approvedBench({ devices: { core: channel(1), io: channel(2) }, steps, files }, terms)
  return { ...owner, on: supply.on, served }
}

describe.each(Object.keys(LINKS))('two channels of a supply over %s', (link) => {
  test('are powered, measured and switched off in order', async () => {
    const { run, on, served } = await twoChannels(link, [BOTH])
    const ended = await run()
    expect([ended.verdict, ended.bench, readingsOf(ended).map(({ value }) => value)]).toEqual([
      'PASS',
      'SAFE',
      [3.3, 5],
    ])
    const switched = served.received.filter((line) => line.startsWith(':OUTP '))
    expect(switched).toEqual([':OUTP CH1,ON', ':OUTP CH2,ON', ':OUTP CH1,OFF', ':OUTP CH2,OFF'])
    expect([on(), served.mostClients?.() ?? 1]).toEqual([[false, false, false], 1])
  })

  test('are watched in Live while the other is driven by hand', async () => {
    const { call, state, on } = await twoChannels(link, [])
    for (const name of ['core', 'io'])
      await call('monitor.watch', { device: name, poll: { operations: ['output_voltage'], every: '20 ms' } })
    await call('panel.set', { device: 'io', operation: 'voltage', value: '5' })
    await call('panel.set', { device: 'io', operation: 'output', value: 'on' })
    const latest = async () => (await state()).monitor.watches.map(({ channels }) => channels[0].latest?.value)
    await expect.poll(latest).toEqual([0, 5])
    expect((await state()).bench.devices.map((each) => each.state)).toEqual(['IDLE', 'LIVE'])
    await call('bench.stop')
    expect(on()).toEqual([false, false, false])
  })

  test('are both switched off by the guardian', async () => {
    const owner = await twoChannels(link, [[...BOTH, HOLD]])
    await owner.workspace.close('closed')
    const { child } = commandLine(owner).start('run')
    await until(() => owner.served.received.includes(':MEAS:VOLT? CH2'))
    child.kill('SIGKILL')
    await until(() => !owner.on().includes(true))
    const { bench } = await (await open(owner.root, owner.home)).state()
    expect(bench.devices).toMatchObject([{ state: 'SAFE' }, { state: 'SAFE' }])
  })
})

test(
  ...needs('a lease of one channel takes the whole link, and both are made safe after it', 'pty', 'pyserial'),
  async () => {
    const script = 'import os, serial\nserial.Serial(os.environ["BENCHGATE_PORT_CORE"]).write(b":OUTP CH2,ON\\n")\n'
    const steps = [['{ run: /usr/bin/python3 other.py, devices: [core] }']]
    const { run, on, served, approve } = await twoChannels('serial', steps, { leases: true }, { 'other.py': script })
    expect(await run()).toMatchObject({ bench: 'SAFE' })
    expect([served.received.includes(':OUTP CH2,ON'), on()]).toEqual([true, [false, false, false]])
    await approve({ leases: true, devices: ['core'] })
    await expect(run()).rejects.toThrow('A lease takes the whole link')
  },
)

test('a rehearsal has both channels on one simulated supply', async () => {
  const { run, served } = await twoChannels('tcp', [BOTH])
  const ended = await run({ rehearse: true })
  expect([ended.verdict, readingsOf(ended).length, served.received]).toEqual(['PASS', 2, []])
})

test('localhost and 127.0.0.1 are one link', async () => {
  const { write, read, approve, run, served } = await twoChannels('tcp', [BOTH])
  write({ 'bench.yaml': read('bench.yaml').replace('127.0.0.1', 'localhost') })
  await approve()
  expect([(await run()).verdict, served.mostClients()]).toEqual(['PASS', 1])
})

test('two baud rates on one port are named as the cause, and the second channel gets nothing', async () => {
  const { write, read, approve, run, served } = await twoChannels('serial', [BOTH])
  write({ 'bench.yaml': read('bench.yaml').replace('serial: { ', 'serial: { baud: 19200, ') })
  await approve()
  expect(await run()).toMatchObject({
    bench: 'SAFE',
    ending: { detail: expect.stringContaining('different settings') },
  })
  expect(served.received).not.toContain(':OUTP CH2,ON')
})
