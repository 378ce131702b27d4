import type { Profile } from '../model'
import { binary } from './binary'
import { Frames } from './frames'
import { modbus } from './modbus'
import { Lines } from './lines'
import type { Protocol, Write } from './protocol'
import { Scpi } from './scpi'
import { Stream } from './stream/stream'

export function createProtocol(profile: Profile, write: Write): Protocol {
  switch (profile.protocol) {
    case 'lines':
    case 'stream':
      return profile.stream ? new Stream(profile, profile.stream, write) : new Lines(profile, write)
    case 'scpi':
      return new Scpi(profile, write)
    case 'modbus-rtu':
      return new Frames(profile, write, modbus(profile))
    case 'binary':
      return new Frames(profile, write, binary)
  }
}
