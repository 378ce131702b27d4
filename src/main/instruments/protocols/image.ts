// A screenshot, which a scope sends as a block or bare. A bare one shows its end only by its own format.
import { BenchError } from '../../../shared/errors'
import { quote } from '../reply'
import { Block, type BytesReader } from './block'

const MAX_IMAGE_BYTES = 16 * 2 ** 20
const SIGNATURE_BYTES = 8
/** Line ends and padding that are left from before it. */
const FILLER = [0x00, 0x0a, 0x0d, 0x20]

export interface Image {
  extension: 'png' | 'bmp' | 'jpg'
  bytes: Buffer
}

/** A chunk is its length, its name, its data and a CRC. The last is IEND. */
function pngEnd(bytes: Buffer): number {
  for (let at = SIGNATURE_BYTES; at + 8 <= bytes.length;) {
    const end = at + 12 + bytes.readUInt32BE(at)
    if (bytes.toString('latin1', at + 4, at + 8) === 'IEND') return end
    at = end
  }
  return Infinity
}

/** The segments before the scan give their lengths, and may hold a thumbnail with an end marker of its own. */
function jpegEnd(bytes: Buffer): number {
  for (let at = 2; at + 4 <= bytes.length; at += 2 + bytes.readUInt16BE(at + 2)) {
    if (bytes[at + 1] !== 0xda) continue
    const marker = bytes.indexOf('ffd9', at, 'hex')
    return marker < 0 ? Infinity : marker + 2
  }
  return Infinity
}

const KINDS = [
  { extension: 'png', signature: '89504e470d0a1a0a', endOf: pngEnd },
  { extension: 'bmp', signature: '424d', endOf: (bytes: Buffer) => bytes.readUInt32LE(2) },
  { extension: 'jpg', signature: 'ffd8ff', endOf: jpegEnd },
] as const

const kindOf = (bytes: Buffer): (typeof KINDS)[number] | undefined =>
  KINDS.find(({ signature }) => bytes.length >= SIGNATURE_BYTES && bytes.toString('hex', 0, 8).startsWith(signature))

export class ImageReader implements BytesReader {
  private readonly store = Buffer.allocUnsafeSlow(MAX_IMAGE_BYTES)
  private filled = 0
  private block: Block | null = null

  push(bytes: Buffer): Buffer | null {
    if (this.block) return this.block.push(bytes)
    const from = this.filled ? 0 : bytes.findIndex((byte) => !FILLER.includes(byte))
    if (from < 0) return null
    this.filled += bytes.copy(this.store, this.filled, from)
    const held = this.store.subarray(0, this.filled)
    if (held.length < SIGNATURE_BYTES) return null
    const kind = kindOf(held)
    if (!kind) return (this.block = new Block(MAX_IMAGE_BYTES, true)).push(held)
    const end = kind.endOf(held)
    if (end <= held.length) return held.subarray(end)
    return held.length === MAX_IMAGE_BYTES ? Buffer.alloc(0) : null
  }

  reading(): string {
    return this.image().extension
  }

  image(): Image {
    const bytes = this.block?.data ?? this.store.subarray(0, this.filled)
    const kind = kindOf(bytes)
    const end = kind?.endOf(bytes) ?? 0
    if (kind && end > SIGNATURE_BYTES && end <= bytes.length) {
      return { extension: kind.extension, bytes: this.block ? bytes : bytes.subarray(0, end) }
    }
    const cause = kind
      ? `The image is cut short at ${bytes.length} bytes`
      : `The reply begins ${quote(bytes.toString('latin1', 0, 16))}, so it is no PNG, BMP or JPEG`
    throw new BenchError('reply', `${cause}.`, "Check the profile's query.")
  }
}
