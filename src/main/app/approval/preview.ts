// What an approval would refuse. It is better known before the approval than after.
import type { Params } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Preview } from '../../../shared/model/gate'
import { PROCEDURE_KINDS, type Procedures } from '../../../shared/model/procedure'
import { type Approval, approvedDevice } from '../../gate/approval'
import { pinnedSetup } from '../../instruments/setup'
import { requireSound } from '../../procedure/course'
import { draftApproval, openApproval, own } from '../../procedure/draft-approval'
import { finishOf, isCovered, planVariants, requireAllowed } from '../../procedure/plan'
import { savable, unrestorable } from '../../procedure/restore'
import type { Core } from '../core/core'

export function foreseenRefusals(procedures: Procedures, approval: Approval): string[] {
  return PROCEDURE_KINDS.flatMap((kind) => {
    const wanted = (procedures[kind]?.steps ?? []).filter(
      ({ key }) => kind !== 'validation' || (approval.confined?.steps.includes(key) ?? true),
    )
    try {
      // A shutdown skips the steps that the approval leaves out.
      for (const planned of planVariants(wanted, pinnedSetup(approval).devices)) {
        const steps = planned.filter((step) => kind !== 'shutdown' || isCovered(approval, step))
        requireAllowed(approval, [...steps, ...(kind === 'shutdown' ? [] : finishOf(steps))])
      }
      return []
    } catch (error) {
      const also = kind === 'shutdown' ? ' So will each validation, since it ends with the shutdown.' : ''
      return [`The ${kind} procedure will be refused: ${toFailure(error).message}${also}`]
    }
  })
}

export async function preview(core: Core, terms: Params<'gate.preview'>): Promise<Preview> {
  const project = requireSound(core.project)
  const { state } = core.ledger
  const lastUnit = async ({ name }: { name: string }): Promise<string> => state.saved.get(name)?.unit ?? ''
  const approval = await draftApproval(core.site.identity, project, { ...terms, operator: '' }, lastUnit, Date.now())
  const narrowed = approval.devices.flatMap(({ name, limits }) =>
    limits.flatMap(({ operation, band }) =>
      own(own(terms.limits, name), operation) ? { device: name, operation, text: band.text } : [],
    ),
  )
  const isSaved = ({ device, operation }: (typeof narrowed)[number]): boolean =>
    project.setup.devices.some((each) => each.name === device && savable(each).some(({ name }) => name === operation))
  const devices = openApproval(project).devices.filter(({ name }) => approvedDevice(approval, name))
  const unnarrowed = foreseenRefusals(project.procedures, { ...approval, devices })
  return {
    narrowed,
    cautions: [
      ...foreseenRefusals(project.procedures, approval)
        .filter((refusal) => !unnarrowed.includes(refusal))
        .map((refusal) => `${refusal} Let the limit take that value in, or change the step.`),
      ...unrestorable(state, approval),
      ...narrowed
        .filter((each) => isSaved(each) && !state.saved.has(each.device))
        .map(
          ({ device, operation, text }) =>
            `If a run finds ${device}.${operation} outside ${text}, a rollback will not put it back.`,
        ),
    ],
  }
}
