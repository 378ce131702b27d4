import type { Model } from '../instrument'
import { choiceArgument, type Commands, numberArgument, scpiInstrument, switchArgument } from '../scpi'
import { type Channel, openChannel, resetChannel, wiredChannel } from './channels'

const NAMES = ['CH1', 'CH2', 'CH3'] as const
/** DP800 Programming Guide, :APPLy. */
const MAX_V = { CH1: 32, CH2: 32, CH3: 5.3 }
const MAX_A = 3.2
const LEVEL = '[:LEVel][:IMMediate][:AMPLitude]'

type Name = (typeof NAMES)[number]

/** A DP832 whose first channel feeds the board. A command that names no channel acts on the selected one. */
export const rigol: Model = (circuit, noise) => {
  const channels = { CH1: wiredChannel(circuit, noise), CH2: openChannel(), CH3: openChannel() }
  let selected: Name = 'CH1'
  const named = (argument: string): Channel => channels[argument ? choiceArgument(argument, NAMES) : selected]
  const levels = (source: string, name: () => Name): Commands => ({
    [`${source}VOLTage${LEVEL}`]: (value) =>
      named(name()).adjust({ supplyV: numberArgument(value, 'V', MAX_V[name()]) }),
    [`${source}VOLTage${LEVEL}?`]: () => named(name()).settings().supplyV.toFixed(3),
    [`${source}CURRent${LEVEL}`]: (value) => named(name()).adjust({ currentLimitA: numberArgument(value, 'A', MAX_A) }),
    [`${source}CURRent${LEVEL}?`]: () => named(name()).settings().currentLimitA.toFixed(3),
  })

  return scpiInstrument('RIGOL TECHNOLOGIES,DP832,SIM0005,00.01.16', {
    '*RST': () => Object.values(channels).forEach(resetChannel),
    'SYSTem:REMote': () => {},
    'SYSTem:LOCal': () => {},
    'SYSTem:BEEPer[:STATe]?': () => 'OFF',
    'INSTrument[:SELect]': (name) => void (selected = choiceArgument(name, NAMES)),
    'INSTrument:NSELect': (number) => void (selected = choiceArgument(`CH${number}`, NAMES)),
    'INSTrument:NSELect?': () => selected.slice(2),
    ...levels('[SOURce:]', () => selected),
    ...levels('SOURce1:', () => 'CH1'),
    ...levels('SOURce2:', () => 'CH2'),
    ...levels('SOURce3:', () => 'CH3'),
    'OUTPut[:STATe]': (argument) => {
      const [state = '', name = ''] = argument.split(',').reverse()
      named(name).adjust({ outputOn: switchArgument(state.trim()) })
    },
    'OUTPut[:STATe]?': (name) => (named(name).settings().outputOn ? 'ON' : 'OFF'),
    'OUTPut:MODE?': (name) => (named(name).limiting() ? 'CC' : 'CV'),
    'MEASure[:VOLTage][:DC]?': (name) => named(name).volts().toFixed(4),
    'MEASure:CURRent[:DC]?': (name) => named(name).amps().toFixed(4),
    'MEASure:POWEr[:DC]?': (name) => (named(name).volts() * named(name).amps()).toFixed(3),
  })
}
