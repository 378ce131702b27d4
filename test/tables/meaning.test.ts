import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { asked, chart, opened, read } from './support'

const values = async (text, options = {}) => (await chart(text, options)).traces[0].value
const instrument = (name) => readFileSync(new URL(`../fixtures/files/instruments/${name}`, import.meta.url), 'utf8')

const TOP = 't (s),U (V)\n0,3.3\n1,3.31\n2,3.29\n'
const segment = (unit, step, ...rows) =>
  `\nChannels\t1\nY_Unit_Label\t${unit}\nX0\t0\nDelta_X\t${step}\n***End_of_Header***\nX_Value\tRail\n${rows.join('\n')}\n`
const lvm = (times, ...segments) => `LabVIEW Measurement\nWriter_Version\t2\nX_Columns\t${times}\n${segments.join('')}`

describe('a line between the rows', () => {
  test.each([
    `${TOP},mV\n3,3300\n4,3310`,
    `${TOP}[ms],[mV]\n3000,3300\n4000,3.31 V`,
    `${TOP}Unit,mV\n3,3300\nt (s),U (V)\n4,3.31`,
    't (s),U\n,V\n0,3.3\n1,3.31\n2,3.29\nt (s),U\n,mV\n3,3300\nt (s),U\n,V\n4,3.31',
    lvm(
      'One',
      segment('Volts', 1, '0\t3.3', '1\t3.31'),
      segment('mV', 1, '2\t3290'),
      segment('Volts', 1, '3\t3.3', '4\t3.31'),
    ),
  ])('with units is converted from %#', async (text) => {
    expect(await chart(text)).toMatchObject({
      channels: [[expect.any(String), 'V', [3.3, 3.31, 3.29, 3.3, 3.31]]],
      time: [0, 1, 2, 3, 4],
      notes: expect.arrayContaining([expect.stringContaining('Changes of unit')]),
    })
  })

  test.each([',mA', '# now in mV', 'Units: mV', 'Gain,10', '# probe x10', 'Interval,0.1', '# leads swapped'])(
    '%s is asked about',
    async (line) => {
      const text = `${TOP}${line}\n3,5\n4,6\n`
      expect(await asked(text)).toBe('Line 5, lines 1-4, lines 5-, remarks skip')
      expect(await values(text, { lines: '1-4' })).toEqual([3.3, 3.31, 3.29])
      expect((await read(text, { remarks: 'skip' })).columns[0].statistics.count).toBeGreaterThanOrEqual(5)
      expect((await opened(text)).notes.join()).toContain('could change what the numbers mean')
    },
  )

  test.each([
    [`${TOP}3,switched to mV\n4,3300`, 'Line 5, lines 1-5, lines 6-, remarks skip'],
    [`${TOP}# U (V),t (s)\n3.3,3`, 'Line 5, lines 1-4, lines 5-'],
    ['t,U,I\n0,1,2\n1,1,2\n2,1,2\n# t,I,U\n3,2,1', 'Line 5, lines 1-4, lines 5-'],
    ['t,U,I\n0,1,2\n1,1,2\n2,1,2\nnew,board,fitted\nt,I,U\n3,2,1', 'Line 6, lines 1-5, lines 6-'],
    ['t,U\ns,V\n0,1\n1,1\n2,1\nt,U\ns,LSB\n3,512', 'Line 7, lines 1-5, lines 6-, remarks skip'],
    [`All values in mV\n${TOP}`, 'Line 1, remarks skip'],
    [`Scale factor,0.001\n${TOP}`, 'Line 1, remarks skip'],
    [`${TOP}# values in mV`, 'Line 5, remarks skip'],
    [
      lvm('One', segment('Volts', 1, '0\t1'), segment('Amps', 1, '1\t2')),
      'Line 14, lines 1-11, lines 12-, remarks skip',
    ],
    [lvm('No', segment('Volts', 1, '\t1'), segment('Volts', 2, '\t2')), 'Line 16, lines 1-11, lines 12-, remarks skip'],
  ])('or around them is asked about %#', async (text, question) => {
    expect(await asked(text)).toBe(question)
  })

  test.each([
    ['rigol.csv', '1.000000e-03', '5.000000e-03'],
    ['truevolt.csv', '0.500000', '2.000000'],
    ['tektronix-tds.csv', 'Volts', 'Amps'],
  ])('that begins a second %s with other settings is asked about', async (name, from, to) => {
    const text = instrument(name)
    expect(await asked(text + text.replace(from, to))).toContain(`lines 1-${text.trimEnd().split('\n').length},`)
  })

  test.each([
    `${TOP}# board A in a hurry, load set to 5 mA\n3,3.3`,
    `${TOP}s,V\n3,3.3`,
    `Interval (ms),1000\nVertical Scale,500 mV\nMultiplier,1\n${TOP}Sample rate,1`,
    `# gain 10\n${TOP}# gain 10\n3,3.3`,
  ])('that changes nothing asks nothing %#', async (text) => {
    expect(await asked(text)).toBe('nothing')
  })
})

