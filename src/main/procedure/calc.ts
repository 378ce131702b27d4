// Formulas and conditions, as they are written in a procedure.
import jsep from 'jsep'
import { normaliseUnit, type Quantity, tidy } from '../../shared/quantity'
import type { NameScope, Value, Values } from './names'
import { ALLOWED, compile, fault, inOneUnit, numberOf, plainOf, type Term, type TermScope } from './terms'
import { dimensionOf, factorBetween, isAlike, nameOfDimension } from './units'

const MAX_FORMULA_CHARS = 1000

jsep.addBinaryOp('or', 1)
jsep.addBinaryOp('and', 2)

const QUOTED = String.raw`"[^"]*"|'[^']*'`
const DIGITS = String.raw`(?<![\p{L}\d_.])(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?![\d.]|[eE][+-]?\d)`
/** A percent sign is a unit unless a value follows it, which makes it a remainder. */
const UNIT = String.raw`(?!(?:and|or)\b)[\p{L}°]+(?![\p{L}\d_(])|%(?=\s*(?:$|[-+*/),<>=!&|]|(?:and|or)\b))`
const QUANTITY = new RegExp(String.raw`${QUOTED}|(${DIGITS})\s*(${UNIT})`, 'gu')

const COMPARISONS = new Map<string, (a: Value, b: Value) => boolean>([
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
  ['==', (a, b) => String(a) === String(b)],
  ['!=', (a, b) => String(a) !== String(b)],
])

/** Gives NaN where a value that it needs is missing. */
export type Formula = (values: Values) => number

export interface Condition {
  text: string
  /** Null where a value that it needs is missing. */
  holds(values: Values): boolean | null
}

function parse(text: string, names: NameScope): { tree: jsep.Expression; scope: TermScope } {
  if (text.length > MAX_FORMULA_CHARS) {
    throw fault(`A formula may be at most ${MAX_FORMULA_CHARS} characters.`, 'Split it in two.')
  }
  const quantities = new Map<string, Quantity>()
  const plain = text.replace(QUANTITY, (whole, digits?: string, unit: string = '') => {
    if (digits === undefined) return whole
    if (names.names.has(unit) && !dimensionOf(unit))
      throw fault(`"${whole}" lacks an operator.`, 'Write * to multiply.')
    // No name can begin with a dollar sign.
    const standIn = `$${quantities.size}`
    quantities.set(standIn, { value: Number(digits), unit: normaliseUnit(unit) })
    return standIn
  })
  try {
    return { tree: jsep(plain), scope: { ...names, quantities } }
  } catch (error) {
    throw fault(`"${text}" is not a formula: ${(error as Error).message}.`, ALLOWED)
  }
}

/** Throws if the names in a formula contradict the unit that its result is said to be in. */
function requireUnit(text: string, { dimension, prefixed }: Term, unit: string): void {
  const wanted = dimensionOf(unit)
  if (!wanted) return
  // Volts times amperes times 1000 is a power, whatever the 1000 is for. Volts times 1000 may be the current in a shunt.
  const isElectrical = ['V', 'A', 'W', 'Ω'].includes(nameOfDimension(wanted))
  const isProduct = prefixed && prefixed.powers.filter(Boolean).length > 1
  const found = dimension ?? (isElectrical && isProduct ? prefixed : null)
  if (found && !isAlike(found, wanted)) {
    throw fault(
      `"${text}" comes out as ${nameOfDimension(found)}, not as ${unit}.`,
      'Correct the unit, or the formula.',
    )
  }
  const factor = dimension ? factorBetween(dimension, wanted) : 1
  if (factor === 1) return
  const message = `"${text}" does not come out in ${unit}, since each name holds a number in its own unit.`
  throw fault(message, `Write it as "(${text}) * ${factor}".`)
}

/** A share of a reading in mA must not be taken for amperes because nobody said what it is in. */
function requireSameSize(text: string, term: Term, unit: string): void {
  const [plain, wanted] = [plainOf(term), dimensionOf(unit)]
  if (!plain || !wanted || !isAlike(plain, wanted) || factorBetween(plain, wanted) === 1) return
  const message = `"${text}" would be taken to be in ${unit}, but its names are in another unit.`
  throw fault(message, 'Say what the result is in, with "unit" beside "calc".')
}

/** `unit` is what the result is said to be in, or with `assumed`, what it is taken to be in. */
export function parseFormula(text: string, unit: string, names: NameScope, assumed: boolean = false): Formula {
  const { tree, scope } = parse(text, names)
  const term = compile(tree, scope)
  if (assumed && !term.literal) requireSameSize(text, term, unit)
  requireUnit(text, term, unit)
  return (values) => tidy(numberOf(term.evaluate(values)))
}

/** One side of `==` or `!=`, if it is a word: in quotes, or bare where it is one of the other side's keys. */
function wordIn(side: jsep.Expression, other: jsep.Expression, { names }: TermScope): string | null {
  const node = side as jsep.CoreExpression
  const variable = other.type === 'Identifier' ? names.get(String(other.name)) : undefined
  const quoted = node.type === 'Literal' && typeof node.value === 'string' ? node.value : null
  const word = quoted ?? (node.type === 'Identifier' && variable?.keys && !names.has(node.name) ? node.name : null)
  if (!variable || (word === null && !(variable.keys && node.type === 'Literal'))) return null
  const written = word ?? String(node.raw)
  // A misspelt word would never be equal, and so would leave a test out unnoticed.
  if (variable.unit)
    throw fault(`"${variable.name}" is in ${variable.unit}, and is no word.`, 'Compare it with a number.')
  if (!variable.keys || variable.keys.includes(written)) return written
  throw fault(`"${variable.name}" is never ${written}.`, `Compare it with ${variable.keys.join(' or ')}.`)
}

function compileCondition(expression: jsep.Expression, scope: TermScope): Condition['holds'] {
  const node = expression as jsep.CoreExpression
  const operator = node.type === 'BinaryExpression' ? node.operator : ''
  if (node.type === 'BinaryExpression' && ['and', '&&', 'or', '||'].includes(operator)) {
    const sides = [compileCondition(node.left, scope), compileCondition(node.right, scope)]
    const decisive = operator === 'or' || operator === '||'
    return (values) => {
      const found = sides.map((side) => side(values))
      return found.includes(decisive) ? decisive : found.includes(null) ? null : !decisive
    }
  }
  const compare = COMPARISONS.get(operator)
  if (node.type !== 'BinaryExpression' || !compare) {
    throw fault('This is not a condition.', 'Compare two values, as in "vout > 3 V" or "fan == yes".')
  }
  const isEquality = operator === '==' || operator === '!='
  const termOf = (side: jsep.Expression, other: jsep.Expression): Term => {
    const word = isEquality ? wordIn(side, other, scope) : null
    if (word === null) return compile(side, scope)
    return { evaluate: () => word, unit: null, dimension: null, prefixed: null, reads: [] }
  }
  const { terms } = inOneUnit([termOf(node.left, node.right), termOf(node.right, node.left)], 'compares')
  return (values) => {
    const [left = NaN, right = NaN] = terms.map(({ evaluate }) => {
      const value = evaluate(values)
      return isEquality && typeof value === 'string' ? value : tidy(numberOf(value))
    })
    const isKnown = [left, right].every((value) => typeof value === 'string' || Number.isFinite(value))
    return isKnown ? compare(left, right) : null
  }
}

export function parseCondition(text: string, names: NameScope): Condition {
  const { tree, scope } = parse(text, names)
  return { text, holds: compileCondition(tree, scope) }
}
