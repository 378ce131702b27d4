// The files here are look-alikes written for these tests, and their right readings are model-labelled.
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { FORMATS } from '../../src/main/capture/table/formats'
import { chart, read } from './support'

const folder = new URL('../fixtures/files/', import.meta.url)
const fixture = (name: string) => readFileSync(new URL(name, folder))
const CASES = readdirSync(folder)
  .filter((name) => name !== 'instruments')
  .flatMap((name) =>
    JSON.parse(String(fixture(`${name}/expected.json`))).cases.map((each) => [`${name}/${each.file}`, each]),
  )

test.each(CASES)('%s', async (file, { rows, span_s, columns, no_other_columns }) => {
  const answers = await read(fixture(file)).then(
    () => [{}],
    ({ choices }) => choices.map(({ option, value }) => ({ [option]: value })),
  )
  expect(answers.length).toBe(file.startsWith('two-tables') ? 2 : 1)
  const readings = await Promise.all(answers.map((options) => read(fixture(file), options)))
  const found = readings.flatMap((reading) => reading.columns)
  if (rows) expect(readings[0].rows).toBe(rows)
  if (span_s) expect(readings[0].x.to - readings[0].x.from).toBeCloseTo(span_s, 12)
  if (no_other_columns) expect(found).toHaveLength(columns.length)
  for (const [at, { count, min, max, mean, unit, name }] of columns.entries()) {
    expect(found[at].statistics).toMatchObject({ count, min, max, mean: expect.closeTo(mean, 9) })
    if (unit) expect(unit).toContain(found[at].unit)
    if (name) expect(found[at].name).toMatch(name)
  }
})

const AROUND = [-0.001, 0, 0.001]
const RAIL = [3.3, 3.1, 3.25]
const LOAD = [0.5, 0.75, 0.25]

/** For each file: a word of its format's name, its times, its channels, and when it began. */
const LOOK_ALIKES: Record<string, [string, number[], unknown[], string?]> = {
  'tektronix-tds.csv': [
    'TDS',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['CH2', 'A', LOAD],
    ],
  ],
  'tektronix-mdo.csv': [
    'MDO',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['D0', 'V', [0, 1, 0]],
    ],
  ],
  'tektronix-mso.csv': [
    'MSO',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['CH2', 'A', LOAD],
    ],
  ],
  'rigol.csv': ['Rigol', AROUND, [['CH1', 'V', RAIL]]],
  'rigol-dho.csv': [
    'DHO',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['CH2', 'A', LOAD],
    ],
  ],
  'rigol-mso5000.csv': ['MSO5000', AROUND, [['CH1', 'V', RAIL]]],
  'rigol-screen.csv': ['DHO', AROUND, [['CH3', 'V', RAIL]]],
  'siglent.csv': [
    'Siglent',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['CH2', 'A', LOAD],
    ],
  ],
  'infiniivision.csv': [
    'InfiniiVision',
    AROUND,
    [
      ['CH1', 'V', RAIL],
      ['CH2', 'A', LOAD],
    ],
  ],
  'lecroy.csv': ['LeCroy', AROUND, [['Ampl', '', RAIL]]],
  'rohde-schwarz.csv': ['Rohde', AROUND, [['C1', 'V', RAIL]]],
  'picoscope.csv': [
    'Pico',
    AROUND,
    [
      ['Kanal A', 'V', RAIL],
      ['Kanal B', 'mV', [500, null, 250]],
    ],
  ],
  'waveforms.csv': ['Digilent', AROUND, [['Channel 1', 'V', RAIL]]],
  'truevolt.csv': ['Truevolt', [0, 0.5, 1], [['Reading', '', RAIL]], '2027-03-14T09:30:00.250'],
  'keithley.csv': [
    'Keithley',
    [0, 0.5, 1],
    [
      ['Reading', 'A', LOAD],
      ['Value', 'V', RAIL],
    ],
    '2027-03-04T09:30:00.250',
  ],
  'keithley-scan.csv': [
    'Keithley',
    [0, 1],
    [
      ['101', 'V', [3.3, 3.25]],
      ['102', 'Ω', [470]],
    ],
  ],
  'easyexpert.csv': ['B1500', [0, 0.1, 0.2], [['I1', '', [1e-12, 2e-9, 3e-6]]]],
  'power-profiler.csv': ['Nordic', [0, 0.00001, 0.00002], [['Current', 'µA', [3.125, 5200.5, 4.25]]]],
  'labview.lvm': [
    'LabVIEW',
    [0, 0.5, 1],
    [
      ['Rail', 'V', RAIL],
      ['Load', 'A', LOAD],
    ],
  ],
  'benchlink.csv': [
    'BenchLink',
    [0, 0.5, 1],
    [
      ['101 <Rail>', 'V', RAIL],
      ['102', '°C', [21.5, null, 22]],
    ],
    '2027-03-14T09:30:00.250',
  ],
  'toa5.dat': [
    'TOA5',
    [0, 60, 120],
    [
      ['Batt', 'V', RAIL],
      ['Air', '°C', [21.5, null, 22]],
    ],
    '2027-03-14T09:30:00.000',
  ],
  'hobo.csv': ['HOBO', [0, 60, 120], [['Temp oven', '°C', [21.125, 21.5, 22]]], '2027-03-14T14:30:00.000Z'],
  'saleae.csv': ['Saleae', [0, 0.001, 0.002], [['Channel 0', '', [0, 1, 0]]]],
  'sigrok.csv': [
    'sigrok',
    [0, 0.000005, 0.00001],
    [
      ['D0', '', [1, 0, 0]],
      ['A0', 'V', RAIL],
    ],
  ],
}

test.each(Object.entries(LOOK_ALIKES))('%s', async (file, [word, time, channels, startedAt = null]) => {
  const text = String(fixture(`instruments/${file}`))
  const wanted = { format: expect.stringContaining(word), time, channels, startedAt }
  expect(await chart(text)).toMatchObject(wanted)
  expect(
    await chart(`\ufeff${/^rigol(-dho)?\./.test(file) ? 'Board 7\n' : ''}${text.replace(/\r?\n/g, '\r\n')}`),
  ).toMatchObject(wanted)
})

test('each reader has a look-alike, and is in the manual', () => {
  const manual = readFileSync(new URL('../../docs/reference/imports.md', import.meta.url), 'utf8')
  const words = Object.values(LOOK_ALIKES).map(([word]) => word)
  expect(FORMATS.filter(({ name }) => !manual.includes(name) || !words.some((word) => name.includes(word)))).toEqual([])
})
