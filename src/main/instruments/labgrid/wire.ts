// The part of labgrid's gRPC service (25.0 and later) that we use. Only the numbers, types and paths are on the wire.
import type { MethodDefinition } from '@grpc/grpc-js'
import protobuf from 'protobufjs/light.js'
import { z } from 'zod'

const one = (id: number, type = 'string'): protobuf.IField => ({ id, type })
const list = (id: number, type = 'string'): protobuf.IField => ({ id, type, rule: 'repeated' })
const map = (id: number, type = 'string'): protobuf.IMapField => ({ id, type, keyType: 'string' })
const all = (fields: protobuf.IType['fields']): protobuf.IType => ({ fields })
const oneOf = (fields: protobuf.IType['fields']): protobuf.IType => ({
  fields,
  oneofs: { kind: { oneof: Object.keys(fields) } },
})

const messages = protobuf.Root.fromJSON({
  nested: {
    Empty: all({}),
    Sync: all({ id: one(1, 'uint64') }),
    Startup: all({ version: one(1), user: one(2) }),
    Subscribe: oneOf({ places: one(2, 'bool'), resources: one(3, 'bool') }),
    Sent: oneOf({ sync: one(1, 'Sync'), startup: one(2, 'Startup'), subscribe: one(3, 'Subscribe') }),
    Heard: all({ sync: one(1, 'Sync'), updates: list(2, 'Update') }),
    Update: oneOf({
      resource: one(1, 'Resource'),
      resourceGone: one(2, 'Path'),
      place: one(3, 'Place'),
      placeGone: one(4),
    }),
    Path: all({ exporter: one(1), group: one(2), name: one(3) }),
    Value: oneOf({
      flag: one(1, 'bool'),
      signed: one(2, 'int64'),
      unsigned: one(3, 'uint64'),
      real: one(4, 'double'),
      text: one(5),
    }),
    Resource: all({
      path: one(1, 'Path'),
      cls: one(2),
      params: map(3, 'Value'),
      place: one(5),
      available: one(6, 'bool'),
    }),
    Match: all({ exporter: one(1), group: one(2), cls: one(3), name: one(4), rename: one(5) }),
    Place: all({
      name: one(1),
      aliases: list(2),
      comment: one(3),
      tags: map(4),
      matches: list(5, 'Match'),
      holder: one(6),
      held: list(7),
      token: one(11),
    }),
    Acquire: all({ place: one(1) }),
    Release: all({ place: one(1), holder: one(2) }),
    Filter: all({ tags: map(1) }),
    Reserve: all({ filters: map(1, 'Filter') }),
    Token: all({ token: one(1) }),
    Reservation: all({ token: one(2), state: one(3, 'int32') }),
    Reserved: all({ reservation: one(1, 'Reservation') }),
  },
})

function method(name: string, request: string, response: string, stream = false): MethodDefinition<object, object> {
  const encoder = (type: protobuf.Type) => (value: object) => Buffer.from(type.encode(type.fromObject(value)).finish())
  const decoder = (type: protobuf.Type) => (bytes: Buffer) => type.toObject(type.decode(bytes), { longs: Number })
  return {
    path: `/labgrid.Coordinator/${name}`,
    requestStream: stream,
    responseStream: stream,
    requestSerialize: encoder(messages.lookupType(request)),
    requestDeserialize: decoder(messages.lookupType(request)),
    responseSerialize: encoder(messages.lookupType(response)),
    responseDeserialize: decoder(messages.lookupType(response)),
  }
}

export const SERVICE = {
  stream: method('ClientStream', 'Sent', 'Heard', true),
  acquire: method('AcquirePlace', 'Acquire', 'Empty'),
  release: method('ReleasePlace', 'Release', 'Empty'),
  reserve: method('CreateReservation', 'Reserve', 'Reserved'),
  poll: method('PollReservation', 'Token', 'Reserved'),
  cancel: method('CancelReservation', 'Token', 'Empty'),
}

// A field at its zero value is left out of a message.
const text = z.string().default('')
const texts = z.array(z.string()).default([])
const path = z.object({ exporter: text, group: text, name: text })
const value = z
  .record(z.string(), z.union([z.string(), z.number(), z.nan(), z.literal([Infinity, -Infinity]), z.boolean()]))
  .transform((kinds) => Object.values(kinds)[0] ?? null)

const resource = z.object({
  path,
  cls: text,
  params: z.record(z.string(), value).default({}),
  /** The place that has acquired it. */
  place: text,
  available: z.boolean().default(false),
})

const place = z.object({
  name: z.string(),
  aliases: texts,
  comment: text,
  tags: z.record(z.string(), z.string()).default({}),
  matches: z.array(z.object({ exporter: text, group: text, cls: text, name: text, rename: text })).default([]),
  holder: text,
  /** Its acquired resources, each as exporter/group/class/name. */
  held: texts,
  /** Of the reservation that it is set aside for. */
  token: text,
})

const update = z.object({ resource, resourceGone: path, place, placeGone: z.string() }).partial()

export const heardSchema = z.object({
  sync: z.object({ id: z.number().default(0) }).optional(),
  updates: z.array(update).default([]),
})

export const RESERVATION_STATE = { waiting: 0, allocated: 1, acquired: 2, expired: 3, invalid: 4 }

export const reservedSchema = z.object({
  reservation: z.object({ token: z.string(), state: z.number().default(RESERVATION_STATE.waiting) }),
})

export type Update = z.infer<typeof update>
export type WirePlace = z.infer<typeof place>
export type WireResource = z.infer<typeof resource>
