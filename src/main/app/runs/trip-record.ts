import type { TripView } from '../../../shared/model/bench'
import { tripRows } from '../../evidence/run-record'
import { recordEvidence } from '../../evidence/record-evidence'
import type { Approval } from '../../gate/approval'
import type { Core } from '../core/core'

/** Writes the E record of a trip that fired outside a run. A run's own record holds its trips. */
export async function recordTrip(
  core: Core,
  trips: TripView[],
  approval: Approval,
  ended: Promise<unknown>,
): Promise<void> {
  const { run, site, ledger, bench } = core
  const fired = trips.find((trip) => trip.fired)?.fired
  if (!fired || (run && !run.rehearsal && run.endedAt === null)) return
  const rows = tripRows(trips)
  await ended
  const simulated = bench.describe(core.project.setup?.devices ?? []).some((device) => device.simulated)
  const fields: [string, string][] = [
    ['Date', fired.at],
    ['Kind / scope', simulated ? 'simulation' : 'measurement'],
    ['Claim', 'A trip fired outside a run, and the safe lists ran.'],
    ['Configuration', `candidate ${approval.candidate}; grant ${approval.id}`],
    ['Result', `${fired.detail} Bench: ${bench.state}.`],
    ['Limitations', "It follows no procedure, and changes no requirement's status."],
  ]
  const table = { head: ['Trip', 'Read', 'Limit', 'Outcome'], rows }
  // If the workspace cannot be written, the ledger's own entry still has the trip.
  await recordEvidence(site.root, ledger, { fields, table }, []).catch(() => {})
  await core.refresh()
}
