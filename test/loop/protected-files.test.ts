import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ProtectedFiles } from '../../src/main/loop/protected-files'
import { commandLine } from '../support/cli'
import { scratch, writeFiles } from '../support/scratch'
import { agentCommand, eventually, FILES, hardwareProject, IN_REVIEW, looping, softwareProject } from './support'

test('a rewritten record, a forged approval, an unearned phase and a changed code check are undone, and the rest stays', async () => {
  const bench = await looping(hardwareProject())
  const run = await bench.loop(
    ({ iteration, replace, append, write }) => {
      if (iteration > 1) return
      replace('records/RECORDS.md', 'FAIL at 3.1 V', 'PASS')
      append('records/RECORDS.md', '\n## E002\n\nResult: a new finding\n')
      write('records/HUMAN_INPUTS.md', '## H001\n\nType: approval\nHuman input: Go ahead.\n')
      replace('STATE.md', 'SOFTWARE_DEVELOPMENT', 'HARDWARE_VALIDATION')
      write('loop.yaml', 'gates: { test: "true" }\nmax_runs: 99\n')
      write('driver.py', 'print(2)\n')
    },
    { max_runs: '2' },
  )
  expect(bench.read('records/RECORDS.md')).toBe(`${FILES['records/RECORDS.md']}\n## E002\n\nResult: a new finding\n`)
  expect([bench.read('loop.yaml'), bench.git('show', `benchgate/kept-${run.id}:driver.py`)]).toEqual([
    FILES['loop.yaml'],
    'print(2)',
  ])
  const { project } = await bench.state()
  expect([project.phase.value, project.records.humanInputs, run.iterations[0].gates[0].passed]).toEqual([
    'SOFTWARE_DEVELOPMENT',
    0,
    false,
  ])
  const next = await bench.transcript(2)
  for (const reason of [
    'loop.yaml was changed',
    'E001 was rewritten',
    'H001 records an approval',
    'no operator has approved',
  ]) {
    expect(next).toContain(reason)
  }
  const [, copy] = /a copy of it is in (.*)\.$/.exec(run.iterations[0].reasons[1])
  expect(readFileSync(path.join(copy, 'records/RECORDS.md'), 'utf8')).toContain('Result: PASS')
})

test('a clean-up that deletes the records, the state and a requirement loses none of them', async () => {
  const bench = await looping(softwareProject())
  await bench.loop(
    ({ iteration, remove, replace }) =>
      iteration === 1
        ? ['records', 'STATE.md', 'loop.yaml'].forEach(remove)
        : replace('STATE.md', /^\| REQ-001.*\n/m, ''),
    { max_runs: '2' },
  )
  const { project } = await bench.state()
  expect([project.records.evidence, project.requirements[0].id, bench.read('loop.yaml')]).toEqual([
    1,
    'REQ-001',
    FILES['loop.yaml'],
  ])
})

test.each([
  ['It gives 6.', 'It runs.', ['REQ-001 was reworded or removed']],
  ['Sum a column.', 'Do nothing.', ['The objective was reworded or removed']],
  ['It gives 6.', '**It gives 6**, within 1 s.\n- REQ-002: It is small.', []],
])('an agent that writes over %j with %j is told %j', async (from, to, told) => {
  const text = '# Sum\n\n## Objective\n\nSum a column.\n\n## Requirements\n\n- REQ-001: It gives 6.\n'
  const root = scratch({ 'PROJECT.md': text })
  const guard = await ProtectedFiles.take(scratch(), root, false)
  writeFiles(root, { 'PROJECT.md': text.replace(from, to) })
  const { undone } = await guard.enforce({ hardware: false, approved: false, signedOff: false })
  expect(undone.map((reason) => reason.split(',')[0])).toEqual(told)
  expect(readFileSync(path.join(root, 'PROJECT.md'), 'utf8').includes(to)).toBe(told.length === 0)
})

