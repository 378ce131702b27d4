import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import { OVERLOAD, quote } from '../reply'
import { type FieldType, sampleAt, shortest, toHex, unpack } from './fields'

export const REDUCTIONS = ['hex', 'count', 'mean', 'min', 'max'] as const
export type Reduction = (typeof REDUCTIONS)[number]

export const MAX_BLOCK_BYTES = 16 * 2 ** 20
/** Hex text goes into the records as it is. */
const MAX_HEX_BYTES = 4096

const WORDS = /^[\r\n]{0,4}[\w :,]{0,32}/

/** Takes a reply that is not a line of text. */
export interface BytesReader {
  /** Null while more is awaited, then what came after the reply. */
  push(bytes: Buffer): Buffer | null
  reading(): string
}

const unusable = (message: string): BenchError =>
  new BenchError('reply', message, 'Check the data format that the instrument is set to, and the profile.')

function reduce(data: Buffer, reduction: Reduction, type: FieldType | null): string {
  if (reduction === 'hex' || !type) return toHex(data)
  const count = data.length / type.size
  if (!Number.isInteger(count)) throw unusable(`A block of ${data.length} bytes does not divide into ${type.name}.`)
  if (reduction === 'count') return String(count)
  if (count === 0) throw unusable('The block holds no samples.')
  let [sum, min, max] = [0, Infinity, -Infinity]
  for (let at = 0; at < data.length; at += type.size) {
    const sample = sampleAt(type, data, at)
    if (!(Math.abs(sample) < OVERLOAD)) throw unusable('The block holds an overload or a value that is not a number.')
    sum += sample
    min = Math.min(min, sample)
    max = Math.max(max, sample)
  }
  const value = { mean: sum / count, min, max }[reduction]
  return String(type.float ? shortest(Math.fround(value)) : value)
}

/**
 * IEEE 488.2, 8.7.9: `#`, one digit, that many digits of length, then that many bytes of any value.
 * With `headed`, words may come before it, as in Siglent's `C1:WF DAT2,#9…`.
 */
export class Block implements BytesReader {
  private head: Buffer = Buffer.alloc(0)
  private body: Buffer | null = null
  private filled = 0
  private fault: string | null = null

  /** `allocate` gives the place for so many bytes. */
  constructor(
    private readonly limit: number,
    private readonly headed: boolean = false,
    private readonly allocate: (length: number) => Buffer = Buffer.alloc,
  ) {}

  /** Throws unless the reply was a block. */
  get data(): Buffer {
    if (!this.body) throw unusable(this.fault ?? 'The reply is not a block.')
    return this.body
  }

  /** How much has come of a block that has begun and not ended. */
  get shortfall(): string | null {
    return this.body && this.filled < this.body.length ? `${this.filled} of ${this.body.length} bytes` : null
  }

  push(bytes: Buffer): Buffer | null {
    const rest = this.body ? bytes : this.readHeader(bytes)
    if (this.fault) return this.head
    if (!rest || !this.body) return null
    const taken = rest.copy(this.body, this.filled)
    this.filled += taken
    return this.filled === this.body.length ? rest.subarray(taken) : null
  }

  reading(): string {
    return String(this.data.length)
  }

  private readHeader(bytes: Buffer): Buffer | null {
    this.head = Buffer.concat([this.head, bytes])
    const start = this.headed ? (WORDS.exec(this.head.toString('latin1', 0, 64))?.[0].length ?? 0) : 0
    const text = this.head.toString('latin1', start, start + 11)
    const end = 2 + Number(text[1] ?? 1)
    if (!/^(#([1-9]\d*)?)?$/.test(text.slice(0, end || 2))) {
      this.fault = `The reply begins ${quote(this.head.toString('latin1', 0, start + 11))}, so it is not a definite-length block.`
    }
    if (this.fault || text.length < end) return null
    const length = Number(text.slice(2, end))
    if (length > this.limit) this.fault = `A block of ${length} bytes is over the limit of ${this.limit}.`
    else this.body = this.allocate(length)
    return this.head.subarray(start + end)
  }
}

function reducingReader(reduction: Reduction, type: FieldType | null): BytesReader {
  const block = new Block(reduction === 'hex' ? MAX_HEX_BYTES : MAX_BLOCK_BYTES)
  return { push: (bytes) => block.push(bytes), reading: () => reduce(block.data, reduction, type) }
}

/** A reply that is one packed number, such as a status byte. */
function packedReader(type: FieldType): BytesReader {
  let held = Buffer.alloc(0)
  return {
    push: (bytes) => ((held = Buffer.concat([held, bytes])).length < type.size ? null : held.subarray(type.size)),
    reading() {
      if (held.length < type.size) throw unusable(`The reply is not a ${type.name}.`)
      return String(unpack(type, held))
    },
  }
}

export function readerFor(operation: Operation): BytesReader | null {
  const { block, type, reader } = operation
  if (reader) return reader
  requireSingleValue(operation)
  return block ? reducingReader(block, type) : type && packedReader(type)
}

export function requireSingleValue({ name, trace, image }: Operation): void {
  if (!trace && !image) return
  const [what, verb] = trace ? ['a trace', 'trace'] : ['an image', 'screenshot']
  throw new BenchError('input', `${name} gives ${what}, and no single value.`, `Take it with a ${verb} action.`)
}
