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

function keysIn(schema: Schema, path: string): string[] {
  const inner = [...schemasIn(schema.anyOf), ...schemasIn(schema.items)].flatMap((part) => keysIn(part, path))
  const named = schemasIn(schema.additionalProperties).flatMap((part) => keysIn(part, `${path}NAME.`))
  const own = Object.entries(schema.properties ?? {}).flatMap(([key, value]) =>
    schemasIn(value).flatMap((part) => {
      const usual = typeof part.default === 'string' ? ` (default ${JSON.stringify(part.default)})` : ''
      const required = schema.required?.includes(key) ? ' (required)' : ''
      return [`${path}${key}: ${shapeOf(part)}${required}${usual}`, ...keysIn(part, `${path}${key}.`)]
    }),
  )
  return [...new Set([...own, ...named, ...inner])]
}

/** Every key that a schema takes, a line for each. */
export const keysOf = (schema: z.ZodType): string[] => keysIn(z.toJSONSchema(schema, { io: 'input' }), '')
