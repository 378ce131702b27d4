import { readdirSync } from 'node:fs'
import path from 'node:path'
import Ajv from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { ROOT } from '../../scripts/programs.js'
import { schemaFiles } from '../../scripts/manual/schemas'
import { EXAMPLES, read } from './manual'

const ajv = new Ajv({ allowUnionTypes: true })
const files = schemaFiles()
const schemas = Object.fromEntries(
  Object.entries(files).map(([name, json]) => [name.split('.')[0], ajv.compile(JSON.parse(json))]),
)
const faults = (kind: string, text: string) => (schemas[kind](parse(text)) ? [] : schemas[kind].errors)

test('an editor is told what a key means, in plain text', () => {
  const { trips } = JSON.parse(files['bench.schema.json']).properties
  expect(trips.description).toBe('Up to 32 readings that must stay within a limit.')
})

test.each([
  ...readdirSync(path.join(ROOT, 'resources/profiles')).map((name) => ['profile', `resources/profiles/${name}`]),
  ['bench', 'resources/demo/bench.yaml'],
  ['bench', 'resources/template/bench.yaml'],
  ['loop', 'resources/milestones/example/code/loop.yaml'],
])('the %s schema accepts %s', (kind, file) => expect(faults(kind, read(file))).toEqual([]))

test.each(EXAMPLES.filter(({ kind }) => kind in schemas))('the $kind schema accepts $place', ({ kind, text }) => {
  expect(faults(kind, text)).toEqual([])
})

test('a setting may be blank, and a number or a boolean stands for its text', () => {
  expect(faults('loop', 'version: "1"\nmodel:\ngates:\nhardware: true\nmax_cost: 2.5')).toEqual([])
  expect(faults('bench', 'version: 1\ndevices: { Ölbad: { serial: { serialNumber: 0012, dtr: false } } }')).toEqual([])
})

test.each([
  ['bench', 'version: 2'],
  ['bench', 'version: 1\ndevices: { a: { serial: { buad: 9600 } } }'],
  ['bench', 'version: 1\ndevices: { a: { tcp: { hots: meter } } }'],
  ['bench', 'version: 1\ndevices: { a: { safe: [{ set: output }] } }'],
  ['profile', 'version: 1\nprotocol: visa'],
  ['profile', 'version: 1\nprotocol: scpi\noperations: { a: { query: "A?" } }'],
  ['loop', 'max_run: 3'],
  ['loop', 'gates: [npm test]'],
])('the %s schema marks %j', (kind, text) => expect(faults(kind, text)).not.toEqual([]))
