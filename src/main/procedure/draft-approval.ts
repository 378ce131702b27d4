import { randomBytes } from 'node:crypto'
import type { Params } from '../../shared/api'
import { BenchError } from '../../shared/errors'
import { closedBy, parseTypedBand } from '../../shared/limit'
import { CLASSES } from '../../shared/model/gate'
import type { Procedure, Procedures, Section, Step } from '../../shared/model/procedure'
import { narrowingRefusal, termsRefusal } from '../gate/terms'
import { type Fingerprint, type Approval, type ApprovedDevice, NO_APPROVAL } from '../gate/approval'
import { findDevice, findSetting } from '../instruments/actions'
import type { Device } from '../instruments/model'
import type { Setup } from '../instruments/setup'
import { requestsOfTrips } from '../instruments/trips'

export type Terms = Omit<Params<'gate.approve'>, 'candidate' | 'note' | 'units'>

/** What an approval is of. */
export interface Approvable {
  candidate: Fingerprint
  setup: Setup
  procedures: Procedures
}

export const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined

function limitsOf(device: Device, narrower: Record<string, string> = {}): ApprovedDevice['limits'] {
  const limits = new Map(device.limits)
  for (const [name, text] of Object.entries(narrower)) {
    const { operation } = findSetting(name, { devices: [device], self: device })
    if (operation.values) throw new BenchError('input', `${name} takes keys, so it cannot be limited.`, 'Leave it out.')
    const widest = device.limits.get(operation.name)
    const band = closedBy(widest, parseTypedBand(text, operation.unit, `${device.name}.${name}`))
    const refusal = narrowingRefusal(`${device.name}.${name}`, band, widest)
    if (refusal) throw refusal
    limits.set(operation.name, band)
  }
  return [...limits].map(([operation, band]) => ({ operation, band }))
}

/** The widest approval that bench.yaml allows. It names no units and is never signed: a rehearsal runs under it. */
export function openApproval({ candidate, setup, procedures }: Approvable): Approval {
  return {
    ...NO_APPROVAL,
    id: 'rehearsal',
    candidate: candidate.hash,
    terms: candidate.terms,
    devices: setup.devices.map((device) => ({ name: device.name, unit: '', limits: limitsOf(device) })),
    classes: [...CLASSES],
    leases: true,
    setup: setup.text,
    shutdown: procedures.shutdown?.steps ?? [],
    rollback: procedures.rollback?.steps ?? [],
  }
}

/** A section may be given by its id, or by its title where that is the only one like it. */
export function findSections(known: Section[], wanted: string[], within: string): string[] {
  return wanted.map((name) => {
    const exact = known.filter(({ id, title }) => id === name || title === name)
    const [found, second] = exact.length
      ? exact
      : known.filter(({ title }) => title.toLowerCase().includes(name.toLowerCase()))
    if (found && !second) return found.id
    const message = `"${name}" names ${found ? 'more than one' : 'no'} section of the ${within}.`
    throw new BenchError('input', message, `Use one of ${known.map(({ id }) => id).join(', ')}.`)
  })
}

export function stepsIn(procedure: Procedure | null, wanted: string[]): { sections: string[]; steps: Step[] } {
  const sections = findSections(procedure?.sections ?? [], wanted, 'procedure')
  return { sections, steps: procedure?.steps.filter(({ section }) => sections.includes(section)) ?? [] }
}

/** `unitOf` gives the key of the unit that a device stands for. */
export async function draftApproval(
  workspace: string,
  project: Approvable,
  terms: Terms,
  unitOf: (device: Device) => Promise<string>,
  nowMs: number,
): Promise<Approval> {
  const {
    operator,
    classes,
    leases = false,
    gated = false,
    agents = false,
    standing = false,
    uses = null,
    expiresInMs,
  } = terms
  const { devices: all, trips } = project.setup
  for (const name of [...(terms.devices ?? []), ...Object.keys(terms.limits ?? {})]) findDevice(name, all)
  const devices = all.filter(({ name }) => terms.devices?.includes(name) ?? true)
  const confined = terms.sections && stepsIn(project.procedures.validation, terms.sections)
  const approved = async (device: Device): Promise<ApprovedDevice> => ({
    name: device.name,
    unit: await unitOf(device),
    limits: limitsOf(device, own(terms.limits, device.name)),
  })
  const approval: Approval = {
    ...openApproval(project),
    id: `g-${randomBytes(4).toString('hex')}`,
    workspace,
    operator,
    uses,
    leases,
    gated,
    agents,
    standing,
    devices: await Promise.all(devices.map(approved)),
    classes: CLASSES.filter((each) => classes.includes(each)),
    confined: confined ? { sections: confined.sections, steps: confined.steps.map(({ key }) => key) } : null,
    expiresAt: expiresInMs ? new Date(nowMs + expiresInMs).toISOString() : null,
  }
  const refusal = termsRefusal(approval, requestsOfTrips(trips))
  if (refusal) throw refusal
  return approval
}
