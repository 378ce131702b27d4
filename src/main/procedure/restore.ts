import type { Step } from '../../shared/model/procedure'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import type { Device, Operation } from '../instruments/model'
import { parseReply } from '../instruments/reply'
import { describeValue, nameOf, requestOf } from '../instruments/wire'
import { type Grant, grantedDevice } from '../gate/grant'
import { scopeRefusal } from '../gate/send'
import type { LedgerState, Log } from '../ledger/state'

const READBACK_PERCENT = 0.5

const savable = ({ profile }: Device): Operation[] =>
  [...(profile?.operations.values() ?? [])].filter((operation) => operation.save && operation.class === 'write')
const unitOf = (grant: Grant, device: Device): string | undefined => grantedDevice(grant, device.name)?.unit

/** Reads the settings that a device's profile marks, before a run changes any. */
export async function saveSettings(broker: Broker, log: Log, access: Access, device: Device): Promise<void> {
  const unit = unitOf(access.permit.grant, device)
  if (!unit || savable(device).length === 0 || !access.permit.grant.classes.includes('read')) return
  const settings = []
  for (const operation of savable(device)) {
    const reading = await broker.executeVerified(access, { kind: 'measure', device, operation }, (reply) =>
      parseReply(operation, reply ?? '', null),
    )
    settings.push({ operation: operation.name, value: typeof reading === 'string' ? reading : reading.value })
  }
  await log.append({ type: 'saved', device: device.name, unit, settings })
}

function actionsFor(grant: Grant, device: Device, operation: Operation, found: number | string): object[] {
  // An instrument may print more digits than it takes.
  const value =
    typeof found === 'number' && operation.decimals !== null ? Number(found.toFixed(operation.decimals)) : found
  const [name, text] = [nameOf({ device, operation }), describeValue(operation, value)]
  const margin =
    typeof value === 'string' ? '' : ` ± ${operation.tolerance ?? (Math.abs(value) * READBACK_PERCENT) / 100}`
  const compare = { measure: name, expect: text + margin, on_fail: 'continue' }
  // A value that the grant does not allow is not sent, and the comparison then shows that it is not back.
  return scopeRefusal(grant, requestOf({ kind: 'set', device, operation, value }))
    ? [compare]
    : [{ set: name, to: text }, compare]
}

/** The step that a rollback begins with, when there are saved settings to put back. */
export function restoreStep(state: LedgerState, grant: Grant, devices: Device[]): Step | null {
  const actions = devices.flatMap((device) => {
    const saved = state.saved.get(device.name)
    if (!saved || saved.unit !== unitOf(grant, device)) return []
    return saved.settings.flatMap(({ operation: name, value }) => {
      const operation = savable(device).find((each) => each.name === name)
      return operation ? actionsFor(grant, device, operation, value) : []
    })
  })
  if (actions.length === 0) return null
  const prose = 'Restore the settings that were saved before the run, and compare them.'
  const yaml = actions.map((action) => `- ${JSON.stringify(action)}\n`).join('')
  const source = { file: grant.setup.bench?.file ?? '', line: 1 }
  const text = `${prose}\n\n\`\`\`bench\n${yaml}\`\`\``
  return {
    key: 'restore',
    text,
    prose,
    hazards: [],
    section: 'saved-settings',
    ids: [],
    blocks: [{ yaml, source }],
    ranges: [],
    commands: [],
    source,
  }
}
