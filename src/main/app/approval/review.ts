import { isBare } from '../../../shared/limit'
import { alarmOf } from '../../../shared/model/bench'
import { describeCalibration, describeUncertainties } from '../../../shared/model/calibration'
import { CLASSES, type DeviceScope, type Review } from '../../../shared/model/gate'
import { PROCEDURE_KINDS } from '../../../shared/model/procedure'
import { needsGuardian } from '../../bench/guardian'
import { BEAT_MS, FREEZE_BEATS } from '../../bench/guardian-protocol'
import { describeAction } from '../../instruments/actions'
import { instrumentFacts, overdueAmong } from '../../instruments/calibration'
import { nominateNow } from '../../instruments/discovery'
import { devicesOnLink } from '../../bench/sharing'
import { limitedSettings } from '../../bench/settings'
import type { Approval } from '../../gate/approval'
import { pinnedSetup } from '../../instruments/setup'
import { serialReading } from '../../instruments/under-test'
import { variantsOf } from '../../procedure/variants'
import { describeTrip } from '../../instruments/trips'
import { SCPI_PORT } from '../../instruments/connection-keys'
import { expectedOf } from '../../instruments/identity'
import type { Device } from '../../instruments/model'
import { describeConnection, isOnLan, isPlugged } from '../../instruments/connection'
import { ANY_QUERY } from '../../instruments/interpreters/keys'
import { changesSince } from '../../workspace/candidate/snapshots'
import { classesOf, finishOf, gatedClassesOf, leasesOf, planVariants, unjudgedIds } from '../../procedure/plan'
import { canConfine } from '../../system/linux-sandbox'
import type { Core } from '../core/core'
import { requireSound } from '../../procedure/course'
import { openApproval } from '../../procedure/draft-approval'
import { savable } from '../../procedure/restore'
import type { SoundProject } from '../core/project'
import { askedByOthers } from '../../workspace/editing/request'
import { benchView, approvalView } from '../status/views'
import { draftRenewal } from './renewal'
import { foreseenRefusals } from './preview'
import { operationScope, shown, unaskedOf } from './wire-texts'

function cautionsOf(device: Device, approval: Approval): string[] {
  const { name, connection, profile, limits, safe } = device
  const unreadable = limitedSettings(approval, device).flatMap(({ operation }) =>
    operation.readback ? [] : operation.name,
  )
  const operations = [...(profile?.operations.values() ?? [])]
  const unlimited = operations.filter((each) => each.takesValue && !each.values && !limits.has(each.name))
  const usualPort = Number(profile?.about?.connections.tcp?.port ?? SCPI_PORT)
  const drivable = operations.some((each) => each.class !== 'read') || !profile
  return [
    unlimited.length > 0 && `No limit binds ${unlimited.map((each) => each.name).join(', ')}.`,
    ...[...limits].map(
      ([setting, { text }]) => isBare(text) && `The limit of ${setting} allows exactly ${text}, and nothing lower.`,
    ),
    unreadable.length > 0 &&
      `${unreadable.join(', ')} cannot be read back, so a change by a preset or on the front panel would not be noticed.`,
    connection.kind === 'tcp' &&
      connection.port === SCPI_PORT &&
      usualPort !== SCPI_PORT &&
      `Such an instrument usually listens on port ${usualPort}, not ${SCPI_PORT}.`,
    profile?.sharedSwitch &&
      `The channels share a switch. Switching ${name} on may bring on the others, and only those that bench.yaml limits are checked first. Its safe list switches all of them off.`,
    profile?.codec &&
      operations.some((each) => each.takesValue && !each.values) &&
      `The bytes for values that are not shown here come from ${profile.codec.file}. Read it as you would the profile.`,
    profile?.openActuates && `Connecting to ${name} starts or resets it.`,
    profile &&
      !profile.identity &&
      (isPlugged(connection) || connection.kind === 'labgrid') &&
      'It has no identity query, so another unit in its place would not be noticed.',
    safe === 'manual' && drivable && `It has no safe list: after a run you make ${name} safe yourself, and say so.`,
  ].filter((caution) => typeof caution === 'string')
}

function passesOf({ profile }: Device): DeviceScope['passes'] {
  const { harmless = [], housekeeping = [] } = profile?.gated ?? {}
  const passes: DeviceScope['passes'] = [
    { class: 'read', texts: harmless.map((text) => (text === ANY_QUERY ? 'any query' : text)) },
    { class: 'write', texts: housekeeping },
  ]
  return passes.filter(({ texts }) => texts.length > 0)
}

/** The system gives a serial port or a USB interface to one program at a time. Nothing does so for the rest. */
function bypassOf({ name, connection }: Device): string | null {
  const isRemote = isOnLan(connection) || connection.kind === 'labgrid'
  if (!isRemote && connection.kind !== 'hid') return null
  const redirected = isRemote ? ' Python is brought to the gate; another program is not.' : ''
  return `${name} may take a second connection, which no limit would bind.${redirected}`
}

function restores(device: Device): string | null {
  const settings = savable(device).map(({ name }) => {
    const limit = device.limits.get(name)
    return limit ? `${name}, unless the run found it outside ${limit.text}` : name
  })
  return settings.join('; ') || null
}

function describeUnderTest({ name, underTest }: Device): string | null {
  if (!underTest) return null
  const serial = underTest.serial ? ` Its serial number is read with ${name}.${underTest.serial.name}.` : ''
  return `Each run may be of another board of this kind, and is held to the first that answers.${serial}`
}

function afterCrash(device: Device): string | null {
  if (!needsGuardian({ ...device, guardian: true })) return null
  if (!device.guardian)
    return 'Nothing is sent, as bench.yaml says guardian: false. It stays as it was until you come back.'
  return `A guardian process runs the safe list, unasked, if Benchgate is killed or freezes for ${(FREEZE_BEATS * BEAT_MS) / 1000} s.`
}

