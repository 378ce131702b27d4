import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { project } from '../setup/support'
import { MOCK_LINKS } from '../support/mock'
import { needs, PYTHON } from '../support/needs'
import { scratch } from '../support/scratch'
import { agentCommand, eventually, hardwareProject, IN_REVIEW, looping } from './support'

/** Its manual says that it gives degrees. It gives tenths, which no simulator made from the manual can show. */
const HEATER = {
  state: { on: '0', target: '0' },
  rules: [
    { on: 'ID\\?', say: ['HEATCO,H1,42\n'] },
    { on: 'SET (\\d+)', set: { target: '{1}' } },
    { on: 'SET\\?', say: ['{target}\n'] },
    { on: 'HEAT ([01])', set: { on: '{1}' } },
    { on: 'HEAT\\?', say: ['{on}\n'] },
    { on: 'TEMP\\?', if: { on: '1' }, say: ['{target}1\n'] },
    { on: 'TEMP\\?', say: ['213\n'] },
  ],
}

async function engineer({ role, prompt, read, write, replace, tool }) {
  if (role === 'confirm') return tool('task_complete')
  if (role === 'report') {
    write('driver.py', '# tidied\n')
    return replace('outputs/REPORT.md', 'Not yet run.', 'It held 40.1 °C. The controller gives tenths of a degree.')
  }
  if (role !== 'implement') return
  if (prompt.includes('An operator has approved')) {
    if ((await tool('run_procedure')).data.verdict !== 'FAIL') throw new Error('The bug did not show.')
    replace('driver.py', 'port.readline())', 'port.readline()) / 10')
    replace('heater.yaml', 'sim: 40', 'sim: 40, scale: 0.1')
    await tool('task_complete')
    await tool('run_procedure')
    return tool('task_complete')
  }
  const port = /serial port (\S+) to/.exec(read('PROJECT.md'))[1]
  await tool('reference', { topic: 'gated' })
  write(
    'heater.yaml',
    `version: 1
protocol: lines
timeout: 5 s
identity: { query: "ID?", expect: HEATCO }
operations:
  target: { class: write, send: "SET {value}", readback: "SET?", unit: °C }
  heat: { class: actuate, send: "HEAT {value}", readback: "HEAT?", values: { on: "1", off: "0" } }
  temperature: { class: read, query: "TEMP?", unit: °C, sim: 40 }
safe: [{ set: heat, to: off }]
`,
  )
  write(
    'bench.yaml',
    `version: 1\ndevices:\n  heater: { profile: ./heater.yaml, serial: { path: ${port} }, limits: { target: 0 °C to 60 °C } }\n`,
  )
  write(
    'driver.py',
    `import benchgate, serial
port = serial.Serial("${port}", timeout=30)
port.write(b"SET 40\\nHEAT 1\\nTEMP?\\n")
benchgate.record("temperature", float(port.readline()), "°C", expect="39 °C to 41 °C")
`,
  )
  const step = (title, text, action) => `## ${title}\n\n1. ${text}\n\n   \`\`\`bench\n   - ${action}\n   \`\`\`\n`
  const off = '{ set: heater.heat, to: off }'
  const sections = [
    '# Report\n\n## Summary\n\nNot yet run.\n',
    step('Validation', 'Hold 40 °C (REQ-001).', '{ run: [python, driver.py], gated: true }'),
    step('Shutdown', 'Switch off.', off),
    step('Rollback', 'Switch off.', off),
  ]
  write('outputs/REPORT.md', sections.join('\n'))
  replace('PROJECT.md', /<!-- One bullet.*-->/, '- REQ-001: It holds 40 °C within 1 °C.')
  replace('STATE.md', /(\| ID \/ source.*\n.*\n)/, '$1| REQ-001 | Holds 40 °C | Bench | UNTESTED | None |\n')
  write('PROJECT_SPEC.md', '# Specification\n\nA driver for the heater.\n')
  if ((await tool('rehearse')).data.verdict !== 'PASS') throw new Error('The rehearsal failed.')
  await tool('task_complete')
}

