import { orThrow } from '../../../shared/errors'
import type { Bench } from '../../bench/bench'
import { requireGatable } from '../../bench/gated/gateway'
import type { Application, Permit } from '../../gate/admission'
import { findDevice } from '../../instruments/actions'
import type { Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import { type Readable, requireSound } from '../../procedure/course'

export interface LeaseWanted extends Pick<Application, 'agent' | 'confirmUnsafe' | 'place'> {
  devices: string[]
  gated: boolean
}

/** Settles which devices a lease will have and on whose word, or throws why it may not begin. No device is touched. */
export function planLease(bench: Bench, project: Readable, wanted: LeaseWanted): { permit: Permit; devices: Device[] } {
  const { devices: names, gated, ...application } = wanted
  const { setup, candidate } = requireSound(project)
  // A mistake in the request is named before the lack of an approval.
  for (const device of names.map((name) => findDevice(name, setup.devices))) if (gated) requireGatable(device)
  const permit = orThrow(bench.admit({ ...application, purpose: 'lease', candidate }))
  const devices = names.map((name) => findDevice(name, pinnedSetup(permit.approval).devices))
  orThrow(bench.broker[gated ? 'gatedRefusal' : 'leaseRefusal']({ permit }, devices))
  return { permit, devices }
}
