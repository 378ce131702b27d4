// The reference of commands, from the definitions that the command line parses with.
import type { Command, Option } from 'commander'
import { defineCommands } from '../../src/main/hosts/cli/commands'
import { Terminal } from '../../src/main/hosts/cli/terminal'
import { ROOT } from '../programs.js'
import { code, table } from './markdown'

export const program = (): Command => defineCommands({ root: ROOT, version: '0' }, new Terminal(false), () => {})
export const withChildren = (command: Command): Command[] => [command, ...command.commands.flatMap(withChildren)]
export const wordsOfCommand = (command: Command): string[] =>
  command.parent ? [...wordsOfCommand(command.parent), command.name()] : []

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.')

function describe({
  description,
  argChoices,
  mandatory,
}: Partial<Pick<Option, 'description' | 'argChoices' | 'mandatory'>>): string {
  return [description, argChoices?.map(code).join(', ')].filter(Boolean).join(': ') + (mandatory ? ' (required)' : '')
}

function sectionOf(command: Command): string[] {
  const words = wordsOfCommand(command)
  const given = command.registeredArguments.map((each) => {
    const name = `${each.name().toUpperCase()}${each.variadic ? '...' : ''}`
    return { name, usage: each.required ? name : `[${name}]`, meaning: describe(each) }
  })
  const rows = [
    ...given.filter(({ name, meaning }) => meaning && name !== 'DIR').map(({ name, meaning }) => [code(name), meaning]),
    ...command.options.filter(({ long }) => long !== '--json').map((each) => [code(each.flags), describe(each)]),
  ]
  return [
    `## ${words.join(' ') || command.name()}`,
    `${code(['benchgate', ...words, ...given.map(({ usage }) => usage)].join(' '))}: ${sentence(command.description())}`,
    ...(rows.length ? [table(['Option', 'Meaning'], rows)] : []),
  ]
}

export function commandSections(): string[] {
  const commands = withChildren(program())
  const names = commands.filter(({ parent }) => parent && !parent.parent).map((each) => each.name())
  return [
    names
      .toSorted()
      .map((name) => `[${name}](#${name})`)
      .join(' · '),
    ...commands.flatMap(sectionOf),
  ]
}
