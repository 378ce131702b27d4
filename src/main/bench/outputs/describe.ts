import type { DeviceState } from '../../../shared/model/bench'
import { labelAt } from '../../../shared/model/places'
import { type Approval, approvedDevice } from '../../gate/approval'
import { describeConnection, type LabgridConnection } from '../../instruments/connection'
import type { Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import { commandsIn, wireOf } from '../../instruments/wire'
import { oncePer } from '../../system/once-per'
import type { Wiring } from '../wiring'
import { findDeviceOf, labelOfOutput, type Output, partOf } from './output'
import type { Outputs } from './outputs'

export interface Row extends DeviceState {
  output: Output | null
}

const isOff = ({ state }: Output): boolean => state === 'SAFE' || state === 'IDLE'

const toRow = (name: string, output: Output): Row => {
  const { state, detail, stated, simulated, since } = output
  return { name, state, detail, stated, simulated, since, output }
}

const connectionOf = oncePer(({ connection }: Device) => JSON.stringify(connection))

/** The records of a device at its labgrid place, newest first. Until a place is picked, those at every place. */
function recordsAtPlaces(device: Device, connection: LabgridConnection, outputs: Outputs, wiring: Wiring): Output[] {
  const isAlike = (output: Output): boolean => {
    const { place } = output.setup
    const link = place && wiring.linkOf({ ...device, connection: { ...connection, place } }, '')
    return (connection.place ?? place) === place && output.link === link && output.part === partOf(device)
  }
  return outputs.all.filter(isAlike).sort((a, b) => b.since.localeCompare(a.since))
}

/** A row for each place where a device has been driven, since no one of them speaks for the others. */
function rowsAtPlaces(name: string, records: Output[]): Row[] {
  const newest = new Map(records.toReversed().map((output) => [labelAt(name, output.setup.place), output]))
  return [...newest].sort(([a], [b]) => a.localeCompare(b)).map(([label, output]) => toRow(label, output))
}

/** The records of the output that a device names, by its approved unit or by how bench.yaml reaches it. */
function recordsOf(device: Device, approval: Approval | null, outputs: Outputs, wiring: Wiring): Output[] {
  const written = connectionOf(device)
  const simulated = wiring.isSimulated(device)
  const unit = approval && approvedDevice(approval, device.name)?.unit
  const approved = approval && pinnedSetup(approval).devices.find(({ name }) => name === device.name)
  if (device.connection.kind === 'labgrid') return recordsAtPlaces(device, device.connection, outputs, wiring)
  if (unit && approved && connectionOf(approved) === written) {
    return outputs.at({ device, simulated, link: wiring.linkOf(device, unit) })
  }
  const isAlike = (output: Output): boolean =>
    output.part === partOf(device) &&
    output.simulated === simulated &&
    (device.connection.kind !== 'external' || (outputs.isOwn(output) && output.name === device.name)) &&
    JSON.stringify(findDeviceOf(output)?.connection) === written
  return outputs.all.filter(isAlike).sort((a, b) => b.since.localeCompare(a.since))
}

/** Says which unit is meant, where its name alone would point at another. */
function fullName(output: Output, own: boolean): string {
  const device = findDeviceOf(output)
  // The command that switches it off tells one channel from another.
  const [off] = commandsIn(device?.safe ?? []).flatMap((command) => wireOf(command).send)
  const facts = [
    output.identity,
    device && describeConnection(device.connection),
    off && `off by ${off}`,
    !own && `of ${output.owner.workspace}`,
  ]
  return facts.some(Boolean) ? `${output.name} (${facts.filter(Boolean).join('; ')})` : output.name
}

/** A row for each device, and for each other output on the station that is not known to be off. Names are distinct. */
export function describeOutputs(devices: Device[], approval: Approval | null, outputs: Outputs, wiring: Wiring): Row[] {
  const rows = devices.flatMap((device): Row | Row[] => {
    const { name, connection } = device
    const records = recordsOf(device, approval, outputs, wiring)
    const [output] = records
    if (output && connection.kind === 'labgrid' && !connection.place) return rowsAtPlaces(name, records)
    if (!output) {
      const simulated = wiring.isSimulated(device)
      return { name, state: 'IDLE', detail: 'Not driven.', stated: false, simulated, since: null, output: null }
    }
    const elsewhere =
      output.state === 'LIVE' && !outputs.isOwn(output) ? ` That is from ${output.owner.workspace}.` : ''
    return { ...toRow(name, output), detail: output.detail.replace(` ${output.name} `, ` ${name} `) + elsewhere }
  })
  const isTaken = (name: string): boolean => rows.some((row) => row.name === name)
  for (const output of outputs.all.sort((a, b) => b.since.localeCompare(a.since))) {
    const own = outputs.isOwn(output)
    const label = labelOfOutput(output)
    const plain = own && !isTaken(label)
    const isShown = !isOff(output) || (output.state === 'SAFE' && plain && label === output.name)
    if (!isShown || rows.some((row) => row.output === output)) continue
    let name = plain ? label : fullName(output, own)
    if (isTaken(name)) name = `${name} ${output.id.slice(0, 4)}`
    rows.push(toRow(name, output))
  }
  return rows
}
