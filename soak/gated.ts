// Fuzzes the gate's reading of what a gated command sends. See docs/figures.md.
import { checkNoise, checkSpellings } from '../test/gated/properties'

export async function fuzzGate(scripts: number, seed: number): Promise<boolean> {
  if (scripts === 0) return true
  try {
    console.log('Spelled scripts:', await checkSpellings(scripts, seed))
    console.log('Noise:', await checkNoise(scripts, seed))
    return true
  } catch (error) {
    console.error(error)
    return false
  }
}
