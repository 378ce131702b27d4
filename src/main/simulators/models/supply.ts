import { POWER_ON_SETTINGS } from '../circuit'
import type { Model } from '../instrument'
import { numberArgument, scpiInstrument, switchArgument } from '../scpi'

const MAX_V = 30
const MAX_A = 3
const VOLTAGE = '[SOURce:]VOLTage[:LEVel][:IMMediate][:AMPLitude]'
const CURRENT = '[SOURce:]CURRent[:LEVel][:IMMediate][:AMPLitude]'

/** A 30 V, 3 A bench supply that feeds the board. */
export const supply: Model = (circuit, noise) =>
  scpiInstrument('Benchgate,SIM-SUPPLY,SIM0001,1.0', {
    '*RST': () => circuit.adjust({ ...POWER_ON_SETTINGS, loadA: circuit.settings.loadA }),
    [VOLTAGE]: (value) => circuit.adjust({ supplyV: numberArgument(value, 'V', MAX_V) }),
    [`${VOLTAGE}?`]: () => circuit.settings.supplyV.toFixed(3),
    [CURRENT]: (value) => circuit.adjust({ currentLimitA: numberArgument(value, 'A', MAX_A) }),
    [`${CURRENT}?`]: () => circuit.settings.currentLimitA.toFixed(3),
    'OUTPut[:STATe]': (value) => circuit.adjust({ outputOn: switchArgument(value) }),
    'OUTPut[:STATe]?': () => (circuit.settings.outputOn ? '1' : '0'),
    'MEASure[:SCALar]:VOLTage[:DC]?': () => Math.abs(noise(circuit.probe().inputV, 0.001)).toFixed(3),
    'MEASure[:SCALar]:CURRent[:DC]?': () => Math.abs(noise(circuit.probe().inputA, 0.00005)).toFixed(5),
  })
