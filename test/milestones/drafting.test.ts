import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { agentCommand, cleanEnvironment, looping, softwareProject } from '../loop/support'
import { BUILT, CONTRACT, DESIGN, evaluation } from './papers'

test("nothing runs on an agent's draft until it is accepted, and then only a role's own evidence counts", async () => {
  const bench = await looping(softwareProject({ 'README.md': '# Answer\n', '.gitignore': '*.log\n' }))
  const env = cleanEnvironment()
  const call = (step, params = {}) => bench.call(`milestone.${step}`, { name: 'answer', ...params })
  const drafting = (agent_command) => call('draft', { goal: 'Get it right.', settings: { agent_command }, env })
  await expect(drafting('exit 3')).rejects.toThrow('drafted no contract')
  expect(existsSync(path.join(bench.root, 'milestones'))).toBe(false)

  const { milestone, contract } = await drafting(
    agentCommand(`({ prompt, write }) => {
      write('answer.txt', '42')
      const told = /Get it right[^]*no \\[scope\\] part[^]*answer.txt/.test(prompt)
      write(process.env.BENCHGATE_REPORT, told ? ${JSON.stringify(CONTRACT)} : '## Goal\\n\\nRight.')
    }`),
  )
  expect([milestone.state, milestone.proposed, milestone.goal]).toEqual(['draft', true, 'The answer is right.'])
  expect(bench.git('status', '--porcelain')).toBe('?? milestones/')
  await expect(call('assign', { env })).rejects.toThrow('nobody has accepted it')
  await expect(bench.begin('true', { pattern: 'milestone' })).rejects.toThrow('nobody has accepted it')
  await expect(call('accept', { contract: contract.replace('42', '43') })).rejects.toThrow('since you read it')
  expect(await call('accept', { contract })).toMatchObject({ state: 'draft', proposed: false })
  expect(bench.read('milestones/answer/CONTRACT.md')).toBe(CONTRACT)

  const reasons = async (report) =>
    (await call('submit', { report, by: 'Operator', env })).gate.reasons.map(({ text }) => text)
  await call('assign', { env })
  await reasons(DESIGN)
  bench.write({
    'answer.txt': '42',
    'old.log': 'ok',
    'records/RECORDS.md': `${bench.read('records/RECORDS.md')}\n## E002\n\nResult: PASS\n`,
  })
  expect(await reasons(BUILT.replace('`answer.txt:1`, gate:test', 'E002'))).toEqual([])
  expect(await reasons(evaluation('pass | `README.md:1`, `answer.txt`, `old.log`, E002'))).toEqual([
    expect.stringContaining('"DONE-1" has no evidence'),
  ])
  bench.write({ 'outputs/check.log': 'exit 0' })
  expect(await reasons(evaluation('pass | `outputs\\check.log`'))).toEqual([])
  expect((await call('status')).state).toBe('complete')
})