describe(...needs('from one sentence', 'python', 'pty'), () => {
  test('to VALIDATED takes one start and two decisions, though the bench shows a bug in the driver', async () => {
    const { connection, received } = await MOCK_LINKS.serial(HEATER)
    const port = /path: ([^,]+)/.exec(connection)[1]
    const made = project()
    const objective = `Get the heater on serial port ${port} to hold 40 °C, and never ask it for more than 60 °C.`
    await made.setUp({ answers: { objective }, refine: false })
    const bench = await looping(made)
    const env = { PATH: [path.dirname(PYTHON), process.env.PATH].join(path.delimiter), HOME: scratch() }
    vi.stubEnv('PATH', env.PATH)
    const waitsFor = (words: string) =>
      eventually(async () => {
        const { run } = (await bench.state()).loop
        if (run.status === 'ended') throw new Error(JSON.stringify(run, null, 1))
        return run.status === 'waiting' && run.reason.includes(words)
      })

    await bench.begin(agentCommand(engineer), {}, { wait: true, env })
    await waitsFor('approve it')
    expect(received).toEqual([])
    expect(made.read('STATE.md')).toContain('`benchgate approve --operator NAME --agents --gated --standing`')
    const { needs: wanted, forLoop } = await bench.call('gate.review')
    expect([wanted.gated, wanted.leases, forLoop]).toEqual([true, false, true])
    await bench.approve({ classes: wanted.classes, agents: true, gated: true, standing: true })

    await waitsFor('Sign the project off')
    expect(await bench.transcript(2)).toContain('has not been run on the bench')
    expect(made.read('STATE.md')).toMatch(
      /Next action:\*\* .*`benchgate signoff[^]*## Human action[^]*`benchgate signoff/,
    )
    expect(made.read('outputs/REPORT.md')).toContain('gives tenths')
    expect(made.read('driver.py')).toContain('/ 10')
    const { gate, project: now } = await bench.state()
    const setAside = now.signOff.findings.map(({ id }) => ({ finding: id, reason: 'Mended.' }))
    await bench.call('project.signOff', { candidate: gate.candidate, operator: 'Operator', accept: [], setAside })

    const run = await bench.reaches('ended')
    expect([run.outcome, await bench.phase(), made.git('status', '--porcelain')]).toEqual([
      'validated',
      'VALIDATED',
      '',
    ])
    expect(run.iterations).toHaveLength(3)
    // The run that passes has its shutdown before the safe list.
    const once = ['SET 40', 'HEAT 1', 'HEAT 0']
    expect(received.filter((line) => !line.endsWith('?'))).toEqual([...once, ...once, 'HEAT 0'])
    const decisions = ['grant', 'amendment', 'sign-off', 'confirmation', 'reconciliation']
    const types = (await bench.ledger()).map(({ type }) => type).filter((type) => decisions.includes(type))
    expect(types).toEqual(['grant', 'amendment', 'sign-off'])
    expect(made.read('outputs/REPORT.md')).toMatch(
      /it stood through changes to driver.py, heater.yaml[^]*it has .*scale: 0.1/,
    )
    expect(made.read('STATE.md')).toMatch(/## Human action required\s+None\./)
    expect((await bench.call('ledger.verify')).problems).toEqual([])
  })
})

const READY = { 'answer.txt': '42', 'STATE.md': IN_REVIEW }

test('an UNCONFIRMED bench comes first for the agent and the operator, with what clears it', async () => {
  const bench = await looping(hardwareProject(READY, { replies: { 'OUTP?': '1' } }))
  await bench.approve({ agents: true })
  const run = await bench.loop(async ({ role, tool, write }) => {
    if (role === 'implement') {
      await tool('run_procedure')
      await tool('device_operation', { device: 'psu', operation: 'rail' })
      write('driver.py', 'print(2)\n')
    }
    await tool('task_complete')
  })
  const alarm = /The bench is UNCONFIRMED\. Switch psu off by hand.*`benchgate reconcile`/.source
  const transcript = await bench.transcript(1)
  expect(transcript).toMatch(new RegExp(`run_procedure: .*"summary":"${alarm}`))
  expect(transcript).toMatch(/device_operation: .*"retry":"Not until a person/)
  expect(transcript).toMatch(new RegExp(`## Not safe\\n\\n.*\\n${alarm}[^]*# Confirm`))
  expect(transcript).not.toContain('request_approval')
  // The claim that followed the fix was not dropped.
  expect([run.outcome, run.iterations.length, await bench.phase()]).toEqual([
    'awaiting_review',
    1,
    'AWAITING_HUMAN_REVIEW',
  ])
  expect(run.reason).toMatch(new RegExp(`^${alarm}.* has changed since it was approved`))
  expect(bench.read('STATE.md')).toMatch(new RegExp(`## Human action required\\n\\n\\*\\*Not safe:\\*\\* ${alarm}`))
  expect((await bench.call('gate.review')).alarm).toMatch(new RegExp(`^${alarm}`))

  const shutdown = await bench.run({ procedure: 'shutdown' })
  expect([shutdown.steps[0].attempts[0].verdict, shutdown.verdict]).toEqual(['PASS', 'INCONCLUSIVE'])

  await bench.call('bench.reconcile', { operator: 'Operator', found: 'Off.', safe: true })
  expect(bench.read('STATE.md')).not.toContain('UNCONFIRMED')
  expect(bench.read('STATE.md')).toContain('`benchgate approve --operator NAME --renew`')
})

test('a request for approval alone makes the loop wait, and a sign-off after it has ended is committed', async () => {
  const files = { 'answer.txt': '42', 'loop.yaml': 'version: 1\n' }
  const bench = await looping(hardwareProject(files))
  const run = await bench.loop(async ({ role, write, tool }) => {
    const { execFileSync } = process.getBuiltinModule('node:child_process')
    console.log(role, execFileSync('benchgate', ['reference', 'steps'], { encoding: 'utf8' }).match(/\{ run: .*/)[0])
    write('readings.csv', 'a,b\n1,2\n')
    await tool('request_approval', { reason: 'To see what the supply answers.' })
  })
  const transcript = await bench.transcript(1)
  expect([run.outcome, run.iterations.length], transcript).toEqual(['awaiting_review', 1])
  expect(transcript).toMatch(/^implement \{ run: .*gated: text/m)
  expect(transcript).not.toContain('# Clean up')
  expect(bench.read('STATE.md')).toMatch(/has not said that its work is complete.*To see what the supply answers/)
  expect(bench.read('STATE.md')).toMatch(/Loop configuration:\*\* pattern sequential.*devices: psu/)

  await bench.approve()
  expect(bench.read('STATE.md')).toContain('Run the validation yourself')
  await bench.run()
  await eventually(() => bench.read('STATE.md').includes('Only an operator signs off'))
  const terms = { candidate: (await bench.state()).gate.candidate, operator: 'Operator' }
  expect((await bench.call('project.previewSignOff', terms)).request).toBeNull()
  await bench.call('project.signOff', { ...terms, accept: [] })
  expect([bench.git('status', '--porcelain'), bench.git('log', '-1', '--format=%s')]).toEqual([
    '',
    'Sign the project off',
  ])
})
