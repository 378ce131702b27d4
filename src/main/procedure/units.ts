// The dimension and the size of a unit, to follow both through products and quotients.
import { convert, tidy } from '../../shared/quantity'

export interface Dimension {
  /** The powers of volts, amperes, seconds and kelvins. */
  powers: number[]
  /** What 1 of it is in unprefixed units. */
  size: number
}

export const PURE: Dimension = { powers: [0, 0, 0, 0], size: 1 }

/** A unit that is not here is taken at its word. */
const UNITS: [name: string, powers: number[], size?: number][] = [
  ['V', [1, 0, 0, 0]],
  ['A', [0, 1, 0, 0]],
  ['W', [1, 1, 0, 0]],
  ['Ω', [1, -1, 0, 0]],
  ['S', [-1, 1, 0, 0]],
  ['s', [0, 0, 1, 0]],
  ['Hz', [0, 0, -1, 0]],
  ['F', [-1, 1, 1, 0]],
  ['H', [1, -1, 1, 0]],
  ['J', [1, 1, 1, 0]],
  ['°C', [0, 0, 0, 1]],
  ['K', [0, 0, 0, 1]],
  ['VA', [1, 1, 0, 0]],
  ['Ah', [0, 1, 1, 0], 3600],
  ['Wh', [1, 1, 1, 0], 3600],
  ['%', PURE.powers, 0.01],
  ['ppm', PURE.powers, 1e-6],
]

export function times(left: Dimension, right: Dimension, exponent: number = 1): Dimension {
  return {
    powers: left.powers.map((power, index) => power + exponent * (right.powers[index] ?? 0)),
    size: left.size * right.size ** exponent,
  }
}

/** Null for a unit that is not known, and for none. */
export function dimensionOf(unit: string): Dimension | null {
  const slash = unit.lastIndexOf('/')
  if (slash >= 0) {
    const [above, below] = [dimensionOf(unit.slice(0, slash)), dimensionOf(unit.slice(slash + 1))]
    return above && below && times(above, below, -1)
  }
  for (const [name, powers, size = 1] of unit ? UNITS : []) {
    const factor = convert({ value: 1, unit }, name)
    if (factor) return { powers, size: size * factor }
  }
  return null
}

export const isAlike = (a: Dimension, b: Dimension): boolean =>
  a.powers.every((power, index) => power === b.powers[index])

/** What a number in one unit is multiplied by to be in the other. */
export const factorBetween = (from: Dimension, to: Dimension): number => tidy(from.size / to.size)

/** The unprefixed unit of a dimension, as an engineer would write it. */
export function nameOfDimension(dimension: Dimension): string {
  if (isAlike(dimension, PURE)) return 'a plain ratio'
  const named = UNITS.find(([, powers]) => isAlike(dimension, { powers, size: 1 }))
  if (named) return named[0]
  return ['V', 'A', 's', 'K']
    .map((base, index) => ({ base, power: dimension.powers[index] }))
    .flatMap(({ base, power }) => (power ? `${base}${power === 1 ? '' : `^${power}`}` : []))
    .join('·')
}
