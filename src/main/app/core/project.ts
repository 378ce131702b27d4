import type { Parcel } from '../../../shared/api'
import { BenchError, type Failure, toFailure } from '../../../shared/errors'
import { PROCEDURE_KINDS, type Procedures, type Ruling, type Section, type Step } from '../../../shared/model/procedure'
import type { Problem, WorkspaceListing, WorkspaceRecord, WorkspaceSummary } from '../../../shared/model/workspace'
import type { ApprovalRecord, SetupText } from '../../gate/approval'
import type { EventOf } from '../../ledger/events'
import { amendmentOf } from '../../procedure/amendment'
import { parseSetup, profileFile, type Setup } from '../../instruments/setup'
import { approvedText, BENCH_FILE, readSetupText } from '../../instruments/setup-files'
import { type Candidate, takeCandidate, termsOf } from '../../workspace/candidate/candidate'
import { withHashes } from '../../workspace/candidate/hashes'
import type { LedgerState } from '../../ledger/state'
import { inputFiles } from '../../procedure/inputs'
import { unknownRequirements } from '../../procedure/named-readings'
import { blockFaults, leasesOf, planVariants } from '../../procedure/plan'
import { readProcedures } from '../../procedure/reading/procedures'
import { requireModels } from '../../simulators/bench'
import { readSettings } from '../../station/settings'
import type { Site } from '../../station/station'
import { rememberLast, rememberSame } from '../../system/memo'
import { inWorker } from '../../system/worker'
import { YamlNode } from '../../system/yaml'
import { checkWorkspace } from '../../workspace/check'
import { withKept } from '../../workspace/markdown/full-files'
import { distinct } from '../../workspace/markdown/load'
import { readWorkspace, type Workspace } from '../../workspace/read'
import { firstProblems, summarise } from '../../workspace/summary'
import { toParcel } from './parcels'

/** A workspace as it stood at one moment. The parsed Markdown and the records stay in the worker. */
export interface Project {
  workspace: { reading: WorkspaceSummary }
  procedures: Procedures
  sections: Section[]
  rulings: Ruling[]
  /** Null when bench.yaml or a profile is broken. */
  setup: Setup | null
  candidate: Candidate | null
  /** The first fault that keeps it from being approved or run. */
  failure: BenchError | null
  problems: Problem[]
}

export type SoundProject = Project & { setup: Setup; candidate: Candidate }

export const stepsOf = (procedures: Procedures): Step[] =>
  PROCEDURE_KINDS.flatMap((kind) => procedures[kind]?.steps ?? [])

function requireSimulators({ devices, text }: Setup): void {
  for (const device of devices) {
    try {
      requireModels(device)
    } catch (error) {
      const { message, next } = toFailure(error)
      const root = YamlNode.parse(text.bench?.text ?? '', { file: BENCH_FILE, line: 1 })
      throw root.get('devices').get(device.name).get('simulator').error(message, next)
    }
  }
}

function partsOf(text: SetupText, procedures: Procedures): Map<string, string> {
  const parts = new Map(text.profiles.map((profile) => [profileFile(profile.reference), approvedText(profile)]))
  for (const { codec } of text.profiles) if (codec) parts.set(codec.file, codec.text)
  if (text.bench) parts.set(text.bench.file, text.bench.text)
  for (const kind of PROCEDURE_KINDS) {
    const steps = procedures[kind]?.steps ?? []
    if (steps.length) parts.set(`(${kind} steps)`, steps.map((step) => `${step.text}\n`).join('\n'))
  }
  return parts
}

/**
 * What would keep a standing approval live for the workspace as it is. Each view asks, so the answer is kept. An
 * amendment replaces the approval inside the same record, so `_approval` is what tells the two states apart.
 */
export const amendmentDue = rememberSame(
  (record: ApprovalRecord | null, _approval: unknown, project: Project): EventOf<'amendment'> | null => {
    const { setup, candidate, procedures, failure } = project
    if (!setup || !candidate || failure) return null
    return amendmentOf(record, { setup, candidate, procedures }, (text) => termsOf(partsOf(text, procedures)))
  },
)

function toProblem({ message, next, source }: BenchError): Problem {
  return {
    ...(source ?? { file: BENCH_FILE, line: 1 }),
    severity: 'error',
    rule: 'bench',
    message: `${message} ${next}`,
  }
}

/** What a reading needs of the ledger. */
interface Signed {
  products: LedgerState['products']
  /** As `LedgerState.evidenceIds` has them. */
  evidence: string
  removed: string[]
}

/** Its `problems` are those of the bench and the procedures alone. */
type Whole = Omit<Project, 'workspace' | 'failure'> & { workspace: Workspace; failure: Failure | null }

let last: Whole | null = null

