import { z } from 'zod'
import { normaliseUnit } from '../../../shared/quantity'
import { findDevice, parseTimeMs } from '../../instruments/actions'
import type { Device } from '../../instruments/model'
import type { YamlNode } from '../../system/yaml'
import { type Expectation, expectationKeys, parseExpectation } from '../expectation'
import { declare, type NameScope } from '../names'

const DEFAULT_LISTEN = '10 s'
const MAX_FORBIDDEN = 32

export interface Listen {
  kind: 'listen'
  device: Device
  /** What the line holds: text, or with `isPattern` a regular expression whose first group is the value. */
  match: string
  isPattern: boolean
  unit: string
  /** Text that no line may hold. */
  forbid: string[]
  /** Whether what was forbidden and came before this step is left out. */
  sinceStep: boolean
  withinMs: number
  /** With `forbid`, the silence after the line that ends it early. */
  quietMs: number | null
  check: Expectation
}

const text = z.string().min(1, 'it must not be empty').max(500, 'it may have at most 500 characters')
export const listenSchema = z.strictObject({
  listen: text,
  match: z.string().min(1, 'it must not be empty').optional(),
  pattern: text.optional(),
  unit: z.string().default('').transform(normaliseUnit),
  forbid: z.union([text.transform((one) => [one]), z.array(text).min(1).max(MAX_FORBIDDEN)]).default([]),
  since: z.literal('step').optional(),
  quiet: text.optional(),
  within: text.default(DEFAULT_LISTEN),
  ...expectationKeys,
})

/** Each key that has no effect without another. */
const NEEDS = {
  unit: 'pattern',
  expect: 'pattern',
  warn: 'pattern',
  as: 'pattern',
  uncertainty: 'pattern',
  since: 'forbid',
  quiet: 'forbid',
}

function requirePattern(node: YamlNode, pattern: string): void {
  try {
    new RegExp(pattern)
  } catch (error) {
    throw node.error(`${(error as Error).message}.`, 'Correct it, and put it in single quotes.')
  }
}

export function parseListen(node: YamlNode, scope: NameScope & { devices: Device[] }): Listen {
  const { listen, match, pattern, unit, forbid, since, quiet, within } = node.as(listenSchema)
  const device = findDevice(listen, scope.devices)
  if (!device.profile) throw node.error(`${device.name} has no profile to listen with.`, 'Give it one in bench.yaml.')
  const wanted = match ?? pattern
  if (wanted === undefined || (match && pattern)) {
    throw node.error('A listen needs one line to wait for.', 'Give it "match" or "pattern". Silence cannot pass.')
  }
  const [key, needed] = Object.entries(NEEDS).find(([key, other]) => node.has(key) && !node.has(other)) ?? []
  if (key) throw node.get(key).error(`"${key}" has no effect without "${needed}".`, `Add "${needed}", or remove it.`)
  if (pattern) requirePattern(node.get('pattern'), pattern)
  const check = parseExpectation(node, unit, scope)
  if (!unit && [check.limit, check.warn].some((limit) => limit?.kind === 'band' && limit.unit)) {
    throw node.error('This listen has a limit with a unit, but no unit.', 'Add "unit": that of the number in the line.')
  }
  return {
    kind: 'listen',
    device,
    match: wanted,
    isPattern: pattern !== undefined,
    unit,
    forbid,
    sinceStep: since === 'step',
    withinMs: parseTimeMs(within),
    quietMs: quiet ? parseTimeMs(quiet) : null,
    check: check.as ? { ...check, variable: declare(scope, check.as, unit) } : check,
  }
}
