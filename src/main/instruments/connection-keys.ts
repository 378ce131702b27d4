import { z } from 'zod'
import { toFailure } from '../../shared/errors'
import { parseDurationMs } from '../../shared/quantity'

/** The usual port of SCPI over a raw socket. */
export const SCPI_PORT = 5025
const MODBUS_PORT = 502

export const whole = (min: number, max: number): z.ZodType<number, string> =>
  z.string().regex(/^\d+$/, 'it must be a whole number').transform(Number).pipe(z.number().min(min).max(max))

/** A number as descriptors give it. */
const code = (max: number): z.ZodType<number, string> =>
  z
    .string()
    .regex(/^(?:\d+|0x[0-9a-f]+)$/i, 'it must be a whole number, or hex like 0x81')
    .transform(Number)
    .pipe(z.number().max(max))

export const word = <const T extends string>(...words: T[]): z.ZodType<T, string> =>
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(words, `it must be one of ${words.join(', ')}`))

const flag = z.stringbool({
  truthy: ['true', 'on', 'high', 'yes', '1'],
  falsy: ['false', 'off', 'low', 'no', '0'],
  error: 'it must be on or off',
})

const milliseconds = (maxMs: number): z.ZodType<number, string> =>
  z
    .string()
    .transform((text, context) => {
      try {
        return parseDurationMs(text)
      } catch (error) {
        context.addIssue(`${toFailure(error).message} Write it like 20 ms`)
        return z.NEVER
      }
    })
    .pipe(z.number().max(maxMs, `it must be at most ${maxMs} ms`))

const id = z
  .string()
  .regex(/^[0-9a-f]{4}:[0-9a-f]{4}$/i, 'write it as vendor:product in hex, like "1ab1:0e11"')
  .toLowerCase()

/** What names a unit that is plugged in. With none of these, the operator picks one at approval. */
const selector = z.strictObject({
  id: id.optional(),
  serialNumber: z.string().min(1).optional(),
  position: z.string().min(1).optional(),
  path: z.string().min(1).optional(),
})
export type Selector = z.infer<typeof selector>

/** A map that may be written as one word. A fault in the word is placed there, not at a key that was never written. */
export function mapOrWord<T>(map: z.ZodType<T>, expand: (written: string) => unknown): z.ZodType<T> {
  return z.preprocess((written, context) => {
    if (typeof written !== 'string') return written
    const [issue] = map.safeParse(expand(written)).error?.issues ?? []
    if (issue) context.addIssue(issue.message)
    return expand(written)
  }, map)
}

const otherIdentity = mapOrWord(
  selector.refine((each) => Object.keys(each).length > 0, 'it must name a unit'),
  (written) => ({ id: written }),
)
export const also = z.union([z.array(otherIdentity), id.transform((one) => [{ id: one }])], {
  error: 'it must list ids as vendor:product, like ["2e8a:0003"], or maps that name a unit',
})

export const common = { also: also.default([]), pace: milliseconds(10_000).default(0) }

/** The settings of a serial line, at this computer or at a port server. */
export const line = {
  baud: whole(1, 100_000_000).default(9600),
  dataBits: z
    .string()
    .transform(Number)
    .pipe(z.literal([5, 6, 7, 8], 'it must be 5, 6, 7 or 8'))
    .default(8),
  parity: word('none', 'even', 'odd').default('none'),
  stopBits: z
    .string()
    .transform(Number)
    .pipe(z.literal([1, 2], 'it must be 1 or 2'))
    .default(1),
  flow: word('none', 'rtscts', 'xonxoff').default('none'),
  dtr: flag.optional(),
  rts: flag.optional(),
  charDelay: milliseconds(100).default(0),
}
const leavesRtsToFlow = ({ flow, rts }: { flow: string; rts?: boolean }): boolean =>
  flow !== 'rtscts' || rts === undefined
const RTS_TAKEN = { path: ['rts'], error: 'with flow: rtscts the port drives RTS itself' }

export const serial = z
  .strictObject({ ...selector.shape, ...common, interface: code(255).optional(), ...line })
  .refine(leavesRtsToFlow, RTS_TAKEN)

/** `0x81` and `1` both name the first IN endpoint. */
const endpoint = z.union(
  [z.literal('none'), code(0x8f).transform((address) => address & 0x7f)],
  'it must be an endpoint, like 0x81, or none',
)

export const usb = z.strictObject({
  ...selector.shape,
  ...common,
  interface: code(255).optional(),
  alternate: code(255).optional(),
  in: endpoint.optional(),
  out: endpoint.optional(),
  usbtmc: flag.optional(),
  // With these three left out, what is known of the USB id decides.
  commandDelay: milliseconds(1000).optional(),
  remote: flag.optional(),
  trustSize: flag.optional(),
})

export const hid = z.strictObject({
  ...selector.shape,
  ...common,
  interface: code(255).optional(),
  usagePage: code(0xffff).optional(),
  usage: code(0xffff).optional(),
})

export function splitAddress(written: string): { host: string; port?: string } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::([^:/]*))?$/.exec(written) ?? []
  return { host: bracketed ?? plain ?? written, ...(port !== undefined && { port }) }
}

export const host = z
  .string()
  .toLowerCase()
  .refine((name) => /^[\w.-]+$/.test(name) || z.ipv6().safeParse(name).success, {
    error: ({ input }) =>
      `it must be a name or an address, like 192.168.1.20${/^tcpip\d*::/.test(String(input)) ? '. A VISA resource goes under visa' : ''}`,
  })
export const port = whole(1, 65_535)

export const tcp = mapOrWord(z.strictObject({ ...common, host, port: port.default(SCPI_PORT) }), splitAddress)

export const modbusTcp = mapOrWord(z.strictObject({ ...common, host, port: port.default(MODBUS_PORT) }), splitAddress)

/** With no port, the instrument's port mapper is asked for it. */
export const vxi11 = mapOrWord(
  z.strictObject({
    ...common,
    host,
    port: port.optional(),
    device: z
      .string()
      .regex(/^[!-~]{1,200}$/, 'it must be a name like inst0 or gpib0,5')
      .refine((name) => !/^hislip/i.test(name), 'that is a name of HiSLIP, which is not spoken. Try inst0')
      // Other names, such as a gateway's COM1, may depend on their case.
      .transform((name) => (/^(inst|gpib)\d/i.test(name) ? name.toLowerCase() : name))
      .default('inst0'),
  }),
  splitAddress,
)

/** Also as pySerial names it: `rfc2217://host:port?options`. */
export const splitSerialUrl = (written: string): ReturnType<typeof splitAddress> =>
  splitAddress(written.replace(/^(?:rfc2217|socket):\/\/([^/?]*).*$/i, '$1'))

export const rfc2217 = mapOrWord(
  z
    .strictObject({ ...common, host, port: z.string('it needs a port, like ports.lab:4001').pipe(port), ...line })
    .refine(leavesRtsToFlow, RTS_TAKEN),
  splitSerialUrl,
)

/** Beside `resource` stand any keys of the connection that it means. */
export const visa = mapOrWord(z.looseObject({ resource: z.string().min(1) }), (resource) => ({ resource }))
