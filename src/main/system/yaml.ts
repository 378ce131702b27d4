import { Composer, type CST, isMap, isNode, isScalar, isSeq, Lexer, LineCounter, type Node, Parser, visit } from 'yaml'
import type { z } from 'zod'
import { BenchError, locate, type Source } from '../../shared/errors'
import { describeIssue, strayKeyIn } from '../../shared/issues'

export const MAX_YAML_CHARS = 2 ** 20
const MAX_DEPTH = 64
const MAX_KEYS = 2000

/** Mistakes that come from pasting YAML from a chat or a web page. The parser does not name them. */
const PASTED = [
  { sign: /^```/m, message: 'This line is a Markdown fence, not YAML.', next: 'Delete the lines of backticks.' },
  {
    sign: /(?:^[ -]*|:)\u00a0/m,
    message: 'This line has a no-break space.',
    next: 'Type an ordinary space in its place.',
  },
]

const isMapping = (token: CST.Token | undefined): token is CST.BlockMap | CST.FlowCollection =>
  token?.type === 'block-map' || (token?.type === 'flow-collection' && token.start.source === '{')

/** The library's lexer and parser, stopped at a limit. Past it, composing would overflow the stack or take minutes. */
function* tokensOf(text: string, lines: LineCounter, place: (offset: number) => Source): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme)
    const top = parser.stack.at(-1)
    const excess =
      (parser.stack.length > MAX_DEPTH && `is nested more than ${MAX_DEPTH} deep`) ||
      (isMapping(top) && top.items.length > MAX_KEYS && `has more than ${MAX_KEYS} keys in one mapping`)
    if (excess) throw new BenchError('input', `The YAML ${excess}.`, 'Simplify it.', place(parser.offset))
  }
  yield* parser.end()
}

/** A part of a YAML text that knows its own line, so that any fault in it can be reported there. */
export class YamlNode {
  private constructor(
    readonly value: unknown,
    private readonly node: Node | null,
    readonly source: Source,
    private readonly place: (offset: number) => Source,
  ) {}

  /** Every scalar stays text, so that `0012345` is still a serial number and `off` is still a key. */
  static parse(written: string, start: Source): YamlNode {
    if (written.length > MAX_YAML_CHARS) throw new BenchError('input', 'The YAML is over 1 MB.', 'Split it up.', start)
    const text = written.replace(/\r(?!\n)/g, '\n')
    const lineCounter = new LineCounter()
    const place = (offset: number): Source => ({ ...start, line: start.line + lineCounter.linePos(offset).line - 1 })
    const [document, second] = new Composer({ schema: 'failsafe' }).compose(
      tokensOf(text, lineCounter, place),
      true,
      text.length,
    )
    const broken = (cause: string, source: Source): BenchError =>
      new BenchError(
        'input',
        `This is not valid YAML: ${cause}.`,
        'Check its indentation, brackets and quotes.',
        source,
      )
    if (!document || second) throw broken('it holds more than one document', place(second?.range[0] ?? 0))
    const [error] = document.errors
    const pasted = error && PASTED.find(({ sign }) => sign.test(text))
    if (pasted) throw new BenchError('input', pasted.message, pasted.next, place(text.search(pasted.sign)))
    if (error) throw broken(error.message, place(Math.min(error.pos[0], Math.max(0, text.trimEnd().length - 1))))
    // `! grep KEY` and `!RESET` would lose their first word, and so mean something else.
    visit(document, {
      Scalar(_, { tag, range }) {
        if (!tag?.startsWith('!')) return
        const source = place(range?.[0] ?? 0)
        throw new BenchError('input', 'YAML drops a "!" that begins a value.', 'Put the value in quotes.', source)
      },
    })
    try {
      return new YamlNode(document.toJS(), document.contents, start, place)
    } catch (cause) {
      throw broken((cause as Error).message, start)
    }
  }

  get(key: PropertyKey): YamlNode {
    const held = typeof this.value === 'object' && this.value !== null && Object.hasOwn(this.value, key)
    const value: unknown = held ? (this.value as Record<PropertyKey, unknown>)[key] : undefined
    const pair = isMap(this.node) ? this.node.items.find((item) => isScalar(item.key) && item.key.value === key) : null
    const child = isSeq(this.node) && typeof key === 'number' ? this.node.items[key] : pair?.value
    const start = pair?.key ?? child
    const source = isNode(start) && start.range ? this.place(start.range[0]) : this.source
    return new YamlNode(value, isNode(child) ? child : null, source, this.place)
  }

  /** The same part with another value, whose faults are reported at the lines of this one. */
  withValue(value: unknown): YamlNode {
    return new YamlNode(value, this.node, this.source, this.place)
  }

  has(key: string): boolean {
    return this.get(key).value !== undefined
  }

  items(what: string): YamlNode[] {
    if (!Array.isArray(this.value)) throw this.error(`${what} must be a list.`, 'Begin each entry with a dash.')
    return this.value.map((_, index) => this.get(index))
  }

  error(message: string, next: string): BenchError {
    return new BenchError('input', message, next, this.source)
  }

  private strayKey(key: string, advice: string = ''): BenchError {
    const next = /^\d/.test(key) ? 'A comma ends a value: write the decimal mark as a dot.' : advice
    return this.error(`"${key}" is not a key that belongs here.`, next)
  }

  /** Runs a reader of this part, placing its errors here. */
  read<T>(reader: () => T): T {
    return locate(this.source, reader)
  }

  as<T>(schema: z.ZodType<T>): T {
    const result = schema.safeParse(this.value)
    if (result.success) return result.data
    // A misspelt key also leaves a key missing; the misspelling is the cause.
    const follow = (keys: PropertyKey[]): YamlNode => keys.reduce<YamlNode>((node, key) => node.get(key), this)
    const stray = strayKeyIn(result.error.issues)
    if (stray) throw follow([...stray.path, stray.key]).strayKey(stray.key, stray.advice)
    const [issue] = result.error.issues
    const path = issue?.path ?? []
    const at = follow(path)
    // In `{ voltage: 3,3 V }` the part after the comma is a key with no value.
    const last = path.at(-1)
    if (at.value === null && typeof last === 'string' && /^\d/.test(last)) throw at.strayKey(last)
    if (path.length === 0 && this.node === null && this.value === null)
      throw this.error('This is empty.', 'Fill it in, or delete it.')
    const name = path.length ? `"${path.join('.')}"` : 'This'
    if (at.value === undefined) throw at.error(`${name} is missing.`, 'Add it.')
    throw at.error(describeIssue(name, issue), 'Correct it.')
  }
}
