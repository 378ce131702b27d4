import { BenchError } from '../../../shared/errors'
import type { Operation } from '../model'
import { OVERLOAD, quote } from '../reply'
import { type FieldType, sampleAt, shortest, toHex, unpack } from './fields'

export const REDUCTIONS = ['hex', 'count', 'mean', 'min', 'max'] as const
export type Reduction = (typeof REDUCTIONS)[number]

export const MAX_BLOCK_BYTES = 16 * 2 ** 20
/** Hex text goes into the records as it is. */
export const MAX_HEX_BYTES = 4096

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

/** IEEE 488.2, 8.7.9: `#`, one digit, that many digits of length, then that many bytes of any value. */
class BlockReader implements BytesReader {
  private head: Buffer = Buffer.alloc(0)
  private data: Buffer | null = null
  private filled = 0
  private fault: string | null = null

  constructor(
    private readonly reduction: Reduction,
    private readonly type: FieldType | null,
  ) {}

  push(bytes: Buffer): Buffer | null {
    const body = this.data ? bytes : this.readHeader(bytes)
    if (this.fault) return this.head
    if (!body || !this.data) return null
    const taken = body.copy(this.data, this.filled)
    this.filled += taken
    return this.filled === this.data.length ? body.subarray(taken) : null
  }

  reading(): string {
    if (!this.data) throw unusable(this.fault ?? 'The reply is not a block.')
    return reduce(this.data, this.reduction, this.type)
  }

  private readHeader(bytes: Buffer): Buffer | null {
    this.head = Buffer.concat([this.head, bytes])
    const text = this.head.toString('latin1', 0, 11)
    const end = 2 + Number(text[1] ?? 1)
    if (!/^(#([1-9]\d*)?)?$/.test(text.slice(0, end || 2))) {
      this.fault = `The reply begins ${quote(text)}, so it is not a definite-length block.`
    }
    if (this.fault || text.length < end) return null
    const length = Number(text.slice(2, end))
    const limit = this.reduction === 'hex' ? MAX_HEX_BYTES : MAX_BLOCK_BYTES
    if (length > limit) this.fault = `A block of ${length} bytes is over the limit of ${limit}.`
    else this.data = Buffer.alloc(length)
    return this.head.subarray(end)
  }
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

export function readerFor({ block, type }: Operation): BytesReader | null {
  return block ? new BlockReader(block, type) : type && packedReader(type)
}
