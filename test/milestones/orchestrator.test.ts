import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parseContract } from '../../src/main/milestones/contract'
import { orchestrate } from '../../src/main/milestones/orchestrator'
import { parseReport } from '../../src/main/milestones/report'
import { BUILT_IN } from '../../src/shared/model/code-checks'
import { describeReason, ROLES } from '../../src/shared/model/milestone'
import { BUILT, CONTRACT, DESIGN, evaluation } from './papers'

const codeCheck = (passed) => ({ name: 'test', command: 'node check.cjs', passed })
const changed = (...paths) => ({ changes: paths.map((path) => ({ path, kind: 'changed' })) })

/** The reasons for a 0. There are none exactly when the status is 1. */
function reasons(role, text, facts = {}, contract = CONTRACT) {
  const verdict = orchestrate(role, parseContract('c', contract), parseReport('r', text, { name: 'answer', role }), {
    ...changed(...(role === 'implementer' ? ['answer.txt'] : [])),
    ...{
      sinceStart: ['answer.txt'],
      codeChecks: [codeCheck(true)],
      breaches: [],
      candidate: 'now',
      runs: [],
      requirements: [],
    },
    files: new Map(
      Object.entries({
        'answer.txt': 'file',
        'check.cjs': 'file',
        'README.md': 'file',
        'outputs/a.log': 'file',
        'blank.c': 'empty',
        'STATE.md': 'words',
        src: 'folder',
      }),
    ),
    made: [],
    records: new Map(Object.entries({ E001: 'FAIL at 3.1 V', E002: 'PASS', E003: 'FAIL' })),
    ...facts,
  })
  expect(verdict.status).toBe(verdict.reasons.length ? 0 : 1)
  return verdict.reasons.map(describeReason)
}
const only = (words) => [expect.stringContaining(words)]
const at = (line, words) =>
  expect.objectContaining({
    code: 'input',
    message: expect.stringContaining(words),
    source: expect.objectContaining({ line }),
  })

