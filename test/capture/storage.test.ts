import { readFileSync, rmSync, statSync, truncateSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { openCapture, repairCapture, summaryFileOf, writeCsv } from '../../src/main/capture/files'
import { CaptureWriter } from '../../src/main/capture/writer'
import { scratch } from '../support/scratch'

const HEADER = { startedAt: null, gapS: 1, channels: [{ name: 'i', unit: 'A', limit: null }] }
const framesOf = (time, values) => ({
  count: time.length,
  time: Float64Array.from(time),
  columns: [Float64Array.from(values)],
})
const ticks = (length, from = 0) => Float64Array.from({ length }, (_, index) => from + index / 1000)

async function saved(frames) {
  const file = path.join(scratch(), 'a.arrows')
  const writer = CaptureWriter.toFile(file, HEADER)
  writer.append(frames)
  await writer.close()
  return file
}

test('one sample in a million shows at every zoom, with or without the saved summary', async () => {
  const values = new Float64Array(1e6).fill(0.01)
  values[654_321] = 2
  const file = await saved(framesOf(ticks(1e6), values))
  for (const hasSummary of [true, false]) {
    if (!hasSummary) rmSync(summaryFileOf(file))
    const series = await openCapture(file)
    expect(series.info()).toMatchObject({ frames: 1e6, from: 0, to: 999.999 })
    for (let span = 2000; span > 0.001; span /= 3) {
      const [trace] = (await series.view(654.321 - span / 3, 654.321 + span / 2, 800)).traces
      expect(Math.max(...trace.value)).toBe(2)
      expect(trace.value.length).toBeLessThanOrEqual(1602)
    }
  }
})

test.each([5, 800])('statistics are exact for the span at %i pixels, and leave overloads out', async (columns) => {
  const values = Array.from({ length: 20_000 }, (_, index) => 1e7 + Math.sin(index) / 1000)
  values[5000] = 9.9e37
  const series = await openCapture(await saved(framesOf(ticks(20_000), values)))
  const inside = values
    .slice(1235, 17_001)
    .filter((value) => value < 1e30)
    .map((value) => value - 1e7)
  const mean = inside.reduce((a, b) => a + b) / inside.length
  const sd = Math.sqrt(inside.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (inside.length - 1))
  const { statistics } = (await series.view(1.2345, 17.0001, columns)).traces[0]
  expect(statistics).toMatchObject({ count: inside.length, max: 1e7 + Math.max(...inside) })
  expect(statistics.mean - 1e7).toBeCloseTo(mean, 7)
  expect(statistics.sd).toBeCloseTo(sd, 8)
})

test.each([4, 800])('a silence is a gap at %i pixels', async (columns) => {
  const time = [...ticks(2000), ...ticks(2000, 10)]
  const series = await openCapture(await saved(framesOf(time, time)))
  const [{ time: drawn, value }] = (await series.view(0, 12, columns)).traces
  expect(value.flatMap((each, index) => (each === null ? [Math.round(drawn[index])] : []))).toEqual([6])
})

test('a capture that was torn in mid-batch is mended to its last whole one', async () => {
  const file = await saved(framesOf(ticks(20_000), ticks(20_000)))
  truncateSync(file, statSync(file).size - 1000)
  expect((await repairCapture(file)).info().frames).toBe(16_384)
  expect(readFileSync(file).subarray(-8).toString('hex')).toBe('ffffffff00000000')
  expect((await openCapture(file)).info().frames).toBe(16_384)
})

test('a CSV has each value as it was, and nothing where a reading is missing', async () => {
  const file = await saved(framesOf([0, 0.5, 1], [0.1 + 0.2, NaN, -1e-7]))
  await writeCsv(file, await openCapture(file))
  expect(readFileSync(file.replace('.arrows', '.csv'), 'utf8')).toBe(
    '\ufefftime,i\n0,0.30000000000000004\n0.5,\n1,-1e-7\n',
  )
})

test('a live signal forgets its oldest frames, and shows its newest at once', async () => {
  const live = CaptureWriter.inMemory(HEADER, 300_000)
  live.append(framesOf(ticks(100_000), ticks(100_000)))
  expect((await live.view(99.99, 100, 100)).traces[0].value.at(-1)).toBe(99.999)
  await live.close()
  const { from, to } = live.info()
  expect(from).toBeGreaterThan(70)
  expect((await live.view(0, to, 800)).traces[0].statistics).toMatchObject({ min: from, max: 99.999 })
})

test('a file that is no capture is refused', async () => {
  await expect(openCapture(path.join(scratch({ 'a.arrows': 'time,i\n1,2\n' }), 'a.arrows'))).rejects.toThrow(
    'not a capture',
  )
})
