export const MAX_LINE_BYTES = 65_536

/** Cuts bytes into lines. A line over the limit is dropped whole, so noise with no line ends cannot grow memory. */
export class LineFramer {
  private held: Buffer = Buffer.alloc(0)
  private overflowed = false
  private readonly end: Buffer

  constructor(terminator: string) {
    // Devices that are sent CRLF often answer with LF alone.
    this.end = Buffer.from(terminator === '\r\n' ? '\n' : terminator)
  }

  /** Whether part of a line has arrived. */
  get midLine(): boolean {
    return this.overflowed || this.held.some((byte) => byte > 0x20)
  }

  push(bytes: Buffer): string[] {
    let rest = this.held.length ? Buffer.concat([this.held, bytes]) : bytes
    const lines: string[] = []
    for (let at = rest.indexOf(this.end); at >= 0; at = rest.indexOf(this.end)) {
      if (!this.overflowed && at <= MAX_LINE_BYTES) lines.push(rest.toString('utf8', 0, at).trim())
      this.overflowed = false
      rest = rest.subarray(at + this.end.length)
    }
    if (rest.length >= MAX_LINE_BYTES + this.end.length) {
      this.overflowed = true
      rest = rest.subarray(rest.length - this.end.length + 1)
    }
    this.held = Buffer.from(rest)
    return lines
  }
}
