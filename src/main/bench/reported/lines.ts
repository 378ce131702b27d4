// One line of the file that BENCHGATE_RESULTS names.
import { z } from 'zod'
import { describeIssue } from '../../../shared/issues'
import { type Entry, fault, idsIn, MAX_NAME_CHARS } from './entry'

export const MAX_LINE_CHARS = 65_536

const short = z.string().max(MAX_NAME_CHARS)
const requirement = z.union([short, z.array(short).max(100)], 'it must be an id, or a list of ids').nullish()
const limit = z.union([short, z.number(), z.boolean()], 'it must be a limit, such as "3.3 V ± 2 %"').nullish()

const readingLine = z.object({
  name: short.trim().min(1),
  value: z.union([z.number(), z.string(), z.boolean().transform(String), z.null()], 'it must be a number or text'),
  unit: z.string().max(50).nullish(),
  expect: limit,
  warn: limit,
  uncertainty: z
    .union([short, z.number().transform(String)])
    .optional()
    .catch(undefined),
  requirement,
})

const testLine = z.object({
  test: z.string().min(1),
  outcome: z.enum(['planned', 'passed', 'failed', 'error', 'skipped']),
  message: z.string().nullish(),
  requirement,
})

/** Other keys are passed over. These would lose a limit or a requirement that way. */
const MISTAKES: [RegExp, string][] = [
  [/^(expect\w*|limits?|min|max|low|high|lower|upper)$/i, 'expect'],
  [/^(req|requirements?)$/i, 'requirement'],
]

/** Python's json module writes these for a float that is not finite. */
const NOT_FINITE = /(?<=[{,]\s*"value"\s*:\s*)(NaN|-?Infinity)/

const limitText = (given: z.infer<typeof limit>): string | null =>
  typeof given === 'number' ? `exactly ${given}` : (given?.toString() ?? null)

/** Null for an empty line. */
export function parseLine(written: string, source: string): Entry | null {
  // `trim` also takes a byte order mark, which each of several writers may have added.
  const line = written.trim()
  const bad = (cause: string): Entry => fault(`${source}: ${cause}`)
  if (line.length > MAX_LINE_CHARS) return bad(`It is longer than ${MAX_LINE_CHARS} characters.`)
  if (line === '') return null
  if (/[\0\ufffd]/.test(line)) return bad('It is not UTF-8, or the file mixes encodings. Write all of it as UTF-8.')
  let given: unknown
  try {
    given = JSON.parse(line.replace(NOT_FINITE, 'null'))
  } catch {
    return bad(`It is not one whole JSON object: ${line.slice(0, 80)}`)
  }
  if (typeof given !== 'object' || given === null || Array.isArray(given)) return bad('It is not a JSON object.')

  for (const [pattern, meant] of MISTAKES) {
    const key = meant in given ? undefined : Object.keys(given).find((each) => pattern.test(each))
    if (key) return bad(`It has "${key}", which Benchgate does not read. Write "${meant}".`)
  }
  const { data, error } = ('outcome' in given && !('name' in given) ? testLine : readingLine).safeParse(given)
  if (error) return bad(describeIssue(`"${String(error.issues[0]?.path[0])}"`, error.issues[0]))

  const requirements = idsIn(data.requirement)
  if ('name' in data) {
    const { name, value, unit, expect, warn, uncertainty } = data
    const reading = { name, value, unit: unit ?? '', expect: limitText(expect), warn: limitText(warn) }
    return { kind: 'reading', reading: { ...reading, uncertainty, requirements, source } }
  }
  const test = { name: data.test, message: data.message ?? '', requirements, source }
  return data.outcome === 'planned'
    ? { kind: 'planned', test: { ...test, outcome: 'missing' } }
    : { kind: 'test', test: { ...test, outcome: data.outcome } }
}
