import type { Bridge, Params } from '../../../shared/api'
import type { BenchView } from '../../../shared/model/bench'
import type { Ending } from '../../../shared/model/run'
import { type BenchFolders, endingBench } from '../../bench/station-bench'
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
export type HaltContext = BenchFolders & { earlier: LedgerEvent[] }

/** Runs the safe lists while another command, which drives nothing, still has the workspace and its ledger. */
export async function secureAhead(folders: BenchFolders): Promise<LedgerEvent[]> {
  const { bench, log, places } = await endingBench(folders)
  await bench.stop(STOPPED, 'all')
  await places.close()
  return log.events
}

async function halt(context: HaltContext, ending: Ending): Promise<{ view: BenchView; ledger: Ledger | Error }> {
  const { home, site, resources } = context
  const { bench, log, wiring, places } = await endingBench(context)
  await bench.stop(ending, 'all')

  const ledger = await Station.open(home)
    .then(({ key }) => Ledger.open(site, key))
    .catch((error: Error) => error)
  if (ledger instanceof Ledger && ledger.state.newest) {
    // Another project may have left this bench's own units running, which only the approval can tell.
    log.state.newest = ledger.state.newest
    if (bench.covered.due('all').some(({ leftRunning }) => leftRunning)) await bench.stop(ending, 'all')
  }
  await places.close()
  if (ledger instanceof Ledger) for (const event of [...context.earlier, ...log.events]) void ledger.note(event)
  await handOff(context, bench.state, [benchNotSafe(bench.outputs.all)])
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

async function stop(context: HaltContext): Promise<BenchView> {
  const { view, ledger } = await halt(context, STOPPED)
  if (ledger instanceof Ledger) await ledger.close()
  return view
}

const HANDLERS: Handlers<'bench.stop' | 'places.stop' | 'gate.revoke', HaltContext> = {
  'bench.stop': stop,
  'places.stop': stop,
  'gate.revoke': async (context, params: Params<'gate.revoke'>) => {
    const { view, ledger } = await halt(context, REVOKED)
    if (ledger instanceof Error) throw unrevoked(ledger, view)
    try {
      const revoked = await signRevocation(ledger, params).catch((error: unknown) =>
        Promise.reject(unrevoked(error, view)),
      )
      if (revoked) await recordRevocation(context.site, revoked, params)
      return { revoked: revoked?.id ?? null, bench: view }
    } finally {
      await ledger.close()
    }
  },
}

/** Stop and revocation for a workspace that no process has open. The safe lists wait for neither its ledger nor its files. */
export function haltingBridge(context: HaltContext): Bridge {
  return { invoke: (method, params) => dispatch(HANDLERS, context, method, params), subscribe: () => () => {} }
}
