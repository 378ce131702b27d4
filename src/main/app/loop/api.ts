import { BenchError } from '../../../shared/errors'
import type { LOOP_CALLS } from '../../../shared/model/loop'
import { saveEdits } from '../../loop/kept-work'
import { Inbox } from '../../loop/patterns/nanoclaw/inbox'
import { canConfine } from '../../system/linux-sandbox'
import { appendRecord } from '../../workspace/edit'
import { callTool } from '../agent/api'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { crashRefusal } from '../../gate/admission'

export const LOOP_HANDLERS: Handlers<keyof typeof LOOP_CALLS, { core: Core; caller: Caller }> = {
  'loop.plan': async ({ core }) => core.loop.plan(await canConfine()),
  'loop.start': ({ core, caller }, params) => {
    const refusal = crashRefusal(core.bench.outputs.crashed) ?? core.ledger.failure
    if (refusal) throw refusal
    return core.loop.start(params, caller)
  },
  'loop.pause': async ({ core: { loop } }, { paused }) => {
    const { active } = loop
    if (!active) throw new BenchError('input', 'The loop is not running.', 'Start it.')
    if (!paused && active.run.status === 'paused') await saveEdits(active)
    active.setPaused(paused)
    return null
  },
  'loop.steer': ({ core }, { operator, text }) =>
    core.change(async () => {
      const fields: [string, string][] = [
        ['Timestamp', new Date().toISOString()],
        ['Type', 'clarification'],
        ['Source', `${operator}, steering the loop in Benchgate`],
        ['Human input', `"${text}"`],
        ['Interpretation / change', 'The next iteration applies it. It approves nothing.'],
      ]
      const { id } = await appendRecord(core.site, 'H', fields, { pending: true })
      await core.loop.setRequest(null)
      await core.refresh()
      return { id }
    }),
  'loop.stop': ({ core }) => core.loop.stop('The operator stopped the loop.').then(() => null),
  'loop.gates': async ({ core }) => {
    if (core.loop.active)
      throw new BenchError('busy', 'The loop is running, and runs the code checks itself.', 'Let it end.')
    const results = await core.loop.runCodeChecks(core.closed)
    await core.refresh()
    return results
  },
  'loop.command': ({ core }, { text }) => Inbox.send(core.loop.active, text),
  'loop.transcript': ({ core }, params) => core.loop.transcript(params),
  'loop.diff': ({ core }, params) => core.loop.diff(params),
  'loop.runs': ({ core: { loop } }, { skip = 0 }) => loop.past.page(skip, loop.view.run?.id),
  'loop.pastRun': ({ core }, { id }) => core.loop.past.get(id),
  'loop.dismiss': ({ core }) => core.loop.setRequest(null).then(() => null),
  'agent.call': ({ core, caller }, { session, tool, input }) =>
    callTool({ core, caller, session, turn: null }, tool, input),
}
