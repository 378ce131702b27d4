// Where the schemas' complaints become sentences. A schema's own message comes first.
import { z } from 'zod'
import { adviseChoice } from './nearest-word'

const TYPES: Record<string, string> = {
  string: 'a single value, not a list or a group of keys',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a group of keys, each with its value',
  record: 'a group of keys, each with its value',
}

const oneOf = (values: readonly unknown[]): string => `${values.length > 1 ? 'one of ' : ''}${values.join(', ')}`

function bound(origin: string, side: 'least' | 'most', size: number | bigint, inclusive = true): string {
  const items = { string: 'characters', array: 'entries', set: 'entries' }[origin]
  if (items) return side === 'least' && size === 1 ? 'must not be empty' : `must have at ${side} ${size} ${items}`
  return `must be ${inclusive ? `at ${side}` : side === 'least' ? 'more than' : 'less than'} ${size}`
}

function adviceOn({ keys: [stray = ''], inst }: z.core.$ZodRawIssue<z.core.$ZodIssueUnrecognizedKeys>): string {
  return inst instanceof z.core.$ZodObject ? adviseChoice(stray, Object.keys(inst._zod.def.shape)) : 'Leave it out.'
}

function demandOf(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'must be given' : `must be ${TYPES[issue.expected] ?? 'of another kind'}`
    case 'too_small':
      return bound(issue.origin, 'least', issue.minimum, issue.inclusive)
    case 'too_big':
      return bound(issue.origin, 'most', issue.maximum, issue.inclusive)
    case 'invalid_value':
      return `must be ${oneOf(issue.values)}`
    case 'not_multiple_of':
      return `must be a multiple of ${issue.divisor}`
    case 'unrecognized_keys':
      return `must not have "${issue.keys[0]}". ${adviceOn(issue)}`
    case 'invalid_key':
    case 'invalid_element':
      return issue.issues[0]?.message ?? 'must have another form'
    case 'invalid_union':
      return (
        [...new Set(issue.errors.flatMap(([first]) => (first?.path.length === 0 ? first.message : [])))].join(
          ', or ',
        ) || 'must have another form'
      )
    default:
      return 'must have another form'
  }
}

z.config({ customError: demandOf })

/** As in `"baud" is not right: it must be a whole number.` */
export function describeIssue(name: string, issue: z.core.$ZodIssue | undefined): string {
  const cause = issue?.message.replace(/^(?=must |may |holds )/, 'it ').replace(/\.$/, '')
  return `${name} is not right${cause ? `: ${cause}` : ''}.`
}

const isOtherForm = ({ code, path }: z.core.$ZodIssue): boolean =>
  path.length === 0 && (code === 'invalid_type' || code === 'invalid_value')

/** The first key that does not belong, also in the form of a union that fits best, and which keys do. */
export function strayKeyIn(issues: z.core.$ZodIssue[]): { path: PropertyKey[]; key: string; advice: string } | null {
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys') {
      const [key = ''] = issue.keys
      return { path: issue.path, key, advice: issue.message.replace(`must not have "${key}". `, '') }
    }
    const forms = issue.code === 'invalid_union' ? issue.errors.filter((each) => !each.some(isOtherForm)) : []
    const inner = strayKeyIn(forms.toSorted((a, b) => a.length - b.length)[0] ?? [])
    if (inner) return { ...inner, path: [...issue.path, ...inner.path] }
  }
  return null
}
