import type { Bridge, Params } from '../../../shared/api'
import type { BenchView } from '../../../shared/model/bench'
import type { Ending } from '../../../shared/model/run'
import { type BenchPlace, endingBench } from '../../bench/station-bench'
import { STOPPED } from '../../bench/turn'
import { worstState } from '../../gate/safety'
import { parseSetup } from '../../instruments/setup'
import { readSetupText } from '../../instruments/setup-files'
import type { LedgerEvent } from '../../ledger/events'
import { Ledger } from '../../ledger/ledger'
import { LedgerState } from '../../ledger/state'
import { Station } from '../../station/station'
import { recordRevocation, REVOKED, signRevocation, unrevoked } from '../approval/approval'
import { dispatch, type Handlers } from '../core/dispatch'
import { handOff } from '../notify/hand-off'
import { benchNotSafe } from '../notify/news'
import { interruptionOf } from '../status/views'

/** `earlier` is what `secureAhead` has sent, for the ledger. */
export type HaltPlace = BenchPlace & { earlier: LedgerEvent[] }

/** Runs the safe lists while another command, which drives nothing, still has the workspace and its ledger. */
export async function secureAhead(place: BenchPlace): Promise<LedgerEvent[]> {
  const { bench, log, places } = await endingBench(place)
  await bench.stop(STOPPED, 'all')
  await places.close()
  return log.events
}

async function halt(place: HaltPlace, ending: Ending): Promise<{ view: BenchView; ledger: Ledger | Error }> {
  const { home, site, resources } = place
  const { bench, log, wiring, places } = await endingBench(place)
  await bench.stop(ending, 'all')

  const ledger = await Station.open(home)
    .then(({ key }) => Ledger.open(site, key))
    .catch((error: Error) => error)
  if (ledger instanceof Ledger && ledger.state.newest) {
    // Another project may have left this bench's own units running, which only the approval can tell.
    log.state.newest = ledger.state.newest
    if (bench.due('all').some(({ leftRunning }) => leftRunning)) await bench.stop(ending, 'all')
  }
  await places.close()
  if (ledger instanceof Ledger) for (const event of [...place.earlier, ...log.events]) void ledger.note(event)
  await handOff(place, bench.state, [benchNotSafe(bench.outputs.all)])
  // With a broken bench.yaml, the outputs are listed under the names that they were driven by.
  const setup = await readSetupText(site.root, resources)
    .then(parseSetup)
    .catch(() => null)
  await wiring.findSimulators(setup?.devices ?? [])
  const devices = bench.describe(setup?.devices ?? [])
  const interruption = bench.outputs.crashed
    ? interruptionOf([], (ledger instanceof Ledger ? ledger.state : new LedgerState()).latest)
    : null
  const simulated = devices.some((device) => device.simulated)
  return {
    ledger,
    view: {
      state: worstState(devices.map(({ state }) => state)),
      devices,
      simulated,
      trips: [],
      places: places.states,
      faults: [],
      interruption,
    },
  }
}

async function stop(place: HaltPlace): Promise<BenchView> {
  const { view, ledger } = await halt(place, STOPPED)
  if (ledger instanceof Ledger) await ledger.close()
  return view
}

const HANDLERS: Handlers<'bench.stop' | 'places.stop' | 'gate.revoke', HaltPlace> = {
  'bench.stop': stop,
  'places.stop': stop,
  'gate.revoke': async (place, params: Params<'gate.revoke'>) => {
    const { view, ledger } = await halt(place, REVOKED)
    if (ledger instanceof Error) throw unrevoked(ledger, view)
    try {
      const revoked = await signRevocation(ledger, params).catch((error: unknown) =>
        Promise.reject(unrevoked(error, view)),
      )
      if (revoked) await recordRevocation(place.site, revoked, params)
      return { revoked: revoked?.id ?? null, bench: view }
    } finally {
      await ledger.close()
    }
  },
}

/** Stop and revocation for a workspace that no process has open. The safe lists wait for neither its ledger nor its files. */
export function haltingBridge(place: HaltPlace): Bridge {
  return { invoke: (method, params) => dispatch(HANDLERS, place, method, params), subscribe: () => () => {} }
}
