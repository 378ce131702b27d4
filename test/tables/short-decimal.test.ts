import fc from 'fast-check'
import { expect, test } from 'vitest'
import { shortDecimal } from '../../src/main/capture/table/short-decimal'

test('the quick reading of a number gives what Number gives, or leaves it to that', () => {
  const texts = fc.oneof(
    fc.stringMatching(/^-?\d{0,9}\.?\d{0,9}([eE][+-]?[012]?\d)?\r?$/),
    fc.stringMatching(/^[-+.,e\d x\r]{0,8}$/),
  )
  let read = 0
  const agrees = (text: string) => {
    const value = shortDecimal(text, 46, 0)
    read += Number(!Number.isNaN(value))
    return Number.isNaN(value) || Object.is(value, Number(text) + 0)
  }
  fc.assert(fc.property(texts, agrees), { numRuns: 20_000, seed: 1 })
  expect(read).toBeGreaterThan(5000)
  expect([shortDecimal('3,301', 44, -3), shortDecimal('3.3', NaN, 0), shortDecimal('', 46, 0)]).toEqual([
    0.003301,
    NaN,
    NaN,
  ])
})
