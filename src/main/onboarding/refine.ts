import { lstat, mkdtemp, realpath, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { BenchError, describeFailure, toFailure } from '../../shared/errors'
import type { Cost } from '../../shared/model/loop'
import { stationHome } from '../station/home'
import { ifPresent, readText, writeAtomic } from '../system/files'
import { checkWorkspace } from '../workspace/check'
import { Draft } from '../workspace/editing/draft'
import { withoutOutlineNote } from '../workspace/editing/streams'
import { readWorkspace } from '../workspace/read'
import { findAgent, runTurn } from '../loop/agents'
import type { AgentSpec, TurnResult } from '../loop/agents/agent'
import { describeEnvironment } from '../loop/environment'
import { copyProject } from '../loop/project-copy'
import { Sandbox } from '../loop/sandbox'
import { template } from './text'

const MAX_DOCUMENT_BYTES = 2 ** 20
const MAX_TIME_MS = 15 * 60_000

export interface Refining {
  root: string
  resources: string
  agent: AgentSpec
  budgetUsd: number
  /** The documents that may change, as they were generated. */
  documents: Map<string, string>
  signal: AbortSignal
}

async function runAgent(
  copy: string,
  { resources, agent, budgetUsd, documents, signal }: Refining,
): Promise<TurnResult> {
  const sandbox = await Sandbox.open({ root: copy, stationHome: stationHome(), tools: [resources], env: process.env })
  try {
    const prompt = await template(resources, 'prompts/refine.md', {
      files: [...documents.keys()].join(' and '),
      environment: (await describeEnvironment(sandbox, copy, signal)).join('\n'),
    })
    const turn = { prompt, cwd: copy, env: {}, mcp: null, budgetUsd, idleMs: MAX_TIME_MS, signal, say: () => {} }
    return await runTurn(await findAgent(agent, sandbox), sandbox, turn)
  } finally {
    await sandbox.close()
  }
}

async function textOf(file: string): Promise<string | null> {
  const entry = await ifPresent(lstat(file))
  return entry?.isFile() && entry.size <= MAX_DOCUMENT_BYTES ? readText(file) : null
}

async function errorsIn(root: string): Promise<string[]> {
  const problems = await checkWorkspace(await readWorkspace(root), { signedEvidence: new Set() })
  return problems.flatMap(({ severity, file, message }) => (severity === 'error' ? `${file}: ${message}` : []))
}

/** Takes the documents back from the copy, unless the user has edited them meanwhile or they would fail `check`. */
async function takeBack(copy: string, { root, documents }: Refining): Promise<string[]> {
  const before = await errorsIn(root)
  const taken = new Map<string, string>()
  for (const [file, generated] of documents) {
    const text = await textOf(path.join(copy, file))
    if (!text?.trim() || text === generated || (await textOf(path.join(root, file))) !== generated) continue
    await writeAtomic(path.join(root, file), withoutOutlineNote(new Draft(file, text)).text)
    taken.set(file, generated)
  }
  const fault = (await errorsIn(root)).find((error) => !before.includes(error))
  if (!fault && taken.size) return [...taken.keys()]
  for (const [file, generated] of taken) await writeAtomic(path.join(root, file), generated)
  throw new BenchError(
    'input',
    fault ? `What it wrote does not pass the check. ${fault}` : 'It gave no usable change.',
    '',
  )
}

/** Has the agent improve the generated documents, in a copy of the project. A failure is a note. */
export async function refine(job: Refining): Promise<{ refined: string[]; cost: Cost | null; notes: string[] }> {
  const copy = await realpath(await mkdtemp(path.join(os.tmpdir(), 'benchgate-setup-')))
  const names = [...job.documents.keys()]
  const late = new AbortController()
  const timer = setTimeout(() => late.abort(), MAX_TIME_MS)
  let cost: Cost | null = null
  try {
    await copyProject(job.root, copy, names)
    const turn = await runAgent(copy, { ...job, signal: AbortSignal.any([job.signal, late.signal]) })
    cost = turn.cost
    if (turn.end !== 'done')
      throw new BenchError('stopped', late.signal.aborted ? 'It took over 15 minutes.' : turn.detail, '')
    return { refined: await takeBack(copy, job), cost, notes: [] }
  } catch (error) {
    const note = `The agent did not refine ${names.join(' or ')}, so the generated text stands.`
    return { refined: [], cost, notes: [`${note} ${describeFailure(toFailure(error))}`] }
  } finally {
    clearTimeout(timer)
    // A temporary copy that cannot be removed does not change the result.
    await rm(copy, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  }
}
