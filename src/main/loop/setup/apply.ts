import { mkdir, realpath } from 'node:fs/promises'
import { BenchError, toFailure } from '../../../shared/errors'
import type { SetupRequest, SetupResult } from '../../../shared/model/setup'
import { planSetup } from './plan'
import type { Reference } from './references'
import { commitFiles } from './repository'
import { writeNew } from './write'

export interface Applying {
  resources: string
  /** Ends the refining, and nothing else. */
  signal: AbortSignal
  onRefining?(agent: string): void
}

/** Writes what is missing, and commits it. */
export async function applySetup(
  request: SetupRequest,
  references: Reference[],
  { resources }: Applying,
): Promise<SetupResult> {
  const { plan, contents } = await planSetup(resources, request, references)
  const [written, kept]: [string[], string[]] = [[], [...plan.kept]]
  try {
    await mkdir(plan.root, { recursive: true })
    for (const [file, content] of contents) ((await writeNew(plan.root, file, content)) ? written : kept).push(file)
  } catch (error) {
    const next = 'Remove the cause and set up again. What was written is kept.'
    throw new BenchError('input', `${plan.root} cannot be written: ${toFailure(error).message}.`, next)
  }
  const root = await realpath(plan.root)
  const { notes, ...git } = await commitFiles(root, written, 'Set up the Benchgate workspace')
  return { ...plan, root, written, kept, git, refined: [], notes: [...plan.notes, ...notes] }
}
