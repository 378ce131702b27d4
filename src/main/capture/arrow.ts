import {
  Field,
  Float64,
  makeData,
  Message,
  RecordBatch,
  RecordBatchReader,
  RecordBatchStreamWriter,
  Schema,
  Struct,
} from 'apache-arrow'
import { z } from 'zod'
import { BenchError } from '../../shared/errors'
import type { Channel } from '../../shared/model/capture'
import type { Frames } from '../instruments/frames'
import { storedBand } from './stored-band'

/** Each Arrow message begins with a marker and the length of its header. A length of 0 ends the stream. */
export const PREFIX_BYTES = 8
export const END_OF_STREAM = Buffer.from('ffffffff00000000', 'hex')

const headerSchema = z.object({
  version: z.literal(1),
  startedAt: z.string().nullable(),
  gapS: z.number().positive(),
  channels: z.array(z.object({ name: z.string(), unit: z.string(), limit: storedBand.nullable() })),
})

export interface Header {
  startedAt: string | null
  gapS: number
  channels: Channel[]
}

export const timeColumn = ({ channels }: Header): string =>
  channels.some(({ name }) => name === 'time') ? 'host_time' : 'time'

function schemaOf(header: Header): Schema {
  const field = (name: string, unit: string): Field => new Field(name, new Float64(), false, new Map([['unit', unit]]))
  const fields = [field(timeColumn(header), 's'), ...header.channels.map(({ name, unit }) => field(name, unit))]
  return new Schema(fields, new Map([['benchgate', JSON.stringify({ version: 1, ...header })]]))
}

/** Gives the bytes of a stream as they are made. A column's bytes are not copied, so they must outlive their use. */
export class Encoder extends RecordBatchStreamWriter {
  private parts: Uint8Array[] = []
  private head: { count: number; bytes: Uint8Array } | null = null
  private readonly layout: Schema

  constructor(header: Header) {
    super()
    this.layout = schemaOf(header)
  }

  begin(): Uint8Array[] {
    this.reset(undefined, this.layout)
    return this.parts.splice(0)
  }

  encode({ count, time, columns }: Frames): Uint8Array[] {
    const values = [time, ...columns].map((column) => column.subarray(0, count))
    const body = values.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength))
    if (this.head?.count !== count) this.head = { count, bytes: this.headOf(values, count) }
    return [this.head.bytes, ...body]
  }

  /** What comes before a batch's columns. It depends only on their length, and costs more to make than they do to write. */
  private headOf(values: Float64Array[], length: number): Uint8Array {
    const children = values.map((data) => makeData({ type: new Float64(), length, nullCount: 0, data }))
    const type = new Struct(this.layout.fields)
    this.write(new RecordBatch(this.layout, makeData({ type, length, nullCount: 0, children })))
    const message = Buffer.concat(this.parts.splice(0))
    return Buffer.from(message.subarray(0, -values.length * length * Float64Array.BYTES_PER_ELEMENT))
  }

  protected override _write(chunk: ArrayBufferView): this {
    this.parts.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength))
    this._position += chunk.byteLength
    return this
  }
}

export function notACapture(): BenchError {
  return new BenchError(
    'input',
    'This is not a capture that this Benchgate can read.',
    'Open it with pandas or Polars.',
  )
}

export function decodeHeader(schema: Uint8Array): Header {
  try {
    return headerSchema.parse(JSON.parse(RecordBatchReader.from(schema).open().schema.metadata.get('benchgate') ?? ''))
  } catch {
    throw notACapture()
  }
}

export function bodyBytesOf(messageHeader: Uint8Array): number {
  return Message.decode(messageHeader).bodyLength
}

/** The frames in whole batches. They are views of `batches`, not copies. */
export function decodeFrames(schema: Uint8Array, batches: Uint8Array): Frames[] {
  return RecordBatchReader.from([schema, batches])
    .readAll()
    .map(({ numRows, data }) => {
      const [time = new Float64Array(), ...columns] = data.children.map(({ values }) => values as Float64Array)
      return { count: numRows, time, columns }
    })
}
