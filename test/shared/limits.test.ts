import fc from 'fast-check'
import { expect, test } from 'vitest'
import { judge, parseBand, parseLimit } from '../../src/shared/limit'
import { formatQuantity, parseDurationMs, parseQuantity, parseTyped } from '../../src/shared/quantity'

test.each([
  ['3.3 V ± 2 %', 3.234, 3.366],
  ['3.3V +/- 50 mV', 3.25, 3.35],
  ['-5 V ± 1%', -5.05, -4.95],
  ['3 V to 3.6 V', 3, 3.6],
  ['3 to 3.6 V', 3, 3.6],
  ['900 mV to 1.1 V', 0.9, 1.1],
  ['−12 V to −11 V', -12, -11],
  ['3–3.6\u00a0v', 3, 3.6],
  ['At most 10 mV', null, 0.01],
  ['at least 3', 3, null],
  ['3300 mV', 3.3, 3.3],
])('%s is %s to %s V', (text, min, max) => {
  expect(parseBand(text, 'V')).toMatchObject({ min, max, unit: 'V' })
})

test.each(['3.6 V to 3 V', '3,3 V', 'at most', '3 A to 4 A', '3.3 V ± -1 %', 'NaN', '1e999', '< 3 V', 'about 3 V'])(
  '%s is refused as a limit in volts',
  (text) => expect(() => parseBand(text, 'V')).toThrow(),
)

test('a percentage of a percentage is ambiguous', () => expect(() => parseLimit('90 % ± 2 %')).toThrow(/points/))

test.each([
  ['3.366 V', 'PASS'],
  ['3234 mV', 'PASS'],
  ['3.3661 V', 'FAIL'],
  ['3.3 A', 'INCONCLUSIVE'],
  ['3.3', 'INCONCLUSIVE'],
  ['3300 MV', 'INCONCLUSIVE'],
])('%s against 3.3 V ± 2 %% is %s', (reading, verdict) => {
  expect(judge(parseQuantity(reading), parseLimit('3.3 V ± 2 %')).verdict).toBe(verdict)
})

test('neither NaN nor infinity passes', () => {
  expect(judge({ value: NaN, unit: '' }, parseLimit('0 to 10')).verdict).toBe('INCONCLUSIVE')
  expect(judge({ value: Infinity, unit: '' }, parseLimit('at least 1')).verdict).toBe('INCONCLUSIVE')
})

test('a typed decimal comma is a decimal mark, unless it could group thousands', () => {
  expect(['3,3', '-0,66', '0,125', '3300 mV', '3,3 v'].map((text) => parseTyped(text, 'V').value)).toEqual([
    3.3, -0.66, 0.125, 3.3, 3.3,
  ])
  expect(() => parseTyped('1,234', 'V')).toThrow('could mean 1.234 or 1234')
  for (const text of ['', '1.234,5', '3 3', '3 A', '0x10']) expect(() => parseTyped(text, 'V')).toThrow()
})

test('times need a unit', () => {
  expect(['200 ms', '1.5s', '2 min', '8 h', '50 us'].map(parseDurationMs)).toEqual([
    200, 1500, 120_000, 28_800_000, 0.05,
  ])
  for (const text of ['200', '-1 s', '5 V']) expect(() => parseDurationMs(text)).toThrow('not a time')
})

test('a quantity survives being written and read', () => {
  const quantity = fc.record({
    value: fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
    unit: fc.constantFrom('', 'V', 'µA', 'kΩ', '°C', '%', 'mL/min'),
  })
  fc.assert(
    fc.property(quantity, (given) => void expect(parseQuantity(formatQuantity(given))).toEqual(given)),
    { seed: 1 },
  )
})
