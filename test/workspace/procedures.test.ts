import { describe, expect, test } from 'vitest'
import { rangesIn } from '../../src/main/procedure/reading/ranges'
import { copyOf, folder, procedures } from './support'

const read = (report, more = {}, chosen = {}) => procedures(folder({ 'outputs/REPORT.md': report, ...more }), chosen)
const steps = async (body, more) => (await read(`# R\n\n## Validation\n\n${body}`, more)).procedures.validation.steps
const texts = (found) =>
  Object.values(found.procedures).map((procedure) => procedure?.steps.map(({ text }) => text) ?? null)
const [ON, OFF, BACK] = ['Power the board.', 'Switch the supply off.', 'Reinstall the previous release.']
const BLOCK = '```bench\n- { set: psu.output, to: on }\n```'

describe('finding procedures', () => {
  test.each([
    ['Validation', 'Shutdown', 'Rollback'],
    ['Validation procedure', 'Safe shutdown', 'Roll back'],
    ['Physical validation procedure', 'Stop and recovery', 'Rollback procedure'],
    ['Bench tests', 'Shut down', 'Restoring earlier settings'],
    ['Hardware tests', 'Abort and shutdown', 'Revert'],
    ['Validation steps', 'Abort and later recovery', 'Rollback plan'],
    ['Procedure', 'Shutdown procedure', 'Rollback / recovery'],
    ['Physical acceptance procedure', 'Power-down', 'Rollback and recovery'],
    ['What to do on the bench', 'Emergency procedures', 'Putting the settings back'],
    ['HIL tests', 'De-energizing', 'Going back to the old firmware'],
    ['Operator runbook', 'Post-test', 'Returning the pump to its original state'],
    ['硬件验证步骤', '安全关机', '回滚'],
  ])('under %s, %s and %s', async (a, b, c) => {
    for (const heading of [(t) => `## ${t}`, (t) => `# ${t}`, (t) => `${t}\n------`, (t) => `**${t}**`]) {
      const report = `# Supply validation report\n\nA supply.\n\n${heading(a)}\n\n1. ${ON}\n\n${heading(b)}\n${OFF}\n\n${heading(c)}\n- ${BACK}\n\n# Limits\n\nNo scope.`
      expect(texts(await read(report)), report).toEqual([[ON], [OFF], [BACK]])
    }
  })

  test.each([
    [
      `## Hardware integration review\n\nCandidate: \`rc2\`.\n\n### First interactions\n\n${ON}\n\n### Shutdown and rollback\n\n1. ${OFF}\n2. ${BACK}`,
    ],
    [`## Hardware integration review\n\nValidation:\n\n1. ${ON}\n\nShutdown:\n\n- ${OFF}\n\nRollback:\n\n- ${BACK}`],
    [
      `## Validation\n\n27 tests pass.\n\n${ON}\n\nWhat happened on 2027-03-04: silence (E002).\n\n### Shutdown\n\n#### Step 1\n\n${OFF}\n\n### Rollback\n\n${BACK}\n\n### Results\n\nIt worked.`,
    ],
  ])('in %j', async (report) => expect(texts(await read(report))).toEqual([[ON], [OFF], [BACK]]))

  test('in a review written as prose', async () => {
    const parts = [ON, 'To shut down, pull the plug.', '**Rollback:** flash 1.2.']
    expect(texts(await read(`## Hardware integration review (when applicable)\n\n${parts.join('\n\n')}`))).toEqual(
      parts.map((part) => [part]),
    )
  })

  test('steps that cannot be told apart serve as both shutdown and rollback', async () => {
    expect(texts(await read(`## Safe shutdown / rollback\n\n${OFF}`))).toEqual([null, [OFF], [OFF]])
  })

  test('restoring settings during shutdown is also the rollback', async () => {
    const restore = 'Restore the original setpoint.'
    expect(texts(await read(`## Shut down\n\n1. ${restore}\n2. ${OFF}`))).toEqual([null, [restore, OFF], [restore]])
  })

  test('a test of the emergency stop is no shutdown', async () => {
    const report = `## Validation\n\n### TEST-001: emergency stop\n\n${OFF}\n\n### Shutdown test (TEST-002)\n\n${ON}`
    expect(texts(await read(report))).toEqual([[OFF, ON], null, null])
  })

  test('criteria and reasons to abort stay in the validation, and a README gives way', async () => {
    const report = `[Readme](../README.md)\n\n## Validation\n\n**Abort:** on smoke.\n\n### Pass criteria\n\nGreen lamp.\n\n## If something goes wrong\n\n${OFF}`
    const found = await read(report, { 'README.md': '## Tests\n\nRun it.\n\n## Stopping the server\n\nPress Ctrl+C.' })
    expect(texts(found)).toEqual([['**Abort:** on smoke.', 'Green lamp.'], [OFF], null])
  })

  test('a design note gives way to the procedure', async () => {
    const more = {
      'design.md': '## Frame validation\n\nA CRC is checked.\n\n## Shutdown ordering\n\nThe thread joins.',
      'ops.md': `# Ops\n\n## Home it\n\n${ON}\n\n## Shut down\n\n${OFF}`,
    }
    expect(texts(await read('[Design](../design.md), [runbook](../ops.md)', more))).toEqual([[ON], [OFF], null])
  })

  test('through links, whose paragraphs are no steps', async () => {
    const more = {
      'docs/essai à blanc.md': `# Notes\n\n${ON}`,
      'docs/guide.md': `# Guide\n\n## Install\n\nRun pip.\n\n## Afterwards\n\n${OFF}`,
      'records/RECORDS.md': '## Rollback\n\nRun it.',
    }
    const report =
      '## Validation\n\nSee [the notes](../docs/essai à blanc.md).\n\n## Shutdown\n\nFollow [this](../docs/guide.md#afterwards).\n\n## More\n\n[log](../records/RECORDS.md)'
    expect(texts(await read(report, more))).toEqual([[ON], [OFF], null])
  })

  test('a link that cannot be followed, or that carries an instruction, stays a step', async () => {
    const body = ['See [the plan](plan.pdf).', 'Unplug the heater, then follow [the plan](a.md).']
    expect((await steps(body.join('\n\n'), { 'outputs/a.md': '# A' })).map(({ text }) => text)).toEqual(body)
  })

  test('results, software tests and an empty template are no procedure', async () => {
    const report =
      '## Validation\n\n| Test | Result |\n|-|-|\n| TEST-001 | PASS |\n\n## Software validation\n\nRun `pytest`.\n\n## Hardware integration review\n\n<!-- Shutdown -->\n\nNot applicable: software only.\n\n## Rollback\n\nNone.'
    expect(texts(await read(report))).toEqual([null, null, null])
  })

  test('the operator can point at a section, and is told when it has gone', async () => {
    const report = `## Validation\n\nWait.\n\n## Misc\n\n${ON}\n\n### More\n\n${OFF}`
    const found = await read(
      report,
      {},
      { validation: ['outputs/REPORT.md#misc'], rollback: ['outputs/REPORT.md#gone'] },
    )
    expect(texts(found)).toEqual([[ON, OFF], null, null])
    expect([found.procedures.validation.chosen, found.unread.map(({ rule }) => rule)]).toEqual([
      true,
      ['missing-section'],
    ])
    expect(found.sections.map(({ title }) => title)).toEqual(['Validation', 'Misc', 'More'])
  })

  test('stages keep their approvals, budgets, snippets and warnings about a lost link', async () => {
    const [validation, shutdown] = texts(await procedures(copyOf('turbo-pump')))
    for (const phrase of [
      'Needs its own approval',
      'six requests',
      'pump.poll(motor=False)',
      'at least 500 ms between',
    ]) {
      expect(validation.join()).toContain(phrase)
    }
    expect(shutdown.join()).toContain('Closing the port does not slow')
  })
})

