import type { Profile } from '../instruments/model'
import type { Connect } from '../instruments/transports/link'
import { binaryStandIn } from './stand-ins/binary'
import { linesStandIn } from './stand-ins/lines'
import { modbusStandIn } from './stand-ins/modbus'
import { streamStandIn } from './stand-ins/stream'

const STAND_INS = {
  lines: linesStandIn,
  scpi: linesStandIn,
  binary: binaryStandIn,
  'modbus-rtu': modbusStandIn,
  stream: streamStandIn,
}

/**
 * Plays a device that has no simulator, from its profile alone: a setting reads back as it was set, and any other
 * query gets the operation's `sim`. With neither there is no reading, as nothing is made up.
 */
export function standIn(profile: Profile): Connect {
  return STAND_INS[profile.protocol](profile)
}
