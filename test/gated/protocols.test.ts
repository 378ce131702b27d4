import { describe, expect, test } from 'vitest'
import { INTERPRETERS } from '../../src/main/instruments/interpreters'
import { pinnedSetup } from '../../src/main/instruments/setup'
import { builtIn, gateInMemory, approvalOf } from './memory'
import { Supply } from './model'
import { BINARY, LINES, MODBUS, withCrc } from './profiles'
import { checkNoise, checkSpellings } from './properties'

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
const linesOf = (gate) =>
  gate.received.map((bytes) => String(bytes).trim()).filter((line) => !/IDN|ERR|ID\?/.test(line))

test('generated scripts do what they say, or are refused before any of the line goes out', async () => {
  const { lines, refusals } = await checkSpellings(500, 1)
  expect(lines).toBeGreaterThan(500)
  expect(refusals).toBeGreaterThan(100)
})

test('noise never takes the supply outside a limit', async () => {
  const { passed, refused, understood } = await checkNoise(500, 1)
  expect(Math.min(passed, refused, understood)).toBeGreaterThan(5)
})

describe('SCPI', () => {
  const CHANNELS = { a: 'params: { channel: 1 }, limits: { voltage: 0 V to 12 V }', b: 'params: { channel: 2 }' }
  const approval = approvalOf(builtIn('scpi-supply-channel'), CHANNELS)
  const select = (channel, ...texts) => texts.map((text) => `INST:NSEL ${channel};:${text}`)

  test.each([
    [':APPly 3.3,0.5', select(1, 'VOLT 3.3', 'VOLT?', 'OUTP?', 'CURR 0.5', 'CURR?'), ''],
    ['VOLT 1, (@1:2)', [...select(1, 'VOLT 1', 'VOLT?'), ...select(2, 'VOLT 1', 'VOLT?')], ''],
    ['MEAS:VOLT? (@2,1)', [...select(2, 'MEAS:VOLT?'), ...select(1, 'MEAS:VOLT?')], '0,0\n'],
    ['MEAS:VOLT?;CURR?', select(1, 'MEAS:VOLT?', 'MEAS:CURR?'), '0;0\n'],
    ['SOUR2:VOLT 1;CURR 0.1', select(2, 'VOLT 1', 'VOLT?', 'CURR 0.1', 'CURR?'), ''],
    ['VOLT 1.66666666', select(1, 'VOLT 1.667', 'VOLT?'), ''],
    ['inst:nsel 2;:meas:powe?', ['INST:NSEL 2', 'MEAS:POWE?'], '1\n'],
    ['INST CH2;:INST:NSEL?', [], '2\n'],
    ['status:queue:clear;:stat:pres;:*CLS;', ['*CLS'], ''],
    ['SYST:BEEP:STAT?;*OPC?', ['*OPC?'], '0;1\n'],
  ])('%s', async (line, sent, answer) => {
    const gate = await gateInMemory(approval, new Supply().respond)
    expect(String(await gate.tell([`${line}\n`]))).toBe(answer)
    expect([linesOf(gate), gate.gateway.fault]).toEqual([sent, null])
  })

  test.each([
    ['VOLT 12.0004', '12.0004 V is outside the limit'],
    ['VOLT:LEV 1;CURR 2', 'no such operation'],
    ['VOLT 500M', 'not a plain value'],
    ['OUTP 2', 'not a plain value'],
    ['INST:NSEL 3;:OUTP ON', 'channel 3'],
    ['SOUR1:VOLT 1,(@2)', 'two different channels'],
    ['*RST', 'resets every setting'],
    ['*TST?', 'no such operation'],
    ['ARB:DATA #15\x01\x02', 'cannot be read as SCPI'],
    ['*CLS;'.repeat(65), 'over 64'],
  ])('refuses %j', async (line, reason) => {
    const gate = await gateInMemory(approval, new Supply().respond)
    await gate.tell([`${line}\n`])
    expect([linesOf(gate), gate.gateway.fault?.refused, gate.gateway.fault?.reason]).toEqual([
      [],
      true,
      expect.stringContaining(reason),
    ])
  })

  test("a device's own endpoint starts on its channel, and a selection outlasts a connection", async () => {
    const supply = new Supply()
    const gate = await gateInMemory(approval, supply.respond)
    await gate.tell(['VOLT 2\n'], 'b')
    await gate.tell(['INST:NSEL 2\n'])
    await gate.tell(['CURR 0.2\n'])
    expect(supply.channels.slice(0, 2)).toMatchObject([
      { volts: 0, amps: 0 },
      { volts: 2, amps: 0.2 },
    ])
  })

  test('a block comes back whole, and housekeeping cannot stand in for a limited setting', async () => {
    const profile = `version: 1\nprotocol: scpi\ntimeout: 20 s\nerrors: none
operations:
  voltage: { class: write, send: "VOLT {value}", unit: V }
  mean: { class: read, query: "CURV?", block: mean, type: u8 }
gated: { harmless: "WAVeform:*?", housekeeping: ["VOLTage:*", "WAVeform:*"] }`
    const block = Buffer.concat([Buffer.from('#510000'), Buffer.alloc(10_000, '\n;\xff', 'latin1'), Buffer.from('\n')])
    const gate = await gateInMemory(approvalOf(profile), (bytes, say) => {
      if (bytes.includes('?')) for (const [from, to] of [[0, 3], [3, 5000], [5000]]) say(block.subarray(from, to))
    })
    expect(await gate.tell([':wav:sour CHANnel1\n', ':WAV:DATA?\n', 'CURV?\n'])).toEqual(Buffer.concat([block, block]))
    await gate.tell(['VOLT MAX\n'])
    expect([linesOf(gate), gate.gateway.fault.refused]).toEqual([['WAV:SOUR CHANnel1', 'WAV:DATA?', 'CURV?'], true])
  })

  test("a load's mode goes out with its level, and it does not come on with a mode that has not", async () => {
    const respond = (bytes, say) =>
      bytes.includes('?') && say({ '*IDN?\n': 'A,B\n', 'CURR?\n': '1\n', 'FUNC?\n': 'CURR\n' }[bytes] ?? '0\n')
    const whole = await gateInMemory(approvalOf(builtIn('scpi-load')), respond)
    await whole.tell(['SOUR:FUNCtion CURRent\n', 'CURR 1\n'])
    expect(linesOf(whole).filter((line) => !line.includes('?'))).toEqual(['FUNC CURR', 'CURR 1'])
    const half = await gateInMemory(approvalOf(builtIn('scpi-load')), respond)
    await half.tell(['FUNC CURR\n', 'INP ON\n'])
    expect([linesOf(half), half.gateway.fault.reason]).toEqual([[], expect.stringContaining('begun and not finished')])
  })
})

