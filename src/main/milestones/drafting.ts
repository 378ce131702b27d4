import { mkdir, mkdtemp } from 'node:fs/promises'
import path from 'node:path'
import type { Params } from '../../shared/api'
import { BenchError, describeFailure, toFailure } from '../../shared/errors'
import type { Cost } from '../../shared/model/loop'
import { MAX_PAPER_CHARS } from '../../shared/model/milestone'
import { quoted } from '../workspace/editing/rich'
import { findAgent, runTurn } from '../loop/agents'
import { addCost, noCost } from '../loop/budget'
import { parseConfig, readLoopFile } from '../loop/config'
import { describeEnvironment } from '../loop/environment'
import type { LoopHost } from '../loop/host'
import { copyProject } from '../loop/project-copy'
import { section } from '../loop/prompts'
import type { Sandbox } from '../loop/sandbox'
import { CONTRACT_FILE, parseContract } from './contract'
import { template } from './papers'
import { asProposal } from './proposal'
import { folderOf, readPaper } from './stored-milestone'

const TURNS = 2
const MAX_TIME_MS = 15 * 60_000

function faultOf(contract: string): string | null {
  try {
    parseContract(CONTRACT_FILE, contract)
    return null
  } catch (error) {
    return describeFailure(toFailure(error))
  }
}

/**
 * Has an agent draft a contract, in a copy of the project. A draft that cannot be read goes back to it once. If the
 * second cannot be read either, it is returned all the same, for a person to fix.
 */
export async function draftContract(
  { resources }: LoopHost,
  sandbox: Sandbox,
  stop: AbortSignal,
  { name, goal, settings }: Params<'milestone.draft'>,
): Promise<{ contract: string; cost: Cost }> {
  const config = parseConfig(await readLoopFile(sandbox.root), settings, sandbox.userEnv)
  const agent = await findAgent(config.agent, sandbox)
  const cwd = await mkdtemp(path.join(sandbox.scratch, 'draft-'))
  await copyProject(sandbox.root, cwd, [])
  const file = `${folderOf(name)}/${CONTRACT_FILE}`
  await mkdir(path.join(cwd, folderOf(name)), { recursive: true })
  const late = AbortSignal.timeout(MAX_TIME_MS)
  const signal = AbortSignal.any([stop, late])
  const values = {
    name,
    file,
    goal: quoted(goal),
    gates: config.codeChecks.map((codeCheck) => codeCheck.name).join(', ') || 'none',
    form: section('The form', [quoted((await template(resources, 'contract')).trim())]),
    environment: section('Environment', await describeEnvironment(sandbox, cwd, signal)),
  }

  let [contract, rejected, cost] = ['', '', noCost()]
  for (let turn = 0; turn < TURNS && cost.usd < config.maxCost; turn++) {
    const result = await runTurn(agent, sandbox, {
      prompt: await template(resources, 'draft', { ...values, rejected }),
      cwd,
      env: { BENCHGATE_ROLE: 'orchestrator', BENCHGATE_MILESTONE: name, BENCHGATE_REPORT: file },
      mcp: null,
      budgetUsd: config.maxCost - cost.usd,
      idleMs: config.idleMs,
      signal,
      say: () => {},
    })
    cost = addCost(cost, result.cost)
    if (stop.aborted) throw new BenchError('stopped', 'The drafting was stopped.', 'Nothing was written.')
    if (result.end !== 'done' && contract) break
    if (result.end !== 'done') {
      const cause = late.aborted ? 'It took over 15 minutes.' : result.detail
      throw new BenchError('input', `The agent drafted no contract. ${cause}`, 'Try again, or write it yourself.')
    }
    contract = ((await readPaper(cwd, file)) ?? result.text.slice(0, MAX_PAPER_CHARS / 2)).trim() || contract
    const fault = faultOf(contract)
    if (!fault) break
    rejected = section('Your last draft was rejected', [fault, quoted(contract)])
  }
  if (!contract) throw new BenchError('input', 'The agent wrote no contract.', 'Try again, or write it yourself.')
  return { contract: asProposal(contract), cost }
}
