import { describe, expect, test } from 'vitest'
import { asked, chart, opened, read } from './support'

/** Each channel as its name, unit, count, min and max. */
const figures = async (text, options = {}) =>
  (await read(text, options)).columns.map(({ name, unit, statistics: { count, min, max } }) =>
    [name, unit, count, min, max].filter((each) => each !== '').join(' '),
  )
const channels = async (text, options = {}) => (await chart(text, options)).channels

describe("a failed unit's row", () => {
  const lot = (head, rows) => [head, ...rows.map((row, at) => `SN${at + 8},${row}`)].join('\n')
  const WORDS = ['no boot', 'OPEN', '>500', '<0.1', '<5 mV', 'hung', '(open)', 'n/a']

  test.each(WORDS.flatMap((word) => [0, 1, 2, 5].map((at) => [word, at])))(
    '%s in row %i is a gap',
    async (word, at) => {
      const one = ['3.9', '3.3', '3.4', '3.5', '3.6', '3.2', '3.3'].toSpliced(at, 0, word)
      const two = one.map((cell) => (cell === word ? `${word},${word},FAIL` : `${cell},10,PASS`))
      expect(await figures(lot('Serial,Rail', one))).toEqual(['Rail 7 3.2 3.9'])
      expect(await figures(`Lot,7,,\n${lot('Serial,Rail (V),Idle (mA),Result', two)}`)).toEqual([
        'Rail V 7 3.2 3.9',
        'Idle mA 7 10 10',
      ])
    },
  )

  test.each([
    'Serial,Rail (V)\nSN1,OPEN\nSN2,3.9\nSN3,hung\nSN4,3.3\nSN5,3.2\nSN6,3.4',
    'Serial,Rail\n,V\nSN1,3.9\nSN2,dead\nSN3,3.3\nSN4,3.2\nSN5,3.4',
    'Board,Rail (V)\nred,3.9\nblue,short\ngreen,3.3\ngrey,3.2\npink,3.4',
    'Rail (V)\n3.9\nOPEN\n3.3\n3.2\n3.4',
  ])('is no header %#', async (text) => {
    expect(await figures(text)).toEqual(['Rail V 4 3.2 3.9'])
  })

  test.each([
    'Board,Rail\nred,3.9\nblue,hung\ngreen,3.3\ngrey,3.2\npink,3.4',
    'Board,Rail\n3FA1,3.9\nB7C2,hung\n99DE,3.3\nE1E,3.2\nAB12,3.4',
    'Board,Rail\nSN1,3.9\nGolden,hung\nSN2,3.3\nSN3,3.2\nSN4,3.4',
  ])('that could be a header is asked about %#', async (text) => {
    expect(await asked(text)).toBe('Line 3, header 1, header 3')
    expect(await figures(text, { header: '1', totals: 'keep' })).toEqual(['Rail 4 3.2 3.9'])
    expect(await figures(text, { header: '3' })).toEqual(['hung 3 3.2 3.4'])
    await expect(read(text, { header: '9' })).rejects.toThrow('Line 9 is blank, or not among its first lines.')
  })

  test.each([
    'Operator,Bo\nStation,7\nSerial,Rail\nSN1,3.3\nSN2,3.2\nSN3,3.4',
    'Operator,Bo\nStation,7\n\nBoard,Rail\nred,3.3\nblue,3.2\ngreen,3.4',
    'Operator,Bo\nDate,2027-03-14\nBoard,Rail\nred,3.3\nblue,3.2\ngreen,3.4',
    'Rate,Points\n1000,3\nTime,Rail\n0,3.3\n1,3.2\n2,3.4',
    'Bench log\nRail\n3.3\n3.2\n3.4',
  ])('is not looked for in a header below settings %#', async (text) => {
    expect(await figures(text)).toEqual(['Rail 3 3.2 3.4'])
  })
})

