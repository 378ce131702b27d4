import { readdirSync } from 'node:fs'
import MarkdownIt from 'markdown-it'
import { describe, expect, test } from 'vitest'
import { clearInFlight, setInFlight, setPhase, setRequirement, writeResult } from '../../src/main/workspace/edit'
import { appendRecord } from '../../src/main/workspace/editing/record'
import { editing } from '../../src/main/workspace/editing/file'
import { copyOf, folder, NAMES, problems, procedures, put, reading, textAt } from './support'
import { fc } from '../support/seeded'

const RECORDS = 'records/RECORDS.md'
const TABLE = { head: ['ID', 'Result'], rows: [['rail', 'PASS']] }
const E001 = { link: `${RECORDS}#e001`, label: 'E001' }
const PIECES = [
  '\n',
  '\r\n',
  ' ',
  '## E900',
  '|',
  '\\',
  '`',
  '```',
  '*',
  '_',
  '~',
  '[',
  ']',
  '(x)',
  '!',
  '<',
  'b>',
  '<!--',
  '-->',
  '&amp;',
  '. Result: ',
  '. Phase: VALIDATED',
  '. Owner: ',
  'FAIL',
  'none',
  '- ',
  '1. ',
  'à',
  '---',
  'http://a.b',
  ':',
  'a',
]
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''))
const squeeze = (text) => text.replace(/\s+/g, ' ').trim()

describe('appendRecord', () => {
  test('writes a plain record with links made relative', async () => {
    const root = folder()
    const value = [
      'REQ-001 PASS, psu.output_state, 3.3 V ± 2 %, < 5 mA, C:\\logs; ',
      { link: 'outputs/runs/a (1).csv', label: 'CSV' },
    ]
    const { text } = await appendRecord(root, 'E', [['Result', value]])
    expect(text).toBe(
      '## E001\n\nResult: REQ-001 PASS, psu.output_state, 3.3 V ± 2 %, < 5 mA, C:\\logs; [CSV](../outputs/runs/a%20%281%29.csv)',
    )
    expect((await reading(root)).evidence).toMatchObject([{ text, files: ['outputs/runs/a (1).csv'] }])
  })

  test('counts past archives and index tables, and gives edits made at once their own ids', async () => {
    const root = folder({
      'Records/records.md': '| ID | Note |\n|-|-|\n| E001–E040 | zipped |\n',
      'Records/old/a.md': '## D007\n',
    })
    const made = await Promise.all(['E', 'E', 'D'].map((kind) => appendRecord(root, kind, [['Date', 'now']])))
    expect(made.map(({ id, file }) => `${id} ${file}`)).toEqual(
      ['E041', 'E042', 'D008'].map((id) => `${id} Records/records.md`),
    )
  })

  test('text stays text, and earlier bytes stay, however the file ended', async () => {
    const root = folder()
    const markdown = new MarkdownIt({ html: true, linkify: true })
    await fc.assert(
      fc.asyncProperty(awkward, awkward, awkward, async (ending, value, code) => {
        const before = `\xef\xbb\xbf# R \xb1\r\n\n${ending}`
        put(root, { [RECORDS]: Buffer.from(before, 'latin1') })
        const { id, text } = await appendRecord(
          root,
          'E',
          [
            ['Note', value],
            ['Reply', ['x', { code }]],
          ],
          { table: { head: ['a', 'b'], rows: [[value, { code }]] } },
        )
        expect(textAt(root, RECORDS, 'latin1').startsWith(before)).toBe(true)
        const record = (await reading(root)).evidence.at(-1)
        expect([record.id, record.text, Object.keys(record.fields)]).toEqual([id, text, ['Note', 'Reply']])
        const inlines = markdown.parse(text, {}).flatMap(({ children }) => (children ? [children] : []))
        expect(inlines.flat().filter(({ type }) => !/^(text|softbreak|code_inline)$/.test(type))).toEqual([])
        expect(inlines.map((tokens) => squeeze(tokens.map(({ content }) => content || ' ').join('')))).toEqual(
          [id, `Note: ${value} Reply: x${code.replace(/^\r?\n/, ' ')}`, 'a', 'b', value, code].map(squeeze),
        )
      }),
      { numRuns: 150 },
    )
  })

  test.each([
    ['co2-hid-logger', 'H006'],
    ['uv-curing-lamp', 'H002'],
    ['filter-wheel', 'H001'],
    ['turbo-pump', 'H001'],
  ])('an H record in %s leaves %s as the last applied', async (name, id) => {
    const root = copyOf(name)
    await appendRecord(root, 'H', [['Type', 'approval']])
    expect((await reading(root)).lastAppliedInput.value).toBe(id)
  })
})

