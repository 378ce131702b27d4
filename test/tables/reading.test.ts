import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readPage } from '../../src/main/capture/table/page'
import { readSamples } from '../../src/main/capture/table/read'
import { MAX_TABLE_BYTES } from '../../src/shared/model/table'
import { bytesOf, chart, opened, read } from './support'

const CLEAN = 'time (s),rail (V),speed (rpm)\n0,3.301,980\n0.5,-3.25,1200\n1,3.3,12500.5\n'
const [HEAD, ...ROWS] = CLEAN.trim().split('\n')
const BODY = ROWS.join('\n')
const GERMAN = 'time (s);rail (V);speed (rpm)\n0;3,301;980\n0,5;-3,25;1.200\n1;3,3;12.500,5\n'

describe('a file charts as the clean one does', () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      'with a BOM and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
      'with CR alone': CLEAN.replaceAll('\n', '\r'),
      'with tabs': CLEAN.replaceAll(',', '\t'),
      'with semicolons, decimal commas and thousands dots': GERMAN,
      'with spaces and apostrophes for thousands': GERMAN.replace('1.200', "1'200").replace('12.500', '12\u202f500'),
      'with quoted thousands commas': CLEAN.replace('1200', '"1,200"').replace('12500.5', '"12,500.5"'),
      'with quoted decimal commas': GERMAN.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ','),
      'with a sep= line': `sep=|\n${CLEAN.replaceAll(',', '|')}`,
      'with title and settings rows': `Bench log, rev 2,\nModel,DS1054\nInterval,0.5\nPoints,3\n\n${CLEAN}`,
      'with comments': `# taken by hand, 2 probes\n${HEAD}\n${ROWS.join('\n# paused\n')}`,
      'with its header in a comment': `# ${CLEAN}`,
      'with a units row': `time,rail,speed\nSecond,Volt,[rpm]\n${BODY}`,
      'with other marks around its units': `time / s,rail [V],speed in rpm\n${BODY}`,
      'with units in its cells': 'time,rail,speed\n0 s,3.301 V,980 rpm\n500 ms,−3250mV,1200 rpm\n1 s,3.3 V,12500.5 rpm',
      'in milliseconds': 'time (ms),rail (V),speed (rpm)\n0,3.301,980\n500,-3.25,1200\n1000,3.3,1.25005E+04',
      'with blank rows and trailing separators': CLEAN.replaceAll('\n', ',\n,,,\n\n'),
      'with text columns': `who,${HEAD},note\n${ROWS.map((row) => `Operator,${row},"a; b,\nc"`).join('\n')}`,
      'with wide digits and a sign that comes last': CLEAN.replace('(V)', '（V）')
        .replace('980', '９８０')
        .replace('-3.25', '3.25-'),
      'newest first': [HEAD, ...ROWS.toReversed()].join('\n'),
      'with a repeated header and a total': `${[HEAD, ROWS[0], HEAD, ROWS[1], ROWS[2]].join('\n')}\nTotal,3.351,14680.5`,
    }),
  )('%s', async (_, text) => {
    const { channels, time, axis } = await chart(text)
    expect(channels).toEqual([
      ['rail', 'V', [3.301, -3.25, 3.3]],
      ['speed', 'rpm', [980, 1200, 12500.5]],
    ])
    expect([time, axis]).toEqual([[0, 0.5, 1], undefined])
  })
})

const dated = (head: string, ...stamps: string[]) =>
  [`${head};v`, ...stamps.map((at, row) => `${at};${row}`)].join('\n')

test.each([
  ['when', '2027-03-14 23:59:30', '2027-03-15T00:00:30'],
  ['when', '14.03.2027 23:59:30,0', '15.03.27 00:00:30'],
  ['when', '14/03/2027 23:59:30', '15/03/2027 0:00:30'],
  ['when', '3/14/2027 11:59:30 PM', '3/15/2027 12:00:30 AM'],
  ['when', 'Sun, 14 Mar 2027 23:59:30', 'March 15, 2027 00:00:30'],
  ['when', '20270314T235930', '15-Mar-27 00:00:30'],
  ['Date;Time', '2027/03/14;23:59:30', '2027/03/15;00:00:30'],
  ['Time;Date', '23:59:30;14.03.2027', '00:00:30;15.03.2027'],
  ['Date;Time', '46460;23:59:30', '20270315;00:00:30'],
  ['Date', '46460,9996527778', '46461,0003472222'],
])('%s as %s is the same minute', async (head, first, second) => {
  expect(await chart(dated(head, first, second))).toMatchObject({ startedAt: '2027-03-14T23:59:30.000', time: [0, 60] })
})

