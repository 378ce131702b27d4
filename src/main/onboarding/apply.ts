import { mkdir, realpath } from 'node:fs/promises'
import { BenchError, toFailure } from '../../shared/errors'
import type { SetupRequest, SetupResult } from '../../shared/model/setup'
import { planSetup, REFINABLE } from './plan'
import type { Reference } from './references'
import { refine } from './refine'
import { commitFiles } from './repository'
import { litterOf } from './survey'
import { writeNew } from './write'

export interface Applying {
  resources: string
  /** Stops only the agent that refines the documents. */
  signal: AbortSignal
  onRefining?: (agent: string) => void
}

/** Writes what is missing and commits it, before any agent is run. */
export async function applySetup(
  request: SetupRequest,
  references: Reference[],
  { resources, signal, onRefining }: Applying,
): Promise<SetupResult> {
  const { plan, brief, contents } = await planSetup(resources, request, references)
  const [written, kept]: [string[], string[]] = [[], [...plan.kept]]
  try {
    await mkdir(plan.root, { recursive: true })
    for (const [file, content] of contents) ((await writeNew(plan.root, file, content)) ? written : kept).push(file)
  } catch (error) {
    const next = 'Remove the cause and set up again. What was written is kept.'
    throw new BenchError('input', `${plan.root} cannot be written: ${toFailure(error).message}.`, next)
  }
  const root = await realpath(plan.root)
  const { notes, ...git } = await commitFiles(
    root,
    written,
    'Set up the Benchgate workspace',
    brief.parts.flatMap(litterOf),
  )
  const result = { ...plan, root, written, kept, git, refined: [], cost: null, notes: [...plan.notes, ...notes] }
  const { agent, maxCost: budgetUsd } = brief.config
  if (!plan.refiner || !agent) return result

  onRefining?.(plan.refiner)
  const own = REFINABLE.filter((file) => written.includes(file))
  const documents = new Map(own.map((file) => [file, String(contents.get(file))]))
  const { refined, cost, notes: faults } = await refine({ root, resources, agent, budgetUsd, documents, signal })
  const second =
    git.commit && refined.length ? await commitFiles(root, refined, 'Refine the spec and the harness') : null
  return {
    ...result,
    refined,
    cost,
    git: { ...git, commit: second?.commit ?? git.commit },
    notes: [...new Set([...result.notes, ...faults, ...(second?.notes ?? [])])],
  }
}
