// Bad news stays up until a person has seen it, and goes when it is no longer true.
import { expect, test } from 'vitest'
import { device, layOutBench } from '../bench/workspace'
import { commandLine } from '../support/cli'
import { supplyOnLan } from '../support/lan'
import { CLAIMING, eventually, gitIn, hardwareProject, IN_REVIEW, looping, softwareProject } from './support'

test('an agent that switches on again after a trip is told of it, and hides it from nobody', async () => {
  const psu = await supplyOnLan()
  // It overheats once, as soon as it is on.
  let wasHot = false
  psu.quirk = (line) => (line === 'TEMP?' && psu.output.on && !wasHot ? ((wasHot = true), '90') : undefined)
  const trips = '{ watch: psu.temperature, expect: at most 60 °C, every: 50 ms, max_gap: 30 s }'
  const laid = layOutBench({ devices: { psu: device(psu) }, trips, files: { 'loop.yaml': 'version: 1\n' } })
  const git = gitIn(laid.root)
  for (const args of ['init --quiet', 'add --all', 'commit --quiet -m Begin']) git(...args.split(' '))
  const bench = await looping(laid)
  await bench.approve({ agents: true })
  await bench.loop(async ({ role, tool }) => {
    if (role !== 'implement') return
    const on = () => tool('device_operation', { device: 'psu', operation: 'output', value: 'on' })
    await on()
    while ((await tool('status')).data.bench !== 'SAFE') await new Promise((resolve) => setTimeout(resolve, 50))
    while ((await on()).status === 'error') await new Promise((resolve) => setTimeout(resolve, 50))
    await tool('run_procedure')
  })
  const told = /A trip fired under this approval at \S+: psu.temperature read 90 °C/.source
  const transcript = await bench.transcript(1)
  expect(transcript.match(new RegExp(`"summary":"${told}`, 'g')), transcript).toHaveLength(1)
  expect(await bench.transcript(2)).toMatch(new RegExp(`## Trips\\n[^]*${told}`))
  expect(psu.writes().filter((line) => line === 'OUTP ON')).toHaveLength(3)

  const fired = async () => (await bench.state()).bench.trips.filter((trip) => trip.fired)
  expect(await fired()).toMatchObject([{ watch: 'psu.temperature' }])
  const terms = { candidate: (await bench.state()).gate.candidate, operator: 'Operator' }
  expect((await bench.call('project.previewSignOff', terms)).cautions).toEqual([expect.stringMatching(told)])
  expect(await bench.run()).toMatchObject({ verdict: 'PASS', trips: [{ fired: null }] })
  expect(await fired()).toEqual([])
})

test('a Stop that makes the bench safe, with no owner open, takes the alarm out of STATE.md', async () => {
  let answer = '1'
  const files = { 'answer.txt': '42', 'STATE.md': IN_REVIEW }
  const bench = await looping(hardwareProject(files, { replies: { 'OUTP?': () => answer } }))
  await bench.approve({ agents: true })
  await bench.loop(async ({ tool }) => void (await tool('run_procedure')))
  await bench.workspace.close('closed')
  expect(bench.read('STATE.md')).toContain('**Not safe:**')
  answer = '0'
  expect((await commandLine(bench).run('stop', '--json')).json.bench).toBe('SAFE')
  expect(bench.read('STATE.md')).not.toMatch(/Not safe|UNCONFIRMED|Make the bench safe/)
})

test('the terminal says what the loop waits for before its first iteration', async () => {
  const project = softwareProject({ 'check.cjs': 'setInterval(() => {}, 1000)\n' })
  const { child, output, exited } = commandLine(project).start('loop', '--agent-command', CLAIMING)
  await eventually(() => output.stdout.includes('Running the code check "test".'))
  child.kill('SIGINT')
  expect((await exited).stdout).not.toContain('Iteration 1')
})