describe('steps', () => {
  test('one for each item, row and paragraph, with its code', async () => {
    const found = await steps(
      `${BLOCK}\n\n1. One\n   - sub\n\n   ${BLOCK.replaceAll('\n', '\n   ')}\n- [x] Two\n\nThree:\n\n\`\`\`powershell\n# note\n.\\go.ps1 -Port COM3\n\`\`\`\n\n| # | Query | Expected |\n|-|-|-|\n| 1 | \`ID?\` | ACME |\n\nRun \`uv run x\`, open [it](a.ipynb) and send \`OFF\`.`,
    )
    expect(found.map(({ text }) => text.split('\n')[0].slice(0, 9))).toEqual([
      '```bench',
      'One',
      'Two',
      'Three:',
      '**Query:*',
      'Run `uv r',
    ])
    expect(found[1]).toMatchObject({
      text: `One\n- sub\n\n${BLOCK}`,
      prose: 'One\n- sub',
      blocks: [{ yaml: '- { set: psu.output, to: on }\n', source: { file: 'outputs/REPORT.md', line: 13 } }],
    })
    expect(found.flatMap(({ commands }) => commands)).toEqual(['.\\go.ps1 -Port COM3', 'uv run x'])
  })

  test('a key outlasts renumbering, ticking, wrapping and moving, but not a new value', async () => {
    const [a, b, twin] = await steps('1. [ ] Set it\n   to 5 V.\n2. Wait.\n3. Wait.')
    const [c, d, e] = await steps('9. Wait.\n10. [x] Set it to 5 V.\n11. Set it to 6 V.')
    expect([d.key, c.key]).toEqual([a.key, b.key])
    expect(new Set([a.key, b.key, twin.key, e.key]).size).toBe(4)
  })

  test('warnings join their step', async () => {
    const found = await steps(
      `> [!CAUTION]\n> Hot.\n\n1. One\n2. Two\n\n   **Warning:** live.\n\nWarning lamp must be dark.\n\nDanger: spins.`,
    )
    expect(found.map(({ prose, hazards }) => [prose, hazards])).toEqual([
      ['One', ['**CAUTION:** Hot.']],
      ['Two', ['**Warning:** live.']],
      ['Warning lamp must be dark.', ['Danger: spins.']],
    ])
    expect(found[0].text).toBe('> [!CAUTION]\n> Hot.\n\nOne')
  })

  test('a step that opens with a warning keeps its instruction in view', async () => {
    const [step] = await steps('1. Warning: hot.\n\n   Lift the lid.')
    expect([step.prose, step.hazards]).toEqual(['Lift the lid.', ['Warning: hot.']])
  })

  test('ids come from the step and its headings', async () => {
    const state = '## Requirements\n\n| ID | Status |\n|-|-|\n| EXT-001 | UNTESTED |'
    const [step] = await steps('### Rail (TEST-010A)\n\nCheck COM7 (REQ-001/003, EXT-001, EXT-002).', {
      'STATE.md': state,
    })
    expect(step.ids).toEqual(['REQ-001', 'REQ-003', 'EXT-001', 'TEST-010A'])
  })

  test.each([
    [`## Notes\n\n${BLOCK}`, 'stray-block'],
    ...['Bench', 'yaml bench', 'yaml', 'bench run'].map((info) => [
      `## Validation\n\n${BLOCK.replace('bench', info)}`,
      'misnamed-block',
    ]),
    [`## Validation\n\n    ${BLOCK.replaceAll('\n', '\n    ')}`, 'misnamed-block'],
  ])('%j is reported', async (report, rule) => {
    expect((await read(report)).unread).toMatchObject([{ rule, severity: 'error', line: 3 }])
  })
})

