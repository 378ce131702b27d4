import { BenchError } from '../../../../shared/errors'
import { CLAW_COMMANDS } from '../../../../shared/model/claw'

const MAX_STEPS = 10_000
const QUOTED = /^"(.*)"$|^'(.*)'$|^[“„](.*)[”“]$|^‘(.*)’$/s
const ALIASES: Record<string, string> = { quit: 'exit', '?': 'help' }

type Name = keyof typeof CLAW_COMMANDS
export type Command =
  { name: 'next'; steps: number } | { name: 'custom'; task: string } | { name: Exclude<Name, 'next' | 'custom'> }

const isName = (word: string): word is Name => Object.hasOwn(CLAW_COMMANDS, word)

export function parseCommand(line: string): Command {
  const [, typed = '', rest = ''] = /^\/?([^\s"“]*)\s*(.*)$/s.exec(line.trim()) ?? []
  const word = typed.toLowerCase()
  const name = Object.hasOwn(ALIASES, word) ? (ALIASES[word] ?? word) : word
  if (!isName(name)) {
    const next = `Use ${Object.values(CLAW_COMMANDS)
      .map(({ usage }) => usage)
      .join(', ')}.`
    throw new BenchError('input', `"${typed.slice(0, 40)}" is not a command.`, next)
  }
  if (name === 'next') {
    const steps = rest === '' ? 1 : /^\d+$/.test(rest) ? Number(rest) : 0
    if (steps >= 1 && steps <= MAX_STEPS) return { name, steps }
    throw new BenchError('input', `next takes a whole number from 1 to ${MAX_STEPS}.`, 'For example: next 3')
  }
  if (name === 'custom') {
    // Quotes are removed only if a single pair encloses the whole text.
    const inner = QUOTED.exec(rest)
      ?.slice(1)
      .find((each) => each !== undefined)
    const task = (inner === undefined || /(?<!\\)"/.test(inner) ? rest : inner.replaceAll('\\"', '"')).trim()
    if (task) return { name, task }
    throw new BenchError('input', 'custom takes a task.', 'For example: custom "Add a timeout to the driver"')
  }
  if (rest) throw new BenchError('input', `${name} takes nothing after it.`, `Type only: ${name}`)
  return { name }
}