test.each([
  ['', '# Engineering state\n\n## Status\n\nVALIDATED\n'],
  ['# S\n\n## Log\n', '# S\n\n## Status\n\nVALIDATED\n\n## Log\n'],
  ['## Status\n<!-- x -->\n', '## Status\n\nVALIDATED\n\n<!-- x -->\n'],
  ['Phase: DONE', 'Phase: VALIDATED; was DONE'],
  ['## Status\n\nIt is **BLOCKED** now.', '## Status\n\nIt is **VALIDATED** now.'],
])('setPhase turns %j into %j', async (before, after) => {
  const root = folder({ 'STATE.md': before })
  await setPhase(root, 'VALIDATED')
  expect([textAt(root, 'STATE.md'), (await reading(root)).phase.value]).toEqual([after, 'VALIDATED'])
})

test('edits keep mixed line ends, a BOM, stray bytes and a missing final newline', async () => {
  const root = folder()
  const lines = (phase, status, evidence) => [
    '\xef\xbb\xbf# S \xff',
    '',
    `Phase: ${phase} \xc3\xa0\xe9`,
    '',
    '| ID | What | Status | Evidence |',
    '|-|-|-|-|',
    `|REQ-001|\xb1 \xc3\xa0| ${status} | ${evidence} |`,
    '',
    'In-flight action: none \xe2\x82',
  ]
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom('\n', '\r\n'), { minLength: 8, maxLength: 8 }), async (ends) => {
      const file = (...values) =>
        lines(...values)
          .map((line, at) => line + (ends[at] ?? ''))
          .join('')
      put(root, { 'STATE.md': Buffer.from(file('BLOCKED', 'FAIL', 'x'), 'latin1') })
      const undo = await setInFlight(root, 'run')
      await setPhase(root, 'VALIDATED')
      await setRequirement(root, 'REQ-001', { status: 'PASS', evidence: 'E001' })
      await clearInFlight(root, undo)
      expect(textAt(root, 'STATE.md', 'latin1')).toBe(file('VALIDATED', 'PASS', 'E001'))
    }),
    { numRuns: 15 },
  )
})

test.each([
  '',
  '## Requirements\n\nSome words.\n',
  '| ID | Short criterion | Status | Evidence |\n|-|-|-|-|\n',
  '| Requirement | Status and method |\n|-|-|\n| REQ-001 rail | FAIL (TEST-001/002); UNTESTED |',
  '| Requirement | Status and method |\n|-|-|\n| REQ-001/002 rails | FAIL (TEST-001) |',
  'ID | Validation / evidence | Status\n-|-|-\nREQ-001 | TEST-001; E009 | BLOCKED',
  '| ID | Criterion | Status | Evidence |\n|-|-|-|-|\n| REQ-001 | a \\| b |',
  '| ID | Status |\n|-|-|\n| REQ-002 | FAIL |\nWords under the table.',
])('setRequirement changes only the status and evidence in %j', async (table) => {
  const root = folder({ 'PROJECT.md': '- REQ-001: Holds `a|b` and c \\| d.\n- REQ-002: Quiet.' })
  const kept = ({ id, criterion, definition, tests }) => ({ id, criterion, definition, tests })
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('PASS', 'FAIL', 'UNTESTED', 'BLOCKED'), awkward, async (status, words) => {
      const before = (await reading(put(root, { 'STATE.md': table }))).requirements
      await setRequirement(root, 'REQ-001', { status, evidence: [E001, ' ', words] })
      const after = await reading(root)
      expect(after.requirements.map(kept)).toEqual(before.map(kept))
      expect(after.requirements.map((each) => each.status)).toEqual([status, before[1].status])
      expect([after.requirements[0].evidence[0], after.unread]).toEqual(['E001', []])
    }),
    { numRuns: 25 },
  )
})

