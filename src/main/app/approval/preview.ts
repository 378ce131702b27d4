// What an approval would refuse. It is better known before the approval than after.
import type { Params } from '../../../shared/api'
import { toFailure } from '../../../shared/errors'
import type { Preview } from '../../../shared/model/gate'
import { PROCEDURE_KINDS, type Procedures } from '../../../shared/model/procedure'
import { type Grant, grantedDevice } from '../../gate/grant'
import { pinnedSetup } from '../../instruments/setup'
import { requireSound } from '../../procedure/course'
import { draftGrant, openGrant, own } from '../../procedure/draft-grant'
import { finishOf, isCovered, planVariants, requireAllowed } from '../../procedure/plan'
import { savable, unrestorable } from '../../procedure/restore'
import type { Core } from '../core/core'

export function foreseenRefusals(procedures: Procedures, grant: Grant): string[] {
  return PROCEDURE_KINDS.flatMap((kind) => {
    const wanted = (procedures[kind]?.steps ?? []).filter(
      ({ key }) => kind !== 'validation' || (grant.confined?.steps.includes(key) ?? true),
    )
    try {
      // A shutdown skips the steps that the grant leaves out.
      for (const planned of planVariants(wanted, pinnedSetup(grant).devices)) {
        const steps = planned.filter((step) => kind !== 'shutdown' || isCovered(grant, step))
        requireAllowed(grant, [...steps, ...(kind === 'shutdown' ? [] : finishOf(steps))])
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
  const grant = await draftGrant(core.site.identity, project, { ...terms, operator: '' }, lastUnit, Date.now())
  const narrowed = grant.devices.flatMap(({ name, limits }) =>
    limits.flatMap(({ operation, band }) =>
      own(own(terms.limits, name), operation) ? { device: name, operation, text: band.text } : [],
    ),
  )
  const isSaved = ({ device, operation }: (typeof narrowed)[number]): boolean =>
    project.setup.devices.some((each) => each.name === device && savable(each).some(({ name }) => name === operation))
  const devices = openGrant(project).devices.filter(({ name }) => grantedDevice(grant, name))
  const unnarrowed = foreseenRefusals(project.procedures, { ...grant, devices })
  return {
    narrowed,
    cautions: [
      ...foreseenRefusals(project.procedures, grant)
        .filter((refusal) => !unnarrowed.includes(refusal))
        .map((refusal) => `${refusal} Let the limit take that value in, or change the step.`),
      ...unrestorable(state, grant),
      ...narrowed
        .filter((each) => isSaved(each) && !state.saved.has(each.device))
        .map(
          ({ device, operation, text }) =>
            `If a run finds ${device}.${operation} outside ${text}, a rollback will not put it back.`,
        ),
    ],
  }
}
