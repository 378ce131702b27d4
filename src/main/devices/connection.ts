import { z } from 'zod'
import type { YamlNode } from '../system/yaml'

export const whole = (min: number, max: number): z.ZodType<number, string> =>
  z.string().regex(/^\d+$/, 'it must be a whole number').transform(Number).pipe(z.number().min(min).max(max))

/** What names a unit that is plugged in. With none of these, the operator picks one at approval. */
const selector = {
  id: z
    .string()
    .regex(/^[0-9a-f]{4}:[0-9a-f]{4}$/i, 'write it as vendor:product in hex, like "1ab1:0e11"')
    .toLowerCase()
    .optional(),
  serialNumber: z.string().min(1).optional(),
  position: z.string().min(1).optional(),
  path: z.string().min(1).optional(),
}

const serial = z.strictObject({ ...selector, baud: whole(1, 100_000_000).default(9600) })

export type SerialConnection = { kind: 'serial' } & z.infer<typeof serial>
/** A connection to something that the system lists. */
export type PluggedConnection = SerialConnection
export type Connection =
  | PluggedConnection
  | { kind: 'simulator'; model: string }
  /** Reached only by the project's own code. */
  | { kind: 'external'; description: string }

export const CONNECTION_KEYS = ['serial', 'simulator', 'external'] as const

export function parseConnection(device: YamlNode, name: string): Connection {
  const [kind, second] = CONNECTION_KEYS.filter((key) => device.has(key))
  if (!kind || second) {
    const message = second ? `${name} has both ${kind} and ${second}.` : `${name} has no connection.`
    throw device.error(message, `Give it one of ${CONNECTION_KEYS.join(', ')}.`)
  }
  const node = device.get(kind)
  switch (kind) {
    case 'serial':
      return { kind, ...node.as(serial) }
    case 'simulator':
      return { kind, model: node.as(z.string().min(1)) }
    case 'external':
      return { kind, description: typeof node.value === 'string' && node.value !== 'true' ? node.value : '' }
  }
}

export function isPlugged(connection: Connection): connection is PluggedConnection {
  return connection.kind === 'serial'
}

export function describeConnection(connection: Connection): string {
  switch (connection.kind) {
    case 'serial': {
      const { path, id, serialNumber, position, baud } = connection
      const unit = [path, id, serialNumber, position && `at ${position}`].filter(Boolean).join(' ')
      return `Serial ${unit || 'port'}, ${baud} baud`
    }
    case 'simulator':
      return `Simulated ${connection.model}`
    case 'external':
      return connection.description || "Reached only by the project's own code"
  }
}