describe('lines', () => {
  function laser() {
    let power = '0'
    return gateInMemory(approvalOf(LINES, { dev: 'limits: { power: 0 mW to 5 mW }' }), (bytes, say) => {
      const line = String(bytes).trim()
      power = /^P=(.*)/.exec(line)?.[1] ?? power
      say(`${{ 'ID?': 'LASER 1', 'P?': power, 'HOURS?': ' 12 h ' }[line] ?? 'OK'}\r\n`)
    })
  }

  test('the client gets its own acknowledgements and replies, and none of the checks', async () => {
    const gate = await laser()
    const answer = await gate.tell([
      'ID?\r',
      'POWER 1.500\n',
      'P?\r\n',
      'HOURS?\r\n',
      'BEEP 02\r\n',
      'ARM\r\n',
      'FIRE\r\n',
    ])
    expect(String(answer)).toBe('LASER 1\r\nOK\r\n1.50\r\n 12 h \r\nOK\r\nOK\r\nOK\r\n')
    expect(linesOf(gate).filter((line) => line !== 'P?')).toEqual(['P=1.50', 'HOURS?', 'BEEP 2', 'ARM', 'FIRE'])
  })

  test.each(['P=6', 'P=1;P=6', 'p=1', 'FIRE', 'L=2', 'P=1e3', 'BEEP 1;P=9'])('refuses %s', async (line) => {
    const gate = await laser()
    await gate.tell([`${line}\r\n`])
    expect([linesOf(gate), gate.gateway.fault.refused]).toEqual([[], true])
  })

  test('what the device says unasked is passed on', async () => {
    const gate = await laser()
    gate.say('INTERLOCK\r\n')
    expect(String(gate.heard())).toBe('INTERLOCK\r\n')
  })
})

