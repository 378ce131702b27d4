import type { Params, Parcel } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { Lot, LOT_CALLS } from '../../../shared/model/lot'
import type { RunSummary } from '../../../shared/model/run'
import { listSome } from '../../../shared/words'
import { type SignedRun, signedRun } from '../../evidence/artifacts'
import { isOfLot, listLots, type LotChoice, readLot } from '../../evidence/lots/lot'
import { inLots } from '../../gate/unit'
import type { Site } from '../../station/station'
import { inWorker } from '../../system/worker'
import type { Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { toParcel } from '../core/parcels'
import { runsIn } from '../status/verdicts'

const NAMED = 10

const { parcelOfLot } = inWorker({
  async parcelOfLot(site: Site, choice: LotChoice, runs: SignedRun[], units: number | null): Promise<Parcel<Lot>> {
    const { lot } = await readLot(site, choice, runs)
    return toParcel({ ...lot, units: lot.units.slice(0, units ?? undefined) })
  },
})

/** A run that began and has no record is among them, so that a crash hides no unit. */
const summariesIn = (core: Core): RunSummary[] => inLots(runsIn(core).map(({ run }) => run))

function runsOfLot(core: Core, name: string | null): SignedRun[] {
  return summariesIn(core).flatMap((run) => (isOfLot(run, name) ? signedRun(core.ledger.state, run) : []))
}

function read(core: Core, params: Params<'lots.read'>): Promise<Parcel<Lot>> {
  const { simulated = false, readings = 'last', units = null } = params
  const names = (): string[] => listLots(summariesIn(core)).flatMap(({ name }) => name ?? [])
  const name = params.lot === undefined ? (names()[0] ?? null) : params.lot
  const runs = runsOfLot(core, name)
  if (name === null || runs.length) return parcelOfLot(core.site, { name, simulated, readings }, runs, units)
  const next = names().length ? `Use one of ${listSome(names(), NAMED)}.` : 'Test a unit in it first.'
  throw new BenchError('input', `No run is of the lot "${name}".`, next)
}

export const LOT_HANDLERS: Handlers<keyof typeof LOT_CALLS, { core: Core }> = {
  'lots.list': ({ core }) => listLots(summariesIn(core)),
  'lots.read': ({ core }, params) => read(core, params),
}
