import { z } from 'zod'

type Schema = z.core.JSONSchema.JSONSchema

const schemasIn = (parts: unknown): Schema[] =>
  [parts ?? []].flat().filter((part): part is Schema => typeof part === 'object')

function shapeOf(schema: Schema): string {
  if (schema.anyOf) return [...new Set(schemasIn(schema.anyOf).map(shapeOf))].join(' | ')
  if (schema.enum ?? schema.const) return (schema.enum ?? [schema.const]).join(' | ')
  if (schema.type === 'array') return `list of (${schemasIn(schema.items).map(shapeOf).join(', ')})`
  return schema.type === 'object' ? 'map' : 'text'
}

export interface Key {
  /** The path of the map that holds it, with NAME for a name of the user's. It is '' at the top. */
  under: string
  name: string
  schema: Schema
  required: boolean
}

export const pathOf = (under: string, name: string): string => (under ? `${under}.${name}` : name)

/** Every key of a JSON Schema, once for each place that it has there. */
export function keysIn(schema: Schema, under: string = ''): Key[] {
  const inner = [...schemasIn(schema.anyOf), ...schemasIn(schema.items)].flatMap((part) => keysIn(part, under))
  const named = schemasIn(schema.additionalProperties).flatMap((part) => keysIn(part, pathOf(under, 'NAME')))
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, value]) =>
    schemasIn(value).flatMap((part) => [
      { under, name, schema: part, required: schema.required?.includes(name) ?? false },
      ...keysIn(part, pathOf(under, name)),
    ]),
  )
  return [...own, ...named, ...inner]
}

function lineOf({ under, name, schema, required }: Key): string {
  const usual = typeof schema.default === 'string' ? ` (default ${JSON.stringify(schema.default)})` : ''
  return `${pathOf(under, name)}: ${shapeOf(schema)}${required ? ' (required)' : ''}${usual}`
}

/** Every key that a schema takes, a line for each. */
export const keysOf = (schema: z.ZodType): string[] => [
  ...new Set(keysIn(z.toJSONSchema(schema, { io: 'input' })).map(lineOf)),
]
