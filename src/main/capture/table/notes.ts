import { BenchError } from '../../../shared/errors'

const NAMED = 3
const QUOTED_CHARS = 40

export const quote = (text: string): string =>
  `"${text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text}"`

export const badLine = (line: number, message: string, next: string): BenchError =>
  new BenchError('input', `Line ${line}: ${message}`, next)

/** Counts what was left out of a table, by kind, and names the first few of each. */
export class Notes {
  private readonly kinds = new Map<string, { count: number; named: string[] }>()
  private readonly sentences: string[] = []

  line(kind: string, line: number, text: string = ''): void {
    const entry = this.kinds.get(kind) ?? { count: 0, named: [] }
    this.kinds.set(kind, entry)
    if (entry.count++ < NAMED) entry.named.push(text ? `line ${line} ${quote(text)}` : `line ${line}`)
  }

  say(sentence: string): void {
    this.sentences.push(sentence)
  }

  list(): string[] {
    const counted = [...this.kinds].map(
      ([kind, { count, named }]) => `${kind}: ${count} (${named.join(', ')}${count > NAMED ? ', …' : ''}).`,
    )
    return [...counted, ...this.sentences]
  }
}
