// The arithmetic of a formula: each part's value, and the unit that it comes out in.
import type jsep from 'jsep'
import { BenchError } from '../../shared/errors'
import { convert, formatQuantity, type Quantity } from '../../shared/quantity'
import {
  depthOf,
  type NameScope,
  stdevOf,
  summarise,
  type Summary,
  type Value,
  type Values,
  type Variable,
} from './names'
import { type Dimension, dimensionOf, factorBetween, isAlike, nameOfDimension, PURE, times } from './units'

const OPERATORS = new Map<string, (a: number, b: number) => number>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['%', (a, b) => a % b],
  ['**', (a, b) => a ** b],
])
const FUNCTIONS = new Map<string, (value: number) => number>(
  Object.entries({ abs: Math.abs, sqrt: Math.sqrt, log10: Math.log10, ln: Math.log, exp: Math.exp }),
)
const STATISTICS = new Map<string, (summary: Summary) => number>([
  ['min', ({ min }) => min],
  ['max', ({ max }) => max],
  ['mean', ({ mean }) => mean],
  ['stdev', stdevOf],
  ['rms', ({ mean, squares, count }) => Math.sqrt(mean ** 2 + squares / count)],
  ['count', ({ count }) => count],
  ['first', ({ first }) => first],
  ['last', ({ last }) => last],
])
export const ALLOWED = `Use numbers, earlier "as" names, + - * / % ** and ${[...FUNCTIONS.keys(), ...STATISTICS.keys()].join(', ')}.`

export interface TermScope extends NameScope {
  /** The numbers that were written with a unit, by the identifier that stands in for each. */
  quantities: Map<string, Quantity>
}

export interface Term {
  /** Gives NaN where a value that it needs is missing. `point` overrides the latest values. */
  evaluate(values: Values, point?: ReadonlyMap<Variable, number>): Value
  /** As it is written. Known for a name, and for a sum of names. */
  unit: string | null
  /** Not known once a bare number multiplies it, since the number may be a conversion, or stand for 12 V. */
  dimension: Dimension | null
  /** The same, if all the numbers that multiply it are taken for prefixes, which 1000 and 1000000 may be. */
  prefixed: Dimension | null
  /** Where `dimension` is not known: what it would be if each bare number were a plain factor. */
  plain?: Dimension | null
  /** The names in it that stand for their latest value. */
  reads: Variable[]
  /** Set if it is a number alone. */
  literal?: Quantity
}

export const numberOf = (value: Value): number => (typeof value === 'number' ? value : NaN)
export const plainOf = ({ dimension, plain = null }: Pick<Term, 'dimension' | 'plain'>): Dimension | null =>
  dimension ?? plain
export const fault = (message: string, next: string): BenchError => new BenchError('input', message, next)

function literalOf(literal: Quantity): Term {
  const { value, unit } = literal
  const dimension = dimensionOf(unit)
  const prefixed = dimension ?? (!unit && (value === 1e3 || value === 1e6) ? PURE : null)
  return {
    evaluate: () => value,
    unit: unit || null,
    dimension,
    prefixed,
    plain: unit ? null : PURE,
    reads: [],
    literal,
  }
}

function nameOf(name: string, { names, quantities }: TermScope): Term {
  const quantity = quantities.get(name)
  if (quantity) return literalOf(quantity)
  const variable = names.get(name)
  if (!variable) throw fault(`No earlier action gives "${name}".`, `Add "as: ${name}" to the one that does.`)
  const dimension = dimensionOf(variable.unit)
  return {
    evaluate: (values, point) => point?.get(variable) ?? values.latest(name),
    unit: variable.unit,
    dimension,
    prefixed: dimension,
    reads: [variable],
  }
}

