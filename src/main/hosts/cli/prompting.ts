import type { Step } from '../../../shared/model/procedure'
import { asksForReading, type Prompt } from '../../../shared/model/run'
import type { Response } from '../../procedure/prompts'
import type { Terminal } from './terminal'

const NOT_APPLICABLE = /^n\/?a$/i
/** The terminals that have been told of that answer. */
const told = new WeakSet<Terminal>()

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
      if (NOT_APPLICABLE.test(word) && prompt.kind !== 'retry') return { letter: 'n/a', note: note || undefined }
      if (words.test(word)) return { letter: word.charAt(0).toLowerCase(), note: note || undefined }
      if (typed)
        terminal.say(
          `    That was not taken. Answer with a letter${/\d/.test(word) ? '. A reading is asked for after "y"' : ''}.`,
        )
    }
  }
  const leaveOut = async (kind: 'skip' | 'not-applicable', given?: string): Promise<Response | null> => {
    const reason = given ?? (await ask(kind === 'skip' ? 'Why is it skipped?' : 'Why does it not apply?'))
    return reason === null ? null : reason ? { kind, reason } : leaveOut(kind)
  }

  if (prompt.kind === 'retry') {
    const chosen = await choose('It did not pass. [r]etry or [c]ontinue?', /^(r|retry|c|continue)$/i)
    return chosen && { kind: 'retry', again: chosen.letter === 'r' }
  }
  if (!told.has(terminal)) terminal.say('    (Answer n/a to a step that does not apply.)')
  told.add(terminal)
  if (prompt.kind === 'reading') {
    const hint = prompt.limit?.text ?? prompt.unit
    let text: string | null = ''
    while (text === '') text = await ask(`${prompt.question}${hint && ` (${hint})`}, or "skip":`)
    if (text === null) return null
    // "NA" may be the very text that is asked for.
    if (/^n\/a$/i.test(text)) return leaveOut('not-applicable')
    return /^skip$/i.test(text) ? leaveOut('skip') : { kind: 'reading', text }
  }
  const { commands } = step
  const isYesNo = prompt.kind === 'yes-no'
  if (!isYesNo && commands.length > 1)
    terminal.say(...commands.map((command, index) => `    r ${index + 1}: ${command}`))
  const chosen = await (isYesNo
    ? choose(`${prompt.question} [y]es, [n]o or [s]kip?`, /^(y|yes|n|no|s|skip)$/i)
    : choose(
        `Done? [y]es, [f]ailed or [s]kip${commands.length ? ', or [r]un its command' : ''}:`,
        /^(y|yes|d|done|f|fail|failed|n|no|s|skip|r|run)$/i,
      ))
  if (!chosen) return null
  const { letter, note } = chosen
  if (letter === 's') return leaveOut('skip', note)
  if (letter === 'n/a') return leaveOut('not-applicable', note)
  if (isYesNo) return { kind: 'yes-no', yes: letter === 'y', note }
  if (letter === 'r') return { kind: 'command', command: Number(note ?? 1) - 1 }
  // A failure ends the run, and the safe lists do not wait for further questions.
  if ('fn'.includes(letter)) return { kind: 'failed', note }
  const required = asksForReading(step) && step.ranges.length === 1
  const readings: string[] = []
  for (const { text } of step.ranges) {
    const reading = await ask(`Your reading for "${text}"${required ? '' : ', or Enter for none'}:`)
    if (reading === null) return null
    readings.push(reading)
  }
  return { kind: 'done', readings, note }
}
