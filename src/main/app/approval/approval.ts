import type { Params, Results } from '../../../shared/api'
import { BenchError, toFailure } from '../../../shared/errors'
import type { BenchView } from '../../../shared/model/bench'
import type { ApprovalView } from '../../../shared/model/gate'
import { writeStaleness } from '../../evidence/write-back'
import type { Approval } from '../../gate/approval'
import { isPlugged } from '../../instruments/connection'
import { nominateNow } from '../../instruments/discovery'
import type { Device } from '../../instruments/model'
import type { Ledger } from '../../ledger/ledger'
import { describeScope, short } from '../../ledger/rows'
import { saveSnapshot } from '../../workspace/candidate/snapshots'
import { appendRecord, setHumanRequest, setPhase } from '../../workspace/edit'
import type { Core } from '../core/core'
import { requireSound } from '../../procedure/course'
import { draftApproval, own } from '../../procedure/draft-approval'
import type { Site } from '../../station/station'
import type { Project, SoundProject } from '../core/project'
import { refreshOutlook } from './outlook'
import { draftRenewal } from './renewal'
import { requirementsOf, signOffOf } from '../status/verdicts'
import { benchView, approvalView } from '../status/views'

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
  const requirements = requirementsOf(core)
  const { findings } = signOffOf(core, requirements)
  await writeStaleness(
    core.site.root,
    core.ledger,
    requirements,
    findings,
    workspace.reading.phase?.value === 'VALIDATED',
  )
  await core.refresh()
  await refreshOutlook(core)
}

async function sign(core: Core, project: SoundProject, approval: Approval, note?: string): Promise<ApprovalView> {
  const { ledger, site } = core
  core.bench.requireFree()
  if (ledger.failure) throw ledger.failure
  await saveSnapshot(site, project.candidate)
  // The record comes first: if the workspace cannot be written, nothing has been approved.
  await appendRecord(site, 'H', [
    ['Timestamp', new Date().toISOString()],
    ['Type', 'approval'],
    ['Source', `${approval.operator}, in Benchgate`],
    ['Human input', `Approved candidate ${approval.candidate}.${note ? ` "${note}"` : ''}`],
    [
      'Interpretation / change',
      `Approval ${approval.id}. ${describeScope(approval)} The signed ledger is the authority, not this record.`,
    ],
  ])
  await ledger.commit({ type: 'grant', grant: approval })
  core.bench.watchLeftRunning()
  const phase = project.workspace.reading.phase?.value
  if (phase === 'AWAITING_HUMAN_REVIEW') await setPhase(site.root, 'HARDWARE_VALIDATION')
  if (phase !== 'BLOCKED') await setHumanRequest(site.root, null)
  if (core.loop.view.request?.kind === 'approval') await core.loop.setRequest(null)
  await reconcileStatuses(core)
  const record = ledger.state.approvals.get(approval.id)
  if (!record) throw new Error('The approval was not recorded.')
  return approvalView(core, record)
}

async function unitOf({ name, connection, underTest }: Device, picked: string | undefined): Promise<string> {
  if (connection.kind === 'labgrid') return `labgrid ${connection.coordinator} ${connection.resource}`
  if (!isPlugged(connection)) return connection.kind
  const nominee = await nominateNow(connection, underTest !== undefined)
  if ('key' in nominee) return nominee.key
  if (picked !== undefined && nominee.choices.some(({ key }) => key === picked)) return picked
  const next = nominee.choices.length ? 'Pick it from the list.' : 'Plug it in, then pick it from the list.'
  throw new BenchError('input', `bench.yaml does not settle which unit ${name} is.`, next)
}

export function approve(
  core: Core,
  { candidate, note, units, ...terms }: Params<'gate.approve'>,
): Promise<ApprovalView> {
  return core.change(async (read) => {
    const project = requireShown(read, candidate)
    const picked = (device: Device): Promise<string> => unitOf(device, own(units, device.name))
    return sign(core, project, await draftApproval(core.site.identity, project, terms, picked, Date.now()), note)
  })
}

export function renew(core: Core, { candidate, operator }: Params<'gate.renew'>): Promise<ApprovalView> {
  return core.change(async (read) => {
    const project = requireShown(read, candidate)
    return sign(core, project, await draftRenewal(core.site.identity, core.ledger.state.newest, project, operator))
  })
}

export const REVOKED = { cause: 'revoked', detail: 'The approval was revoked.' } as const

/** The revocation holds from this call on, before it has reached the disk. Gives the approval that stood, if one did. */
export async function signRevocation(
  ledger: Ledger,
  { operator, reason }: Params<'gate.revoke'>,
): Promise<Approval | null> {
  const record = ledger.state.newest
  if (!record || record.lapsed) return null
  await ledger.commit({
    type: 'revocation',
    grant: record.approval.id,
    operator: operator ?? null,
    reason: reason ?? null,
  })
  return record.approval
}

export async function recordRevocation(
  site: Site,
  approval: Approval,
  { operator, reason }: Params<'gate.revoke'>,
): Promise<void> {
  await appendRecord(site, 'H', [
    ['Timestamp', new Date().toISOString()],
    ['Type', 'override'],
    ['Source', `${operator ?? 'An operator'}, in Benchgate`],
    ['Human input', `Revoked approval ${approval.id}.${reason ? ` "${reason}"` : ''}`],
    ['Interpretation / change', `Candidate ${short(approval.candidate)} may no longer reach any device.`],
  ])
}

export function unrevoked(error: unknown, { state }: BenchView): BenchError {
  const message = `The safe lists have run, and the bench is ${state}. But the revocation could not be kept. ${toFailure(error).message}`
  return new BenchError('ledger', message, 'Fix that, and revoke again.')
}

export async function revoke(core: Core, params: Params<'gate.revoke'>): Promise<Results['gate.revoke']> {
  const [signed] = await Promise.allSettled([signRevocation(core.ledger, params), core.halt(REVOKED, 'all')])
  if (signed.status === 'rejected') throw unrevoked(signed.reason, benchView(core))
  if (signed.value) {
    await recordRevocation(core.site, signed.value, params)
    await core.refresh()
  }
  return { revoked: signed.value?.id ?? null, bench: benchView(core) }
}
