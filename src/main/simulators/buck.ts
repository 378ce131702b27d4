/** What the supply and the load are told to do. */
export interface Settings {
  supplyV: number
  currentLimitA: number
  outputOn: boolean
  loadA: number
}

export interface OperatingPoint {
  inputV: number
  inputA: number
  railV: number
  loadA: number
}

export interface Defects {
  shorted: boolean
  railLow: boolean
}

export const NOMINAL_RAIL_V = 3.3
export const DEAD: OperatingPoint = { inputV: 0, inputA: 0, railV: 0, loadA: 0 }

const UNLOADED_RAIL_V = 3.312
const OUTPUT_OHMS = 0.02
const LOCKOUT_V = 4.2
const LOCKED_OUT_OHMS = 100_000
const SHORT_OHMS = 0.08
const QUIESCENT_A = 0.0035
const SWITCHING_LOSS_PER_VA = 0.01
const CONDUCTION_OHMS = 0.18

/** Quiescent loss rules at light load and conduction loss at heavy load, so efficiency peaks between them. */
function lossW(inputV: number, loadA: number): number {
  return inputV * (QUIESCENT_A + SWITCHING_LOSS_PER_VA * loadA) + CONDUCTION_OHMS * loadA ** 2
}

function resistor({ supplyV, currentLimitA }: Settings, ohms: number): OperatingPoint {
  const inputA = Math.min(supplyV / ohms, currentLimitA)
  return { ...DEAD, inputV: inputA * ohms, inputA }
}

/** Where a 3.3 V buck regulator on a current-limited supply comes to rest. */
export function steadyState(settings: Settings, { shorted, railLow }: Defects): OperatingPoint {
  const { supplyV, currentLimitA, outputOn, loadA } = settings
  if (!outputOn) return DEAD
  if (shorted) return resistor(settings, SHORT_OHMS)
  if (supplyV < LOCKOUT_V || currentLimitA < QUIESCENT_A) return resistor(settings, LOCKED_OUT_OHMS)

  const railV = UNLOADED_RAIL_V * (railLow ? 0.94 : 1) - OUTPUT_OHMS * loadA
  const inputA = (railV * loadA + lossW(supplyV, loadA)) / supplyV
  if (inputA <= currentLimitA) return { inputV: supplyV, inputA, railV, loadA }

  // A regulator draws more as its input falls, so a supply in current limit collapses to the lock-out. There the
  // regulator stops and restarts, and a meter sees the average.
  const share = Math.min(1, (LOCKOUT_V * currentLimitA) / (railV * loadA + lossW(LOCKOUT_V, loadA)))
  return { inputV: LOCKOUT_V, inputA: currentLimitA, railV: railV * share, loadA: loadA * share }
}