describe('a labelled row', () => {
  const BOARDS = 'Board,I (mA)\nA,10.1\nB,10.4\nC,10.9\n'

  test('that is surely a limit or a statistic is left out, and named', async () => {
    const text = `${BOARDS}Upper limit,15\nLower limit,5\nCpk,3.7\nUSL,15\nStDev,0.4\nMax,10.9`
    expect(await values(text)).toEqual([10.1, 10.4, 10.9])
    expect((await read(text)).notes[0]).toContain('Summary rows skipped: 6 (line 5 "Upper limit 15"')
  })

  test.each([
    [`${BOARDS}Target,15`, 5],
    [`${BOARDS}Yläraja,15`, 5],
    [`${BOARDS},15`, 5],
    [BOARDS.replace('\n', '\nAllowed,15\n'), 2],
    ['Board,I (mA)\nred,10.1\nblue,10.4\ngreen,10.9\nSpec (max),15', 5],
    ['Load,I (mA)\nIdle,10.1\nLight,10.4\nHeavy,10.9\nMax,15', 5],
    ['Lot,Board,I (mA)\nL1,A,10.1\nL1,B,10.4\nL1,C,10.9\nL1,Upper limit,15', 5],
    ['I (mA),Note\n10.1,\n10.4,near limit\n10.9,\n15,Upper limit', 5],
  ])('that may be one is asked about %#', async (text, line) => {
    expect(await asked(text)).toBe(`Line ${line}, totals skip, totals keep`)
    expect(await values(text, { totals: 'skip' })).toEqual([10.1, 10.4, 10.9])
    expect(await values(text, { totals: 'keep' })).toContain(15)
  })

  test.each([
    'Rail,U (V)\n3V3,3.3\n5V,5.1\n12V,12.2\nVBAT,3.9',
    'Board,I (mA)\nA1,1.5\n,1.4\nA2,1.3\n,1.4\nA3,1.2\n,1.4',
    'a,b\n1,5\n3,6\n2,7\n,8',
    'name,value,unit\nrail,3.3,V\nCurrent limit,2,A',
  ])('of an ordinary table asks nothing %#', async (text) => {
    expect(await asked(text)).toBe('nothing')
  })
})

describe('a number with no unit', () => {
  test('is asked about, column by column, where other cells have one', async () => {
    const text = 't (s),U,I\n0,1.2 V,5\n1,950 mV,2 mA\n2,800,0\n'
    expect(await asked(text)).toBe('Line 2, unit I=mA')
    expect(await asked(text, { unit: 'I=A' })).toBe('Line 4, unit I=A,U=V, unit I=A,U=mV')
    expect((await chart(text, { unit: 'I=A,U=mV' })).channels).toEqual([
      ['U', 'V', [1.2, 0.95, 0.8]],
      ['I', 'mA', [5000, 2, 0]],
    ])
  })

  test('is asked about when the first unit is far below it', async () => {
    const rows = Array.from({ length: 2500 }, (_, at) => `${at},1.5`)
    expect(await asked(['t (s),U', ...rows, '2500,950 mV'].join('\n'))).toBe('Line 2, unit U=mV')
  })

  test('has that of its heading, or of the cell beside it', async () => {
    expect(await values('t (s),U (V)\n0,1.2\n1,950 mV')).toEqual([1.2, 0.95])
    expect(await values('t (s),Value,Unit\n0,1.2 V,V\n1,950 mV,mV\n2,800,mV')).toEqual([1.2, 0.95, 0.8])
  })
})

describe('a time that goes back', () => {
  const log = (...times) => ['Time,T', ...times.map((time) => `${time},20`)].join('\n')
  const span = async (text, options = {}) => (await read(text, options)).x.to / 60
  const NOON = ['11:58:00', '12:30:00', '01:05:00', '01:40:00']

  test('may be on a 12-hour clock', async () => {
    expect(await asked(log(...NOON))).toBe('Line 4, rollover 12h, rollover next, rollover none')
    expect(await span(log(...NOON), { rollover: '12h' })).toBe(102)
    expect(await span(log(...NOON), { rollover: 'none' })).toBe(685)
    expect(await asked(log(...NOON.toReversed()))).toBe('Line 4, rollover 12h, rollover none')
    expect(await span(log(...NOON.toReversed()), { rollover: '12h' })).toBe(102)
    expect(await asked(log(...NOON.map((time) => `2027-03-14 ${time}`)))).toBe('Line 4, rollover none')
  })

  test('may be on the next day', async () => {
    const text = log('16:00:00', '17:00:00', '08:00:00')
    expect(await asked(text)).toBe('Line 4, rollover next, rollover none')
    expect(await span(text, { rollover: 'next' })).toBe(16 * 60)
  })

  test('by a moment, or all the way down, asks nothing', async () => {
    expect(await span(log('10:00:00', '10:02:00', '10:01:00', '10:03:00'))).toBe(3)
    expect(await span(log('12:00:00', '09:00:00', '06:00:00'))).toBe(360)
  })
})
