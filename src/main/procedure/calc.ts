import jsep from 'jsep'
import { BenchError } from '../../shared/errors'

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
}

function compile(expression: jsep.Expression, units: ReadonlyMap<string, string>): Term {
  const node = expression as jsep.CoreExpression
  if (node.type === 'Literal' && typeof node.value === 'number') {
    const { value } = node
    return { evaluate: () => value, unit: null }
  }
  if (node.type === 'Identifier') {
    const unit = units.get(node.name)
    if (unit !== undefined) return { evaluate: (values) => values.get(node.name) ?? NaN, unit }
    throw new BenchError(
      'input',
      `No earlier action gives "${node.name}".`,
      `Add "as: ${node.name}" to the one that does.`,
    )
  }
  if (node.type === 'UnaryExpression' && (node.operator === '-' || node.operator === '+')) {
    const { evaluate, unit } = compile(node.argument, units)
    return { evaluate: node.operator === '-' ? (values) => -evaluate(values) : evaluate, unit }
  }
  const operator = node.type === 'BinaryExpression' && OPERATORS.get(node.operator)
  if (operator) {
    const [left, right] = [compile(node.left, units), compile(node.right, units)]
    const isSum = node.operator === '+' || node.operator === '-'
    if (isSum && left.unit && right.unit && left.unit !== right.unit) {
      const message = `This adds or subtracts ${left.unit} and ${right.unit}.`
      throw new BenchError('input', message, 'Each name holds a number in its own unit: scale one of them first.')
    }
    const unit = isSum ? (left.unit ?? right.unit) : null
    return { evaluate: (values) => operator(left.evaluate(values), right.evaluate(values)), unit }
  }
  const apply = node.type === 'CallExpression' && FUNCTIONS.get(String(node.callee.name))
  if (apply && (node.arguments.length === 1 || (apply.length === 2 && node.arguments.length > 1))) {
    const terms = node.arguments.map((argument) => compile(argument, units))
    return { evaluate: (values) => apply(...terms.map(({ evaluate }) => evaluate(values))), unit: null }
  }
  throw new BenchError('input', 'This formula holds something that is not arithmetic.', ALLOWED)
}

/** `units` has the names given so far, each with its unit. */
export function parseFormula(text: string, units: ReadonlyMap<string, string>): Formula {
  if (text.length > MAX_FORMULA_CHARS) {
    throw new BenchError('input', `A formula may be at most ${MAX_FORMULA_CHARS} characters.`, 'Split it in two.')
  }
  let tree: jsep.Expression
  try {
    tree = jsep(text)
  } catch (error) {
    throw new BenchError('input', `"${text}" is not a formula: ${(error as Error).message}.`, ALLOWED)
  }
  return compile(tree, units).evaluate
}
