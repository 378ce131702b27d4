import { setTimeout as delay } from 'node:timers/promises'
import { BenchError } from '../../../shared/errors'
import { Bench } from '../../bench/bench'
import type { Charge } from '../../bench/guardian-terms'
import { holdDevice } from '../../bench/hold'
import { DeviceStates } from '../../bench/states'
import { Ledger } from '../../ledger/ledger'
import { isSimulatedUnit } from '../../station/endpoints'
import { Station } from '../../station/station'
import { claim } from '../../system/claim'
import { killMarked, type ProcessMark } from '../../system/process-mark'
import { kill } from '../../system/process-tree'
import { atMost } from '../../system/time'
import { BRIEF, ownerFile } from '../owner'

/** How long a killed owner may take to let go, or a brief one to finish. */
const CLAIM_WAIT_MS = 30_000
const RECORDS_WAIT_MS = 20_000

/** Null when another owner has the workspace: the bench is then in its hands. */
async function takeWorkspace({ site, owner }: Charge): Promise<{ release(): Promise<void> } | null> {
  for (const deadline = performance.now() + CLAIM_WAIT_MS; performance.now() < deadline; await delay(20)) {
    // A full disk gives no claim, to a new owner either.
    const taken = await claim(ownerFile(site), site.root + BRIEF).catch(() => ({ release: async () => {} }))
    if ('release' in taken) return taken
    if (taken.holder.pid !== owner && !taken.holder.label.endsWith(BRIEF)) break
  }
  return null
}

async function rescue({ home, site, address }: Charge, cause: 'died' | 'froze'): Promise<void> {
  const states = await DeviceStates.open(site, false)
  // The bench was disarmed in time, or somebody has been here since.
  if (states.guardian?.address !== address) return
  const station = await Station.open(home)
  const ledger = await Ledger.open(site, station.key)
  const bench = new Bench({
    log: ledger,
    states,
    simulate: () => null,
    isSimulated: ({ name }) => states.devices.get(name)?.simulated ?? false,
    hold: async (place, { name, connection }) => {
      if (!states.devices.get(name)?.simulated && (await isSimulatedUnit(station, connection))) {
        throw new BenchError('device', `A simulator has taken the place of ${name}.`, '')
      }
      return holdDevice(station, site, place)
    },
    changed: () => {},
  })
  await bench.rescue(cause)
  await atMost(RECORDS_WAIT_MS, ledger.close())
}

/** Ends the owner and its leases, takes the workspace, and runs the safe lists. */
export async function takeOver(charge: Charge, cause: 'died' | 'froze', leases: ProcessMark[]): Promise<void> {
  // The leases go first, while their children can still be traced to them.
  await Promise.all(leases.map(killMarked))
  // Only the owner holds the other end of the line, so while that is open its pid is still its own.
  if (cause === 'froze' && !process.stdin.readableEnded) kill(charge.owner)
  const taken = await takeWorkspace(charge)
  if (taken) await rescue(charge, cause).finally(taken.release)
}
