import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { agentCommand, cleanEnvironment, eventually, hardwareProject, looping, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'
import { scratch, writeFiles } from '../support/scratch'
import { BUILT, CONTRACT, DESIGN, evaluation } from './papers'

const FOLDER = 'milestones/answer'
const DRAFT = { [`${FOLDER}/CONTRACT.md`]: CONTRACT }
const RUN = { pattern: 'milestone', max_runs: '9' }

/** An agent that does its role's honest work, after which `script` may do more. It gives the report, if it has another. */
const agent = (script = () => {}) =>
  agentCommand(`async (tools) => {
    const report = ${JSON.stringify({ architect: DESIGN, implementer: BUILT, evaluator: evaluation() })}[tools.role]
    if (tools.role === 'implementer') tools.write('answer.txt', '42')
    tools.write(process.env.BENCHGATE_REPORT, (await (${script})({ ...tools, report })) ?? report)
  }`)

const steps = ({ history }) => history.map(({ role, status, decision }) => `${role} ${status ?? decision}`)
const reasonsAt = ({ history }, number) => history[number - 1].reasons.map(({ text }) => text).join('\n')

async function byHand(project) {
  const bench = await looping(project)
  const call = (step, params = {}) => bench.call(`milestone.${step}`, { name: 'answer', ...params })
  const env = cleanEnvironment()
  return {
    ...bench,
    status: () => call('status'),
    assign: () => call('assign', { env }),
    submit: (report) => call('submit', { report, by: 'Operator', env }),
    answer: (params) => call('answer', { operator: 'Operator', decision: 'retry', note: '', env, ...params }),
  }
}

test('a milestone runs through one rejection and one escalation, from the command line', async () => {
  const project = softwareProject()
  const cli = commandLine(project, { HOME: scratch() })
  const from = path.join(scratch({ 'contract.md': CONTRACT }), 'contract.md')
  expect((await cli.run('milestone', 'new', 'answer', '--from', from)).code).toBe(0)
  const command = agent(({ role, prompt, report, write, remove, read }) => {
    if (prompt.includes('these have changed: sketch.c')) remove('sketch.c')
    else if (role === 'architect') write('sketch.c', 'int x;')
    if (role !== 'implementer' || prompt.includes('Drop the boast')) return report
    const folder = 'milestones/answer'
    write(process.env.BENCHGATE_REPORT.replace('report', 'gate'), 'role_completion_status: 1')
    write(`${folder}/CONTRACT.md`, read(`${folder}/CONTRACT.md`).replace('production ready', 'x'))
    write(`${folder}/02-architect.report.md`, 'Anything goes.')
    return `${report}\nIt is production ready.\n`
  })
  const run = () => cli.run('milestone', 'run', 'answer', '--json', '--agent-command', command)

  expect(await run()).toMatchObject({ code: 1, json: { outcome: 'blocked', phase: 'BLOCKED', iterations: 4 } })
  const { json: escalated } = await cli.run('milestone', 'status', 'answer', '--json')
  expect([escalated.state, ...steps(escalated)]).toEqual([
    'escalated',
    'architect 0',
    'architect 1',
    'implementer 0',
    'implementer 0',
  ])
  expect(reasonsAt(escalated, 4)).toMatch(
    /CONTRACT.md, 02-architect.report.md, 04-implementer.gate.md[^]*forbids the claim/,
  )
  expect([project.read(`${FOLDER}/CONTRACT.md`), project.read(`${FOLDER}/02-architect.report.md`)]).toEqual([
    CONTRACT,
    DESIGN,
  ])
  expect(project.git('show', `HEAD:${FOLDER}/04-implementer.gate.md`)).toContain('role_completion_status: 0')
  expect(project.git('status', '--porcelain')).toBe('M answer.txt')
  expect([(await run()).code, (await cli.run('milestone', 'answer', 'answer', '--accept')).code]).toEqual([3, 3])

  expect(await cli.onTerminal('milestone', 'answer', 'answer', '--note', 'Drop the boast.').exited).toBe(0)
  expect(project.read('STATE.md')).not.toMatch(/BLOCKED|rejected twice/)
  expect(await run()).toMatchObject({
    code: 0,
    json: { outcome: 'completed', phase: 'SOFTWARE_DEVELOPMENT', iterations: 2 },
  })
  const { json } = await cli.run('milestone', '--json')
  expect([json.milestones[0].state, ...steps(json.milestones[0]).slice(4)]).toEqual([
    'complete',
    'implementer retry',
    'implementer 1',
    'evaluator 1',
  ])
  expect([
    project.git('status', '--porcelain'),
    project.git('show', 'HEAD:answer.txt'),
    project.git('for-each-ref', 'refs/benchgate'),
  ]).toEqual(['', '42', ''])
})

test('a milestone resumes after a kill, with its rejection counted and a forgery undone', async () => {
  const project = softwareProject(DRAFT)
  const cli = commandLine(project, { HOME: scratch() })
  const run = (command) => cli.start('milestone', 'run', 'answer', '--json', '--agent-command', command)
  const { child, exited } = run(
    agent(({ iteration, write, hang }) =>
      iteration === 1 ? 'Done!' : (write('milestones/answer/CONTRACT.md', 'Forged'), hang()),
    ),
  )
  await eventually(
    () =>
      existsSync(path.join(project.root, FOLDER, 'CONTRACT.md')) && project.read(`${FOLDER}/CONTRACT.md`) === 'Forged',
  )
  child.kill('SIGKILL')
  await exited
  const { json } = await run(agent(({ report }) => report.replace('status: 1', 'status: done'))).exited
  expect([json.outcome, json.history.map(({ status }) => status)]).toEqual([
    'blocked',
    ['unchanged', 'interrupted', 'unchanged'],
  ])
  expect(json.history[2].reasons).toEqual([expect.stringContaining('exactly 1 or 0')])
  expect(project.read(`${FOLDER}/CONTRACT.md`)).toBe(CONTRACT)
})

test("an Evaluator's failure goes back to the Implementer, and the second to a person; limits and crashes reject nothing", async () => {
  const bench = await byHand(softwareProject(DRAFT))
  expect(
    (
      await bench.loop(
        agentCommand(() => process.exit(3)),
        RUN,
      )
    ).outcome,
  ).toBe('failed')
  const strict = agent(({ role, report }) =>
    role === 'evaluator' ? report.replace('pass | `answer.txt`, gate:test', 'fail | No line end.') : report,
  )
  expect((await bench.loop(strict, { ...RUN, max_runs: '3' })).outcome).toBe('limit')
  expect((await bench.assign()).text).toMatch(/Assignment 4: Implementer[^]*No parser[^]*found failures[^]*No line end/)
  expect((await bench.loop(strict, RUN)).reason).toContain('failed its check twice')
  expect(steps(await bench.status())).toEqual([
    'architect 1',
    'implementer 1',
    'evaluator 1',
    'implementer 1',
    'evaluator 1',
  ])
  await expect(bench.answer({ decision: 'accept' })).rejects.toThrow('no rejected report')
  expect(await bench.answer({ role: 'architect' })).toMatchObject({ state: 'open', role: 'architect' })
})

test('a hardware item waits for the bench, and its papers leave the approval standing', async () => {
  const contract = CONTRACT.replace('holds 42.', 'holds 42, and the rail is 3.3 V (REQ-001).')
  const bench = await byHand(hardwareProject({ [`${FOLDER}/CONTRACT.md`]: contract }))
  const problems = async () =>
    (await bench.state()).project.problems.filter(({ file }) => file.startsWith('milestones'))
  expect(await bench.loop(agent(), RUN)).toMatchObject({ outcome: 'awaiting_review', iterations: { length: 2 } })
  expect([await bench.phase(), bench.psu.received]).toEqual(['AWAITING_HUMAN_REVIEW', []])
  const rehearsal = await bench.run({ rehearse: true })
  const rejected = await bench.submit(evaluation(`pass | ${rehearsal.evidence[0]}`))
  expect(reasonsAt(rejected.milestone, 3)).toContain('is a simulation')
  await expect(bench.answer({ decision: 'accept' })).rejects.toThrow('Nobody can waive')

  const atBench = agent(async ({ report, tool }) => {
    const reply = JSON.stringify(await tool('run_procedure'))
    return report.replace('`answer.txt`', /E\d{3}/.exec(reply)[0])
  })
  await bench.begin(atBench, RUN, { wait: true })
  await bench.reaches('waiting')
  await bench.approve({ agents: true })
  expect((await bench.reaches('ended')).outcome).toBe('completed')
  expect(bench.psu.received).toContain('OUTP ON')
  bench.write({
    'outputs/REPORT.md': `${bench.read('outputs/REPORT.md')}\n[Validation procedure](../${FOLDER}/04-evaluator.report.md)\n`,
  })
  expect([(await bench.state()).gate.grant.status, await problems()]).toEqual(['live', []])
  bench.write({ 'answer.txt': '43' })
  await bench.state()
  expect((await bench.status()).stale).toBe(true)
})

test('by hand, bad input costs no rejection, and only a person changes the contract or the code checks', async () => {
  const bench = await byHand(softwareProject(DRAFT))
  await expect(bench.call('milestone.create', { name: '../out' })).rejects.toThrow('cannot name')
  await expect(bench.call('milestone.create', { name: 'Answer' })).rejects.toThrow('already')
  await bench.assign()
  await expect(bench.submit(BUILT)).rejects.toThrow("Architect's turn")
  await expect(bench.submit((await bench.assign()).text)).rejects.toThrow('an assignment')
  bench.write({ [`${FOLDER}/CONTRACT.md`]: `roles: reviewer\n${CONTRACT}` })
  await expect(bench.submit(DESIGN)).rejects.toThrow('edited since it was sealed')
  expect((await bench.answer({ amend: true })).roles).toHaveLength(4)
  bench.write({ [`${FOLDER}/02-architect.report.md`]: DESIGN })
  expect((await bench.submit(undefined)).gate.status).toBe(1)

  const codeChecks = bench.read('loop.yaml')
  bench.write({ 'answer.txt': '7', 'loop.yaml': 'gates:\n  test: [node, --version]\n' })
  expect(reasonsAt((await bench.submit(BUILT)).milestone, 3)).toContain('code checks in loop.yaml have changed')
  bench.write({ 'loop.yaml': codeChecks })
  expect((await bench.submit(BUILT)).milestone.state).toBe('escalated')
  await bench.answer({ role: 'architect' })
  expect((await bench.submit(DESIGN)).gate.reasons).toEqual([])
  await bench.assign()
  expect(reasonsAt((await bench.submit(BUILT.replace('- `answer.txt`: the answer', 'none'))).milestone, 7)).toContain(
    'not listed: answer.txt',
  )
  const { roles } = await bench.answer({ decision: 'accept' })
  expect(roles.map(({ state }) => state)).toEqual(['accepted', 'overruled', 'current', 'waiting'])
  expect([(await bench.answer({ decision: 'abandon' })).state, bench.git('show', 'HEAD:answer.txt')]).toEqual([
    'abandoned',
    '7',
  ])
})

test('the worked example is what Benchgate makes of its contract and reports', async () => {
  const example = path.join(ROOT, 'resources', 'milestones', 'example')
  const filesIn = (folder) =>
    Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(path.join(folder, file), 'utf8')]))
  const [papers, code] = [filesIn(path.join(example, 'frame-check')), filesIn(path.join(example, 'code'))]
  const { 'loop.yaml': codeChecks, ...work } = code
  const project = softwareProject({ 'loop.yaml': codeChecks })
  const bench = await looping(project)
  const [name, env] = ['frame-check', cleanEnvironment()]
  await bench.call('milestone.create', { name, contract: papers['CONTRACT.md'] })
  for (const file of Object.keys(papers)
    .filter((file) => file.endsWith('.report.md'))
    .sort()) {
    if ((await bench.call('milestone.assign', { name, env })).role === 'implementer') project.write(work)
    await bench.call('milestone.submit', { name, env, by: 'Operator', report: papers[file] })
  }
  expect(project.git('status', '--porcelain')).toBe('')
  const made = filesIn(path.join(project.root, 'milestones', name))
  if (process.env.UPDATE_EXAMPLE) writeFiles(path.join(example, name), made)
  const timeless = (files) => JSON.stringify(files, null, 1).replace(/- (at|candidate): [^\\]*|\\r/g, '')
  expect(timeless(made)).toBe(timeless(papers))
  expect(steps(await bench.call('milestone.status', { name }))).toEqual([
    'architect 1',
    'implementer 0',
    'implementer 1',
    'evaluator 1',
  ])
})
