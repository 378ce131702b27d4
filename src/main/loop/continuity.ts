import os from 'node:os'
import { clearInFlight, setCheckpoint, setInFlight } from '../workspace/edit'
import type { LoopStore } from './store'
import type { ActiveLoop } from './active-loop'

export function describeConfiguration({ run, host, config: { settings, codeChecks } }: ActiveLoop): string {
  const devices = host.peek().bench.devices.map(({ name }) => name)
  return [
    `pattern ${run.pattern}`,
    `agent ${run.agent}${settings.model ? ` with ${settings.model}` : ''}, ${run.confined ? 'confined' : 'not confined'}`,
    `code checks: ${codeChecks.map(({ name }) => name).join(', ') || 'none'}`,
    run.hardware ? `devices: ${devices.join(', ') || 'none yet'}` : 'software only',
  ].join('; ')
}

export async function takeOwnership(loop: ActiveLoop): Promise<void> {
  const { root, run } = loop
  const { settings } = loop.config
  await setCheckpoint(root, {
    next: 'The loop is at work, and needs nobody.',
    priority: 'the objective',
    configuration: describeConfiguration(loop),
    owner: `Benchgate's loop ${run.id} with ${run.agent}, on ${os.hostname()}`,
    effortLimit: `${settings.max_runs} iterations, $${run.budget.maxCost.toFixed(2)}, ${settings.max_time}`,
  })
}

export async function giveUpOwnership({ root, run }: ActiveLoop, outcome: string): Promise<void> {
  await setCheckpoint(root, { owner: `none; loop ${run.id} ended as ${outcome} at ${new Date().toISOString()}` })
}

export async function settleInFlight(root: string, store: LoopStore): Promise<void> {
  if (!store.state.inFlight) return
  await clearInFlight(root, store.state.inFlight)
  store.state.inFlight = null
  await store.save()
}

/** Records the work as STATE.md's in-flight action while it runs. */
export async function inFlight<T>({ root, store, run }: ActiveLoop, what: string, work: () => Promise<T>): Promise<T> {
  await setInFlight(root, `loop ${run.id}: ${what}`, (undo) => {
    store.state.inFlight = undo
    return store.save()
  })
  try {
    return await work()
  } finally {
    await settleInFlight(root, store)
  }
}
