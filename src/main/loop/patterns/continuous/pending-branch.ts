import { z } from 'zod'
import { CHECK_STATES, type Pull, PULL_STATES } from '../../../../shared/model/pulls'
import type { ActiveLoop } from '../../active-loop'

const pull = z.object({
  branch: z.string(),
  base: z.string(),
  title: z.string(),
  state: z.enum(PULL_STATES),
  detail: z.string(),
  number: z.int().nullable(),
  url: z.string().nullable(),
  merge: z.string().nullable(),
  checks: z.array(z.object({ name: z.string(), state: z.enum(CHECK_STATES) })),
  repairs: z.int(),
  iterations: z.array(z.int()),
}) satisfies z.ZodType<Pull>

const pendingSchema = z.object({
  pull,
  /** The agent's account of the work. */
  summary: z.string().default(''),
  /** The commit that CI checks. Later records are pushed after the merge, so that they do not restart CI. */
  pushed: z.string().nullable().default(null),
  mustPush: z.boolean().default(true),
  /** The files that a merge left to the next repair. */
  conflicts: z.array(z.string()).default([]),
  /** The candidate whose completion was confirmed. It counts once exactly that candidate is merged. */
  confirmed: z.string().nullable().default(null),
  /** The commit that the base moves to after the merge. */
  landing: z.string().nullable().default(null),
})
/**
 * The branch that is in progress. It is stored, under the key `flight`, so that it survives a crash, a stop or a limit.
 */
export type PendingBranch = z.infer<typeof pendingSchema>

const stored = z.object({ flight: pendingSchema.nullable() }).default({ flight: null })

export function loadPending({ store, run }: ActiveLoop): PendingBranch | null {
  const pending = stored.parse(store.state.patterns.continuous).flight
  if (pending && !run.pulls?.some(({ branch }) => branch === pending.pull.branch)) pending.pull.iterations = []
  return pending
}

export function newPending(branch: string, base: string): PendingBranch {
  const blank = { number: null, url: null, merge: null, checks: [], repairs: 0, iterations: [] }
  return pendingSchema.parse({
    pull: { branch, base, title: 'The next piece of work', state: 'working', detail: '', ...blank },
  })
}

const isOver = ({ pull }: PendingBranch): boolean => pull.state === 'merged' || pull.state === 'left'

/** Stores the branch, and shows it. */
export async function savePending(loop: ActiveLoop, pending: PendingBranch, change: Partial<Pull> = {}): Promise<void> {
  const { run, store } = loop
  const pull = Object.assign(pending.pull, change)
  run.pulls = [...(run.pulls ?? []).filter(({ branch }) => branch !== pull.branch), pull]
  store.state.patterns.continuous = { flight: isOver(pending) ? null : pending }
  await loop.save()
}

/** Drops a branch that turned out to hold no work. */
export async function forgetPending(loop: ActiveLoop, { pull }: PendingBranch): Promise<void> {
  loop.run.pulls = loop.run.pulls?.filter(({ branch }) => branch !== pull.branch)
  loop.store.state.patterns.continuous = { flight: null }
  await loop.save()
}
