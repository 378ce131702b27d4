import { NOMINAL_RAIL_V } from '../buck'
import type { Model } from '../instrument'

const MAX_LOAD_A = 1.5
const POWER_GOOD_SHARE = 0.9
const AMBIENT_C = 24
const RISE_C_PER_W = 55

/**
 * The test port of a regulator board with a programmable load. It is powered from USB, so it answers whether or
 * not the rail is up, and it answers every line.
 */
export const board: Model = (circuit, noise) => {
  function setLoad(text: string): string {
    if (!/^\d+(\.\d+)?$/.test(text) || Number(text) > MAX_LOAD_A) return `ERR load is 0 to ${MAX_LOAD_A} A`
    circuit.adjust({ loadA: Number(text) })
    return 'OK'
  }

  return (line) => {
    const { inputV, inputA, railV, loadA } = circuit.probe()
    switch (line) {
      case 'ID?':
        return 'BUCK33,SIM0003,1.0'
      case 'LOAD?':
        return circuit.settings.loadA.toFixed(3)
      case 'PGOOD?':
        return railV >= NOMINAL_RAIL_V * POWER_GOOD_SHARE ? '1' : '0'
      case 'TEMP?':
        return noise(AMBIENT_C + RISE_C_PER_W * (inputV * inputA - railV * loadA), 0.1).toFixed(1)
      default:
        return line.startsWith('LOAD ') ? setLoad(line.slice('LOAD '.length)) : 'ERR unknown command'
    }
  }
}
