import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { commandLine } from '../support/cli'
import { needs } from '../support/needs'
import { layOut, open, POWER_ON, RAIL, until } from '../support/rig'
import { scratch } from '../support/scratch'

const FIXTURES = path.join(import.meta.dirname, '../fixtures/workspaces')
const workspaces = readdirSync(FIXTURES).filter((name) => !name.endsWith('.md'))
const laid = (layout?) => ((made) => ({ ...made, cli: commandLine(made) }))(layOut(layout))

test.each(workspaces)('status and procedures read %s as expected', async (name) => {
  const root = path.join(FIXTURES, name)
  const { procedures: steps, ...expected } = JSON.parse(readFileSync(path.join(root, 'expected.json'), 'utf8'))
  const cli = commandLine({ root, home: scratch() })
  const [{ json: status }, { json: procedures }] = await Promise.all([
    cli.run('status', '--json'),
    cli.run('procedures', root, '--json'),
  ])
  const ids = (records) => records.map(({ id }) => id)
  expect({
    phase: status.phase,
    requirements: Object.fromEntries(status.requirements.map((each) => [each.id, each.status])),
    ...{ evidence: ids(status.evidence), decisions: ids(status.decisions), humanInputs: ids(status.humanInputs) },
    inFlight: status.inFlight !== null,
  }).toEqual(expected)
  for (const [kind, wanted] of Object.entries(steps)) {
    expect(procedures[kind] === null).toBe(wanted === null)
    expect(procedures[kind]?.steps.length ?? 0).toBeGreaterThanOrEqual(wanted?.minSteps ?? 0)
    for (const phrase of wanted?.mustContain ?? [])
      expect(procedures[kind].steps.map(({ text }) => text).join()).toContain(phrase)
  }
})

test.each([
  [['run', '--procedure', 'lunch']],
  [['status', '--nonsense']],
  [['status', 'no-such-folder']],
  [['approve']],
  [['run']],
])('bad usage exits 2, with JSON alone on standard output: %j', async (args) => {
  const { code, json, stderr } = await commandLine({ root: scratch(), home: scratch() }).run(...args, '--json')
  expect({ code, kind: json.error.code }).toEqual({ code: 2, kind: 'input' })
  expect(stderr).toContain(json.error.message)
})

test('check names the file and line of a problem, and exits 1', async () => {
  const root = scratch({ 'STATE.md': '# State\n\nSee [the plan](plan.md).\n' })
  const { code, stdout } = await commandLine({ root, home: scratch() }).run('check')
  expect(code).toBe(1)
  expect(stdout).toMatch(/^STATE.md:3: error: .*plan.md/m)
})

