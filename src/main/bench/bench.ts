import { setTimeout as delay } from 'node:timers/promises'
import { toFailure } from '../../shared/errors'
import type { BenchState, DeviceState } from '../../shared/model/bench'
import { Broker, type BrokerPorts } from './broker'
import type { Device } from '../instruments/model'
import { parseSetup, type Setup } from '../instruments/setup'
import type { Grant } from '../ledger/events'
import type { Log } from '../ledger/state'
import { atMost } from '../system/time'
import { type Guardian, needsGuardian } from './guardian'
import { runFinishList, runSafeList, type Secured, unconfirmed } from './safe-list'
import { type DeviceRecord, type DeviceStates, worstState } from './states'

/** The safe lists have gone out by the time that their outcome is saved, and a sick disk must not hold up an exit. */
const SAVE_WAIT_MS = 3000

/** After a kill, a port may still be closing, and a device may hold half a line or owe a reply. */
const RESCUE_PAUSES_MS = [0, 200, 1000, 3000]

const setups = new WeakMap<Grant, Setup>()

/** The bench as a grant pinned it. */
export function pinnedSetup(grant: Grant): Setup {
  const setup = setups.get(grant) ?? parseSetup(grant.setup)
  setups.set(grant, setup)
  return setup
}

/** Does ahead of time what would cost an ending milliseconds: parsing its safe lists, and a process's first abort. */
function prepareEnding(grant: Grant): void {
  try {
    AbortSignal.abort()
    pinnedSetup(grant)
  } catch {
    // The ending meets the same fault, and reports it.
  }
}

function statedSafe(operator: string): Pick<DeviceRecord, 'state' | 'detail' | 'stated'> {
  return { state: 'SAFE', detail: `Stated by ${operator}, not read back.`, stated: true }
}

export interface BenchPorts extends Omit<BrokerPorts, 'arm'> {
  states: DeviceStates
  guardian?: Guardian | null
  isSimulated(device: Device): boolean
  changed(): void
}

/**
 * Which devices an ending reaches.
 * `finish`: those armed, by their finish lists where they have one. `abort`: those armed, by their safe lists.
 * `all`: every device that is not known to be safe, those left running included.
 */
export type Reach = 'finish' | 'abort' | 'all'

/** Knows which devices may be live, and brings them back. */
export class Bench {
  readonly broker: Broker
  private readonly log: Log
  private readonly states: DeviceStates
  private readonly arming = new Map<string, Promise<void>>()
  /** The devices that a command holds, each with when it will be back. */
  private readonly lent = new Map<string, Promise<void>>()
  private securing: Promise<unknown> = Promise.resolve()

  constructor(private readonly ports: BenchPorts) {
    this.log = ports.log
    this.states = ports.states
    this.broker = new Broker({ ...ports, arm: (device, grant) => this.arm(device, grant) })
  }

  get state(): BenchState {
    return worstState([...this.states.devices.values()].map(({ state }) => state))
  }

  get crashed(): boolean {
    return this.states.crashed
  }

  isArmed(name: string): boolean {
    const record = this.states.devices.get(name)
    return record?.state === 'LIVE' && !record.leftRunning
  }

  get armed(): boolean {
    return [...this.states.devices.keys()].some((name) => this.isArmed(name))
  }

  /** The given devices, and any other that was driven and is not known to be safe. */
  describe(devices: Device[]): DeviceState[] {
    const troubled = [...this.states.devices.values()].filter(({ state }) => state !== 'IDLE')
    return [...new Set([...devices, ...troubled].map(({ name }) => name))].map((name) => {
      const device = devices.find((each) => each.name === name)
      const simulated = device !== undefined && this.ports.isSimulated(device)
      const record = this.states.devices.get(name)
      // What a simulator of the same name did says nothing of the real device.
      if (!record || (device && record.simulated && !simulated && record.state === 'SAFE')) {
        return { name, state: 'IDLE', detail: 'Not driven.', stated: false, simulated, since: null }
      }
      const { state, detail, stated, since } = record
      return { name, state, detail, stated, simulated: record.simulated, since }
    })
  }

  /** Marks devices as out of reach until the function that it gives is called. */
  lend(devices: Device[]): () => void {
    let giveBack = (): void => {}
    const back = new Promise<void>((resolve) => (giveBack = resolve))
    for (const { name } of devices) this.lent.set(name, back)
    return () => {
      for (const { name } of devices) this.lent.delete(name)
      giveBack()
    }
  }

  /** Runs the lists in bench.yaml's order, then closes every session. Never fails. Gives each device's log. */
  secure(reach: Reach): Promise<Map<string, string[]>> {
    const pass = this.securing.then(async () => {
      const logs = new Map<string, string[]>()
      for (const record of this.due(reach)) {
        await this.lent.get(record.name)
        const { log, ...outcome } = await this.secureOne(record, reach)
        logs.set(record.name, log)
        this.set(record, { ...outcome, leftRunning: outcome.state === 'LIVE' })
      }
      if (logs.size && !this.armed) this.states.guardian = null
      if (logs.size) await atMost(SAVE_WAIT_MS, this.states.save())
      if (!this.armed) this.ports.guardian?.dismiss()
      await this.broker.closeAll()
      return logs
    })
    this.securing = pass
    return pass
  }

