import type { Params } from '../../shared/api'
import { nav } from '../core/navigation.svelte'
import { operator } from '../core/operator.svelte'
import { app } from '../core/state.svelte'
import { unsafeStart } from '../shell/unsafe-start.svelte'

export type RunRequest = Omit<Params<'run.start'>, 'attended' | 'operator'>

/** Starts a run. Only an approved validation waits for the operator's name: a shutdown never does. */
export async function beginRun(request: RunRequest, begun?: () => void): Promise<void> {
  const start = async (name: string | undefined, confirmUnsafe?: boolean): Promise<void> => {
    await app.call('run.start', { ...request, attended: true, operator: name, confirmUnsafe })
    begun?.()
  }
  const signed = request.procedure === 'validation' && !request.rehearse && app.gate?.grant?.status === 'live'
  await (signed
    ? operator.sign((name) => unsafeStart.guard((confirmed) => start(name, confirmed)), request.serial)
    : start(app.desk?.operator || undefined))
}

/** Starts a run and shows it. */
export const startRun = (request: RunRequest, begun?: () => void): Promise<void> =>
  beginRun(request, () => {
    begun?.()
    nav.go('Procedure')
  })
