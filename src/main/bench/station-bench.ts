import os from 'node:os'
import path from 'node:path'
import { BenchError } from '../../shared/errors'
import type { Permit } from '../gate/admission'
import type { Approval } from '../gate/approval'
import type { Dial } from '../instruments/labgrid/coordinator'
import { type LedgerState, scratchLog } from '../ledger/state'
import { SimulatedBench } from '../simulators/bench'
import { ownerFile, type Site } from '../station/station'
import { holderOf } from '../system/claim'
import { SYSTEM_CLOCK } from '../system/clock'
import { Bench, type Ticket } from './bench'
import { NO_STORE, Outputs } from './outputs/outputs'
import { ownerOf, StationStore } from './outputs/station-store'
import { Places, type PlacesPorts } from './places/places'
import { stationLocks } from './places/store'
import type { Holder, Turn } from './turn'
import { rehearsalWiring, StationWiring } from './wiring'

export interface BenchFolders {
  home: string
  site: Site
  resources: string
}

/** The station's outputs, as one workspace sees them. `owns` is whether this process has that workspace. */
export async function readOutputs({ home, site, resources }: BenchFolders, owns: boolean): Promise<Outputs> {
  const outputs = new Outputs(new StationStore(home, site, resources), ownerOf(site), owns, SYSTEM_CLOCK)
  await outputs.refresh()
  return outputs
}

/** gRPC takes 60 ms to load, which only those who use labgrid should pay. */
const dial: Dial = async (...given) => (await import('../instruments/labgrid/client')).dialCoordinator(...given)

/** A name of its own, so that Benchgate never takes the operator's lock, or another workspace's, for this one's. */
function labgridUser({ store }: Site): string {
  const [host, user] = [os.hostname(), process.env.USER ?? process.env.USERNAME ?? 'user']
  return [host, `${user}+benchgate-${path.basename(store).slice(0, 6)}`]
    .map((part) => part.replaceAll('/', '_'))
    .join('/')
}

export function stationPlaces(
  { home, site }: BenchFolders,
  ports: Pick<PlacesPorts, 'outputs' | 'log' | 'guardian' | 'changed' | 'lost' | 'vacate'>,
): Places {
  const isOpen: PlacesPorts['isOpen'] = async (owner) => (await holderOf(ownerFile(owner))) !== null
  const own = { user: labgridUser(site), owner: ownerOf(site), store: stationLocks(home) }
  return new Places({ ...ports, ...own, dial, clock: SYSTEM_CLOCK, isOpen })
}

const noOutputs = (): Outputs => new Outputs(NO_STORE, { workspace: '', store: '', pid: 0 }, true, SYSTEM_CLOCK)

/** For listing places, where no workspace is open. */
export const lookingAtPlaces = (folders: BenchFolders): Pick<Places, 'list' | 'user'> =>
  stationPlaces(folders, { outputs: noOutputs(), log: scratchLog() })

/** A bench that only runs safe lists. It needs neither the ledger nor the project, and keeps its entries for later. */
export async function endingBench(
  folders: BenchFolders,
): Promise<{ bench: Bench; log: ReturnType<typeof scratchLog>; wiring: StationWiring; places: Places }> {
  const [log, outputs] = [scratchLog(), await readOutputs(folders, true)]
  const places = stationPlaces(folders, { outputs, log })
  const wiring = new StationWiring(folders.home, folders.site, new SimulatedBench(), places)
  return { log, wiring, places, bench: new Bench({ log, wiring, outputs, places, clock: SYSTEM_CLOCK }) }
}

/**
 * A bench of fresh simulators, which share only their faults with the workspace's own. The approval stands on it alone.
 * `skip` moves their clock on.
 */
export function rehearsalBench(
  approval: Approval,
  own: SimulatedBench,
): { bench: Bench; state: LedgerState; skip(ms: number): void } {
  const log = scratchLog()
  void log.append({ type: 'grant', grant: approval })
  const outputs = noOutputs()
  let skippedMs = 0
  const skip = (ms: number): void => {
    skippedMs += ms
  }
  const wiring = rehearsalWiring(own.twin(() => SYSTEM_CLOCK.nowMs() + skippedMs))
  return { skip, state: log.state, bench: new Bench({ log, outputs, wiring, clock: SYSTEM_CLOCK }) }
}

/** A rehearsal holds the real bench while it runs on its own, so that Stop reaches it. */
export function beginRehearsal(
  real: Bench,
  bench: Bench,
  permit: Permit,
  ticket: Ticket,
  holder: Holder,
): { turn: Turn; realTurn: Turn } {
  const idle = real.admit({ purpose: 'rehearsal', candidate: null })
  if (idle instanceof BenchError) throw idle
  const realTurn = real.begin(idle, ticket, holder)
  realTurn.access.signal.addEventListener('abort', () => realTurn.ending && void bench.close(realTurn.ending))
  return { realTurn, turn: bench.begin(permit, bench.ticket, holder) }
}