describe(...needs('on the command line', 'pty'), () => {
  test('a project goes from refused to VALIDATED', async () => {
    const { cli, psu } = laid()
    expect((await cli.run('run')).code).toBe(3)
    expect((await cli.run('approve', '--operator', 'A', '--allow', 'read')).code).toBe(3)
    expect(psu.received).toEqual([])

    const { code, screen } = await cli.approve()
    expect(code).toBe(0)
    expect(screen).toMatch(/write +voltage +VOLT \{value\}.*0 V to 12 V[^]*actuate +output +OUTP ON/)
    expect(await cli.run('run', '--json')).toMatchObject({
      code: 0,
      json: {
        ...{ verdict: 'PASS', bench: 'SAFE', evidence: ['E001'] },
        steps: [
          {
            verdict: 'PASS',
            artifacts: [],
            measurements: [{ name: 'psu.rail', value: 3.301, unit: 'V', verdict: 'PASS' }],
          },
        ],
      },
    })
    const signing = cli.onTerminal('signoff', '--operator', 'A')
    await signing.type('[y/N]', 'y\r')
    expect(await signing.exited).toBe(0)
    const results = await Promise.all(['status', 'check', 'verify'].map((command) => cli.run(command, '--json')))
    expect(results).toMatchObject([{ json: { phase: 'VALIDATED', bench: 'SAFE' } }, { code: 0 }, { code: 0 }])
    expect((await cli.run('revoke')).code).toBe(0)
    expect((await cli.run('run')).code).toBe(3)
  })

  test('anything but yes approves nothing, and text cannot redraw the scope', async () => {
    const { cli } = laid({ shutdown: ['Switch off.\u001b[2J'] })
    const asking = cli.onTerminal('approve', '--operator', 'A', '--allow', 'read')
    await asking.type('[y/N]', '\r')
    expect(await asking.exited).toBe(1)
    expect(asking.screen()).not.toContain('\u001b[2J')
    expect((await cli.run('status', '--json')).json.grant).toBeNull()
  })

  test('an operator answers steps, and says when a device is safe', async () => {
    const { cli, read } = laid({
      steps: [POWER_ON, 'It should read 49 to 51 V (REQ-001).'],
      bench: '    safe: manual\n',
    })
    await cli.approve()
    const { type, exited } = cli.onTerminal('run')
    await type('Done?', 'y looks fine\r')
    await type('Your reading', '50,2\r')
    await type('safe now?', 'y\r')
    expect(await exited).toBe(0)
    expect(read('records/RECORDS.md')).toMatch(/looks fine[^]*50.2 V/)
    expect(await cli.run('run', '--json')).toMatchObject({ code: 1, json: { bench: 'UNCONFIRMED' } })
  })

  test.each([
    ['Ctrl+C', ({ terminal }) => terminal.write('\x03\x03')],
    ['SIGTERM', ({ terminal }) => terminal.kill('SIGTERM')],
    ['a closed terminal', ({ terminal }) => terminal.destroy()],
    ['benchgate stop', (_, cli) => cli.run('stop')],
    ['benchgate revoke', (_, cli) => cli.run('revoke')],
  ])('%s during a prompt switches off once, and is recorded', async (_, end) => {
    const { cli, psu } = laid({ steps: [POWER_ON, 'Look.'] })
    await cli.approve()
    const running = cli.onTerminal('run')
    await running.type('Done?', '')
    await end(running, cli)
    expect(await running.exited).not.toBe(0)
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
    expect((await cli.run('status', '--json')).json).toMatchObject({
      bench: 'SAFE',
      inFlight: null,
      evidence: [{ id: 'E001' }],
    })
  })

  const LONG = { steps: [[...POWER_ON, RAIL, '{ measure: psu.current }', '{ wait: 10 min }']] }

  test('after a kill with no guardian the bench is UNKNOWN, and nothing is sent until the operator has looked', async () => {
    const { cli, psu, read } = laid({ ...LONG, bench: '    guardian: false\n' })
    await cli.approve()
    const { child, exited } = cli.start('run')
    await until(() => psu.received.includes('MEAS:CURR?'))
    expect((await cli.run('status', '--json')).json.bench).toBe('LIVE')
    expect((await cli.run('run')).code).toBe(3)
    child.kill('SIGKILL')
    await exited
    psu.received.length = 0

    expect((await cli.run('status', '--json')).json).toMatchObject({
      bench: 'UNKNOWN',
      inFlight: expect.stringContaining('validation run'),
    })
    expect(
      (await Promise.all([cli.run('run'), cli.run('reconcile'), cli.run('verify')])).map(({ code }) => code),
    ).toEqual([3, 3, 0])
    expect(psu.received).toEqual([])
    expect((await cli.run('stop', '--json')).json.bench).toBe('SAFE')
    expect(psu.received).toEqual(['*IDN?', 'OUTP OFF', 'OUTP?', '*IDN?'])
    expect((await cli.run('run')).code).toBe(3)

    const { type, exited: reconciled, screen } = cli.onTerminal('reconcile')
    await type('What do you find?', 'Off and cool\r')
    await type('[y/N]', 'y\r')
    expect(await reconciled).toBe(0)
    expect(screen()).toContain('OUTP ON to psu')
    expect(read('records/RECORDS.md')).toMatch(/INCONCLUSIVE[^]*3.301 V[^]*Off and cool/)
    expect((await cli.run('status', '--json')).json).toMatchObject({
      bench: 'SAFE',
      inFlight: null,
      requirements: [{ status: 'UNTESTED' }],
    })
  })

  test("a command is the client of an open console, which ends the command's run if it dies", async () => {
    const { cli, psu, root, home } = laid(LONG)
    const owner = await open(root, home)
    await cli.approve()
    const { child } = cli.start('run')
    await until(() => psu.state.on)
    child.kill('SIGKILL')
    await until(async () => (await owner.state()).run.status === 'ended')
    expect(await owner.state()).toMatchObject({ run: { ending: { cause: 'closed' } }, bench: { state: 'SAFE' } })
    expect(psu.state.on).toBe(false)
  })
})
