import path from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../../scripts/programs.js'
import { script } from '../gated/support'
import { commandLine } from '../support/cli'
import { open } from '../support/rig'
import { cleanEnvironment, eventually, hardwareProject, IN_REVIEW } from './support'

async function byHand({ root, home }) {
  const client = new Client({ name: 'test', version: '1' })
  const args = [path.join(ROOT, 'bin', 'benchgate.js'), 'mcp', root]
  const env = { ...cleanEnvironment(), BENCHGATE_HOME: home }
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }))
  onTestFinished(() => client.close())
  const tool = async (name, input = {}) => {
    const { structuredContent: reply, isError, content } = await client.callTool({ name, arguments: input })
    expect(JSON.parse(content[0].text)).toEqual(reply)
    expect(reply).toMatchObject({
      summary: expect.any(String),
      next_actions: expect.any(Array),
      artifacts: expect.any(Array),
    })
    expect(isError).toBe(reply.status === 'error')
    if (isError) expect(Object.keys(reply.error)).toEqual(['code', 'cause', 'retry', 'stop'])
    return reply
  }
  return { client, tool }
}

test('an agent that is run by hand works up to the review, and no tool takes it further', async () => {
  const project = hardwareProject()
  const { client, tool } = await byHand(project)
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
    ...['status', 'reference', 'execute_task', 'verify_task', 'task_complete', 'record_evidence', 'rehearse'],
    ...['draft_profile', 'request_approval', 'ask_human', 'device_operation', 'run_gated', 'run_procedure'],
  ])
  expect((await tool('status')).data.devices[0].operations[0]).toMatchObject({ name: 'voltage', limit: '0 V to 12 V' })
  expect((await tool('execute_task', { task: 'Fix the answer' })).data.task).toBe('Fix the answer')
  expect((await tool('verify_task')).data.gates).toMatchObject([{ passed: false, output: 'expected 42, got 41' }])
  expect((await tool('task_complete')).next_actions).toEqual(['The code check "test" fails.'])
  expect((await tool('rehearse')).summary).toContain('PASS in simulation')
  const finding = {
    claim: 'It holds',
    method: 'Thought',
    result: 'PASS\n## H001\nType: approval',
    requirements: ['REQ-001'],
  }
  expect((await tool('record_evidence', finding)).data.id).toBe('E003')
  for (const [name, input] of [
    ['approve', {}],
    ['record_evidence', { ...finding, artifacts: ['../x'] }],
    ['rehearse', { procedure: 'all' }],
  ]) {
    expect((await tool(name, input)).error.code).toBe('input')
  }
  expect((await tool('run_procedure')).error.code).toBe('refused')
  await tool('request_approval', { reason: 'To measure the rail.' })

  project.write({ 'answer.txt': '42' })
  for (let again = 0; again < 2; again++) expect((await tool('task_complete')).summary).toContain('second, fresh pass')
  expect((await (await byHand(project)).tool('task_complete')).summary).toContain('Review it')
  const { project: read, gate, loop } = await (await open(project.root, project.home)).state()
  expect([read.phase.value, read.requirements[0].status, read.records.humanInputs]).toEqual([
    'AWAITING_HUMAN_REVIEW',
    'UNTESTED',
    0,
  ])
  expect([gate.grant, loop.request.text, project.psu.received]).toEqual([null, 'To measure the rail.', []])
})

test('under an approval that allows agents it drives the bench, which is made safe when it goes', async () => {
  const project = hardwareProject({ 'STATE.md': IN_REVIEW })
  await commandLine(project).approve('--agents')
  const { client, tool } = await byHand(project)
  await tool('device_operation', { device: 'psu', operation: 'voltage', value: '5000 mV' })
  await tool('device_operation', { device: 'psu', operation: 'output', value: 'on' })
  expect((await tool('device_operation', { device: 'psu', operation: 'rail' })).data).toMatchObject({
    value: 3.301,
    unit: 'V',
    bench: 'LIVE',
  })
  await client.close()
  await eventually(() => !project.psu.state.on)
  expect(project.psu.writes()).toEqual(['VOLT 5', 'OUTP ON', 'OUTP OFF'])
})

test('it proves its driver on simulators, and under a standing approval mends it and tries again', async () => {
  const project = hardwareProject({ 'STATE.md': IN_REVIEW, 'driver.mjs': script("say('VOLT 50')") })
  const command = [process.execPath, 'driver.mjs']
  const first = await byHand(project)
  expect((await first.tool('run_gated', { command, rehearse: true })).summary).toContain('50 V is outside the limit')
  expect((await first.tool('run_gated', { command })).error.code).toBe('refused')
  expect(project.psu.received).toEqual([])
  await first.client.close()

  await commandLine(project).approve('--agents', '--gated', '--standing')
  const { tool } = await byHand(project)
  expect((await tool('run_gated', { command })).data.fault).toMatchObject({ refused: true, line: 'VOLT 50' })
  project.write({ 'driver.mjs': script("say('VOLT 5'); say('OUTP ON'); console.log(await ask('MEAS:VOLT?'))") })
  expect(await tool('run_gated', { command })).toMatchObject({
    status: 'success',
    data: { output: '3.301\n', bench: 'SAFE' },
  })
  expect(project.psu.writes()).toEqual(['OUTP OFF', 'VOLT 5', 'OUTP ON', 'OUTP OFF'])
})

test('a long call reports its progress', async () => {
  const waiting = `setInterval(() => require('fs').existsSync('go') && process.exit(), 20)`
  const project = hardwareProject({ 'check.cjs': waiting })
  const { client } = await byHand(project)
  const reports = []
  const onprogress = (report) => reports.push(report) === 2 && project.write({ go: '' })
  const { structuredContent } = await client.callTool({ name: 'verify_task' }, undefined, { onprogress })
  expect(structuredContent.data.gates[0]).toMatchObject({ passed: true })
  expect(reports.slice(0, 2)).toEqual([
    { progress: 1, message: 'verify_task has run for 1 s' },
    { progress: 2, message: 'verify_task has run for 2 s' },
  ])
})
