import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { readTable } from '../../src/main/capture/table/table'
import { MAX_TABLE_BYTES } from '../../src/shared/model/table'

async function chart(text: string | Buffer, options = {}) {
  const table = await readTable('log.csv', Buffer.from(text), options)
  const info = table.info()
  const { traces } = await table.view(info.from, info.to, 8000)
  const channels = info.channels.map(({ name, unit }, at) => [name, unit, traces[at].value])
  return { ...info, traces, channels, limits: info.channels.map(({ limit }) => limit), time: traces[0].time }
}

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
])('bad input %# is refused', async (text, message) => {
  await expect(chart(text)).rejects.toThrow(message)
})

test('a file past the limit is refused', async () => {
  await expect(readTable('big.csv', Buffer.alloc(MAX_TABLE_BYTES + 1))).rejects.toThrow('big.csv is over 20 MB.')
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
    'Blank rows skipped: 1 (line 4).',
    'Rows above the table skipped: 1 (line 1 "Log").',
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