/** A number with a unit, such as `50 mV`, in the unit of what it stands beside. */
function beside(term: Term, other: Term): Term {
  if (!term.literal?.unit) return term
  const value = other.unit ? convert(term.literal, other.unit) : null
  if (value !== null) return literalOf({ value, unit: other.unit ?? '' })
  if (!other.unit && !other.dimension && !other.literal) {
    const plain = plainOf(other)
    if (plain && term.dimension && isAlike(plain, term.dimension) && factorBetween(term.dimension, plain) === 1)
      return term
    const message = `${formatQuantity(term.literal)} stands beside a value whose unit is not known.`
    throw fault(message, 'Write it as a bare number, in the unit of that value.')
  }
  if (!term.dimension || !other.dimension || !isAlike(term.dimension, other.dimension)) return term
  const scaled = term.literal.value * factorBetween(term.dimension, other.dimension)
  return { ...other, evaluate: () => scaled, reads: [] }
}

/** Terms that are added or compared, in one unit. `verb` says which, for the fault. */
export function inOneUnit(written: Term[], verb: string): { terms: Term[]; shared: Omit<Term, 'evaluate'> } {
  const model = written.find(({ literal, unit, dimension }) => !literal && (unit || dimension))
  const terms = written.map((term) =>
    beside(term, model ?? written.find(({ literal }) => !literal) ?? written.find(({ unit }) => unit) ?? term),
  )
  const next = 'Each name holds a number in its own unit: scale one of them first.'
  const [unit = null, other] = new Set(terms.flatMap((term) => term.unit || []))
  if (other) throw fault(`This ${verb} ${unit} and ${other}.`, next)
  const [dimension = null, ...rest] = terms.flatMap((term) => term.dimension ?? [])
  for (const each of rest) {
    if (!dimension || (isAlike(dimension, each) && factorBetween(each, dimension) === 1)) continue
    const [one, two] = [nameOfDimension(dimension), nameOfDimension(each)]
    if (one !== two) throw fault(`This ${verb} ${one} and ${two}.`, 'Check the formula.')
    throw fault(`This ${verb} values whose units differ by a factor of ${factorBetween(each, dimension)}.`, next)
  }
  const plain = terms.find(({ literal }) => !literal)?.plain
  return { terms, shared: { unit, dimension, prefixed: dimension, plain, reads: terms.flatMap(({ reads }) => reads) } }
}

function powerOf(base: Term, exponent: number | undefined): Omit<Term, 'evaluate' | 'reads'> {
  const dimension = base.dimension && exponent !== undefined ? times(PURE, base.dimension, exponent) : null
  return { unit: null, dimension, prefixed: dimension }
}

function operationOf(operator: string, apply: (a: number, b: number) => number, written: [Term, Term]): Term {
  const isSum = operator === '+' || operator === '-' || operator === '%'
  const sum = isSum ? inOneUnit(written, operator === '%' ? 'takes a remainder of' : 'adds or subtracts') : null
  const [left = written[0], right = written[1]] = sum?.terms ?? []
  const evaluate: Term['evaluate'] = (values, point) =>
    apply(numberOf(left.evaluate(values, point)), numberOf(right.evaluate(values, point)))
  if (sum) return { ...sum.shared, evaluate }
  const reads = [...left.reads, ...right.reads]
  if (operator === '**') return { ...powerOf(left, right.literal?.value), evaluate, reads }
  const product = (a: Dimension | null, b: Dimension | null): Dimension | null =>
    a && b && times(a, b, operator === '*' ? 1 : -1)
  const plain = product(plainOf(left), plainOf(right))
  // A divisor of 1000 may well be a resistor.
  const prefixed = product(left.prefixed, operator === '/' && right.literal ? right.dimension : right.prefixed)
  return { evaluate, reads, unit: null, dimension: product(left.dimension, right.dimension), prefixed, plain }
}

