import type { Photo } from '../../shared/api'
import type { Requirement } from '../../shared/model/workspace'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import type { LeaseHooks, LeaseOutcome, LeaseTerms } from '../bench/lease/lease'
import type { Header } from '../capture/arrow'
import type { Command, Device } from '../instruments/model'
import type { Image } from '../instruments/protocols/image'
import type { Trace } from '../instruments/scope/trace-format'
import type { Action } from './actions'
import type { OpenCapture } from './capturing'
import type { Consoles } from './console/consoles'
import type { Values } from './names'
import type { Pace } from './pace'
import type { Pause } from './pause'
import type { Estimate } from './progress'
import type { Prompts } from './prompts'
import type { RunEvent } from './run-state'
import type { SetUp } from './set-up'
import type { UnitCheck } from './unit-check'

/** What an attempt at a step needs of its run. */
export interface AttemptContext {
  broker: Broker
  access: Access
  /** Null when nobody is there to answer. */
  prompts: Prompts | null
  values: Values
  pace: Pace
  /** Null in a shutdown, which nothing holds up. */
  pause: Pause | null
  estimate: Estimate
  emit(event: RunEvent): void
  /** Settles when what has been emitted would survive a crash. */
  checkpoint(): Promise<void>
  savePhoto(photo: Photo): Promise<string>
  openCapture(header: Header): Promise<OpenCapture>
  /** These put a file among the attempt's evidence, also if the run is stopped meanwhile. `point` is that of a loop. */
  keepTrace(channel: string, point: string, trace: Trace): Promise<void>
  keepImage(image: Image): Promise<void>
  /** The links of the scopes that have been armed for a trace that is still to be fetched. */
  armed: Set<string>
  /** Null in a rehearsal, where nothing boots. */
  consoles: Consoles | null
  /** Whether the last action was a command to a device. */
  trail: { afterCommand: boolean }
  setUp: SetUp
  /** Null where no board is asked for its serial number, as in a shutdown. */
  unit: UnitCheck | null
  /** The commands after which a device may leave the bus. */
  restarts: ReadonlySet<Action | Command>
  devices: Device[]
  /** Those that a command's results may name. */
  requirements: Pick<Requirement, 'id' | 'tests'>[]
  isSimulated(device: Device): boolean
  /** A rehearsal runs gated commands on its simulators, and skips leases. */
  rehearsal: boolean
  lend(access: Access, terms: LeaseTerms, hooks: LeaseHooks): Promise<LeaseOutcome>
  /** Is awaited before each thing that may change a device. */
  beforeDriving(access: Access, device: Device): Promise<void>
}
