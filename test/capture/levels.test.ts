import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openCapture, repairCapture, summaryFileOf } from '../../src/main/capture/files'
import { Levels, MemoryPages } from '../../src/main/capture/levels'
import { Snapshot } from '../../src/main/capture/snapshot'
import { SummaryFile } from '../../src/main/capture/summary-file'
import { CaptureWriter } from '../../src/main/capture/writer'
import { scratch } from '../support/scratch'

const HEADER = { startedAt: null, gapS: 1, channels: [{ name: 'i', unit: 'A', limit: null }] }
const newFile = () => path.join(scratch(), 'a.arrows')

/** Each frame follows a gap, and so is a block: few frames make many levels. Frame n is at 2n seconds, and holds n. */
function lone(count: number, from = 0) {
  const values = Float64Array.from({ length: count }, (_, index) => from + index)
  return { count, time: values.map((value) => 2 * value), columns: [values] }
}

async function saved(frames) {
  const file = newFile()
  const writer = CaptureWriter.toFile(file, HEADER)
  writer.append(frames)
  await writer.close()
  return file
}

async function expectFrames(series, first: number, last: number, columns = 20) {
  const { statistics, time } = (await series.view(2 * first, 2 * last, columns)).traces[0]
  expect(statistics).toMatchObject({ count: last - first + 1, min: first, max: last })
  expect(statistics.mean).toBeCloseTo((first + last) / 2, 6)
  expect(time).toEqual(time.toSorted((a, b) => a - b))
}

// A page of the first three levels fills at 256, 2,048 and 16,384 blocks.
test.each([1, 8, 9, 256, 257, 2048, 2049, 16_385, 40_000])('any span of %i blocks is exact', async (count) => {
  const file = await saved(lone(count))
  const written = readFileSync(summaryFileOf(file))
  const fromSummary = await openCapture(file)
  expect(fromSummary.info()).toMatchObject({ frames: count, from: 0, to: 2 * (count - 1) })
  for (const share of [0, 0.003, 0.21, 0.5]) {
    const first = Math.floor(count * share)
    for (const last of [first, Math.floor((first + count - 1) / 2), count - 1])
      await expectFrames(fromSummary, first, last)
  }
  rmSync(summaryFileOf(file))
  await expectFrames(await openCapture(file), 0, count - 1)
  await expectFrames(await repairCapture(file), 0, count - 1)
  expect(readFileSync(summaryFileOf(file)).subarray(256).equals(written.subarray(256))).toBe(true)
})

test('an empty capture opens', async () => {
  const { info, traces } = await (await openCapture(await saved(lone(0)))).view(0, 1, 800)
  expect([info.frames, traces]).toEqual([0, [{ time: [], value: [], statistics: null }]])
})

test('a span takes a few pages, however long it is', async () => {
  const pagesRead = async (count: number) => {
    const pages = new MemoryPages()
    const levels = new Levels(1, 1, pages)
    const { time, columns } = lone(count)
    levels.add(time, columns, count, 0, 1)
    await levels.save()
    const get = vi.spyOn(pages, 'get')
    let rows = 0
    const isWide = (page, at) => page[at + 1] - page[at] > (2 * count) / 500
    await new Snapshot(levels).walk(0, count, isWide, (page, at) => void (rows += page[at + 2]))
    expect(rows).toBe(count)
    return get.mock.calls.length
  }
  for (const count of [4000, 400_000]) expect(await pagesRead(count)).toBeLessThan(8)
})

test('a gap that is wider than a column is drawn, however high the nodes around it', async () => {
  const time = Float64Array.from({ length: 600_000 }, (_, n) => n / 1000 + (n < 345_678 ? 0 : 70))
  const series = await openCapture(await saved({ count: time.length, time, columns: [time] }))
  const [{ time: drawn, value }] = (await series.view(0, 670, 20)).traces
  expect(drawn.filter((_, index) => value[index] === null).map(Math.round)).toEqual([381])
})

test('a chart of a capture that is being written has each frame once', async () => {
  const writer = CaptureWriter.toFile(newFile(), HEADER)
  for (let taken = 0; taken < 50_000;) {
    writer.append(lone(10_000, taken))
    await expectFrames(writer, 0, (taken += 10_000) - 1, 2000)
  }
  await writer.close()
})

test('a live signal forgets the pages of the frames that it forgets', async () => {
  const live = CaptureWriter.inMemory(HEADER, 300_000)
  live.append(lone(100_000))
  await live.close()
  const first = live.info().from / 2
  expect(first).toBeGreaterThan(70_000)
  await expectFrames(live, first, 99_999)
  expect(await live.summary.page(0, 0)).toBeUndefined()
})

test.each([
  ['has no head, as after a kill', (file) => writeFileSync(file, readFileSync(file).fill(0, 0, 256))],
  ['is cut short', (file) => truncateSync(file, statSync(file).size - 96)],
])('a summary that %s is worked out again', async (_, damage) => {
  const file = await saved(lone(3000))
  damage(summaryFileOf(file))
  await expectFrames(await openCapture(file), 0, 2999)
})

test('a summary that cannot be written ends the capture, and its frames are kept', async () => {
  const append = vi.spyOn(SummaryFile.prototype, 'append').mockRejectedValue(new Error('no space left on the disk'))
  onTestFinished(() => append.mockRestore())
  const file = newFile()
  const writer = CaptureWriter.toFile(file, HEADER)
  writer.append(lone(3000))
  await writer.close()
  expect(writer.failure.message).toContain('no space left')
  await expectFrames(await openCapture(file), 0, 2999)
})

test('a version 1 summary is used as it is, and its signed bytes are left alone', async () => {
  // The first release wrote it: 300 blocks of two frames, which hold 0 to 599.
  const fixture = path.join(import.meta.dirname, '../fixtures/captures/version-1.arrows')
  const file = newFile()
  const files = (capture: string) => [capture, summaryFileOf(capture)]
  files(fixture).forEach((each, index) => cpSync(each, files(file)[index]))
  const add = vi.spyOn(Levels.prototype, 'add')
  onTestFinished(() => add.mockRestore())
  for (const series of [await openCapture(file), await repairCapture(file)]) {
    expect(series.info()).toMatchObject({ frames: 600, from: 0, to: 598.5 })
    for (const columns of [5, 2000]) {
      const { statistics } = (await series.view(2.25, 590, columns)).traces[0]
      expect(statistics).toMatchObject({ count: 588, min: 3, max: 590 })
    }
  }
  expect(add).not.toHaveBeenCalled()
  expect(files(file).map((each) => readFileSync(each))).toEqual(files(fixture).map((each) => readFileSync(each)))
})