/** Gives all the points of a term. Within a loop around their own, those are the points of its current pass. */
function pointsOf(term: Term, isName: boolean, { loops = [] }: NameScope): (values: Values) => Summary | null {
  const sharedWith = (variable: Variable): number => variable.loops.filter((loop, at) => loop === loops[at]).length
  const [deepest] = term.reads.filter(depthOf).toSorted((a, b) => depthOf(b) - depthOf(a))
  if (!deepest) {
    // Its spread would be 0, and pass any limit. A name that is given twice holds only the later value.
    const message = `${term.reads[0] ? `"${term.reads[0].name}"` : 'This'} is a single value, so it has no statistic.`
    throw fault(message, 'Take it with "samples", or in a sweep or a repeat. Or name each reading, as in max(a, b).')
  }
  const isSampledHere = (variable: Variable): boolean =>
    variable.sampled && sharedWith(variable) === variable.loops.length
  if (isName && isSampledHere(deepest)) return (values) => values.samplesOf(deepest)
  const level = Math.min(sharedWith(deepest), depthOf(deepest) - 1)
  if (isName) return (values) => values.seriesOf(deepest, level).summary

  const varying = [...new Set(term.reads.filter(depthOf))].filter(
    (each) => depthOf(each) > sharedWith(each) || each.loops.at(-1) === deepest.loops.at(-1),
  )
  const unfit = varying.find((each) => each.many || isSampledHere(each) || each.loops.at(-1) !== deepest.loops.at(-1))
  if (unfit) {
    const next =
      unfit.many || isSampledHere(unfit)
        ? `Give the name alone, as in max(${unfit.name}), and calculate with the result.`
        : 'Calculate it inside the loop, give that a name with "as", and use the name here.'
    throw fault(`The points of "${unfit.name}" cannot be taken one by one in this formula.`, next)
  }
  return (values) => {
    const columns = varying.map((variable) => {
      const { points, summary } = values.seriesOf(variable, level)
      return { variable, points, summary }
    })
    const length = columns[0]?.points.length ?? 0
    if (columns.some(({ points, summary }) => !summary || points.length !== length)) return null
    const rowAt = (row: number): Map<Variable, number> =>
      new Map(columns.map(({ variable, points }) => [variable, points[row] ?? NaN]))
    return summarise(Array.from({ length }, (_, row) => numberOf(term.evaluate(values, rowAt(row)))))
  }
}

function callOf(name: string, written: jsep.Expression[], scope: TermScope): Term | null {
  const [term, ...others] = written.map((argument) => compile(argument, scope))
  if (!term) return null
  if (others.length > 0) {
    if (name !== 'min' && name !== 'max') return null
    const { terms, shared } = inOneUnit([term, ...others], 'compares')
    const evaluate: Term['evaluate'] = (values, point) =>
      Math[name](...terms.map((each) => numberOf(each.evaluate(values, point))))
    return { ...shared, evaluate }
  }
  const unitless = { unit: null, dimension: null, prefixed: null }
  const { unit, dimension, prefixed, plain, reads } = term
  const apply = FUNCTIONS.get(name)
  if (apply) {
    const units =
      name === 'abs' ? { unit, dimension, prefixed, plain } : name === 'sqrt' ? powerOf(term, 0.5) : unitless
    return { ...units, reads, evaluate: (values, point) => apply(numberOf(term.evaluate(values, point))) }
  }
  const statistic = STATISTICS.get(name)
  if (!statistic) return null
  const summaryIn = pointsOf(term, written[0]?.type === 'Identifier', scope)
  const evaluate = (values: Values): number => {
    const summary = summaryIn(values)
    return summary && (summary.count > 0 || name === 'count') ? statistic(summary) : NaN
  }
  return { ...(name === 'count' ? unitless : { unit, dimension, prefixed, plain }), reads: [], evaluate }
}

export function compile(expression: jsep.Expression, scope: TermScope): Term {
  const node = expression as jsep.CoreExpression
  if (node.type === 'Literal' && typeof node.value === 'number') return literalOf({ value: node.value, unit: '' })
  if (node.type === 'Identifier') return nameOf(node.name, scope)
  if (node.type === 'UnaryExpression' && (node.operator === '-' || node.operator === '+')) {
    const term = compile(node.argument, scope)
    if (node.operator === '+') return term
    if (term.literal) return literalOf({ ...term.literal, value: -term.literal.value })
    return { ...term, evaluate: (values, point) => -numberOf(term.evaluate(values, point)) }
  }
  const apply = node.type === 'BinaryExpression' && OPERATORS.get(node.operator)
  if (apply) return operationOf(node.operator, apply, [compile(node.left, scope), compile(node.right, scope)])
  const called = node.type === 'CallExpression' && callOf(String(node.callee.name), node.arguments, scope)
  if (called) return called
  throw fault('This formula holds something that is not arithmetic.', ALLOWED)
}
