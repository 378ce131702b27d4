import { POWER_ON_SETTINGS, type Circuit } from '../circuit'
import type { Settings } from '../buck'
import type { Noise } from '../noise'

type Source = Omit<Settings, 'loadA'>

/** One output of a supply. */
export interface Channel {
  settings(): Source
  adjust(change: Partial<Source>): void
  volts(): number
  amps(): number
  /** Whether it is held at its current limit. */
  limiting(): boolean
}

export function resetChannel(channel: Channel): void {
  const { supplyV, currentLimitA, outputOn } = POWER_ON_SETTINGS
  channel.adjust({ supplyV, currentLimitA, outputOn })
}

/** The output that feeds the board. */
export function wiredChannel(circuit: Circuit, noise: Noise): Channel {
  return {
    settings: () => circuit.settings,
    adjust: (change) => circuit.adjust(change),
    volts: () => Math.abs(noise(circuit.probe().inputV, 0.001)),
    amps: () => Math.abs(noise(circuit.probe().inputA, 0.00005)),
    limiting: () => circuit.settings.outputOn && circuit.probe().inputA >= 0.99 * circuit.settings.currentLimitA,
  }
}

/** An output with nothing on its terminals. */
export function openChannel(): Channel {
  let settings: Source = POWER_ON_SETTINGS
  return {
    settings: () => settings,
    adjust: (change) => void (settings = { ...settings, ...change }),
    volts: () => (settings.outputOn ? settings.supplyV : 0),
    amps: () => 0,
    limiting: () => false,
  }
}
