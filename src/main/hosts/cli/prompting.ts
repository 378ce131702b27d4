import type { Step } from '../../../shared/model/procedure'
import type { Prompt } from '../../../shared/model/run'
import type { Response } from '../../procedure/prompts'
import type { Terminal } from './terminal'

/** The operator's answer to a prompt. Null when there will be none: the input ended, or the prompt was withdrawn. */
export async function answerFor(
  terminal: Terminal,
  prompt: Prompt,
  step: Step,
  signal: AbortSignal,
): Promise<Response | null> {
  const ask = (question: string): Promise<string | null> => terminal.ask(`    ${question} `, signal)
  /** Asks until the answer begins with one of the letters. What follows its first word is a note. */
  const choose = async (question: string, words: RegExp): Promise<{ letter: string; note?: string } | null> => {
    for (;;) {
      const typed = await ask(question)
      if (typed === null) return null
      const [, word = '', note] = /^(\S*)\s*(.*)$/.exec(typed) ?? []
      if (words.test(word)) return { letter: word.charAt(0).toLowerCase(), note: note || undefined }
    }
  }
  const skip = async (given?: string): Promise<Response | null> => {
    const reason = given ?? (await ask('Why is it skipped?'))
    return reason === null ? null : reason ? { kind: 'skip', reason } : skip()
  }

  if (prompt.kind === 'retry') {
    const chosen = await choose('It did not pass. [r]etry or [c]ontinue?', /^(r|retry|c|continue)$/i)
    return chosen && { kind: 'retry', again: chosen.letter === 'r' }
  }
  if (prompt.kind === 'reading') {
    const hint = prompt.limit?.text ?? prompt.unit
    const text = await ask(`${prompt.question}${hint && ` (${hint})`}, or "skip":`)
    return text === null ? null : /^skip$/i.test(text) ? skip() : { kind: 'reading', text }
  }
  if (prompt.kind === 'yes-no') {
    const chosen = await choose(`${prompt.question} [y]es, [n]o or [s]kip?`, /^(y|yes|n|no|s|skip)$/i)
    return (
      chosen &&
      (chosen.letter === 's' ? skip(chosen.note) : { kind: 'yes-no', yes: chosen.letter === 'y', note: chosen.note })
    )
  }
  const { commands } = step
  if (commands.length > 1) terminal.say(...commands.map((command, index) => `    r ${index + 1}: ${command}`))
  const question = `Done? [y]es, [f]ailed or [s]kip${commands.length ? ', or [r]un its command' : ''}:`
  const chosen = await choose(question, /^(y|yes|d|done|f|fail|failed|n|no|s|skip|r|run)$/i)
  if (!chosen) return null
  if (chosen.letter === 'r') return { kind: 'command', command: Number(chosen.note ?? 1) - 1 }
  if (chosen.letter === 's') return skip(chosen.note)
  if ('fn'.includes(chosen.letter)) return { kind: 'failed', note: chosen.note }
  const readings: string[] = []
  for (const { text } of step.ranges) {
    const reading = await ask(`Your reading for "${text}", or Enter for none:`)
    if (reading === null) return null
    readings.push(reading)
  }
  return { kind: 'done', readings, note: chosen.note }
}
