import { z } from 'zod'
import { SIZES, type WorkUnit } from '../../../../shared/model/wide'
import { YamlNode } from '../../../system/yaml'

export const UNITS_FILE = 'WORK_UNITS.yaml'
const MAX_UNITS = 1000

const id = z
  .string()
  .regex(/^[a-z0-9]+([_-][a-z0-9]+)*$/i, 'must be letters and digits, joined by dashes')
  .max(60)
const needs = z.union([z.array(z.string()), z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean))])
const schema = z.strictObject({
  version: z.literal('1', 'must be 1; a later one needs a newer Benchgate').optional(),
  units: z
    .array(
      z.strictObject({
        id,
        title: z.string().optional(),
        task: z.string().trim().min(1, 'must say what to do'),
        size: z.string().toLowerCase().pipe(z.enum(SIZES)).default('small'),
        needs: needs.default([]),
      }),
    )
    .min(1, 'must list at least one unit')
    .max(MAX_UNITS, `may list at most ${MAX_UNITS} units`),
})

export function dependentsOf(units: WorkUnit[]): Map<string, WorkUnit[]> {
  const dependents = new Map(units.map((unit): [string, WorkUnit[]] => [unit.id, []]))
  for (const unit of units) for (const need of unit.needs) dependents.get(need)?.push(unit)
  return dependents
}

/** Each remaining unit depends on another remaining unit, so following the dependencies must reach a cycle. */
function cycleAmong(left: Map<string, WorkUnit>): string[] {
  const trail = new Set<string>()
  let [at = ''] = left.keys()
  while (!trail.has(at)) {
    trail.add(at)
    at = left.get(at)?.needs.find((need) => left.has(need)) ?? ''
  }
  return [...[...trail].slice([...trail].indexOf(at)), at]
}

/** The units in an order that they can be done in. */
export function parseGraph(text: string): WorkUnit[] {
  const root = YamlNode.parse(text, { file: UNITS_FILE, line: 1 })
  const units = root.as(schema).units.map((unit): WorkUnit => ({
    ...unit,
    title: unit.title || unit.id,
    needs: [...new Set(unit.needs)],
    layer: 0,
    status: 'waiting',
    pass: 1,
    forgiven: 0,
    stages: [],
    evictions: [],
    commit: null,
    iteration: null,
  }))
  const nodeOf = (name: string): YamlNode => root.get('units').get(units.findLastIndex((unit) => unit.id === name))
  const left = new Map(units.map((unit) => [unit.id, unit]))
  // Each id names a branch, and Windows does not tell letter case apart.
  const taken = new Set<string>()
  for (const unit of units) {
    if (taken.has(unit.id.toLowerCase())) throw nodeOf(unit.id).error(`Two units are called ${unit.id}.`, 'Rename one.')
    taken.add(unit.id.toLowerCase())
    const unknown = unit.needs.find((need) => !left.has(need))
    if (unknown)
      throw nodeOf(unit.id).get('needs').error(`${unit.id} needs ${unknown}, which is no unit.`, 'Correct the id.')
  }

  const dependents = dependentsOf(units)
  const unmet = new Map(units.map((unit) => [unit, unit.needs.length]))
  const ordered = units.filter((unit) => unit.needs.length === 0)
  for (const unit of ordered) {
    left.delete(unit.id)
    for (const next of dependents.get(unit.id) ?? []) {
      next.layer = Math.max(next.layer, unit.layer + 1)
      unmet.set(next, (unmet.get(next) ?? 0) - 1)
      if (unmet.get(next) === 0) ordered.push(next)
    }
  }
  if (left.size === 0) return ordered
  const cycle = cycleAmong(left)
  throw nodeOf(cycle[0] ?? '')
    .get('needs')
    .error(`The units form a cycle: ${cycle.join(' needs ')}.`, 'Remove one of these needs.')
}
