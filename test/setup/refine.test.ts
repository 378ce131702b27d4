import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { project } from './support'

const agentCommand = `"${process.execPath}" agent.cjs`
const answers = { objective: 'Count words' }
const scripted = (body: string, more = {}) =>
  project({ 'agent.cjs': `const fs = require('fs'); const prompt = fs.readFileSync(0, 'utf8'); ${body}`, ...more })

test('an agent changes only the documents that this set-up wrote', async () => {
  const { setUp, read, git, root, commitAll } = scripted(
    `for (const file of ['PROJECT_SPEC.md', 'HARNESS.md', 'STATE.md', 'new.txt']) fs.appendFileSync(file, 'Asked: ' + prompt)`,
    { 'HARNESS.md': 'mine' },
  )
  commitAll()
  expect(await setUp({ answers, agentCommand })).toMatchObject({ refined: ['PROJECT_SPEC.md'], notes: [] })
  expect(read('PROJECT_SPEC.md')).toMatch(/Count words.*Asked: .*Improve PROJECT_SPEC\.md, /s)
  expect(read('PROJECT_SPEC.md')).not.toContain('an outline from set-up')
  expect([read('HARNESS.md'), read('STATE.md').includes('Asked')]).toEqual(['mine', false])
  expect(existsSync(path.join(root, 'new.txt'))).toBe(false)
  expect([git('status', '--porcelain'), git('show', '--name-only', '--format=')]).toEqual(['', 'PROJECT_SPEC.md'])
})

test.each([
  ['fails', `fs.writeFileSync('HARNESS.md', 'half'); process.exit(3)`, 'exited with code 3'],
  ['breaks the check', `fs.appendFileSync('HARNESS.md', '\\n[a](absent.md)')`, 'leads to no file'],
  ['deletes the documents', `fs.rmSync('HARNESS.md'); fs.writeFileSync('PROJECT_SPEC.md', '')`, 'no usable change'],
])('when the agent %s, the generated files stand', async (_, body, cause) => {
  const { setUp, git, commitAll } = scripted(body, { 'loop.yaml': `agent_command: '${agentCommand}'` })
  commitAll()
  const { refined, notes } = await setUp({ answers })
  expect([refined, notes]).toEqual([[], [expect.stringMatching(`generated text stands.*${cause}`)]])
  expect([git('status', '--porcelain'), git('log', '-1', '--format=%s')]).toEqual([
    '',
    'Set up the Benchgate workspace',
  ])
})

test('refining can be skipped before it starts, and after', async () => {
  const waiting = () => scripted('setInterval(() => {}, 1000)')
  expect(await waiting().setUp({ answers, agentCommand, refine: false })).toMatchObject({ refiner: null, cost: null })
  const stop = new AbortController()
  const { notes } = await waiting().setUp({ answers, agentCommand }, [], {
    signal: stop.signal,
    onRefining: () => stop.abort(),
  })
  expect(notes.at(-1)).toContain('It was stopped.')
})