test('zones, Unix times and a midnight with no date are followed', async () => {
  const start = { startedAt: '2027-03-28T00:59:30.000Z', time: [0, 60] }
  expect(await chart(dated('at', '2027-03-28T01:59:30+01:00', '2027-03-28T03:00:30+02:00'))).toMatchObject(start)
  expect(await chart(dated('timestamp', '1806195570000', '1806195630000'))).toMatchObject(start)
  expect(await chart(dated('at', '23:59:30', '00:00:30'))).toMatchObject({ startedAt: null, time: [0, 60] })
})

describe('what is ambiguous is named, and an option settles it', () => {
  test('the order of a date', async () => {
    const text = dated('day', '01/02/2024', '01/03/2024')
    await expect(chart(text)).rejects.toMatchObject({
      message: 'log.csv: Line 2: "01/02/2024" could have the day or the month first.',
      next: expect.stringContaining('--dates dmy'),
    })
    expect((await chart(text, { dates: 'dmy' })).time).toEqual([0, 29 * 86_400])
    expect((await chart(text, { dates: 'mdy' })).time).toEqual([0, 86_400])
    await expect(chart(dated('day', '13/02/2024', '02/14/2024'))).rejects.toThrow('Line 3: "02/14/2024" is no date')
  })

  test.each([
    ['1.234', 1.234, 1234],
    ['1,234', 1234, 1.234],
  ])('the mark in %s', async (cell, point, comma) => {
    const text = `n;v\n1;7\n2;${cell}\n`
    await expect(chart(text)).rejects.toThrow(`Line 3: "${cell}" in v could be ${point} or ${comma}.`)
    expect((await chart(text, { decimal: 'point' })).traces[0].value).toEqual([7, point])
    expect((await chart(text, { decimal: 'comma' })).traces[0].value).toEqual([7, comma])
  })

  test('one column or two', async () => {
    expect((await chart('v\n3,31\n4,5\n')).channels).toEqual([['v', '', [3.31, 4.5]]])
    expect((await chart('n,v\n3,31\n4,5\n')).channels).toEqual([['v', '', [31, 5]]])
    await expect(chart('3,31\n4,5\n')).rejects.toThrow('Line 1: "3,31" could be one number or two.')
  })

  test('hours or minutes', async () => {
    const spanOf = async (text, options = {}) => (await read(text, options)).x.to
    const text = dated('at', '00:00', '01:30')
    await expect(read(text)).rejects.toMatchObject({
      message: expect.stringContaining('Line 2: "00:00" could be hours and minutes, or minutes and seconds.'),
      choices: [{ option: 'clock', value: 'hh:mm' }, { value: 'mm:ss' }],
    })
    expect([await spanOf(text, { clock: 'hh:mm' }), await spanOf(text, { clock: 'mm:ss' })]).toEqual([5400, 90])
    expect(await spanOf(dated('at (hh:mm)', '00:00', '01:30'))).toBe(5400)
    expect(await spanOf(dated('at [min:s]', '00:00', '30:00', '75:30'))).toBe(4530)
    expect(await spanOf(dated('at', '23:59', '00:01'))).toBe(120)
    expect(await spanOf(dated('at', '59:59.5', '00:00.5'))).toBe(1)
  })

  test('a year of two digits that may come first', async () => {
    const text = dated('day', '24/03/18', '24/03/19')
    await expect(read(text)).rejects.toThrow('Line 3: "24/03/19" could have the day or the year first.')
    expect(await read(text, { dates: 'ymd' })).toMatchObject({
      startedAt: '2024-03-18T00:00:00.000',
      x: { to: 86_400 },
    })
  })

  test.each([
    ['a label that is not known', 'board;U (V);P (W)\nA1;3,31;0,33\nA2;3,30;0,66\nA3;3,29;0,99\nYhteensä;9,90;1,98\n'],
    ['no label, beside a mean', 'U (V);P (W)\n3,31;0,33\n3,30;0,66\n3,29;0,99\n3,30;1,98\n'],
  ])('a total with %s', async (_, text) => {
    await expect(read(text, { x: 'row' })).rejects.toThrow('Line 5: it could be a reading, or the total')
    expect((await chart(text, { x: 'row', totals: 'skip' })).channels[1]).toEqual(['P', 'W', [0.33, 0.66, 0.99]])
    expect((await read(text, { x: 'row', totals: 'keep' })).rows).toBe(4)
  })

  test.each([
    ['after a title', '\nRun 2\nt (s);I (A)', '5-'],
    ['straight below', 'n;I', '5-'],
    ['that is wider', 't (s);I (A);P (W)', '5-'],
  ])('a second table %s', async (_, between, below) => {
    const more = between.includes('P') ? ';7' : ''
    const text = `t (s);U (V)\n0;1\n1;2\n2;3\n${between}\n0;5${more}\n1;6${more}\n`
    await expect(read(text)).rejects.toMatchObject({ choices: [{ option: 'lines', value: '1-4' }, { value: below }] })
    expect((await chart(text, { lines: '1-4' })).channels).toEqual([['U', 'V', [1, 2, 3]]])
    expect((await chart(text, { lines: below })).traces[0].value).toEqual([5, 6])
  })

  test('but a remark among the rows asks nothing', async () => {
    expect((await chart('t (s);U (V)\n0;1\n1;2\n2;3\nprobe;moved\n3;4\n')).traces[0].value).toEqual([1, 2, 3, 4])
  })

  test('a file that is only charted takes the usual answer, and says so', async () => {
    expect(await opened(dated('at', '10:00', '10:01'))).toMatchObject({
      time: [0, 60],
      notes: expect.arrayContaining([expect.stringContaining('It is charted as hours and minutes.')]),
    })
    expect(await opened('t (s);U (V)\n0;1\n1;2\n2;3\n\nt (s);I (A)\n0;5\n1;6\n')).toMatchObject({
      channels: [['U', 'V', [1, 2, 3]]],
      notes: expect.arrayContaining([expect.stringContaining('begins another table, which is not charted')]),
    })
  })

  test('an encoding', async () => {
    const bytes = Buffer.from('case (°C)\n21\n', 'latin1')
    await expect(chart(bytes)).rejects.toThrow('It is not UTF-8 text.')
    expect((await chart(bytes, { encoding: 'windows-1252' })).channels).toEqual([['case', '°C', [21]]])
  })
})

