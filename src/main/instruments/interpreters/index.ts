import { isModbusTcp } from '../connection'
import type { Device, Profile } from '../model'
import { BinaryInterpreter } from './binary'
import { BusInterpreter, type Selecting } from './bus'
import { CodecInterpreter } from './codec'
import type { Interpreter } from './interpreter'
import { ModbusInterpreter } from './modbus'
import { overModbusTcp } from './modbus-tcp'
import { ScpiInterpreter } from './scpi/interpreter'
import { TextInterpreter } from './text'

function onBus(Kind: new (devices: Device[], profile: Profile) => Selecting): (devices: Device[]) => Interpreter {
  return (devices) => new BusInterpreter(devices, (own, profile) => new Kind(own, profile))
}

/** For each protocol, the interpreter for the devices on one link. `profile` is that of the first. */
export const INTERPRETERS: Record<Profile['protocol'], (devices: Device[], profile: Profile) => Interpreter> = {
  lines: onBus(TextInterpreter),
  stream: (devices, profile) => new TextInterpreter(devices, profile),
  scpi: onBus(ScpiInterpreter),
  'modbus-rtu': (devices) => {
    const rtu = new ModbusInterpreter(devices)
    return isModbusTcp(devices[0]?.connection) ? overModbusTcp(rtu) : rtu
  },
  binary: onBus(BinaryInterpreter),
  codec: (devices) => new CodecInterpreter(devices),
}
