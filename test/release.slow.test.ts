// What the last release wrote opens whole, and what it answered is still answered.
import { readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { describe, expect, test } from 'vitest'
import { ROOT } from '../scripts/programs.js'
import { RELEASE } from '../scripts/release.js'
import { device, HOLD, layOutBench, ON } from './bench/workspace'
import { eventually, looping, softwareProject } from './loop/support'
import { commandLine } from './support/cli'
import { supplyOnLan } from './support/lan'
import { needs } from './support/needs'
import { until } from './support/rig'

const STEPS = [[...ON, '{ measure: psu.output_voltage, expect: 5 V ± 2 % }']]

async function approvedByRelease(more = '', steps = STEPS) {
  const psu = await supplyOnLan()
  const laid = layOutBench({ devices: { psu: device(psu, more, 'scpi-supply') }, steps })
  const [old, now] = [commandLine(laid, {}, RELEASE), commandLine(laid)]
  expect((await old.approve()).code).toBe(0)
  return { psu, old, now, ...laid }
}

/** The keys of a JSON value, and the types of its leaves. */
function shapeOf(value) {
  if (value === null || typeof value !== 'object') return value === null ? null : typeof value
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf)
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, shapeOf(each)]))
}

describe(...needs('after an upgrade', 'release', 'pty'), () => {
  test('an approval, a PASS and a sign-off stand', async () => {
    const { old, now, psu } = await approvedByRelease()
    expect((await old.run('run')).code).toBe(0)
    const signing = old.onTerminal('signoff', '--operator', 'Operator')
    await signing.type('[y/N]', 'y\r')
    expect(await signing.exited).toBe(0)

    const before = (await old.run('status', '--json')).json
    expect(before).toMatchObject({
      phase: 'VALIDATED',
      phaseHolds: true,
      bench: 'SAFE',
      grant: { status: 'live' },
      requirements: [{ status: 'PASS', basis: 'verified' }],
    })
    expect((await now.run('status', '--json')).json).toMatchObject(before)
    expect((await now.run('verify', '--json')).json).toMatchObject({ ok: true, problems: [] })
    psu.received.length = 0
    expect((await now.run('run', '--json')).json).toMatchObject({ verdict: 'PASS', bench: 'SAFE' })
    expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
  })

  test.each([
    ['as it was left', 'UNCONFIRMED', () => {}],
    ['with its bench.json empty', 'UNKNOWN', (file) => writeFileSync(file, '')],
  ])('an UNCONFIRMED supply %s is %s in every workspace, until Stop reaches it', async (_, state, damage) => {
    const { old, now, psu, home } = await approvedByRelease()
    psu.quirk = (line) => (line === 'OUTP OFF' ? null : undefined)
    expect((await old.run('run', '--json')).json.bench).toBe('UNCONFIRMED')
    const stored = readdirSync(home, { recursive: true }).filter((name) => name.endsWith('bench.json'))
    damage(path.join(home, stored[0] as string))

    const other = commandLine(layOutBench({ devices: {}, steps: [], home }))
    for (const cli of [other, now]) expect((await cli.run('status', '--json')).json.bench).toBe(state)
    psu.quirk = () => undefined
    expect([(await other.run('stop')).code, psu.output.on]).toEqual([0, false])
    expect((await now.run('status', '--json')).json.bench).toBe('SAFE')
  })

  test('a run that was killed is still to be reconciled', async () => {
    const { old, now, psu } = await approvedByRelease('guardian: false', [[...ON, HOLD]])
    const { child, exited } = old.start('run')
    await until(() => psu.output.on)
    child.kill('SIGKILL')
    await exited
    expect((await now.run('status', '--json')).json.bench).toBe('UNKNOWN')
    expect((await now.run('run')).code).toBe(3)
    expect([(await now.run('stop', '--json')).json.bench, psu.output.on]).toEqual(['SAFE', false])
  })

  test('a loop that was killed opens with its settings, and becomes a past run with its transcript and changes', async () => {
    const project = softwareProject()
    const agent = 'echo half > half.txt; echo working; sleep 600'
    const old = commandLine(project, {}, RELEASE).start('loop', '--agent-command', agent, '--max-time', '90 min')
    await eventually(() => old.output.stdout.includes('working'))
    old.child.kill('SIGKILL')
    await old.exited

    const bench = await looping(project)
    const { id } = (await bench.state()).loop.run
    expect((await bench.call('loop.plan')).last).toMatchObject({ pattern: 'sequential', max_time: '90 min' })
    await bench.begin('true', { pattern: 'nanoclaw' })
    expect((await bench.call('loop.runs')).rows).toMatchObject([{ id, status: 'interrupted', iterations: 1 }])
    const [{ changes, lines }] = (await bench.call('loop.pastRun', { id })).run.iterations
    expect(changes).toContainEqual({ path: 'half.txt', kind: 'added' })
    const transcript = await bench.call('loop.transcript', { run: id, iteration: 1, from: 0 })
    expect([transcript[0].text, transcript.length]).toEqual(['Implementing', lines])
  })

  test('each command keeps its exit code and its JSON fields', async () => {
    const commands = ['run', 'status', 'procedures', 'check', 'verify', 'export', 'stop', 'revoke', 'run']
    const answers = async (which: 'old' | 'now') => {
      const cli = (await approvedByRelease())[which]
      const given = []
      for (const command of commands) {
        const { code, json } = await cli.run(command, '--json')
        given.push({ command, code, shape: shapeOf(json) })
      }
      return given
    }
    const [before, after] = await Promise.all([answers('old'), answers('now')])
    expect(after).toMatchObject(before)
  })

  test("an agent's tools keep their names and their arguments", async () => {
    const toolsOf = async (installed: string) => {
      const { root, home } = layOutBench({ devices: {}, steps: [] })
      const client = new Client({ name: 'test', version: '1' })
      const args = [path.join(installed, 'bin/benchgate.js'), 'mcp', root]
      await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { BENCHGATE_HOME: home } }))
      const { tools } = await client.listTools()
      await client.close()
      const takes = ({ properties, required }) => ({ takes: shapeOf(properties), required })
      return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, takes(inputSchema as never)]))
    }
    const before = await toolsOf(RELEASE)
    expect(Object.keys(before)).not.toEqual([])
    expect(await toolsOf(ROOT)).toMatchObject(before)
  })
})
