import { isDeepStrictEqual } from 'node:util'
import { BenchError, toFailure } from '../../../shared/errors'
import { LINE_ENDS, type LineEnd, type LiveDevice, type Survey } from '../../../shared/model/live'
import { listAll, nominateNow } from '../../instruments/discovery'
import { isReadable } from '../../instruments/wire'
import { describeConnection, isPlugged } from '../../instruments/connection'
import type { Device } from '../../instruments/model'
import { findUnit, hex4, type Listed } from '../../instruments/units'
import type { ApprovedDevice } from '../../gate/approval'
import type { Core } from '../core/core'
import { Live } from './live'

/** The most lasting way to name a unit. A port's name changes with a replug, so it is the last resort. */
export function selectorOf(unit: Listed, listed: Listed[]): Record<string, string> {
  const { transport, id, serialNumber, position, path, ambiguous } = unit
  if (!id) return { path }
  const selector: Record<string, string> =
    serialNumber && !ambiguous ? { id, serialNumber } : position ? { id, position } : { id, path }
  const alike = listed.filter((other) => other.transport === transport && other.id === id)
  const [usage] = unit.usages ?? []
  if (unit.interface !== undefined && alike.some((other) => other.interface !== unit.interface)) {
    selector.interface = String(unit.interface)
  }
  if (usage && alike.some((other) => !isDeepStrictEqual(other.usages, unit.usages))) {
    Object.assign(selector, { usagePage: `0x${hex4(usage.usagePage)}`, usage: `0x${hex4(usage.usage)}` })
  }
  return selector
}

/** The unit that was approved for a device or, with no approval, the one that bench.yaml settles on. */
async function unitOf(device: Device, approved: ApprovedDevice | undefined, listed: Listed[]): Promise<string | null> {
  if (!isPlugged(device.connection)) return null
  try {
    const nominee = approved ? { key: approved.unit } : await nominateNow(device.connection)
    return 'key' in nominee ? (findUnit(device.name, nominee.key, listed)?.key ?? null) : null
  } catch {
    // It has a twin, or its transport is among the listing's faults.
    return null
  }
}

function describe(device: Device, approved: ApprovedDevice | undefined, unit: string | null): LiveDevice {
  const { name, connection, profile, limits } = device
  const controls = [...(profile?.operations.values() ?? [])].map((each) => ({
    name: each.name,
    class: each.class,
    unit: each.unit,
    takesValue: each.takesValue,
    values: each.values && [...each.values.keys()],
    limit:
      (approved?.limits.find(({ operation }) => operation === each.name)?.band ?? limits.get(each.name))?.text ?? null,
    readable: isReadable(each),
  }))
  const ends = Object.keys(LINE_ENDS) as LineEnd[]
  return {
    name,
    unit,
    controls,
    kind: connection.kind,
    connection: describeConnection(connection),
    profile: profile?.reference ?? null,
    end: profile ? (ends.find((end) => LINE_ENDS[end] === profile.terminator) ?? 'none') : 'LF',
  }
}

/** What is plugged in, and what the bench makes of it. Nothing is opened. */
export async function survey(core: Core): Promise<Survey> {
  Live.of(core).watchPlugs()
  const { units: listed, faults } = await listAll()
  const { setup, candidate, failure } = core.project
  const permit = failure ?? core.bench.admit({ purpose: 'hand', candidate })
  const last = core.ledger.state.newest
  const pinned =
    last && !last.lapsed && last.approval.setup.bench?.text === setup?.text.bench?.text ? last.approval : null
  const devices = (setup?.devices ?? []).map(async (device) => {
    const approved = pinned?.devices.find(({ name }) => name === device.name)
    return describe(device, approved, await unitOf(device, approved, listed))
  })
  const refusal = permit instanceof BenchError ? toFailure(permit) : null
  const units = listed.map((unit) => ({ ...unit, selector: selectorOf(unit, listed) }))
  return { units, faults, devices: await Promise.all(devices), refusal }
}
