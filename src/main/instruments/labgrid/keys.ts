// What bench.yaml says of labgrid.
import { z } from 'zod'
import type { PlaceChoice } from '../../../shared/model/places'
import { common, host, line, mapOrWord, port, splitAddress, word } from '../connection-keys'

const COORDINATOR_PORT = 20_408

export const coordinatorAddress = mapOrWord(
  z.strictObject({ host, port: port.default(COORDINATOR_PORT) }),
  splitAddress,
).transform(({ host, port }) => `${host.includes(':') ? `[${host}]` : host}:${port}`)

// labgrid's own rule for a tag.
const tags = z.record(
  z.string().regex(/^[a-z][a-z0-9_]+$/, 'a tag has two or more small letters, digits or _'),
  z.string().min(1),
  'it must be a map, like { board: dcdc }',
)

export const labgridSection = z
  .strictObject({ coordinator: coordinatorAddress, place: z.string().min(1).optional(), tags: tags.optional() })
  .refine(({ place, tags = {} }) => (place === undefined) === Object.keys(tags).length > 0, {
    error: 'it must have either a place or tags',
  })
  .transform(({ coordinator, place = null, tags = {} }): PlaceChoice => ({ coordinator, place, tags }))

/** With no baud rate, a serial port has the one that its exporter gives. */
export const labgridResource = mapOrWord(
  z.strictObject({
    resource: z.string().min(1),
    over: word('tcp', 'modbus-tcp', 'vxi11').default('tcp'),
    pace: common.pace,
    ...line,
    baud: line.baud.unwrap().optional(),
  }),
  (resource) => ({ resource }),
)
