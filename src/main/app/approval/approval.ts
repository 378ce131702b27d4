import type { Params, Results } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { GrantView } from '../../../shared/model/gate'
import { writeStaleness } from '../../evidence/write-back'
import type { Grant } from '../../ledger/events'
import { describeScope, short } from '../../ledger/rows'
import { saveSnapshot } from '../../workspace/candidate/snapshots'
import { appendRecord, setHumanRequest, setPhase } from '../../workspace/edit'
import type { Core } from '../core/core'
import { draftGrant } from './grants'
import { type Project, requireSound, type SoundProject } from '../core/project'
import { benchView, grantView, requirementsOf } from '../status/views'

/** What is signed is the hash that was shown, never a newer one. */
export function requireShown(project: Project, shown: string): SoundProject {
  const sound = requireSound(project)
  if (sound.candidate.hash === shown) return sound
  throw new BenchError(
    'refused',
    'The workspace has changed since it was shown.',
    'Look at what changed, and try again.',
  )
}

/** Brings STATE.md into line with the ledger, and reads the result. */
export async function reconcileStatuses(core: Core): Promise<void> {
  const { workspace, candidate } = await core.refresh()
  // While there is no candidate nothing can be said of it, so a typing error in bench.yaml undoes no PASS.
  if (!candidate) return
  await writeStaleness(
    core.site.root,
    core.ledger,
    requirementsOf(core),
    workspace.reading.phase?.value === 'VALIDATED',
  )
  await core.refresh()
}

async function sign(core: Core, project: SoundProject, grant: Grant, note?: string): Promise<GrantView> {
  const { ledger, site } = core
  core.requireIdle()
  if (ledger.failure) throw ledger.failure
  await saveSnapshot(site, project.candidate)
  // The record comes first: if the workspace cannot be written, nothing has been granted.
  await appendRecord(site.root, 'H', [
    ['Timestamp', new Date().toISOString()],
    ['Type', 'approval'],
    ['Source', `${grant.operator}, in Benchgate`],
    ['Human input', `Approved candidate ${grant.candidate}.${note ? ` "${note}"` : ''}`],
    [
      'Interpretation / change',
      `Grant ${grant.id}. ${describeScope(grant)} The signed ledger is the authority, not this record.`,
    ],
  ])
  await ledger.commit({ type: 'grant', grant })
  if (project.workspace.reading.phase?.value === 'AWAITING_HUMAN_REVIEW') {
    await setPhase(site.root, 'HARDWARE_VALIDATION')
    await setHumanRequest(site.root, null)
  }
  if (core.loop.view.request?.kind === 'approval') await core.loop.setRequest(null)
  await reconcileStatuses(core)
  const record = ledger.state.grants.get(grant.id)
  if (!record) throw new Error('The grant was not recorded.')
  return grantView(core, record)
}

export function approve(core: Core, { candidate, note, ...terms }: Params<'gate.approve'>): Promise<GrantView> {
  return core.change(async (read) => {
    const project = requireShown(read, candidate)
    return sign(core, project, await draftGrant(core.site.identity, project, terms), note)
  })
}

export function renew(core: Core, { candidate, operator }: Params<'gate.renew'>): Promise<GrantView> {
  return core.change(async (read) => {
    const project = requireShown(read, candidate)
    const last = core.ledger.state.newest
    if (!last || JSON.stringify(last.grant.setup) !== JSON.stringify(project.setup.text)) {
      throw new BenchError(
        'refused',
        'The devices, profiles or limits are not those of the last approval.',
        'Approve anew.',
      )
    }
    const { classes, leases, agents, standing, uses, expiresAt, confined, devices } = last.grant
    const terms = {
      ...{ operator, classes, leases, agents, standing, uses: uses ?? undefined, sections: confined?.sections },
      devices: devices.map(({ name }) => name),
      limits: grantView(core, last).limits,
      expiresInMs: expiresAt ? Date.parse(expiresAt) - Date.parse(last.at) : undefined,
    }
    const units = new Map(devices.map(({ name, unit }) => [name, unit]))
    return sign(core, project, await draftGrant(core.site.identity, project, terms, units))
  })
}

export async function revoke(core: Core, { operator, reason }: Params<'gate.revoke'>): Promise<Results['gate.revoke']> {
  const record = core.ledger.state.newest
  const grant = record && !record.lapsed ? record.grant.id : null
  // The revocation holds from this line on, and the safe lists do not wait for it to reach the disk.
  const signed =
    grant && core.ledger.commit({ type: 'revocation', grant, operator: operator ?? null, reason: reason ?? null })
  await Promise.all([signed, core.halt({ cause: 'revoked', detail: 'The approval was revoked.' }, 'all')])
  if (grant) {
    await appendRecord(core.site.root, 'H', [
      ['Timestamp', new Date().toISOString()],
      ['Type', 'override'],
      ['Source', `${operator ?? 'An operator'}, in Benchgate`],
      ['Human input', `Revoked grant ${grant}.${reason ? ` "${reason}"` : ''}`],
      ['Interpretation / change', `Candidate ${short(record?.grant.candidate ?? '')} may no longer reach any device.`],
    ])
    await core.refresh()
  }
  return { revoked: grant, bench: benchView(core) }
}
