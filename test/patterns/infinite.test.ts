import { expect, test } from 'vitest'
import { directionOf } from '../../src/main/loop/patterns/infinite'
import { agentCommand, eventually, looping, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'

test('waves of agents each make a variant on a branch of its own, and the workspace stays as it was', async () => {
  const bench = await looping(softwareProject())
  const run = await bench.loop(
    ({ write, replace }) => {
      const { BENCHGATE_VARIANT: number, BENCHGATE_DIRECTION: direction } = process.env
      write('answer.txt', number === '2' ? '7' : '42')
      write('direction.txt', direction)
      replace('STATE.md', 'UNTESTED', 'PASS')
      console.log(`Idea ${number}`)
    },
    { pattern: 'infinite', count: '3', batch_size: '2' },
  )
  expect(run.outcome).toBe('limit')
  expect(run.variants.map(({ wave, status }) => `${wave} ${status}`)).toEqual(['1 passed', '1 failed', '2 passed'])
  const inBranch = (file) => run.variants.map(({ branch }) => bench.git('show', `${branch}:${file}`))
  expect([inBranch('answer.txt'), new Set(inBranch('direction.txt')).size]).toEqual([['42', '7', '42'], 3])
  expect(inBranch('STATE.md').join() + bench.read('STATE.md')).not.toContain('PASS')
  expect(await bench.transcript(3)).toMatch(/1 \(passed\): .*Idea 1/)
  expect([
    bench.read('answer.txt'),
    bench.git('status', '--porcelain'),
    bench.git('worktree', 'list').split('\n').length,
  ]).toEqual(['41', '', 1])
})

test('each project numbers its variants from one', async () => {
  for (const project of [softwareProject(), softwareProject()]) {
    const bench = await looping(project)
    const run = await bench.loop(({ write }) => write('answer.txt', '42'), { pattern: 'infinite', count: '1' })
    expect(run.variants).toMatchObject([{ number: 1 }])
  }
})

test("after a kill, the unfinished work is on the variant's branch and is taken up there", async () => {
  const project = softwareProject()
  const cli = commandLine(project)
  const agent = agentCommand(async ({ read, write, hang }) => {
    if (read('half.txt')) return write('answer.txt', '42')
    write('half.txt', 'half')
    console.log('working')
    await hang()
  })
  const args = ['loop', '--pattern', 'infinite', '--count', '1', '--agent-command', agent]
  const first = cli.start(...args)
  await eventually(() => first.output.stdout.includes('| working'))
  first.child.kill('SIGKILL')
  await first.exited
  const { code, json } = await cli.run(...args, '--json')
  expect([code, json.variants]).toMatchObject([0, [{ number: 1, status: 'passed' }]])
  expect(json.history[0].changes).toEqual([{ path: 'half.txt', kind: 'added' }])
  expect([
    project.git('show', `${json.variants[0].branch}:half.txt`),
    project.git('worktree', 'list').split('\n').length,
  ]).toEqual(['half', 1])
})

test('no two variants get the same direction, however many there are', () => {
  expect(new Set(Array.from({ length: 40 }, (_, index) => directionOf(index, ['a', 'b', 'c']))).size).toBe(40)
})
