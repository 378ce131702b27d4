import { createInterface } from 'node:readline'
import { call } from '../../../shared/call'
import { describeFailure, toFailure } from '../../../shared/errors'
import type { ClawView } from '../../../shared/model/claw'
import type { LoopRun } from '../../../shared/model/loop'
import type { Attachment } from '../attach'
import { indent, type Terminal } from './terminal'

const PROMPT = 'claw> '
const SHOWN_AGAIN = 20

function greet(terminal: Terminal, { session, inner, entries }: ClawView): void {
  for (const { command, reply } of entries.slice(-SHOWN_AGAIN)) {
    terminal.say(indent(PROMPT + command, '| '), ...(reply ? [indent(reply, '| ')] : []))
  }
  terminal.say(`Session "${session}", over the ${inner} loop. Type help for the commands.`)
}

/**
 * The `nanoclaw` prompt, on a terminal or a pipe. `caughtUp` prints the run's progress so far, and gives the run.
 * It reads until the input ends, which is `exit`, or `over` aborts.
 */
export async function converse(
  workspace: Attachment,
  terminal: Terminal,
  claw: ClawView,
  caughtUp: () => Promise<LoopRun | null>,
  over: AbortSignal,
): Promise<void> {
  const output = terminal.json ? process.stderr : process.stdout
  const history = claw.entries
    .map(({ command }) => command)
    .filter((command) => !/\p{Cc}/u.test(command))
    .reverse()
  const input = createInterface({
    input: process.stdin,
    prompt: PROMPT,
    signal: over,
    ...(terminal.interactive && { output, history }),
  })
  let open = true
  input.on('close', () => (open = false)).on('SIGINT', () => process.emit('SIGINT'))
  const ask = (): void => void (open && terminal.interactive && input.prompt())
  /** Says whether the prompt is still there. */
  const send = async (text: string): Promise<boolean> => {
    if (!terminal.interactive) terminal.say(PROMPT + text)
    const { reply, closes } = await call(workspace, 'loop.command', { text }).catch((error: unknown) => ({
      reply: describeFailure(toFailure(error)),
      closes: false,
    }))
    const run = await caughtUp()
    if (reply) terminal.say(reply)
    return !closes && run?.status !== 'stopping' && run?.status !== 'ended'
  }

  greet(terminal, claw)
  ask()
  try {
    for await (const line of input) {
      if (over.aborted || (line.trim() && !(await send(line)))) return
      ask()
    }
    if (terminal.interactive) terminal.say('')
    if (!over.aborted) await send('exit')
  } finally {
    input.close()
    // A pipe that is still open would keep the process alive.
    process.stdin.destroy()
  }
}