test.each([
  ['Expect **49 to 51 V**.', '49 V to 51 V'],
  ['gaps of 1.8–2.2 s', '1.8 s to 2.2 s'],
  ['400-450 ppm', '400 ppm to 450 ppm'],
  ['between 3 and 3.6 V', '3 V to 3.6 V'],
  ['-12.5 V to -11.5 V', '-12.5 V to -11.5 V'],
  ['10.0 ± 0.2 s', '10.0 s ± 0.2 s'],
  ['3.3 V +/- 2 %', '3.3 V ± 2 %'],
  ['reads below 2 mbar', 'at most 2 mbar'],
  ['at least 3 V', 'at least 3 V'],
  ['never above 20 %', 'at most 20 %'],
  ['must not exceed 40 °C', 'at most 40 °C'],
  ...[
    'slots 1 to 6',
    'slots 1 to 6 a second time',
    'Stages 2–3 share',
    'on 2027-03-04 s',
    'REQ-001-003 V',
    '`1 to 2 V`',
    '1,5 to 2,5 V',
    'If it is above 50 °C, stop',
    'use 3 and 5 V',
    '5 to 3 V',
  ].map((text) => [text, null]),
])('the range in %j is %s', (text, limit) => {
  const found = rangesIn(text)
  expect(found.map((range) => range.limit)).toEqual(limit ? [limit] : [])
  for (const range of found) expect(text).toContain(range.text)
})
