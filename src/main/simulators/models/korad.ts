import type { Model, Response } from '../instrument'
import { wiredChannel } from './channels'

const MAX_V = 31
const MAX_A = 5.1
const [CONSTANT_VOLTAGE, BEEP, OUTPUT] = [1 << 0, 1 << 4, 1 << 6]
const COMMAND = /\*IDN\?|STATUS\?|[VI](?:SET|OUT)1\?|[VI]SET1:\d+\.?\d*|OUT[01]/g

/** A KA3005P that feeds the board. It ends nothing that it says, and ignores what it does not take. */
export const korad: Model = (circuit, noise) => {
  const channel = wiredChannel(circuit, noise)
  const volts = (value: number): string => value.toFixed(2).padStart(5, '0')

  function obey(command: string): Response {
    const { supplyV, currentLimitA, outputOn } = channel.settings()
    const [header, value] = command.split(':')
    switch (header) {
      case '*IDN?':
        return 'KORAD KA3005P V5.8 SN:SIM00008'
      case 'STATUS?':
        return String.fromCharCode(BEEP | (channel.limiting() ? 0 : CONSTANT_VOLTAGE) | (outputOn ? OUTPUT : 0))
      case 'VSET1?':
        return volts(supplyV)
      case 'ISET1?':
        return currentLimitA.toFixed(3)
      case 'VOUT1?':
        return volts(channel.volts())
      case 'IOUT1?':
        return channel.amps().toFixed(3)
      case 'VSET1':
        return channel.adjust(Number(value) <= MAX_V ? { supplyV: Number(value) } : {})
      case 'ISET1':
        return channel.adjust(Number(value) <= MAX_A ? { currentLimitA: Number(value) } : {})
      default:
        return channel.adjust({ outputOn: command === 'OUT1' })
    }
  }

  return Object.assign((text: string) => (text.match(COMMAND) ?? []).map(obey).join(''), { unterminated: true })
}
