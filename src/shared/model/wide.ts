import { z } from 'zod'

/** One of the alternatives that `infinite` has agents make. */
export interface Variant {
  number: number
  wave: number
  direction: string
  branch: string
  /** The iteration that made it, which has its code checks, changes and cost. Null until one has begun. */
  iteration: number | null
  status: 'waiting' | 'working' | 'passed' | 'failed' | 'ungated' | 'empty'
}

export const SIZES = ['small', 'medium', 'large'] as const

export const unitSchema = z.object({
  id: z.string(),
  title: z.string(),
  task: z.string(),
  size: z.enum(SIZES),
  needs: z.array(z.string()),
  /** The length of the longest chain of units that it needs. */
  layer: z.int(),
  /** `evicted` waits for its next pass, and `failed` has none left. */
  status: z.enum(['waiting', 'working', 'queued', 'evicted', 'landed', 'failed']),
  pass: z.int(),
  /** How many of its passes were made before the operator last started the loop on it. */
  forgiven: z.int(),
  /** The stages of this pass that are done, with what each handed on. */
  stages: z.array(z.object({ name: z.string(), report: z.string() })),
  /** Why each earlier pass did not land, and the branch that keeps its work. */
  evictions: z.array(z.object({ branch: z.string(), diagnosis: z.string() })),
  /** The commit that is, or is about to be, on the workspace's branch. */
  commit: z.string().nullable(),
  /** Its latest iteration in this run of the loop. */
  iteration: z.int().nullable(),
})

/** A piece of work in `ralphinho`'s graph. */
export type WorkUnit = z.infer<typeof unitSchema>

/** The number of the pass that is under way or comes next. `pass` names a branch, and also counts each edit of the task. */
export const passNumber = ({ evictions }: WorkUnit): number => evictions.length + 1
