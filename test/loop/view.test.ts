// What the core gives the Loop view of runs that are paused, steered and replaced.
import { readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { eventually, looping, softwareProject } from './support'

const NO_CODE_CHECKS = { 'loop.yaml': 'cleanup: false\n' }

test('with agents side by side, the loop is pausing, and its clock runs, until the last has stopped', async () => {
  const units = 'units:\n  - { id: quick, task: A }\n  - { id: slow, task: B }\n'
  const bench = await looping(softwareProject({ ...NO_CODE_CHECKS, 'WORK_UNITS.yaml': units }))
  const run = async () => (await bench.state()).loop.run
  const unit = async (id) => (await run()).units?.find((each) => each.id === id)
  const folderOf = (id) =>
    eventually(async () => {
      const iteration = (await unit(id))?.iteration
      return iteration && /^Working in (.+)$/m.exec(await bench.transcript(iteration))?.[1]
    })
  const finish = async (id) => {
    writeFileSync(path.join(await folderOf(id), 'go'), '')
    await eventually(async () => (await unit(id)).stages.length)
  }
  await bench.begin('echo "Working in $PWD"; until [ -e go ]; do sleep 0.1; done', { pattern: 'ralphinho' })
  await Promise.all(['quick', 'slow'].map(folderOf))
  await bench.call('loop.pause', { paused: true })

  await finish('quick')
  const { elapsedMs } = (await run()).budget
  await eventually(async () => (await run()).status === 'paused' || (await run()).budget.elapsedMs > elapsedMs + 1000)
  expect((await run()).status).toBe('pausing')
  await finish('slow')
  await bench.reaches('paused')
})

test('steering is applied by a wave and told to the next, and the run can be read whole after another has begun', async () => {
  const bench = await looping(softwareProject(NO_CODE_CHECKS))
  await bench.call('loop.steer', { operator: 'Operator', text: 'Use no threads.' })
  const settings = { pattern: 'infinite', count: '2', batch_size: '1' }
  const agent = 'echo "idea $BENCHGATE_VARIANT" | tee answer.txt'
  const first = await bench.loop(agent, settings)
  const { project } = await bench.state()
  expect([project.pendingInputs, project.lastAppliedInput.value]).toEqual([[], 'H001'])
  expect(await bench.transcript(2)).toMatch(/Earlier steering[^]*Use no threads/)
  await bench.call('agent.call', { session: 'a', tool: 'request_approval', input: { reason: 'To power it.' } })
  expect((await bench.call('loop.plan')).last).toEqual({ ...settings, agent_command: agent })

  await bench.loop('echo other', { max_runs: '1' })
  const { id } = first
  expect(JSON.stringify((await bench.state()).loop)).not.toContain(id)
  expect(await bench.call('loop.runs')).toMatchObject({
    total: 1,
    rows: [{ id, pattern: 'infinite', outcome: 'limit', iterations: 2, cost: first.budget.cost }],
  })
  expect(await bench.call('loop.pastRun', { id })).toMatchObject({
    run: { variants: first.variants, iterations: first.iterations },
    request: { text: 'To power it.' },
    settings,
  })
  const of = { run: id, iteration: 2 }
  expect(await bench.call('loop.transcript', { ...of, from: 0 })).toContainEqual(
    expect.objectContaining({ text: 'idea 2' }),
  )
  const diff = () => bench.call('loop.diff', { ...of, path: 'answer.txt' })
  expect((await diff()).lines).toContainEqual(expect.objectContaining({ kind: 'added', text: 'idea 2' }))

  bench.git('branch', '-D', first.variants[1].branch)
  bench.git('-c', 'gc.reflogExpireUnreachable=now', 'gc', '--quiet', '--prune=now')
  await expect(diff()).rejects.toThrow('git no longer has')
  await expect(bench.call('loop.transcript', { ...of, run: '..', from: 0 })).rejects.toThrow('no such run')
  const stored = readdirSync(bench.home, { recursive: true }).find((name) => name.endsWith(`_${id}.json`))
  writeFileSync(path.join(bench.home, stored), '{ "version": 2 }')
  expect((await bench.call('loop.runs')).rows).toMatchObject([
    { id, failure: { message: expect.stringContaining('newer Benchgate') } },
  ])
})

test("the prompt's status knows the code checks after a limit, a change of the files and a new start", async () => {
  const bench = await looping(softwareProject())
  const type = async (text) => (await bench.call('loop.command', { text })).reply
  const begin = () =>
    bench.begin('printf 42 > answer.txt', { pattern: 'nanoclaw', max_runs: '1' }).then(() => bench.reaches('prompting'))
  await begin()
  expect(await type('next 2')).toContain('The limit of 1')
  expect(await type('status')).toContain('Code checks: test passed')
  await bench.call('loop.stop')
  await begin()
  expect(await type('status')).toContain('Code checks: test passed')
  bench.write({ 'answer.txt': '7' })
  expect(await type('status')).toContain('Code checks: not run on these files; before they changed, test passed')
})
