import type { Model } from '../instrument'

const FRAME_MS = 10

/** A data logger on both sides of the board. It streams as an Arduino sketch would, and takes no commands. */
export const logger: Model = (circuit, noise) => {
  function line(): string {
    const { inputV, inputA, railV, loadA } = circuit.probe()
    const readings = {
      vin: noise(inputV, 0.002),
      iin: noise(inputA, 0.0002),
      rail: noise(railV, 0.001),
      load: noise(loadA, 0.0002),
    }
    return Object.entries(readings)
      .map(([name, value]) => `${name}:${value.toFixed(4)}`)
      .join()
  }
  return Object.assign(() => {}, { stream: { everyMs: FRAME_MS, line } })
}
