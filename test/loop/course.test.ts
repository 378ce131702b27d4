import { chmodSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../src/main/loop/config'
import { processesWith } from '../guardian/processes'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { agentCommand, DEVELOPING, eventually, FILES, looping, softwareProject } from './support'

const busy = ({ iteration, write }) => write('work.txt', String(iteration))

describe('the settings', () => {
  test('are finite by default, and flags outrank the environment, which outranks the file', () => {
    expect(parseConfig('')).toMatchObject({ maxRuns: 5, maxCost: 10, maxTimeMs: 7_200_000 })
    const config = parseConfig(
      '\uFEFFMAX_RUNS: 7\r\nmax_cost: $3\r\nmax_time: 45m\r\n',
      { max_runs: '2' },
      { MAX_RUNS: '9', MAX_COST: '4.50' },
    )
    expect(config).toMatchObject({ maxRuns: 2, maxCost: 4.5, maxTimeMs: 2_700_000 })
  })

  test.each([
    ['max_runs: 0', 'whole number'],
    ['max_runs: 3x', 'whole number'],
    ['max_runs: 2\nMAX_RUNS: 3', 'twice'],
    ['max_cost: 1,50', 'dollars'],
    ['max_time: 90', 'not a time'],
    ['max_run: 3', 'not a key'],
    ['pattern: spiral', 'one of sequential'],
    ['gates: [npm test]', 'name and a command'],
    ['gates:\n  secrets: ! grep -r KEY .', 'drops a "!"'],
    ['gates: { test: "C:\\tools" }', 'single quotes'],
    ['gates: { test: [npm run lint, npm test] }', 'words of one command'],
    ['version: 2', 'newer Benchgate'],
  ])('%j is refused with its line', (text, cause) => {
    expect(() => parseConfig(text)).toThrow(
      expect.objectContaining({
        message: expect.stringContaining(cause),
        source: { file: 'loop.yaml', line: text.split('\n').length },
      }),
    )
  })

  test('a bad option, a missing agent and a dirty tree are refused, and nothing is touched', async () => {
    const project = softwareProject()
    project.write({ 'answer.txt': 'mine' })
    const agent = ['--agent-command', agentCommand(busy)]
    const refusal = async (args, env = {}) => {
      const { code, json } = await commandLine(project, env).run('loop', '--json', ...args)
      return [code, json.error.message]
    }
    expect(await refusal(agent, { MAX_RUNS: 'three' })).toEqual([2, expect.stringContaining('MAX_RUNS: "three"')])
    expect(await refusal(['--agent-command', 'no-such-agent'])).toEqual([2, expect.stringContaining('no-such-agent')])
    expect(await refusal(agent)).toEqual([2, 'The working tree has uncommitted changes: answer.txt.'])
    expect([project.git('status', '--porcelain'), project.read('answer.txt')]).toEqual(['M answer.txt', 'mine'])
    const { json } = await commandLine(project, { MAX_RUNS: '2' }).run('loop', '--json', '--commit-first', ...agent)
    expect([json.outcome, json.iterations, project.git('show', 'HEAD:answer.txt')]).toEqual(['limit', 2, 'mine'])
  })
})

test('what cannot be worked on is refused before anything is written or spent', async () => {
  const aimless = await looping(softwareProject({ 'PROJECT.md': '# Rail\n', 'STATE.md': '## Status\n\nNOT_STARTED\n' }))
  await expect(aimless.begin('true')).rejects.toThrow('no objective')
  const outer = softwareProject({ 'part/PROJECT.md': FILES['PROJECT.md'] })
  const part = await looping({ ...outer, root: path.join(outer.root, 'part') })
  for (const pattern of ['infinite', 'ralphinho']) {
    expect(await part.loop('true', { pattern })).toMatchObject({
      pattern,
      reason: expect.stringContaining('top of its repository'),
      iterations: [],
    })
  }
  expect([outer.git('status', '--porcelain'), outer.git('log', '--format=%s')]).toEqual(['', 'Begin'])
})

describe('an iteration', () => {
  test('fails a code check of several lines at the first that fails', async () => {
    const codeChecks = 'cleanup: false\ngates:\n  test: |\n    node check.cjs\n    echo done\n'
    const { iterations } = await (
      await looping(softwareProject({ 'loop.yaml': codeChecks }))
    ).loop(busy, { max_runs: '1' })
    expect(iterations[0].gates).toMatchObject([{ passed: false, output: 'expected 42, got 41' }])
  })

  test('that breaks a code check is kept but not committed, and the next run takes it up', async () => {
    const bench = await looping(softwareProject({ 'answer.txt': '42' }))
    const run = await bench.loop(({ write }) => (write('answer.txt', '7'), write('new file.txt', 'a')), {
      max_runs: '1',
    })
    expect([run.iterations[0].status, bench.git('show', 'HEAD:answer.txt'), bench.read('answer.txt')]).toEqual([
      'kept',
      '42',
      '7',
    ])
    const kept = `benchgate/kept-${run.id}`
    const again = await bench.loop(busy, { max_runs: '1' })
    expect([again.iterations[0].status, again.reason]).toEqual(['kept', expect.stringContaining(kept)])
    expect(bench.git('diff', '--name-only', `HEAD...${kept}`)).toBe('answer.txt\nnew file.txt\nwork.txt')
    await bench.loop(({ write }) => write('answer.txt', '42'), { max_runs: '1' })
    expect([bench.git('status', '--porcelain'), bench.git('show', 'HEAD:new file.txt')]).toEqual(['', 'a'])
    expect(bench.git('branch', '--list', 'benchgate/*')).toBe('')
  })

  test("is held up by a code check that already failed, and so is an agent's own commit", async () => {
    const bench = await looping(softwareProject())
    const commit = 'git add . && git -c user.name=A -c user.email=a@localhost commit -qm'
    const run = await bench.loop(
      `echo $((39 + BENCHGATE_ITERATION * 3 / 2)) | tr -d '\\n' > answer.txt; ${commit} Guess`,
      { max_runs: '2' },
    )
    expect(run.iterations).toMatchObject([
      { status: 'kept', reasons: [expect.stringContaining('These code checks fail: test')] },
      { status: 'committed', reasons: [] },
    ])
    expect(bench.git('log', '--format=%B', '--', 'answer.txt')).toMatch(
      /^Make this code check pass: test\n\n.*\n- Guess\n+Begin$/,
    )
  })

  test('that a git hook refuses is sent back with what the hook said', async () => {
    const bench = await looping(softwareProject({ 'answer.txt': '42' }))
    bench.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho no tabs please\nexit 1\n' })
    chmodSync(path.join(bench.root, '.git/hooks/pre-commit'), 0o755)
    const [iteration] = (await bench.loop(busy, { max_runs: '1' })).iterations
    expect([iteration.status, iteration.reasons[0], bench.read('work.txt')]).toEqual([
      'kept',
      expect.stringContaining('no tabs please'),
      '1',
    ])
  })

  test('whose agent falls silent is ended, and its work is still gated and committed', async () => {
    const bench = await looping(softwareProject())
    const timers = vi.spyOn(globalThis, 'setTimeout')
    onTestFinished(() => timers.mockRestore())
    await bench.begin('printf 42 > answer.txt; echo done; sleep 600', { max_runs: '1', idle_time: '1234 s' })
    await bench.printed('done')
    const [expire] = timers.mock.calls.find(([, ms]) => ms === 1_234_000)
    expire()
    expect((await bench.reaches('ended')).iterations[0]).toMatchObject({
      status: 'committed',
      gates: [{ passed: true }],
      reasons: [expect.stringContaining('did not finish')],
    })
  })
})

describe('the loop', () => {
  test('answers an attempt with nothing new by a new approach, and the next by a request and a handoff', async () => {
    const bench = await looping(softwareProject())
    const run = await bench.loop(
      ({ append, iteration }) => (
        append('SHARED_TASK_NOTES.md', `try ${iteration}\n`),
        console.log('Raised the timeout')
      ),
    )
    expect([run.outcome, run.iterations.length]).toEqual(['stalled', 2])
    expect(await bench.transcript(2)).toMatch(/Take a different approach[^]*Ruled out[^]*Raised the timeout[^]*try 1/)
    const { project } = await bench.state()
    expect(project.phase.value).toBe('BLOCKED')
    expect(project.continuity).toMatchObject({
      attempts: { value: '2 on "Make this code check pass: test", 2 in a row with no progress' },
      inFlight: null,
      ruledOut: { length: 2 },
    })
    expect(project.humanRequest.value).toContain('say how to go about "Make this code check pass: test"')
    expect(bench.read('outputs/REPORT.md')).toMatch(/Handoff[^]*Failing code checks:\*\* test[^]*What would resume it/)
    expect([project.procedures.validation, bench.git('status', '--porcelain')]).toEqual([null, ''])
  })

  test('counts attempts from STATE.md, on another computer too, and anew after steering', async () => {
    const project = softwareProject()
    await (await looping(project)).loop('true', { max_runs: '1' })
    const root = scratch()
    project.git('clone', '--quiet', '.', root)
    const clone = await looping({ root, home: scratch() })
    const attempts = async () => (await clone.state()).project.continuity.attempts.value
    expect(await clone.loop('true')).toMatchObject({ outcome: 'stalled', iterations: { length: 1 } })
    expect(await clone.transcript(1)).toContain('Earlier attempts at this: 1. The last 1 made no progress.')
    expect(await attempts()).toBe('2 on "Make this code check pass: test", 2 in a row with no progress')
    await clone.call('loop.steer', { operator: 'Operator', text: 'Look again.' })
    expect((await clone.loop('true', { max_runs: '2' })).outcome).toBe('limit')
    expect(await attempts()).toBe('1 on "Make this code check pass: test", 1 in a row with no progress')
  })

  test('notices a stall on a problem whose line moves', async () => {
    const bench = await looping(
      softwareProject({ 'answer.txt': '42', 'STATE.md': DEVELOPING.replace('UNTESTED', 'PASS') }),
    )
    const run = await bench.loop('printf "\\n%s\\n" "$(cat STATE.md)" > STATE.md')
    expect([run.outcome, run.iterations.length, run.reason]).toEqual([
      'stalled',
      2,
      expect.stringContaining('"Fix STATE.md: '),
    ])
  })

  test('takes going back and forth for no progress', async () => {
    const bench = await looping(softwareProject())
    const run = await bench.loop(({ iteration, write }) => write('answer.txt', String(41 - (iteration % 2))), {
      max_runs: '9',
    })
    expect([run.outcome, run.iterations.length]).toEqual(['stalled', 3])
  })

  test('is blocked when the agent asks a person, and resumes with their steering as an H record', async () => {
    const bench = await looping(softwareProject())
    const asking = ({ tool }) =>
      tool('ask_human', { known: 'K', blocker: 'No datasheet.', action: 'Add <b>it</b>.\n## E009', result: 'R' })
    expect((await bench.loop(asking)).outcome).toBe('blocked')
    expect(bench.read('outputs/REPORT.md')).toContain('Add \\<b>it\\</b>. ## E009')
    expect(await bench.call('loop.steer', { operator: 'Operator', text: 'Use the one in docs/.' })).toEqual({
      id: 'H001',
    })
    const run = await bench.loop(busy, { max_runs: '1' })
    expect([run.iterations[0].title, await bench.transcript(1)]).toEqual([
      'Apply the human input H001',
      expect.stringContaining('Use the one in docs/.'),
    ])
    const { project } = await bench.state()
    expect([project.phase.value, project.lastAppliedInput.value, project.humanRequest]).toEqual([
      'SOFTWARE_DEVELOPMENT',
      'H001',
      null,
    ])
  })

  test('fails after an agent has failed twice', async () => {
    const bench = await looping(softwareProject())
    const run = await bench.loop(() => (console.error('no such model'), process.exit(1)))
    expect(run).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('no such model'),
      iterations: [{ status: 'failed' }, { status: 'failed' }],
    })
  })

  test('pauses between turns, and ends at its time limit', async () => {
    const bench = await looping(softwareProject())
    await bench.begin('echo working; sleep 600')
    await bench.call('loop.pause', { paused: true })
    expect((await bench.reaches('paused')).iterations).toEqual([])
    bench.write({ 'mine.py': 'print(1)\n' })
    await bench.call('loop.pause', { paused: false })
    await bench.printed('working')
    const saved = bench.git('branch', '--list', 'benchgate/saved-*')
    expect(bench.git('show', `${saved}:mine.py`)).toBe('print(1)')
    await bench.call('loop.stop')
    expect(await bench.loop('sleep 600', { max_time: '0.5 s' })).toMatchObject({
      outcome: 'limit',
      reason: expect.stringContaining('time limit'),
    })
  })

  test(...needs('ends the whole process tree on Ctrl+C, and keeps the work', 'linux'), async () => {
    const project = softwareProject({
      'deaf.cjs': "process.on('SIGINT', () => {}); setInterval(() => {}, 1000); console.log('listening')",
    })
    const mark = path.basename(project.root)
    const agent = `echo a > work.txt; setsid node deaf.cjs ${mark} & wait`
    const running = commandLine(project).start('loop', '--json', '--agent-command', agent)
    await eventually(() => running.output.stderr.includes('listening'))
    running.child.kill('SIGINT')
    expect(await running.exited).toMatchObject({ code: 1, json: { outcome: 'stopped', iterations: 1 } })
    expect(processesWith((argv) => argv.includes(mark))).toEqual([])
    expect([project.read('work.txt'), project.read('loop.yaml')]).toEqual(['a\n', FILES['loop.yaml']])
  })
})

