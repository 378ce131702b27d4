import { z } from 'zod'
import { AGENT_TOOLS } from '../../shared/model/agent'
import type { Rich } from '../workspace/editing/rich'
import type { Brief } from './brief'
import { table } from './text'

type Schema = z.core.JSONSchema.JSONSchema

function typeOf({ type, enum: choices, anyOf, items }: Schema): string {
  if (choices) return choices.join(' or ')
  if (anyOf) return anyOf.map(typeOf).join(' or ')
  return type === 'array' ? `list of ${typeOf(items as Schema)}` : String(type)
}

function describeTool(name: string, { description, input }: { description: string; input: z.ZodType }): string {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' })
  const rows = Object.entries(properties as Record<string, Schema>).map(([key, schema]): Rich[] => {
    const meaning = [schema, schema.items as Schema | undefined, schema.anyOf?.[0]].flatMap(
      (each) => each?.description ?? [],
    )
    return [{ code: key }, typeOf(schema), required.includes(key) ? 'yes' : 'no', meaning[0] ?? '']
  })
  const inputs = rows.length ? table(['Input', 'Type', 'Required', 'Meaning'], rows) : 'It takes no input.'
  return `### \`${name}\`\n\n${description}\n\n${inputs}`
}

/** What fills HARNESS.md. */
export function harnessValues({ codeChecks, config }: Brief): Record<string, string> {
  const rows = Object.entries(codeChecks).map(([name, code]): Rich[] => [{ code: name }, { code }])
  const budgets = (['max_runs', 'max_cost', 'max_time'] as const).map((code): Rich[] => [
    { code },
    config.settings[code] ?? '',
  ])
  return {
    tools: Object.entries(AGENT_TOOLS)
      .map(([name, tool]) => describeTool(name, tool))
      .join('\n\n'),
    gates: rows.length
      ? table(['Code check', 'Command'], rows)
      : 'There was none. Ask the human to add one when there is a test to run.',
    budgets: table(['Budget', 'At set-up'], budgets),
  }
}