test.each([
  ['', 'It is empty.'],
  ['name,colour\nlead,red\n', 'It has no rows of numbers.'],
  ['t,v\n0,3,3\n1,3,4\n', 'Line 2: it has 3 cells, but the table has 2 columns.'],
  ['t,v,note\n0,1,"open\n1,2,x\n', 'Line 2: a quotation mark is not closed.'],
  ['t,v\n0,1 V\n1,2 A\n', 'Line 3: "2 A" is not in V, as v is.'],
  [`${'1,'.repeat(300)}1`, 'over 256 columns'],
  ['1'.repeat(2 ** 21), 'a line of over 1 MB'],
  [`t,v,note\n0,1,"open\n${'1,2,x\n'.repeat(200_000)}`, 'Line 2: a quotation mark is not closed.'],
])('bad input %# is refused', async (text, message) => {
  await expect(chart(text)).rejects.toThrow(message)
})

test('a file past the limit is refused', async () => {
  const unread = { size: MAX_TABLE_BYTES + 1, read: () => expect.unreachable() }
  await expect(readSamples('big.csv', unread, {})).rejects.toThrow('big.csv is over 2 GB.')
})

test('a time that could be a count of days or of seconds says so', async () => {
  const notesOf = async (name) => (await chart(`${name},V\n45678.5123,1\n45678.5124,2\n`)).notes
  expect(await notesOf('Time')).toEqual([expect.stringContaining('count of days, from 2025-01-21')])
  expect(await notesOf('Time (s)')).toEqual([])
})

