import { expect, test } from 'vitest'
import { parseConfig } from '../../src/main/loop/config'
import { parseCommand } from '../../src/main/loop/patterns/nanoclaw/command'

test.each([
  ['next', { name: 'next', steps: 1 }],
  ['\uFEFF /NEXT  3\r', { name: 'next', steps: 3 }],
  ['custom "Say \\"hi\\""', { name: 'custom', task: 'Say "hi"' }],
  ['custom “加一个超时”', { name: 'custom', task: '加一个超时' }],
  ['custom "a" becomes "b"', { name: 'custom', task: '"a" becomes "b"' }],
  ['quit', { name: 'exit' }],
])('%j is understood', (line, command) => expect(parseCommand(line)).toEqual(command))

test.each([
  ['next 0', 'whole number'],
  ['next 2x', 'whole number'],
  ['custom ""', 'takes a task'],
  ['exit now', 'nothing after'],
  ['constructor', 'not a command'],
])('%j is refused', (line, cause) => expect(() => parseCommand(line)).toThrow(cause))

test('a session is named and not placed, and is not its own inner loop', () => {
  for (const name of ['../up', 'a/b', 'C:\\x', '.'])
    expect(() => parseConfig('', {}, { CLAW_SESSION: name })).toThrow('CLAW_SESSION')
  expect(() => parseConfig('inner: nanoclaw')).toThrow('one of sequential')
})
