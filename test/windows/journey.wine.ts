// The instrument and the operator are on Linux. Benchgate, git, the agent and Python are Windows programs.
import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parseDocument } from 'yaml'
import { needs } from '../support/needs'
import { writeFiles } from '../support/scratch'
import { PROFILE, serveSupply } from '../support/supply'
import { installedUnderWine } from './under-wine'

const SOAK = 'outputs/soak'

/** It knows nothing of Benchgate. Under Wine it outlives a kill, until its folder is removed. */
const DRIVER = `import os, sys, time
import serial

psu = serial.Serial("COM50", 9600, timeout=30)
psu.write(b"VOLT 5\\nOUTP ON\\nMEAS:VOLT?\\n")
volts = float(psu.readline())
while os.path.exists("${SOAK}"):
    time.sleep(0.1)
sys.exit(0 if abs(volts - 3.3) < 0.066 else 1)
`

const section = (title: string, text: string, action: string) =>
  `## ${title}\n\n1. ${text}\n\n   \`\`\`bench\n   - ${action}\n   \`\`\`\n`

const WORK = {
  'ps30.yaml': PROFILE,
  'bench.yaml': `version: 1
devices:
  psu: { profile: ./ps30.yaml, serial: { path: COM50 }, limits: { voltage: 0 V to 12 V } }
`,
  'mesure réelle.py': DRIVER,
  'outputs/REPORT.md': [
    '# Report\n',
    section('Validation', 'Measure the rail (REQ-001).', '{ run: [python, mesure réelle.py], gated: true }'),
    section('Shutdown', 'Switch off.', '{ set: psu.output, to: off }'),
    section('Rollback', 'Switch off.', '{ set: psu.output, to: off }'),
  ].join('\n'),
}

const AGENT = `import { act } from '../resources/app/test/loop/scripted-agent.js'
await act(async ({ role, write, tool }) => {
  if (role === 'implement') for (const [file, text] of Object.entries(${JSON.stringify(WORK)})) write(file, text)
  await tool('task_complete')
})`

test(...needs('under Wine, a project goes from one sentence through a kill to its export', 'wine'), async () => {
  const { root, home, temp, folder, toWindows, plugIn, run, benchgate, atConsole } = await installedUnderWine()
  const read = (name: string) => readFileSync(path.join(root, name), 'utf8')
  const psu = serveSupply()
  onTestFinished(plugIn(50, psu.path))

  const answers = ['--new', 'Make the rail 3.3 V', '--success', 'The rail is 3.3 V ± 2 %', '--hardware', '--no-refine']
  expect(await benchgate('init', ...answers)).toMatchObject({ code: 0, root: toWindows(root), git: { started: true } })
  expect(read('PROJECT.md')).toContain('3.3 V ± 2 %')

  writeFiles(temp, { 'agent.mjs': AGENT })
  const settings = parseDocument(read('loop.yaml'))
  settings.set('agent_command', ['node', toWindows(temp, 'agent.mjs')])
  settings.set('cleanup', false)
  settings.setIn(['gates', 'build'], ['python', '-c', 'print("10 kΩ")'])
  writeFiles(root, { 'loop.yaml': String(settings) })
  const looped = await benchgate('loop', '--max-runs', '1')
  expect(looped, JSON.stringify(looped)).toMatchObject({
    code: 0,
    outcome: 'awaiting_review',
    phase: 'AWAITING_HUMAN_REVIEW',
  })
  expect(looped.history[0].gates).toContainEqual(expect.objectContaining({ name: 'build', passed: true }))
  expect((await run('git', 'show', 'HEAD:mesure réelle.py')).stdout).toBe(DRIVER)
  expect(psu.received).toEqual([])

  const approval = await atConsole('approve', '--operator', 'René', '--gated')
  expect(approval.code, approval.screen).toBe(0)
  expect(read('records/HUMAN_INPUTS.md')).toContain('René, in Benchgate')

  const passed = await benchgate('run')
  expect(passed, JSON.stringify(passed)).toMatchObject({ code: 0, verdict: 'PASS', bench: 'SAFE' })
  expect(psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF', 'OUTP OFF'])

  psu.received.length = 0
  writeFiles(root, { [SOAK]: '' })
  const killed = benchgate('run')
  await expect.poll(() => psu.received).toContain('MEAS:VOLT?')
  const [store] = readdirSync(path.join(home, 'workspaces'))
  const { pid } = JSON.parse(readFileSync(path.join(home, 'workspaces', store, 'owner.json'), 'utf8'))
  expect(psu.state.on).toBe(true)
  psu.received.length = 0
  expect(await run('taskkill', '/f', '/pid', String(pid))).toMatchObject({ code: 0 })
  expect((await killed).verdict).toBeUndefined()
  await expect.poll(() => psu.received).toEqual(['*IDN?', 'OUTP OFF', 'OUTP?', '*IDN?'])
  expect(psu.state.on).toBe(false)

  const found = await atConsole('reconcile', '--operator', 'René', '--found', 'Off')
  expect(found.code, found.screen).toBe(0)
  expect(read('records/RECORDS.md')).toContain('the guardian took over')

  expect(await benchgate('verify')).toMatchObject({ code: 0, ok: true, problems: [] })
  const out = path.join(folder, 'Dossier qualité')
  expect(await benchgate('export', '--all', '--out', toWindows(out))).toMatchObject({ code: 0, verified: true })
  expect(readFileSync(path.join(out, 'report.html'), 'utf8')).toContain('René')
})