test('all that is left out is counted and named, and overloads stay out of statistics', async () => {
  const { notes, traces, rejected } = await chart(
    'Log\ntime (s),v,who\n0,1,a\n\n1,9.9E37,"b\nb"\n2,OL,c\nlater,5,d\n3,,e\n4,3,f\n',
  )
  expect(traces[0].statistics).toMatchObject({ count: 2, min: 1, max: 3, mean: 2 })
  expect([traces[0].value, rejected]).toEqual([[1, null, 3], 1])
  expect(notes).toEqual([
    'Rows above the table skipped: 1 (line 1 "Log").',
    'Blank rows skipped: 1 (line 4).',
    'Cells with no number in time: 1 (line 8 "later").',
    'Rows with no time skipped: 1 (line 8 "later 5 d").',
    'Overloads left out of v: 2 (line 5 "9.9E37", line 7 "OL").',
    'Cells with no number in v: 1 (line 9).',
    'Columns not charted: 1 (who).',
  ])
})

test('an axis that is not time is named', async () => {
  const sweep = 'load (A),rail (V)\n1,3.2\n0.5,3.3\n'
  expect(await chart(sweep)).toMatchObject({ axis: { name: 'load', unit: 'A' }, time: [0.5, 1] })
  expect(await chart(sweep, { x: 'row' })).toMatchObject({ axis: { name: 'row' }, time: [1, 2] })
  expect(await chart('a,b\n1,5\n3,6\n2,7\n')).toMatchObject({ axis: { name: 'row' }, time: [1, 2, 3] })
})

test('a long log keeps its spike and its gap', async () => {
  const rows = Array.from({ length: 30_000 }, (_, at) => `${at < 20_000 ? at : at + 500},${at === 12_345 ? 9 : 1},"µ,"`)
  const { traces, gaps, frames } = await chart(['time (s),v,note', ...rows].join('\n'))
  expect([frames, gaps, traces[0].statistics.count]).toEqual([30_000, 1, 30_000])
  expect(traces[0].value.filter((value) => value !== 1)).toEqual([9, null])
})

test("a project's own log is charted by its UTC time", async () => {
  const file = '../fixtures/workspaces/co2-hid-logger/outputs/bench/run_20270304_141502.csv'
  const { channels, startedAt, to } = await chart(readFileSync(new URL(file, import.meta.url)))
  expect(channels[1]).toEqual(['co2_ppm', 'ppm', [688, 690, 689, 693, 697, 695]])
  expect([startedAt, to]).toEqual(['2027-03-04T14:15:02.104Z', 9.999098])
})

test.each([
  [
    't (s),Value,Unit\n0,1.2,V\n1,550,mV\n2,9.9E37,mV\n3,47,kOhm\n',
    [
      ['Value', 'V', [1.2, 0.55]],
      ['Value', 'kΩ', [47]],
    ],
  ],
  [
    't (s),U,,I,\n0,1.2,VDC,5,mA\n1,550,mVDC,0.1,A\n',
    [
      ['U', 'V', [1.2, 0.55]],
      ['I', 'mA', [5, 100]],
    ],
  ],
  ['t (s),DMM,Range\n0,1.2,V\n1,550,mV\n', [['DMM', 'V', [1.2, 0.55]]]],
  [
    't (s),name,value,unit\n0,a,1.2,V\n0,b,3,A\n1,a,550,mV\n',
    [
      ['a', 'V', [1.2, 0.55]],
      ['b', 'A', [3]],
    ],
  ],
  ['t (s),U (V),Unit,Grade\n0,1.2,A1,A\n1,1.3,A2,F\n', [['U', 'V', [1.2, 1.3]]]],
])('a column of units scales each row, and no other column does %#', async (text, channels) => {
  expect((await chart(text)).channels).toEqual(channels)
})

