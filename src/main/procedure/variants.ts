// Limits and set points that differ by product variant: `expect: { by_variant: { A: 3.3 V ± 2 %, B: 5 V ± 2 % } }`.
import { BenchError, type Source } from '../../shared/errors'
import type { Variants } from '../../shared/model/lot'
import type { Step } from '../../shared/model/procedure'
import { YamlNode } from '../system/yaml'
import { isMapping } from './computed'

const KEY = 'by_variant'
const MAY_VARY = ['expect', 'warn', 'to']
const VERBS = ['as', 'measure', 'set', 'sweep', 'calc', 'ask', 'figure', 'capture', 'listen', 'run']
const MAX_VARIANTS = 64
const EXAMPLE = `Write it like expect: { ${KEY}: { A: 3.3 V ± 2 %, B: 5 V ± 2 % } }.`

interface Choice {
  /** "rail: expect" */
  what: string
  /** What stands for each variant. */
  options: Record<string, unknown>
  source: Source
}

/** `node`'s value, with what `pick` gives in the place of each choice. */
function replaced(node: YamlNode, pick: (choice: Choice) => unknown, path: string[] = [], subject = ''): unknown {
  const { value, source } = node
  if (Array.isArray(value)) return value.map((_, index) => replaced(node.get(index), pick, path, subject))
  if (!isMapping(node)) return value
  const keys = Object.keys(value as object)
  const from = path.findIndex((key) => MAY_VARY.includes(key))
  if (!node.has(KEY)) {
    const own = from < 0 && VERBS.map((verb) => node.get(verb).value).find(Boolean)
    const inner = (key: string): unknown => replaced(node.get(key), pick, [...path, key], own ? String(own) : subject)
    return Object.fromEntries(keys.map((key) => [key, inner(key)]))
  }
  if (from < 0) throw node.error(`Only ${MAY_VARY.join(', ')} can differ by variant.`, EXAMPLE)
  const options = (isMapping(node.get(KEY)) ? node.get(KEY).value : {}) as Choice['options']
  const names = Object.keys(options)
  if (keys.length > 1 || names.length === 0 || names.some((name) => !options[name])) {
    throw node.error(`"${KEY}" must stand alone, and give a value for each variant.`, EXAMPLE)
  }
  if (names.length > MAX_VARIANTS)
    throw node.error(`There may be at most ${MAX_VARIANTS} variants.`, 'Split the project.')
  return pick({ what: `${subject}: ${path.slice(from).join(' ')}`, options, source })
}

/** A block as it reads for one variant. */
export function forVariant(block: YamlNode, variant: string | undefined): YamlNode {
  if (!JSON.stringify(block.value).includes(KEY)) return block
  return block.withValue(
    replaced(block, ({ options, source }) => {
      if (variant !== undefined && Object.hasOwn(options, variant)) return options[variant]
      const [message, next] =
        variant === undefined
          ? ['Only a validation can differ by variant.', 'Give a value that suits every variant.']
          : [`This gives nothing for the variant "${variant}".`, `Name the same variants in each ${KEY}.`]
      throw new BenchError('input', message, next, source)
    }),
  )
}

function choicesIn({ blocks }: Step): Choice[] {
  const choices: Choice[] = []
  for (const { yaml, source } of blocks.filter((block) => block.yaml.includes(KEY))) {
    try {
      replaced(YamlNode.parse(yaml, source), (choice) => choices.push(choice))
    } catch {
      // `check` reports a broken block, and no run starts with one.
    }
  }
  return choices
}

const textOf = (value: unknown): string =>
  typeof value === 'object' && value !== null
    ? `{ ${Object.entries(value)
        .map(([key, inner]) => `${key}: ${textOf(inner)}`)
        .join(', ')} }`
    : String(value)

/** The variants that a validation names, and all that differs between them. */
export function variantsOf(steps: Step[]): Variants {
  const found = steps.flatMap((step, index) => choicesIn(step).map((choice) => ({ ...choice, step: index + 1 })))
  const names = [...new Set(found.flatMap(({ options }) => Object.keys(options)))]
  const differences = found.map(({ step, what, options }) => ({
    step,
    what,
    values: names.map((name) => textOf(options[name])),
  }))
  return { names, differences }
}

/** Each way that some steps can read: once for each variant, or once with none. */
export function eachVariant(steps: Step[]): (string | undefined)[] {
  const { names } = variantsOf(steps)
  return names.length ? names : [undefined]
}
