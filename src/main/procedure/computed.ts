// Set points and limits that are worked out from earlier readings.
import { z } from 'zod'
import { type Band, parseBand } from '../../shared/limit'
import { convert, formatQuantity, normaliseUnit, parseQuantity, tidy, valueIn } from '../../shared/quantity'
import type { YamlNode } from '../system/yaml'
import { type Formula, parseFormula } from './calc'
import type { NameScope, Values } from './names'

export interface Computed {
  text: string
  formula: Formula
}

export interface ComputedLimit {
  /** As it was written: "vin / 2 ± 2 %". */
  text: string
  /** Null where a value that it needs is missing, or the bounds cross. */
  band(values: Values): Band | null
}

const text = z.string().min(1, 'it must not be empty')
const formulaKeys = { calc: text, unit: text.transform(normaliseUnit).optional() }
const formulaSchema = z.strictObject(formulaKeys)
const any = z.unknown().optional()

export const isMapping = ({ value }: YamlNode): boolean =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function computedIn(node: YamlNode, keys: { calc: string; unit?: string }, wanted: string, scope: NameScope): Computed {
  const { calc, unit = wanted } = keys
  return node.read(() => {
    valueIn({ value: 1, unit }, wanted)
    const formula = parseFormula(calc, unit, scope, keys.unit === undefined)
    const inWanted = (value: number): number =>
      Number.isFinite(value) ? (convert({ value, unit }, wanted) ?? NaN) : NaN
    return { text: calc, formula: (values) => inWanted(formula(values)) }
  })
}

/** Reads `{ calc, unit }`, whose result is then given in `unit`. */
export function parseComputed(node: YamlNode, unit: string, scope: NameScope): Computed {
  return computedIn(node, node.as(formulaSchema), unit, scope)
}

function parseBound(node: YamlNode, unit: string, scope: NameScope): Computed | null {
  if (node.value === undefined) return null
  if (isMapping(node)) return parseComputed(node, unit, scope)
  const written = node.as(text)
  const value = node.read(() => valueIn(parseQuantity(written), unit))
  return { text: written, formula: () => value }
}

function spanOf(min: string | undefined, max: string | undefined): string {
  return min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`
}

function bandOf(min: number | null, max: number | null, unit: string): Band | null {
  if (Number.isNaN(min) || Number.isNaN(max) || (min ?? -Infinity) > (max ?? Infinity)) return null
  const [low, high] = [min, max].map((value) => (value === null ? undefined : formatQuantity({ value, unit })))
  return { kind: 'band', min, max, unit, text: spanOf(low, high) }
}

/** Reads `{ calc, tolerance }`, or `{ min, max }` of which either may be `{ calc }`. */
export function parseComputedLimit(node: YamlNode, unit: string, scope: NameScope): ComputedLimit {
  if (node.has('calc')) {
    const { tolerance, ...keys } = node.as(z.strictObject({ ...formulaKeys, tolerance: text }))
    const centre = computedIn(node, keys, unit, scope)
    const around = (value: number): Band => parseBand(`${formatQuantity({ value, unit })} ± ${tolerance}`, unit)
    node.get('tolerance').read(() => around(1))
    return {
      text: `${centre.text} ± ${tolerance}`,
      band: (values) => {
        const value = centre.formula(values)
        return Number.isFinite(value) ? around(tidy(value)) : null
      },
    }
  }
  node.as(z.strictObject({ min: any, max: any }))
  const [min, max] = [parseBound(node.get('min'), unit, scope), parseBound(node.get('max'), unit, scope)]
  if (!min && !max) throw node.error('This limit has no bound.', 'Give it min or max, or calc and tolerance.')
  return {
    text: spanOf(min?.text, max?.text),
    band: (values) => bandOf(min?.formula(values) ?? null, max?.formula(values) ?? null, unit),
  }
}
