import { readdirSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { scratch } from '../support/scratch'
import { project } from './support'

test('with no terminal, init asks nothing and makes a workspace that check and status read', async () => {
  const here = project()
  const cli = commandLine(here, here.env)
  const manual = path.join(scratch({ 'manual.pdf': 'x' }), 'manual.pdf')
  const flags = ['--success', 'Counts words', '--software-only', '--gate', 'test=node t.js', '--reference', manual]
  const { code, json } = await cli.run('init', 'wc', '--new', 'A word counter', ...flags, '--json')
  expect(code).toBe(0)
  expect(json).toMatchObject({ hardware: false, gates: { test: 'node t.js' }, assumptions: [], git: { started: true } })
  expect(json.unknowns).toContain('Whether anything is off limits.')
  expect(here.read('wc/references/manual.pdf')).toBe('x')
  expect((await cli.run('check', 'wc', '--json')).json).toEqual({ ok: true, problems: [] })
  expect((await cli.run('status', 'wc', '--json')).json).toMatchObject({
    phase: 'SOFTWARE_DEVELOPMENT',
    requirements: [{ id: 'REQ-001', status: 'UNTESTED' }],
  })
})

test('on a terminal it asks what the flags left open, and writes only after the summary', async () => {
  const here = project()
  const session = commandLine(here, here.env).onTerminal('init', '--new', 'Keep a bath cool')
  await session.type('What do you have already?', 'A chiller\r')
  await session.type('see or measure', 'Within 0.1 K; Settles in 5 min\r')
  await session.type('never be exceeded', '\r')
  await session.type('[Y/n]', '')
  expect(session.screen()).toMatch(/Facts:.*REQ-002: Settles.*Assumptions:.*"chiller".*Unknowns:.*safe limits/s)
  expect(readdirSync(here.root)).toEqual([])
  session.terminal.write('\r')
  expect(await session.exited).toBe(0)
  expect((await here.state()).requirements).toHaveLength(2)
})

test('bad input, a dry run and a prompt write nothing', async () => {
  const here = project()
  const cli = commandLine(here, here.env)
  for (const [args, code, said] of [
    [[], 2, 'nothing to set up from'],
    [['--new', ' '], 2, 'no description'],
    [['--existing', 'absent'], 2, 'no project in'],
    [['--new', 'x', '--reference', 'absent.pdf'], 2, 'no file absent.pdf'],
    [['--new', 'x', '--gate', 'npm test'], 2, 'not a code check'],
    [['--new', 'x'.repeat(10_001)], 2, 'at most 10,000'],
    [['--new', 'x', here.home], 2, 'holds the station'],
    [['--new', 'x', '--dry-run'], 0, 'Unknowns:'],
    [['--prompt', 'loop'], 0, 'ALL_WORK_STREAMS_COMPLETE'],
  ] as const) {
    const result = await cli.run('init', ...args)
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(said)])
  }
  expect(readdirSync(here.root)).toEqual([])
})
