import { describe, expect, test } from 'vitest'
import { Draft } from '../../src/main/workspace/editing/draft'
import { withoutOutlineNote, withStreamsDone } from '../../src/main/workspace/editing/streams'
import { OUTLINE_NOTE, readPlan } from '../../src/main/workspace/reading/streams'

const draftOf = (text: string) => new Draft('PROJECT_SPEC.md', text)
const read = ({ doc }: Draft) => readPlan(doc).streams.map(({ title, state }) => `${title}: ${state}`)
const spec = (body: string, title = '## Work streams') => `# Spec\n\n${title}\n\n${body}\n\n## Risks\n\n- Heat\n`

/** Each says the same. */
const FORMS = {
  'a table with a status': `| Order | Work | Done when | Status |\n| --- | --- | --- | --- |
| 1 | Parse frames | Done by a test | done |\n| 2 | Log them | Done when logged | open |\n| 3 | Soak | It runs | bench |`,
  'a table with none': `| # | Task | Done when |\n|-|-|-|
| 2 | Log them | Complete |\n| 1 | Parse frames (done) | Tested |\n| 3 | Soak [hardware] | It runs |`,
  'a table with ids and ticks': `Stream | Scope | Done?\n--|--|--
WS-1 | Parse frames | ✅\nWS-2 | Log them | not done\nWS-3 | Soak | bench`,
  'a table whose ruler lacks a column':
    '| Work | Status |\n| --- |\n| Parse frames | Done |\n| Log them |\n| Soak | bench |',
  'a checklist': '- [X] Parse frames\n- [ ] Log them\n  - [x] The header\n- [] Soak (bench)',
  'a numbered list after remarks':
    '- Take them in order.\n\n1. ~~Parse frames~~\n2) **Log them**\n   as CSV\n3. Soak (bench)',
  bullets: '* Parse frames — done\n* Log them\n* Soak [bench]',
  headings: `Remarks:\n\n- In order\n\n### Stream A: Parse frames\n\n**Status:** Complete\n\n#### Detail\n
### Stream B — Log them\n\n- [x] The header\n- [ ] The rows\n\n### Stream C: Soak\n\nStatus: bench`,
  'headings with no numbers':
    '### Parse frames\n\n- [x] All\n\n### Log them\n\n- Status: in progress\n\n### Soak (hardware)',
  'bold lines': '**Stream 1: Parse frames** ✅\n- CRC\n\n**Stream 2: Log them**\n- CSV\n\n**Stream 3: Soak (bench)**',
  'bare lines': 'WS1: Parse frames (completed)\nWS2: Log them\nWS3: Soak (bench)',
  'a Chinese keyboard': '1、Parse frames（已完成）\n2、Log them\n3、Soak（硬件）',
}

describe.each(Object.entries(FORMS))('work streams as %s', (name, body) => {
  const titles = (draft) => read(draft).map((line) => line.replace(/ ?[([（].*[)\]）]/, ''))
  test.each([
    ['as typed', (text) => text],
    ['with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['under another title', (text) => text.replace('## Work streams', '## 8. Workstreams (ordered)')],
  ])('%s are read, and marked', (_, form) => {
    const draft = draftOf(form(spec(body)))
    expect(titles(draft)).toEqual(['Parse frames: done', 'Log them: open', 'Soak: bench'])
    const marked = withStreamsDone(draft, ['open'])
    expect(titles(marked)).toEqual(['Parse frames: done', 'Log them: done', 'Soak: bench'])
    expect(marked.text.includes('\r')).toBe(!/(?<!\r)\n/.test(marked.text))
    expect(marked.doc.headings.map(({ slug }) => slug)).toEqual(draft.doc.headings.map(({ slug }) => slug))
  })
})

test.each([
  ['Validate on the bench, after approval', 'bench'],
  ['Calibrate against the real meter', 'bench'],
  ['Hardware validation', 'bench'],
  ['Describe the bench', 'open'],
  ['Write the tests that run on the bench', 'open'],
  ['Meet REQ-001: It runs on the bench for 1 h', 'open'],
  ['Complete the driver', 'open'],
  ['Signal when the move is done', 'open'],
  ['Driver (not done)', 'open'],
  ['Driver (done, except the CRC)', 'open'],
  ['Done: the driver', 'done'],
])('the stream %j is %s', (title, state) => {
  expect(readPlan(draftOf(spec(`1. ${title}`)).doc).streams).toMatchObject([{ state }])
})

test('streams may be sections of their own, and a spec may have none', () => {
  expect(read(draftOf('# Spec\n\n## Work stream 1: Parse\n\n## Work stream 2: Log\n'))).toEqual([
    'Parse: open',
    'Log: open',
  ])
  for (const body of ['None yet.', '- TBD', '```\n1. An example\n```', '<!--\n1. Hidden\n-->'])
    expect(read(draftOf(spec(body)))).toEqual([])
})

test("the outline's note is found after an editor has wrapped it, and goes without a trace", () => {
  const draft = draftOf(`# Spec\n\n${OUTLINE_NOTE.replace('. ', '.\n')}\n\n## Stack\n`)
  expect([readPlan(draft.doc).outline, withoutOutlineNote(draft).text]).toEqual([true, '# Spec\n\n## Stack\n'])
})