describe('an agent that reports as Claude Code does', () => {
  test('is stopped at the cost limit, with its work committed', async () => {
    const bench = await looping(softwareProject({ 'answer.txt': '42' }))
    const run = await bench.loop(
      ({ iteration, write }) => {
        write('work.txt', String(iteration))
        console.log(
          JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'ok', total_cost_usd: 0.6 }),
        )
      },
      { max_cost: '1' },
    )
    expect(run).toMatchObject({ outcome: 'limit', budget: { runs: 2, cost: { usd: 1.2, basis: 'reported' } } })
    expect(bench.git('show', 'HEAD:work.txt')).toBe('2')
  })

  test('waits out a rate limit without spending a run, and ends at once on a failed login', async () => {
    const bench = await looping(softwareProject())
    await bench.begin(
      ({ read, write }) => {
        const say = (event) => console.log(JSON.stringify(event))
        const status = read('tried') ? 401 : 429
        write('tried', 'yes')
        if (status === 429)
          say({
            type: 'rate_limit_event',
            rate_limit_info: { status: 'rejected', resetsAt: Math.ceil(Date.now() / 1000) + 1 },
          })
        say({
          type: 'result',
          subtype: 'success',
          is_error: true,
          api_error_status: status,
          result: `API Error ${status}`,
          total_cost_usd: 0,
        })
      },
      { max_runs: '1' },
    )
    expect(await bench.reaches('ended')).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('Log in'),
      budget: { runs: 1 },
    })
    expect(await bench.transcript(1)).toContain('Rate-limited until')
  })
})
