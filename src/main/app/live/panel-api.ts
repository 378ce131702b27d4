import type { Params } from '../../../shared/api'
import { BenchError, orThrow } from '../../../shared/errors'
import type { LIVE_CALLS, PanelView } from '../../../shared/model/live'
import { formatQuantity, parseTyped } from '../../../shared/quantity'
import { isDeviceFault } from '../../bench/measure'
import type { Application, Permit } from '../../gate/admission'
import { toMeasurement } from '../../gate/reading'
import { findDevice, findSetting, findTarget } from '../../instruments/actions'
import type { Command, Device } from '../../instruments/model'
import { parseReply } from '../../instruments/reply'
import { pinnedSetup } from '../../instruments/setup'
import { isReadable, nameOf, parseValue } from '../../instruments/wire'
import { requireSound } from '../../procedure/course'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import type { Project } from '../core/project'
import { withPlace } from '../places/with-place'
import { addDevice, listProfiles } from './add-device'
import { Live } from './live'
import { Panel } from './panel'
import { survey } from './survey'
import { typedBytes } from './terminal'

interface Context {
  core: Core
  caller: Caller
  /** Gives the facts of an agent that asks, once it is the request's turn. */
  agent?(): Application['agent']
}

/** Works a device on a fresh reading of the workspace. */
export function byHand(
  { core, caller, agent }: Context,
  name: string,
  work: (panel: Panel, device: Device) => Promise<void>,
): Promise<null> {
  const { bench } = core
  const { ticket } = bench
  const ask = ({ candidate }: Project, place?: string | null): Permit | BenchError =>
    bench.admit({ purpose: 'hand', candidate, place, agent: agent?.() })
  const perform = async (project: Project, place: string | null): Promise<null> => {
    requireSound(project)
    const request = `${name}, ${agent ? 'by an agent' : 'by hand'}`
    const permit = await core.cleared(request, () => ask(project, place))
    const device = findDevice(name, pinnedSetup(permit.approval).devices)
    if (agent) core.agentApproval = permit.approval.id
    try {
      await work(Panel.take(core, Live.of(core), caller, permit, ticket), device)
      return null
    } finally {
      core.publisher.changed('panel', 'project')
    }
  }
  // What is clicked must not happen an hour later, so it does not wait in labgrid's queue.
  const want = { waits: false, caller, ticket, admit: () => orThrow(ask(core.project)) }
  return withPlace(core, want, (place) => core.change((project) => perform(project, place)))
}

/** Carries a command out, and keeps what came back. A reading that fails takes the place of the last good one. */
async function carryOut(core: Core, { access }: Panel, command: Command): Promise<void> {
  const { broker } = core.bench
  const live = Live.of(core)
  const { device, operation } = command
  const name = nameOf(command)
  const keep = (raw: string | null, reading: Parameters<typeof toMeasurement>[1]): void => {
    const subject = { name, raw, unit: operation.unit, device: device.name, check: { limit: null, warn: null } }
    if (!access.signal.aborted)
      live.readings.set(name, toMeasurement({ ...subject, origin: 'device' }, reading, Date.now()))
  }
  try {
    const { reply, reading } = await broker.executeVerified(access, command, (reply) => {
      if (operation.class !== 'read' && command.kind !== 'measure') live.forget(device.name)
      return { reply, reading: reply === null ? null : parseReply(operation, reply, null) }
    })
    if (reading !== null) keep(reply, reading)
  } catch (error) {
    if (isDeviceFault(error) && command.kind === 'measure') keep(null, { missing: error.message })
    else if (isDeviceFault(error)) live.forget(device.name)
    throw error
  }
}

function read(context: Context, { device: name, operation: wanted }: Params<'panel.read'>): Promise<null> {
  const { core } = context
  return byHand(context, name, async (panel, device) => {
    const named = wanted && findTarget(wanted, { devices: [device], self: device }).operation
    if (named && !isReadable(named)) throw new BenchError('input', `${wanted} cannot be read.`, 'Pick another.')
    for (const operation of named ? [named] : [...(device.profile?.operations.values() ?? [])].filter(isReadable)) {
      await carryOut(core, panel, { kind: 'measure', device, operation }).catch((error: unknown) => {
        const onlyThisOne = error instanceof BenchError && error.code === 'reply' && core.bench.broker.isOpen(device)
        if (named || !onlyThisOne) throw error
      })
    }
  })
}

function raw(context: Context, name: string, bytes: Buffer): Promise<null> {
  const { core } = context
  return byHand(context, name, async (panel, device) => {
    const { broker } = core.bench
    if (panel.access.permit.approval.classes.includes('raw')) panel.listen(device)
    await broker.sendRaw(panel.access, device, bytes)
    if (bytes.length) for (const each of broker.onLink(panel.access, device)) Live.of(core).forget(each.name)
  })
}

export function panelView(core: Core): PanelView {
  const { bench } = core
  const { readings, histories, plugs } = Live.of(core)
  const panel = Panel.of(core)
  const devices = panel ? pinnedSetup(panel.access.permit.approval).devices : []
  const open = devices.filter((device) => bench.broker.isOpen(device)).map(({ name }) => name)
  return {
    status: panel ? (bench.armed ? 'driving' : 'reading') : 'idle',
    byAgent: panel?.access.permit.purpose === 'agent',
    open,
    listening: open.filter((name) => panel?.listensTo(name)),
    readings: Object.fromEntries(readings),
    traffic: Object.fromEntries([...histories].map(([name, history]) => [name, history.view()])),
    plugs,
  }
}

export const LIVE_HANDLERS: Handlers<keyof typeof LIVE_CALLS, Context> = {
  'live.survey': ({ core }) => survey(core),
  'live.profiles': ({ core }) => listProfiles(core),
  'live.add': ({ core }, params) => addDevice(core, params),
  'panel.read': read,
  'panel.set': (context, { device: name, operation: wanted, value: typed }) =>
    byHand(context, name, (panel, device) => {
      const { operation } = findSetting(wanted, { devices: [device], self: device })
      const text = operation.values ? typed : formatQuantity(parseTyped(typed, operation.unit))
      return carryOut(context.core, panel, { kind: 'set', device, operation, value: parseValue(operation, text) })
    }),
  'panel.do': (context, { device: name, operation: wanted }) =>
    byHand(context, name, (panel, device) => {
      const target = findTarget(wanted, { devices: [device], self: device })
      if (target.operation.takesValue) throw new BenchError('input', `${nameOf(target)} needs a value.`, 'Set it.')
      return carryOut(context.core, panel, { kind: 'do', ...target })
    }),
  'panel.release': async ({ core }) => {
    if (Panel.of(core)) await core.halt({ cause: 'stop', detail: 'The panel was released.' }, 'abort')
    return null
  },
  'terminal.listen': (context, { device }) => raw(context, device, Buffer.alloc(0)),
  'terminal.send': (context, params) => raw(context, params.device, typedBytes(params)),
  'terminal.clear': ({ core }, { device }) => {
    Live.of(core).histories.delete(device)
    core.publisher.changed('panel')
    return null
  },
}