describe('a column of units', () => {
  const BOTH = [
    ['U', 'mV', [550, 1200]],
    ['I', 'µA', [900, 1200]],
  ]

  test.each([
    't (s),Unit,U,Unit,I\n0,mV,550,uA,900\n1,V,1.2,mA,1.2',
    't (s),Unit1,U,Unit2,I\n0,DCmV,550,uA,900\n1,DCV,1.2,mA,1.2',
    't (s),U,Unit,I,Unit\n0,550,mV,900,uA\n1,1.2,V,1.2,mA',
    't (s),U,I,I Unit,U Unit\n0,550,900,uA,mV\n1,1.2,1.2,mA,V',
    'U,Unit,I,Unit\n550,mV,900,uA\n1.2,V,1.2,mA',
  ])('stands before or after its numbers %#', async (text) => {
    expect(await channels(text)).toEqual(BOTH)
  })

  test('is asked about where it could do either', async () => {
    const text = 't (s),K,Unit,U,Unit,I\n0,7,mV,550,uA,900\n1,8,V,1.2,mA,1.2'
    expect(await asked(text)).toBe(', unit K=Unit,U=Unit 2, unit U=Unit,I=Unit 2')
    expect(await channels(text, { unit: 'U=Unit,I=Unit 2' })).toEqual([['K', '', [7, 8]], ...BOTH])
  })

  test('is asked about where it could be for several', async () => {
    const text = 't (s),Before,After,Unit\n0,550,560,mV\n1,1.2,1.3,V'
    expect(await asked(text)).toBe(', unit After=Unit, unit Before=Unit, unit Before=Unit,After=Unit')
    expect(await figures(text, { unit: 'Before=Unit,After=Unit' })).toEqual([
      'Before mV 2 550 1200',
      'After mV 2 560 1300',
    ])
    expect(await figures(text.replace('Before', 'Temp'))).toEqual(['Temp 2 1.2 550', 'After mV 2 560 1300'])
  })

  test('keeps apart what it cannot convert', async () => {
    expect(await figures('t (s),Unit,Current\n0,UA,900\n1,MA,1.2')).toEqual([
      'Current UA 1 900 900',
      'Current MA 1 1.2 1.2',
    ])
    expect((await figures('t (s),U,Unit\n0,550,mV\n1,1.2,V\n2,7,hold'))[0]).toBe('U mV 2 550 1200')
  })

  test('holds for a value and its limits', async () => {
    expect(await figures('t (s),Rail,Lower limit,Max,Units\n0,550,540,560,mV\n1,1.2,1.1,1.3,V')).toEqual([
      'Rail mV 2 550 1200',
      'Lower limit mV 2 540 1100',
      'Max mV 2 560 1300',
    ])
  })

  test('that changes is never dropped from an axis', async () => {
    expect(await asked('Time,Unit,U (V)\n1,ms,3.3\n2,s,3.2')).toBe(', x row')
  })
})

describe('one reading a row', () => {
  const log = (head, labels) => [head, ...labels.map((label, at) => `${at},${label},${at % 2 ? 12 : 3.3}`)].join('\n')

  test('of a test log has a channel for each test', async () => {
    const unit = (serial, rail, ripple) =>
      `${serial},Rail,${rail},3.2,3.4,V,PASS\n${serial},Ripple,${ripple},0,50,mV,PASS\n`
    const text = `Serial,Test,Measured,Low,High,Units,Result\n${unit('SN1', 3.39, 22)}${unit('SN2', 3.29, 23)}`
    expect(await figures(text)).toEqual([
      'Rail V 2 3.29 3.39',
      'Ripple mV 2 22 23',
      'Rail Low V 2 3.2 3.2',
      'Ripple Low mV 2 0 0',
      'Rail High V 2 3.4 3.4',
      'Ripple High mV 2 50 50',
    ])
  })

  test.each([
    ['Channel,Reading (V)', [101, 102, 101, 102], ['101 V 2 3.3 3.3', '102 V 2 12 12']],
    ['Channel,Value', ['1.0', '2.0', '1.0', '2.0'], ['1.0 2 3.3 3.3', '2.0 2 12 12']],
    ['CH,U (V)', [1, 2, 1, 2], ['1 U V 2 3.3 3.3', '2 U V 2 12 12']],
    ['Sensor,U (V)', ['in', 'out', 'in', 'out'], ['in U V 2 3.3 3.3', 'out U V 2 12 12']],
    ['Name,U (V)', ['red', 'blue', 'green', 'red'], ['U V 4 3.3 12']],
    ['Result,U (V)', ['PASS', 'PASS', 'FAIL', 'PASS'], ['U V 4 3.3 12']],
    ['Clock,U (V)', [0, 1, 0, 1], ['Clock 4 0 1', 'U V 4 3.3 12']],
  ])('under %s', async (head, labels, wanted) => {
    expect(await figures(log(`t (s),${head}`, labels))).toEqual(wanted)
  })

  test.each([
    ['Point', ['in', 'out']],
    ['Node', [7, 9]],
  ])('that takes turns by %s is asked about', async (name, [one, two]) => {
    const text = log(`t (s),${name},U (V)`, [one, two, one, two])
    expect(await asked(text)).toBe(`, by ${name}, by none`)
    expect(await channels(text, { by: name })).toEqual([
      [`${one} U`, 'V', [3.3, 3.3]],
      [`${two} U`, 'V', [12, 12]],
    ])
    expect(await figures(text, { by: 'none' })).toContain('U V 4 3.3 12')
    await expect(read(text, { by: 'Lot' })).rejects.toThrow('It has no column "Lot"')
  })

  test.each([
    ['a lost row', (rows) => rows.toSpliced(7, 1)],
    ['a remark', (rows) => rows.toSpliced(8, 0, '7.5,door opened,')],
  ])('is asked about in spite of %s', async (_, damage) => {
    const rows = Array.from({ length: 20 }, (_, at) => `${at},${at % 2 ? 'out,12' : 'in,3.3'}`)
    expect(await asked(['t (s),Point,U (V)', ...damage(rows)].join('\n'))).toBe(', by Point, by none')
  })

  test('is not taken for one where ON and OFF take turns', async () => {
    expect(await figures(log('t (s),Relay,U (V)', ['ON', 'OFF', 'ON', 'OFF']))).toContain('U V 4 3.3 12')
  })

  test('may list one channel after the other, far down', async () => {
    const rows = (channel, value) => Array.from({ length: 2100 }, (_, at) => `${at},${channel},${value}`)
    expect(await figures(['t (s),Channel,Reading', ...rows(101, 3.3), ...rows(102, 12)].join('\n'))).toEqual([
      '101 2100 3.3 3.3',
      '102 2100 12 12',
    ])
  })
})

