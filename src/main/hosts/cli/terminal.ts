import { createInterface, type Interface } from 'node:readline'
import { BenchError } from '../../../shared/errors'

/** Text from a workspace or a device must not move the cursor, or reorder what the operator reads. */
export function plain(text: string): string {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, escape)
}

export const indent = (text: string, by: string = '    '): string => text.replace(/^(?=.)/gm, by)

/** A command's way to its user. With `--json`, standard output holds the JSON alone. */
export class Terminal {
  private lines: Interface | null = null
  private closed = false
  private readonly unasked: string[] = []

  constructor(readonly json: boolean) {}

  get interactive(): boolean {
    return process.stdin.isTTY === true
  }

  say(...lines: string[]): void {
    if (lines.length) this.print(`${lines.join('\n')}\n`)
  }

  print(text: string): void {
    this.stream.write(plain(text))
  }

  /** A command's result, in one form or the other. */
  result(value: unknown, lines: string[]): void {
    if (this.json) process.stdout.write(`${JSON.stringify(value, null, 2)}\n`)
    else this.say(...lines)
  }

  /** One of a command's many results, as a line of JSON. */
  line(value: unknown): void {
    process.stdout.write(`${JSON.stringify(value)}\n`)
  }

  /** The lines that have come between two questions since this was last called. */
  takeUnasked(): string[] {
    return this.unasked.splice(0)
  }

  refuseAgent(what: string): void {
    if (process.env.BENCHGATE_LOOP)
      throw new BenchError('refused', `${what} is the operator's, not an agent's.`, 'Ask for it.')
  }

  requireOperator(what: string): void {
    this.refuseAgent(what)
    if (this.interactive) return
    throw new BenchError('refused', `${what} takes an operator at a terminal.`, 'Run it in one, or use the console.')
  }

  /** Null when the input ends, or the question is withdrawn. What was typed between two questions answers neither. */
  ask(question: string, signal?: AbortSignal): Promise<string | null> {
    if (this.closed || signal?.aborted) return Promise.resolve(null)
    // The terminal's own line editing is left on, so that Ctrl+C stays a signal.
    const lines: Interface = (this.lines ??= createInterface({ input: process.stdin, terminal: false })
      .on('close', () => (this.closed = true))
      .on('line', (text) => lines.listenerCount('line') === 1 && this.unasked.push(text)))
    this.print(question)
    return new Promise((resolve) => {
      const settle = (answer: string | null): void => {
        lines.off('line', settle).off('close', withdraw)
        signal?.removeEventListener('abort', withdraw)
        resolve(answer?.trim() ?? null)
      }
      const withdraw = (): void => {
        this.stream.write('\n')
        settle(null)
      }
      lines.on('line', settle).on('close', withdraw)
      signal?.addEventListener('abort', withdraw)
    })
  }

  async confirm(question: string, signal?: AbortSignal): Promise<boolean> {
    return /^y(es)?$/i.test((await this.ask(`${question} [y/N] `, signal)) ?? '')
  }

  private get stream(): NodeJS.WriteStream {
    return this.json ? process.stderr : process.stdout
  }
}
