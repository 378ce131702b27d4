import type { Params } from '../../shared/api'
import type { SETUP_CALLS } from '../../shared/model/setup'
import type { Handlers } from '../app/core/dispatch'
import { applySetup } from '../onboarding/apply'
import { planSetup, readPrompts } from '../onboarding/plan'
import { survey } from '../onboarding/survey'
import { inWorker } from '../system/worker'

export interface SetupContext {
  readonly resources: string
  /** Aborted to end the agent that refines a set-up. */
  refining: AbortController
}

const { surveyFolder, previewSetup } = inWorker({
  surveyFolder: async (path: string) => (await survey(path)).findings,
  async previewSetup(resources: string, { references, ...request }: Params<'setup.preview'>) {
    const standIns = references.map((name, at) => ({ name, bytes: Buffer.from([at]) }))
    return (await planSetup(resources, request, standIns)).plan
  },
})

export const SETUP_HANDLERS: Handlers<keyof typeof SETUP_CALLS, SetupContext> = {
  'setup.survey': (_, { path }) => surveyFolder(path),
  'setup.preview': ({ resources }, params) => previewSetup(resources, params),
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