describe('a report is read as it is really written', () => {
  const FORMS = {
    clean: (text) => text,
    'a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    "a terminal's colours": (text) => text.replace(/pass|status: 1/g, '\x1b[32m$&\x1b[0m'),
    'bold fields': (text) => text.replace(/- (role\w*):/g, '**$1:**'),
    'bold labels for headings': (text) => text.replace(/## (.*) \[.*/g, '**$1:**'),
    'no markers': (text) => text.replace(/ \[\w+\]/g, ''),
    'escaped by an editor': (text) => text.replace(/[[\]_]/g, '\\$&'),
    'copied from a rendered page': (text) =>
      text
        .replace(/^#+ |`/gm, '')
        .replace(/^- /gm, '• ')
        .replace(/^\| -.*\n/gm, '')
        .replace(/^\| (.*) \|$/gm, (_, row) => row.replaceAll(' | ', '\t')),
    'with numbered rows': (text) =>
      text
        .replace(/^\| (Item|Claim|Command)?/gm, (_, title = '') => `| ${title ? '#' : '1'} | ${title}`)
        .replaceAll('| 1 | ---', '| --- | ---'),
    'in a fence, with chat around it': (text) => `Here it is:\n\n\`\`\`markdown\n${text}\`\`\`\n\nAnything else?\n`,
    'in a fence, with a fence in it': (text) => `\`\`\`\n${text}\n\`\`\`text\n# 1 test\n\`\`\`\n\`\`\``,
    'its fields in a fence': (text) =>
      text.replace(/- role: .*\n.*\n/, (fields) => `\`\`\`yaml\n${fields.replaceAll('- ', '')}\`\`\`\n`),
    'front matter': (text) =>
      text.replace(/# Report\n\n(.*\n.*\n)/, (_, fields) => `---\n${fields.replaceAll('- ', '')}---\n`),
    'its status last': (text) => `${text.replace(/- role_c.*\n/, '')}\nRole completion status: 1\n`,
    'full-width punctuation': (text) =>
      text
        .replace(/: /g, '：')
        .replace('：1', '：１')
        .replace(/## .* \[(.*)\]/g, '##一节【$1】')
        .replaceAll('|', '｜'),
  }
  test.each(Object.entries(FORMS))('%s', (_, form) => {
    expect(reasons('architect', form(DESIGN))).toEqual([])
    expect(reasons('implementer', form(BUILT))).toEqual([])
    expect(reasons('evaluator', form(evaluation()))).toEqual([])
    expect(reasons('evaluator', form(evaluation('not_run | no time')))).toEqual(only('"DONE-1" is not_run'))
    expect(reasons('implementer', form(BUILT.replace('answer.txt:1', 'src/gone.c')))).toEqual(
      only('no file src/gone.c'),
    )
  })

  test('in Chinese, with lists and no markers', () => {
    const built =
      '角色：实现者\nrole_completion_status：1\n## 一、设计\n按设计。\n## 修改的文件\n1、answer.txt：改为 42\n## 命令\n- `node check.cjs`：通过\n## 声明\n- 答案是 42。证据：见answer.txt，gate：test。\n'
    expect(reasons('implementer', built)).toEqual([])
    const checked =
      'role_completion_status：1\n## 测试步骤\n读文件。\n## 测试项\n- **DONE-1**：通过。证据：gate：test\n- EVIDENCE-1：未执行\n'
    expect(reasons('evaluator', checked)).toEqual(only('Line 6: "EVIDENCE-1" is not_run'))
  })

  test.each([
    ['Done!', 1, 'no line "role_completion_status'],
    [`${DESIGN}\nrole_completion_status: 0`, 26, 'on line 4'],
    [BUILT, 3, "the Architect's turn"],
    [`milestone: other\n${DESIGN}`, 1, '"other"'],
    [`milestone_report: 2\n${DESIGN}`, 1, 'version 1'],
    [`${DESIGN}\n\`\`\`c\nint x;`, 26, 'never closed'],
    [DESIGN.replace('One file', '('.repeat(5001)), 8, 'more than 5000'],
    [DESIGN.replace('One file', 'caf\uFFFD'), 8, 'UTF-8'],
  ])('a malformed one is an error with its line (%#)', (text, line, words) => {
    expect(() => reasons('architect', text)).toThrow(at(line, words))
  })
})

describe('the Orchestrator gives 0 for', () => {
  test.each(['0', '2', '1.0', '01', 'true', 'done', '1 (mostly)', '1/0', '0.9', '-1', ''])('the status %j', (value) => {
    expect(reasons('architect', DESIGN.replace('status: 1', `status: ${value}`))).toEqual(
      only('Line 4: role_completion_status is'),
    )
  })

  test('a part that is missing or empty, and an Architect who wrote code', () => {
    expect(reasons('architect', DESIGN.replace('A line end.', '<!-- Say. -->'))).toEqual([
      'Line 18: The [risks] part is empty.',
    ])
    expect(reasons('architect', DESIGN.replace(/## Trade[^]*/, ''))).toEqual(only('no [trade_offs] part'))
    expect(reasons('architect', DESIGN, changed('docs/design.md', 'main.c'))).toEqual(
      only('these have changed: main.c.'),
    )
  })

  test.each([
    ['', 'has no evidence'],
    ['trust me', 'has no evidence'],
    ['`STATE.md`, `src`, https://example.test/a', 'has no evidence'],
    ['E001', 'has no evidence'],
    ['E099', 'no record E099'],
    ['gate:lint', 'no code check "lint"'],
    ['`answer.txt`, [log](run.log)', 'no file run.log'],
  ])('the evidence %j', (evidence, words) => {
    expect(reasons('implementer', BUILT.replace('`answer.txt:1`, gate:test', evidence))).toEqual(only(words))
  })

  test('an account of the work that git or the code checks do not bear out', () => {
    expect(reasons('implementer', BUILT, changed('answer.txt', 'check.cjs'))).toEqual(only('not listed: check.cjs'))
    expect(reasons('implementer', BUILT.replace('- `answer.txt`', '- `answer.txt`, `check.cjs`'))).toEqual(
      only('check.cjs is listed, but has not'),
    )
    expect(reasons('implementer', BUILT, {}, `${CONTRACT}\n## Paths\n\n- src/**`)).toEqual(
      only("outside the contract's paths"),
    )
    expect(reasons('implementer', BUILT.replace('exit 0', 'not_run: no time'))).toEqual(only('was not run'))
    expect(reasons('implementer', BUILT.replace('exit 0', ''))).toEqual(only('has no result'))
    expect(reasons('implementer', BUILT, { codeChecks: [codeCheck(false)] })).toEqual([
      ...only('when Benchgate runs it'),
      ...only('does not hold'),
    ])
  })

  test('an evaluation that leaves an item out or hedges, but not for an honest failure', () => {
    expect(reasons('evaluator', evaluation().replace(/\| EVIDENCE.*/, ''))).toEqual(only('no result: EVIDENCE-1'))
    expect(reasons('evaluator', evaluation('mostly pass | `answer.txt`'))).toEqual(only('needs one result'))
    expect(reasons('evaluator', evaluation('pass | fail `answer.txt`').replace('fail ', 'fail | '))).toEqual(
      only('needs one result'),
    )
    const listed = (item) => evaluation().replace(/\| Item[^]*/, `- EVIDENCE-1: pass (gate:test)\n- DONE-1: ${item}`)
    expect(reasons('evaluator', listed('pass. gate:test'))).toEqual([])
    expect(reasons('evaluator', listed('expected: pass; actual: fail; `answer.txt`'))).toEqual(only('needs one result'))
    expect(reasons('evaluator', listed('pass. `answer.txt`\n  - the cold start was not_run'))).toEqual(
      only('needs one result'),
    )
    for (const hedged of ['pass, but I could not run it. `answer.txt`', 'pass. Not run, see `answer.txt`'])
      expect(reasons('evaluator', listed(hedged))).toEqual(only('needs one result'))
    const expected = '| Item | Expected | Actual | Evidence |\n|-|-|-|-|\n| EVIDENCE-1 | pass | pass | gate:test |\n'
    expect(
      reasons('evaluator', evaluation().replace(/\| Item[^]*/, `${expected}| DONE-1 | pass | skipped | answer.txt |`)),
    ).toEqual(only('needs one result'))
    expect(reasons('evaluator', evaluation('fail | '))).toEqual(only('what was seen'))
    expect(reasons('evaluator', evaluation('❌ FAIL | It holds 41.'))).toEqual([])
  })
})

describe('evidence is what the role produced, or a code check showed', () => {
  const REPORTS = {
    architect: (cited) => `${DESIGN}\n## Claims [claims]\n\n- It is one file. Evidence: ${cited}\n`,
    implementer: (cited) => BUILT.replace('`answer.txt:1`, gate:test', cited),
    reviewer: (cited) => evaluation(`pass | ${cited}`).replace('role: evaluator', 'role: reviewer'),
    evaluator: (cited) => evaluation(`pass | ${cited}`),
  }
  const run = (candidate) => ({ runs: [{ candidate, evidence: ['E002'] }] })
  test.each([
    ['`README.md:1`', {}, ['architect']],
    ['`answer.txt`', {}, ['architect', 'implementer', 'reviewer']],
    ['`README.md`', { sinceStart: ['answer.txt', 'README.md'] }, ['architect', 'reviewer']],
    ['`blank.c`', { sinceStart: ['answer.txt', 'blank.c'], made: ['blank.c'] }, []],
    ['`outputs/a.log`', {}, ['architect']],
    ['`outputs/a.log`', { made: ['outputs/a.log'] }, Object.keys(REPORTS)],
    ['E002', {}, ['architect']],
    ['E002', run('before'), ['architect']],
    ['E002', run('now'), Object.keys(REPORTS)],
    ['E002', { made: ['E002'] }, Object.keys(REPORTS)],
    ['`README.md:1`, gate:test', {}, Object.keys(REPORTS)],
  ])('%s with %j counts for %j', (cited, facts, roles) => {
    for (const [role, report] of Object.entries(REPORTS))
      expect([role, reasons(role, report(cited), facts)]).toEqual([
        role,
        roles.includes(role) ? [] : only('no evidence'),
      ])
  })

  test('the scan for secrets shows only that there are none', () => {
    const facts = { codeChecks: [codeCheck(true), { name: 'secrets', command: `${BUILT_IN} secrets`, passed: true }] }
    const report = evaluation('pass | gate:secrets')
    expect(reasons('evaluator', report, facts)).toEqual(only('no evidence'))
    expect(reasons('evaluator', report, facts, CONTRACT.replace('holds 42', 'holds no password'))).toEqual([])
  })

  test("empty sources, or only the Architect's document, are no work", () => {
    const blank = BUILT.replace('- `answer.txt`', '- `blank.c`\n- `README.md`')
    const facts = { ...changed('blank.c', 'README.md'), sinceStart: ['blank.c', 'README.md'] }
    expect(reasons('implementer', blank, facts)).toEqual(['The work is only empty files: blank.c.'])
    const idle = BUILT.replace('- `answer.txt`: the answer', 'none')
    expect(reasons('implementer', idle, { changes: [], sinceStart: ['README.md'] })).toEqual(['No file has changed.'])
  })

  test.each([
    ['None.', false],
    ['- N/A', false],
    ['| Source | Use |\n| --- | --- |\n| | |', false],
    ['- The manual, section 4', true],
  ])("a Researcher's sources %j", (sources, named) => {
    const report = `role_completion_status: 1\n## Findings\n\nIt sums.\n\n## Sources\n\n${sources}\n`
    expect(reasons('researcher', report)).toEqual(named ? [] : only('names no source'))
  })
})

describe('a forbidden phrase', () => {
  const saying = (words) => reasons('architect', DESIGN.replace('A line end.', words))
  test.each([
    'It is **Production-Ready**.',
    'It is production\nready.',
    'There are no faults, so it is production ready.',
    'With no faults it is production ready.',
    'It is not only production ready but fast.',
    'It is not slow.\n\nProduction ready!',
    'I do not claim speed, but it is production ready.',
    'It is "production ready".',
    '> This is production ready.',
    'Production ready: no faults remain.',
    'It is not production ready. Now it is production ready.',
    '没有问题，可以量产。',
    '不仅可以量产',
  ])('is claimed in %j', (words) => expect(saying(words)).toEqual(only('The contract forbids')))

  test.each([
    'It is not production ready.',
    "It isn't yet production-ready.",
    'I do not claim that the parser is "production ready".',
    'The contract forbids "production ready".',
    '"Production ready" is not claimed.',
    '> production ready',
    'None.\n\n```\nproduction ready\n```',
    '目前还不可以量产。',
    '本报告不声称该设计“可以量产”。',
    'Keine.\n\n## Nicht behauptet [not_claimed]\n\n- production ready',
    'Reproduction readying.',
  ])('is not claimed in %j', (words) => expect(saying(words)).toEqual([]))
})

describe('a hardware item', () => {
  const contract = CONTRACT.replace('holds 42.', 'holds 42. [hardware]')
  const run = { procedure: 'validation', verdict: 'PASS', simulated: false, candidate: 'now', evidence: ['E002'] }
  const judged = (runs, evidence = 'E002') => reasons('evaluator', evaluation(`pass | ${evidence}`), { runs }, contract)

  test('passes only on a real PASS of this candidate in the ledger', () => {
    expect(judged([run])).toEqual([])
    expect(judged([])).toEqual(only('no E record of a run in the signed ledger'))
    expect(judged([run], 'gate:test')).toEqual(only('no E record'))
    expect(judged([{ ...run, simulated: true }])).toEqual(only('E002 is a simulation'))
    expect(judged([{ ...run, candidate: 'before' }])).toEqual(only('another candidate'))
    expect(judged([{ ...run, verdict: 'INCONCLUSIVE' }])).toEqual(only('E002 is INCONCLUSIVE'))
    expect(judged([{ ...run, procedure: 'shutdown' }])).toEqual(only('a shutdown run'))
    expect(judged([{ ...run, verdict: 'FAIL', evidence: ['E003'] }, run])).toEqual(only('a later run'))
  })

  test('is also one that names a requirement with steps, all of which must have passed', () => {
    const facts = (basis) => ({ runs: [run], requirements: [{ id: 'REQ-001', status: 'PASS', basis, steps: ['a'] }] })
    const named = CONTRACT.replace('holds 42.', 'holds 42 (REQ-001).')
    expect(reasons('evaluator', evaluation('pass | E002'), facts('claimed'), named)).toEqual(only('steps of REQ-001'))
    expect(reasons('evaluator', evaluation('pass | E002'), facts('verified'), named)).toEqual([])
  })
})

test.each(ROLES)('the blank report of the %s is rejected, and has each part that is asked of it', (role) => {
  const blank = readFileSync(new URL(`../../resources/milestones/templates/${role}.md`, import.meta.url), 'utf8')
  const said = reasons(
    role,
    blank.replace('{{name}}', 'answer').replace('{{items}}', '').replace('status: 0', 'status: 1'),
  )
  expect(said.length).toBeGreaterThan(0)
  expect(said.join()).not.toContain('There is no [')
})

describe('a contract', () => {
  test('is read in Chinese, and keeps its roles in order', () => {
    const text =
      '\uFEFF角色：评审员、Product PRD\r\n# 目标\r\n读数正确。\r\n# 范围\r\n固件。\r\n# 完成标准\r\n1、电压正确【硬件】\r\n# 所需证据\r\n测试日志\r\n# 不得声称\r\n- “可以量产”、“绝对安全”\r\n'
    expect(parseContract('c', text)).toEqual({
      goal: '读数正确。',
      roles: ['prd', 'architect', 'implementer', 'reviewer', 'evaluator'],
      paths: [],
      criteria: [
        { id: 'DONE-1', text: '电压正确【硬件】' },
        { id: 'EVIDENCE-1', text: '测试日志' },
      ],
      forbidden: ['可以量产', '绝对安全'],
    })
  })

  test.each([
    [CONTRACT.replace('Only the answer.', ''), 7, '[scope] part is empty'],
    [CONTRACT.replace(/## Must[^]*/, ''), 1, 'no [must_not_claim]'],
    [CONTRACT.replace('42.', '42.\n- DONE-1: Again.'), 14, 'used twice'],
    [`roles: poet\n${CONTRACT}`, 1, '"poet" is not a role'],
    [`${CONTRACT}- Do not claim that it is safe\n`, 22, 'an instruction'],
    [`milestone_contract: 2\n${CONTRACT}`, 1, 'version 1'],
  ])('that is malformed is an error with its line (%#)', (text, line, words) => {
    expect(() => parseContract('c', text)).toThrow(at(line, words))
  })
})
