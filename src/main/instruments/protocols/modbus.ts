// Sections are those of the Modbus Application Protocol Specification V1.1b3.
import { BenchError } from '../../../shared/errors'
import type { Profile } from '../model'
import { type FieldType, pack, parseFieldType, parseWhole, readNumber, toHex, unpack } from './fields'
import type { Dialect, Exchange } from './frames'
import { parseTemplate, render, type Template } from './template'

/** Function codes, sections 6.1 to 6.6 and 6.12. */
export const READS = { coil: 1, discrete: 2, holding: 3, input: 4 } as const
export const WRITES = { coil: 5, register: 6, registers: 16 } as const
export const REFUSED = 0x80
export const WORD = parseFieldType('u16', 'be')
const MAX_REGISTERS = 125

/** Section 7. */
const EXCEPTIONS: Record<number, string> = {
  1: 'it does not have that function',
  2: 'it does not have that address',
  3: 'it does not take that value',
  4: 'it has failed',
  5: 'it is still working on it',
  6: 'it is busy',
  10: 'the gateway has no path to it',
  11: 'the unit behind the gateway is silent',
}

/** What `holding 16`, `holding 0 count 2`, `input 0 text 8` or `coil 3 = 1` says. */
export interface Place {
  table: keyof typeof READS
  address: number
  span: { as: 'count' | 'text'; registers: number } | null
  value: string | null
}

export function parsePlace(wire: string): Place {
  const [, table, address = '', as, registers = '', value = null] =
    /^(coil|discrete|holding|input) +(\w+)(?: +(count|text) +(\w+)| *= *(\S+))?$/.exec(wire.trim()) ?? []
  if (!table) {
    const next = 'Write it like "holding 16", "input 0x10", "coil 3" or "holding 16 = {value}".'
    throw new BenchError('input', `"${wire}" is not a Modbus request.`, next)
  }
  return {
    table: table as Place['table'],
    address: parseWhole(address, 'an address', 0, 0xffff),
    span: as ? { as: as as 'count' | 'text', registers: parseWhole(registers, as, 1, MAX_REGISTERS) } : null,
    value,
  }
}

export const holdsBits = ({ table }: Place): boolean => table === 'coil' || table === 'discrete'

/** Puts the words of a number into the device's order, or back. */
export function inWordOrder({ modbus }: Profile, bytes: Buffer): Buffer {
  return modbus.lowWordFirst && bytes.length === 4 ? Buffer.from(bytes).swap32().swap16() : bytes
}

/** These bytes, then `open` bytes of any value, then the CRC. */
export function frameOf(bytes: number[], open: number = 0): Template {
  return parseTemplate(`${toHex(Buffer.from(bytes))} ??*${open} {crc16-modbus}`, null)
}

export function modbus(profile: Profile): Dialect {
  const { unit, alwaysMultiple } = profile.modbus
  const word = (value: number): number[] => [...pack(WORD, value)]

  function exchange(wire: string, body: number[], reply: Template, read: (data: Buffer) => string): Exchange {
    return {
      request: { bytes: render(frameOf([unit, ...body])) },
      replies: [reply, frameOf([unit, (body[0] ?? 0) | REFUSED], 1)],
      read(frame) {
        const [, code = 0, exception = 0] = frame
        if (code < REFUSED) return read(frame.subarray(3, -2))
        const cause = `${EXCEPTIONS[exception] ?? 'it gave no known reason'} (Modbus exception ${exception})`
        throw new BenchError('reply', `The device refused ${wire}: ${cause}.`, 'Check the value and the profile.')
      },
    }
  }

  function question(wire: string, type: FieldType): Exchange {
    const place = parsePlace(wire)
    const { table, address, span, value } = place
    const bits = holdsBits(place)
    if (value !== null || (bits && span)) {
      throw new BenchError('input', `"${wire}" is not a plain read.`, 'Give only the table and the address.')
    }
    const count = bits ? 1 : (span?.registers ?? type.size / 2)
    const size = bits ? 1 : 2 * count
    const body = [READS[table], ...word(address), ...word(count)]
    return exchange(wire, body, frameOf([unit, READS[table], size], size), (data) => {
      if (bits) return String(data.readUInt8() & 1)
      if (span?.as === 'text') return data.toString('latin1').replaceAll('\0', ' ').trim()
      if (span) return Array.from({ length: count }, (_, index) => data.readUInt16BE(2 * index)).join(' ')
      return String(unpack(type, inWordOrder(profile, data)))
    })
  }

  function writeOf(wire: string, type: FieldType): number[] {
    const { table, address, value } = parsePlace(wire)
    if (value === null || (table !== 'coil' && table !== 'holding')) {
      throw new BenchError(
        'input',
        `"${wire}" is not a write.`,
        'Write it like "holding 16 = {value}" or "coil 3 = 1".',
      )
    }
    if (table === 'coil') return [WRITES.coil, ...word(address), parseWhole(value, 'a coil', 0, 1) ? 0xff : 0, 0]
    const data = inWordOrder(profile, pack(type, readNumber(value)))
    if (data.length === 2 && !alwaysMultiple) return [WRITES.register, ...word(address), ...data]
    return [WRITES.registers, ...word(address), ...word(data.length / 2), data.length, ...data]
  }

  return {
    question: ({ type }, wire) => question(wire, type ?? WORD),
    command({ type }, wire) {
      const body = writeOf(wire, type ?? WORD)
      // Each write is answered with its own first five bytes.
      return exchange(wire, body, frameOf([unit, ...body.slice(0, 5)]), toHex)
    },
    identity(query, expect) {
      const isText = parsePlace(query).span?.as === 'text'
      const words = isText ? [] : expect.split(/ +/).map((each) => parseWhole(each, 'a register', 0, 0xffff))
      const fits = (reply: string): boolean =>
        isText ? reply.includes(expect) : `${reply} `.startsWith(`${words.join(' ')} `)
      return { ...question(query, WORD), fits }
    },
  }
}
