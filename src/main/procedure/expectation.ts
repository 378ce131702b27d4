// What a procedure expects of a reading, and what becomes of the reading.
import { z } from 'zod'
import type { BenchError } from '../../shared/errors'
import type { Limit } from '../../shared/limit'
import type { Measurement } from '../../shared/model/run'
import { tidy } from '../../shared/quantity'
import { parseUncertainty, type Uncertainty, uncertaintyOf } from '../../shared/uncertainty'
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
export const guardBandKey = z.stringbool('it must be true or false').default(false)
export const expectationKeys = {
  ...checkKeys,
  ...actionKeys,
  expect: limit,
  warn: limit,
  requirement: requirementKey,
  uncertainty: z.string('it must be an amount, such as 0.05 % + 2 mV').optional(),
  guard_band: guardBandKey,
}

/** Refuses a guard band that has no width, or that no reading could pass. */
export function requireGuardable(node: YamlNode, name: string, check: Limits & Pick<Check, 'uncertainty'>): void {
  const { limit, uncertainty } = check
  const fault = (cause: string, next: string): BenchError =>
    node.get('guard_band').error(`${name} cannot have a guard band: ${cause}.`, next)
  if (!hasLimit(check) || limit?.kind === 'text') throw fault('it has no limit on a number', 'Give it "expect".')
  if (!uncertainty) throw fault('no uncertainty gives its width', 'Give it "uncertainty", here or in bench.yaml.')
  if (!limit || limit.min === null || limit.max === null) return
  const width = uncertaintyOf(uncertainty, { value: (limit.min + limit.max) / 2, unit: limit.unit }) ?? 0
  if (2 * width > tidy(limit.max - limit.min)) {
    throw fault(`±(${uncertainty.text}) leaves nothing of ${limit.text}`, 'Use a better instrument, or a wider limit.')
  }
}

/** `stated` is the instrument's uncertainty, which the action's own takes the place of. */
export function parseExpectation(
  node: YamlNode,
  unit: string,
  scope: NameScope,
  numeric?: boolean,
  stated?: Uncertainty,
): Expectation {
  const computedAt = (key: string): ComputedLimit | null =>
    isMapping(node.get(key)) ? parseComputedLimit(node.get(key), unit, scope) : null
  const own = node.get('uncertainty').as(expectationKeys.uncertainty)
  const check = {
    ...parseCheck(node, unit, numeric),
    computed: { limit: computedAt('expect'), warn: computedAt('warn') },
    requirement: node.get('requirement').as(requirementKey),
    uncertainty: own === undefined ? stated : node.get('uncertainty').read(() => parseUncertainty(own, unit)),
    guarded: node.get('guard_band').as(guardBandKey),
  }
  if (check.guarded) requireGuardable(node, 'This reading', check)
  return check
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
