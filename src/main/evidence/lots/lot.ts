// A lot's figures, from its signed runs.
import { ENOUGH_UNITS, type Lot, type LotSummary } from '../../../shared/model/lot'
import type { Run, RunSummary } from '../../../shared/model/run'
import { groupBy } from '../../../shared/points'
import { listSome } from '../../../shared/words'
import { inLots } from '../../gate/unit'
import type { Site } from '../../station/station'
import type { SignedRun } from '../artifacts'
import { digestOf } from '../digest'
import { readDigests } from '../run-digests'
import { distributionsOf, measuredIn } from './measurements'
import { judgeUnit, type LotRun, perVariant, rankCauses, type Tested, yieldOf } from './units'

const NAMED = 5

export type LotChoice = Pick<Lot, 'name' | 'simulated' | 'readings'>

/** A lot, and the runs that its figures rest on. */
export interface Analysis {
  lot: Lot
  tested: Tested[]
}

export const isOfLot = ({ procedure, lot }: RunSummary, name: string | null): boolean =>
  procedure === 'validation' && (lot ?? null) === name

/** `runs` are in the ledger's order. Those in no lot are listed only if one has a serial number. */
export function listLots(runs: RunSummary[]): LotSummary[] {
  const named = runs.filter(({ procedure, lot, serial }) => procedure === 'validation' && (lot ?? serial) !== null)
  return [...groupBy(named.toReversed(), ({ lot }) => lot ?? '')].map(([name, own]) => ({
    name: name || null,
    units: new Set(own.flatMap(({ serial, simulated }) => (simulated ? [] : (serial ?? [])))).size,
    lastAt: own[0]?.startedAt ?? '',
  }))
}

function notesOn(units: number, counted: LotRun[], unnamed: LotRun[], simulations: number): string[] {
  const unread = counted.filter(({ run, digest }) => !digest && run.evidence.length).map(({ run }) => run.id)
  const short = unnamed.filter(({ run }) => run.verdict !== 'PASS').length
  const candidates = new Set(counted.map(({ run }) => run.candidate)).size
  return [
    units > 0 && units < ENOUGH_UNITS && `Too few units for firm figures: ${units}, where ${ENOUGH_UNITS} are wanted.`,
    unnamed.length > 0 &&
      `Runs with no serial number or a wrong one, which are not counted: ${unnamed.length}${short ? `, of which ${short} did not pass` : ''}.`,
    simulations > 0 && `Rehearsals and simulations, which are not counted: ${simulations}.`,
    unread.length > 0 && `These runs are missing or not as signed, and pass no unit: ${listSome(unread, NAMED)}.`,
    candidates > 1 && `The project changed within the lot: its runs are of ${candidates} candidates.`,
  ].filter((note) => typeof note === 'string')
}

/** `runs` are the lot's validations, in the ledger's order. */
export function analyse(choice: LotChoice, runs: LotRun[]): Analysis {
  const wanted = runs.filter(({ run, digest }) => run.simulated === choice.simulated && !digest?.rehearsal)
  const [counted, unnamed] = [true, false].map((named) =>
    wanted.filter(({ run }) => (run.serial !== null) === named),
  ) as [LotRun[], LotRun[]]
  const simulations = runs.filter(({ run }) => run.simulated).length - (choice.simulated ? wanted.length : 0)
  const tested = [...groupBy(counted.toReversed(), ({ run }) => run.serial ?? '')]
    .map(([serial, own]) => judgeUnit(serial, own.reverse()))
    .reverse()
  const units = tested.map(({ unit }) => unit)
  const { units: unitCount, ...whole } = yieldOf(units)
  const asVariants = tested.map(perVariant)
  const ofVariants = asVariants.flat().map(({ unit }) => unit)
  const byVariant = ofVariants.some(({ variant }) => variant)
    ? [...groupBy(ofVariants, ({ variant }) => variant ?? '')]
    : []
  const mixed = asVariants.flatMap(([first, second]) => (first && second ? first.unit.serial : []))
  const pooled = choice.readings === 'first' ? asVariants.flatMap((each) => each.slice(0, 1)) : tested
  const lot = {
    ...choice,
    unitCount,
    runCount: counted.length,
    ...whole,
    tooFew: unitCount < ENOUGH_UNITS,
    variants: byVariant.map(([variant, own]) => ({ variant: variant || null, ...yieldOf(own) })),
    causes: rankCauses(tested),
    measurements: measuredIn(pooled, choice.readings).flatMap(distributionsOf),
    notCounted: { noSerial: unnamed.length, simulated: simulations },
    notes: [
      ...(mixed.length ? [`Tested as more than one variant, and counted under each: ${listSome(mixed, NAMED)}.`] : []),
      ...notesOn(unitCount, counted, unnamed, simulations),
    ],
    units: units.toReversed(),
  }
  return { lot, tested }
}

/** Call it inside a job of the worker. */
export async function readLot(site: Site, choice: LotChoice, runs: SignedRun[]): Promise<Analysis> {
  const { digests } = await readDigests(
    site,
    runs.filter(({ summary }) => summary.simulated === choice.simulated && summary.evidence.length > 0),
  )
  const byId = new Map(digests.map((digest) => [digest.run.id, digest]))
  return analyse(
    choice,
    runs.map(({ summary }) => ({ run: summary, digest: byId.get(summary.id) ?? null })),
  )
}

/** The same for an export, which has read its runs already. Simulations stand in only where nothing real was run. */
export function analyseLoaded(name: string, all: { run: RunSummary }[], loaded: Run[]): Analysis {
  const digests = new Map(loaded.map((run) => [run.id, digestOf(run)]))
  const runs = inLots(all.map(({ run }) => run)).flatMap((run) =>
    isOfLot(run, name) ? { run, digest: digests.get(run.id) ?? null } : [],
  )
  return analyse({ name, simulated: runs.every(({ run }) => run.simulated), readings: 'last' }, runs)
}
