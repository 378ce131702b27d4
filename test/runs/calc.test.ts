import { expect, test } from 'vitest'
import { parseCondition, parseFormula } from '../../src/main/procedure/calc'
import { declare, Values } from '../../src/main/procedure/names'

const UNITS = { names: new Map() }
const VALUES = new Values()
const NAMES = {
  a: [5, 'V'],
  b: [4, 'V'],
  i: [20, 'mA'],
  j: [2, 'A'],
  t: [2, 'h'],
  hot: [60, '°C'],
  cold: [25, '°C'],
  n: [30, ''],
  lost: [NaN, 'V'],
}
for (const [name, [value, unit]] of Object.entries(NAMES)) VALUES.set(declare(UNITS, name, unit), value)
VALUES.set(declare(UNITS, 'fan', '', { keys: ['yes', 'no'] }), 'yes')
VALUES.set(declare(UNITS, 'firmware', ''), 'v2')

test.each([
  ['a - b', 'mV', 1000],
  ['abs(a - 3.3)', 'mV', 1000],
  ['a * i', 'W', 0.001],
  ['a / i', 'Ω', 1000],
  ['(a - b) / b', '%', 100],
  ['(a - b) / b', 'ppm', 1000000],
  ['i ** 2 * (a / j)', 'W', 0.000001],
  ['a / j', 'mV/A', 1000],
])('%s is not passed off as %s', (text, unit, factor) => {
  expect(() => parseFormula(text, unit, UNITS)).toThrow(
    expect.objectContaining({ next: `Write it as "(${text}) * ${factor}".` }),
  )
})

test.each([
  ['(a - b) * 1000', 'mV', 1000],
  ['a * i', 'mW', 100],
  ['a / i', 'kΩ', 0.25],
  ['100 * b / a', '%', 80],
  ['i * t', 'mAh', 40],
  ['hot - cold', 'K', 35],
  ['100 * b * j / (12 * j)', '%', 33.3333333333],
  ['b / 0.1', 'A', 40],
  ['b * 1000', 'mA', 4000],
  ['a * j / 1000', 'A', 0.01],
  ['(hot - cold) / (a * j)', '°C/W', 3.5],
  ['sqrt(a ** 2 - b ** 2)', 'V', 3],
  ['20 * log10(a / a)', 'dB', 0],
  ['max(a, b)', 'V', 5],
  ['a - 50 mV', 'V', 4.95],
  ['b / 0.1 Ω', 'A', 40],
  ['a * 1e-3 + 2E3', 'V', 2000.005],
  ['n * 0.1', 'V', 3],
  ['a / 2 - 1 V', 'V', 1.5],
])('%s is in %s', (text, unit, value) => {
  expect(parseFormula(text, unit, UNITS)(VALUES)).toBe(value)
})

test('volts are not compared with milliamperes', () => {
  expect(() => parseFormula('max(a, i)', '', UNITS)).toThrow('This compares V and mA.')
})

test.each([
  ['a * j', 'V', 'comes out as W, not as V'],
  ['a / j', 'W', 'comes out as Ω, not as W'],
  ['a * j * 1000', 'mV', 'comes out as W, not as mV'],
  ['a / b', 'V', 'comes out as a plain ratio, not as V'],
  ['a * j / (12 V)', '%', 'comes out as A, not as %'],
  ['a - b', 'A', 'comes out as V, not as A'],
  ['a + a * j', 'V', 'This adds or subtracts V and W.'],
  ['a * j - b * i', 'W', 'differ by a factor of 0.001'],
  ['2 a', 'V', 'lacks an operator'],
  ['a * 0.5 - 50 mV', 'V', 'whose unit is not known'],
  ['i * 2 + 1 A', 'A', 'whose unit is not known'],
])('%s in %s is a fault', (text, unit, message) => {
  expect(() => parseFormula(text, unit, UNITS)).toThrow(message)
})

test.each([
  ['a > 4900 mV', true],
  ['i >= 0.021 A', false],
  ['a * j > 9000 mW', true],
  ['n % 10 == 0 and fan == yes', true],
  ['n == 1 or fan != "yes"', false],
  ['firmware == "v2"', true],
  ['a - 4.9 == 0.1', true],
  ['lost > 1 V', null],
  ['lost != 1 V', null],
  ['firmware > 1', null],
  ['fan == no and lost > 1', false],
])('the condition %s is %s', (text, holds) => {
  expect(parseCondition(text, UNITS).holds(VALUES)).toBe(holds)
})

test.each([
  ['fan == yess', '"fan" is never yess.'],
  ['fan == true', '"fan" is never true.'],
  ['a == "5"', 'is no word'],
  ['a > 3 A', 'This compares V and A.'],
  ['a', 'This is not a condition.'],
])('the condition %s is a fault', (text, message) => {
  expect(() => parseCondition(text, UNITS)).toThrow(message)
})