// Each call reads the workspace again, and nearly always finds the bench and the steps as they were.
const readSetup = rememberLast(parseSetup)
const readBlocks = rememberLast((procedures: Procedures, { devices }: Setup) => {
  const lists = PROCEDURE_KINDS.map((kind) => procedures[kind]?.steps ?? [])
  const faults = PROCEDURE_KINDS.flatMap((kind) => blockFaults(procedures[kind]?.steps ?? [], devices, kind))
  return {
    faults,
    commands: faults.length ? [] : lists.flatMap((steps) => leasesOf(planVariants(steps, devices).flat())),
  }
})

const signedSet = rememberSame((ids: string) => new Set(ids.split(' ')))
const removedSet = rememberLast((removed: string[]) => new Set(removed))

const check = (workspace: Workspace, { evidence, removed }: Signed, quick: boolean): Promise<Problem[]> =>
  checkWorkspace(workspace, { signedEvidence: signedSet(evidence), removed: removedSet(removed), quick })

async function readWhole(site: Site, resources: string, signed: Signed, onlyShows = false): Promise<Whole> {
  const { root } = site
  const workspace = await readWorkspace(root)
  const settings = await readSettings(site)
  const { procedures, sections, rulings, unread } = await readProcedures(
    workspace,
    settings.sections,
    settings.decisions,
  )
  const faults: BenchError[] = []
  let setup: Setup | null = null
  let candidate: Candidate | null = null
  try {
    const parsed = readSetup(await readSetupText(root, resources))
    requireSimulators(parsed)
    setup = parsed
    const blocks = readBlocks(procedures, parsed)
    faults.push(...blocks.faults)
    if (faults.length === 0) faults.push(...unknownRequirements(stepsOf(procedures), workspace.reading.requirements))
    const commands = faults.length ? [] : blocks.commands
    const inputs = await inputFiles(
      root,
      [...stepsOf(procedures).flatMap((step) => step.commands), ...commands.map(({ command }) => command)],
      commands.flatMap(({ collect }) => collect ?? []),
    )
    const parts = partsOf(parsed.text, procedures)
    candidate = await withHashes(site, onlyShows, (hashes) =>
      takeCandidate(root, parsed.rules, parts, inputs, signed.products, hashes),
    )
  } catch (error) {
    faults.push(BenchError.from(toFailure(error)))
  }
  const problems = distinct([...faults.map(toProblem), ...unread])
  // A bench block that no procedure runs, or a section that has gone, would let a run pass without its checks.
  const lost = unread.find(({ severity }) => severity === 'error')
  const failure =
    faults[0] ?? (lost ? new BenchError('input', lost.message, '', { file: lost.file, line: lost.line }) : null)
  last = {
    workspace,
    procedures,
    sections,
    rulings,
    setup,
    candidate,
    failure: failure && toFailure(failure),
    problems,
  }
  return last
}

const worker = inWorker({
  readProject: (site: Site, resources: string, signed: Signed, unchecked: boolean) =>
    withKept(site, async () => {
      const { workspace, problems: own, ...rest } = await readWhole(site, resources, signed, unchecked)
      const problems = unchecked ? own : distinct([...own, ...(await check(workspace, signed, true))])
      return { ...rest, workspace: { reading: summarise(workspace, problems) }, problems: firstProblems(problems) }
    }),

  readListing: (site: Site, resources: string, signed: Signed, more: Problem[] | null) =>
    withKept(site, async () => {
      const { workspace, problems } =
        last?.workspace.root === site.root ? last : await readWhole(site, resources, signed)
      const { evidence, decisions, humanInputs, unread } = workspace.reading
      const brief = (records: WorkspaceRecord[]): WorkspaceListing['evidence'] =>
        records.map(({ id, title, source }) => ({ id, title, source }))
      return toParcel<WorkspaceListing>({
        evidence: brief(evidence),
        decisions: brief(decisions),
        humanInputs: brief(humanInputs),
        unread,
        problems: more ? [...distinct([...problems, ...(await check(workspace, signed, false))]), ...more] : [],
      })
    }),
})

const signedIn = ({ products, evidenceIds, removed }: LedgerState): Signed => ({
  products,
  removed,
  evidence: evidenceIds,
})

/** Reads a workspace. Nothing in it is run, and nothing in it is written. */
export async function loadProject(
  site: Site,
  resources: string,
  ledger: LedgerState,
  unchecked = false,
): Promise<Project> {
  const { failure, ...rest } = await worker.readProject(site, resources, signedIn(ledger), unchecked)
  return { ...rest, failure: failure && BenchError.from(failure) }
}

/** The whole lists of the last reading, with `more` problems at the end. With null, it is not checked for any. */
export function listProject(
  site: Site,
  resources: string,
  ledger: LedgerState,
  more: Problem[] | null,
): Promise<Parcel<WorkspaceListing>> {
  return worker.readListing(site, resources, signedIn(ledger), more)
}
