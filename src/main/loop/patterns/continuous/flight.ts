import { z } from 'zod'
import { CHECK_STATES, type Pull, PULL_STATES } from '../../../../shared/model/pulls'
import type { Session } from '../../session'

const pull = z.object({
  ...{ branch: z.string(), base: z.string(), title: z.string(), state: z.enum(PULL_STATES), detail: z.string() },
  ...{ number: z.int().nullable(), url: z.string().nullable(), merge: z.string().nullable() },
  checks: z.array(z.object({ name: z.string(), state: z.enum(CHECK_STATES) })),
  repairs: z.int(),
  iterations: z.array(z.int()),
}) satisfies z.ZodType<Pull>

const flight = z.object({
  pull,
  /** The agent's account of the work. */
  summary: z.string().default(''),
  /** The commit that CI judges. Records written after it follow the merge, so that they restart no check. */
  pushed: z.string().nullable().default(null),
  mustPush: z.boolean().default(true),
  /** The files that a merge left to the next repair. */
  conflicts: z.array(z.string()).default([]),
  /** The candidate whose completion was confirmed. It counts once that very candidate is merged. */
  confirmed: z.string().nullable().default(null),
  /** Where the base goes once the merge has happened. */
  landing: z.string().nullable().default(null),
})
/** The one branch that is under way. It outlasts a kill, a stop and a limit. */
export type Flight = z.infer<typeof flight>

const stored = z.object({ flight: flight.nullable() }).default({ flight: null })

export function loadFlight({ store, run }: Session): Flight | null {
  const { flight } = stored.parse(store.state.patterns.continuous)
  if (flight && !run.pulls?.some(({ branch }) => branch === flight.pull.branch)) flight.pull.iterations = []
  return flight
}

export function newFlight(branch: string, base: string): Flight {
  const blank = { number: null, url: null, merge: null, checks: [], repairs: 0, iterations: [] }
  return flight.parse({
    pull: { branch, base, title: 'The next piece of work', state: 'working', detail: '', ...blank },
  })
}

const isOver = ({ pull }: Flight): boolean => pull.state === 'merged' || pull.state === 'left'

/** Stores the flight, and shows it. */
export async function saveFlight(session: Session, flight: Flight, change: Partial<Pull> = {}): Promise<void> {
  const { run, store } = session
  const pull = Object.assign(flight.pull, change)
  run.pulls = [...(run.pulls ?? []).filter(({ branch }) => branch !== pull.branch), pull]
  store.state.patterns.continuous = { flight: isOver(flight) ? null : flight }
  await session.save()
}

/** For a branch that came to hold no work. */
export async function forgetFlight(session: Session, { pull }: Flight): Promise<void> {
  session.run.pulls = session.run.pulls?.filter(({ branch }) => branch !== pull.branch)
  session.store.state.patterns.continuous = { flight: null }
  await session.save()
}
