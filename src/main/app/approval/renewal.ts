// The last approval's terms, for the candidate as it is now.
import { isDeepStrictEqual } from 'node:util'
import { BenchError } from '../../../shared/errors'
import { spelledOut } from '../../../shared/limit'
import type { Approval, ApprovedDevice, ApprovalRecord } from '../../gate/approval'
import type { Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import { draftApproval } from '../../procedure/draft-approval'
import type { SoundProject } from '../core/project'

const connectionsOf = (devices: Device[]): unknown[] => devices.map(({ name, connection }) => [name, connection])

/** The limits that the operator made narrower than bench.yaml's. */
function narrowedOf({ name, limits }: ApprovedDevice, approved: Device[]): Record<string, string> {
  const widest = approved.find((device) => device.name === name)?.limits
  const own = limits.filter(({ operation, band }) => widest?.get(operation)?.text !== band.text)
  return Object.fromEntries(own.map(({ operation, band }) => [operation, spelledOut(band.text)]))
}

/** It keeps its units, whether or not they are plugged in, and each limit that the operator narrowed. */
export async function draftRenewal(
  workspace: string,
  last: ApprovalRecord | null,
  project: SoundProject,
  operator: string,
): Promise<Approval> {
  const approved = last ? pinnedSetup(last.approval).devices : []
  if (!last || !isDeepStrictEqual(connectionsOf(approved), connectionsOf(project.setup.devices))) {
    throw new BenchError(
      'refused',
      'The devices or their connections are not those of the last approval.',
      'Approve anew.',
    )
  }
  const { classes, leases, gated, agents, standing, uses, expiresAt, confined, devices } = last.approval
  const terms = {
    operator,
    classes,
    leases,
    gated,
    agents,
    standing,
    uses: uses ?? undefined,
    sections: confined?.sections,
    devices: devices.map(({ name }) => name),
    limits: Object.fromEntries(devices.map((device) => [device.name, narrowedOf(device, approved)])),
    expiresInMs: expiresAt ? Date.parse(expiresAt) - Date.parse(last.at) : undefined,
  }
  const unitOf = async (device: Device): Promise<string> => devices.find(({ name }) => name === device.name)?.unit ?? ''
  return draftApproval(workspace, project, terms, unitOf, Date.now())
}
