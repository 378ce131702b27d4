import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { parseConfig } from '../../src/main/loop/config'
import { LOOP_CALLS } from '../../src/shared/model/loop'
import { setupRequest } from '../../src/shared/model/setup'
import { scratch } from '../support/scratch'
import { openSandbox, turnOf } from './support/sandbox'

const WORDS = ['C:\\Program Files\\node.exe', 'é "a" $HOME %PATH% ; &', '']
const commandOf = (...args: Parameters<typeof parseConfig>) => parseConfig(...args).agent.command

test.each([
  ['agent_command: [node, my agent.js, 5]', ['node', 'my agent.js', '5']],
  ['AGENT_COMMAND:\n  - node\n  - a.js', ['node', 'a.js']],
  ['agent_command: node a.js', 'node a.js'],
  [`agent_command: '[ "$A" = b ] && c'`, '[ "$A" = b ] && c'],
])('%j is read, and its setting is text that gives the same command again', (yaml, command) => {
  const { agent, settings } = parseConfig(yaml)
  expect([agent.command, typeof settings.agent_command]).toEqual([command, 'string'])
  expect(commandOf('agent: codex', settings)).toEqual(command)
})

test('the API and set-up take a list', () => {
  const { settings } = LOOP_CALLS['loop.start'].parse({ settings: { agent_command: WORDS } })
  const { agentCommand } = setupRequest.parse({ path: '.', answers: {}, agentCommand: WORDS })
  expect([commandOf('', settings), commandOf('', { agent_command: agentCommand })]).toEqual([WORDS, WORDS])
})

test.each([
  ['agent_command: []', {}],
  ['agent_command: [node a.js]', {}],
  ['agent_command: [node, [a]]', {}],
  ['', { agent_command: '["node", "C:\\my\\agent.js"]' }],
])('%j %j is refused by name', (yaml, given) => {
  expect(() => parseConfig(yaml, given)).toThrow(/agent_command/)
})

test('each word arrives as it was written, and a missing program is found before the turn', async () => {
  const script = `require('fs').writeFileSync('got', JSON.stringify(process.argv.slice(2)))`
  const sandbox = await openSandbox({ root: scratch({ 'my agent.cjs': script }) })
  expect(await turnOf(sandbox, { command: [process.execPath, 'my agent.cjs', ...WORDS] })).toMatchObject({
    end: 'done',
  })
  expect(JSON.parse(readFileSync(path.join(sandbox.root, 'got'), 'utf8'))).toEqual(WORDS)
  await expect(turnOf(sandbox, { command: ['./no such', 'x'] })).rejects.toThrow('"./no such", was not found')
})
