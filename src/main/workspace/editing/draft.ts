import { type Doc, parseDoc } from '../markdown/document'
import type { Position } from '../markdown/fields'

/** A file's text on its way through an edit. Each change gives a new draft, and touches no other character. */
export class Draft {
  private parsed?: Doc
  private starts?: number[]

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  get doc(): Doc {
    return (this.parsed ??= parseDoc(this.file, this.text.replace(/^\uFEFF/, '')))
  }

  /** The line end that new lines get: that of the file's first line. */
  get eol(): string {
    return /\r\n?|\n/.exec(this.text)?.[0] ?? '\n'
  }

  offset({ line, column }: Position): number {
    this.starts ??= [
      this.text.startsWith('\uFEFF') ? 1 : 0,
      ...[...this.text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length),
    ]
    return (this.starts[line] ?? this.text.length) + column
  }

  splice(from: number, to: number, text: string): Draft {
    return new Draft(this.file, this.text.slice(0, from) + text + this.text.slice(to))
  }

  replace(from: Position, to: Position, text: string): Draft {
    return this.splice(this.offset(from), this.offset(to), text)
  }

  endOf(line: number): Position {
    return { line, column: this.doc.lines[line]?.length ?? 0 }
  }

  insertAfter(line: number, lines: string[]): Draft {
    return this.replace(this.endOf(line), this.endOf(line), lines.map((text) => this.eol + text).join(''))
  }

  /** Adds a block after a line, with a blank line on either side. */
  insertBlock(line: number, lines: string[]): Draft {
    return this.insertAfter(line, ['', ...lines, ...(this.doc.lines[line + 1]?.trim() ? [''] : [])])
  }

  /** Adds blocks at the end, first closing a fence or comment that would swallow them. An empty file gets a title. */
  append(title: string, lines: string[]): Draft {
    const { blocks, lines: present } = this.doc
    const closer = blocks.at(-1)?.closer
    const lead = present.length === 0 ? [`# ${title}`, ''] : closer ? [closer, ''] : present.at(-1)?.trim() ? [''] : []
    const unended = present.length > 0 && !/[\r\n]$/.test(this.text)
    // After a lone CR, a line feed would only complete that line's end.
    const eol = this.text.endsWith('\r') ? '\r' : this.eol
    return new Draft(this.file, this.text + [...(unended ? [''] : []), ...lead, ...lines, ''].join(eol))
  }
}
