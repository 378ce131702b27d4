import type { Milestone, MILESTONE_CALLS } from '../../../shared/model/milestone'
import { acceptDraft, findName, paperOf, requireFreeName, viewOf, writeDraft } from '../../milestones/board'
import { answer, byHand, submit } from '../../milestones/by-hand'
import { CONTRACT_FILE, parseContract } from '../../milestones/contract'
import { draftContract } from '../../milestones/drafting'
import { StoredMilestone } from '../../milestones/stored-milestone'
import { template } from '../../milestones/papers'
import { assign, openOrSeal, foldersOf } from '../../milestones/steps'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'

const nameOf = (core: Core, typed: string): Promise<string> => findName(foldersOf(core.loop), typed)
const view = (core: Core, name: string): Promise<Milestone> =>
  viewOf(foldersOf(core.loop), name, core.project.candidate?.hash ?? null)

/** Reading the workspace again also tells every console to look at the board. */
const viewAfter = (core: Core, name: string): Promise<Milestone> => core.refresh().then(() => view(core, name))

export const MILESTONE_HANDLERS: Handlers<keyof typeof MILESTONE_CALLS, { core: Core; caller: Caller }> = {
  'milestone.list': async ({ core }) =>
    Promise.all((await StoredMilestone.names(foldersOf(core.loop))).map((name) => view(core, name))),
  'milestone.status': async ({ core }, { name }) => view(core, await nameOf(core, name)),
  'milestone.paper': async ({ core }, { name, file }) => paperOf(foldersOf(core.loop), await nameOf(core, name), file),
  'milestone.template': ({ core }) => template(core.resources, 'contract'),
  'milestone.create': async ({ core }, { name, contract, file = CONTRACT_FILE, replace = false }) => {
    if (contract !== undefined) parseContract(file, contract)
    const text = contract ?? (await template(core.resources, 'contract'))
    await core.change(() => writeDraft(foldersOf(core.loop), name, text, replace))
    return viewAfter(core, name)
  },
  'milestone.draft': async ({ core, caller }, params) => {
    const { loop } = core
    const { name, env } = params
    await requireFreeName(foldersOf(loop), name, false)
    const drafted = await loop.runExclusive(caller, env, (sandbox, signal) =>
      draftContract(loop.host, sandbox, signal, params),
    )
    await core.change(() => writeDraft(foldersOf(loop), name, drafted.contract, false))
    return { ...drafted, milestone: await viewAfter(core, name) }
  },
  'milestone.accept': async ({ core }, params) => {
    const name = await nameOf(core, params.name)
    await core.change(() => acceptDraft(foldersOf(core.loop), name, params.contract))
    return viewAfter(core, name)
  },
  'milestone.assign': async ({ core, caller }, { name, env }) => {
    const assigned = await byHand(core.loop, caller, env, async (context) => {
      const milestone = await openOrSeal(context, await nameOf(core, name))
      return { role: milestone.turn.role, ...(await assign(context, milestone)) }
    })
    await core.refresh()
    return assigned
  },
  'milestone.submit': async ({ core, caller }, params) => {
    const name = await nameOf(core, params.name)
    const judged = await byHand(core.loop, caller, params.env, (context) => submit(context, name, params))
    return { gate: judged, milestone: await viewAfter(core, name) }
  },
  'milestone.answer': async ({ core, caller }, params) => {
    const name = await nameOf(core, params.name)
    await byHand(core.loop, caller, params.env, (context) => answer(context, name, params))
    core.loop.host.changed()
    return viewAfter(core, name)
  },
}
