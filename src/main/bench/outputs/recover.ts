// Finds the outputs of a station that has no readable record of them: from an older release's files, or the ledgers.
import { readdir } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { BENCH_STATES } from '../../../shared/model/bench'
import { splitLabel } from '../../../shared/model/places'
import type { ApprovalRecord } from '../../gate/approval'
import { atPlace } from '../../gate/places'
import { type Condition, unknown } from '../../gate/safety'
import { pinnedSetup } from '../../instruments/setup'
import { withAddedChecks } from '../../instruments/setup-files'
import { ledgerFileOf, readLedgerFile } from '../../ledger/ledger'
import { LedgerState } from '../../ledger/state'
import { ownerFile } from '../../station/station'
import { readStored, VERSION_1 } from '../../station/stored'
import { holderOf } from '../../system/claim'
import { ifPresent, move, sha256 } from '../../system/files'
import { linkOf } from '../wiring'
import { guardianSchema, newOutput, type Output, type Owner, unreadableOutput } from './output'

/** bench.json, in which each workspace kept its devices' states by name. */
const olderSchema = z.object({
  version: VERSION_1,
  crashed: z.boolean(),
  guardian: guardianSchema.nullable().default(null),
  devices: z.array(
    z.object({
      name: z.string(),
      state: z.enum(BENCH_STATES),
      detail: z.string(),
      stated: z.boolean(),
      simulated: z.boolean(),
      since: z.string(),
      grant: z.string(),
      leftRunning: z.boolean(),
    }),
  ),
})

const olderFile = (store: string): string => path.join(store, 'bench.json')

async function storesIn(home: string): Promise<string[]> {
  const folder = path.join(home, 'workspaces')
  return ((await ifPresent(readdir(folder))) ?? []).map((name) => path.join(folder, name))
}

interface History {
  owner: Owner
  state: LedgerState
  /** Each device that was driven, by approval and name, with whether the ledger has it safe since. */
  driven: Map<string, { approval: string; name: string; at: string; safe: boolean }>
}

/** As far as the ledger is sound. */
async function historyOf(store: string): Promise<History> {
  const { entries } = await readLedgerFile(ledgerFileOf({ store }), false).catch(() => ({ entries: [] }))
  const [first] = entries
  const owner = { workspace: first?.type === 'genesis' ? first.workspace : store, store, pid: 0 }
  const history: History = { owner, state: new LedgerState(), driven: new Map() }
  const last = new Map<string, string>()
  for (const entry of entries) {
    history.state.apply(entry, entry.at)
    const settled = entry.type === 'bench' && history.driven.get(last.get(entry.device) ?? '')
    if (settled) settled.safe = entry.state === 'SAFE' || entry.state === 'IDLE'
    if (entry.type !== 'lease' && (entry.type !== 'send' || entry.purpose === 'safe' || entry.class === 'read'))
      continue
    if (entry.type === 'lease' && entry.gated) continue
    for (const name of entry.type === 'send' ? [entry.device] : entry.devices) {
      last.set(name, `${entry.grant} ${name}`)
      history.driven.set(`${entry.grant} ${name}`, { approval: entry.grant, name, at: entry.at, safe: false })
    }
  }
  return history
}

interface Known extends Condition {
  name: string
  since: string
  simulated?: boolean
}

async function toOutput(
  known: Known,
  record: ApprovalRecord | undefined,
  owner: Owner,
  resources: string,
): Promise<Output> {
  const { name: label, since, state, detail, stated, leftRunning } = known
  const { name, place } = splitLabel(label)
  const condition = { state, detail, stated, leftRunning }
  try {
    if (!record) throw new Error('The ledger has lost its approval.')
    const setup = await withAddedChecks(record.approval.setup, resources)
    const approval = atPlace({ ...record.approval, setup }, place)
    const device = pinnedSetup(approval).devices.find((each) => each.name === name)
    const unit = approval.devices.find((each) => each.name === name)?.unit
    if (!device || unit === undefined) throw new Error('The approval does not name it.')
    const simulated = known.simulated ?? device.connection.kind === 'simulator'
    const identity = record.identities.get(label) ?? null
    return newOutput({ device, approval, link: linkOf(device, unit), identity, simulated, owner }, condition, since)
  } catch {
    const output = unreadableOutput(sha256(`${owner.store} ${label}`).slice(0, 24), label, condition, owner)
    return { ...output, simulated: known.simulated ?? false }
  }
}

function outputsIn({ owner, state, driven }: History, resources: string, withSafe: boolean): Promise<Output[]> {
  const wanted = [...driven.values()].filter(({ safe }) => withSafe || !safe).reverse()
  return Promise.all(
    wanted.map(({ approval, name, at }) =>
      toOutput({ ...unknown(name), name, since: at }, state.approvals.get(approval), owner, resources),
    ),
  )
}

/** Every output that the station's ledgers show to have been driven, the latest driving first. */
export async function outputsInLedgers(home: string, resources: string): Promise<Output[]> {
  const each = (await storesIn(home)).map(async (store) => outputsIn(await historyOf(store), resources, true))
  return (await Promise.all(each)).flat().sort((a, b) => b.since.localeCompare(a.since))
}

async function fromOlderFile(store: string, resources: string): Promise<Output[] | null> {
  const stored = await readStored(olderFile(store), olderSchema).catch(() => 'damaged' as const)
  if (stored === null) return null
  const history = await historyOf(store)
  if (stored === 'damaged') return outputsIn(history, resources, false)
  const outputs = stored.devices.map(async (device) => ({
    ...(await toOutput(device, history.state.approvals.get(device.grant), history.owner, resources)),
    interrupted: stored.crashed,
    guardian: stored.guardian,
  }))
  return Promise.all(outputs)
}

/** What each workspace's bench.json holds. Where two speak of one output, it is left with the one that has the worse news. */
export async function olderOutputs(
  home: string,
  resources: string,
): Promise<{ store: string; outputs: Output[]; inUse: boolean }[]> {
  const read = (await storesIn(home)).map(async (store) => {
    const outputs = await fromOlderFile(store, resources)
    return outputs ? [{ store, outputs, inUse: (await holderOf(ownerFile({ store }))) !== null }] : []
  })
  const found = (await Promise.all(read)).flat()
  const rank = ({ state, interrupted }: Output): number => 2 * BENCH_STATES.indexOf(state) + Number(interrupted)
  const all = found.flatMap(({ outputs }) => outputs).sort((a, b) => rank(b) - rank(a))
  const isWorst = (output: Output): boolean => output.simulated || all.find(({ id }) => id === output.id) === output
  return found.map((each) => ({ ...each, outputs: each.outputs.filter(isWorst) }))
}

/** The older file is kept, under a name that nothing reads. */
export const retire = (store: string): Promise<unknown> =>
  ifPresent(move(olderFile(store), `${olderFile(store)}.migrated`))
