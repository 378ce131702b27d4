import { expect, test } from 'vitest'
import { parseFormula } from '../../src/main/procedure/calc'

const UNITS = new Map(Object.entries({ a: 'V', b: 'V', i: 'mA', t: 'h', hot: '°C', cold: '°C' }))
const VALUES = new Map(Object.entries({ a: 5, b: 4, i: 20, t: 2, hot: 60, cold: 25 }))

test.each([
  ['a - b', 'mV', 1000],
  ['abs(a - 3.3)', 'mV', 1000],
  ['a * i', 'W', 0.001],
  ['a / i', 'Ω', 1000],
  ['(a - b) / b', '%', 100],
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
])('%s is in %s', (text, unit, value) => {
  expect(parseFormula(text, unit, UNITS)(VALUES)).toBe(value)
})

test('volts are not compared with milliamperes', () => {
  expect(() => parseFormula('max(a, i)', '', UNITS)).toThrow('This compares V and mA.')
})