describe('a long file', () => {
  const log = (head, count, row) => [head, ...Array.from({ length: count }, (_, at) => row(at))].join('\r\n')

  test('is settled by a row far below its first', async () => {
    const marks = await read(log('t (s);v;late', 3000, (at) => (at < 2999 ? `${at};1,234;` : `${at};1,5;7`)))
    expect(marks.columns).toMatchObject([
      { statistics: { min: 1.234, max: 1.5 } },
      { name: 'late', statistics: { count: 1 } },
    ])
    const dates = await read(log('day,v', 3000, (at) => `${at < 2999 ? '01/02' : '01/13'}/2024,1`))
    expect(dates.x.to).toBe(11 * 86_400)
    expect((await read(log('set,v', 3000, (at) => `${at % 2900},${at % 7}`))).x.name).toBe('row')
  })

  test('is unsettled by one too', async () => {
    const text = log('t (s);v', 3000, (at) => `${at};${at === 2999 ? '2,5' : at ? '1.234' : '1.5'}`)
    await expect(read(text)).rejects.toThrow('Line 3: "1.234" in v could be 1.234 or 1234.')
  })

  test('keeps its line numbers through quoted line breaks', async () => {
    const text = log('t (s),v,note', 9000, (at) => `${at},${at === 8999 ? 'OL' : 1},"é\r\n€"`)
    expect((await read(text)).notes[0]).toBe('Overloads left out of v: 1 (line 18000 "OL").')
  })

  test('is put in order on disk, and charted to the sample', async () => {
    const [count, rest] = [110_000, ',0'.repeat(19)]
    const text = log(
      `t (ms),v${',w'.repeat(19)}`,
      count,
      (row) => `${(row * 7919) % count},${(row * 7919) % count}${rest}`,
    )
    const { table, frames, traces, gaps } = await opened(text)
    expect([frames, gaps, traces[0].statistics]).toMatchObject([count, 0, { count, min: 0, max: count - 1 }])
    const { time, value } = (await table.view(70, 70.003, 100)).traces[0]
    expect([time, value]).toEqual([
      [70, 70.001, 70.002, 70.003],
      [70_000, 70_001, 70_002, 70_003],
    ])
  })

  test('is shown a page at a time, as it was read', async () => {
    const bytes = bytesOf(
      Buffer.from(
        log('Ofen\r\nt (s);Gehäuse (°C)', 9000, (at) => `${at};21,5`),
        'latin1',
      ),
    )
    const page = (query) => readPage(bytes, { encoding: 'windows-1252' }, { count: 2, ...query })
    expect(await page({})).toEqual({
      rows: [
        { line: 2, cells: ['t (s)', 'Gehäuse (°C)'] },
        { line: 3, cells: ['0', '21,5'] },
      ],
      headers: [2],
      next: 4,
    })
    expect(await page({ line: 9002, whole: true })).toMatchObject({
      rows: [{ line: 9002, cells: ['8999;21,5'] }],
      next: null,
    })
  })
})

test('what only JavaScript takes for a number is none', async () => {
  expect((await read('t (s),v\n0,1\n1,0x1F\n2, \n3,-0.0\n')).columns[0].statistics).toMatchObject({
    count: 2,
    min: 0,
    max: 1,
  })
})

test.each(['#DIV/0!', 'about 3', 'OL'])('a first row with %s in it keeps its other cells', async (cell) => {
  expect((await chart(`board,U (V),P (W)\nA1,${cell},0.5\nA2,3.3,0.7\nA3,3.2,0.1\n`)).channels).toEqual([
    ['U', 'V', [3.3, 3.2]],
    ['P', 'W', [0.5, 0.7, 0.1]],
  ])
})

test('a few rows of settings are passed over, but a short first table is asked about', async () => {
  const table = 't (s),U (V)\n0,1\n1,2\n2,4\n3,7\n'
  expect((await read(`Channel,Scale (V)\n1,2\n2,5\n${table}`)).rows).toBe(4)
  await expect(read(`t (s),I (A)\n0,2\n1,5\n${table}`)).rejects.toThrow('Line 4: "t (s) U (V)" begins another table.')
})

test('a swept last row is a total only if its setting adds up too', async () => {
  expect((await read('set,v\n1,1\n2,2\n3,4\n4,7\n')).rows).toBe(4)
  await expect(read('set,v\n1,1\n2,2\n3,4\n6,7\n')).rejects.toThrow('Line 5: it could be a reading, or the total')
})
