import { spawnSync } from 'node:child_process'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { TICK_MS } from '../../src/main/loop/active-loop'
import {
  agentCommand,
  CLAIMING,
  DEVELOPING,
  eventually,
  hardwareProject,
  looping,
  softwareProject,
} from '../loop/support'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { github } from './continuous-github'

const busy = ({ iteration, role, write }) => write('work.txt', `${role} ${iteration}`)

async function prompting(project, script, settings = {}, options = {}) {
  const bench = await looping(project)
  await bench.begin(script, { pattern: 'nanoclaw', ...settings }, options)
  await bench.reaches('prompting')
  const run = async () => (await bench.state()).loop.run
  const type = (text: string) =>
    bench.call('loop.command', { text }).then(async () => (await run()).claw.entries.at(-1).reply)
  return { ...bench, run, type }
}

test('each command does its part, and a limit is told at the prompt, where the clock stands', async () => {
  const clocks = vi.spyOn(globalThis, 'setInterval')
  onTestFinished(() => clocks.mockRestore())
  const bench = await prompting(softwareProject(), busy, { max_runs: '4' })
  expect(await bench.type('gate')).toBe('test FAILED.\nexpected 42, got 41')
  expect(await bench.type('next 2')).toMatch(
    /^Iteration 1, "Make this code check pass: test": not committed[^]*Iteration 2/,
  )
  expect(await bench.type('custom "Rename the rail"')).toContain('Iteration 3, "Rename the rail": not committed')
  expect(await bench.transcript(3)).toMatch(/Your task\n\nRename the rail[^]*> gate\ntest FAILED[^]*> next 2/)
  await bench.type('desloppify')
  expect([bench.read('work.txt'), await bench.transcript(4)]).toEqual([
    'cleanup 4',
    expect.stringContaining('- work.txt'),
  ])
  expect(await bench.type('pr')).toContain('no remote')
  expect(await bench.type('next')).toContain('The limit of 4 on iterations is reached.')
  expect(await bench.type('status')).toMatch(/REQ-001 UNTESTED\nCode checks: test FAILED\nIterations: 4 of 4/)
  await eventually(async () => (await bench.run()).status === 'prompting')
  const { elapsedMs } = (await bench.run()).budget
  const [tick] = clocks.mock.calls.find(([, ms]) => ms === TICK_MS)
  tick()
  bench.write({ 'answer.txt': '42' })
  expect((await bench.run()).budget.elapsedMs).toBe(elapsedMs)
  expect(await bench.type('status')).toContain('Code checks: not run on these files')
  await bench.type('exit')
  expect((await bench.reaches('ended')).outcome).toBe('limit')
  await expect(bench.type('status')).rejects.toThrow('no prompt open')
})

test('work that broke a code check is not committed by the next command', async () => {
  const bench = await prompting(softwareProject({ 'answer.txt': '42' }), ({ write, iteration }) =>
    write('answer.txt', String(iteration)),
  )
  for (const command of ['custom break it', 'next', 'desloppify'])
    expect(await bench.type(command)).toContain(': not committed')
  expect(bench.git('show', 'HEAD:answer.txt')).toBe('42')
})

test("a task of one's own reopens validated software", async () => {
  const project = softwareProject({ 'answer.txt': '42', 'STATE.md': DEVELOPING.replace('UNTESTED', 'PASS') })
  const bench = await prompting(project, CLAIMING)
  expect(await bench.type('next')).toContain('Validated')
  expect(await bench.type('custom "Add a flag"')).toContain('Iteration 2, "Add a flag"')
  expect(await bench.phase()).toBe('SOFTWARE_DEVELOPMENT')
})

