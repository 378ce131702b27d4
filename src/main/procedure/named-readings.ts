// What a step's text says of its readings, without the bench that parsing its actions would need.
import type { Step } from '../../shared/model/procedure'
import type { Witness } from '../../shared/model/project'
import { YamlNode } from '../system/yaml'

const READS = ['measure', 'ask', 'calc', 'capture', 'run', 'listen']

export interface WrittenReading {
  /** The id that it names as its requirement, or ''. */
  part: string
  by: Witness | null
  /** The place of its action in the step. All in one loop have that of the loop. */
  place: number
  as: string | null
  formula: string | null
}

const textOf = (value: unknown): string | null => (typeof value === 'string' ? value : null)

function readingsIn(item: unknown, place: number): WrittenReading[] {
  if (typeof item !== 'object' || item === null) return []
  const keys = item as Record<string, unknown>
  if (Array.isArray(keys.each)) return keys.each.flatMap((inner) => readingsIn(inner, place))
  const verb = READS.find((each) => each in keys)
  if (!verb) return []
  const judged = 'expect' in keys || verb === 'run' || verb === 'listen' || (verb === 'ask' && !keys.unit && !keys.as)
  const by = judged ? (verb === 'ask' ? 'stated' : 'measured') : null
  return [{ part: textOf(keys.requirement) ?? '', by, place, as: textOf(keys.as), formula: textOf(keys.calc) }]
}

/** By the key of a step, which stands for its text. */
const known = new Map<string, WrittenReading[]>()
const MAX_KNOWN = 10_000

export function writtenReadings({ key, blocks }: Step): WrittenReading[] {
  const found = known.get(key)
  if (found) return found
  const items = blocks.flatMap(({ yaml, source }) => {
    try {
      return [YamlNode.parse(yaml, source).value].flat()
    } catch {
      // `check` reports a broken block, and no run starts with one.
      return []
    }
  })
  const readings = items.flatMap(readingsIn)
  if (known.size >= MAX_KNOWN) known.clear()
  known.set(key, readings)
  return readings
}
