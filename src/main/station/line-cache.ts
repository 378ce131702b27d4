import { appendFile, readFile } from 'node:fs/promises'
import { sha256, writeAtomic } from '../system/files'

const SUM_CHARS = 16

/**
 * Values that can be worked out again, kept in a file with a line for each: its key, a checksum, and JSON. A line is
 * parsed only when it is asked for. One that is damaged, or of another version, is taken as absent.
 */
export class LineCache<T> {
  private readonly values = new Map<string, T>()
  private readonly lines = new Map<string, Buffer>()
  private added: Buffer[] = []
  /** How many lines the file has, those that later ones replace included. */
  private stored = 0

  private constructor(
    readonly file: string,
    private readonly version: number,
  ) {}

  static async open<T>(file: string, version: number): Promise<LineCache<T>> {
    const cache = new LineCache<T>(file, version)
    // A cache that cannot be read is an empty one.
    const bytes = await readFile(file).catch(() => Buffer.alloc(0))
    for (let start = 0, end; (end = bytes.indexOf('\n', start) + 1) > 0; start = end) {
      const line = bytes.subarray(start, end)
      cache.lines.set(line.toString('latin1', 0, Math.max(0, line.indexOf(' '))), line)
      cache.stored += 1
    }
    return cache
  }

  get(key: string): T | undefined {
    const line = this.values.has(key) ? undefined : this.lines.get(key)
    if (line) {
      const json = line.toString('utf8', key.length + SUM_CHARS + 2, line.length - 1)
      const sum = line.toString('latin1', key.length + 1, key.length + 1 + SUM_CHARS)
      if (sum === this.sumOf(key, json)) this.values.set(key, JSON.parse(json) as T)
    }
    return this.values.get(key)
  }

  /** `key` is one word of ASCII. */
  set(key: string, value: T): void {
    const json = JSON.stringify(value)
    const line = Buffer.from(`${key} ${this.sumOf(key, json)} ${json}\n`)
    this.values.set(key, value)
    this.lines.set(key, line)
    this.added.push(line)
  }

  /** Appends what is new, or writes the file again once half of it is out of date. */
  async save(): Promise<void> {
    const { added } = this
    if (added.length === 0) return
    this.added = []
    const whole = this.stored === 0 || this.stored + added.length >= this.lines.size * 2
    this.stored = whole ? this.lines.size : this.stored + added.length
    try {
      if (whole) await writeAtomic(this.file, Buffer.concat([...this.lines.values()]))
      else await appendFile(this.file, Buffer.concat(added))
    } catch {
      // As on a full disk, or after the folder was deleted. The next save writes it whole.
      this.stored = 0
    }
  }

  private sumOf(key: string, json: string): string {
    return sha256(`${this.version} ${key} ${json}`).slice(0, SUM_CHARS)
  }
}