  /** The guardian's ending, for what a dead owner left armed. A device is tried again only if it got none of its list. */
  async rescue(cause: 'died' | 'froze'): Promise<void> {
    const isGuarded = (record: DeviceRecord): boolean => {
      const device = this.deviceOf(record)
      return record.state === 'UNKNOWN' && device?.guardian === true && device.connection.kind !== 'simulator'
    }
    let due = this.due('all').filter(isGuarded)
    if (due.length) await this.log.note({ type: 'guardian', cause, devices: due.map(({ name }) => name) })
    for (const pauseMs of RESCUE_PAUSES_MS) {
      if (due.length && pauseMs) await delay(pauseMs)
      const unreached: DeviceRecord[] = []
      for (const record of due) {
        const { log, state, detail } = await this.secureOne(record, 'abort')
        const reached =
          log.length === 0 || this.broker.identityOf(record.name) !== null || this.broker.isOpen(record.name)
        if (!reached && pauseMs !== RESCUE_PAUSES_MS.at(-1)) unreached.push(record)
        else this.set(record, { state, detail: state === 'SAFE' ? 'Read back by the guardian.' : detail }, log)
      }
      due = unreached
    }
    this.states.guardian = null
    await atMost(SAVE_WAIT_MS, this.states.save())
    await this.broker.closeAll()
  }

  /** Takes the operator's word that UNCONFIRMED devices are safe. */
  async confirm(operator: string, names: string[]): Promise<void> {
    await this.securing
    for (const record of this.states.devices.values()) {
      if (record.state === 'UNCONFIRMED' && names.includes(record.name)) this.set(record, statedSafe(operator))
    }
    await this.states.save()
  }

  /** Takes what the operator found after a crash. What they did not find safe stays in front of them. */
  async reconcile(operator: string, safe: boolean): Promise<void> {
    await this.securing
    for (const record of this.states.devices.values()) {
      // Their eyes outrank a readback.
      const doubted = !safe && this.crashed && record.state === 'SAFE'
      if (record.state !== 'UNKNOWN' && record.state !== 'UNCONFIRMED' && !doubted) continue
      this.set(record, safe ? statedSafe(operator) : unconfirmed(record.name, `${operator} did not find it safe.`))
    }
    this.states.crashed = false
    this.states.guardian = null
    await this.states.save()
    this.ports.changed()
  }

  private due(reach: Reach): DeviceRecord[] {
    const isDue = ({ name, state }: DeviceRecord): boolean =>
      reach === 'all' ? state !== 'IDLE' && state !== 'SAFE' : this.isArmed(name)
    // No other device waits while a leased command cleans up.
    const waits = ({ name }: DeviceRecord): number => Number(this.lent.has(name))
    const place = (record: DeviceRecord): number =>
      this.grantOf(record)?.devices.findIndex(({ name }) => name === record.name) ?? 0
    return [...this.states.devices.values()].filter(isDue).sort((a, b) => waits(a) - waits(b) || place(a) - place(b))
  }

  private grantOf(record: DeviceRecord): Grant | undefined {
    return this.log.state.grants.get(record.grant)?.grant
  }

  private deviceOf(record: DeviceRecord): Device | undefined {
    const grant = this.grantOf(record)
    return grant && pinnedSetup(grant).devices.find(({ name }) => name === record.name)
  }

  private async secureOne(record: DeviceRecord, reach: Reach): Promise<Secured> {
    try {
      const grant = this.grantOf(record)
      const device = this.deviceOf(record)
      if (!grant || !device) throw new Error('Its safe list cannot be read from the ledger.')
      if (reach === 'finish' && device.finish) return await runFinishList(this.broker, grant, device, device.finish)
      return await runSafeList(this.broker, grant, device, reach === 'finish')
    } catch (error) {
      return { ...unconfirmed(record.name, toFailure(error).message), log: [] }
    }
  }

  private arm(device: Device, grant: Grant): Promise<void> {
    const { name } = device
    const pending = this.arming.get(name)
    if (pending && this.isArmed(name) && this.states.devices.get(name)?.grant === grant.id) return pending
    const simulated = this.ports.isSimulated(device)
    const record = { name, simulated, grant: grant.id, stated: false, leftRunning: false }
    this.states.devices.set(name, {
      ...record,
      state: 'LIVE',
      detail: 'Being driven.',
      since: new Date().toISOString(),
    })
    this.ports.changed()
    prepareEnding(this.log.state.grants.get(grant.id)?.grant ?? grant)
    if (this.ports.guardian && needsGuardian(device)) this.states.guardian = this.ports.guardian.engage()
    const saved = this.states.save()
    this.arming.set(name, saved)
    return saved
  }

  private set(
    record: DeviceRecord,
    change: Pick<DeviceRecord, 'state' | 'detail'> & Partial<DeviceRecord>,
    log?: string[],
  ): void {
    Object.assign(record, { stated: false, leftRunning: false, since: new Date().toISOString() }, change)
    void this.log.note({ type: 'bench', device: record.name, state: record.state, detail: record.detail, log })
    this.ports.changed()
  }
}