async function deviceScope(core: Core, approval: Approval, device: Device): Promise<DeviceScope> {
  const { name, connection, profile, safe, finish } = device
  const nominee = isPlugged(connection) ? await nominateNow(connection, device.underTest !== undefined) : null
  const words = { none: 'Nothing to undo', manual: 'Nothing is sent: the operator makes it safe' }
  const { calibration, uncertainties } = instrumentFacts(device, null, Date.now())
  return {
    name,
    connection: describeConnection(connection),
    simulated: core.bench.wiring.isSimulated(device),
    profile: profile?.reference ?? null,
    identity: profile?.identity
      ? { query: shown(device, profile.identity.query), expect: expectedOf(profile.identity).join(' or ') }
      : null,
    calibration: calibration ? describeCalibration(calibration) : null,
    uncertainty: uncertainties ? describeUncertainties(uncertainties) : null,
    underTest: describeUnderTest(device),
    modes: [...new Set(profile?.modes.map(({ operation }) => operation.query))],
    unasked: unaskedOf(device),
    operations: [...(profile?.operations.values() ?? [])].map((operation) => operationScope(device, operation)),
    safe: typeof safe === 'string' ? [words[safe]] : safe.map(describeAction),
    finish: finish?.map(describeAction) ?? null,
    restores: restores(device),
    afterCrash: afterCrash(device),
    choices: nominee && 'choices' in nominee ? nominee.choices : null,
    cautions: cautionsOf(device, approval),
    passes: passesOf(device),
    bypass: bypassOf(device),
    sharesLinkWith: devicesOnLink(core.bench.wiring, approval, device).flatMap((other) =>
      other === device ? [] : other.name,
    ),
  }
}

/** When the trips are not watched, though something may be on. */
function unwatched({ devices, trips }: SoundProject['setup']): string[] {
  const names = (wanted: Device[]): string => wanted.map(({ name }) => name).join(' and ')
  const [left, unguarded] = [devices.filter(({ finish }) => finish), devices.filter(({ guardian }) => !guardian)]
  return [
    left.length > 0 &&
      `A finish list leaves ${names(left)} running. No trip is watched once Benchgate has closed, and on the command line it closes when the run ends.`,
    unguarded.length > 0 && `If Benchgate is killed, ${names(unguarded)} stays as it was, and no trip is watched.`,
  ].filter((caution) => trips.length > 0 && typeof caution === 'string') as string[]
}

/** Whether the loop has stopped at this review, and would go on to the bench after it. */
function isAwaitedByLoop({ loop: { view } }: Core): boolean {
  const { run, request } = view
  return request?.kind === 'approval' || run?.status === 'waiting' || run?.outcome === 'awaiting_review'
}

export async function review(core: Core): Promise<Review> {
  const project = requireSound(await core.refresh())
  if (core.ledger.failure) throw core.ledger.failure
  const { candidate, procedures } = project
  const approval = openApproval(project)
  const setup = pinnedSetup(approval)
  const last = core.ledger.state.newest?.approval
  const changes = await changesSince(core.site, last?.candidate ?? null, candidate)
  // What cannot be renewed is approved anew, and that screen names any fault in its terms.
  const renewal = await draftRenewal(core.site.identity, core.ledger.state.newest, project, '').catch(() => null)
  const planned = PROCEDURE_KINDS.flatMap((kind) => planVariants(procedures[kind]?.steps ?? [], setup.devices).flat())
  const gated = leasesOf(planned).filter((each) => each.gated)
  const used = [
    ...classesOf([...planned, ...finishOf(planned)]),
    ...gatedClassesOf(gated.flatMap(({ devices }) => devices)),
    ...(setup.trips.length || serialReading(setup.devices) ? ['read'] : []),
  ]
  const classes = CLASSES.filter((each) => used.includes(each))
  return {
    candidate: candidate.hash,
    files: candidate.files,
    previous: last?.candidate ?? null,
    changes,
    devices: await Promise.all(setup.devices.map((device) => deviceScope(core, approval, device))),
    trips: setup.trips.map(describeTrip),
    unwatched: unwatched(setup),
    variants: variantsOf(procedures.validation?.steps ?? []),
    needs: {
      classes: classes.length ? classes : ['read'],
      leases:
        leasesOf(planned).length > gated.length ||
        (setup.devices.length > 0 && planned.some(({ step, actions }) => !actions && step.commands.length > 0)),
      gated: gated.length > 0,
    },
    confined: await canConfine(),
    renewable: renewal !== null,
    renewal:
      renewal &&
      approvalView(core, {
        approval: renewal,
        at: new Date().toISOString(),
        lapsed: null,
        used: 0,
        identities: new Map(),
      }),
    alarm: alarmOf(benchView(core)),
    forLoop: isAwaitedByLoop(core),
    procedures,
    unclear: project.rulings.filter(({ unclear }) => unclear),
    requests: [
      ...new Set([askedByOthers(project.workspace.reading.humanRequest?.value), core.loop.view.request?.text]),
    ].filter((text) => typeof text === 'string'),
    weakened: await core.loop.store.watch.findings(core.site.root),
    cautions: [
      ...overdueAmong(
        setup.devices.filter((device) => !core.bench.wiring.isSimulated(device)),
        Date.now(),
      ),
      ...(procedures.shutdown ? [] : ['The workspace has no shutdown procedure.']),
      ...unjudgedIds(planned).map(
        (id) => `No reading for ${id} has an "expect", so it will be recorded, and cannot pass.`,
      ),
      ...foreseenRefusals(procedures, approval),
    ],
  }
}
