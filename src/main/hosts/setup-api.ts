import { realpath } from 'node:fs/promises'
import untildify from 'untildify'
import type { Params } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import type { SETUP_CALLS } from '../../shared/model/setup'
import type { Handlers } from '../app/core/dispatch'
import { applySetup } from '../onboarding/apply'
import { planSetup, readPrompts } from '../onboarding/plan'
import { survey } from '../onboarding/survey'
import { ifPresent } from '../system/files'
import { inWorker } from '../system/worker'

export interface SetupContext {
  readonly resources: string
  /** Aborted to end the agent that refines a set-up. */
  refining: AbortController
  /** Lists a project among the recent ones. */
  remember(root: string): Promise<unknown>
  /** The open workspace, if its loop is running. */
  loopRoot(): Promise<string | null>
}

const { surveyFolder, previewSetup } = inWorker({
  surveyFolder: async (path: string) => (await survey(path)).findings,
  async previewSetup(resources: string, { references, ...request }: Params<'setup.preview'>) {
    const standIns = references.map((name, at) => ({ name, bytes: Buffer.from([at]) }))
    return (await planSetup(resources, request, standIns)).plan
  },
})

export const SETUP_HANDLERS: Handlers<keyof typeof SETUP_CALLS, SetupContext> = {
  'setup.survey': (_, { path }) => surveyFolder(untildify(path)),
  'setup.preview': ({ resources }, params) => previewSetup(resources, { ...params, path: untildify(params.path) }),
  'setup.apply': async (backend, { references, ...request }) => {
    if (backend.refining.signal.aborted) backend.refining = new AbortController()
    const files = references.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }))
    const [path, { resources, refining }] = [untildify(request.path), backend]
    const looping = await backend.loopRoot()
    if (looping && looping === (await ifPresent(realpath(path))))
      throw new BenchError('busy', 'The loop is running in this folder, so nothing was written.', 'Stop it first.')
    const result = await applySetup({ ...request, path }, files, { resources, signal: refining.signal })
    await backend.remember(result.root)
    return result
  },
  'setup.skip': ({ refining }) => {
    refining.abort()
    return null
  },
  'setup.prompts': ({ resources }) => readPrompts(resources),
}
