import { expect, test } from 'vitest'
import { joined } from '../../src/renderer/series/lanes'

const lane = (label, limit, values, statistics) => ({
  ...{ name: 'rail', unit: 'V', limit: limit && { text: limit } },
  lines: [{ label, colour: 0, points: values.map((y) => ({ x: y, y })), statistics }],
})
const first = [[1, 3], { count: 2, min: 1, max: 3, mean: 2, sd: Math.SQRT2 }]
const second = [[8], { count: 1, min: 8, max: 8, mean: 8, sd: 0 }]

test("a channel's captures make one line with a gap between them, and the statistics of all its samples", () => {
  const [{ lines }, ...others] = joined([lane('log', null, ...first), lane('log', null, ...second)])
  expect([lines[0].points.map(({ y }) => y), others]).toEqual([[1, 3, null, 8], []])
  expect(lines[0].statistics).toEqual({ count: 3, min: 1, max: 8, mean: 4, sd: expect.closeTo(Math.sqrt(13)) })
})

test('another device, or another limit, has a lane of its own', () => {
  const lanes = [lane('log', null, ...first), lane('psu', null, ...second), lane('log', 'at most 9 V', ...second)]
  expect(joined(lanes)).toHaveLength(3)
})
