import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { approvedRig, rig, until } from '../support/rig'

const RAW = { classes: ['read', 'write', 'actuate', 'raw'] }
const send = (bench, data, options = {}) =>
  bench.call('terminal.send', { device: 'psu', format: 'text', end: 'LF', data, ...options })
const set = (bench, operation, value) => bench.call('panel.set', { device: 'psu', operation, value })
const traffic = async (bench) =>
  ((await bench.state()).panel.traffic.psu ?? []).map(({ direction, hex }) => [
    direction,
    Buffer.from(hex, 'hex').toString('latin1'),
  ])

test('the terminal needs the class raw, even to listen', async () => {
  const bench = await approvedRig()
  await expect(send(bench, 'OUTP ON')).rejects.toThrow('needs the class "raw"')
  await expect(bench.call('terminal.listen', { device: 'psu' })).rejects.toThrow('needs the class "raw"')
  expect(bench.psu.received).toEqual([])
})

test('a raw line is on disk before it arrives, and arms the device', async () => {
  const bench = await approvedRig({}, RAW)
  let logged = false
  bench.psu.overrides['BEEP'] = () => {
    const ledgers = readdirSync(bench.home, { recursive: true }).filter((file) => file.endsWith('.jsonl'))
    logged = ledgers.some((file) => readFileSync(path.join(bench.home, file), 'utf8').includes('BEEP'))
  }
  await bench.call('terminal.listen', { device: 'psu' })
  expect((await bench.state()).bench.state).toBe('IDLE')
  await send(bench, 'BEEP')
  await until(() => bench.psu.received.includes('BEEP'))
  expect(logged).toBe(true)
  expect((await bench.state()).bench.state).toBe('LIVE')
  await bench.call('bench.stop')
  expect(bench.psu.writes()).toEqual(['BEEP', 'OUTP OFF'])
})

test('a setting that the terminal put outside its limit keeps the output off', async () => {
  const bench = await approvedRig({}, RAW)
  await set(bench, 'voltage', '5')
  await send(bench, 'VOLT 30')
  await expect(set(bench, 'output', 'on')).rejects.toThrow('stands at 30 V')
  expect(bench.psu.writes()).toEqual(['VOLT 5', 'VOLT 30'])
})

test('a late reply to the terminal is not taken for a reading', async () => {
  const bench = await approvedRig({}, RAW)
  // A slow instrument that answers in order: the reply is owed until the next line comes.
  let owed = ''
  const after = (reply) => () => `${owed}${((owed = ''), reply)}`
  Object.assign(bench.psu.overrides, {
    'SLOW?': () => void (owed = '99\n'),
    '*IDN?': after('ACME,PS30,0012345,1.0'),
    'MEAS:CURR?': after('0.2'),
  })
  await send(bench, 'SLOW?')
  await bench.call('panel.read', { device: 'psu', operation: 'current' })
  expect((await bench.state()).panel.readings['psu.current'].value).toBe(0.2)
})

test('a line left unfinished does not swallow the safe list', async () => {
  const bench = await approvedRig({}, RAW)
  await set(bench, 'output', 'on')
  await send(bench, 'SYST', { end: 'none' })
  await bench.call('bench.stop')
  expect(bench.psu.writes()).toEqual(['OUTP ON', 'SYST', 'OUTP OFF'])
  expect((await bench.state()).bench.state).toBe('SAFE')
})

test('a device with no profile gets exactly the bytes typed, and is left for the operator to make safe', async () => {
  const bench = await rig({ steps: ['Look.'] })
  bench.write({ 'bench.yaml': `version: 1\ndevices:\n  psu: { serial: { path: ${bench.psu.path} } }\n` })
  await bench.approve(RAW)
  for (const data of ['1 2', '0g', 'abc', ' ']) {
    await expect(send(bench, data, { format: 'hex' })).rejects.toMatchObject({ code: 'input' })
  }
  await send(bench, '00 0xFF,1b0a', { format: 'hex' })
  await send(bench, 'OUTP?')
  await until(async () => (await traffic(bench)).length === 3)
  expect(bench.psu.received).toEqual(['\x00\xff\x1b', 'OUTP?'])
  expect((await traffic(bench)).at(-1)).toEqual(['received', '0\n'])
  const sends = (await bench.ledger()).filter(({ type }) => type === 'send')
  expect(sends.map(({ wire }) => wire[0])).toEqual(['hex 00 ff 1b 0a', '"OUTP?\\n"'])
  await bench.call('panel.release')
  expect((await bench.state()).bench.state).toBe('UNCONFIRMED')
})

test('the history keeps only the end of what a device says', async () => {
  const bench = await approvedRig({}, RAW)
  await bench.call('terminal.listen', { device: 'psu' })
  for (let burst = 0; burst < 4; burst++) {
    bench.psu.say(`${'x\n'.repeat(500)}end ${burst}\n`)
    await until(async () => (await traffic(bench)).at(-1)[1] === `end ${burst}\n`)
  }
  expect(await traffic(bench)).toHaveLength(300)
  await bench.call('terminal.clear', { device: 'psu' })
  expect(await traffic(bench)).toEqual([])
})
