import { describe, expect, test } from 'vitest'
import { parseTemplate, render } from '../../src/main/instruments/protocols/template'
import { hex, profileOf, talk } from './support'
import { fc } from '../support/seeded'

const chunks = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 })
const crc = (text) => render(parseTemplate(`${text} {crc16-modbus}`, null))

describe('binary', () => {
  const PROFILE = `protocol: binary
timeout: 200 ms
operations:
  co2: { class: read, query: "FF 01 86 00*5 {sum8-negated from 1}", reply: "FF 86 {value} ??*4 {sum8-negated from 1}", type: u16be }
  level: { class: write, send: "A5 {value} {xor8}", type: i16le, scale: 0.1, offset: -40, unit: °C }
  gain: { class: write, send: "[report=2] 01 {value}", type: f32be }
  speed: { class: write, send: "[control=vendor request=0x10 value={value}]", type: u16le }
  reset: { class: actuate, send: "[dtr={value}]", values: { on: "on", off: "off" } }
`
  // The check values of the CRC RevEng catalogue, over the digits 1 to 9.
  test.each([
    ['sum8', 'DD'],
    ['xor8', '31'],
    ['crc8', 'F4'],
    ['crc8-maxim', 'A1'],
    ['crc16-modbus', '37 4B'],
    ['crc16-ccitt', '29 B1'],
    ['crc16-xmodem le', 'C3 31'],
  ])('%s gives its check value', (name, check) => {
    expect(render(parseTemplate(`31 32 33 34 35 36 37 38 39 {${name}}`, null)).subarray(9)).toEqual(hex(check))
  })

  test('a reply is found after noise, however it is cut up', () =>
    fc.assert(
      fc.asyncProperty(chunks, fc.uint8Array({ max: 0xfe }), async (sizes, noise) => {
        const reply = Buffer.concat([noise, hex('FF 86 09 FF 86 02 60 47 00 00 00 D1')])
        const { read, received } = talk(PROFILE, () => reply, sizes)
        expect(await read('co2')).toBe(608)
        expect(received).toEqual([hex('FF 01 86 00 00 00 00 00 79')])
      }),
    ))

  test('a reply with a wrong checksum is no reading', async () => {
    await expect(talk(PROFILE, () => hex('FF 86 02 61 47 00 00 00 D1')).read('co2')).rejects.toThrow(/corrupt.*FF 86/)
  })

  test('values are packed and routed, and the wire text is the bytes sent', async () => {
    const { set, received, routes } = talk(PROFILE, () => {})
    expect(await set('level', '-40.2 °C')).toEqual(['A5 FE FF A4'])
    expect(await set('gain', '3.3')).toEqual(['[report=2] 01 40 53 33 33'])
    await set('speed', '300')
    await set('reset', 'off')
    expect(received).toEqual(['A5 FE FF A4', '01 40 53 33 33', '', ''].map(hex))
    expect(routes.slice(1)).toEqual([
      { kind: 'report', reportId: 2 },
      { kind: 'control', type: 'vendor', recipient: 'device', request: 16, value: 300, index: 0, length: 0 },
      { kind: 'lines', dtr: false },
    ])
  })

  test.each([
    ['level', '20.05'],
    ['level', '3236.8'],
    ['speed', '-1'],
    ['speed', '65536'],
    ['gain', '16777217'],
    ['gain', '1e39'],
  ])('%s refuses %s, and nothing is sent', async (name, value) => {
    const { set, received } = talk(PROFILE, () => {})
    await expect(set(name, value)).rejects.toThrow('cannot be sent exactly')
    expect(received).toEqual([])
  })
})

describe('Modbus RTU', () => {
  const IDENTITY = 'identity: { query: holding 0, expect: "7" }\n'
  const PROFILE = `protocol: modbus-rtu
timeout: 200 ms
operations:
  first: { class: read, query: holding 1 }
  second: { class: read, query: holding 2 }
`
  test('a reply is read however it is cut up', () =>
    fc.assert(
      fc.asyncProperty(chunks, async (sizes) => {
        const { read, received } = talk(PROFILE, () => crc('01 03 02 12 34'), sizes)
        expect(await read('first')).toBe(0x1234)
        expect(received).toEqual([hex('01 03 00 01 00 01 D5 CA')])
      }),
    ))

  test.each([
    ['another unit', crc('02 03 02 00 05'), 'not its reply'],
    ['a bad CRC', hex('01 03 02 00 05 00 00'), 'corrupt'],
    ['an exception', crc('01 83 02'), 'does not have that address'],
  ])('%s gives no reading', async (_, reply, message) => {
    await expect(talk(PROFILE, () => reply).read('first')).rejects.toThrow(message)
  })

  test.each([
    ['with an identity', IDENTITY, '00 05', 9],
    ['that equals the identity', IDENTITY, '00 07', 'out of step'],
    ['with no identity', '', '00 05', 'out of step'],
  ])('a very late reply %s never answers the next request', async (_, identity, stale, outcome) => {
    let owed = null
    const { protocol, signal, read } = talk(identity + PROFILE, (bytes, say) => {
      if (bytes[3] === 1) return void (owed = crc(`01 03 02 ${stale}`))
      const reply = crc(bytes[3] === 0 ? '01 03 02 00 07' : '01 03 02 00 09')
      if (owed) say(owed)
      setTimeout(say, 30, reply)
      owed = null
    })
    await protocol.identify(signal)
    await expect(read('first')).rejects.toThrow('No reply')
    expect(await read('second').catch((error) => /out of step/.exec(error.message)?.[0])).toBe(outcome)
  })

  test('the line is left silent between frames', async () => {
    const times = []
    const { read } = talk(`gap: 40 ms\n${PROFILE}`, () => (times.push(performance.now()), crc('01 03 02 00 01')))
    await read('first')
    await read('second')
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(40)
  })
})

test.each([
  ['binary', 'class: write, send: "A5 {value}"', 'has no type'],
  ['binary', 'class: write, send: "A5 {value}", type: u16', 'not a type'],
  ['binary', 'class: write, send: "A5 1"', 'not part of a frame'],
  ['binary', 'class: write, send: "A5 ??"', 'leaves a byte open'],
  ['binary', 'class: write, send: "[report=256] 00"', 'not right for report'],
  ['binary', 'class: write, send: "{value}", type: u8, values: { on: 256 }', 'does not fit'],
  ['binary', 'class: read, query: "A5"', 'has no reply'],
  ['modbus-rtu', 'class: read, query: "holding 1 = 5"', 'not a plain read'],
  ['modbus-rtu', 'class: read, send: "coil 1 = 1", query: coil 1', 'writes to the device'],
  ['modbus-rtu', 'class: write, send: "input 1 = {value}"', 'not a write'],
  ['modbus-rtu', 'class: read, query: holding 65536', 'not right for an address'],
  ['lines', 'class: write, send: "V {value}", save: true', 'cannot be saved'],
  ['lines', 'class: write, send: GO, opc: 1 s', 'does not use'],
  ['scpi', 'class: read, query: "CURV?", block: mean', 'what its samples are'],
])('a %s profile refuses { %s }', (protocol, operation, message) => {
  expect(() => profileOf(`protocol: ${protocol}\noperations:\n  x: { ${operation} }`)).toThrow(message)
})
