import { describe, expect, test } from 'vitest'
import { readPage } from '../../src/main/capture/table/page'
import { asked, bytesOf, chart, opened, read } from './support'

const channels = async (text, options = {}) => (await chart(text, options)).channels
const log = (cells, head = 'T (°C)') => [`t (s),${head}`, ...cells.map((cell, at) => `${at},${cell}`)].join('\n')

describe('a marker for no reading', () => {
  test.each([-9999, -999, -9999.9, '-9999.00', 9999, 999.9])('%s is asked about', async (marker) => {
    const text = log([20, marker, 22, marker, 21])
    expect(await asked(text)).toBe('Line 3, markers skip, markers keep')
    const { columns, notes } = await read(text, { markers: 'skip' })
    expect(columns[0].statistics).toMatchObject({ count: 3, min: 20, mean: 21, max: 22 })
    expect(notes).toEqual([expect.stringContaining('Markers for no reading left out of T: 2')])
    expect((await chart(text, { markers: 'skip' })).channels[0][2]).toEqual([20, null, 22, null, 21])
    expect((await read(text, { markers: 'keep' })).columns[0].statistics.count).toBe(5)
    expect((await opened(text)).notes.join()).toContain('taken as readings of T')
  })

  test.each([[[1013, 999, 1012]], [[-2000, -999, 1500]], [[0, 500, 999]], [[999, 999]], [[-40, -99, -41]]])(
    'is not seen in %j',
    async (cells) => expect(await asked(log(cells))).toBe('nothing'),
  )

  test('is left out only of the channels in which it stands apart', async () => {
    const { columns } = await read(log(['20,998,-999', '999,999,-999', '21,1000,-999'], 'T,p,dead'), {
      markers: 'skip',
    })
    expect(columns.map(({ statistics }) => statistics?.count)).toEqual([2, 3, undefined])
  })

  test('is known in another unit, and far down', async () => {
    expect(await asked(log(['1.2,V', '-9999,mV', '550,mV'], 'U,Unit'))).toBe('Line 3, markers skip, markers keep')
    expect(await asked(log([...Array(3000).fill(20), -9999]))).toBe('Line 3002, markers skip, markers keep')
  })
})

describe('channels with times of their own', () => {
  test.each([
    ['t1 (s),V1,t2 (s),V2', 't1', 't2'],
    ['Time (s),V1,Time (s),V2', 'Time', 'Time 2'],
    ['CH1 time,V1,CH2 time,V2', 'CH1 time', 'CH2 time'],
  ])('are charted against them: %s', async (head, first, second) => {
    const text = `${head}\n0,1,0,5\n1,2,10,6\n2,3,20,7\n`
    expect(await asked(text)).toBe(`, x ${first}, x ${second}, x row`)
    expect(await chart(text, { x: first })).toMatchObject({ time: [0, 1, 2], channels: [['V1', '', [1, 2, 3]]] })
    expect(await chart(text, { x: second })).toMatchObject({ time: [0, 10, 20], channels: [['V2', '', [5, 6, 7]]] })
    expect((await opened(text)).notes).toContain(`To chart V2, import the file again, against ${second}.`)
  })

  test.each([
    't1 (s),V1,t2 (ms),V2\n0,1,0,5\n1,2,1,6\n2,3,2,7',
    't1 (s),V1,t2 (s),V2\n0,1,0,5\n1,2,1,6\n,,2,7\n',
    't1,V1,t2,V2\n10:00:00,1,11:00:00,5\n10:00:01,2,11:00:01,6',
  ])('are asked about %#', async (text) => expect(await asked(text)).toBe(', x t1, x t2, x row'))

  test.each([
    't1 (s),V1,t2 (s),V2\n0,1,0,5\n1,2,1,6\n2,3,2,7',
    't1 (s),V1,t2 (s),V2\n0,1,0.02,5\n1,2,1.02,6\n2,3,2.02,7',
    't (s),V1,t_r (ns),V2\n0,1,12,5\n1,2,14,6\n2,3,11,7',
    'T1,V1,T2,V2\n20,1,30,5\n21,2,35,6\n22,3,40,7',
  ])('are not seen where one axis holds %#', async (text) => {
    expect((await channels(text)).at(-1)).toEqual(['V2', '', [5, 6, 7]])
  })
})

test('a range beside changing units is charted only when its unit is given', async () => {
  const text = log(['550,600,mV', '1.2,6,V'], 'Value,Range,Unit')
  const value = ['Value', 'mV', [550, 1200]]
  expect(await channels(text)).toEqual([value])
  expect((await read(text)).notes.join()).toContain('Value=Unit,Range=Unit')
  expect(await channels(text, { unit: 'Value=Unit,Range=Unit' })).toEqual([value, ['Range', 'mV', [600, 6000]]])
  expect(await channels(log(['1,6,V', '2,6,V'], 'Value,Range,Unit'))).toHaveLength(2)
})

