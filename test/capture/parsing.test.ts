import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseProfile } from '../../src/main/instruments/profile'
import { PackedParser } from '../../src/main/instruments/protocols/stream/packed'
import { TextParser } from '../../src/main/instruments/protocols/stream/text'
import { YamlNode } from '../../src/main/system/yaml'

const formatOf = (keys) =>
  parseProfile(YamlNode.parse(`version: 1\nprotocol: stream\n${keys}`, { file: 'p', line: 1 }), 'p', {}).stream
const textParser = () => new TextParser(formatOf('channels: [{ name: a }, { name: b }]').channels, 10, () => false)

function parseAll(parser, chunks) {
  const found = { rows: [], rejected: 0 }
  for (const chunk of chunks) {
    const { count, columns, rejected } = parser.push(Buffer.from(chunk))
    for (let row = 0; row < count; row++) found.rows.push(columns.map((column) => column[row]))
    found.rejected += rejected
  }
  return found
}

const chunkings = (bytes) =>
  fc
    .uniqueArray(fc.nat(bytes.length))
    .map((cuts) =>
      [...cuts.sort((a, b) => a - b), bytes.length].map((end, index, all) => bytes.subarray(all[index - 1] ?? 0, end)),
    )

test.each([
  '1.5,-2',
  '1.5;-2',
  '1.5\t-2',
  '1.5 -2\r',
  ' 1.5 ,  -2 ',
  '1.5,-2,',
  '+15e-1,-2.',
  'a:1.5,b:-2',
  'a = 1.5 b=-2',
  'b: -2\ta: 1.5 c:9',
  '{"b":-2,"a":1.5,"c":"x"}',
])('%j is a frame', (line) => expect(parseAll(textParser(), [`${line}\n`])).toEqual({ rows: [[1.5, -2]], rejected: 0 }))

test.each([
  '1,23,4',
  '1',
  '1,',
  ',1',
  '1,5;2,5',
  '1.2.3,4',
  '-,1',
  '.,1',
  'nan,1',
  '1e999,1',
  '0x10,1',
  'boot 1',
  'a:1',
  'a:1,a:2,b:3',
  '{"a":null,"b":1}',
  '{"a":"1","b":1}',
  '{"a":1',
  '1,2\r3',
  '1\x002',
])('%j is rejected, and never becomes a zero', (line) =>
  expect(parseAll(textParser(), [`${line}\n5,6\n`])).toEqual({ rows: [[5, 6]], rejected: 1 }),
)

test('each value is what Number gives for its text', () => {
  const text = fc.oneof(
    fc.stringMatching(/^-?\d{1,9}(\.\d{0,12})?$/),
    fc.stringMatching(/^-?\.\d{1,16}$/),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
  )
  const property = fc.property(fc.array(fc.tuple(text, text), { maxLength: 50 }), (rows) => {
    expect(parseAll(textParser(), [rows.map((row) => `${row}\n`).join('')]).rows).toEqual(
      rows.map((row) => row.map(Number)),
    )
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('text gives the same frames for every chunking', () => {
  const bytes = Buffer.from('1,2\r\nboot µ\n\na:3,b:4\n{"a":5,"b":6}\n7.25,-8\n9,')
  const expected = {
    rows: [
      [1, 2],
      [3, 4],
      [5, 6],
      [7.25, -8],
    ],
    rejected: 1,
  }
  fc.assert(
    fc.property(chunkings(bytes), (chunks) => void expect(parseAll(textParser(), chunks)).toEqual(expected)),
    { seed: 1 },
  )
})

test('a line that was joined midway is no frame', () => {
  const parser = textParser()
  parser.joinMidway()
  expect(parseAll(parser, ['3,', '4\n5,6\n'])).toEqual({ rows: [[5, 6]], rejected: 0 })
})

test('binary frames are found again after noise, for every chunking', () => {
  const { binary } = formatOf('frame: "A5 {a} {b} {sum8}"\nchannels: [{ name: a, type: u16be }, { name: b, type: i8 }]')
  const bytes = Buffer.from('a50102ffa7' + 'a50102ff00' + 'a5000a0ab9' + 'a5', 'hex')
  const expected = {
    rows: [
      [258, -1],
      [10, 10],
    ],
    rejected: 1,
  }
  fc.assert(
    fc.property(
      chunkings(bytes),
      (chunks) => void expect(parseAll(new PackedParser(binary), chunks)).toEqual(expected),
    ),
    { seed: 1 },
  )
})

test.each([
  ['', 'needs its channels'],
  ['channels: [{ name: a }, { name: a }]', 'two channels'],
  ['channels: [{ name: a, type: u8 }]', 'no frame'],
  ['channels: [{ name: a, type: u8 }]\nframe: "{a}"', 'Nothing marks'],
  ['channels: [{ name: a }]\nframe: "A5 {a}"', 'needs a type'],
])('a profile with %j is refused', (keys, message) => expect(() => formatOf(keys)).toThrow(message))
