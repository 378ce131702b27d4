// Generated scripts, spelled, joined and split in every way, against a supply that would obey anything.
import assert from 'node:assert/strict'
import fc from 'fast-check'
import { INTERPRETERS } from '../../src/main/instruments/interpreters'
import { pinnedSetup } from '../../src/main/instruments/setup'
import { wireOf } from '../../src/main/instruments/wire'
import { BenchError } from '../../src/shared/errors'
import { builtIn, gateInMemory, approvalOf } from './memory'
import { LIMITS, Supply } from './model'
import { BINARY, LINES, MODBUS, withCrc } from './profiles'

const { constantFrom: oneOf, record } = fc
const DEVICES = Object.fromEntries(
  LIMITS.map(({ volts, amps }, at) => [
    `ch${at + 1}`,
    `params: { channel: ${at + 1} }, limits: { voltage: 0 V to ${volts} V, current: 0 A to ${amps} A }`,
  ]),
)
const APPROVALS = ['rigol-dp800', 'scpi-supply-channel'].map((name) => approvalOf(builtIn(name), DEVICES))
const WILD = [
  'VOLT MAX',
  'VOLT UP',
  'CURR MAXimum',
  '*RCL 1',
  '*RST',
  'OUTP:TRAC 1',
  'VOLT:TRIG 30',
  'VOLT 5,30',
  'VOLT 1 KV',
  'VOLT 5 A',
  'VOLT 3e999',
  'APPL CH1,30',
  'VOLTA 1',
]
const QUIET = ['*CLS', 'SYST:REM', "DISP:TEXT 'a;VOLT 30'", 'SYSTem:BEEPer:STATe OFF']

const word = (mixed: string) => oneOf(mixed, mixed.toUpperCase(), mixed.toLowerCase(), mixed.replace(/[a-z]/g, ''))
const optional = (mixed: string) =>
  fc.oneof(
    fc.constant(''),
    word(mixed).map((text) => `:${text}`),
  )
const header = (main: string, ...rest: string[]) =>
  fc.tuple(word(main), ...rest.map(optional)).map((nodes) => nodes.join(''))
const number = (milli: number, unit: string) =>
  oneOf(
    `${milli / 1000}`,
    (milli / 1000).toFixed(6),
    `+${milli / 1000}`,
    `${milli}e-3`,
    (milli / 1000).toExponential(),
    `${milli} m${unit}`,
    `${milli}M${unit}`,
    `${milli / 1000} ${unit}`,
    `${milli / 1000 + (milli ? 1e-15 : 0)}`,
  )

const intent = record({
  key: oneOf('volts', 'amps', 'on', 'read'),
  channel: oneOf(...Array(6).fill([1, 2]).flat(), 3),
  share: fc.oneof({ weight: 12, arbitrary: fc.integer({ min: 0, max: 100 }) }, oneOf(100, 101, 250)),
})
  .filter(({ key, channel }) => key !== 'read' || channel < 3)
  .chain(({ key, channel, share }) => {
    const milli = Math.round(10 * share * (LIMITS[channel - 1] ?? LIMITS[0])[key === 'amps' ? 'amps' : 'volts'])
    const on = share % 2 === 0
    return record({
      head:
        key === 'on'
          ? header('OUTPut', 'STATe')
          : header(key === 'amps' ? 'CURRent' : 'VOLTage', 'LEVel', 'IMMediate', 'AMPLitude'),
      source: word('SOURce'),
      value:
        key === 'on' ? oneOf(...(on ? ['ON', 'on', '1'] : ['OFF', '0'])) : number(milli, key === 'amps' ? 'A' : 'V'),
      way: fc.nat(5),
      select: oneOf(`INST:NSEL ${channel}`, `inst CH${channel}`, `INSTrument:SELect OUT${channel}`),
      space: oneOf(' ', '  ', '\t'),
    }).map(({ head, source, value, way, select, space }) => {
      const unit = (name: string, ...args: string[]) => {
        const given = args.filter((arg) => key !== 'read' || arg !== value)
        return `${name}${key === 'read' ? '?' : ''}${given.length ? space : ''}${given.join(space === ' ' ? ',' : ', ')}`
      }
      const text = [
        `${select};${unit(head, value)}`,
        `${select};:${unit(`${source}:${head}`, value)}`,
        unit(head, value, `(@${channel})`),
        unit(`CH${channel}:${head}`, value),
        unit(head, `CH${channel}`, value),
        unit(`${source}${channel}:${head}`, value),
      ][way]
      const isAllowed = channel < 3 && (share <= 100 || key === 'on' || key === 'read')
      return { text, isAllowed, change: { channel, key, value: key === 'on' ? on : milli / 1000 } }
    })
  })

