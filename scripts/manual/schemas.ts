// The JSON Schemas for editors, from the zod schemas that Benchgate itself reads with.
import { z } from 'zod'
import { FILE_SCHEMAS } from '../../src/main/app/reference/schemas'
import { keysIn } from '../../src/main/app/reference/keys'
import { meaningOf } from './keys'

type Json = Record<string, unknown>

/** Benchgate reads every value as text, but an editor reads `9600` as a number, `true` as a boolean and a blank as null. */
function asEditorsRead({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: Json }): void {
  const node = jsonSchema
  // Editors do not all know Unicode classes, and JSON Schema has no flag for letter case.
  delete node.pattern
  delete node.format
  delete node.propertyNames
  if (node.const === '1') node.enum = ['1', 1]
  if (node.const === '1') delete node.const
  if (node.type === 'string') node.type = node.enum || node.const ? undefined : ['string', 'number', 'boolean']

  // What is prepared before it is read is a map that may be one word, or a setting that may be left blank.
  const { def } = (zodSchema as z.core.$ZodTypes)._zod
  if (def.type !== 'pipe' || def.in._zod.def.type !== 'transform') return
  const inner = { ...node }
  for (const key of Object.keys(node)) delete node[key]
  node.anyOf = [inner, { type: def.out._zod.def.type === 'optional' ? 'null' : 'string' }]
}

export function schemaFiles(): Record<string, string> {
  const write = (name: string, schema: z.ZodType): string => {
    const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7', override: asEditorsRead })
    for (const key of keysIn(json)) key.schema.description = meaningOf(name, key)?.replace(/\[(.+?)\]\(.+?\)/g, '$1')
    const title = name === 'profile' ? 'A Benchgate device profile' : `Benchgate's ${name}.yaml`
    return `${JSON.stringify({ title, ...json }, null, 2)}\n`
  }
  return Object.fromEntries(
    Object.entries(FILE_SCHEMAS).map(([name, schema]) => [`${name}.schema.json`, write(name, schema)]),
  )
}
