// A sandbox takes several times as long to make as git takes to answer. So git commands that follow one another share one.
import { randomUUID } from 'node:crypto'
import { PassThrough } from 'node:stream'
import PQueue from 'p-queue'
import type { ProgramOptions } from '../system/program'
import type { ProgramResult } from '../system/spawn'

/** Each is short, needs no network, and does no harm if it is run twice. */
const SHARING = /^(add|diff-tree|log|merge-base|rev-list|rev-parse|status|write-tree)$/
/** What a sandbox hides is settled when it is made, so none is kept for long. */
const IDLE_MS = 250
/** The shell's own exit codes, for a program that it could not start, or that a signal ended. */
const SHELL_CODES = /^(12[67]|1[3-9]\d)$/

type Start = (argv: string[], streams: Pick<ProgramOptions, 'input' | 'stdout' | 'stderr'>) => Promise<unknown>

const quoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

export function mayShare(argv: string[]): boolean {
  const command = argv.find((word, at) => at > 0 && !word.startsWith('-') && argv[at - 1] !== '-c')
  return SHARING.test(command ?? '') && !argv.some((word) => word.includes('\0'))
}

/** One of the shell's streams, cut where a command's output ends. */
class Printed {
  take: (text: string) => void = () => {}

  /** Gives what comes before the line that begins with `mark`, and the rest of that line. */
  until(mark: string): Promise<{ text: string; rest: string }> {
    const ending = new RegExp(`${mark}(\\d*)\n`)
    let [all, tail] = ['', '']
    return new Promise((resolve) => {
      this.take = (text) => {
        all += text
        tail = tail.slice(-2 * mark.length) + text
        const [, rest] = ending.exec(tail) ?? []
        if (rest !== undefined) resolve({ text: all.slice(0, all.lastIndexOf(mark)), rest })
      }
    })
  }
}

/** A confined shell that runs one command after another. */
export class GitShell {
  isOpen = true
  private readonly input = new PassThrough()
  private readonly queue = new PQueue({ concurrency: 1 })
  private readonly stdout = new Printed()
  private readonly stderr = new Printed()
  private readonly ended: Promise<null>
  private readonly idle = setTimeout(() => void (this.queue.pending || this.close()), IDLE_MS)

  constructor(start: Start) {
    const end = (): null => {
      this.isOpen = false
      return null
    }
    // If it cannot start, each command is run on its own, and that says why.
    this.ended = start(['/bin/sh'], {
      input: this.input,
      stdout: (text) => this.stdout.take(text),
      stderr: (text) => this.stderr.take(text),
    }).then(end, end)
  }

  /** Null if the command did not run to its end here. */
  run(argv: string[], env: Record<string, string>): Promise<ProgramResult | null> {
    return this.queue.add(async () => {
      const mark = `${randomUUID()}:`
      const words = ['/usr/bin/env', ...Object.entries(env).map((each) => each.join('=')), ...argv]
      const printed = Promise.all([this.stdout.until(mark), this.stderr.until(mark)])
      this.input.write(`${words.map(quoted).join(' ')} </dev/null; echo ${mark}$?; echo ${mark} >&2\n`)
      const [stdout, stderr] = (await Promise.race([printed, this.ended])) ?? []
      this.idle.refresh()
      if (!stdout || !stderr || SHELL_CODES.test(stdout.rest)) return null
      return { code: Number(stdout.rest), stdout: stdout.text, stderr: stderr.text }
    })
  }

  /** Settles once its commands have ended, and all that they left running has gone with the sandbox. */
  async close(): Promise<void> {
    this.isOpen = false
    await this.queue.onIdle()
    clearTimeout(this.idle)
    this.input.end()
    await this.ended
  }
}
