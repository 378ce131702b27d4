import { expect, test } from 'vitest'
import { folder, problems } from './support'

const HEALTHY = {
  'STATE.md':
    '## Status\n\nHARDWARE_VALIDATION\n\nLast applied human input: H001\n\n| ID | Status | Evidence |\n|-|-|-|\n| REQ-001 | PASS | [E001](records/RECORDS.md#e001) |\n| REQ-002 | UNTESTED | |\n',
  'records/RECORDS.md':
    '## E001 - Rail\n\nAn E3631A and a D435 sending H264. [Data](../outputs/a%20b.csv), `E077`, [web](https://example.com).\n',
  'records/HUMAN_INPUTS.md': '## H001\n\nType: approval\n',
  'outputs/a b.csv': '',
}
const changed = (file, from, to) => folder({ ...HEALTHY, [file]: HEALTHY[file].replace(from, to) })

test('a healthy workspace and an empty one are clean', async () => {
  expect([await problems(folder(HEALTHY)), await problems(folder())]).toEqual([[], []])
})

test.each([
  ['records/RECORDS.md', 'a%20b', 'c', ['records/RECORDS.md:3 broken-link']],
  ['STATE.md', '#e001', '#rail', ['STATE.md:9 broken-link']],
  ['STATE.md', /$/, '\nSee D004 and\nREQ-009.', ['STATE.md:12 broken-id', 'STATE.md:13 broken-id']],
  ['STATE.md', 'UNTESTED', 'PASS', ['STATE.md:10 pass-without-evidence']],
  ['STATE.md', 'UNTESTED |', 'PASS | E900', ['STATE.md:10 broken-id', 'STATE.md:10 pass-without-evidence']],
  ['records/RECORDS.md', /$/, '\n## E002\n\nE002 again.', ['records/RECORDS.md:5 unreferenced-evidence']],
  ['records/HUMAN_INPUTS.md', /$/, '\n## H002\n', ['records/HUMAN_INPUTS.md:5 unapplied-input']],
  ['STATE.md', 'H001', 'none', ['records/HUMAN_INPUTS.md:1 unapplied-input']],
  ['STATE.md', 'HARDWARE_VALIDATION', 'VALIDATED', ['STATE.md:3 impossible-phase']],
  ['STATE.md', 'HARDWARE_VALIDATION', 'AWAITING_HUMAN_REVIEW', ['STATE.md:3 impossible-phase']],
  ['records/HUMAN_INPUTS.md', 'Type: approval', 'This is no approval.', ['STATE.md:3 impossible-phase']],
  [
    'records/HUMAN_INPUTS.md',
    'approval',
    'requirement\nHuman input: Allow two units.',
    ['STATE.md:3 impossible-phase'],
  ],
])('in %s, changing %s to %j is an error', async (file, from, to, expected) => {
  const errors = (await problems(changed(file, from, to))).filter(({ severity }) => severity === 'error')
  expect(errors.map((found) => `${found.file}:${found.line} ${found.rule}`)).toEqual(expected)
})

test('evidence that is signed, or archived behind an index, is in order', async () => {
  const root = changed('records/RECORDS.md', /^/, '| ID | Note |\n|-|-|\n| E002 | zipped |\n\n## E003\n\nAs E002.\n\n')
  expect(await problems(root, ['E003'])).toEqual([])
})

test('a link out of the workspace is named and not followed', async () => {
  expect(await problems(changed('STATE.md', /$/, '\n[x](../other.md#a)'))).toMatchObject([{ rule: 'outside-link' }])
})
