import { randomBytes } from 'node:crypto'
import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import { contains, parseBand } from '../../../shared/limit'
import { CLASSES } from '../../../shared/model/gate'
import type { Procedure, Step } from '../../../shared/model/procedure'
import { findDevice, findSetting } from '../../instruments/actions'
import { Broker } from '../../bench/broker'
import { isPlugged } from '../../instruments/connection'
import type { Device } from '../../instruments/model'
import type { Grant, GrantedDevice } from '../../ledger/events'
import type { SoundProject } from '../core/project'

export type Terms = Omit<Params<'gate.approve'>, 'candidate' | 'note'>

const own = <T>(record: Record<string, T> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined

/** A grant of nothing: for steps that only the operator carries out. */
export const NO_GRANT: Grant = {
  ...{ id: '', workspace: '', operator: '', candidate: '', terms: '', devices: [], classes: [], confined: null },
  ...{ expiresAt: null, uses: null, leases: false, agents: false, standing: false },
  ...{ setup: { bench: null, profiles: [] }, shutdown: [], rollback: [] },
}

function limitsOf(device: Device, narrower: Record<string, string> = {}): GrantedDevice['limits'] {
  const limits = new Map(device.limits)
  for (const [name, text] of Object.entries(narrower)) {
    const { operation } = findSetting(name, { devices: [device], self: device })
    if (operation.values) throw new BenchError('input', `${name} takes keys, so it cannot be limited.`, 'Leave it out.')
    const [band, widest] = [parseBand(text, operation.unit), device.limits.get(operation.name)]
    if (widest && !contains(widest, band)) {
      const message = `${text} goes beyond the limit of ${device.name}.${name} in bench.yaml, ${widest.text}.`
      throw new BenchError('input', message, 'An approval can only narrow a limit: give both of its bounds.')
    }
    limits.set(operation.name, band)
  }
  return [...limits].map(([operation, band]) => ({ operation, band }))
}

/** The widest grant that bench.yaml allows. It names no units and is never signed: a rehearsal runs under it. */
export function openGrant({ candidate, setup, procedures }: SoundProject): Grant {
  return {
    ...NO_GRANT,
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
export function stepsIn(procedure: Procedure | null, wanted: string[]): { sections: string[]; steps: Step[] } {
  const known = procedure?.sections ?? []
  const sections = wanted.map((name) => {
    const exact = known.filter(({ id, title }) => id === name || title === name)
    const [found, second] = exact.length
      ? exact
      : known.filter(({ title }) => title.toLowerCase().includes(name.toLowerCase()))
    if (found && !second) return found.id
    const message = `"${name}" names ${found ? 'more than one' : 'no'} section of the procedure.`
    throw new BenchError('input', message, `Use one of ${known.map(({ id }) => id).join(', ')}.`)
  })
  return { sections, steps: procedure?.steps.filter(({ section }) => sections.includes(section)) ?? [] }
}

async function unitOf({ name, connection }: Device, picked: string | undefined): Promise<string> {
  if (!isPlugged(connection)) return connection.kind
  const nominee = await Broker.nominate(connection)
  if ('key' in nominee) return nominee.key
  if (picked !== undefined && nominee.choices.some(({ key }) => key === picked)) return picked
  const next = nominee.choices.length ? 'Pick it from the list.' : 'Plug it in, then pick it from the list.'
  throw new BenchError('input', `bench.yaml does not settle which unit ${name} is.`, next)
}

/** `units` holds the units of an earlier grant, which a renewal keeps whether or not they are plugged in. */
export async function draftGrant(
  workspace: string,
  project: SoundProject,
  terms: Terms,
  units: ReadonlyMap<string, string> = new Map(),
): Promise<Grant> {
  const { operator, classes, leases = false, agents = false, standing = false, uses = null, expiresInMs } = terms
  if (leases && standing) {
    throw new BenchError(
      'input',
      'An approval that runs code cannot stand through changes to it.',
      'Choose one of the two.',
    )
  }
  const all = project.setup.devices
  for (const name of [...(terms.devices ?? []), ...Object.keys(terms.limits ?? {})]) findDevice(name, all)
  const devices = all.filter(({ name }) => terms.devices?.includes(name) ?? true)
  const confined = terms.sections && stepsIn(project.procedures.validation, terms.sections)
  const granted = async (device: Device): Promise<GrantedDevice> => ({
    name: device.name,
    unit: units.get(device.name) ?? (await unitOf(device, own(terms.units, device.name))),
    limits: limitsOf(device, own(terms.limits, device.name)),
  })
  return {
    ...openGrant(project),
    ...{ id: `g-${randomBytes(4).toString('hex')}`, workspace, operator, uses, leases, agents, standing },
    devices: await Promise.all(devices.map(granted)),
    classes: CLASSES.filter((each) => classes.includes(each)),
    confined: confined ? { sections: confined.sections, steps: confined.steps.map(({ key }) => key) } : null,
    expiresAt: expiresInMs ? new Date(Date.now() + expiresInMs).toISOString() : null,
  }
}
