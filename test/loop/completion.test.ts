import { describe, expect, test } from 'vitest'
import { takeClaim } from '../../src/main/loop/notes'
import { project } from '../setup/support'
import { scratch, writeFiles } from '../support/scratch'
import { CLAIMING, DEVELOPING, eventually, FILES, looping, softwareProject } from './support'

const PASSING = { 'answer.txt': '42', 'STATE.md': DEVELOPING.replace('UNTESTED', 'PASS') }

describe('a claim of completion', () => {
  test('counts after the code check passes and a fresh pass confirms it, also on the last iteration', async () => {
    const bench = await looping(softwareProject({ 'loop.yaml': FILES['loop.yaml'].replace('false', 'true') }))
    const run = await bench.loop(
      ({ role, iteration, write, replace, claim }) => {
        console.log(`I am ${role} in ${process.pid}`)
        if (role === 'cleanup') return
        if (iteration === 2) write('answer.txt', '42')
        if (iteration === 2) write('answer.js', 'export default 42')
        replace('STATE.md', 'UNTESTED', 'PASS')
        claim()
      },
      { max_runs: '2' },
    )
    expect(run).toMatchObject({ outcome: 'validated', hardware: false, baseline: [{ name: 'test', passed: false }] })
    expect(run.iterations[0].reasons).toEqual(['The claim of completion does not count. The code check "test" fails.'])
    const second = await bench.transcript(2)
    expect(second).toContain('expected 42, got 41')
    expect(second.match(/(?<=^I am )\w+/gm)).toEqual(['implement', 'cleanup', 'confirm'])
    expect(run.iterations[1]).toMatchObject({
      title: 'Make this code check pass: test',
      status: 'committed',
      cost: { basis: 'unknown' },
    })
    expect((await bench.call('loop.diff', { iteration: 2, path: 'answer.txt' })).lines.map(({ text }) => text)).toEqual(
      ['41', '42'],
    )

    const { project } = await bench.state()
    expect([project.phase.value, project.continuity.inFlight]).toEqual(['VALIDATED', null])
    expect(project.problems.filter(({ severity }) => severity === 'error')).toEqual([])
    expect(bench.read('outputs/REPORT.md')).toContain('VALIDATED as software only')
    expect([bench.git('status', '--porcelain'), bench.git('show', 'HEAD:answer.txt')]).toEqual(['', '42'])
    expect(await bench.loop(() => process.exit(9))).toMatchObject({ outcome: 'validated', iterations: [] })
    bench.write({ 'answer.txt': '43' })
    await eventually(async () => !(await bench.state()).project.phaseHolds)
  })

  test('stands in a project from set-up until the code, the objective or a code check changes', async () => {
    const made = project()
    await made.setUp({
      answers: { objective: 'Sum a column', success: 'It gives 6', hardware: false },
      gates: { test: 'true' },
    })
    const bench = await looping(made)
    const iterations = async () => {
      const run = await bench.loop(
        `sed -i.bak s/UNTESTED/PASS/ STATE.md; rm STATE.md.bak; ${CLAIMING}`,
        {},
        { commitFirst: true },
      )
      return [run.outcome, run.iterations.length].join()
    }
    expect([await iterations(), await iterations()]).toEqual(['validated,1', 'validated,0'])
    writeFiles(made.root, { 'PROJECT.md': made.read('PROJECT.md').replace('Sum a', 'Plot a') })
    expect(await iterations()).toBe('validated,1')
    writeFiles(made.root, { 'loop.yaml': 'gates: { lint: "false" }', 'PROJECT_SPEC.md': '# Sums\n' })
    expect((await bench.loop('true', { max_runs: '1' })).iterations[0].title).toBe('Make this code check pass: lint')
    writeFiles(made.root, { 'STATE.md': made.read('STATE.md').replace('SOFTWARE_DEVELOPMENT', 'VALIDATED') })
    expect((await made.state()).phaseHolds).toBe(false)
  })

  test('does not count when the second pass is silent', async () => {
    const bench = await looping(softwareProject(PASSING))
    const run = await bench.loop(({ role, tool }) => role === 'implement' && tool('task_complete'), { max_runs: '1' })
    expect([run.outcome, await bench.phase()]).toEqual(['limit', 'SOFTWARE_DEVELOPMENT'])
    expect(run.iterations[0].reasons[0]).toContain('did not confirm')
  })

  test('is not made by an agent that echoes its prompt, nor by a phrase left from before', async () => {
    const bench = await looping(softwareProject({ ...PASSING, 'SHARED_TASK_NOTES.md': 'ALL_WORK_STREAMS_COMPLETE\n' }))
    const run = await bench.loop(
      ({ prompt, append }) => (console.log(prompt), append('SHARED_TASK_NOTES.md', prompt)),
      { max_runs: '1' },
    )
    expect(run.outcome).toBe('limit')
    expect(await bench.transcript(1)).not.toContain('# Confirm')
  })

  test('does not count while a requirement is not PASS', async () => {
    const bench = await looping(softwareProject({ 'answer.txt': '42' }))
    const run = await bench.loop(({ replace }) => replace('STATE.md', 'SOFTWARE_DEVELOPMENT', 'VALIDATED'), {
      max_runs: '1',
    })
    expect([run.iterations[0].reasons[0], await bench.phase()]).toEqual([
      expect.stringContaining('REQ-001 is UNTESTED'),
      'SOFTWARE_DEVELOPMENT',
    ])
  })

  test('with no code check to back it ends in a request for one', async () => {
    const bench = await looping(softwareProject({ ...PASSING, 'loop.yaml': '' }))
    expect(await bench.loop(({ claim }) => claim())).toMatchObject({
      outcome: 'blocked',
      reason: expect.stringContaining('gates:'),
    })
    bench.write({ 'loop.yaml': FILES['loop.yaml'] })
    expect((await bench.loop(({ claim }) => claim())).outcome).toBe('validated')
    expect(bench.read('outputs/REPORT.md')).not.toContain('Handoff')
    expect((await bench.state()).project.humanRequest).toBeNull()
  })
})

test.each([
  ['ALL_WORK_STREAMS_COMPLETE', true],
  ['\uFEFF# Notes\r\n\r\n**ALL_WORK_STREAMS_COMPLETE**\r\n', true],
  ['## ALL_WORK_STREAMS_COMPLETE\n', true],
  ['- [x] `ALL_WORK_STREAMS_COMPLETE`\n', true],
  ['**Status:** ALL_WORK_STREAMS_COMPLETE.\n', true],
  ['I will not write ALL_WORK_STREAMS_COMPLETE yet.\n', false],
  ['- [ ] ALL_WORK_STREAMS_COMPLETE\n', false],
  ['NOT_ALL_WORK_STREAMS_COMPLETE\n', false],
  ['ALL_WORK_STREAMS_COMPLETE: false\n', false],
  ['When done, write:\n\n```\nALL_WORK_STREAMS_COMPLETE\n```\n', false],
  ['<!--\nALL_WORK_STREAMS_COMPLETE\n-->\n', false],
  ['> ALL_WORK_STREAMS_COMPLETE\n', false],
])('notes that read %j claim completion: %s', async (notes, claims) => {
  const root = scratch({ 'SHARED_TASK_NOTES.md': notes })
  expect([await takeClaim(root), await takeClaim(root)]).toEqual([claims, false])
})