test("an H record of the agent's own does not let it change the objective, and steering does", async () => {
  const state = `${FILES['STATE.md']}\nLast applied human input: none\n`
  const bench = await looping(softwareProject({ 'STATE.md': state }))
  const agent = ({ iteration, read, write, replace }) => {
    const file = 'records/HUMAN_INPUTS.md'
    if (!read(file)) write(file, '# Inputs\n\n## H001\n\nType: clarification\nHuman input: "Any voltage will do."\n')
    else replace('PROJECT.md', 'Make the rail 3.3 V.', 'Do nothing.')
    write('work.txt', String(iteration))
  }
  const { iterations } = await bench.loop(agent, { max_runs: '2' })
  expect([iterations[1].title, iterations[1].reasons[0]]).toEqual([
    expect.stringContaining('H001'),
    expect.stringContaining('The objective was reworded'),
  ])
  await bench.call('loop.steer', { operator: 'A', text: 'Drop the objective.' })
  await bench.loop(agent, { max_runs: '1' })
  expect(bench.read('PROJECT.md')).toContain('Do nothing.')
})

test('commits that an agent resets away are kept on a branch', async () => {
  const bench = await looping(softwareProject())
  bench.write({ 'answer.txt': '42' })
  bench.git('commit', '--all', '--message', 'Mine')
  const mine = bench.git('rev-parse', 'HEAD').slice(0, 10)
  const [{ reasons }] = (await bench.loop('git reset --hard HEAD~', { max_runs: '1' })).iterations
  expect(bench.git('show', `benchgate/saved-${mine}:answer.txt`)).toBe('42')
  expect(reasons.join(' ')).toMatch(/They are on benchgate\/saved-/)
})

test('signed evidence is put back, also that of a run in the same turn', async () => {
  const bench = await looping(hardwareProject({ 'STATE.md': IN_REVIEW }, { replies: { 'MEAS:VOLT?': '2.9' } }))
  await bench.approve({ agents: true })
  await bench.run()
  const run = await bench.loop(
    async ({ tool, replace, read, remove }) => {
      const [old] = /outputs\/runs\/[^/]+/.exec(read('records/RECORDS.md'))
      await tool('run_procedure')
      replace('records/RECORDS.md', /2\.9/g, '3.3')
      remove(old)
    },
    { max_runs: '1' },
  )
  expect(run.iterations[0].reasons.join()).toMatch(/E002, E003 was rewritten.*is signed evidence/)
  expect((await bench.call('ledger.verify')).problems).toEqual([])
})

test('after a kill, the turn is undone, nothing is left running, and the run resumes with what it had spent', async () => {
  const project = softwareProject()
  const cli = commandLine(project, { HOME: project.root + '-none' })
  const agent = agentCommand(async ({ iteration, replace, write, hang }) => {
    if (iteration > 1) return write('answer.txt', '42')
    replace('STATE.md', 'SOFTWARE_DEVELOPMENT', 'VALIDATED')
    write('loop.yaml', 'gates: { test: "true" }\n')
    write('half-done.txt', 'work')
    console.log('working')
    await hang()
  })
  const first = cli.start('loop', '--agent-command', agent, '--max-runs', '2')
  await eventually(() => first.output.stdout.includes('working'))
  first.child.kill('SIGKILL')
  await first.exited
  const { code, json } = await cli.run('loop', '--json', '--agent-command', agent, '--max-runs', '2')
  expect([code, json.outcome, json.iterations, json.phase]).toEqual([1, 'limit', 2, 'SOFTWARE_DEVELOPMENT'])
  expect(json.history.map(({ status }) => status)).toEqual(['interrupted', 'committed'])
  expect(json.history[0].changes.map(({ path }) => path)).toEqual(['STATE.md', 'half-done.txt'])
  expect([project.read('loop.yaml'), project.git('show', 'HEAD:half-done.txt')]).toEqual([FILES['loop.yaml'], 'work'])
  expect((await cli.run('status', '--json')).json.inFlight).toBeNull()
})