describe('the in-flight entry', () => {
  test.each([
    '# S',
    '# S\r\n\r\n```\r\nopen',
    '## Status\n\nThe work is HARDWARE_READY.\nIn-flight operation: None. It ended.',
    '## Loop continuity\n- Owner: me\n\n## Next\n',
    '- **In-flight action:**\n- **Effort limit:** none\n',
    '- **In-flight action:** `none`\n',
    '- **In-flight action:** flash it.\n  Then check.\n',
    '| Entry | Value |\n|-|-|\n| In-flight action | none |\n',
  ])('is set and taken back exactly in %j', async (before) => {
    const root = folder()
    await fc.assert(
      fc.asyncProperty(awkward, async (words) => {
        const earlier = await reading(put(root, { 'STATE.md': before }))
        const undo = JSON.parse(JSON.stringify(await setInFlight(root, `run ${words} end`)))
        const { continuity, phase } = await reading(root)
        expect(continuity.inFlight.value).toMatch(/run .*end/)
        expect(continuity.inFlight.value).toContain(earlier.continuity.inFlight?.value ?? '')
        expect(phase).toEqual(earlier.phase)
        await clearInFlight(root, undo)
        await clearInFlight(root, undo)
        expect(textAt(root, 'STATE.md')).toBe(before)
      }),
      { numRuns: 15 },
    )
  })

  test('leaves no file where there was none', async () => {
    const root = folder()
    await clearInFlight(root, await setInFlight(root, 'run'))
    await clearInFlight(root)
    expect(readdirSync(root)).toEqual([])
  })

  test.each(['; flash it', '\n  flash it'])(
    'keeps %j, added meanwhile, until it is cleared outright',
    async (added) => {
      for (const before of ['# S\n', '- In-flight action: none\n']) {
        const root = folder({ 'STATE.md': before })
        const undo = await setInFlight(root, 'run')
        put(root, { 'STATE.md': textAt(root, 'STATE.md').replace('run', `run${added}`) })
        await clearInFlight(root, undo)
        expect((await reading(root)).continuity.inFlight?.value).toBe('flash it')
        await clearInFlight(root)
        expect(textAt(root, 'STATE.md')).toMatch(/action:\**\s+none\n$/)
      }
    },
  )
})

test('a save by an editor during an edit is kept', async () => {
  const root = folder({ 'STATE.md': 'one\n' })
  await editing(root, (edit) =>
    edit('STATE.md', (draft) => {
      if (draft.text === 'one\n') put(root, { 'STATE.md': 'one\ntwo\n' })
      return draft.append('', ['ours'])
    }),
  )
  expect([textAt(root, 'STATE.md'), readdirSync(root)]).toEqual(['one\ntwo\n\nours\n', ['STATE.md']])
})

test.each(NAMES)('a whole write-back to %s changes no step and breaks nothing', async (name) => {
  const root = copyOf(name)
  const steps = async () =>
    Object.values((await procedures(root)).procedures).map((found) => found?.steps.map(({ key, text }) => [key, text]))
  const before = await steps()
  const undo = await setInFlight(root, 'validation run')
  await appendRecord(root, 'H', [['Type', 'approval']])
  const { id, file } = await appendRecord(root, 'E', [['Result', 'PASS']], { table: TABLE })
  const evidence = { link: `${file}#${id.toLowerCase()}`, label: id }
  const { requirements } = await reading(root)
  for (const each of requirements) await setRequirement(root, each.id, { status: 'PASS', evidence })
  await setPhase(root, 'VALIDATED')
  await clearInFlight(root, undo)
  await writeResult(root, ['first'], TABLE)
  await writeResult(root, ['Shutdown:', '1. Restore the previous settings.', evidence], { head: ['ID'], rows: [] })
  expect(await steps()).toEqual(before)
  const report = textAt(root, 'outputs/REPORT.md')
  expect(report.match(/Validation result|^first|HARDWARE_READY|Status: HARD/gm)).toEqual(['Validation result'])
  const expected = {
    'turbo-pump': ['impossible-phase'],
    'uv-curing-lamp': ['unapplied-input', 'unapplied-input'],
  }
  expect(
    (await problems(root, [id]))
      .filter(({ severity }) => severity === 'error')
      .map(({ rule }) => rule)
      .sort(),
  ).toEqual(expected[name] ?? [])
})

test.each([
  '# Validation procedure\n\nStatus: HARDWARE_VALIDATION\nPower the board.\n\n```sh\nleft open',
  '# R\n\n**Status:** draft\n\n## Validation\n\n## Validation result\n\nold\n\n### Rollback\n\n1. Undo it.\n\n   ```sh\n   open\n',
])('writeResult changes no step in %j', async (report) => {
  const root = folder({ 'outputs/REPORT.md': report })
  const steps = async () =>
    Object.values((await procedures(root)).procedures).flatMap(
      (found) => found?.steps.map(({ key, text }) => [key, text]) ?? [],
    )
  const before = await steps()
  await writeResult(root, ['Signed off.'], TABLE)
  expect([before.length, await steps()]).toEqual([1, before])
  expect(textAt(root, 'outputs/REPORT.md')).toMatch(/Status:\** VALIDATED[^]*## Validation result\n\nSigned off\./)
})
