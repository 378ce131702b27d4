import { expect, test } from 'vitest'
import { readProcedures } from '../../src/main/procedure/reading/procedures'
import { readWorkspace } from '../../src/main/workspace/read'
import { folder } from './support'

async function read(body, decisions = {}) {
  const root = folder({ 'outputs/REPORT.md': `# R\n\n## Validation\n\nPower the board.\n\n${body}\n` })
  const { procedures, rulings, unread } = await readProcedures(await readWorkspace(root), {}, decisions)
  const { steps } = procedures.validation
  return { steps, texts: steps.slice(1).map(({ text }) => text), rulings, unread }
}
const told = (rulings) =>
  rulings.map(({ reason, isStep, unclear }) => `${reason}${isStep ? ' step' : ''}${unclear ? '?' : ''}`)

test.each(['### Candidate and approval', '### Evidence', '### Results', '### Summary', ''])(
  'each item of a list of orders is a step, under "%s"',
  async (heading) => {
    const items = ['Review the report. Approve a specific candidate.', 'Countersign.', 'Archive the hashes.']
    const { texts, rulings } = await read(`${heading}\n\n1. ${items[0]}\n2. ${items[1]}\n\n- ${items[2]}`)
    expect([texts, rulings]).toEqual([items, []])
  },
)

const RESULTS = '| Test | Expected | Measured | Result |\n|-|-|-|-|\n| Rail | 3.3 V | 3.31 V | PASS |'

test.each([
  ['| Test | Result |\n|-|-|\n| Rail | PASS |\n| Ripple | FAIL |', 0, ['results']],
  [RESULTS, 0, ['results?']],
  ['| Command | Result |\n|-|-|\n| `pytest` | 27 passed, PASS |', 0, ['results?']],
  ['Earlier runs:\n\n| Date | Rail |\n|-|-|\n| 2027-03-04 | 3.31 V |', 0, ['results?', 'results?']],
  ['| Action | Result |\n|-|-|\n| Press reset | PASS |', 1, ['results step?']],
  ['| Action | Expected | Measured | Result |\n|-|-|-|-|\n| Press reset | 3.3 V | | PASS / FAIL |', 1, []],
  ['1. 2027-03-04: the rail was low (E002).\n2. 2027-03-05: it passed (E003).', 0, ['results?', 'results?']],
  ['Use this template:\n\n```markdown\n## E00N\n\nDate: YYYY-MM-DD\nResult: <PASS or FAIL>\n```', 0, ['template?']],
  ['Measure the rail and note it:\n\n```\nDate:\nResult:\n```', 1, ['template step?']],
  ['- **Date:**\n- Operator: ____\n- Result: PASS / FAIL', 0, ['template?', 'template?', 'template?']],
  ['| Field | Value |\n|-|-|\n| Date | |\n| Result | |', 0, ['template?']],
  ['Candidate: `rc2`.\n\n27 tests pass.', 0, ['remark', 'results']],
  ['- Archive the log that was made for E003.', 1, []],
  [
    '### Known limitations\n\nOverall the rail was fine.\n\n1. No scope was available.',
    0,
    ['background', 'background?'],
  ],
])('%j gives %i steps, and is listed as %j', async (body, count, listed) => {
  const { texts, rulings, unread } = await read(body)
  expect([texts.length, told(rulings)]).toEqual([count, listed])
  expect(unread.map(({ rule }) => rule)).toEqual(listed.filter((each) => each.endsWith('?')).map(() => 'unclear-step'))
})

test('whatever is passed over can be taken in, and a table is asked about once', async () => {
  const body = `Candidate: rc2.\n\n${RESULTS}\n\n### Limitations\n\n- No scope.`
  const { rulings } = await read(body)
  const decide = (isStep) => Object.fromEntries(rulings.map(({ key }) => [key, isStep]))
  expect(await read(body, decide(true))).toMatchObject({ texts: { length: 3 }, unread: [] })
  const grown = body.replace('PASS |', 'PASS |\n| Rail | 3.3 V | 3.29 V | PASS |')
  expect(await read(grown, decide(false))).toMatchObject({ texts: [], unread: [] })
})

test('a manual step can be left out, is then listed, and hands its warning on', async () => {
  const body = 'Warning: hot.\n\nThe first board did well.\n\nLift the lid.'
  const { steps, rulings } = await read(body, { [(await read(body)).steps[1].passage]: false })
  expect(steps[1]).toMatchObject({ prose: 'Lift the lid.', hazards: ['Warning: hot.'] })
  expect(rulings).toMatchObject([{ text: 'The first board did well.', reason: 'decided', isStep: false }])
})
