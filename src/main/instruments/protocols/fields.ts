import { BenchError } from '../../../shared/errors'

/** How a number is packed into bytes. */
export interface FieldType {
  name: string
  size: number
  signed: boolean
  float: boolean
  littleEndian: boolean
}

/** A 32-bit float is told from its neighbours by at most this many digits. */
const FLOAT_DIGITS = 9

/** `order` is the byte order where the protocol fixes it. Elsewhere a guess would be a wrong reading. */
export function parseFieldType(name: string, order?: 'be'): FieldType {
  const [, kind = '', bits = '', written] = /^([ui](?=8|16|24|32)|f(?=32))(8|16|24|32)(le|be)?$/.exec(name) ?? []
  const size = Number(bits) / 8
  if (!kind || (order ? written || size % 2 : size > 1 && !written)) {
    const next = order
      ? 'Use u16, i16, u32, i32 or f32.'
      : 'Use u8, i8, or one of u16, i16, u24, i24, u32, i32 and f32 with le or be after it.'
    throw new BenchError('input', `"${name}" is not a type that can be used here.`, next)
  }
  return { name, size, signed: kind !== 'u', float: kind === 'f', littleEndian: written === 'le' }
}

/** The shortest decimal that a 32-bit float stands for, so that 3.3 reads back as 3.3. */
export function shortest(float: number): number {
  for (let digits = 1; digits <= FLOAT_DIGITS && Number.isFinite(float); digits++) {
    const decimal = Number(float.toPrecision(digits))
    if (Math.fround(decimal) === float) return decimal
  }
  return float
}

/** The number closest to `value` that the type holds. */
export function nearest({ size, signed, float }: FieldType, value: number): number {
  if (float) return shortest(Math.fround(value))
  const span = 2 ** (8 * size)
  const min = signed ? -span / 2 : 0
  return Math.min(Math.max(Math.round(value), min), min + span - 1)
}

export function pack(type: FieldType, value: number): Buffer {
  if (!Number.isFinite(value) || nearest(type, value) !== value) {
    throw new BenchError('input', `${value} does not fit ${type.name}.`, 'Change the value or the type.')
  }
  const bytes = Buffer.alloc(type.size)
  if (type.float) bytes.writeFloatBE(value)
  else if (type.signed) bytes.writeIntBE(value, 0, type.size)
  else bytes.writeUIntBE(value, 0, type.size)
  return type.littleEndian ? bytes.reverse() : bytes
}

export function sampleAt({ size, signed, float, littleEndian }: FieldType, bytes: Buffer, at: number): number {
  if (float) return littleEndian ? bytes.readFloatLE(at) : bytes.readFloatBE(at)
  if (signed) return littleEndian ? bytes.readIntLE(at, size) : bytes.readIntBE(at, size)
  return littleEndian ? bytes.readUIntLE(at, size) : bytes.readUIntBE(at, size)
}

export function unpack(type: FieldType, bytes: Buffer, at: number = 0): number {
  const value = sampleAt(type, bytes, at)
  return type.float ? shortest(value) : value
}

export const toHex = (bytes: Buffer): string =>
  bytes
    .toString('hex')
    .toUpperCase()
    .replace(/..(?!$)/g, '$& ')

/** A number as profiles write it: decimal, or hex after 0x. NaN for anything else. */
export const readNumber = (text: string): number => (/^(-?\d+(\.\d+)?|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN)

export function parseWhole(text: string, what: string, min: number, max: number): number {
  const value = readNumber(text)
  if (Number.isInteger(value) && value >= min && value <= max) return value
  throw new BenchError('input', `"${text}" is not right for ${what}.`, `Give a whole number from ${min} to ${max}.`)
}
