import { toFailure } from '../../../shared/errors'
import type { DeviceScope, OperationScope, Review } from '../../../shared/model/gate'
import { PROCEDURE_KINDS } from '../../../shared/model/procedure'
import { needsGuardian } from '../../bench/guardian'
import { BEAT_MS, FREEZE_BEATS } from '../../bench/guardian-terms'
import { describeAction } from '../../instruments/actions'
import { Broker } from '../../bench/broker'
import { describeConnection, isPlugged } from '../../instruments/connection'
import type { Device, Operation } from '../../instruments/model'
import { wireTexts } from '../../instruments/wire'
import { changesSince } from '../../workspace/candidate/snapshots'
import { classesOf, leasesOf, planSteps, requireAllowed, unjudgedIds } from '../../procedure/plan'
import { canConfine } from '../../system/linux-sandbox'
import type { Core } from '../core/core'
import { openGrant } from './grants'
import { requireSound, type SoundProject } from '../core/project'

function operationScope(device: Device, operation: Operation): OperationScope {
  const { name, unit, values, takesValue } = operation
  const wire = wireTexts(device, operation)
  const limit = device.limits.get(name)?.text ?? null
  return { name, class: operation.class, wire, unit, values: values && [...values.keys()], takesValue, limit }
}

function cautionsOf({ name, connection, profile, limits, safe }: Device): string[] {
  const operations = [...(profile?.operations.values() ?? [])]
  const unlimited = operations.filter((each) => each.takesValue && !each.values && !limits.has(each.name))
  const drivable = operations.some((each) => each.class !== 'read') || !profile
  return [
    unlimited.length > 0 && `No limit binds ${unlimited.map((each) => each.name).join(', ')}.`,
    profile?.openActuates && `Connecting to ${name} starts or resets it.`,
    profile &&
      !profile.identity &&
      isPlugged(connection) &&
      'It has no identity query, so another unit in its place would not be noticed.',
    safe === 'manual' && drivable && `It has no safe list: after a run you make ${name} safe yourself, and say so.`,
  ].filter((caution) => typeof caution === 'string')
}

function afterCrash(device: Device): string | null {
  if (!needsGuardian({ ...device, guardian: true })) return null
  if (!device.guardian)
    return 'Nothing is sent, as bench.yaml says guardian: false. It stays as it was until you come back.'
  return `A guardian process runs the safe list, unasked, if Benchgate is killed or freezes for ${(FREEZE_BEATS * BEAT_MS) / 1000} s.`
}

async function deviceScope(core: Core, device: Device): Promise<DeviceScope> {
  const { name, connection, profile, safe, finish } = device
  const nominee = isPlugged(connection) ? await Broker.nominate(connection) : null
  const words = { none: 'Nothing to undo', manual: 'Nothing is sent: the operator makes it safe' }
  return {
    name,
    connection: describeConnection(connection),
    simulated: core.isSimulated(device),
    profile: profile?.reference ?? null,
    identity: profile?.identity ? { query: profile.identity.query, expect: profile.identity.expect } : null,
    operations: [...(profile?.operations.values() ?? [])].map((operation) => operationScope(device, operation)),
    safe: typeof safe === 'string' ? [words[safe]] : safe.map(describeAction),
    finish: finish?.map(describeAction) ?? null,
    afterCrash: afterCrash(device),
    choices: nominee && 'choices' in nominee ? nominee.choices : null,
    cautions: cautionsOf(device),
  }
}

/** What bench.yaml's own limits would refuse. It is better known before the approval than after. */
function foreseenRefusals(project: SoundProject): string[] {
  return PROCEDURE_KINDS.flatMap((kind) => {
    try {
      requireAllowed(openGrant(project), planSteps(project.procedures[kind]?.steps ?? [], project.setup.devices))
      return []
    } catch (error) {
      return [`The ${kind} procedure will be refused: ${toFailure(error).message}`]
    }
  })
}

export async function review(core: Core): Promise<Review> {
  const project = requireSound(await core.refresh())
  if (core.ledger.failure) throw core.ledger.failure
  const { candidate, setup, procedures } = project
  const last = core.ledger.state.newest?.grant
  const changes = await changesSince(core.site, last?.candidate ?? null, candidate)
  const planned = PROCEDURE_KINDS.flatMap((kind) => planSteps(procedures[kind]?.steps ?? [], setup.devices))
  const classes = classesOf(planned)
  return {
    candidate: candidate.hash,
    files: candidate.files,
    previous: last?.candidate ?? null,
    changes,
    devices: await Promise.all(setup.devices.map((device) => deviceScope(core, device))),
    needs: {
      classes: classes.length ? classes : ['read'],
      leases:
        leasesOf(planned).length > 0 ||
        (setup.devices.length > 0 && planned.some(({ step, actions }) => !actions && step.commands.length > 0)),
    },
    confined: await canConfine(),
    renewable: last !== undefined && JSON.stringify(last.setup) === JSON.stringify(setup.text),
    shutdown: procedures.shutdown?.steps.map(({ text }) => text) ?? [],
    cautions: [
      ...(procedures.shutdown ? [] : ['The workspace has no shutdown procedure.']),
      ...unjudgedIds(planned).map((id) => `No reading for ${id} has an "expect", so any value will pass.`),
      ...foreseenRefusals(project),
    ],
  }
}
