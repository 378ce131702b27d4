import { z } from 'zod'
import { BENCH_STATES } from '../../../shared/model/bench'
import { type Approval, approvedDevice, NO_APPROVAL } from '../../gate/approval'
import type { Condition } from '../../gate/safety'
import { labelOf } from '../../instruments/connection'
import type { Command, Device } from '../../instruments/model'
import { pinnedSetup } from '../../instruments/setup'
import { commandsIn, wireOf } from '../../instruments/wire'
import { VERSION_1 } from '../../station/stored'
import { sha256 } from '../../system/files'

const codecSchema = z.object({
  file: z.string(),
  text: z.string(),
  fixed: z.array(z.object({ device: z.string(), requests: z.array(z.tuple([z.string(), z.string()])) })),
})

const setupSchema = z.object({
  bench: z.object({ file: z.string(), text: z.string() }).nullable(),
  profiles: z.array(z.object({ reference: z.string(), text: z.string(), codec: codecSchema.optional() })),
  place: z.string().optional(),
})

export const guardianSchema = z.object({ address: z.string(), startedAt: z.string() })

/** A physical output that Benchgate has driven: a unit, or one of its channels. It holds all that its safe list needs. */
export const outputSchema = z.object({
  version: VERSION_1,
  id: z.string(),
  /** Changes with each write, so that nobody writes over what they have not read. */
  revision: z.string(),
  /** Which output it is: the link, what tells it from the others on that link, and who the unit said that it was. */
  link: z.string(),
  part: z.string(),
  identity: z.string().nullable(),
  simulated: z.boolean(),
  state: z.enum(BENCH_STATES),
  detail: z.string(),
  stated: z.boolean(),
  leftRunning: z.boolean(),
  since: z.string(),
  /** Who drove it last: the workspace, its folder in the station, and the process. */
  owner: z.object({ workspace: z.string(), store: z.string(), pid: z.int() }),
  /** That owner died with it armed, and nobody has reconciled since. */
  interrupted: z.boolean(),
  /** Where the owner's guardian listens, until the safe list has run. */
  guardian: guardianSchema.nullable(),
  /** What it was approved as. */
  name: z.string(),
  grant: z.string(),
  unit: z.string(),
  setup: setupSchema,
})
export type Output = z.infer<typeof outputSchema>
export type Owner = Output['owner']

const parts = new WeakMap<Device, string>()

/** Trailing zeros are left out, as they are in the parts that stations have stored. */
const plainWireOf = ({ operation, ...command }: Command): ReturnType<typeof wireOf> =>
  wireOf({ ...command, operation: { ...operation, digits: { ...operation.digits, decimals: null } } })

/** Outputs on one link differ in what switches them off. With no safe list, they differ in all that can be sent. */
export function partOf(device: Device): string {
  let part = parts.get(device)
  if (part) return part
  const { safe, profile } = device
  const operations = [...(profile?.operations.values() ?? [])]
  const wire = Array.isArray(safe) ? commandsIn(safe).map(plainWireOf) : [safe, operations.map(({ send }) => send)]
  // Units on a bus may differ only in how they are addressed.
  const selects = profile?.codec ? [profile.codec.params] : (profile?.select.map(({ send }) => send) ?? [])
  part = sha256(JSON.stringify([profile?.modbus.unit, wire, ...selects])).slice(0, 16)
  parts.set(device, part)
  return part
}

export interface Driven {
  device: Device
  approval: Approval
  link: string
  identity: string | null
  simulated: boolean
  owner: Owner
}

/** Nothing but its name tells one workspace's external device from another's. */
export const linkIn = ({ device, link, owner }: Pick<Driven, 'device' | 'link' | 'owner'>): string =>
  device.connection.kind === 'external' ? `${link} of ${owner.workspace}` : link

export function newOutput(driven: Driven, condition: Condition, since: string): Output {
  const { device, approval, identity, simulated, owner } = driven
  const [link, part] = [linkIn(driven), partOf(device)]
  return {
    version: 1,
    id: sha256(JSON.stringify([link, part, identity, simulated])).slice(0, 24),
    revision: '',
    link,
    part,
    identity,
    simulated,
    ...condition,
    since,
    owner,
    interrupted: false,
    guardian: null,
    name: device.name,
    grant: approval.id,
    unit: approvedDevice(approval, device.name)?.unit ?? '',
    setup: approval.setup,
  }
}

/** An output that is known to have been driven, though not what it is. Only an operator can clear it. */
export function unreadableOutput(id: string, name: string, condition: Condition, owner: Owner): Output {
  const where = { link: id, part: '', identity: null, simulated: false }
  const approval = { name, grant: '', unit: '', setup: NO_APPROVAL.setup }
  const since = new Date().toISOString()
  return {
    version: 1,
    id,
    revision: '',
    ...where,
    ...condition,
    since,
    owner,
    interrupted: false,
    guardian: null,
    ...approval,
  }
}

/** The part of its approval that an output's safe list rests on. */
export function approvalOf({ grant: id, name, unit, setup }: Output): Approval {
  return { ...NO_APPROVAL, id, setup, devices: [{ name, unit, limits: [] }] }
}

export function deviceOf(output: Output): Device {
  const device = pinnedSetup(output).devices.find(({ name }) => name === output.name)
  if (!device) throw new Error('Its safe list cannot be read.')
  return device
}

/** Its device, unless its record has lost that. */
export function findDeviceOf(output: Output): Device | null {
  try {
    return deviceOf(output)
  } catch {
    return null
  }
}

/** Its name, with its labgrid place if it is a resource of one. */
export function labelOfOutput(output: Output): string {
  const device = findDeviceOf(output)
  return device ? labelOf(device) : output.name
}

/** An output whose record is damaged may be anywhere. */
export const mayBeAt = ({ setup }: Output, place: string): boolean => setup.place === place || setup.bench === null