describe.each([
  ['the Arduino IDE', (second) => `12:01:0${second}.345 -> `],
  ['Tera Term', (second) => `[2026-01-02 12:01:0${second}.345] `],
  ['Tera Term with the year last', (second) => `[Fri Jan 02 12:01:0${second}.345 2026] `],
])('a log of %s', (_, stamp) => {
  const stamped = (...lines) => lines.map((line, at) => `${stamp(at)}${line}\r\n`).join('')

  test.each([',', '\t', ';'])('has its times and its first column, parted by %j', async (delimiter) => {
    const text = stamped('3.30,0.10', '3.20,0.20', '3.10,0.30').replaceAll(',', delimiter)
    const { time, channels } = await chart(text)
    expect([time, ...channels.map((each) => each[2])]).toEqual([
      [0, 1, 2],
      [3.3, 3.2, 3.1],
      [0.1, 0.2, 0.3],
    ])
  })

  test('may have a header and messages', async () => {
    const text = stamped(
      'Booting',
      '',
      'ready',
      'U (V),I (A)',
      '3.3,0.1',
      'retrying',
      '3.2,0.2',
      'U (V),I (A)',
      '3.1,0.3',
    )
    expect(await chart(text)).toMatchObject({
      time: [0, 2, 4],
      channels: [
        ['U', 'V', [3.3, 3.2, 3.1]],
        ['I', 'A', [0.1, 0.2, 0.3]],
      ],
    })
    expect((await readPage(bytesOf(text), {}, { count: 1 })).rows[0].cells).toEqual(['time', 'U (V)', 'I (A)'])
    expect(await channels(stamped('U (V)', '3.3', 'retrying', '3.2'))).toEqual([['U', 'V', [3.3, 3.2]]])
  })

  test('that has no list of numbers says so', async () => {
    await expect(read(stamped('U=3.3 I=1', 'U=3.2 I=2'))).rejects.toThrow(
      'Line 2: after its time, "U=3.2 I=2" is no list of numbers.',
    )
  })
})

describe("a zone's name", () => {
  const zoned = (...times) => ['Time,V', ...times.map((time, at) => `${time},${at + 1}`)].join('\n')

  test('is applied', async () => {
    const text = zoned('2026-10-25 02:45:00 CEST', '2026-10-25 02:00:00 CET', '2026-10-25 02:15:00 CET')
    expect(await chart(text)).toMatchObject({ time: [0, 900, 1800], startedAt: '2026-10-25T00:45:00.000Z' })
    expect((await chart(zoned('01:59:00 CET', '03:00:00 CEST'))).time).toEqual([0, 60])
  })

  test('that several zones share is taken as written, and must not change', async () => {
    const first = '2026-03-08 01:58:00 CST'
    expect(await chart(zoned(first, '2026-03-08 01:59:00 CST'))).toMatchObject({
      time: [0, 60],
      startedAt: '2026-03-08T01:58:00.000',
    })
    await expect(read(zoned(first, '2026-03-08 03:00:00 CDT'))).rejects.toThrow(
      'Line 3: its zone changes from CST to CDT',
    )
  })
})

describe('a time in digits alone', () => {
  const timed = (head, times) => [`${head},V`, ...times.map((time) => `${time},1`)].join('\n')

  test.each([[[120058, 120059, 120100]], [['095958.5', '095959.5', '100000.5']], [[235958, 235959, 0]]])(
    'is asked about: %j',
    async (times) => {
      expect(await asked(timed('Time', times))).toBe('Line 4, clock hhmmss, clock number')
      expect((await chart(timed('Time', times), { clock: 'hhmmss' })).time).toEqual([0, 1, 2])
      expect((await chart(timed('Time (HHMMSS)', times))).time).toEqual([0, 1, 2])
    },
  )

  test('may be a number, or go with a date', async () => {
    expect((await chart(timed('Time', [120059, 120100]), { clock: 'number' })).time).toEqual([120059, 120100])
    const dated = timed('Date,Time', ['20261230,235959', '20261231,000000'])
    expect(await chart(dated, { clock: 'hhmmss' })).toMatchObject({
      time: [0, 1],
      startedAt: '2026-12-30T23:59:59.000',
    })
  })

  test.each([
    ['Time (ms)', [120059, 120100]],
    ['millis', [120059, 120100]],
    ['Time', [120059, 120060, 120100]],
    ['Time', [0, 100, 200]],
    ['Frequency', [10000, 20000]],
  ])('is not seen under %s in %j', async (head, times) => expect(await asked(timed(head, times))).toBe('nothing'))
})

test('readings out of range stand beside the figures that lack them', async () => {
  const { columns, notes } = await read('Serial,Leak (uA),U\nA1,>500,3\nA2,1.5,OL\nA3,<0.1,3\nA4,<0.1,\nA5,2,3\n')
  expect(columns).toMatchObject([
    { statistics: { count: 2, max: 2 }, leftOut: { count: 3, cells: ['>500', '<0.1'] } },
    { statistics: { count: 3 }, leftOut: { count: 1, cells: ['OL'] } },
  ])
  expect(notes[0]).toMatch(/^Readings out of range, not in the min, mean or max of Leak: 3 /)
})
