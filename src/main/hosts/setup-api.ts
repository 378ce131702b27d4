import type { SETUP_CALLS } from '../../shared/model/setup'
import type { Handlers } from '../app/core/dispatch'
import { applySetup } from '../onboarding/apply'
import { planSetup, readPrompts } from '../onboarding/plan'
import { survey } from '../onboarding/survey'

export interface SetupContext {
  readonly resources: string
  /** Aborted to end the agent that refines a set-up. */
  refining: AbortController
}

export const SETUP_HANDLERS: Handlers<keyof typeof SETUP_CALLS, SetupContext> = {
  'setup.survey': async (_, { path }) => (await survey(path)).findings,
  'setup.preview': async ({ resources }, { references, ...request }) => {
    const standIns = references.map((name, at) => ({ name, bytes: Buffer.from([at]) }))
    return (await planSetup(resources, request, standIns)).plan
  },
  'setup.apply': (backend, { references, ...request }) => {
    if (backend.refining.signal.aborted) backend.refining = new AbortController()
    const files = references.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }))
    return applySetup(request, files, { resources: backend.resources, signal: backend.refining.signal })
  },
  'setup.skip': ({ refining }) => {
    refining.abort()
    return null
  },
  'setup.prompts': ({ resources }) => readPrompts(resources),
}
