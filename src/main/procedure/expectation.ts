// What a procedure expects of a reading, and what becomes of the reading.
import { z } from 'zod'
import type { Limit } from '../../shared/limit'
import type { Measurement } from '../../shared/model/run'
import { checkKeys, parseCheck } from '../instruments/actions'
import type { Check } from '../instruments/model'
import type { YamlNode } from '../system/yaml'
import { ID } from '../workspace/ids'
import { type ComputedLimit, isMapping, parseComputedLimit } from './computed'
import type { NameScope, Values, Variable } from './names'

/** A procedure's check. Where a limit is computed, `limit` or `warn` is null until the reading is taken. */
export interface Expectation extends Check {
  computed?: { limit: ComputedLimit | null; warn: ComputedLimit | null }
  requirement?: string
  /** What `as` names. */
  variable?: Variable
}

/** The key that any action takes. */
export const actionKeys = { when: z.unknown().optional() }

export const requirementKey = z
  .string()
  .regex(new RegExp(`^${ID}$`), 'it must be one id, such as REQ-002')
  .optional()

const limit = z.union([checkKeys.expect, z.record(z.string(), z.unknown())], 'it must be a limit').optional()
export const expectationKeys = { ...checkKeys, ...actionKeys, expect: limit, warn: limit, requirement: requirementKey }

export function parseExpectation(node: YamlNode, unit: string, scope: NameScope, numeric?: boolean): Expectation {
  const computedAt = (key: string): ComputedLimit | null =>
    isMapping(node.get(key)) ? parseComputedLimit(node.get(key), unit, scope) : null
  return {
    ...parseCheck(node, unit, numeric),
    computed: { limit: computedAt('expect'), warn: computedAt('warn') },
    requirement: node.get('requirement').as(requirementKey),
  }
}

type Limits = Pick<Expectation, 'limit' | 'warn' | 'computed'>

export const hasLimit = ({ limit, computed }: Limits): boolean => Boolean(limit ?? computed?.limit)

/** The same, with its computed limits worked out. One that cannot be stays null. */
export function withLimits<T extends Limits>(expectation: T, values: Values): T {
  const { limit, warn, computed } = expectation
  const known = (fixed: Limit | null, given?: ComputedLimit | null): Limit | null => given?.band(values) ?? fixed
  return { ...expectation, limit: known(limit, computed?.limit), warn: known(warn, computed?.warn) }
}

/** Adds to a reading what only its action knows. With a limit that could not be worked out, it does not pass. */
export function underExpectation(
  measurement: Measurement,
  { computed, requirement }: Pick<Expectation, 'computed' | 'requirement'>,
): Measurement {
  const named = requirement ? { ...measurement, requirement } : measurement
  if (!computed?.limit) return named
  const { text } = computed.limit
  const judged = { ...named, judged: true, limitFormula: text }
  if (measurement.limit || measurement.verdict !== 'PASS') return judged
  const reason = `Its limit, ${text}, has no value: a reading that it needs is missing, or its bounds cross.`
  return { ...judged, verdict: 'INCONCLUSIVE', marginal: false, reason }
}
