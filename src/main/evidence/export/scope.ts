// Which runs and records an export holds, and the words for what it leaves out.
import { BenchError } from '../../../shared/errors'
import type { Scope } from '../../../shared/model/export'
import type { ProjectState } from '../../../shared/model/project'
import type { RunSummary } from '../../../shared/model/run'
import { groupBy } from '../../../shared/points'
import { inLots } from '../../gate/unit'
import { sha256 } from '../../system/files'
import type { OtherRecord } from './records'

export interface Whole {
  /** Both newest first. */
  runs: RunSummary[]
  records: OtherRecord[]
  project: Pick<ProjectState, 'requirements' | 'signOff'>
  candidate: string | null
}

export interface Selection {
  runs: RunSummary[]
  records: OtherRecord[]
  /** The real recordings and leases of the present candidate that failed, in the scope or not. */
  failedRecords: OtherRecord[]
  /** Each kind of thing that is left out, counted, with how many of them fell short. */
  leftOut: string[]
}

type Chosen = Pick<Selection, 'runs' | 'records'>

/** Simulations stand in only where nothing real is there to show. */
function realOrElse<T extends { simulated: boolean }>(items: T[]): T[] {
  const real = items.filter(({ simulated }) => !simulated)
  return real.length ? real : items
}

/**
 * The real runs of the present candidate, or else of the last that was validated; the last validation; and each run
 * that a status or a finding rests on. Until a validation has been on the bench, the last simulated one stands in.
 */
function counted({ runs, records, project, candidate }: Whole): Chosen {
  const validations = realOrElse(runs.filter(({ procedure }) => procedure === 'validation'))
  const [last] = validations
  const shown = [candidate, validations.some((run) => run.candidate === candidate) ? candidate : last?.candidate]
  const cited = new Set([
    ...project.requirements.flatMap(({ backing, evidence }) => [...backing, ...evidence]),
    ...project.signOff.findings.flatMap(({ id, evidence }) => [id, ...evidence]),
  ])
  const counts = (run: RunSummary): boolean =>
    !run.simulated && (shown.includes(run.candidate) || [run.id, ...run.evidence].some((id) => cited.has(id)))
  return {
    runs: runs.filter((run) => run === last || counts(run)),
    records: records.filter(({ simulated }) => !simulated || last?.simulated !== false),
  }
}

function choose(scope: Scope, whole: Whole): Chosen {
  if (!('name' in scope)) return scope.of === 'all' ? whole : counted(whole)
  const { of, name } = scope
  const id = name.toUpperCase()
  const ofLot = new Set(inLots(whole.runs.toReversed()).flatMap((run) => (run.lot === name ? run.id : [])))
  const isWanted = (run: RunSummary): boolean =>
    of === 'run'
      ? run.id === name || run.evidence.includes(id)
      : of === 'unit'
        ? run.serial === name
        : ofLot.has(run.id)
  const runs = realOrElse(whole.runs.filter(isWanted))
  const records = whole.records.filter((record) => of === 'run' && record.id === id)
  if (runs.length + records.length > 0) return { runs, records }
  const message =
    of === 'run' ? `No run or signed record is named ${name}.` : `No recorded run is of the ${of} ${name}.`
  throw new BenchError('input', message, 'Check its spelling against the Evidence view.')
}

function tally(what: string, items: { verdict: string | null }[]): string {
  const bad = ['FAIL', 'INCONCLUSIVE'].flatMap((word) => {
    const count = items.filter(({ verdict }) => verdict === word).length
    return count ? `${count} ${word}` : []
  })
  return `${what}: ${items.length}${bad.length ? ` (${bad.join(', ')})` : ''}`
}

export function select(scope: Scope, whole: Whole): Selection {
  const { runs, records } = choose(scope, whole)
  const kept = new Set<unknown>([...runs, ...records])
  const kindOfRun = ({ simulated, candidate }: RunSummary): string =>
    simulated
      ? 'Rehearsals and simulations'
      : candidate === whole.candidate
        ? 'Other runs of the present candidate'
        : 'Runs of other candidates'
  const kindOfRecord = ({ simulated }: OtherRecord): string =>
    simulated ? 'Simulated recordings and leases' : 'Recordings, leases and imports'
  const left = <T>(items: T[]): T[] => items.filter((item) => !kept.has(item))
  return {
    runs,
    records,
    failedRecords: whole.records.filter(
      ({ verdict, simulated, candidate }) => verdict === 'FAIL' && !simulated && candidate === whole.candidate,
    ),
    leftOut: [...groupBy(left(whole.runs), kindOfRun), ...groupBy(left(whole.records), kindOfRecord)].map(
      ([what, items]) => tally(what, items),
    ),
  }
}

export function describeScope(scope: Scope): string {
  if ('name' in scope) return `${{ run: 'Only', unit: 'Unit', lot: 'Lot' }[scope.of]} ${scope.name}`
  return scope.of === 'all' ? 'Everything, with rehearsals and earlier candidates' : 'The runs that count'
}

/** Each scope has a folder of its own, so that a narrowed report never takes the place of the reviewer's. */
export function folderOf(scope: Scope): string {
  if (!('name' in scope)) return scope.of === 'all' ? 'outputs/export/all' : 'outputs/export'
  const safe = scope.name.replace(/[^\w-]/g, '_').slice(0, 60)
  return `outputs/export/${scope.of}-${safe}${safe === scope.name ? '' : `-${sha256(scope.name).slice(0, 8)}`}`
}