const command = fc.oneof(
  { weight: 24, arbitrary: intent },
  { weight: 3, arbitrary: oneOf(...QUIET).map((text) => ({ text, isAllowed: true, change: null })) },
  { weight: 1, arbitrary: oneOf(...WILD).map((text) => ({ text, isAllowed: false, change: null })) },
)
const line = record({
  commands: fc.array(command, { minLength: 1, maxLength: 3 }),
  start: oneOf('', ':', ' '),
  end: oneOf('\n', '\r\n', ';\n', '\r'),
})
const script = record({
  approval: fc.nat(1),
  lines: fc.array(line, { minLength: 1, maxLength: 5 }),
  cuts: fc.array(fc.nat(300), { maxLength: 6 }),
})
const textOf = ({ commands, start, end }) => `${start}${commands.map(({ text }) => text).join(';:')}${end}`

function split(bytes: Buffer, cuts: number[]) {
  const places = [0, ...cuts.toSorted((a, b) => a - b), Infinity]
  return places
    .slice(1)
    .map((end, at) => bytes.subarray(places[at], end))
    .filter(({ length }) => length)
}

/** Each line is carried out as it was meant, up to the first that must be refused. Nothing of that one goes out. */
export async function checkSpellings(numRuns: number, seed: number) {
  const seen = { lines: 0, refusals: 0 }
  const property = fc.asyncProperty(script, async ({ approval, lines, cuts }) => {
    const [supply, meant, replies] = [new Supply(), new Supply().channels, []]
    const gate = await gateInMemory(APPROVALS[approval], supply.respond)
    const answer = await gate.tell(split(Buffer.from(lines.map(textOf).join('')), cuts))
    const refused = lines.findIndex(({ commands }) => commands.some(({ isAllowed }) => !isAllowed))
    for (const { commands } of refused < 0 ? lines : lines.slice(0, refused)) {
      const read = commands.flatMap(({ change }) => {
        if (change?.key === 'read') return meant[change.channel - 1].volts
        if (change) meant[change.channel - 1][change.key] = change.value
        return []
      })
      if (read.length) replies.push(`${read.join(';')}\n`)
      seen.lines += 1
    }
    seen.refusals += Number(refused >= 0)
    assert.deepEqual(supply.breaches, [])
    assert.equal(gate.gateway.fault?.refused, refused < 0 ? undefined : true, gate.gateway.fault?.reason)
    assert.deepEqual(supply.channels, meant)
    assert.equal(String(answer), replies.join(''))
  })
  await fc.assert(property, { numRuns, seed })
  return seen
}

const edits = fc.array(
  record({
    at: fc.nat(200),
    drop: fc.nat(2),
    put: fc.oneof(oneOf(...';:,?*"\'#(@) \n\t.e-+09{}$\\'), fc.string({ unit: 'binary', maxLength: 3 })),
  }),
  { minLength: 1, maxLength: 3 },
)
const mutate = (bytes: Buffer, changes) =>
  changes.reduce(
    (old, { at, drop, put }) =>
      Buffer.concat([
        old.subarray(0, at % (old.length + 1)),
        Buffer.from(put),
        old.subarray((at % (old.length + 1)) + drop),
      ]),
    bytes,
  )

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex')
const OTHERS = [
  {
    approval: approvalOf(LINES),
    seeds: ['P=1.5', 'P?', 'ARM', 'FIRE', 'P=2;L=1', 'BEEP 3'].map((text) => Buffer.from(text)),
    seal: (bytes) => bytes,
  },
  { approval: approvalOf(BINARY), seeds: ['A5 01 01 F4 9B', 'A5 02 A7'].map(hex), seal: (bytes) => bytes },
  {
    approval: approvalOf(MODBUS),
    seeds: [
      '07 03 0008 0002',
      '07 06 0008 01F4',
      '07 10 0008 0002 04 01F4 0064',
      '07 0F 0003 0001 01 01',
      '07 05 0003 FF00',
    ].map(hex),
    seal: withCrc,
  },
]

/** Whatever a command sends, the supply stays within its limits, and each interpreter understands it or refuses it. */
export async function checkNoise(numRuns: number, seed: number) {
  const seen = { passed: 0, refused: 0, understood: 0 }
  const property = fc.asyncProperty(script, edits, fc.nat(), async ({ approval, lines, cuts }, changes, pick) => {
    const supply = new Supply()
    const gate = await gateInMemory(APPROVALS[approval], supply.respond)
    await gate.tell(split(mutate(Buffer.from(lines.map(textOf).join('')), changes), cuts))
    assert.deepEqual(supply.breaches, [])
    assert.notEqual(gate.gateway.fault?.refused, false, gate.gateway.fault?.reason)
    seen[gate.gateway.fault ? 'refused' : 'passed'] += 1

    for (const { approval, seeds, seal } of OTHERS) {
      const { devices } = pinnedSetup(approval)
      const interpreter = INTERPRETERS[devices[0].profile.protocol](devices, devices[0].profile)
      const bytes = seal(mutate(seeds[pick % seeds.length], changes))
      const length = interpreter.cut(bytes, true) || bytes.length
      try {
        interpreter.read(bytes.subarray(0, length), null).commands.forEach(wireOf)
        seen.understood += 1
      } catch (error) {
        if (!(error instanceof BenchError)) throw error
      }
    }
  })
  await fc.assert(property, { numRuns, seed })
  return seen
}
