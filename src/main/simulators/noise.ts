import { createHash } from 'node:crypto'

/** Gives a value with normally distributed noise added. */
export type Noise = (value: number, sigma: number) => number

/** The same seed gives the same noise. It is cut off at three sigma, so that a healthy bench never fails by chance. */
export function seededNoise(seed: string): Noise {
  let draws = 0
  return (value, sigma) => {
    const bits = createHash('sha256').update(`${seed}:${draws++}`).digest()
    const uniform = (offset: number): number => (bits.readUInt32BE(offset) + 1) / 2 ** 32
    // The Box-Muller transform.
    const normal = Math.sqrt(-2 * Math.log(uniform(0))) * Math.cos(2 * Math.PI * uniform(4))
    return value + sigma * Math.max(-3, Math.min(3, normal))
  }
}
