import type { Params } from '../../../shared/api'
import { BenchError } from '../../../shared/errors'
import type { LIVE_CALLS } from '../../../shared/model/live'
import { formatQuantity, parseTyped } from '../../../shared/quantity'
import { findDevice, findSetting, findTarget } from '../../instruments/actions'
import { toMeasurement } from '../../bench/measure'
import type { Command, Device } from '../../instruments/model'
import { parseReply } from '../../instruments/reply'
import { nameOf, parseValue } from '../../instruments/wire'
import { addDevice, listProfiles } from './add-device'
import type { Caller, Core } from '../core/core'
import type { Handlers } from '../core/dispatch'
import { Panel, panelGrant } from './panel'
import { isReadable, survey } from './survey'
import { requireSound } from '../core/project'
import { typedBytes } from './terminal'

interface Context {
  core: Core
  caller: Caller
  /** A further condition, for a caller who is not the operator. It throws its refusal. */
  admit?(): Promise<void>
}

/** Works a device on a fresh reading of the workspace. What was asked for before an ending never goes out after it. */
export function byHand(
  { core, caller, admit }: Context,
  name: string,
  work: (panel: Panel, device: Device) => Promise<void>,
): Promise<null> {
  const { halts } = core
  return core.change(async (project) => {
    await admit?.()
    const grant = panelGrant(core)
    if (grant instanceof BenchError) {
      const refusal = { type: 'refusal', request: `${name}, by hand`, reason: grant.message } as const
      if (grant.code === 'refused') await core.ledger.note(refusal)
      throw grant
    }
    if (halts !== core.halts) throw new BenchError('stopped', 'Stop came before this was sent.', 'Send it again.')
    const device = findDevice(name, requireSound(project).setup.devices)
    try {
      await work(Panel.take(core, caller, grant), device)
      return null
    } finally {
      core.publisher.changed('panel', 'project')
    }
  })
}

/** Carries a command out, and keeps what came back. A reading that fails takes the place of the last good one. */
async function carryOut(core: Core, { authority }: Panel, command: Command): Promise<void> {
  const { device, operation } = command
  const name = nameOf(command)
  const keep = (raw: string | null, reading: Parameters<typeof toMeasurement>[1]): void => {
    const subject = { name, raw, unit: operation.unit, device: device.name, check: { limit: null, warn: null } }
    core.panel.readings.set(name, toMeasurement({ ...subject, origin: 'device' }, reading))
  }
  try {
    await core.bench.broker.execute(authority, command, (reply) => {
      if (operation.class !== 'read' && command.kind !== 'measure') core.panel.forget(device.name)
      if (reply !== null && !authority.signal.aborted) keep(reply, parseReply(operation, reply, null))
    })
  } catch (error) {
    if (error instanceof BenchError && (error.code === 'reply' || error.code === 'device')) {
      if (command.kind === 'measure') keep(null, { missing: error.message })
      else core.panel.forget(device.name)
    }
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
        const onlyThisOne = error instanceof BenchError && error.code === 'reply' && core.bench.broker.isOpen(name)
        if (named || !onlyThisOne) throw error
      })
    }
  })
}

function raw(context: Context, name: string, bytes: Buffer): Promise<null> {
  return byHand(context, name, async (panel, device) => {
    const { broker } = context.core.bench
    if (panel.authority.grant.classes.includes('raw')) panel.listen(name)
    await broker.sendRaw(panel.authority, device, bytes)
    if (bytes.length) context.core.panel.forget(name)
  })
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
    if (core.activity instanceof Panel) await core.halt({ cause: 'stop', detail: 'The panel was released.' }, 'abort')
    return null
  },
  'terminal.listen': (context, { device }) => raw(context, device, Buffer.alloc(0)),
  'terminal.send': (context, params) => raw(context, params.device, typedBytes(params)),
  'terminal.clear': ({ core }, { device }) => {
    core.panel.histories.delete(device)
    core.publisher.changed('panel')
    return null
  },
}