test("a stream loses no frame to Benchgate's checks, and shows none of their replies", async () => {
  const profile = `version: 1\nprotocol: stream\ntimeout: 200 ms\nchannels: [{ name: a }, { name: b }]
operations:
  rate: { class: write, send: "RATE {value}", readback: "RATE?", reply: "rate {value}", unit: Hz }`
  const gate = await gateInMemory(approvalOf(profile), (bytes, say) => {
    for (const piece of bytes.includes('?') ? ['4\n5,6\nra', 'te 10\n7,', '8\n'] : ['1,2\n3,']) say(piece)
  })
  const client = gate.client()
  gate.heard()
  client.receive(Buffer.from('RATE 10\n'))
  await expect.poll(() => linesOf(gate)).toEqual(['RATE 10', 'RATE?'])
  await gate.gateway.finish()
  // Both of the open connections hear each frame.
  expect(new Set(String(gate.heard()).match(/\d|[a-z]/g))).toEqual(new Set('12345678'))
})

test('a binary frame is read by its template, and its reply goes back with the bytes that the profile ignores', async () => {
  const gate = await gateInMemory(approvalOf(BINARY, { dev: 'limits: { speed: 0 rpm to 50 rpm }' }), (bytes, say) =>
    say(bytes[1] === 1 ? hex('06') : hex('5A 00 10 33 9D')),
  )
  expect(await gate.tell([hex('A5 01 01'), hex('F4 9B A5 02 A7')])).toEqual(hex('06 5A 00 10 33 9D'))
  await gate.tell([hex('A5 01 01 F5 9C')])
  expect([gate.received, gate.gateway.fault.reason]).toEqual([
    [hex('A5 01 01 F4 9B'), hex('A5 02 A7')],
    expect.stringContaining('50.1 rpm is outside'),
  ])
})

test.each([
  ['a second register over its limit', '07 10 0008 0002 04 01F4 0FA0', '4 A is outside'],
  ['a register that the profile lacks', '07 10 0009 0002 04 0001 0001', 'no such operation'],
  ['a read past what is harmless', '07 03 0008 0005', 'no such operation'],
  ['a broadcast', '00 06 0008 0001', 'unit 0'],
  ['a masked write', '07 16 0008 0000 FFFF', 'function 22'],
])('Modbus refuses %s', async (_, frame, reason) => {
  const gate = await gateInMemory(approvalOf(MODBUS, { dev: 'limits: { current: 0 A to 1 A }' }), () => {})
  await gate.tell([withCrc(hex(frame))])
  expect([gate.received, gate.gateway.fault.reason]).toEqual([[], expect.stringContaining(reason)])
})

test('Modbus refuses a frame that is cut short, though its CRC is right', () => {
  const { devices } = pinnedSetup(approvalOf(MODBUS, { dev: 'limits: { current: 0 A to 1 A }' }))
  const interpreter = INTERPRETERS[devices[0].profile.protocol](devices, devices[0].profile)
  for (const frame of ['07 06', '07 03 0008', '07 10 0008 0002 04 01F4'])
    expect(() => interpreter.read(withCrc(hex(frame)), null), frame).toThrow('cut short')
})
