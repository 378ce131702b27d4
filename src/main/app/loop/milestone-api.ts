import type { Milestone, MILESTONE_CALLS } from '../../../shared/model/milestone'
import { findName, paperOf, viewOf, writeDraft } from '../../milestones/board'
import { answer, byHand, submit } from '../../milestones/by-hand'
import { CONTRACT_FILE, parseContract } from '../../milestones/contract'
import { Dossier } from '../../milestones/dossier'
import { template } from '../../milestones/papers'
import { assign, openOrSeal, placesOf } from '../../milestones/steps'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'

const nameOf = (core: Core, typed: string): Promise<string> => findName(placesOf(core.loop), typed)
const view = (core: Core, name: string): Promise<Milestone> =>
  viewOf(placesOf(core.loop), name, core.project.candidate?.hash ?? null)

/** Reading the workspace again also tells every console to look at the board. */
const viewAfter = (core: Core, name: string): Promise<Milestone> => core.refresh().then(() => view(core, name))

export const MILESTONE_HANDLERS: Handlers<keyof typeof MILESTONE_CALLS, { core: Core; caller: Caller }> = {
  'milestone.list': async ({ core }) =>
    Promise.all((await Dossier.names(placesOf(core.loop))).map((name) => view(core, name))),
  'milestone.status': async ({ core }, { name }) => view(core, await nameOf(core, name)),
  'milestone.paper': async ({ core }, { name, file }) => paperOf(placesOf(core.loop), await nameOf(core, name), file),
  'milestone.template': ({ core }) => template(core.resources, 'contract'),
  'milestone.create': async ({ core }, { name, contract, file = CONTRACT_FILE, replace = false }) => {
    if (contract !== undefined) parseContract(file, contract)
    const text = contract ?? (await template(core.resources, 'contract'))
    await core.change(() => writeDraft(placesOf(core.loop), name, text, replace))
    return viewAfter(core, name)
  },
  'milestone.assign': async ({ core, caller }, { name, env }) => {
    const assigned = await byHand(core.loop, caller, env, async (office) => {
      const dossier = await openOrSeal(office, await nameOf(core, name))
      return { role: dossier.turn.role, ...(await assign(office, dossier)) }
    })
    await core.refresh()
    return assigned
  },
  'milestone.submit': async ({ core, caller }, params) => {
    const name = await nameOf(core, params.name)
    const gate = await byHand(core.loop, caller, params.env, (office) => submit(office, name, params))
    return { gate, milestone: await viewAfter(core, name) }
  },
  'milestone.answer': async ({ core, caller }, params) => {
    const name = await nameOf(core, params.name)
    await byHand(core.loop, caller, params.env, (office) => answer(office, name, params))
    core.loop.host.changed()
    return viewAfter(core, name)
  },
}
