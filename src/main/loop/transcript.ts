import { appendFile, mkdir } from 'node:fs/promises'
import path from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { Iteration, TranscriptLine } from '../../shared/model/loop'
import { readText } from '../system/files'
import { coalesced } from '../system/time'

const MAX_LINES = 20_000
const MAX_LINE_CHARS = 20_000
const MAX_CHARS = 2 ** 23

const fileOf = (folder: string, run: string, iteration: number): string => path.join(folder, run, `${iteration}.jsonl`)

/** What was said in one iteration, kept as lines of JSON. */
export class Transcript {
  readonly lines: TranscriptLine[] = []
  private chars = 0
  private written = 0

  constructor(
    private readonly folder: string,
    private readonly run: string,
    private readonly iteration: Iteration,
  ) {}

  add({ kind, text }: TranscriptLine): void {
    const isFull = (): boolean => this.lines.length >= MAX_LINES || this.chars >= MAX_CHARS
    if (isFull() && kind !== 'note') return
    const line = { kind, text: stripVTControlCharacters(text.slice(0, MAX_LINE_CHARS)) }
    this.lines.push(line)
    this.chars += line.text.length
    if (isFull() && kind !== 'note') this.lines.push({ kind: 'note', text: 'The rest of the output is not kept.' })
    this.iteration.lines = this.lines.length
    // A transcript that cannot be saved is no reason to end the work.
    this.flush().catch(() => {})
  }

  readonly flush = coalesced(async () => {
    const file = fileOf(this.folder, this.run, this.iteration.number)
    const fresh = this.lines.slice(this.written)
    this.written += fresh.length
    await mkdir(path.dirname(file), { recursive: true })
    await appendFile(file, fresh.map((line) => `${JSON.stringify(line)}\n`).join(''))
  })
}

export async function readTranscript(folder: string, run: string, iteration: number): Promise<TranscriptLine[]> {
  const text = (await readText(fileOf(folder, run, iteration))) ?? ''
  // What follows the last line end is empty, or was cut off by a crash.
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as TranscriptLine)
}