test('no command gets past the review, and next goes on after the approval', async () => {
  const bench = await prompting(hardwareProject({ 'answer.txt': '42' }), ({ iteration, claim, tool }) =>
    iteration === 1 ? claim() : tool('run_procedure'),
  )
  for (const command of ['next 5', 'next', 'custom "Power it"', 'desloppify'])
    expect(await bench.type(command)).toContain('Review it, and approve it')
  expect([(await bench.run()).iterations.length, bench.psu.received]).toEqual([1, []])
  expect((await bench.state()).project.humanRequest.value).toContain('until you approve')
  await bench.approve({ agents: true })
  expect(await bench.type('next 5')).toContain('Sign the project off')
  await bench.type('exit')
  expect([(await bench.reaches('ended')).outcome, bench.psu.writes()[0]]).toEqual(['awaiting_review', 'VOLT 5'])
})

test.each([
  ['continuous', /Branch benchgate\/.*: merged\./],
  ['infinite', /Variant 1[^]*Variant 2/],
])('next runs the inner loop %s', async (inner, reply) => {
  const bench = await prompting(softwareProject({ 'answer.txt': '42' }), busy, { inner, max_runs: '2' })
  expect(await bench.type('next')).toMatch(reply)
})

test(...needs('pr opens one pull request, adds to it, and merges nothing', 'gh'), async () => {
  const project = softwareProject({ 'answer.txt': '42' })
  const hub = await github(project)
  const bench = await prompting(project, busy, {}, { env: hub.env })
  expect(await bench.type('pr')).toContain('There is no work')
  for (const iteration of [1, 2]) {
    await bench.type('next')
    expect(await bench.type('pr')).toContain('Pull request #1 is open')
    expect(hub.git('show', 'benchgate/claw-default:work.txt')).toBe(`implement ${iteration}`)
  }
  expect(hub.pulls).toMatchObject([{ title: expect.stringContaining('REQ-001'), merged: false }])
})

describe('the command', () => {
  const args = (script) => ['loop', '--pattern', 'nanoclaw', '--agent-command', agentCommand(script)]
  function piped({ root, home }, input: string, name: string) {
    const env = { PATH: process.env.PATH, BENCHGATE_HOME: home, CLAW_SESSION: name }
    const bin = path.join(ROOT, 'bin', 'benchgate.js')
    return spawnSync(process.execPath, [bin, ...args(busy), '--json'], { cwd: root, env, input, encoding: 'utf8' })
  }

  test('reads a pipe to its end, and shows a history again under its own name only', () => {
    const project = softwareProject({ 'answer.txt': '42' })
    const first = piped(project, 'nonsense\r\n\r\ncustom "Remember me"\r\nstatus', '电源')
    expect([first.status, JSON.parse(first.stdout)]).toMatchObject([0, { outcome: 'stopped', iterations: 1 }])
    expect(first.stderr).toMatch(/not a command[^]*Iteration 1: committed[^]*claw> status\nPhase[^]*claw> exit/)
    const again = piped(project, 'exit\nnext\n', '电源')
    expect([again.stderr, JSON.parse(again.stdout).iterations]).toEqual([
      expect.stringContaining('| claw> custom "Remember me"'),
      0,
    ])
    expect(piped(project, '', 'other').stderr).not.toContain('Remember me')
  })

  test(...needs('on a terminal, resumes after a kill, and ends on Ctrl+C', 'pty'), async () => {
    const cli = commandLine(softwareProject())
    const killed = cli.onTerminal(...args(({ hang }) => (console.log('thinking'), hang())))
    await eventually(() => killed.screen().includes('claw> '))
    killed.terminal.write('next 2\r')
    await eventually(() => killed.screen().includes('thinking'))
    killed.terminal.kill('SIGKILL')
    await killed.exited
    const next = cli.onTerminal(...args(busy))
    await eventually(() => next.screen().includes('Type help'))
    next.terminal.write('status\r')
    await eventually(() => next.screen().includes('Next:'))
    next.terminal.write('\x03')
    expect(await next.exited).toBe(1)
    expect(next.screen()).toMatch(/next 2\s+\| Benchgate ended before[^]*Iterations: 1 of 5[^]*stopped/)
  })
})
