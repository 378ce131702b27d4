import { BenchError } from '../../shared/errors'
import { QUESTION_KEYS, type SetupPlan, type SetupRequest } from '../../shared/model/setup'
import { readProcedures } from '../procedure/reading/procedures'
import { mayHoldProcedures } from '../procedure/reading/sources'
import { readWorkspace, type Workspace } from '../workspace/read'
import { type Brief, briefOf } from './brief'
import { type ExistingRecords, workspaceValues } from './documents'
import { readEarlier } from './earlier'
import { GITHUB_FILES, githubValues } from './github'
import { harnessValues } from './harness'
import { placeReferences, type Reference } from './references'
import { specValues } from './spec'
import { survey } from './survey'
import { template } from './text'
import { occupant, placeOf } from './write'

export const REFINABLE = ['PROJECT_SPEC.md', 'HARNESS.md']
const INPUTS = 'records/HUMAN_INPUTS.md'
const REPORT = 'outputs/REPORT.md'
/** Existing files that a new file would hide, because it would be read instead. */
const HIDES: Record<string, string> = { [REPORT]: 'REPORT.md', 'bench.yaml': 'bench.yml' }
const FILES = [
  ...['README.md', '.gitignore', 'PROJECT.md', 'STATE.md', 'AGENTS.md', 'ARCHITECTURE.md', ...REFINABLE],
  ...[
    'records/RECORDS.md',
    INPUTS,
    REPORT,
    'bench.yaml',
    'loop.yaml',
    'CLAUDE.md',
    '.mcp.json',
    '.claude/settings.json',
  ],
  ...['setup', 'loop', 'status', 'cleanup'].map((name) => `.claude/commands/bench-${name}.md`),
]

export async function readPrompts(resources: string): Promise<{ setup: string; loop: string }> {
  return { setup: await template(resources, 'prompts/setup.md'), loop: await template(resources, 'prompts/loop.md') }
}

async function existingRecords(brief: Brief, workspace: Workspace | null): Promise<ExistingRecords> {
  const { root } = brief.findings
  const free = !(await occupant(root, 'STATE.md')) && !(await occupant(root, INPUTS))
  const said = QUESTION_KEYS.some((key) => brief.answers[key])
  // Procedures that AGENTS.md led to would be hidden by a report that does not lead to them.
  const read = workspace && !workspace.docs.report ? await readProcedures(workspace, {}) : null
  const found = read ? Object.values(read.procedures) : []
  const files = found.flatMap((each) => each?.steps.map(({ source }) => source.file) ?? [])
  return {
    inputs: workspace?.reading.humanInputs.length ? 'earlier' : free && said ? 'first' : 'none',
    procedureFiles: [...new Set(files)].filter(mayHoldProcedures),
  }
}

/** Says which of the choices that were made could not go into a file, since that file was kept. */
function notesOn(request: SetupRequest, brief: Brief, isKept: (file: string) => boolean): string[] {
  const { answers, agent, agentCommand, pattern, gates: codeChecks = {} } = request
  const unsaid =
    QUESTION_KEYS.some((key) => answers[key] && answers[key] !== brief.objective) || brief.references.length
  const settings = agent ?? agentCommand ?? pattern ?? answers.hardware ?? Object.keys(codeChecks)[0]
  const notes = [
    unsaid && isKept('PROJECT.md') && 'PROJECT.md was kept, so your answers and references were not added to it.',
    settings !== undefined &&
      isKept('loop.yaml') &&
      'loop.yaml was kept, so its agent, pattern, hardware and code checks are as they were.',
    isKept('AGENTS.md') &&
      !isKept('HARNESS.md') &&
      'AGENTS.md was kept. Have it point to HARNESS.md, which has the rules of the loop.',
    answers.hardware === false && brief.hardware && 'The project counts as having hardware, since its files say so.',
  ]
  return notes.filter((note) => typeof note === 'string')
}

/** Works out every file, and writes none. */
export async function planSetup(
  resources: string,
  request: SetupRequest,
  references: Reference[],
): Promise<{ plan: SetupPlan; brief: Brief; contents: Map<string, string | Buffer> }> {
  if (request.agent && request.agentCommand)
    throw new BenchError('input', 'Both an agent and an agent command are given.', 'Give one of them.')
  const found = await survey(request.path)
  const { root, files } = found.findings
  const workspace = files ? await readWorkspace(root) : null
  const { paths, copies } = await placeReferences(root, references)
  const earlier = await readEarlier(root, workspace?.reading ?? null)
  const brief = briefOf(request, found, earlier, paths)
  const values = {
    ...workspaceValues(brief, await existingRecords(brief, workspace)),
    ...specValues(brief),
    ...harnessValues(brief),
    ...githubValues(brief),
    ...(await readPrompts(resources)),
  }

  const contents = new Map<string, string | Buffer>()
  const kept = new Map<string, string>()
  for (const name of [...FILES, ...(request.github ? GITHUB_FILES : [])]) {
    const { file, taken } = await placeOf(root, name)
    const other = HIDES[name] && (await occupant(root, HIDES[name]))
    if (taken || other) kept.set(name, taken ? file : other || file)
    else contents.set(file, await template(resources, name, values))
  }
  for (const [file, bytes] of copies) contents.set(file, bytes)

  const refines = request.refine !== false && REFINABLE.some((file) => contents.has(file))
  const plan = {
    root,
    ...brief.summary,
    hardware: brief.hardware,
    gates: brief.codeChecks,
    refiner: (refines && [brief.config.agent?.command ?? brief.config.agent?.kind].flat().join(' ')) || null,
    written: [...contents.keys()],
    kept: [...new Set(kept.values())],
    notes: [...earlier.faults, ...notesOn(request, brief, (file) => kept.has(file))],
  }
  return { plan, brief, contents }
}
