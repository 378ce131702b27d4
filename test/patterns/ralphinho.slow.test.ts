import { expect, test } from 'vitest'
import { agentCommand, CLAIMING, eventually, hardwareProject, looping, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'

const graph = (...units: string[]) => `units:\n${units.map((unit) => `  - { task: Do it, ${unit} }\n`).join('')}`
const worktrees = ({ git }) => git('worktree', 'list').split('\n').length

test('a spec is planned, a real conflict is evicted and lands on the next pass, and the project stops at review', async () => {
  const bench = await looping(hardwareProject({ 'answer.txt': '42', 'list.txt': 'start\n' }))
  const run = await bench.loop(
    ({ role, prompt, read, write, append, claim }) => {
      const unit = process.env.BENCHGATE_UNIT
      if (role === 'decompose') {
        const needs = prompt.includes('cycle') ? '' : ', needs: c'
        return write(
          'WORK_UNITS.yaml',
          `units: [{ id: a, task: A${needs} }, { id: b, task: B }, { id: c, task: C, size: large, needs: [a, b] }]`,
        )
      }
      console.log(`As ${role}, I saw ${read('list.txt').trim().split('\n').length} lines`)
      if (role === 'implement' && unit)
        return (append('list.txt', `${unit}\n`), append('SHARED_TASK_NOTES.md', `Learnt in ${unit}\n`))
      if (role === 'review') write('meddling.txt', 'by a reviewer')
      claim()
    },
    { pattern: 'ralphinho', max_runs: '9' },
  )
  expect([run.outcome, run.units.map(({ status }) => status), bench.psu.received]).toEqual([
    'awaiting_review',
    ['landed', 'landed', 'landed'],
    [],
  ])
  const [evicted, ...others] = run.units.filter(({ evictions }) => evictions.length)
  expect([evicted.pass, others, evicted.evictions[0].diagnosis]).toEqual([
    2,
    [],
    expect.stringMatching(/conflicts[^]*list\.txt[^]*<<<<<<</),
  ])
  expect(bench.read('list.txt')).toBe(evicted.id === 'a' ? 'start\nb\na\nc\n' : 'start\na\nb\nc\n')
  expect(bench.git('show', `${evicted.evictions[0].branch}:list.txt`)).toBe(`start\n${evicted.id}`)
  expect(await bench.transcript(evicted.iteration)).toContain('An earlier pass was evicted')

  const large = await bench.transcript(run.units[2].iteration)
  expect(
    large.match(/(?<=^As )[\w-]+(?=, I saw \d lines$)/gm).filter((role, at, all) => all.indexOf(role) === at),
  ).toEqual(['research', 'plan', 'implement', 'spec-review', 'review'])
  expect(large.slice(large.indexOf('# Unit c: spec-review'))).not.toContain('As implement')
  expect(bench.read('SHARED_TASK_NOTES.md')).toContain('Learnt in c')
  expect([bench.git('status', '--porcelain'), bench.git('ls-files', 'meddling.txt'), worktrees(bench)]).toEqual([
    '',
    '',
    1,
  ])
  expect(bench.git('branch', '--list', 'benchgate/*')).toBe(evicted.evictions[0].branch)
}, 120_000)

test('a unit that breaks the code checks runs out of passes, holds up what needs it, and keeps its branches', async () => {
  const bench = await looping(
    softwareProject({ 'answer.txt': '42', 'WORK_UNITS.yaml': graph('id: a', 'id: b, needs: a') }),
  )
  const run = await bench.loop(({ role, append }) => role === 'implement' && append('answer.txt', '!'), {
    pattern: 'ralphinho',
    max_passes: '2',
  })
  expect([run.outcome, run.units.map(({ status }) => status), bench.read('answer.txt')]).toEqual([
    'stalled',
    ['failed', 'waiting'],
    '42',
  ])
  expect(run.units[0].evictions.map(({ branch }) => bench.git('show', `${branch}:answer.txt`))).toEqual(['42!', '42!!'])
  expect([bench.read('outputs/REPORT.md'), worktrees(bench)]).toEqual([
    expect.stringContaining('expected 42, got 42!!'),
    1,
  ])
})

test('units wait on a branch while a code check still fails, and reach the main one together', async () => {
  const bench = await looping(softwareProject({ 'WORK_UNITS.yaml': graph('id: a', 'id: b, needs: a') }))
  const agent = `if [ $BENCHGATE_ROLE = review ]; then ${CLAIMING}; elif [ -f a.txt ]; then printf 42 > answer.txt; else touch a.txt; fi`
  const settings = { pattern: 'ralphinho', max_runs: '1' }
  expect((await bench.loop(agent, settings)).reason).toContain('on the branch benchgate/units/landed')
  expect(bench.git('ls-files', 'a.txt')).toBe('')
  await bench.loop(agent, settings)
  expect(bench.git('log', '--format=%s', '--', 'a.txt', 'answer.txt')).toBe('Land the work units\nBegin')
  expect([bench.git('branch', '--list', 'benchgate/*'), bench.git('status', '--porcelain')]).toEqual(['', ''])
})

test('a cyclic graph is refused before any work, and a killed run resumes at the stage that it was in', async () => {
  const project = softwareProject({ 'answer.txt': '42', 'WORK_UNITS.yaml': graph('id: a, needs: a') })
  const cli = commandLine(project)
  const agent = agentCommand(async ({ role, iteration, append, claim, hang }) => {
    if (role === 'implement') return append('built.txt', 'once')
    if (iteration > 1) return claim()
    console.log('reviewing')
    await hang()
  })
  const args = ['loop', '--pattern', 'ralphinho', '--max-runs', '2', '--agent-command', agent]
  expect(await cli.run(...args, '--json')).toMatchObject({
    code: 2,
    json: { iterations: 0, error: { message: expect.stringContaining('cycle') } },
  })

  project.write({ 'WORK_UNITS.yaml': graph('id: a') })
  const first = cli.start(...args)
  await eventually(() => first.output.stdout.includes('| reviewing'))
  first.child.kill('SIGKILL')
  await first.exited
  const { json } = await cli.run(...args, '--json')
  expect([json.outcome, json.units[0].status, project.git('show', 'HEAD:built.txt'), worktrees(project)]).toEqual([
    'limit',
    'landed',
    'once',
    1,
  ])
})
