import jsep from 'jsep'
import { BenchError } from '../../shared/errors'
import { convert, tidy } from '../../shared/quantity'

const MAX_FORMULA_CHARS = 1000

const OPERATORS = new Map<string, (a: number, b: number) => number>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['**', (a, b) => a ** b],
])
const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  Object.entries({
    abs: Math.abs,
    sqrt: Math.sqrt,
    min: Math.min,
    max: Math.max,
    log10: Math.log10,
    ln: Math.log,
    exp: Math.exp,
  }),
)
const ALLOWED = `Use numbers, earlier "as" names, + - * / ** and ${[...FUNCTIONS.keys()].join(', ')}.`

/** Gives NaN where a value that it needs is missing. */
export type Formula = (values: ReadonlyMap<string, number>) => number

interface Term {
  evaluate: Formula
  /** Known for a name, and for a sum of names. */
  unit: string | null
  /** What 1 of it is in unprefixed units. Not known once a number multiplies it, as that may be a conversion. */
  size: number | null
}

/** Products and quotients of these need no factor. */
const COHERENT = ['V', 'A', 'W', 'Ω', 's', 'Hz', 'F', 'H']

function sizeOf(unit: string): number | null {
  if (unit === '%') return 0.01
  return (unit && COHERENT.map((base) => convert({ value: 1, unit }, base)).find(Boolean)) || null
}

function sizeAfter(operator: string, left: number | null, right: number | null): number | null {
  if (operator === '+' || operator === '-') return left ?? right
  if (left === null || right === null || operator === '**') return null
  return operator === '*' ? left * right : left / right
}

function sharedUnit(terms: Term[], verb: string): string | null {
  const [unit = null, other] = new Set(terms.flatMap((term) => term.unit || []))
  if (!other) return unit
  const next = 'Each name holds a number in its own unit: scale one of them first.'
  throw new BenchError('input', `This ${verb} ${unit} and ${other}.`, next)
}

function compile(expression: jsep.Expression, units: ReadonlyMap<string, string>): Term {
  const node = expression as jsep.CoreExpression
  if (node.type === 'Literal' && typeof node.value === 'number') {
    const { value } = node
    return { evaluate: () => value, unit: null, size: null }
  }
  if (node.type === 'Identifier') {
    const unit = units.get(node.name)
    if (unit !== undefined) return { evaluate: (values) => values.get(node.name) ?? NaN, unit, size: sizeOf(unit) }
    throw new BenchError(
      'input',
      `No earlier action gives "${node.name}".`,
      `Add "as: ${node.name}" to the one that does.`,
    )
  }
  if (node.type === 'UnaryExpression' && (node.operator === '-' || node.operator === '+')) {
    const term = compile(node.argument, units)
    return node.operator === '-' ? { ...term, evaluate: (values) => -term.evaluate(values) } : term
  }
  const operator = node.type === 'BinaryExpression' && OPERATORS.get(node.operator)
  if (operator) {
    const [left, right] = [compile(node.left, units), compile(node.right, units)]
    const isSum = node.operator === '+' || node.operator === '-'
    return {
      evaluate: (values) => operator(left.evaluate(values), right.evaluate(values)),
      unit: isSum ? sharedUnit([left, right], 'adds or subtracts') : null,
      size: sizeAfter(node.operator, left.size, right.size),
    }
  }
  const apply = node.type === 'CallExpression' && FUNCTIONS.get(String(node.callee.name))
  if (apply && (node.arguments.length === 1 || (apply.length === 2 && node.arguments.length > 1))) {
    const terms = node.arguments.map((argument) => compile(argument, units))
    const keepsUnit = apply === Math.abs || apply === Math.min || apply === Math.max
    return {
      evaluate: (values) => apply(...terms.map(({ evaluate }) => evaluate(values))),
      unit: keepsUnit ? sharedUnit(terms, 'compares') : null,
      size: keepsUnit ? (terms.find(({ size }) => size)?.size ?? null) : null,
    }
  }
  throw new BenchError('input', 'This formula holds something that is not arithmetic.', ALLOWED)
}

/** `unit` is what the result is said to be in. `units` has the names given so far, each with its unit. */
export function parseFormula(text: string, unit: string, units: ReadonlyMap<string, string>): Formula {
  if (text.length > MAX_FORMULA_CHARS) {
    throw new BenchError('input', `A formula may be at most ${MAX_FORMULA_CHARS} characters.`, 'Split it in two.')
  }
  let tree: jsep.Expression
  try {
    tree = jsep(text)
  } catch (error) {
    throw new BenchError('input', `"${text}" is not a formula: ${(error as Error).message}.`, ALLOWED)
  }
  const { evaluate, size } = compile(tree, units)
  const wanted = sizeOf(unit)
  const factor = size && wanted ? tidy(size / wanted) : 1
  if (factor === 1) return evaluate
  const message = `"${text}" does not come out in ${unit}, since each name holds a number in its own unit.`
  throw new BenchError('input', message, `Write it as "(${text}) * ${factor}".`)
}
