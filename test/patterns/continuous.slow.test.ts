import { chmodSync, existsSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { findProgram } from '../../scripts/programs.js'
import { agentCommand, eventually, hardwareProject, looping, softwareProject } from '../loop/support'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { scratch } from '../support/scratch'
import { github, TOKEN } from './continuous-github'

const NO_LOCAL_CHECK = { 'check.cjs': "require('fs').accessSync('answer.txt')" }
const solves = ({ write, replace, claim }) => (
  write('answer.txt', '42'),
  replace('STATE.md', 'UNTESTED', 'PASS'),
  claim()
)
const WORKFLOW = { '.github/workflows/ci.yml': 'on: [pull_request]\n' }
const ONE = { pattern: 'continuous', max_runs: '1' }

async function atGitHub(files = {}, options = {}) {
  const project = softwareProject(files)
  const hub = await github(project, options)
  const bench = await looping(project)
  const loop = (script, settings = {}, env = hub.env) => bench.loop(script, { ...ONE, ...settings }, { env })
  return { ...bench, hub, loop }
}

const checkout = ({ git }) => [
  git('branch', '--format=%(HEAD)%(refname:short)').split(/\s+/),
  git('status', '--porcelain'),
]

describe('with no remote', () => {
  test.each([
    ['squash', /^Make this code check pass: test$/, 1],
    ['merge', /^Merge benchgate\//, 2],
    ['rebase', /^Make this code check pass: test$/, 1],
  ])(
    'the code checks stand in for CI, and a repaired branch is merged by %s',
    async (merge_strategy, message, parents) => {
      const bench = await looping(softwareProject())
      const agent = ({ write, prompt }) => write('answer.txt', prompt.includes('got 7') ? '42' : '7')
      const { pulls, budget } = await bench.loop(agent, { ...ONE, merge_strategy })
      expect([pulls, budget.runs]).toMatchObject([[{ state: 'merged', repairs: 1, iterations: [1, 2] }], 1])
      expect(bench.git('log', '-1', '--format=%B', pulls[0].merge)).toMatch(message)
      expect(bench.git('log', '-1', '--format=%P', pulls[0].merge).split(' ')).toHaveLength(parents)
      expect([bench.git('show', 'main:answer.txt'), ...checkout(bench)]).toEqual(['42', ['*main'], ''])
    },
  )

  test('a hardware project reaches review on merged work, and no device', async () => {
    const bench = await looping(hardwareProject())
    const run = await bench.loop(({ write, claim }) => (write('answer.txt', '42'), claim()), ONE)
    expect([run.outcome, run.pulls[0].state, bench.psu.received]).toEqual(['awaiting_review', 'merged', []])
    expect(checkout(bench)).toEqual([['*main'], ''])
  })

  test('an agent that goes back to main gets nothing committed there', async () => {
    const bench = await looping(softwareProject())
    const run = await bench.loop('git checkout --quiet main && echo 7 > answer.txt', ONE)
    expect([run.reason, bench.git('show', 'main:answer.txt')]).toEqual([expect.stringContaining('was switched'), '41'])
  })

  test('an iteration with no work leaves no branch, and stopped work is taken up on its own', async () => {
    const bench = await looping(softwareProject())
    expect([(await bench.loop(() => {}, ONE)).pulls, ...checkout(bench)]).toEqual([[], ['*main'], ''])
    await bench.begin(({ write, hang }) => (write('half.txt', 'a'), console.log('written'), hang()), ONE)
    await bench.printed('written')
    await bench.call('loop.stop', {})
    const [{ branch }] = (await bench.reaches('ended')).pulls
    expect(await bench.loop(solves, ONE)).toMatchObject({ outcome: 'validated', pulls: [{ branch, state: 'merged' }] })
    expect([bench.git('show', 'main:half.txt'), ...checkout(bench)]).toEqual(['a', ['*main'], ''])
  })
})

describe(...needs('at GitHub', 'gh'), () => {
  test('two pull requests are squashed, and both mains agree', async () => {
    const bench = await atGitHub()
    const { hub } = bench
    const agent = ({ write, replace, claim, iteration }) => {
      write('answer.txt', '42')
      write('step.txt', String(iteration))
      if (iteration === 1) return
      replace('STATE.md', 'UNTESTED', 'PASS')
      claim()
    }
    const run = await bench.loop(agent, { max_runs: '2' })
    expect(run).toMatchObject({
      outcome: 'validated',
      pulls: hub.pulls.map((pull) => ({ state: 'merged', merge: pull.merge_commit_sha })),
    })
    expect(hub.pulls.map((pull) => pull.merge_method)).toEqual(['squash', 'squash'])
    expect([hub.git('rev-parse', 'main'), hub.git('branch')]).toEqual([bench.git('rev-parse', 'main'), '* main'])
    expect([hub.git('show', 'main:STATE.md'), ...checkout(bench)]).toEqual([
      expect.stringContaining('VALIDATED'),
      ['*main'],
      '',
    ])
  })

  test("a failure is repaired from the job's log, and a protected main is not pushed to", async () => {
    const bench = await atGitHub(NO_LOCAL_CHECK, { protected: true })
    const run = await bench.loop(({ write, replace, claim, role, prompt }) => {
      if (role !== 'confirm')
        write('answer.txt', prompt.includes('build failed.\nexpected 42, got 7\n##[error]') ? '42' : '7')
      replace('STATE.md', 'UNTESTED', 'PASS')
      claim()
    })
    expect(run).toMatchObject({
      outcome: 'validated',
      pulls: [{ number: 1, repairs: 1, checks: [{ name: 'build', state: 'passed' }] }],
    })
    expect([run.reason, bench.hub.git('rev-parse', 'main')]).toEqual([
      expect.stringContaining('next pull request'),
      run.pulls[0].merge,
    ])
    expect(await bench.transcript(2)).not.toContain('Post job cleanup')
  })

  test('work that cannot be repaired stays open on its branch, and its claim does not count', async () => {
    const bench = await atGitHub(NO_LOCAL_CHECK)
    const { hub } = bench
    const before = hub.git('rev-parse', 'main')
    const run = await bench.loop(async ({ write, replace, claim, iteration, role, append }) => {
      if (role !== 'confirm') write('answer.txt', String(iteration))
      if (role === 'implement') append('records/RECORDS.md', '\n## E002\n\nResult: tried\n')
      replace('STATE.md', 'UNTESTED', 'PASS')
      claim()
    })
    const [{ branch }] = run.pulls
    expect(run).toMatchObject({ outcome: 'blocked', pulls: [{ state: 'left', repairs: 2, merge: null }] })
    expect([hub.pulls[0].state, hub.git('show', `${branch}:answer.txt`), hub.git('rev-parse', 'main')]).toEqual([
      'open',
      '3',
      before,
    ])
    expect([bench.read('answer.txt'), ...checkout(bench)]).toEqual(['41', [branch, '*main'], ''])
    expect([bench.read('STATE.md'), bench.read('records/RECORDS.md')]).toEqual([
      expect.stringContaining('UNTESTED'),
      expect.stringContaining('E002'),
    ])

    // A person mends and merges it, so that both mains have written the records.
    hub.commit(branch, { 'answer.txt': '42' })
    hub.git('branch', '--force', 'merged', branch)
    hub.git('update-ref', 'refs/heads/main', 'merged')
    expect((await bench.loop(solves)).outcome).toBe('validated')
    expect(hub.git('rev-parse', 'main')).toBe(bench.git('rev-parse', 'main'))
    expect(bench.read('records/RECORDS.md').match(/^## E002/gm)).toHaveLength(1)
  })

  test('a moved head and a conflict are taken in before a rebase', async () => {
    const bench = await atGitHub()
    const { hub } = bench
    const meddling = [
      (pull) => hub.commit(pull.head.ref, { 'late.txt': 'late' }),
      () => hub.commit('main', { 'both.txt': 'theirs\n' }),
    ]
    hub.beforeMerge = (pull) => meddling.shift()?.(pull)
    const agent = ({ write, read }) => (
      write('answer.txt', '42'),
      write('both.txt', read('both.txt').replace(/^[<=>]{7}.*\n/gm, '') || 'ours\n')
    )
    expect((await bench.loop(agent, { merge_strategy: 'rebase' })).pulls).toMatchObject([
      { state: 'merged', repairs: 1 },
    ])
    expect([hub.git('show', 'main:both.txt'), hub.git('show', 'main:late.txt')]).toEqual(['ours\ntheirs', 'late'])
  })

  test('steering and a change of main while CI runs are kept, and the claim has to be made again', async () => {
    const bench = await atGitHub({}, { queued: true })
    const { hub } = bench
    await bench.begin(solves, ONE, { env: hub.env })
    await eventually(() => hub.pulls.length)
    await bench.call('loop.steer', { operator: 'Operator', text: 'Mind the ripple.' })
    hub.commit('main', { 'other.txt': 'theirs' })
    hub.queued = false
    expect(await bench.reaches('ended')).toMatchObject({ outcome: 'limit', pulls: [{ state: 'merged' }] })
    expect([bench.read('other.txt'), ...checkout(bench)]).toEqual(['theirs', ['*main'], ''])
    expect(hub.git('grep', 'Mind the ripple', 'main')).toContain('records/')
  })

  test('a refused merge is no success, and is made at the next start with no new push', async () => {
    const bench = await atGitHub({}, { rule: 'At least 1 approving review is required.', ci: null })
    const { hub } = bench
    const held = await bench.loop(solves, { ci_start_time: '1 ms' })
    expect(held).toMatchObject({
      outcome: 'blocked',
      reason: expect.stringContaining('approving review'),
      pulls: [{ state: 'held' }],
    })
    const { sha } = hub.pulls[0].head
    hub.rule = null
    const run = await bench.loop(() => process.exit(9), { ci_start_time: '1 ms' })
    expect(run).toMatchObject({
      outcome: 'validated',
      iterations: [],
      pulls: [{ detail: expect.stringContaining('No check ran') }],
    })
    expect(hub.pulls).toMatchObject([{ merged: true, head: { sha } }])
  })

  test('checks that appear late are waited for, and a failing commit status holds the merge', async () => {
    const bench = await atGitHub(WORKFLOW, {
      slow: true,
      statuses: [{ context: 'jenkins', state: 'failure', description: 'It broke' }],
    })
    const run = await bench.loop(solves, { ci_retry_max: '0' })
    expect([run.outcome, run.reason, bench.hub.pulls[0].merged]).toEqual([
      'blocked',
      expect.stringContaining('CI failed: jenkins'),
      false,
    ])
    expect(run.pulls[0].checks).toContainEqual({ name: 'build', state: 'passed' })
  })

  test('a branch that removes the workflow is not merged unchecked', async () => {
    const bench = await atGitHub(WORKFLOW, { ci: null })
    const run = await bench.loop(({ write, remove }) => (write('answer.txt', '42'), remove('.github')), {
      ci_start_time: '1 ms',
    })
    expect([run.reason, bench.hub.pulls[0].merged]).toEqual([
      expect.stringContaining('a workflow did not start'),
      false,
    ])
  })

  test('a kill while CI runs is resumed with no second pull request', async () => {
    const project = softwareProject()
    const hub = await github(project, { queued: true })
    const cli = commandLine(project, { ...hub.env, MAX_RUNS: '1', MERGE_STRATEGY: 'merge' })
    const args = ['loop', '--json', '--pattern', 'continuous', '--agent-command', agentCommand(solves)]
    const killed = cli.start(...args)
    await eventually(() => killed.output.stderr.includes('Pull request #1: checking. Waiting for CI.'))
    killed.child.kill('SIGKILL')
    await killed.exited
    hub.queued = false
    expect(await cli.run(...args)).toMatchObject({
      code: 0,
      json: { outcome: 'validated', iterations: 1, pulls: [{ number: 1 }] },
    })
    expect([hub.pulls, ...checkout(project)]).toMatchObject([[{ merged: true, merge_method: 'merge' }], ['*main'], ''])
  })

  test(
    ...needs('the login is kept from the agent, and from hooks and helpers of the workspace', 'bubblewrap'),
    async () => {
      const bench = await atGitHub({ 'hooks/pre-push': '#!/bin/sh\nexit 1\n' })
      const ran = path.join(scratch(), 'ran')
      chmodSync(path.join(bench.root, 'hooks/pre-push'), 0o755)
      bench.git('commit', '--all', '--message', 'My own work')
      const own = bench.git('rev-parse', 'HEAD')
      bench.git('config', 'core.hooksPath', 'hooks')
      bench.git('config', 'credential.helper', `!touch ${ran}`)
      const env = { ...bench.hub.env, GH_ENTERPRISE_TOKEN: TOKEN, GH_HOST: '127.0.0.1' }
      const run = await bench.loop('env; cat ~/.config/gh/hosts.yml .git/config; printf 42 > answer.txt', {}, env)
      expect([run.pulls[0].state, existsSync(ran)]).toEqual(['merged', false])
      expect(await bench.transcript(1)).toContain('hooksPath')
      expect((await bench.transcript(1)) + bench.read('.git/config') + JSON.stringify(run)).not.toContain(TOKEN)
      expect(bench.git('branch', '--contains', own)).toContain('benchgate/saved-')
    },
  )

  test('what the token lacks is told before any work', async () => {
    const bench = await atGitHub({}, { scopes: null })
    const refusal = async () => {
      const { failure, iterations } = await bench.loop(solves)
      expect(iterations).toEqual([])
      return `${failure.message} ${failure.next}`
    }
    expect(await refusal()).toMatch(/may not read this repository's checks.*fine-grained/)

    bench.hub.scopes = 'gist, read:org, repo'
    await bench.loop(() => {})
    expect(await bench.transcript(1)).toMatch(/^gh's login lacks the "workflow" scope[^]*Change nothing in .github/)
    bench.write(WORKFLOW)
    bench.git('add', '--all')
    bench.git('commit', '--quiet', '--message', 'Add CI')
    expect(await refusal()).toMatch(
      /ci.yml is still to be pushed.*gh auth refresh --hostname 127.0.0.1 --scopes workflow/,
    )
  })

  test('what would keep a pull request from being merged is told before any work', async () => {
    const bench = await atGitHub({}, { repository: { allow_rebase_merge: false } })
    const { hub } = bench
    const head = bench.git('rev-parse', 'HEAD')
    const refusal = async (settings = {}, env = hub.env) => {
      const { failure, iterations } = await bench.loop(solves, settings, env)
      expect([failure.code, iterations, bench.git('rev-parse', 'HEAD')]).toEqual(['input', [], head])
      return `${failure.message} ${failure.next}`
    }
    expect(await refusal({ merge_strategy: 'rebase' })).toContain('does not allow the rebase')
    expect(await refusal({}, hub.login('expired'))).toMatch(/Bad credentials.*gh auth login/)
    const PATH = scratch()
    for (const name of ['git', 'node']) symlinkSync(findProgram(name), path.join(PATH, name))
    expect(await refusal({}, { ...hub.env, PATH })).toContain('need gh, which is not installed')
    hub.requests.length = 0
    expect(await refusal({}, { ...hub.env, HOME: scratch(), GH_ENTERPRISE_TOKEN: TOKEN })).toContain(
      'is not GitHub, or gh has no login',
    )
    expect(hub.requests).toEqual([])
    bench.git('checkout', '--quiet', '-b', 'new')
    expect(await refusal()).toContain('git push -u origin new')
    bench.git('remote', 'set-url', 'origin', scratch())
    expect(await refusal()).toContain('not a repository at GitHub')
  })
})
