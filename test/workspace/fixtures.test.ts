import { readdirSync, renameSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { copyOf, NAMES, problems, procedures, put, reading, textAt } from './support'

const markdownIn = (root) => readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.md'))
const rewrite = (change) => (root) =>
  markdownIn(root).forEach((file) => put(root, { [file]: change(textAt(root, file)) }))

const SAVED = {
  'as it is': () => {},
  'with CRLF and a BOM': rewrite((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'with trailing spaces and no final newline': rewrite((text) => text.replaceAll('\n', ' \n').trimEnd()),
  'with no-break spaces': rewrite((text) => text.replaceAll(' ', '\u00A0')),
  'with names in another letter case': (root) => {
    const move = (file, name) => renameSync(path.join(root, file), path.join(root, path.dirname(file), name))
    for (const file of markdownIn(root)) move(file, path.basename(file).toLowerCase())
    for (const name of readdirSync(root)) if (!name.includes('.')) move(name, name.toUpperCase())
  },
}

describe.each(NAMES)('%s', (name) => {
  test.each(Object.keys(SAVED))('agrees with expected.json %s', async (form) => {
    const root = copyOf(name)
    SAVED[form](root)
    const { procedures: wanted, ...expected } = JSON.parse(textAt(root, 'expected.json'))
    const read = await reading(root)
    const ids = (records) => records.map(({ id }) => id)
    expect({
      phase: read.phase?.value ?? null,
      requirements: Object.fromEntries(read.requirements.map(({ id, status }) => [id, status])),
      evidence: ids(read.evidence),
      decisions: ids(read.decisions),
      humanInputs: ids(read.humanInputs),
      inFlight: read.continuity.inFlight !== null,
    }).toEqual(expected)
    const found = await procedures(root)
    const clean = await procedures(copyOf(name))
    expect([...read.unread, ...found.unread]).toEqual([])
    for (const [kind, want] of Object.entries(wanted)) {
      const steps = found.procedures[kind]?.steps
      expect(steps === undefined, kind).toBe(want === null)
      if (!want) continue
      expect(steps.length).toBeGreaterThanOrEqual(want.minSteps)
      for (const phrase of want.mustContain)
        expect(
          steps.filter(({ text }) => text.includes(phrase)),
          phrase,
        ).toHaveLength(1)
      expect(steps.map(({ key, text }) => [key, text])).toEqual(
        clean.procedures[kind].steps.map(({ key, text }) => [key, text]),
      )
    }
  })
})

test.each([
  ['co2-hid-logger', ['warning report-phase']],
  ['filter-wheel', []],
  ['turbo-pump', []],
  ['uv-curing-lamp', ['error unapplied-input']],
])('check finds only what is wrong with %s', async (name, expected) => {
  expect((await problems(copyOf(name))).map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(expected)
})
