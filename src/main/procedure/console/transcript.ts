// All that passes on a console during a run: written to its log line by line, and searched for what is forbidden.
import { StringDecoder } from 'node:string_decoder'
import { stripVTControlCharacters } from 'node:util'
import type { Profile } from '../../instruments/model'
import { MAX_LINE_BYTES } from '../../instruments/protocols/line-framer'
import type { Clock } from '../../system/clock'

const MAX_ECHOES = 64

/** A line as a terminal would show it, without its colours. */
export const plainLine = (line: string): string => stripVTControlCharacters(line).trim()

const escaped = (text: string): string =>
  text.replace(/[^\P{Cc}\t]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`)

/** The first line that held some forbidden text, and how many did. */
export interface Breach {
  line: string
  count: number
}

export class Transcript {
  /** When the device last sent anything. */
  heardMs = -Infinity
  private readonly decoder = new StringDecoder()
  private readonly breaches = new Map<string, Breach>()
  private readonly startMs: number
  private unfinished = ''
  /** What has been sent to a device that will repeat it, oldest first. The next command may go before an echo has come. */
  private echoes: string[] = []

  constructor(
    private readonly profile: Pick<Profile, 'replyTerminator' | 'echoes'>,
    private readonly forbidden: string[],
    private readonly clock: Clock,
    private readonly write: (text: string) => void,
  ) {
    this.startMs = clock.nowMs()
    write(`# Seconds from ${new Date(clock.dateMs()).toISOString()}; < from the device, > to it, # the run\n`)
  }

  received(bytes: Buffer): void {
    const { replyTerminator } = this.profile
    this.heardMs = this.clock.nowMs()
    const text = this.unfinished + this.decoder.write(bytes)
    const lines = (replyTerminator ? text.replaceAll(replyTerminator, '\n') : text).split(/[\r\n]+/)
    this.unfinished = lines.at(-1) ?? ''
    // Noise with no line ends must not grow memory.
    if (this.unfinished.length > MAX_LINE_BYTES) this.unfinished = ''
    else lines.pop()
    this.take(lines)
  }

  sent(bytes: Buffer): void {
    const line = bytes.toString().trim()
    if (!line) return
    if (this.profile.echoes) this.echoes = [...this.echoes, line].slice(-MAX_ECHOES)
    this.write(this.row('>', line))
  }

  note(text: string): void {
    this.write(this.row('#', text))
  }

  /** Takes a line that has not ended as it stands. A crash often leaves one. */
  flush(): void {
    this.take([this.unfinished])
    this.unfinished = ''
  }

  isBreached(texts: string[]): boolean {
    return texts.some((text) => this.breaches.has(text))
  }

  /** Gives what has come with these texts since they were last asked for, the earliest first. */
  takeBreaches(texts: string[] = this.forbidden): Breach[] {
    const found = [...this.breaches].filter(([text]) => texts.includes(text))
    for (const [text] of found) this.breaches.delete(text)
    return found.map(([, breach]) => breach)
  }

  private take(raw: string[]): void {
    const lines = raw.map((line) => stripVTControlCharacters(line).trimEnd()).filter(Boolean)
    if (lines.length) this.write(lines.map((line) => this.row('<', line)).join(''))
    for (const line of lines) {
      const echoed = this.echoes.findIndex((echo) => line.endsWith(echo))
      // Echoes come in order, so the earlier ones are no longer due.
      if (echoed >= 0) this.echoes.splice(0, echoed + 1)
      else for (const text of this.forbidden) if (line.includes(text)) this.count(text, line)
    }
  }

  private count(text: string, line: string): void {
    const known = this.breaches.get(text)
    this.breaches.set(text, { line: known?.line ?? escaped(line.trim()), count: (known?.count ?? 0) + 1 })
  }

  private row(mark: string, text: string): string {
    return `${((this.clock.nowMs() - this.startMs) / 1000).toFixed(3).padStart(9)} ${mark} ${escaped(text)}\n`
  }
}
