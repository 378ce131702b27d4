import type { Step } from '../../shared/model/procedure'
import type { Access } from '../bench/access'
import type { Broker } from '../bench/broker'
import { labelOf } from '../instruments/connection'
import type { Device, Operation } from '../instruments/model'
import { nearestSetting } from '../instruments/nearest'
import { parseReply } from '../instruments/reply'
import { pinnedSetup } from '../instruments/setup'
import { describeValue, nameOf, requestOf } from '../instruments/wire'
import { type Approval, approvedDevice } from '../gate/approval'
import { scopeRefusal } from '../gate/send'
import type { LedgerState, Log } from '../ledger/state'

const READBACK_PERCENT = 0.5

export const SAVED_SECTION = 'saved-settings'

export const savable = ({ profile }: Device): Operation[] =>
  [...(profile?.operations.values() ?? [])].filter((operation) => operation.save && operation.class === 'write')
const unitOf = (approval: Approval, device: Device): string | undefined => approvedDevice(approval, device.name)?.unit

/** Reads the settings that a device's profile marks, before a run changes any. */
export async function saveSettings(broker: Broker, log: Log, access: Access, device: Device): Promise<void> {
  const unit = unitOf(access.permit.approval, device)
  if (!unit || savable(device).length === 0 || !access.permit.approval.classes.includes('read')) return
  const settings = []
  for (const operation of savable(device)) {
    const reading = await broker.executeVerified(access, { kind: 'measure', device, operation }, (reply) =>
      parseReply(operation, reply ?? '', null),
    )
    settings.push({ operation: operation.name, value: typeof reading === 'string' ? reading : reading.value })
  }
  await log.append({ type: 'saved', device: labelOf(device), unit, settings })
}

interface Saved {
  name: string
  text: string
  expect: string
  /** Why the approval does not let it be sent. */
  refusal: string | null
}

function toSaved(approval: Approval, device: Device, operation: Operation, found: number | string): Saved {
  // An instrument may print more digits than it takes.
  const value = typeof found === 'number' && operation.decimals !== null ? nearestSetting(operation, found) : found
  const text = describeValue(operation, value)
  const margin =
    typeof value === 'string' ? '' : ` ± ${operation.tolerance ?? (Math.abs(value) * READBACK_PERCENT) / 100}`
  const refusal = scopeRefusal(approval, requestOf({ kind: 'set', device, operation, value }))
  return { name: nameOf({ device, operation }), text, expect: text + margin, refusal: refusal?.message ?? null }
}

function savedUnder(state: LedgerState, approval: Approval): Saved[] {
  return (state.saved.size ? pinnedSetup(approval).devices : []).flatMap((device) => {
    const saved = state.saved.get(labelOf(device))
    if (!saved || saved.unit !== unitOf(approval, device)) return []
    return saved.settings.flatMap(({ operation: name, value }) => {
      const operation = savable(device).find((each) => each.name === name)
      return operation ? [toSaved(approval, device, operation, value)] : []
    })
  })
}

/** The saved settings that a rollback under this approval will not put back, each with the reason. */
export function unrestorable(state: LedgerState, approval: Approval): string[] {
  return savedUnder(state, approval).flatMap(({ name, text, refusal }) =>
    refusal ? `${name} was ${text} before the run, and Benchgate will not set that again. ${refusal}` : [],
  )
}

/**
 * A rollback begins by putting back the settings that were saved. Those that the approval does not allow are left to the
 * operator, at the end, so that no other step waits for an answer.
 */
export function withRestore(state: LedgerState, approval: Approval, steps: Step[]): Step[] {
  const source = { file: approval.setup.bench?.file ?? '', line: 1 }
  const step = (key: string, prose: string, yaml = ''): Step => ({
    key,
    text: yaml ? `${prose}\n\n\`\`\`bench\n${yaml}\`\`\`` : prose,
    prose,
    hazards: [],
    section: SAVED_SECTION,
    ids: [],
    blocks: yaml ? [{ yaml, source }] : [],
    ranges: [],
    commands: [],
    source,
  })
  const yaml = savedUnder(state, approval)
    .filter(({ refusal }) => !refusal)
    .flatMap(({ name, text, expect }) => [
      { set: name, to: text },
      { measure: name, expect, on_fail: 'continue' },
    ])
    .map((action) => `- ${JSON.stringify(action)}\n`)
    .join('')
  const left = unrestorable(state, approval)
  return [
    ...(yaml ? [step('restore', 'Restore the settings that were saved before the run, and compare them.', yaml)] : []),
    ...steps,
    ...(left.length
      ? [step('restore-by-hand', `${left.join(' ')} Put it back on the instrument, or skip this step.`)]
      : []),
  ]
}
