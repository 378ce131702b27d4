import type { WorkUnit } from '../../../../shared/model/wide'
import { dependentsOf } from './graph'

/**
 * Gives each unit to `pass` as soon as all that it needs has landed, `width` at a time, and again while it is evicted.
 * After a pass has thrown, those under way finish and no other begins.
 */
export function schedule(units: WorkUnit[], width: number, pass: (unit: WorkUnit) => Promise<void>): Promise<void> {
  const dependents = dependentsOf(units)
  const landed = new Set(units.filter(({ status }) => status === 'landed').map(({ id }) => id))
  const unmet = new Map(units.map((unit) => [unit, unit.needs.filter((need) => !landed.has(need)).length]))
  const isDue = (unit: WorkUnit): boolean =>
    unmet.get(unit) === 0 && unit.status !== 'landed' && unit.status !== 'failed'
  const ready = units.filter(isDue)
  const errors: unknown[] = []
  let [next, running] = [0, 0]

  const passed = (unit: WorkUnit): void => {
    if (isDue(unit)) ready.push(unit)
    for (const other of unit.status === 'landed' ? (dependents.get(unit.id) ?? []) : []) {
      unmet.set(other, (unmet.get(other) ?? 0) - 1)
      if (isDue(other)) ready.push(other)
    }
  }
  return new Promise((resolve, reject) => {
    const fill = (): void => {
      for (let unit = ready[next]; unit && running < width && errors.length === 0; unit = ready[++next]) {
        const begun = unit
        running += 1
        void pass(begun)
          .then(
            () => passed(begun),
            (error: unknown) => errors.push(error),
          )
          .then(() => {
            running -= 1
            fill()
          })
      }
      if (running === 0) return errors.length ? reject(errors[0]) : resolve()
    }
    fill()
  })
}
