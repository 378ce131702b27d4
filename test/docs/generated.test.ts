import { expect, test } from 'vitest'
import { program, withChildren, wordsOfCommand } from '../../scripts/manual/commands'
import { generatedFiles } from '../../scripts/manual/generated'
import { GROUPS, mismatches } from '../../scripts/manual/keys'
import { read } from './manual'

test.each(Object.entries(await generatedFiles()))('%s is current (npm run manual)', (file, text) => {
  expect(read(file)).toBe(text)
})

test.each(Object.keys(GROUPS))('each key of %s has a meaning in scripts/manual/meanings, and no other has', (kind) => {
  expect(mismatches(kind)).toEqual({ unexplained: [], unknown: [] })
})

test('the page of JSON has each command that prints any', () => {
  const page = read('docs/reference/json.md')
  const names = withChildren(program())
    .filter(({ parent, commands }) => parent && commands.length === 0)
    .map((command) => wordsOfCommand(command).join(' '))
  expect(names.filter((name) => !page.includes(`| \`${name}\` |`))).toEqual(['mcp'])
})