describe('a clock that is set back', () => {
  const log = (head, times) => [`${head},T (°C)`, ...times.map((time, at) => `${time},${20 + at}`)].join('\n')
  const SUMMER = ['02:20:00', '02:40:00', '02:00:00', '02:20:00']
  const DATED = SUMMER.map((time) => `2026-10-25 ${time}`)

  test.each([
    ['Time (ms)', [1000, 2000, 12, 1012]],
    ['millis', [1000, 2000, 12, 1012]],
    ['Time (ms)', [0, 5000, 12, 1012]],
    ['Time (ms)', [1012, 12, 2000, 1000]],
    ['Time', SUMMER],
    ['Time', DATED],
  ])('is asked about: %s %j', async (head, times) => {
    const text = log(head, times)
    expect(await asked(text)).toBe('Line 4, x row, lines 1-3, lines 4-, rollover none')
    expect((await channels(text, { x: 'row' })).at(-1)).toEqual(['T', '°C', [20, 21, 22, 23]])
    expect(await figures(text, { lines: '1-3' })).toEqual(['T °C 2 20 21'])
    expect((await read(text, { rollover: 'none' })).rows).toBe(4)
    expect((await opened(text)).notes.join()).toContain('Line 4 is out of order')
  })

  test('needs no question where its zone says so', async () => {
    const zoned = DATED.map((time, at) => `${time}+0${at < 2 ? 2 : 1}:00`)
    expect((await chart(log('Time', zoned))).time).toEqual([0, 1200, 2400, 3600])
  })
})

describe('a mark that other cells would make one of thousands', () => {
  test.each([
    ['t (s);U (V);I (A)\n0;3.301;0,5\n1;3.299;0,6', 2, 'point', 'U V 2 3.299 3.301'],
    ['t (s);U (V)\n0;3,3\n1;3.301', 3, 'point', 'U V 2 3.3 3.301'],
    ['t (s);U (V)\n0;230,1\n1;229.950', 3, 'point', 'U V 2 229.95 230.1'],
    ['t (s),U (V)\n0,3.3\n1,"3,301"', 3, 'comma', 'U V 2 3.3 3.301'],
  ])('is asked about %#', async (text, line, decimal, wanted) => {
    expect(await asked(text)).toBe(`Line ${line}, decimal point, decimal comma`)
    expect((await figures(text, { decimal }))[0]).toBe(wanted)
  })

  test.each(['t (s);n (rpm);U (V)\n0;950;3,3\n1;1.200;3,2', 't (s),n (rpm),U (V)\n0,"1,100",3.3\n1,"1,200",3.2'])(
    'is one where the file leaves no doubt %#',
    async (text) => {
      expect((await read(text)).columns[0].statistics.max).toBe(1200)
    },
  )
})

test('a last row that may be cut off is asked about', async () => {
  const text = 't (s),U (V),I (A)\n0,12.1,0.5\n1,12.2,0.5\n2,1'
  expect(await asked(text)).toBe('Line 4, lines 1-3, lines 1-4')
  expect((await figures(text, { lines: '1-3' }))[0]).toBe('U V 2 12.1 12.2')
  expect((await figures(text, { lines: '1-4' }))[0]).toBe('U V 3 1 12.2')
  expect(await asked(`${text}\n`)).toBe('nothing')
})

test('hexadecimal numbers are not read as decimal ones', async () => {
  expect(await figures('t (s),Status,U (V)\n0,0100,3.3\n1,01E2,3.2\n2,00FF,3.1')).toEqual(['U V 3 3.1 3.3'])
})
