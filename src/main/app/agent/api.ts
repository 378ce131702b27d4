import { z } from 'zod'
import { BenchError } from '../../../shared/errors'
import { AGENT_TOOLS, type ToolName, type ToolReply } from '../../../shared/model/agent'
import { alarmOf, describeTripsFired, type TripFired } from '../../../shared/model/bench'
import { adviseChoice } from '../../../shared/nearest-word'
import { AFTER_TRIP } from '../../loop/prompts'
import type { Core } from '../core/core'
import { benchView } from '../status/views'
import { BENCH_TOOLS } from './bench-tools'
import { describeLapse } from './lapse'
import { PROFILE_TOOLS } from './profile-tools'
import { errorReply } from './recovery'
import { WORK_TOOLS } from './work-tools'
import type { AgentContext } from './tools'

const TOLD_OF_LAPSE = ['status', 'verify_task', 'rehearse', 'run_gated', 'run_procedure', 'device_operation']

async function answer(context: AgentContext, name: string, input: unknown): Promise<ToolReply> {
  try {
    const excess = context.core.countAgentCall()
    if (excess) throw excess
    if (!Object.hasOwn(AGENT_TOOLS, name)) {
      throw new BenchError('input', `There is no tool "${name}".`, adviseChoice(name, Object.keys(AGENT_TOOLS)))
    }
    const tool = name as ToolName
    const parsed = AGENT_TOOLS[tool].input.safeParse(input ?? {})
    if (!parsed.success) throw new BenchError('input', z.prettifyError(parsed.error), 'Correct the input.')
    context.turn?.signal.throwIfAborted()
    const reply = await { ...WORK_TOOLS, ...BENCH_TOOLS, ...PROFILE_TOOLS }[tool](context, parsed.data as never)
    const { status = 'success', summary, next_actions = [], artifacts = [], ...rest } = reply
    return { status, summary, next_actions, artifacts, ...rest }
  } catch (error) {
    return errorReply(error)
  }
}

/** The trips that have been told in a reply. Each new turn has them all in its prompt. */
const toldTrips = new WeakSet<TripFired>()

/** A trip can fire between two calls, and leaves the bench SAFE. */
function withTrips(reply: ToolReply, { ledger }: Core): ToolReply {
  const fresh = [...ledger.state.tripsFired.values()].filter((trip) => !toldTrips.has(trip))
  for (const trip of fresh) toldTrips.add(trip)
  return fresh.length ? withBadNews(reply, describeTripsFired(fresh).join(' '), AFTER_TRIP) : reply
}

const withBadNews = (reply: ToolReply, news: string, next: string): ToolReply => ({
  ...reply,
  status: reply.status === 'error' ? 'error' : 'warning',
  summary: `${news} ${reply.summary}`,
  next_actions: [next, ...reply.next_actions],
})

/** All that an agent may do with a workspace. It never rejects: a failure is a reply. Bad news comes first in any. */
export async function callTool(context: AgentContext, name: string, input: unknown): Promise<ToolReply> {
  const reply = withTrips(await answer(context, name, input), context.core)
  // The reply stands without it.
  const lapse = TOLD_OF_LAPSE.includes(name) ? await describeLapse(context.core).catch(() => null) : null
  if (lapse) reply.summary = `${reply.summary} ${lapse}`
  const alarm = alarmOf(benchView(context.core))
  const tell = 'Only a person can clear that, and no approval does. Begin your last message with what they must do.'
  return alarm ? withBadNews(reply, alarm, tell) : reply
}
