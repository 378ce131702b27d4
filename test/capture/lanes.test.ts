import { expect, test } from 'vitest'
import { parseBand } from '../../src/shared/limit'
import { breaks, joined, lanesOf } from '../../src/renderer/series/lanes'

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

test('captures that are compared keep their own limits, also in another unit', () => {
  const placed = (unit, limit, max) => ({
    source: `${unit} ${limit}`,
    offsetS: 0,
    view: {
      info: { channels: [{ name: 'rail', unit, limit: limit && parseBand(limit, unit) }] },
      traces: [{ time: [0], value: [max], statistics: { count: 1, min: max, max, mean: max, sd: 0 } }],
    },
  })
  const judged = (...sources) => {
    const [{ limit, lines }] = lanesOf(sources, true)
    return [limit?.text, ...lines.map((line) => breaks(line.limit, line.statistics))]
  }
  const wide = placed('V', 'at most 3.6 V', 3.5)
  expect(judged(wide, placed('mV', 'at most 3.4 V', 3500))).toEqual([undefined, false, true])
  expect(judged(wide, placed('V', null, 9))).toEqual([undefined, false, false])
  expect(judged(wide, placed('mV', 'at most 3600 mV', 3600))).toEqual(['at most 3.6 V', false, false])
})
